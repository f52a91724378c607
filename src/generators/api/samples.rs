//! Values that a schema allows, and that a reader would find natural for their names.

use rand::Rng;
use rand::seq::IndexedRandom;
use serde_json::{Map, Value, json};

use super::scenario::{UNIQUE, names_an_id};
use super::{addresses, patterns};
use crate::openapi::{Kind, Schema, SchemaId, Schemas};
use crate::polish::words_of_identifier;
use crate::values::{Chance, Hint};

/// Deeper than the first, only what is required is made. Deeper than the second, nothing is.
const DEEPEST: (usize, usize) = (3, 12);
const MOST_VALUES: usize = 500;
pub const LONGEST: usize = 2000;
/// As long as what stands in for [`UNIQUE`], and of the same letters.
pub const LIKE_UNIQUE: &str = "0a1b2c3d";
const NAMES_OF_ONE: [&str; 9] = [
    "name", "username", "login", "email", "slug", "code", "key", "title", "sku",
];

/// By a format, or by the last words of a name. The first is the plainest.
const TEXTS: &[(&[&str], &[&str])] = &[
    (
        &["date", "birthday"],
        &["2020-01-15", "2099-12-31", "2000-02-29", "1969-12-31"],
    ),
    (
        &["date time"],
        &[
            "2020-01-15T10:30:00Z",
            "2099-12-31T10:30:00Z",
            "2020-01-15T10:30:00",
            "2099-12-31T10:30:00",
        ],
    ),
    (&["time"], &["10:30:00", "23:59:59", "10:30:00Z"]),
    (&["duration"], &["PT1H", "P30D"]),
    (
        &["uuid"],
        &[
            "00000000-0000-4000-8000-000000000001",
            "00000000-0000-4000-8000-000000000002",
        ],
    ),
    (&["byte"], &["SGVsbG8="]),
    (&["binary"], &["Hello", "a,b\n1,2\n"]),
    (
        &["email", "mail", "email address"],
        &["ada@example.invalid", "grace@example.invalid"],
    ),
    (
        &["password", "secret"],
        &["Correct-Horse-42", "Battery-Staple-7"],
    ),
    (&["username", "user name", "login"], &["ada", "grace"]),
    (&["first name", "given name"], &["Ada", "Grace"]),
    (
        &["last name", "surname", "family name"],
        &["Lovelace", "Hopper"],
    ),
    (
        &["display name", "full name", "holder", "recipient"],
        &["Ada Lovelace", "Grace Hopper"],
    ),
    (
        &["card number", "credit card", "pan"],
        &["4242424242424242", "4000000000000002", "5555555555554444"],
    ),
    (&["iban"], &["DE89370400440532013000"]),
    (&["isbn"], &["9780306406157"]),
    (
        &["phone", "telephone", "mobile", "phone number"],
        &["2025550123", "+12025550123"],
    ),
    (&["street", "address"], &["1 High Street"]),
    (&["city", "town"], &["London", "Paris"]),
    (
        &["zip", "zip code", "postcode", "postal code"],
        &["12345", "SW1A 1AA"],
    ),
    (&["country", "country code"], &["GB", "US", "DE"]),
    (&["currency", "currency code"], &["USD", "EUR"]),
    (&["language", "locale"], &["en", "fr", "en-US"]),
    (&["zone", "timezone"], &["UTC", "Europe/Paris"]),
    (&["sort"], &["id", "id,desc", "name"]),
    (
        &["comment", "description", "note", "message", "reason"],
        &["Works well", "Too small"],
    ),
];
const OTHER_TEXTS: &[&str] = &["Alpha", "Beta", "gamma", "Delta Two", "1"];

pub struct Maker<'a> {
    pub schemas: &'a Schemas,
    pub hints: &'a [Hint],
    pub chance: Chance,
    /// Whether what a request creates stays, so that a name can be used only once.
    pub keeps_what_it_makes: bool,
}

/// One value's making.
struct Making<'m, 'a> {
    maker: &'m mut Maker<'a>,
    is_plain: bool,
    made: usize,
}

