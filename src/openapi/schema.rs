//! What values may look like. Schemas refer to each other by number, so they may be recursive.

use std::collections::{BTreeSet, HashMap};
use std::ops::Index;

use serde_json::{Value, json};

use super::bundle::target;

const MOST_SCHEMAS: usize = 200_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SchemaId(usize);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Any,
    Boolean,
    Integer,
    Number,
    Text,
    List,
    Object,
}

/// With all that its `allOf` and its references add.
#[derive(Clone, Debug, Default)]
pub struct Schema {
    pub kind: Kind,
    /// OpenAPI 3.1 may allow several.
    pub other_kinds: Vec<Kind>,
    pub is_nullable: bool,
    pub is_read_only: bool,
    pub is_write_only: bool,
    pub format: String,
    pub pattern: Option<String>,
    /// If there are any, no other value is allowed.
    pub choices: Vec<Value>,
    pub examples: Vec<Value>,
    /// Each with whether it is itself ruled out.
    pub minimum: Option<(f64, bool)>,
    pub maximum: Option<(f64, bool)>,
    pub multiple_of: Option<f64>,
    /// Of a text or a list.
    pub shortest: usize,
    pub longest: Option<usize>,
    pub items: Option<SchemaId>,
    pub properties: Vec<(String, SchemaId)>,
    pub required: BTreeSet<String>,
    /// Of the values in a map.
    pub other_properties: Option<SchemaId>,
    /// A value follows one of these. Each has all that this schema says too.
    pub variants: Vec<SchemaId>,
    /// The property that tells which variant a value is, and its text for this one.
    pub tag: Option<(String, String)>,
    /// A clause, if a reference in it leads nowhere.
    pub broken: Option<String>,
}

#[derive(Default)]
pub struct Schemas(Vec<Schema>);

impl Index<SchemaId> for Schemas {
    type Output = Schema;

    fn index(&self, id: SchemaId) -> &Schema {
        &self.0[id.0]
    }
}

impl Schemas {
    pub fn add(&mut self, schema: Schema) -> SchemaId {
        self.0.push(schema);
        SchemaId(self.0.len() - 1)
    }

    /// An object of these properties, each with whether it is required.
    pub fn object(&mut self, properties: Vec<(String, SchemaId, bool)>) -> SchemaId {
        let required = properties.iter().filter(|it| it.2).map(|it| it.0.clone());
        self.add(Schema {
            kind: Kind::Object,
            required: required.collect(),
            properties: properties.into_iter().map(|it| (it.0, it.1)).collect(),
            ..Schema::default()
        })
    }

    /// The first broken reference that a schema leads to.
    pub(super) fn broken(&self, id: SchemaId) -> Option<&str> {
        let (mut seen, mut waiting) = (BTreeSet::from([id]), vec![id]);
        while let Some(schema) = waiting.pop().map(|it| &self[it]) {
            if schema.broken.is_some() {
                return schema.broken.as_deref();
            }
            let parts = schema.properties.iter().map(|it| &it.1);
            let parts = parts.chain(&schema.items).chain(&schema.variants);
            waiting.extend(parts.filter(|it| seen.insert(**it)));
        }
        None
    }
}

impl Schema {
    pub fn property(&self, name: &str) -> Option<SchemaId> {
        let named = self.properties.iter().find(|it| it.0 == name);
        named.map(|it| it.1).or(self.other_properties)
    }

