//! Holds a value against its schema.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;

use fancy_regex::Regex;
use serde_json::Value;

use super::schema::{Kind, Schema, SchemaId, Schemas};

/// Variants within variants could otherwise take for ever.
const MOST_STEPS: usize = 200_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Breach {
    /// The keys that lead to the value. A list's items add none.
    pub path: Vec<String>,
    pub flaw: Flaw,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    Missing,
    Null,
    OtherKind,
    NoChoice,
    TooSmall,
    TooLarge,
    TooShort,
    TooLong,
    OtherPattern,
}

impl fmt::Display for Breach {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let flaw = match self.flaw {
            Flaw::Missing => "is missing",
            Flaw::Null => "is null",
            Flaw::OtherKind => "has another type",
            Flaw::NoChoice => "is none of its values",
            Flaw::TooSmall => "is too small",
            Flaw::TooLarge => "is too large",
            Flaw::TooShort => "is too short",
            Flaw::TooLong => "is too long",
            Flaw::OtherPattern => "does not match its pattern",
        };
        match self.path.is_empty() {
            true => write!(out, "the body {flaw}"),
            false => write!(out, "{} {flaw}", self.path.join(".")),
        }
    }
}

impl Schemas {
    /// Null counts as left out, which is what most servers mean by it.
    pub fn breach_in_reply(&self, id: SchemaId, value: &Value) -> Option<Breach> {
        Check {
            schemas: self,
            is_a_reply: true,
            steps: 0,
        }
        .of(id, value)
    }

    pub fn breach_in_request(&self, id: SchemaId, value: &Value) -> Option<Breach> {
        Check {
            schemas: self,
            is_a_reply: false,
            steps: 0,
        }
        .of(id, value)
    }

    /// The variant that a value follows, or else the first. A schema without any is its own.
    pub fn variant_for(&self, mut id: SchemaId, value: &Value) -> &Schema {
        while let Some(first) = self[id].variants.first() {
            let mut variants = self[id].variants.iter();
            id = *variants
                .find(|it| self.breach_in_request(**it, value).is_none())
                .unwrap_or(first);
        }
        &self[id]
    }
}

struct Check<'a> {
    schemas: &'a Schemas,
    is_a_reply: bool,
    steps: usize,
}

impl Check<'_> {
    fn of(&mut self, id: SchemaId, value: &Value) -> Option<Breach> {
        let schema = &self.schemas[id];
        self.steps += 1;
        if self.steps > MOST_STEPS
            || schema.broken.is_some()
            || (value.is_null() && schema.is_nullable)
        {
            return None;
        }
        if !schema.variants.is_empty() {
            let breaches: Option<Vec<_>> = schema
                .variants
                .iter()
                .map(|it| self.of(*it, value))
                .collect();
            return breaches?.into_iter().next();
        }
        if let Some(flaw) = self.flaw(schema, value) {
            return Some(Breach {
                path: Vec::new(),
                flaw,
            });
        }
        match value {
            Value::Array(items) => items.iter().find_map(|it| self.of(schema.items?, it)),
            Value::Object(_) => self.of_properties(schema, value),
            _ => None,
        }
    }

    fn of_properties(&mut self, schema: &Schema, object: &Value) -> Option<Breach> {
        let below = |name: &str, mut breach: Breach| {
            breach.path.insert(0, name.to_owned());
            breach
        };
        let here = |name: &str, flaw| {
            below(
                name,
                Breach {
                    path: Vec::new(),
                    flaw,
                },
            )
        };
        if let Some((name, text)) = &schema.tag
            && object.get(name).is_some_and(|it| it != text)
        {
            return Some(here(name, Flaw::NoChoice));
        }
        for name in schema.required.iter().filter(|it| object.get(it).is_none()) {
            let property = schema.property(name).map(|it| &self.schemas[it]);
            if !property.is_some_and(|it| {
                if self.is_a_reply {
                    it.is_write_only
                } else {
                    it.is_read_only
                }
            }) {
                return Some(here(name, Flaw::Missing));
            }
        }
        let mut given = object
            .as_object()?
            .iter()
            .filter(|(name, it)| !it.is_null() || schema.required.contains(*name));
        given.find_map(|(name, it)| Some(below(name, self.of(schema.property(name)?, it)?)))
    }

    fn flaw(&self, schema: &Schema, value: &Value) -> Option<Flaw> {
        let is_of = |kind: &Kind| match kind {
            Kind::Any => true,
            Kind::Boolean => value.is_boolean(),
            Kind::Integer => value.as_f64().is_some_and(|it| it.fract() == 0.0),
            Kind::Number => value.is_number(),
            Kind::Text => value.is_string(),
            Kind::List => value.is_array(),
            // Tools write `object` for a type that they know nothing of.
            Kind::Object => value.is_object() || (self.is_a_reply && schema.properties.is_empty()),
        };
        let length =
            (value.as_str().map(|it| it.chars().count())).or(value.as_array().map(Vec::len));
        let beyond = |bound: Option<(f64, bool)>, sign: f64| {
            (bound.zip(value.as_f64())).is_some_and(|((bound, is_out), it)| {
                it * sign > bound * sign || (is_out && it == bound)
            })
        };
        let is_the_choice =
            |it: &Value| it == value || (it.is_number() && it.as_f64() == value.as_f64());
        let pattern = schema.pattern.as_ref().zip(value.as_str());
        Some(match () {
            () if !is_of(&schema.kind) && !schema.other_kinds.iter().any(is_of) => match value {
                Value::Null => Flaw::Null,
                _ => Flaw::OtherKind,
            },
            () if !schema.choices.is_empty() && !schema.choices.iter().any(is_the_choice) => {
                Flaw::NoChoice
            }
            () if beyond(schema.minimum, -1.0) => Flaw::TooSmall,
            () if beyond(schema.maximum, 1.0) => Flaw::TooLarge,
            () if length.is_some_and(|it| it < schema.shortest) => Flaw::TooShort,
            () if length
                .zip(schema.longest)
                .is_some_and(|(it, most)| it > most) =>
            {
                Flaw::TooLong
            }
            () if pattern.is_some_and(|(pattern, text)| match self.is_a_reply {
                true => finds(pattern, text) == Some(false),
                false => !matches_whole(pattern, text),
            }) =>
            {
                Flaw::OtherPattern
            }
            () => return None,
        })
    }
}

/// A description's pattern may match any part, but Java's validators want the whole. One that
/// cannot be read matches everything.
pub fn matches_whole(pattern: &str, text: &str) -> bool {
    finds(&format!("^(?:{pattern})$"), text).unwrap_or(true)
}

fn finds(pattern: &str, text: &str) -> Option<bool> {
    thread_local! {
        static COMPILED: RefCell<HashMap<String, Option<Regex>>> = RefCell::default();
    }
    COMPILED.with_borrow_mut(|all| {
        let regex = all
            .entry(pattern.to_owned())
            .or_insert_with(|| Regex::new(pattern).ok());
        regex.as_ref()?.is_match(text).ok()
    })
}