impl Maker<'_> {
    /// A plain value has all of a body's properties, and no optional parameter.
    pub fn value(&mut self, id: SchemaId, (owner, name): (&str, &str), is_plain: bool) -> Value {
        Making {
            maker: self,
            is_plain,
            made: 0,
        }
        .value(id, (owner, name), usize::from(!name.is_empty()))
    }
}

impl Making<'_, '_> {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        match self.is_plain {
            true => choices.first().cloned(),
            false => choices.choose(&mut self.maker.chance).cloned(),
        }
    }

    fn value(&mut self, id: SchemaId, names: (&str, &str), depth: usize) -> Value {
        let schema = &self.maker.schemas[id];
        self.made += 1;
        if depth > DEEPEST.1 || self.made > MOST_VALUES {
            return Value::Null;
        }
        if let Some(variant) = self.pick(&schema.variants) {
            return self.value(variant, names, depth);
        }
        if let Some(given) = self.given(schema, names.1) {
            return given;
        }
        match schema.kind {
            Kind::Boolean => self.pick(&[false, true]).into(),
            Kind::Integer | Kind::Number => self.number(schema, names.1),
            Kind::Any if names_an_id(names.1) => self.number(schema, names.1),
            Kind::Text | Kind::Any => self.text(id, names).into(),
            Kind::List => {
                let wish = self
                    .pick(&[1, 0, 2])
                    .filter(|_| depth <= DEEPEST.0)
                    .unwrap_or(0);
                let count = wish
                    .min(schema.longest.unwrap_or(usize::MAX))
                    .max(schema.shortest)
                    .min(MOST_VALUES);
                let item = |_| {
                    schema
                        .items
                        .map_or(json!("a"), |it| self.value(it, names, depth + 1))
                };
                (0..count).map(item).collect()
            }
            Kind::Object => self.object(schema, names.1, depth),
        }
    }

    /// From the user or the description.
    fn given(&mut self, schema: &Schema, name: &str) -> Option<Value> {
        let hints = self.maker.hints.iter().filter(|it| it.is_for(name));
        let hints = Vec::from_iter(hints.map(|it| match serde_json::from_str(&it.value) {
            Ok(value) if schema.kind != Kind::Text => value,
            _ => Value::from(it.value.as_str()),
        }));
        let is_free = !self.is_plain && self.maker.chance.random();
        let is_taken = self.maker.keeps_what_it_makes && is_the_name_of_one(name);
        (self.pick(&hints).filter(|_| !is_free))
            .or_else(|| self.pick(&schema.choices))
            .or_else(|| addresses::value_for(name, schema))
            .or_else(|| {
                Some(addresses::all_tamed(&self.pick(&schema.examples).filter(
                    |it| !is_free && !is_taken && !addresses::spoils(name, it),
                )?))
            })
    }

    fn object(&mut self, schema: &Schema, own: &str, depth: usize) -> Value {
        let mut object = Map::new();
        for (name, id) in &schema.properties {
            let is_required = schema.required.contains(name);
            let is_wanted = match self.is_plain {
                true => {
                    !matches!(own, "query" | "header" | "cookie") && (name != "id" || depth > 1)
                }
                false => self.maker.chance.random_ratio(2, 3),
            };
            let is_an_output = self.maker.schemas[*id].is_read_only && (name != "id" || depth <= 1);
            if !is_an_output && (is_required || (is_wanted && depth <= DEEPEST.0)) {
                object.insert(name.clone(), self.value(*id, (own, name), depth + 1));
            }
        }
        if let Some(id) = schema
            .other_properties
            .filter(|_| object.is_empty() && depth <= DEEPEST.0)
        {
            object.insert("key".to_owned(), self.value(id, (own, "value"), depth + 1));
        }
        object.extend(
            schema
                .tag
                .iter()
                .map(|(name, text)| (name.clone(), text.as_str().into())),
        );
        object.into()
    }

    fn number(&mut self, schema: &Schema, name: &str) -> Value {
        let words = words_of_identifier(name);
        let wishes: &[f64] = match words.rsplit(' ').next().unwrap_or_default() {
            _ if names_an_id(name) => &[1.0, 1.0, 2.0, 3.0, 4.0],
            "year" => &[2099.0, 2020.0, 2000.0],
            "page" | "offset" => &[0.0, 1.0],
            _ if schema.kind == Kind::Number => &[10.0, 1.5, 100.0, 2500.0],
            _ => &[1.0, 2.0, 5.0, 10.0, 50.0, 1000.0, 100_000.0],
        };
        let (least, most) = bounds(schema);
        let wish = self
            .pick(wishes)
            .unwrap_or(1.0)
            .min(most.unwrap_or(f64::MAX))
            .max(least.unwrap_or(f64::MIN));
        number(
            schema
                .multiple_of
                .map_or(wish, |step| match (wish / step).ceil() * step {
                    above if most.is_some_and(|it| above > it) => above - step,
                    above => above,
                }),
        )
    }

    fn text(&mut self, id: SchemaId, (owner, name): (&str, &str)) -> String {
        let (schemas, words) = (
            self.maker.schemas,
            format!(" {}", words_of_identifier(&format!("{owner} {name}"))),
        );
        let schema = &schemas[id];
        let format = words_of_identifier(&schema.format);
        let row = (TEXTS.iter().find(|it| it.0.contains(&&*format))).or_else(|| {
            TEXTS
                .iter()
                .find(|it| it.0.iter().any(|it| words.ends_with(&format!(" {it}"))))
        });
        let mut texts = Vec::from_iter(
            row.map_or(OTHER_TEXTS, |it| it.1)
                .iter()
                .map(|it| (*it).to_owned()),
        );
        if matches!(name, "to" | "until") || words_of_identifier(name).starts_with("end") {
            texts.rotate_left(1);
        }
        let fits = |text: &String| {
            schemas
                .breach_in_request(id, &text.replace(UNIQUE, LIKE_UNIQUE).into())
                .is_none()
        };
        if self.maker.keeps_what_it_makes && is_the_name_of_one(name) {
            let unique = |it: &String| {
                it.split_once('@')
                    .map_or(format!("{it}{UNIQUE}"), |(a, b)| format!("{a}{UNIQUE}@{b}"))
            };
            texts = Some(Vec::from_iter(texts.iter().map(unique).filter(fits)))
                .filter(|it| !it.is_empty())
                .unwrap_or(texts);
        }
        let lengths = (
            schema.shortest.min(LONGEST),
            schema.longest.unwrap_or(LONGEST),
        );
        let fitting = self.pick(&Vec::from_iter(texts.iter().filter(|it| fits(it))));
        let matching = |chance: &mut Chance| {
            Some(addresses::tamed(&patterns::sample(
                schema.pattern.as_ref()?,
                lengths,
                chance,
            )?))
        };
        let is_free = !self.is_plain && self.maker.chance.random_ratio(1, 4);
        (fitting
            .filter(|_| !is_free || schema.pattern.is_none())
            .cloned())
        .or_else(|| matching(&mut self.maker.chance))
        .unwrap_or_else(|| letters(lengths.0.max(lengths.1.min(5))))
    }
}

fn is_the_name_of_one(name: &str) -> bool {
    NAMES_OF_ONE.contains(&&*name.to_lowercase())
}

/// The least and the greatest that are allowed.
pub fn bounds(schema: &Schema) -> (Option<f64>, Option<f64>) {
    let inside = |(bound, is_out): (f64, bool), sign: f64| match schema.kind {
        Kind::Integer if is_out || bound.fract() != 0.0 => ((bound * sign).floor() + 1.0) * sign,
        _ if is_out => bound + sign * 0.01,
        _ => bound,
    };
    (
        schema.minimum.map(|it| inside(it, 1.0)),
        schema.maximum.map(|it| inside(it, -1.0)),
    )
}

/// Without a fraction where it has none.
pub fn number(value: f64) -> Value {
    match value.fract() == 0.0 && value.abs() <= i64::MAX as f64 {
        true => (value as i64).into(),
        false => value.into(),
    }
}

pub fn letters(count: usize) -> String {
    ('a'..='z').cycle().take(count.min(LONGEST)).collect()
}