    /// Takes what a definition says of the value itself.
    fn narrow(&mut self, definition: &Value) {
        let names = match &definition["type"] {
            Value::Array(names) => names.clone(),
            name => vec![name.clone()],
        };
        let mut kinds = names.iter().filter_map(|it| kind_named(it.as_str()?));
        if let Some(kind) = kinds.next() {
            (self.kind, self.other_kinds) = (kind, kinds.collect());
        }
        let flag = |key: &str| definition[key] == true;
        self.is_nullable |=
            flag("nullable") || flag("x-nullable") || names.contains(&json!("null"));
        self.is_read_only |= flag("readOnly");
        self.is_write_only |= flag("writeOnly");
        let text = |key: &str| definition[key].as_str().map(str::to_owned);
        let is_a_file =
            names.contains(&json!("file")) || definition["contentMediaType"].is_string();
        if let Some(format) = text("format").or(is_a_file.then(|| "binary".to_owned())) {
            self.format = format;
        }
        self.pattern = self.pattern.take().or(text("pattern"));
        if let Some(choices) = definition["enum"]
            .as_array()
            .cloned()
            .or(definition.get("const").map(|it| vec![it.clone()]))
        {
            self.choices = choices;
        }
        let listed = match &definition["examples"] {
            Value::Object(named) => Vec::from_iter(named.values().map(|it| &it["value"])),
            listed => listed.as_array().into_iter().flatten().collect(),
        };
        let single = ["example", "x-example", "default"].map(|key| &definition[key]);
        (self.examples).extend(
            listed
                .into_iter()
                .chain(single)
                .filter(|it| !it.is_null())
                .cloned(),
        );

        let bound = |key: &str, exclusive: &str| match definition[exclusive].as_f64() {
            Some(bound) => Some((bound, true)),
            None => definition[key].as_f64().map(|it| (it, flag(exclusive))),
        };
        let tighter = |old: Option<(f64, bool)>, new, sign: f64| {
            old.into_iter()
                .chain(new)
                .max_by(|a, b| (a.0 * sign).total_cmp(&(b.0 * sign)))
        };
        self.minimum = tighter(self.minimum, bound("minimum", "exclusiveMinimum"), 1.0);
        self.maximum = tighter(self.maximum, bound("maximum", "exclusiveMaximum"), -1.0);
        self.multiple_of = definition["multipleOf"]
            .as_f64()
            .filter(|it| *it > 0.0)
            .or(self.multiple_of);
        let counts = |keys: [&'static str; 2]| {
            keys.into_iter()
                .filter_map(|it| Some(definition[it].as_u64()? as usize))
        };
        self.shortest = counts(["minLength", "minItems"]).fold(self.shortest, usize::max);
        self.longest = counts(["maxLength", "maxItems"]).chain(self.longest).min();
        let required = definition["required"].as_array().into_iter().flatten();
        (self.required).extend(required.filter_map(|it| Some(it.as_str()?.to_owned())));
    }
}

fn kind_named(name: &str) -> Option<Kind> {
    Some(match name {
        "boolean" => Kind::Boolean,
        "integer" => Kind::Integer,
        "number" => Kind::Number,
        "string" | "file" => Kind::Text,
        "array" => Kind::List,
        "object" => Kind::Object,
        _ => return None,
    })
}

/// The definitions that make up one schema.
#[derive(Clone, Default)]
struct Parts<'a> {
    /// Those of a schema that this is a variant of. Their own variants no longer count.
    settled: Vec<&'a Value>,
    open: Vec<&'a Value>,
    tag: Option<(String, String)>,
}

/// Works through a list and not by recursion, so no chain of references is too long for it.
pub(super) struct Reader<'a> {
    root: &'a Value,
    pub schemas: Schemas,
    known: HashMap<[Vec<*const Value>; 2], SchemaId>,
    waiting: Vec<(SchemaId, Parts<'a>)>,
}

impl<'a> Reader<'a> {
    pub fn new(root: &'a Value) -> Self {
        Self {
            root,
            schemas: Schemas::default(),
            known: HashMap::new(),
            waiting: Vec::new(),
        }
    }

    pub fn finish(self) -> Schemas {
        self.schemas
    }

