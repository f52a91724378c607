//! A request as it is sent. Marks pass through unchanged, so the same form serves to print it.

use std::fmt::Write;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde_json::Value;

use super::scenario::{BARE, Service, is_a_mark};
use crate::openapi::{Body, Encoding, Operation};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');
const BOUNDARY: &str = "------part";
pub const CONTENT_TYPE: &str = "Content-Type";

#[derive(Clone, Debug, Default, Serialize)]
pub struct Wire {
    pub method: String,
    /// The path and the query, after the base address.
    pub target: String,
    pub headers: Vec<(String, String)>,
    pub body: Option<String>,
}

impl Wire {
    pub fn of(service: &Service, operation: &Operation, inputs: &Value) -> Self {
        let entries = |place: &str| inputs[place].as_object().into_iter().flatten();
        let mut parts = operation.path.split(['{', '}']);
        let mut target = service.prefix.clone();
        while let Some(fixed) = parts.next() {
            target += &Vec::from_iter(fixed.split('/').map(|it| encoded(it).replace("%3A", ":")))
                .join("/");
            let value = parts
                .next()
                .map(|name| encoded(&as_text(&inputs["path"][name], ',')));
            // Any of these would make it another endpoint's path.
            target += value.as_deref().map_or("", |it| {
                if matches!(it, "" | "." | "..") {
                    "-"
                } else {
                    it
                }
            });
        }
        let query = form(operation, entries("query"));
        if !query.is_empty() {
            target = format!("{target}?{query}");
        }
        let mut headers =
            Vec::from_iter(entries("header").map(|(name, it)| (name.clone(), in_a_header(it))));
        let cookies =
            entries("cookie").map(|(name, it)| format!("{name}={}", encoded(&as_text(it, ','))));
        headers.extend(
            Some(Vec::from_iter(cookies).join("; "))
                .filter(|it| !it.is_empty())
                .map(|it| ("Cookie".to_owned(), it)),
        );
        let body = (operation.body.as_ref().zip(inputs.get("body")))
            .map(|(body, value)| content(operation, body, service, value));
        let (media_type, body) = body.unzip();
        let media_type = media_type.filter(|_| headers.iter().all(|it| it.0 != CONTENT_TYPE));
        headers.extend(media_type.map(|it| (CONTENT_TYPE.to_owned(), it)));
        Self {
            method: operation.method.clone(),
            target,
            headers,
            body,
        }
    }

    /// With each text changed.
    pub fn map(&self, change: impl Fn(&str) -> String) -> Self {
        Self {
            method: self.method.clone(),
            target: change(&self.target),
            headers: self
                .headers
                .iter()
                .map(|(name, it)| (name.clone(), change(it)))
                .collect(),
            body: self.body.as_deref().map(&change),
        }
    }
}

fn content(
    operation: &Operation,
    body: &Body,
    service: &Service,
    value: &Value,
) -> (String, String) {
    let entries = value.as_object().into_iter().flatten();
    let text = match body.encoding {
        Encoding::Json => json(value).replace('\n', " "),
        Encoding::Form => form(operation, entries),
        Encoding::Text => as_text(value, ','),
        Encoding::Multipart => {
            let schemas = &service.schemas;
            let schema = schemas[operation.inputs]
                .property("body")
                .map(|it| schemas.variant_for(it, value));
            let mut text = String::new();
            for (name, part) in entries.filter(|it| !it.1.is_null()) {
                let own = schema
                    .and_then(|it| it.property(name))
                    .map(|it| &schemas[it]);
                let is_a_file = own.is_some_and(|it| {
                    it.items.map_or(it, |items| &schemas[items]).format == "binary"
                });
                let more = match () {
                    () if is_a_file => "; filename=\"note.txt\"\r\nContent-Type: text/plain",
                    () if part.is_object() => "\r\nContent-Type: application/json",
                    () => "",
                };
                let (name, part) = (name.replace(['"', '\r', '\n'], ""), as_text(part, ','));
                let _ = write!(
                    text,
                    "--{BOUNDARY}\r\nContent-Disposition: form-data; name=\"{name}\"{more}\r\n\r\n{part}\r\n"
                );
            }
            return (
                format!("{}; boundary={BOUNDARY}", body.media_type),
                format!("{text}--{BOUNDARY}--\r\n"),
            );
        }
    };
    (body.media_type.clone(), text)
}

fn form<'v>(
    operation: &Operation,
    entries: impl Iterator<Item = (&'v String, &'v Value)>,
) -> String {
    let mut pairs = Vec::new();
    for (name, value) in entries {
        match (value, operation.separators.get(name)) {
            (Value::Null, _) => {}
            (Value::Array(items), None) => {
                pairs.extend(items.iter().map(|it| (encoded(name), as_text(it, ','))))
            }
            (Value::Object(inner), _) => {
                let plain = inner.iter().flat_map(|(key, it)| {
                    it.as_array()
                        .map_or(vec![it], Vec::from_iter)
                        .into_iter()
                        .map(move |it| (key, it))
                });
                pairs.extend(plain.map(|(key, it)| (encoded(key), as_text(it, ','))));
            }
            (_, separator) => {
                pairs.push((encoded(name), as_text(value, *separator.unwrap_or(&','))))
            }
        }
    }
    Vec::from_iter(
        pairs
            .into_iter()
            .map(|(name, it)| format!("{name}={}", encoded(&it))),
    )
    .join("&")
}

fn as_text(value: &Value, separator: char) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.replace(BARE, ""),
        Value::Array(items) => {
            Vec::from_iter(items.iter().map(|it| as_text(it, ','))).join(&separator.to_string())
        }
        other => json(other).replace('\n', " "),
    }
}

fn encoded(text: &str) -> String {
    let encode = |letter: char| match is_a_mark(letter) {
        true => letter.to_string(),
        false => utf8_percent_encode(letter.encode_utf8(&mut [0; 4]), ESCAPED).to_string(),
    };
    text.chars().map(encode).collect()
}

fn in_a_header(value: &Value) -> String {
    let text = as_text(value, ',').replace(|it| !(' '..='~').contains(&it) && !is_a_mark(it), "?");
    text.trim().to_owned()
}

/// In ASCII, with a line end wherever a line may be broken.
pub fn json(value: &Value) -> String {
    match value {
        Value::String(text) if text.starts_with(BARE) => text.replace(BARE, ""),
        Value::String(text) => {
            let escape = |letter: char| match letter.is_ascii() || is_a_mark(letter) {
                true => letter.to_string(),
                false => String::from_iter(
                    letter
                        .encode_utf16(&mut [0; 2])
                        .iter()
                        .map(|it| format!("\\u{it:04x}")),
                ),
            };
            Value::from(text.as_str())
                .to_string()
                .chars()
                .map(escape)
                .collect()
        }
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(json)).join(",\n")),
        Value::Object(entries) => {
            let entry = |(key, it): (&String, &Value)| {
                format!("{}: {}", json(&key.replace(is_a_mark, "").into()), json(it))
            };
            format!(
                "{{{}}}",
                Vec::from_iter(entries.iter().map(entry)).join(",\n")
            )
        }
        other => other.to_string(),
    }
}
