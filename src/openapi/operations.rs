//! What can be asked of a service.

use std::collections::BTreeMap;

use serde_json::Value;

use super::bundle::resolved;
use super::schema::{Reader, SchemaId};

const METHODS: [&str; 7] = ["get", "post", "put", "patch", "delete", "head", "options"];
/// The client or the login sets these, whatever the description says.
const RESERVED_HEADERS: [&str; 8] = [
    "accept",
    "authorization",
    "connection",
    "content-length",
    "content-type",
    "expect",
    "host",
    "upgrade",
];
static ANYTHING: Value = Value::Null;

#[derive(Clone, Debug)]
pub struct Operation {
    /// In capitals.
    pub method: String,
    pub path: String,
    pub id: String,
    pub tag: String,
    /// An object with those of `path`, `query`, `header`, `cookie` and `body` that it takes. The
    /// first four are objects by the parameters' names.
    pub inputs: SchemaId,
    /// By parameter, what joins a list's items, where the parameter is not repeated for each.
    pub separators: BTreeMap<String, char>,
    pub body: Option<Body>,
    /// The schemas of its replies in JSON, by `200`, `4XX` or `default`.
    pub replies: BTreeMap<String, SchemaId>,
}

#[derive(Clone, Debug)]
pub struct Body {
    pub media_type: String,
    pub encoding: Encoding,
}

/// The most usable first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Encoding {
    Json,
    Form,
    Multipart,
    Text,
}

impl Operation {
    /// Such as `GET /orders/{id}`.
    pub fn label(&self) -> String {
        format!("{} {}", self.method, self.path)
    }

    pub fn only_reads(&self) -> bool {
        matches!(&*self.method, "GET" | "HEAD" | "OPTIONS")
    }

    /// `default` is seldom meant for a success, and tools write it for every error without looking.
    pub fn reply(&self, status: u16) -> Option<SchemaId> {
        let keys = [status.to_string(), format!("{}XX", status / 100)];
        keys.iter().find_map(|it| self.replies.get(it)).copied()
    }
}

/// The operations, and those that cannot be used with the reasons.
pub(super) fn read<'a>(
    root: &'a Value,
    reader: &mut Reader<'a>,
) -> (Vec<Operation>, Vec<(String, String)>) {
    let (mut operations, mut skipped) = (Vec::new(), Vec::new());
    let paths = root["paths"].as_object().into_iter().flatten();
    for (path, item) in paths.filter(|it| !it.0.starts_with("x-")) {
        let item = match resolved(root, item) {
            Ok(item) => item,
            Err(why) => {
                skipped.push((path.clone(), why));
                continue;
            }
        };
        for method in METHODS.into_iter().filter(|it| item.get(it).is_some()) {
            let mut draft = Draft {
                root,
                reader,
                places: BTreeMap::new(),
                separators: BTreeMap::new(),
                body: None,
            };
            match draft.operation(method, path, item) {
                Ok(operation) => operations.push(operation),
                Err(why) => skipped.push((format!("{} {path}", method.to_uppercase()), why)),
            }
        }
    }
    (operations, skipped)
}

struct Draft<'a, 'r> {
    root: &'a Value,
    reader: &'r mut Reader<'a>,
    /// By where they go: each parameter's name and schema, and whether it is required.
    places: BTreeMap<&'a str, Vec<(String, SchemaId, bool)>>,
    separators: BTreeMap<String, char>,
    body: Option<(Body, SchemaId, bool)>,
}

