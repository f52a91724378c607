//! Chooses what a test asserts of a reply: a few values that say much, and are the same every time.

use serde_json::Value;

use super::scenario::{Reply, Run, leaves, names_an_id};
use crate::polish::words_of_identifier;

const DEEPEST: usize = 4;
const LONGEST_TEXT: usize = 100;
/// What a reader looks for first.
const TELLING: [&str; 8] = [
    "status", "state", "total", "amount", "detail", "message", "fields", "errors",
];
/// In an error, these only repeat the status or the request.
const BOILERPLATE: [&str; 6] = ["status", "type", "title", "instance", "path", "error"];
const TIMES: [&str; 7] = ["at", "on", "time", "timestamp", "date", "expires", "millis"];

#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    pub pointer: String,
    pub expected: Expected,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expected {
    Value(Value),
    Length(usize),
    /// Of a reply that is no JSON.
    Text(String),
}

impl Check {
    pub fn key(&self) -> &str {
        let mut keys = self.pointer.rsplit('/');
        keys.find(|it| it.parse::<usize>().is_err())
            .unwrap_or_default()
    }

    fn holds_for(&self, reply: &Reply) -> bool {
        let actual = reply.json.pointer(&self.pointer);
        match &self.expected {
            Expected::Value(value) => actual == Some(value),
            Expected::Length(length) => actual
                .and_then(Value::as_array)
                .is_some_and(|it| it.len() == *length),
            Expected::Text(text) => reply.body == *text,
        }
    }
}

/// The best first. `again` is the same reply in another run, and `others` are the operation's
/// replies in other scenarios.
/// Unless the service `is_put_back`, a list holds whatever earlier requests have left.
pub fn checks(run: &Run, again: &Reply, others: &[&Reply], is_put_back: bool) -> Vec<Check> {
    let (request, reply) = run.last();
    let inputs = Vec::from_iter(
        run.requests
            .iter()
            .flat_map(|it| leaves(&it.inputs))
            .map(|it| it.1),
    );
    let own_inputs = Vec::from_iter(leaves(&request.inputs).into_iter().map(|it| it.1));
    let is_given = |among: &[&Value], value: &Value| {
        among
            .iter()
            .any(|it| *it == value || (it.is_number() && it.as_f64() == value.as_f64()))
    };
    let mut checks = Vec::from_iter(leaves(&reply.json).into_iter().map(|(pointer, it)| Check {
        pointer,
        expected: Expected::Value(it.clone()),
    }));
    let lists = reply
        .json
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, it)| (format!("/{key}"), it));
    for (pointer, value) in lists.chain([(String::new(), &reply.json)]) {
        checks.extend(value.as_array().map(|it| Check {
            pointer,
            expected: Expected::Length(it.len()),
        }));
    }
    if !reply.json.is_object() && !reply.json.is_array() {
        checks = Vec::from_iter((!reply.body.is_empty()).then(|| Check {
            pointer: String::new(),
            expected: Expected::Text(reply.body.clone()),
        }));
    }
    let reads_no_own_thing = request.links.is_empty() && request.inputs.get("body").is_none();
    checks.retain(|check| {
        let is_steady = match &check.expected {
            Expected::Value(Value::Null) => false,
            Expected::Value(value) => is_given(&inputs, value) || !may_change(check.key(), value),
            Expected::Length(_) => true,
            Expected::Text(text) => !may_change("", &text.as_str().into()),
        };
        let is_of_a_list =
            matches!(check.expected, Expected::Length(_)) || check.pointer.contains("/0");
        let may_be_left_over =
            !is_put_back && reply.is_success() && (is_of_a_list || reads_no_own_thing);
        is_steady
            && !may_be_left_over
            && is_writable(check)
            && check.holds_for(again)
            && (reply.is_success() || !BOILERPLATE.contains(&check.key()))
    });
    checks.sort_by_cached_key(|check| {
        let value = match &check.expected {
            Expected::Value(value) => value,
            _ => &Value::Null,
        };
        let is_bland = *value == false || *value == "" || value.as_f64() == Some(0.0);
        let is_its_own = others.iter().filter(|it| !check.holds_for(it)).count() * 2 > others.len();
        let worth = 3 * i32::from(is_its_own)
            + 3 * i32::from(TELLING.contains(&check.key()))
            + i32::from(is_given(&own_inputs, value))
            - 4 * i32::from(is_bland)
            - 4 * i32::from(names_an_id(check.key()));
        check.pointer.matches('/').count() as i32 - worth
    });
    let mut keys = Vec::new();
    checks.retain(|it| {
        let is_new = !keys.contains(&it.key().to_owned());
        keys.push(it.key().to_owned());
        is_new
    });
    checks
}

/// Two runs on one day, on one machine, do not show it.
fn may_change(key: &str, value: &Value) -> bool {
    let words = words_of_identifier(key);
    let is_a_time = TIMES.contains(&words.rsplit(' ').next().unwrap_or_default());
    let shape = value
        .as_str()
        .unwrap_or_default()
        .replace(|it: char| it.is_ascii_digit(), "0");
    let signs = [
        "0000-00-00",
        "00:00",
        "://",
        "000.0.0.0",
        "localhost",
        "Exception",
        "000000",
    ];
    is_a_time
        || key == "id"
        || signs.iter().any(|it| shape.contains(it))
        || value.as_f64().is_some_and(|it| it.abs() >= 1e9)
}

/// In the same words for every client and encoding.
fn is_writable(check: &Check) -> bool {
    let is_a_word = |key: &str| {
        !key.is_empty()
            && key
                .chars()
                .all(|it| it.is_ascii_alphanumeric() || it == '_')
    };
    let is_plain =
        |text: &str| text.len() <= LONGEST_TEXT && text.chars().all(|it| (' '..='~').contains(&it));
    check
        .pointer
        .split('/')
        .skip(1)
        .all(|it| is_a_word(it) && (it == "0" || !it.starts_with(|it: char| it.is_ascii_digit())))
        && check.pointer.matches('/').count() <= DEEPEST
        && match &check.expected {
            Expected::Value(Value::String(text)) | Expected::Text(text) => is_plain(text),
            Expected::Value(value) => !value.to_string().contains('e') || value.is_boolean(),
            Expected::Length(_) => true,
        }
}
