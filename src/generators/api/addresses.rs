//! Keeps a service from being sent anywhere but to the stub.

use serde_json::Value;

use super::scenario::{BARE, STUB_PORT, is_a_mark};
use crate::openapi::{Kind, Schema};
use crate::polish::words_of_identifier;

const LOOPBACK: &str = "127.0.0.1";
const URL_WORDS: [&str; 9] = [
    "url", "urls", "uri", "href", "link", "callback", "webhook", "endpoint", "website",
];
const HOST_WORDS: [&str; 5] = ["host", "hostname", "domain", "server", "ip"];

/// The one value of an input whose format or name says that it is an address.
pub fn value_for(name: &str, schema: &Schema) -> Option<Value> {
    let words = words_of_identifier(name).replace("ip address", "ip");
    let last = words.rsplit(' ').next().unwrap_or_default();
    let is_text = matches!(schema.kind, Kind::Text | Kind::Any);
    Some(match &*schema.format {
        _ if last == "port" && schema.kind == Kind::Integer => format!("{BARE}{STUB_PORT}").into(),
        _ if !is_text => return None,
        _ if last == "port" => STUB_PORT.to_string().into(),
        "ipv6" => "::1".into(),
        "hostname" | "idn-hostname" | "ipv4" => LOOPBACK.into(),
        "uri" | "url" | "iri" | "uri-reference" | "iri-reference" => stub_url().into(),
        _ if URL_WORDS.contains(&last) => stub_url().into(),
        _ if HOST_WORDS.contains(&last) => LOOPBACK.into(),
        _ => return None,
    })
}

fn stub_url() -> String {
    format!("http://{LOOPBACK}:{STUB_PORT}/")
}

/// For a text from an example, a pattern or the code, which may name a real server or mailbox.
pub fn tamed(text: &str) -> String {
    let text = text.replace(is_a_mark, "");
    let tame = |word: &str| match word.rsplit_once('@') {
        _ if word.contains("://") || word.starts_with("//") => stub_url(),
        Some((mailbox, domain)) if is_a_host(domain) && !domain.ends_with(".invalid") => {
            format!("{mailbox}@example.invalid")
        }
        None if is_a_host(word) => LOOPBACK.to_owned(),
        _ => word.to_owned(),
    };
    Vec::from_iter(text.split(' ').map(tame)).join(" ")
}

/// Whether the example of a name, such as john.doe, would be tamed into an address, which is no name.
pub fn spoils(name: &str, example: &Value) -> bool {
    let words = words_of_identifier(name);
    words.ends_with("name")
        && !words.split(' ').any(|it| HOST_WORDS.contains(&it))
        && example.as_str().is_some_and(is_a_host)
}

fn is_a_host(word: &str) -> bool {
    let host = word.split(['/', ':']).next().unwrap_or_default();
    let labels = Vec::from_iter(host.split('.'));
    let is_a_label =
        |it: &&str| !it.is_empty() && it.chars().all(|it| it.is_ascii_alphanumeric() || it == '-');
    let is_a_name = matches!(labels[..], [_, .., last] if last.len() > 1 && last.chars().all(char::is_alphabetic));
    host == "localhost"
        || host.parse::<std::net::Ipv4Addr>().is_ok()
        || (is_a_name && labels.iter().all(is_a_label))
}

/// The same for each text in a value.
pub fn all_tamed(value: &Value) -> Value {
    match value {
        Value::String(text) => tamed(text).into(),
        Value::Array(items) => items.iter().map(all_tamed).collect(),
        Value::Object(entries) => {
            let entry = |(key, it): (&String, &Value)| {
                let kind = if it.is_string() {
                    Kind::Text
                } else if it.is_i64() {
                    Kind::Integer
                } else {
                    Kind::Object
                };
                let address = value_for(
                    key,
                    &Schema {
                        kind,
                        ..Schema::default()
                    },
                );
                (key.clone(), address.unwrap_or_else(|| all_tamed(it)))
            };
            entries.iter().map(entry).collect()
        }
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn no_address_of_an_example_survives() {
        let example = json!({
            "note": "see https://example.com/a or 192.0.2.1:80, by 1.5 days",
            "to": ["ada@example.com", "api.example.com/v1"],
            "dbHost": "db",
            "port": 5432,
        });
        let tame = json!({
            "note": format!("see {} or 127.0.0.1 by 1.5 days", stub_url()),
            "to": ["ada@example.invalid", "127.0.0.1"],
            "dbHost": "127.0.0.1",
            "port": format!("{BARE}{STUB_PORT}"),
        });
        assert_eq!(all_tamed(&example), tame);
        let spoiled =
            ["username", "fileName", "hostName", "target"].map(|it| spoils(it, &json!("john.doe")));
        assert_eq!(spoiled, [true, true, false, false]);
    }
}
