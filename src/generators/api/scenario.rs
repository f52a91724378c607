//! A system test as data: requests, of which later ones take values from the replies to earlier ones.

use std::collections::BTreeSet;

use serde_json::Value;

use super::rows::Table;
use crate::openapi::{Operation, Schema, SchemaId, Schemas};
use crate::polish::words_of_identifier;

/// In a text, these stand for the port of the stub, and for letters that differ each time.
pub const STUB_PORT: char = '\u{e000}';
pub const UNIQUE: char = '\u{e001}';
/// A text that starts with it is written without quotes.
pub const BARE: char = '\u{e002}';
const FIRST_LINK: u32 = 0xe010;
const MOST_LINKS: u32 = 0x1000;
/// The source of a link to the last part of the reply's `Location`.
pub const LOCATION: &str = "location";

/// All that can be sent.
pub struct Service {
    /// Those of the description, and then one for each table, which inserts a row.
    pub operations: Vec<Operation>,
    pub tables: Vec<Table>,
    pub schemas: Schemas,
    /// What lies between the base address and an operation's path.
    pub prefix: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub operation: usize,
    /// A position among the users.
    pub user: Option<usize>,
    /// In the form of the operation's `inputs`.
    pub inputs: Value,
    pub links: Vec<Link>,
}

/// Puts a value from an earlier reply in the place of an input. Both are JSON pointers.
#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub slot: String,
    pub step: usize,
    pub source: String,
}

#[derive(Clone, Debug, Default)]
pub struct Reply {
    /// Zero if there was none, or if the request tripped a guard.
    pub status: u16,
    pub body: String,
    /// Null if the body is no JSON.
    pub json: Value,
    pub location: Option<String>,
    /// The targets in the code that it hit, and how near it came to others.
    pub hit: Vec<u32>,
    pub near: Vec<Miss>,
    /// Texts that the code compared, and that differed.
    pub compared: Vec<(String, String)>,
    /// What the application printed, if it failed.
    pub log: String,
}

#[derive(Clone, Copy, Debug)]
pub struct Miss {
    pub target: u32,
    pub distance: i64,
    pub operands: (i64, i64),
}

/// A scenario, and what one run of it gave.
#[derive(Clone, Debug, Default)]
pub struct Run {
    pub requests: Vec<Request>,
    pub replies: Vec<Reply>,
}

/// A place in a request's inputs.
pub struct Slot<'a> {
    pub pointer: String,
    /// Its key, or that of the list which holds it.
    pub name: String,
    /// The key of the object that holds it, or in a path the part before it.
    pub owner: String,
    pub id: SchemaId,
    pub schema: &'a Schema,
    pub is_required: bool,
    pub is_required_of_replies: bool,
    /// None if it is left out.
    pub value: Option<Value>,
}

impl Service {
    pub fn described(&self) -> &[Operation] {
        &self.operations[..self.operations.len() - self.tables.len()]
    }

    pub fn table_of(&self, operation: usize) -> Option<&Table> {
        self.tables
            .get(operation.checked_sub(self.described().len())?)
    }

    /// Every parameter, the body and all that is in it, with what could be added to them.
    pub fn slots(&self, request: &Request) -> Vec<Slot<'_>> {
        let operation = &self.operations[request.operation];
        let mut slots = Vec::new();
        self.add_slots(operation.inputs, &request.inputs, ("", ""), &mut slots);
        slots.retain(|it| it.pointer == "/body" || it.pointer.matches('/').count() > 1);
        for slot in slots.iter_mut().filter(|it| it.is_in("path")) {
            let before = operation.path.split(&format!("{{{}}}", slot.name)).next();
            slot.owner = last_word_of_path(before.unwrap_or_default()).to_owned();
        }
        slots
    }

    fn add_slots<'a>(
        &'a self,
        id: SchemaId,
        value: &Value,
        (pointer, name): (&str, &str),
        slots: &mut Vec<Slot<'a>>,
    ) {
        let schema = self.schemas.variant_for(id, value);
        let parts = match value {
            Value::Object(_) => Vec::from_iter(
                schema
                    .properties
                    .iter()
                    .map(|(key, id)| (escaped(key), key.as_str(), *id, value.get(key))),
            ),
            Value::Array(items) => Vec::from_iter(
                schema
                    .items
                    .zip(items.first())
                    .map(|(id, it)| ("0".to_owned(), name, id, Some(it))),
            ),
            _ => Vec::new(),
        };
        for (step, key, id, part) in parts.into_iter().filter(|it| {
            !self.schemas[it.2].is_read_only
                || it.3.is_some()
                || names_an_id(it.1)
                || schema.required.contains(it.1)
        }) {
            let pointer = format!("{pointer}/{step}");
            slots.push(Slot {
                pointer: pointer.clone(),
                name: key.to_owned(),
                owner: name.to_owned(),
                id,
                schema: self.schemas.variant_for(id, part.unwrap_or(&Value::Null)),
                is_required: schema.required.contains(key) && !self.schemas[id].is_read_only,
                is_required_of_replies: schema.required.contains(key)
                    && self.schemas[id].is_read_only,
                value: part.cloned(),
            });
            if let Some(part) = part {
                self.add_slots(id, part, (&pointer, key), slots);
            }
        }
    }
}

