use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;

fn read(text: &str) -> Description {
    Description::read(text, "/api/main.yaml", &mut |_| {
        Err("it was not asked for".to_owned())
    })
    .unwrap()
}

fn refusal(text: &str) -> String {
    let read = Description::read(text, "d", &mut |_| Err(String::new()));
    read.err().unwrap().to_string()
}

fn breach(description: &Description, at: usize, inputs: Value) -> Option<String> {
    let schema = description.operations[at].inputs;
    (description.schemas.breach_in_request(schema, &inputs)).map(|it| it.to_string())
}

const PETS: &str = "\u{feff}openapi: 3.1.0\r
servers: [{url: 'https://{region}.example.invalid/{version}/', variables: {version: {default: v2}}}]\r
paths:\r
  /pets/{id}:\r
    parameters: [{name: id, in: path, schema: {type: integer, exclusiveMinimum: 0}}]\r
    put:\r
      requestBody: {content: {application/xml: {}, application/json: {schema: {$ref: '#/components/schemas/Pet'}}}}\r
      responses: {200: {content: {'*/*': {schema: {$ref: '#/components/schemas/Base'}}}}}\r
components:\r
  schemas:\r
    Base: {required: [name], properties: {name: {type: string, enum: [NO, yes]}, friend: {$ref: '#/components/schemas/Pet'}}}\r
    Pet:\r
      oneOf: [{$ref: '#/components/schemas/Cat'}, {$ref: '#/components/schemas/Dog'}]\r
      discriminator: {propertyName: kind, mapping: {cat: '#/components/schemas/Cat'}}\r
    Cat: {allOf: [{$ref: '#/components/schemas/Base'}, {$ref: '#/components/schemas/Pet'}, {properties: {lives: {maximum: 9}}}]}\r
    Dog: {allOf: [{$ref: '#/components/schemas/Base'}], properties: {tag: {type: [string, 'null']}}}\r
";

#[test]
fn recursive_schemas_are_joined_and_told_apart() {
    let pets = read(PETS);
    assert_eq!(pets.server_path, "/v2");
    let with =
        |id: i32, body: Value| breach(&pets, 0, json!({ "path": { "id": id }, "body": body }));
    let dog = json!({ "kind": "Dog", "name": "NO", "tag": null, "lives": 10 });
    assert_eq!(
        with(1, json!({ "kind": "cat", "name": "yes", "friend": dog })),
        None
    );
    assert_eq!(with(0, dog).unwrap(), "path.id is too small");
    assert_eq!(
        with(1, json!({ "kind": "cat", "name": "NO", "lives": 10 })).unwrap(),
        "body.lives is too large"
    );
    assert_eq!(
        with(1, json!({ "kind": "cat" })).unwrap(),
        "body.name is missing"
    );
}

#[test]
fn a_reply_may_have_null_only_for_what_is_optional() {
    let pets = read(PETS);
    let schema = pets.operations[0].reply(200).unwrap();
    let breach = |value| {
        pets.schemas
            .breach_in_reply(schema, &value)
            .map(|it| it.flaw)
    };
    assert_eq!(breach(json!({ "name": "NO", "friend": null })), None);
    assert_eq!(breach(json!({ "name": null })), Some(Flaw::Null));
    assert_eq!(breach(json!([])), Some(Flaw::OtherKind));
}

#[test]
fn swagger_has_bodies_and_forms_as_parameters() {
    let parameters = |it: Value| json!({ "post": { "parameters": it } });
    let swagger = json!({ "swagger": "2.0", "basePath": "/old", "paths": {
        "/a": parameters(json!([{ "in": "body", "name": "b", "required": true, "schema": { "type": "array" } }])),
        "/b": parameters(json!([{ "in": "formData", "name": "n", "type": "integer", "maximum": 3, "exclusiveMaximum": true }])),
        "/c": parameters(json!([{ "in": "formData", "name": "f", "type": "file" }, { "in": "query", "name": "q", "type": "array" }])),
    } });
    let read = read(&swagger.to_string());
    let encodings = Vec::from_iter(
        read.operations
            .iter()
            .map(|it| it.body.as_ref().unwrap().encoding),
    );
    assert_eq!(
        encodings,
        [Encoding::Json, Encoding::Form, Encoding::Multipart]
    );
    assert_eq!(breach(&read, 0, json!({})).unwrap(), "body is missing");
    assert_eq!(
        breach(&read, 1, json!({ "body": { "n": 3 } })).unwrap(),
        "body.n is too large"
    );
    assert_eq!(
        (read.operations[2].separators["q"], &*read.server_path),
        (',', "/old")
    );
}

