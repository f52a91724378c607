//! How each client writes a request, and what is expected of its reply.

use serde_json::Value;

use super::java::{concatenation, quoted};
use super::naming::status_name;
use super::oracle::{Check, Expected};
use super::scenario::{LOCATION, Reply};
use super::settings::Client;
use super::wire::{CONTENT_TYPE, Wire};

/// A request's parts as Java expressions.
pub struct Call {
    /// What gives the headers that say who is asking, if the class has such.
    pub who: Option<String>,
    method: String,
    target: String,
    is_escaped: bool,
    headers: Vec<(String, String)>,
    body: Option<String>,
    is_plain_json: bool,
}

impl Call {
    pub fn new(
        who: Option<String>,
        wire: &Wire,
        body: Option<String>,
        value_of: &dyn Fn(char) -> String,
    ) -> Self {
        let is_json = |it: &&(String, String)| it.0 == CONTENT_TYPE && it.1 == "application/json";
        let others = wire.headers.iter().filter(|it| !is_json(it));
        Self {
            who,
            method: wire.method.clone(),
            target: concatenation(&wire.target, value_of),
            is_escaped: wire.target.contains('%'),
            headers: others
                .map(|(name, it)| (quoted(name), concatenation(it, value_of)))
                .collect(),
            body,
            is_plain_json: wire.headers.iter().any(|it| is_json(&it)),
        }
    }
}