impl<'a> Draft<'a, '_> {
    fn operation(
        &mut self,
        method: &str,
        path: &str,
        item: &'a Value,
    ) -> Result<Operation, String> {
        let own = &item[method];
        let names = names_in(path).ok_or("its path is malformed")?;
        if !own.is_object() {
            return Err("it is no object".to_owned());
        }
        for list in [item, own].map(|it| it["parameters"].as_array()) {
            for parameter in list.into_iter().flatten() {
                self.add_parameter(resolved(self.root, parameter)?, own)?;
            }
        }
        let in_path = self.places.entry("path").or_default();
        in_path.retain(|it| names.contains(&&*it.0));
        for name in names {
            if in_path.iter().all(|it| it.0 != name) {
                in_path.push((name.to_owned(), self.reader.read(&[&ANYTHING]), true));
            }
        }
        self.add_form(own);
        self.add_body(resolved(self.root, &own["requestBody"])?)?;

        let schemas = &mut self.reader.schemas;
        let places = std::mem::take(&mut self.places)
            .into_iter()
            .filter(|it| !it.1.is_empty());
        let mut inputs = Vec::from_iter(
            places.map(|(place, all)| (place.to_owned(), schemas.object(all), true)),
        );
        let body = self
            .body
            .take()
            .filter(|_| !matches!(method, "get" | "head" | "options"));
        inputs.extend(body.as_ref().map(|it| ("body".to_owned(), it.1, it.2)));
        let inputs = schemas.object(inputs);
        if let Some(why) = schemas.broken(inputs) {
            return Err(why.to_owned());
        }
        let text = |it: &Value| it.as_str().unwrap_or_default().to_owned();
        Ok(Operation {
            method: method.to_uppercase(),
            path: path.to_owned(),
            id: text(&own["operationId"]),
            tag: text(&own["tags"][0]),
            inputs,
            separators: std::mem::take(&mut self.separators),
            body: body.map(|it| it.0),
            replies: self.replies(own)?,
        })
    }

    fn add_parameter(&mut self, parameter: &'a Value, own: &Value) -> Result<(), String> {
        let name = parameter["name"]
            .as_str()
            .ok_or("a parameter has no name")?;
        let place = parameter["in"].as_str().unwrap_or_default();
        let is_required = parameter["required"] == true || place == "path";
        let is_a_word = !name.is_empty()
            && name
                .chars()
                .all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it));
        match place {
            "body" => {
                let types = Vec::from_iter(self.consumed(own));
                let body = usable(types.into_iter()).unwrap_or(Body::json());
                self.body = Some((body, self.reader.read(&[&parameter["schema"]]), is_required));
                return Ok(());
            }
            "header" if RESERVED_HEADERS.contains(&&*name.to_lowercase()) => return Ok(()),
            "header" | "cookie" if !is_a_word => {
                return Err(format!("{name:.80?} cannot be a {place}'s name"));
            }
            "path" | "query" | "header" | "cookie" | "formData" => {}
            _ => return Err(format!("its parameter {name:.80} has no known place")),
        }
        let in_content = parameter["content"]
            .as_object()
            .and_then(|it| it.values().next());
        let schema = self
            .reader
            .read(&[&in_content.unwrap_or(parameter)["schema"], parameter]);
        let is_swagger = self.root.get("swagger").is_some();
        let separator = match parameter["collectionFormat"]
            .as_str()
            .or(parameter["style"].as_str())
        {
            Some("multi") => None,
            Some("ssv" | "spaceDelimited") => Some(' '),
            Some("pipes" | "pipeDelimited") => Some('|'),
            Some("tsv") => Some('\t'),
            _ => (is_swagger || parameter["explode"] == false).then_some(','),
        };
        self.separators
            .extend(separator.map(|it| (name.to_owned(), it)));
        let all = self.places.entry(place).or_default();
        all.retain(|it| it.0 != name);
        all.push((name.to_owned(), schema, is_required));
        Ok(())
    }

    /// Swagger 2's media types of a body.
    fn consumed<'o>(&self, own: &'o Value) -> impl Iterator<Item = &'o str> + use<'a, 'o>
    where
        'a: 'o,
    {
        let root: &'o Value = self.root;
        let listed = own["consumes"].as_array().or(root["consumes"].as_array());
        listed.into_iter().flatten().filter_map(Value::as_str)
    }

    /// Swagger 2 gives a form's fields as parameters.
    fn add_form(&mut self, own: &Value) {
        let Some(fields) = self.places.remove("formData") else {
            return;
        };
        let has_a_file = fields
            .iter()
            .any(|it| self.reader.schemas[it.1].format == "binary");
        let types = Vec::from_iter(self.consumed(own));
        let media_type = match has_a_file || types == ["multipart/form-data"] {
            true => "multipart/form-data",
            false => "application/x-www-form-urlencoded",
        };
        let schema = self.reader.schemas.object(fields);
        self.body = usable([media_type].into_iter()).map(|it| (it, schema, true));
    }

    fn add_body(&mut self, body: &'a Value) -> Result<(), String> {
        let Some(content) = body["content"].as_object().filter(|it| !it.is_empty()) else {
            return Ok(());
        };
        let ranked = content
            .iter()
            .filter_map(|(name, it)| Some((usable([name.as_str()].into_iter())?, it)));
        let Some((best, definition)) = ranked.min_by_key(|it| it.0.encoding) else {
            let types = Vec::from_iter(content.keys().map(String::as_str)).join(", ");
            return Err(format!(
                "its body is {types:.200}, and only JSON, forms and text are written"
            ));
        };
        let schema = self.reader.read(&[&definition["schema"], definition]);
        self.body = Some((best, schema, body["required"] == true));
        Ok(())
    }

    fn replies(&mut self, own: &'a Value) -> Result<BTreeMap<String, SchemaId>, String> {
        let mut replies = BTreeMap::new();
        for (status, reply) in own["responses"].as_object().into_iter().flatten() {
            let reply = resolved(self.root, reply).unwrap_or(&ANYTHING);
            let mut content = reply["content"].as_object().into_iter().flatten();
            if content.clone().any(|it| it.0 == "text/event-stream") {
                return Err("it answers with a stream of events".to_owned());
            }
            let in_json = content.find(|it| it.0.contains("json") || it.0 == "*/*");
            if let Some(schema) = in_json.map_or(reply, |it| it.1).get("schema") {
                replies.insert(status.to_uppercase(), self.reader.read(&[schema]));
            }
        }
        Ok(replies)
    }
}

