//! Names a system test by its operation, what is special about the request, and the outcome.

use serde_json::Value;

use super::links::singular;
use super::oracle::{Check, Expected};
use super::samples::LIKE_UNIQUE;
use super::scenario::{Request, Run, STUB_PORT, Service, UNIQUE, last_word_of_path};
use super::twists::unknown_id;
use super::wire::CONTENT_TYPE;
use crate::openapi::{Flaw, Operation};
use crate::polish::words_of_identifier;

const MOST_WORDS_OF_A_COMPLAINT: usize = 9;

/// With the name of Spring's matcher.
pub fn status_name(status: u16) -> Option<&'static str> {
    Some(match status {
        200 => "Ok",
        201 => "Created",
        202 => "Accepted",
        204 => "NoContent",
        302 => "Found",
        400 => "BadRequest",
        401 => "Unauthorized",
        402 => "PaymentRequired",
        403 => "Forbidden",
        404 => "NotFound",
        409 => "Conflict",
        410 => "Gone",
        _ => return None,
    })
}

/// Such as `cancel order`.
pub fn action(operation: &Operation) -> String {
    let id = operation
        .id
        .trim_end_matches(|it: char| it.is_ascii_digit() || it == '_');
    let id = words_of_identifier(id.split("Using").next().unwrap_or_default());
    let tag = words_of_identifier(&operation.tag);
    let resource = words_of_identifier(last_word_of_path(&operation.path));
    let noun = singular(tag.strip_suffix(" controller").unwrap_or(&resource));
    let method = operation.method.to_lowercase();
    match () {
        () if !id.starts_with(char::is_alphabetic) && operation.path.ends_with('}') => {
            format!("{method} {noun}")
        }
        () if !id.starts_with(char::is_alphabetic) => format!("{method} {resource}"),
        () if id.contains(' ') || noun.starts_with(&id[..id.len().min(6)]) => id,
        () if id == "list" || id == "search" => format!("{id} {resource}"),
        () => format!("{id} {noun}"),
    }
}

/// Each tells the last request of a scenario from others of its operation, the most telling first.
pub fn conditions<'m>(
    run: &Run,
    model_of: &dyn Fn(usize) -> Option<&'m Request>,
    service: &Service,
    users: &[(String, String)],
) -> Vec<String> {
    let (request, reply) = run.last();
    let mut conditions = Vec::new();
    let user = match request.user {
        Some(at) => format!("as {}", words_of_identifier(&users[at].0)),
        None => "without login".to_owned(),
    };
    conditions.extend(matches!(reply.status, 401 | 403).then(|| user.clone()));
    let slots = service.slots(request);
    let unknown = slots.iter().filter(|it| {
        it.is_an_id() && !request.is_linked_at(&it.pointer) && it.value == Some(unknown_id(it))
    });
    conditions.extend(unknown.map(|it| format!("with unknown {}", words_of_identifier(&it.name))));
    let is_broken = request.inputs["header"].get(CONTENT_TYPE).is_some();
    conditions.extend(is_broken.then(|| "with broken content type".to_owned()));
    conditions.extend(breach(request, service));
    for step in run.requests.iter().rev() {
        conditions.extend(differences(step, model_of(step.operation), service));
    }
    for earlier in run.requests.iter().rev().skip(1).map(|it| it.operation) {
        conditions.push(match service.table_of(earlier) {
            Some(table) => format!(
                "with stored {}",
                singular(&words_of_identifier(&table.name))
            ),
            None if earlier == request.operation => "twice".to_owned(),
            None => format!("after {}", action(&service.operations[earlier])),
        });
    }
    conditions.extend(
        model_of(request.operation)
            .is_some_and(|it| it.user != request.user)
            .then_some(user),
    );
    conditions
}

/// From the first request of its kind that succeeded.
fn differences(request: &Request, model: Option<&Request>, service: &Service) -> Vec<String> {
    let (slots, mut conditions) = (service.slots(request), Vec::new());
    for slot in slots.iter().filter(|it| !request.is_linked_at(&it.pointer)) {
        let usual = model.map(|it| it.inputs.pointer(&slot.pointer));
        let name = words_of_identifier(&slot.name);
        conditions.extend(match &slot.value {
            _ if usual.is_none_or(|it| it == slot.value.as_ref()) => None,
            Some(_) if slot.is_an_id() && usual.flatten().is_some() => None,
            None | Some(Value::Null) => Some(format!("without {name}")),
            Some(Value::Bool(value)) => Some(format!(
                "{} {name}",
                if *value { "with" } else { "without" }
            )),
            Some(Value::String(text)) if text.trim().is_empty() => {
                Some(format!("with blank {name}"))
            }
            Some(Value::String(text))
                if text.len() <= 16 && !text.contains([UNIQUE, STUB_PORT]) =>
            {
                Some(format!("with {name} {}", words_of_identifier(text)))
            }
            Some(Value::Number(number)) if number.as_f64().is_some_and(|it| it < 0.0) => {
                Some(format!("with negative {name}"))
            }
            Some(Value::Number(number)) if number.is_u64() && number.to_string().len() < 7 => {
                Some(format!("with {name} {number}"))
            }
            Some(Value::Array(items)) if items.is_empty() => Some(format!("with empty {name}")),
            Some(Value::Object(_)) if usual.flatten().is_some() => None,
            Some(_) => Some(format!(
                "with {}{name}",
                if usual.flatten().is_some() {
                    "other "
                } else {
                    ""
                }
            )),
        });
    }
    conditions
}

fn breach(request: &Request, service: &Service) -> Option<String> {
    let plain = request
        .inputs
        .to_string()
        .replace(UNIQUE, LIKE_UNIQUE)
        .replace(STUB_PORT, "80");
    let breach = (service.schemas).breach_in_request(
        service.operations[request.operation].inputs,
        &serde_json::from_str(&plain).ok()?,
    )?;
    let name = words_of_identifier(breach.path.last()?);
    Some(match breach.flaw {
        Flaw::Missing | Flaw::Null => format!("without {name}"),
        Flaw::TooSmall => format!("with too small {name}"),
        Flaw::TooLarge => format!("with too large {name}"),
        Flaw::TooShort => format!("with too short {name}"),
        Flaw::TooLong => format!("with too long {name}"),
        Flaw::OtherKind | Flaw::NoChoice | Flaw::OtherPattern => format!("with invalid {name}"),
    })
}

/// `reports cart is empty`, where a refusal gives a short reason of its own.
pub fn complaint(status: u16, checks: &[Check]) -> Option<String> {
    let text = checks.iter().find_map(|it| match &it.expected {
        Expected::Value(Value::String(text)) | Expected::Text(text) if text.contains(' ') => {
            Some(text)
        }
        _ => None,
    });
    let words = text
        .filter(|_| matches!(status, 409 | 422))?
        .split([':', '('])
        .next()?
        .split(' ');
    let words = words.filter(|it| {
        it.chars()
            .all(|it| it.is_ascii_alphanumeric() || "'-%.,".contains(it))
            && !["a", "an", "the"].contains(&&*it.to_lowercase())
    });
    let words = Vec::from_iter(words.map(|it| {
        it.replace(|it: char| !it.is_ascii_alphanumeric(), "")
            .to_lowercase()
    }));
    (2..=MOST_WORDS_OF_A_COMPLAINT)
        .contains(&words.len())
        .then(|| format!("reports {}", words.join(" ")))
}

pub fn outcome(status: u16) -> String {
    format!(
        "returns {}",
        status_name(status).map_or(status.to_string(), words_of_identifier)
    )
}
