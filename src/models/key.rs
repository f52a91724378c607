//! Keys: where one may be sent, and how all are kept out of what we show and store.

use anyhow::Result;

use super::Endpoint;
use crate::events::Events;
use crate::failure::Failure;
use crate::platform::USUAL_KEY_VARIABLES;

/// Local servers take a word such as `EMPTY`. It is no secret, and may well occur in a test.
const SHORTEST_SECRET: usize = 8;
/// Some servers echo the two ends of a key, and a program may print a part of one.
const SHORTEST_PART: usize = 12;
const REDACTED: &str = "[key]";
const MAX_QUOTED_CHARACTERS: usize = 500;

/// It has no `Debug`, so that nothing prints it by accident.
pub struct Keys {
    /// The variable from `--model-key-env`.
    named: Option<String>,
    by_variable: Vec<(String, String)>,
}

impl Keys {
    pub fn read(named: Option<&str>, environment: &dyn Fn(&str) -> Option<String>) -> Self {
        let variables = named.into_iter().chain(USUAL_KEY_VARIABLES);
        let set = variables.filter_map(|name| {
            let value = environment(name)?.trim().to_owned();
            (!value.is_empty()).then(|| (name.to_owned(), value))
        });
        Self {
            by_variable: set.collect(),
            named: named.map(str::to_owned),
        }
    }

    pub fn variable<'a>(&'a self, endpoint: &Endpoint) -> &'a str {
        (self.named.as_deref()).unwrap_or(endpoint.protocol.key_variable())
    }

    /// The key to send there, if any.
    pub fn for_endpoint(&self, endpoint: &Endpoint, events: &Events) -> Result<Option<String>> {
        let (variable, url) = (self.variable(endpoint), &endpoint.url);
        let Some((_, key)) = self.by_variable.iter().find(|(name, _)| name == variable) else {
            return match (&self.named, endpoint.is_vendor) {
                // What was given may be the key itself, and so is not repeated.
                (Some(_), _) => Err(Failure::usage(
                    "the variable that --model-key-env names is not set",
                    "Export the key in a variable, and give that variable's name.",
                )),
                (None, true) => Err(Failure::usage(
                    format!("{url} needs a key, and {variable} is not set"),
                    "Export the key in it, or name another variable with --model-key-env.",
                )),
                (None, false) => Ok(None),
            };
        };
        if !endpoint.is_encrypted && !endpoint.is_loopback {
            let cause = format!("the key in {variable} is not sent to {url}, which is plain http");
            if self.named.is_some() {
                let next_step = "Use https, or a tunnel to a port of this machine.";
                return Err(Failure::usage(cause, next_step));
            }
            events.warn(cause);
            return Ok(None);
        }
        if !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Failure::usage(
                format!("{variable} holds a space, a line end or a character outside ASCII"),
                "Set it to the key alone.",
            ));
        }
        Ok(Some(key.clone()))
    }

    /// Replaces each key, and each long part of one.
    pub fn redact(&self, text: &str) -> String {
        let mut is_secret = vec![false; text.len()];
        let keys = self.by_variable.iter().map(|(_, key)| key);
        for key in keys.filter(|key| key.len() >= SHORTEST_SECRET) {
            let length = key.len().min(SHORTEST_PART);
            let parts = (0..=key.len() - length).filter_map(|at| key.get(at..at + length));
            for (at, part) in parts.flat_map(|part| text.match_indices(part)) {
                is_secret[at..at + part.len()].fill(true);
            }
        }
        let mut redacted = String::with_capacity(text.len());
        for (at, character) in text.char_indices() {
            if !is_secret[at] {
                redacted.push(character);
            } else if at == 0 || !is_secret[at - 1] {
                redacted.push_str(REDACTED);
            }
        }
        redacted
    }

    /// A provider's words as one short line that is safe to show.
    pub fn quote(&self, text: &str) -> String {
        let text = self.redact(&anstream::adapter::strip_str(text).to_string());
        let words = text.split(|it: char| it.is_whitespace() || it.is_control());
        let line = Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ");
        line.chars().take(MAX_QUOTED_CHARACTERS).collect()
    }
}
