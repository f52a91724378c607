//! What a server means when it does not reply, and whether to try again.

use std::time::{Duration, SystemTime};

use serde_json::Value;
use ureq::http::HeaderMap;

const TOO_LONG: [&str; 6] = [
    "exceed_context_size_error",
    "context_length_exceeded",
    "maximum context length",
    "exceeds the context length",
    "exceed context limit",
    "prompt is too long",
];
const OUT_OF_MONEY: [&str; 3] = [
    "insufficient_quota",
    "enforced_spend_limit_reached",
    "credit balance is too low",
];
const UNKNOWN_PARAMETER: [&str; 5] = [
    "unsupported",
    "not supported",
    "unrecognized",
    "unknown",
    "not permitted",
];

pub struct Refusal {
    pub status: u16,
    /// The server's own words, which may echo the key.
    pub message: String,
    /// The message and the error's codes, in lower case.
    clues: String,
    should_retry: Option<bool>,
    pub wait: Option<Duration>,
}

impl Refusal {
    pub fn read(status: u16, headers: &HeaderMap, body: &[u8]) -> Self {
        let json: Value = serde_json::from_slice(body).unwrap_or_default();
        let error = json.get("error").unwrap_or(&json);
        let message = match error["message"].as_str().or(error.as_str()) {
            Some(message) => message.to_owned(),
            None => String::from_utf8_lossy(body).into_owned(),
        };
        let codes = ["/type", "/code", "/param", "/details/error_code"]
            .map(|at| error.pointer(at).and_then(Value::as_str).unwrap_or(""));
        let header = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
        let seconds = |text: &str, unit: f64| {
            let number = text.parse().ok().filter(|it: &f64| *it >= 0.0)?;
            Some(Duration::try_from_secs_f64(number * unit).unwrap_or(Duration::MAX))
        };
        let until = |text| {
            let date = httpdate::parse_http_date(text).ok()?;
            date.duration_since(SystemTime::now()).ok()
        };
        Self {
            status,
            clues: format!("{} {message}", codes.join(" ")).to_lowercase(),
            message,
            should_retry: header("x-should-retry").and_then(|it| it.parse().ok()),
            wait: (header("retry-after-ms").and_then(|it| seconds(it, 1e-3)))
                .or_else(|| header("retry-after").and_then(|it| seconds(it, 1.0).or(until(it)))),
        }
    }

    fn mentions(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.clues.contains(phrase))
    }

    pub fn blames(&self, parameter: &str) -> bool {
        matches!(self.status, 400 | 422) && self.mentions(&[parameter])
    }

    /// As against a value that is too high, which the other spelling of a cap would only hide.
    pub fn does_not_know(&self, parameter: &str) -> bool {
        self.blames(parameter) && self.mentions(&UNKNOWN_PARAMETER)
    }

    pub fn is_of_a_long_prompt(&self) -> bool {
        self.status == 413 || (matches!(self.status, 400 | 422) && self.mentions(&TOO_LONG))
    }

    pub fn may_pass(&self) -> bool {
        let by_status = matches!(self.status, 408 | 409 | 429 | 500..);
        !self.mentions(&OUT_OF_MONEY) && self.should_retry.unwrap_or(by_status)
    }

    pub fn next_step(&self, key_variable: &str) -> String {
        match self.status {
            _ if self.mentions(&OUT_OF_MONEY) => "Add credit to the account, or raise its limit.",
            300..=399 => "Redirects are not followed. Give the final address as --model-url.",
            401 | 403 => return format!("Put a key that may use this model in {key_variable}."),
            429 => "Lower --concurrency, raise --model-retries, or try again later.",
            500.. => "Raise --model-retries, or try again later.",
            _ if self.blames("_tokens") => "Lower --reply-tokens.",
            _ => "Check --model, --model-url and --provider.",
        }
        .to_owned()
    }
}