impl Body {
    fn json() -> Self {
        Self {
            media_type: "application/json".to_owned(),
            encoding: Encoding::Json,
        }
    }
}

fn usable<'t>(media_types: impl Iterator<Item = &'t str>) -> Option<Body> {
    let bodies = media_types.filter_map(|name| {
        let bare = name.split(';').next()?.trim().to_lowercase();
        let encoding = match &*bare {
            "*/*" | "application/*" | "application/*+json" => return Some(Body::json()),
            _ if !bare
                .chars()
                .all(|it| it.is_ascii_alphanumeric() || "/+-.".contains(it)) =>
            {
                return None;
            }
            "application/x-www-form-urlencoded" => Encoding::Form,
            "multipart/form-data" => Encoding::Multipart,
            "application/octet-stream" => Encoding::Text,
            _ if bare.ends_with("json") => Encoding::Json,
            _ if bare.starts_with("text/") && !bare.ends_with("xml") => Encoding::Text,
            _ => return None,
        };
        Some(Body {
            media_type: bare,
            encoding,
        })
    });
    bodies.min_by_key(|it| it.encoding)
}

/// None unless it starts with one slash, so that it cannot lead to another host, and its braces pair up.
fn names_in(path: &str) -> Option<Vec<&str>> {
    let mut parts = path.split('{');
    let start = parts.next()?;
    let is_plain = start.starts_with('/') && !start.starts_with("//") && !start.contains('}');
    let names = parts.map(|it| {
        it.split_once('}')
            .filter(|(name, rest)| !name.is_empty() && !rest.contains('}'))
    });
    let names = names.map(|it| Some(it?.0)).collect::<Option<_>>();
    names.filter(|_| is_plain && !path.split('/').any(|it| it == ".."))
}
