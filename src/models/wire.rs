//! The two protocols: what a request holds, and how a reply is read.

use serde_json::{Value, json};

use super::call::{Answer, Call, Finish, Tokens};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    /// OpenAI, or with --model-url any compatible server
    #[value(name = "openai")]
    OpenAi,
    Anthropic,
}

/// The form of request that one model takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dialect {
    /// Reasoning models refuse `max_tokens`, while Ollama ignores `max_completion_tokens`.
    pub caps_completion: bool,
    pub takes_temperature: bool,
}

impl Dialect {
    pub fn cap_field(self) -> &'static str {
        match self.caps_completion {
            true => "max_completion_tokens",
            false => "max_tokens",
        }
    }
}

impl Protocol {
    pub(super) fn vendor_url(self) -> &'static str {
        match self {
            Self::OpenAi => "https://api.openai.com",
            Self::Anthropic => "https://api.anthropic.com",
        }
    }

    pub(super) fn route(self) -> &'static str {
        match self {
            Self::OpenAi => "/chat/completions",
            Self::Anthropic => "/messages",
        }
    }

    pub(super) fn key_variable(self) -> &'static str {
        match self {
            Self::OpenAi => "OPENAI_API_KEY",
            Self::Anthropic => "ANTHROPIC_API_KEY",
        }
    }

    pub(super) fn headers(self, key: Option<&str>) -> Vec<(&'static str, String)> {
        let mut headers = vec![("content-type", "application/json".to_owned())];
        match self {
            Self::OpenAi => headers.extend(key.map(|it| ("authorization", format!("Bearer {it}")))),
            Self::Anthropic => {
                headers.push(("anthropic-version", "2023-06-01".to_owned()));
                headers.extend(key.map(|it| ("x-api-key", it.to_owned())));
            }
        }
        headers
    }

    pub(super) fn request(self, call: &Call, dialect: Dialect, reply_cap: u64) -> Value {
        let mut body = json!({ "model": call.model, dialect.cap_field(): reply_cap });
        let mut turns = Vec::from_iter(call.messages.iter().map(|it| it.role_and_text()));
        match self {
            _ if call.system.is_empty() => {}
            Self::OpenAi => turns.insert(0, ("system", &call.system)),
            Self::Anthropic => body["system"] = json!(call.system),
        }
        let as_message = |(role, text): (&str, &str)| {
            // Anthropic refuses a blank turn, such as an empty reply that is sent back for repair.
            let is_blank = text.trim().is_empty();
            json!({ "role": role, "content": if is_blank { "(nothing)" } else { text } })
        };
        body["messages"] = turns.into_iter().map(as_message).collect();
        if let Some(temperature) = call.temperature.filter(|_| dialect.takes_temperature) {
            body["temperature"] = json!(match self {
                Self::OpenAi => temperature,
                Self::Anthropic => temperature.min(1.0),
            });
        }
        body
    }

    /// `None` if the body is no reply of this protocol.
    pub(super) fn answer(self, body: &Value) -> Option<Answer> {
        match self {
            Self::OpenAi => chat_completion(body),
            Self::Anthropic => message(body),
        }
    }
}

fn chat_completion(body: &Value) -> Option<Answer> {
    let choice = &body["choices"][0];
    let message = choice.get("message").filter(|it| it.is_object())?;
    let text = match &message["content"] {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        blocks => text_of_blocks(blocks)?,
    };
    let refusal = message["refusal"].as_str().filter(|it| !it.is_empty());
    let (text, finish) = match (refusal, choice["finish_reason"].as_str()) {
        (Some(refusal), _) => (refusal.to_owned(), Finish::Refused),
        (_, Some("content_filter")) => (text, Finish::Refused),
        (_, Some("length")) => (text, Finish::CutOff),
        _ => (text, Finish::Complete),
    };
    // Cached and reasoning tokens are parts of these totals.
    let count = |field: &str| body["usage"][field].as_u64();
    let tokens = counted(count("prompt_tokens"), count("completion_tokens"));
    Some(Answer::new(text, finish, tokens))
}

fn message(body: &Value) -> Option<Answer> {
    let finish = match body["stop_reason"].as_str() {
        Some("max_tokens" | "model_context_window_exceeded") => Finish::CutOff,
        Some("refusal") => Finish::Refused,
        _ => Finish::Complete,
    };
    // Cached tokens come on top of `input_tokens`.
    let count = |field: &str| body["usage"][field].as_u64();
    let cached = ["cache_creation_input_tokens", "cache_read_input_tokens"].map(count);
    let input = count("input_tokens")
        .map(|fresh| (cached.into_iter().flatten()).fold(fresh, u64::saturating_add));
    let tokens = counted(input, count("output_tokens"));
    let text = text_of_blocks(&body["content"])?;
    Some(Answer::new(text, finish, tokens))
}

fn text_of_blocks(blocks: &Value) -> Option<String> {
    let texts = blocks.as_array()?.iter().filter(|it| it["type"] == "text");
    texts.map(|block| block["text"].as_str()).collect()
}

/// No prompt is free, so a server that says so does not count.
fn counted(input: Option<u64>, output: Option<u64>) -> Option<Tokens> {
    Some(Tokens {
        input: input.filter(|it| *it > 0)?,
        output: output?,
    })
}