    /// Of a value that follows all of these.
    pub fn read(&mut self, definitions: &[&'a Value]) -> SchemaId {
        let id = self.number_of(definitions.to_vec());
        while let Some((id, parts)) = self.waiting.pop() {
            self.schemas.0[id.0] = self.joined(parts);
        }
        id
    }

    fn number_of(&mut self, open: Vec<&'a Value>) -> SchemaId {
        self.number(Parts {
            open,
            ..Parts::default()
        })
    }

    fn number(&mut self, parts: Parts<'a>) -> SchemaId {
        let addresses = |all: &[&Value]| all.iter().map(|it| std::ptr::from_ref(*it)).collect();
        let key = [addresses(&parts.settled), addresses(&parts.open)];
        if let Some(known) = self.known.get(&key) {
            return *known;
        }
        let id = self.schemas.add(Schema::default());
        match id.0 < MOST_SCHEMAS {
            true => self.waiting.push((id, parts)),
            false => {
                self.schemas.0[id.0].broken = Some(format!(
                    "the description has more than {MOST_SCHEMAS} schemas"
                ))
            }
        }
        self.known.insert(key, id);
        id
    }

    fn joined(&mut self, parts: Parts<'a>) -> Schema {
        let mut schema = Schema {
            tag: parts.tag,
            ..Schema::default()
        };
        let (first_open, mut all) = (parts.settled.len(), parts.settled);
        let mut waiting = Vec::from_iter(parts.open.into_iter().rev());
        while let Some(definition) = waiting.pop() {
            if all.iter().any(|it| std::ptr::eq(*it, definition)) {
                continue;
            }
            all.push(definition);
            waiting.extend(definition["allOf"].as_array().into_iter().flatten().rev());
            match definition["$ref"].as_str().map(|it| target(self.root, it)) {
                Some(Ok(referred)) => waiting.push(referred),
                Some(Err(why)) => schema.broken = Some(why),
                None => {}
            }
        }
        let mut properties: Vec<(&String, Vec<&Value>)> = Vec::new();
        for definition in &all {
            schema.narrow(definition);
            for (name, property) in definition["properties"].as_object().into_iter().flatten() {
                match properties.iter_mut().find(|it| it.0 == name) {
                    Some(known) => known.1.push(property),
                    None => properties.push((name, vec![property])),
                }
            }
        }
        let properties = properties
            .into_iter()
            .map(|(name, it)| (name.clone(), self.number_of(it)));
        schema.properties = properties.collect();
        let mut inner = |key: &str| {
            let found = Vec::from_iter(all.iter().map(|it| &it[key]).filter(|it| it.is_object()));
            (!found.is_empty()).then(|| self.number_of(found))
        };
        (schema.items, schema.other_properties) = (inner("items"), inner("additionalProperties"));
        if schema.kind == Kind::Any && schema.items.is_some() {
            schema.kind = Kind::List;
        } else if schema.kind == Kind::Any && !schema.properties.is_empty() {
            schema.kind = Kind::Object;
        }
        self.add_variants(&mut schema, &all, first_open);
        schema
    }

    fn add_variants(&mut self, schema: &mut Schema, all: &[&'a Value], first_open: usize) {
        let mut lists = all[first_open..]
            .iter()
            .flat_map(|it| [&it["oneOf"], &it["anyOf"]]);
        let discriminator = all.iter().find_map(|it| it.get("discriminator"));
        for variant in lists.find_map(Value::as_array).into_iter().flatten() {
            if variant["type"] == "null" {
                schema.is_nullable = true;
                continue;
            }
            schema.variants.push(self.number(Parts {
                settled: all.to_vec(),
                open: vec![variant],
                tag: discriminator.and_then(|it| tag_of(it, variant)),
            }));
        }
    }
}

fn tag_of(discriminator: &Value, variant: &Value) -> Option<(String, String)> {
    let last_part = |it: &Value| Some(it.as_str()?.rsplit('/').next()?.to_owned());
    let name = last_part(&variant["$ref"])?;
    let mut mapping = discriminator["mapping"].as_object().into_iter().flatten();
    let mapped = mapping.find(|(_, it)| last_part(it).as_ref() == Some(&name));
    let property = discriminator["propertyName"]
        .as_str()
        .or(discriminator.as_str())?;
    Some((property.to_owned(), mapped.map_or(name, |it| it.0.clone())))
}