impl Slot<'_> {
    pub fn is_in(&self, place: &str) -> bool {
        self.pointer.split('/').nth(1) == Some(place)
    }

    /// Whether it says which thing the request is about.
    pub fn names_its_subject(&self) -> bool {
        self.is_an_id()
            && (self.is_in("path") || self.pointer == "/body/id" || self.pointer == "/query/id")
    }

    /// Whether it names a thing that may or may not exist.
    pub fn is_an_id(&self) -> bool {
        let is_plain = self
            .value
            .as_ref()
            .is_some_and(|it| !it.is_array() && !it.is_object());
        is_plain
            && self.schema.choices.is_empty()
            && (self.is_in("path") || names_an_id(&self.name))
    }
}

pub fn names_an_id(name: &str) -> bool {
    let words = words_of_identifier(name);
    matches!(words.rsplit(' ').next(), Some("id" | "ids" | "uuid"))
}

/// The last part that is no parameter.
pub fn last_word_of_path(path: &str) -> &str {
    path.rsplit('/')
        .find(|it| !it.is_empty() && !it.contains('{'))
        .unwrap_or_default()
}

pub fn escaped(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

/// Every value in it that holds no other, with its pointer.
pub fn leaves(value: &Value) -> Vec<(String, &Value)> {
    let parts = match value {
        Value::Object(entries) => {
            Vec::from_iter(entries.iter().map(|(key, it)| (escaped(key), it)))
        }
        Value::Array(items) => Vec::from_iter(
            items
                .iter()
                .enumerate()
                .take(3)
                .map(|(at, it)| (at.to_string(), it)),
        ),
        _ => return vec![(String::new(), value)],
    };
    let below = parts.into_iter().flat_map(|(key, it)| {
        leaves(it)
            .into_iter()
            .map(move |(pointer, leaf)| (format!("/{key}{pointer}"), leaf))
    });
    below.collect()
}

/// Stands for the value of a request's link at this position.
pub fn link_mark(at: usize) -> char {
    char::from_u32(FIRST_LINK + at as u32 % MOST_LINKS).unwrap_or(BARE)
}

pub fn link_of(mark: char) -> Option<usize> {
    u32::from(mark)
        .checked_sub(FIRST_LINK)
        .filter(|it| *it < MOST_LINKS)
        .map(|it| it as usize)
}

pub fn is_a_mark(letter: char) -> bool {
    (u32::from(STUB_PORT)..FIRST_LINK + MOST_LINKS).contains(&letter.into())
}

impl Request {
    /// None leaves it out.
    pub fn set(&mut self, pointer: &str, value: Option<Value>) {
        let is_inside = |it: &Link| {
            it.slot
                .strip_prefix(pointer)
                .is_some_and(|it| it.is_empty() || it.starts_with('/'))
        };
        self.links.retain(|it| !is_inside(it));
        let Some((parent, key)) = pointer.rsplit_once('/') else {
            return;
        };
        let key = key.replace("~1", "/").replace("~0", "~");
        match (self.inputs.pointer_mut(parent), value) {
            (Some(Value::Object(entries)), Some(value)) => _ = entries.insert(key, value),
            (Some(Value::Object(entries)), None) => _ = entries.shift_remove(&key),
            (Some(Value::Array(items)), value) if !items.is_empty() => _ = items.splice(..1, value),
            _ => {}
        }
    }

    pub fn with(&self, pointer: &str, value: Option<Value>) -> Self {
        let mut changed = self.clone();
        changed.set(pointer, value);
        changed
    }

    /// Its inputs, with what `given` has for the link at each position.
    pub fn linked(&self, given: impl Fn(usize, &Link) -> Option<Value>) -> Value {
        let mut inputs = self.inputs.clone();
        for (at, link) in self.links.iter().enumerate() {
            if let Some((place, value)) = inputs.pointer_mut(&link.slot).zip(given(at, link)) {
                *place = value;
            }
        }
        inputs
    }

    pub fn is_linked_at(&self, pointer: &str) -> bool {
        self.links.iter().any(|it| it.slot == pointer)
    }
}

impl Reply {
    pub fn is_success(&self) -> bool {
        (200..400).contains(&self.status)
    }

    /// Only a value that needs no escape anywhere.
    pub fn value_at(&self, source: &str) -> Option<Value> {
        let is_plain = |text: &str| {
            !text.is_empty()
                && text
                    .chars()
                    .all(|it| it.is_ascii_alphanumeric() || "-_".contains(it))
        };
        let value = match source {
            LOCATION => {
                let last = self.location.as_ref()?.rsplit('/').next()?;
                last.parse::<i64>()
                    .map_or_else(|_| last.into(), Value::from)
            }
            _ => self.json.pointer(source)?.clone(),
        };
        (value.is_i64() || value.as_str().is_some_and(is_plain)).then_some(value)
    }
}

impl Run {
    /// It has at least one request.
    pub fn last(&self) -> (&Request, &Reply) {
        let last = self.requests.len() - 1;
        (&self.requests[last], &self.replies[last])
    }
}

/// Only the requests at these positions. An input that was linked to another keeps its own value.
pub fn keeping(requests: &[Request], kept: &BTreeSet<usize>) -> Vec<Request> {
    let renumbered = |at: &usize| {
        let mut request = requests[*at].clone();
        request.links.retain(|it| kept.contains(&it.step));
        (request.links.iter_mut()).for_each(|it| it.step = kept.range(..it.step).count());
        request
    };
    kept.iter().map(renumbered).collect()
}

/// One scenario after another.
pub fn joined(first: &[Request], second: &[Request]) -> Vec<Request> {
    let mut all = [first, second].concat();
    let links = all[first.len()..].iter_mut().flat_map(|it| &mut it.links);
    links.for_each(|it| it.step += first.len());
    all
}
