//! What is asked of a model, and what comes back.

use serde::{Deserialize, Serialize};

/// A longer reply is dropped unread.
pub const MAX_REPLY_BYTES: usize = 1 << 20;
const USUAL_BYTES_PER_TOKEN: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub model: String,
    pub system: String,
    /// They start and end with the user's.
    pub messages: Vec<Message>,
    /// `None` leaves it to the provider.
    pub temperature: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Message {
    User(String),
    Assistant(String),
}

impl Message {
    pub(super) fn role_and_text(&self) -> (&'static str, &str) {
        match self {
            Self::User(text) => ("user", text),
            Self::Assistant(text) => ("assistant", text),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Finish {
    Complete,
    CutOff,
    Refused,
    /// Over [`MAX_REPLY_BYTES`]. The text is empty.
    TooLarge,
    PromptTooLong,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reply {
    pub text: String,
    pub finish: Finish,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// The provider gave no count, so both are guessed from the length of the text.
    pub tokens_estimated: bool,
    /// `None` if the model has no price.
    pub cost: Option<f64>,
    pub seconds: f64,
}

/// Why no more calls are made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt {
    Cap(String),
    Failed { cause: String, next_step: String },
}

impl Halt {
    pub(super) fn failed(cause: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self::Failed {
            cause: cause.into(),
            next_step: next_step.into(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
}

/// A reply as its provider gave it.
#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub text: String,
    pub finish: Finish,
    pub tokens: Option<Tokens>,
}

impl Answer {
    pub fn new(text: String, finish: Finish, tokens: Option<Tokens>) -> Self {
        let (text, finish) = match text.len() > MAX_REPLY_BYTES {
            true => (String::new(), Finish::TooLarge),
            false => (text, finish),
        };
        Self {
            text,
            finish,
            tokens,
        }
    }

    pub fn too_large() -> Self {
        Self::new(String::new(), Finish::TooLarge, None)
    }
}

/// `Ok(None)` when the stop came first.
pub type Outcome = Result<Option<Answer>, Halt>;

pub fn estimated_tokens(text: &str) -> u64 {
    text.len().div_ceil(USUAL_BYTES_PER_TOKEN) as u64
}

/// The call as one text. Only a conversation needs headings to say who wrote what.
pub fn as_text(call: &Call) -> String {
    let mut parts = Vec::from_iter((!call.system.is_empty()).then(|| call.system.clone()));
    parts.extend(call.messages.iter().map(|message| match message {
        Message::User(text) if call.messages.len() == 1 => text.clone(),
        Message::User(text) => format!("=== The user wrote ===\n{text}"),
        Message::Assistant(text) => format!("=== You replied ===\n{text}"),
    }));
    let parts = Vec::from_iter(parts.iter().map(|part| part.trim_end()));
    parts.join("\n\n") + "\n"
}
