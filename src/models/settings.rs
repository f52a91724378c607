//! Whom to ask, and within which limits.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::{Caps, Endpoint, Price};
use crate::failure::Failure;
use crate::project::UserCommand;

/// A recording is keyed by the model's name, so a command and its replay share this one.
const STAND_IN_NAME: &str = "model";
const REPLY_TOKENS: u64 = 8192;
const PROMPT_TOKENS: u64 = 3 * REPLY_TOKENS;
/// Source code usually has more, so a prompt within its budget has room to spare.
const CHARACTERS_PER_TOKEN: u64 = 3;

#[derive(Clone, Debug)]
pub enum Provider {
    Server(Endpoint),
    Command(UserCommand),
}

/// It names the variable that holds the key, and never holds the key.
#[derive(Clone, Debug)]
pub struct ModelSettings {
    pub names: Vec<String>,
    pub provider: Option<Provider>,
    pub key_variable: Option<String>,
    pub timeout: Duration,
    pub retries: u32,
    pub concurrency: usize,
    pub caps: Caps,
    pub prices: Vec<Price>,
    pub reply_tokens: Option<u64>,
    pub context_tokens: Option<u64>,
    pub record: Option<PathBuf>,
    pub replay: Option<PathBuf>,
}

impl Default for ModelSettings {
    fn default() -> Self {
        Self {
            names: Vec::new(),
            provider: None,
            key_variable: None,
            timeout: Duration::from_secs(600),
            retries: 2,
            concurrency: 4,
            caps: Caps::default(),
            prices: Vec::new(),
            reply_tokens: None,
            context_tokens: None,
            record: None,
            replay: None,
        }
    }
}

impl ModelSettings {
    pub fn models(&self) -> Vec<String> {
        match self.names.is_empty() {
            true => vec![STAND_IN_NAME.to_owned()],
            false => self.names.clone(),
        }
    }

    pub fn require_a_provider(&self) -> Result<()> {
        match &self.provider {
            None if self.replay.is_none() => Err(Failure::usage(
                "this command needs a language model, and none is named",
                "Give --model NAME with --model-url URL (llama.cpp, Ollama, vLLM) or with --provider openai|anthropic. \
                 Or give --model-command COMMAND, or --replay DIR. --dry-run shows what would be sent.",
            )),
            Some(Provider::Server(endpoint)) if self.names.is_empty() => Err(Failure::usage(
                format!("no model of {} is named", endpoint.url),
                "Give --model NAME. A server with one model takes any name.",
            )),
            _ => Ok(()),
        }
    }

    /// Refuses limits that contradict each other, or that could not be kept.
    pub fn check_limits(&self) -> Result<()> {
        if let Some(context) = self.context_tokens.filter(|it| *it <= self.reply_cap()) {
            return Err(Failure::usage(
                format!(
                    "--reply-tokens {} leaves no room for a prompt in --context-tokens {context}",
                    self.reply_cap()
                ),
                "The context holds both. Lower the first, or raise the second.",
            ));
        }
        let unpriced = |name: &String| self.price_of(name).is_none();
        match (self.caps.cost, self.models().into_iter().find(unpriced)) {
            (Some(_), Some(name)) => Err(Failure::usage(
                no_price(&name),
                "Give --price IN,OUT or --price MODEL=IN,OUT, per million tokens.",
            )),
            _ => Ok(()),
        }
    }

    /// A model's own price comes before the general one, and a later one before an earlier.
    pub(super) fn price_of(&self, model: &str) -> Option<&Price> {
        let last_for = |name| self.prices.iter().rfind(|it| it.model.as_deref() == name);
        last_for(Some(model)).or_else(|| last_for(None))
    }

    pub(super) fn reply_cap(&self) -> u64 {
        let share = self.context_tokens.map_or(REPLY_TOKENS, |it| it / 4);
        self.reply_tokens.unwrap_or(share.clamp(1, REPLY_TOKENS))
    }

    /// The characters that a prompt should stay within.
    pub fn prompt_budget(&self) -> usize {
        let room = |context: u64| context.saturating_sub(self.reply_cap());
        let tokens = self.context_tokens.map_or(PROMPT_TOKENS, room);
        usize::try_from(tokens.saturating_mul(CHARACTERS_PER_TOKEN)).unwrap_or(usize::MAX)
    }
}

pub(super) fn no_price(model: &str) -> String {
    format!("--max-cost cannot be kept, as `{model:.80}` has no price")
}