impl Client {
    pub fn reply_type(self) -> &'static str {
        match self {
            Self::MockMvc => "ResultActions",
            Self::RestAssured => "ValidatableResponse",
            Self::Jdk => "HttpResponse<String>",
        }
    }

    /// An expression of its reply type. `next_line` breaks a line.
    pub fn send(self, call: &Call, next_line: &str) -> String {
        let (method, target) = (call.method.to_lowercase(), &call.target);
        let headers = String::from_iter(
            call.headers
                .iter()
                .map(|(name, it)| format!("{next_line}.header({name}, {it})")),
        );
        let content = |name: &str| {
            String::from_iter(
                call.body
                    .iter()
                    .map(|it| format!("{next_line}.{name}({it})")),
            )
        };
        let mut arguments = Vec::from_iter(call.who.clone());
        match self {
            Self::MockMvc => {
                // Given a text, it would escape the escapes.
                let target = if call.is_escaped {
                    &format!("URI.create({target})")
                } else {
                    target
                };
                match call.is_plain_json {
                    true => arguments.extend(
                        [format!("{method}({target}){headers}")]
                            .into_iter()
                            .chain(call.body.clone()),
                    ),
                    false => {
                        arguments.push(format!("{method}({target}){headers}{}", content("content")))
                    }
                }
                format!("send({})", arguments.join(", "))
            }
            Self::RestAssured => {
                let media_type = if call.is_plain_json {
                    ".contentType(JSON)"
                } else {
                    ""
                };
                let (who, content) = (arguments.join(", "), content("body"));
                let last = if content.is_empty() && headers.is_empty() {
                    ""
                } else {
                    next_line
                };
                format!(
                    "request({who}){media_type}{headers}{content}{last}.{method}({target}).then()"
                )
            }
            Self::Jdk => {
                arguments.extend([quoted(&call.method), target.clone()]);
                arguments.extend(
                    call.body
                        .clone()
                        .or((!call.headers.is_empty()).then(|| "null".to_owned())),
                );
                arguments.extend(
                    call.headers
                        .iter()
                        .map(|(name, it)| format!("{next_line}{name}, {it}")),
                );
                format!("send({})", arguments.join(", ").replace(" \n", "\n"))
            }
        }
    }

    /// For the JDK's client a statement about `reply`, and for the others a call to chain.
    pub fn expect_status(self, status: u16, reply: &str) -> String {
        match (self, status_name(status)) {
            (Self::MockMvc, Some(name)) => format!(".andExpect(status().is{name}())"),
            (Self::MockMvc, None) => format!(".andExpect(status().is({status}))"),
            (Self::RestAssured, _) => format!(".statusCode({status})"),
            (Self::Jdk, _) => format!("assertEquals({status}, {reply}.statusCode())"),
        }
    }

    pub fn expect_status_below(self, limit: u16, reply: &str) -> String {
        match self {
            Self::MockMvc => format!(".andExpect(status().is(lessThan({limit})))"),
            Self::RestAssured => format!(".statusCode(lessThan({limit}))"),
            Self::Jdk => format!("assertTrue({reply}.statusCode() < {limit})"),
        }
    }

    /// A statement that fails if the expression `reply` is a refusal or an error.
    pub fn demand_success(self, reply: &str) -> String {
        let receiver = if self == Self::Jdk { "" } else { reply };
        format!("{receiver}{};", self.expect_status_below(400, reply))
    }

    /// That the body is no longer the one which was `seen`, at a place where that broke the description.
    pub fn expect_another(self, pointer: &str, seen: Option<&Value>, reply: &str) -> String {
        let key = pointer.rsplit('/').next().unwrap_or_default();
        let matcher = match seen {
            Some(Value::Object(_)) => "not(instanceOf(Map.class))".to_owned(),
            Some(Value::Array(_)) => "not(instanceOf(List.class))".to_owned(),
            Some(value) if !value.is_null() => format!("not({})", self.literal(value)),
            _ => "notNullValue()".to_owned(),
        };
        match (self, seen) {
            (Self::MockMvc, _) => format!(
                ".andExpect(jsonPath({}).value({matcher}))",
                quoted(&self.path(pointer))
            ),
            (Self::RestAssured, _) => format!(".body({}, {matcher})", quoted(&self.path(pointer))),
            (Self::Jdk, Some(value)) if !value.is_null() => {
                let text = value
                    .as_str()
                    .map_or_else(|| value.to_string(), str::to_owned);
                format!(
                    "assertNotEquals({}, field({reply}, {}))",
                    quoted(&text),
                    quoted(key)
                )
            }
            (Self::Jdk, _) => format!("assertNotEquals(\"null\", field({reply}, {}))", quoted(key)),
        }
    }

    /// None if it has no way to.
    pub fn expect(self, check: &Check, seen: &Reply, reply: &str) -> Option<String> {
        let path = self.path(&check.pointer);
        Some(match (self, &check.expected) {
            (Self::MockMvc, Expected::Value(value)) => format!(
                ".andExpect(jsonPath({}).value({}))",
                quoted(&path),
                self.literal(value)
            ),
            (Self::MockMvc, Expected::Length(0)) => {
                format!(".andExpect(jsonPath({}).isEmpty())", quoted(&path))
            }
            (Self::MockMvc, Expected::Length(length)) => {
                format!(".andExpect(jsonPath({}, hasSize({length})))", quoted(&path))
            }
            (Self::MockMvc, Expected::Text(text)) => {
                format!(".andExpect(content().string({}))", quoted(text))
            }
            (Self::RestAssured, Expected::Value(value)) => {
                format!(".body({}, equalTo({}))", quoted(&path), self.literal(value))
            }
            (Self::RestAssured, Expected::Length(length)) => {
                format!(".body({}, hasSize({length}))", quoted(&path))
            }
            (Self::RestAssured, Expected::Text(text)) => {
                format!(".body(equalTo({}))", quoted(text))
            }
            (Self::Jdk, Expected::Value(_)) => {
                let text = first_of_its_name(&check.pointer, seen)?;
                format!(
                    "assertEquals({}, field({reply}, {}))",
                    quoted(&text),
                    quoted(check.key())
                )
            }
            (Self::Jdk, Expected::Length(_)) if seen.body != "[]" => return None,
            (Self::Jdk, _) => format!("assertEquals({}, {reply}.body())", quoted(&seen.body)),
        })
    }

    /// An expression for a value of a reply. None if it has no way to.
    pub fn read(self, source: &str, seen: Option<&Reply>, reply: &str) -> Option<String> {
        let key = source.rsplit('/').next().unwrap_or_default();
        let is_plain = source
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || "/_".contains(it));
        match self {
            _ if source == LOCATION => Some(format!("createdId({reply})")),
            _ if !is_plain || source.is_empty() => None,
            Self::Jdk if seen.is_some_and(|it| first_of_its_name(source, it).is_none()) => None,
            Self::Jdk => Some(format!("field({reply}, {})", quoted(key))),
            _ => Some(format!("field({reply}, {})", quoted(&self.path(source)))),
        }
    }

    fn path(self, pointer: &str) -> String {
        let steps = pointer
            .split('/')
            .skip(1)
            .map(|key| match key.parse::<usize>() {
                Ok(at) => format!("[{at}]"),
                Err(_) => format!(".{key}"),
            });
        let path = String::from_iter(steps);
        match self == Self::MockMvc || path.is_empty() {
            true => format!("${path}"),
            false => path.trim_start_matches('.').to_owned(),
        }
    }

    fn literal(self, value: &Value) -> String {
        match value {
            Value::String(text) => quoted(text),
            Value::Number(number) if number.is_f64() && self == Self::RestAssured => {
                format!("{number}f")
            }
            Value::Number(number)
                if number.as_i64().is_some_and(|it| i32::try_from(it).is_err()) =>
            {
                format!("{number}L")
            }
            other => other.to_string(),
        }
    }
}

/// With no JSON library, a test reads the first field of a name. This is its text, if that is the one meant.
fn first_of_its_name(pointer: &str, reply: &Reply) -> Option<String> {
    let key = format!("\"{}\"", pointer.rsplit('/').next()?);
    let mut after_key = reply.body.split(&key).skip(1);
    let rest = after_key
        .find_map(|it| it.trim_start().strip_prefix(':'))?
        .trim_start();
    let (text, value) = match rest.strip_prefix('"') {
        Some(rest) => rest.split('"').next().map(|it| (it, Value::from(it)))?,
        None => rest
            .split([',', '}', ']', ' ', '\n', '\r'])
            .next()
            .and_then(|it| Some((it, serde_json::from_str(it).ok()?)))?,
    };
    // A later one with the same value would do today, and not when the values part.
    let mut namesakes = super::scenario::leaves(&reply.json)
        .into_iter()
        .filter(|it| it.0.rsplit('/').next() == pointer.rsplit('/').next());
    (namesakes.next()?.0 == pointer && reply.json.pointer(pointer) == Some(&value))
        .then(|| text.to_owned())
}