#[test]
fn a_broken_operation_is_named_and_the_rest_is_used() {
    let taking = |reference: &str| json!({ "get": { "parameters": [{ "$ref": reference }] } });
    let text = json!({ "openapi": "3.0.3", "loop": { "$ref": "#/loop" }, "paths": {
        "/fine/{undeclared}": taking("parts/one.json#/limit"),
        "/gone": taking("#/nowhere"),
        "/circle": taking("#/loop"),
        "/remote": taking("https://example.invalid/p.json"),
        "//example.invalid/x": { "get": {} },
        "/xml": { "post": { "requestBody": { "content": { "application/xml": {} } } } },
    } });
    let mut fetch = |location: &str| match location {
        "http://localhost/v1/parts/one.json" => {
            Ok("limit: {name: n, in: query, schema: {$ref: '../two.json'}}".to_owned())
        }
        "http://localhost/v1/two.json" => Ok(r#"{"maximum": 5}"#.to_owned()),
        _ => Err("not allowed".to_owned()),
    };
    let read =
        Description::read(&text.to_string(), "http://localhost/v1/docs", &mut fetch).unwrap();
    let inputs = json!({ "path": { "undeclared": 1 }, "query": { "n": 6 } });
    assert_eq!(breach(&read, 0, inputs).unwrap(), "query.n is too large");
    let skipped = Vec::from_iter(
        read.skipped
            .iter()
            .map(|(name, why)| format!("{name}: {why}")),
    );
    assert_eq!(
        skipped,
        [
            "GET /gone: it refers to #/nowhere, which is not there",
            "GET /circle: its references go round in a circle",
            "GET /remote: it refers to https://example.invalid/p.json: not allowed",
            "GET //example.invalid/x: its path is malformed",
            "POST /xml: its body is application/xml, and only JSON, forms and text are written",
        ]
    );
}

#[test]
fn what_is_no_description_is_refused_by_name() {
    assert!(refusal("type Query {\n  pets: [Pet]\n}").contains("GraphQL"));
    assert!(refusal("syntax = \"proto3\";").contains("gRPC"));
    assert!(refusal("{\"openapi\": \"3.0.0\",\n\"paths\": {").contains("line 2"));
    assert!(refusal("swagger: 1.2").contains("no description"));
    assert!(refusal(&format!("{{\"a\": {}", "[".repeat(100_000))).contains("cannot be read"));
}

fn any_json() -> impl Strategy<Value = Value> {
    let keys = prop::sample::select(vec![
        "$ref",
        "allOf",
        "oneOf",
        "items",
        "properties",
        "type",
        "schema",
        "parameters",
        "requestBody",
        "content",
        "application/json",
        "name",
        "in",
        "a",
        "discriminator",
        "enum",
        "required",
    ]);
    let texts = prop::sample::select(vec![
        "#/a",
        "#/a/a",
        "#/a/oneOf/0",
        "#",
        "query",
        "body",
        "object",
        "x.json",
    ]);
    let leaf = prop_oneof![
        texts.prop_map(Value::from),
        any::<i8>().prop_map(Value::from),
        Just(json!(true))
    ];
    leaf.prop_recursive(5, 60, 4, move |inner| {
        let entries = prop::collection::vec((keys.clone(), inner.clone()), 0..4);
        prop_oneof![
            1 => prop::collection::vec(inner, 0..3).prop_map(Value::from),
            3 => entries.prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(10), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_operation_is_either_usable_or_named(shared in any_json(), schema in any_json(), value in any_json()) {
        let body = json!({ "content": { "application/json": { "schema": schema } } });
        let paths = json!({ "/a": { "post": { "requestBody": body }, "put": shared } });
        let read = read(&json!({ "openapi": "3.0.0", "a": shared, "paths": paths }).to_string());
        prop_assert_eq!(read.operations.len() + read.skipped.len(), 2);
        for at in 0..read.operations.len() {
            breach(&read, at, json!({ "body": value }));
        }
    }
}
