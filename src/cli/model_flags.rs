//! The flags that say which language models to ask, and within which limits.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::{Args, value_parser};

use super::run_flags::duration;
use super::user_configuration::UserConfiguration;
use crate::failure::Failure;
use crate::models::{Caps, Endpoint, ModelSettings, Price, Protocol, Provider};
use crate::platform;
use crate::project::UserCommand;

const MAX_CONTEXT_TOKENS: u64 = 100_000_000;

#[derive(Args)]
#[command(next_help_heading = "Models")]
pub struct ModelFlags {
    /// A model to ask, by the provider's name for it; repeat it for several
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    model: Vec<String>,
    /// The server's protocol; without --model-url, prompts go to that company
    #[arg(long, value_name = "KIND")]
    provider: Option<Protocol>,
    /// A server's base address, such as http://localhost:11434
    #[arg(long, value_name = "URL")]
    model_url: Option<String>,
    /// A program that reads a prompt on standard input and prints the reply
    #[arg(long, value_name = "COMMAND", conflicts_with_all = ["provider", "model_url"])]
    model_command: Option<String>,
    /// The variable that holds the key [default: OPENAI_API_KEY or ANTHROPIC_API_KEY]
    #[arg(long, value_name = "NAME")]
    model_key_env: Option<String>,
    /// How long to wait for one reply [default: 10m]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    model_timeout: Option<Duration>,
    /// How often to try again when a server is busy or down [default: 2]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=100))]
    model_retries: Option<u32>,
    /// How many calls are under way at once, up to 64 [default: 4]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=64))]
    concurrency: Option<u16>,
    /// A cap on the run's calls
    #[arg(long, value_name = "N")]
    max_calls: Option<u64>,
    /// A cap on the run's tokens, read and written
    #[arg(long, value_name = "N")]
    max_tokens: Option<u64>,
    /// A cap on the run's cost, in the currency of --price
    #[arg(long, value_name = "X", value_parser = amount)]
    max_cost: Option<f64>,
    /// What a million tokens cost, read and written
    #[arg(long, value_name = "[MODEL=]IN,OUT", value_parser = Price::parse)]
    price: Vec<Price>,
    /// A cap on one reply, with its reasoning [default: 8192, or a quarter of a small context]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=MAX_CONTEXT_TOKENS))]
    reply_tokens: Option<u64>,
    /// The context that a prompt and its reply share [default: 32768]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(256..=MAX_CONTEXT_TOKENS))]
    context_tokens: Option<u64>,
    /// Write each prompt and its reply to this folder
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
    /// Take replies from this folder; only a provider on the command line is asked for the rest
    #[arg(long, value_name = "DIR")]
    replay: Option<PathBuf>,
}

impl ModelFlags {
    /// Call it before any build starts: from then on, none inherits the key.
    pub fn settings(&self) -> Result<ModelSettings> {
        self.over(UserConfiguration::read()?)
    }

    /// Whether `improve` is to ask a model. It does so only if the command line names one and caps the cost.
    pub fn are_for_improve(&self) -> Result<bool> {
        let has_a_provider = self.provider.is_some()
            || self.model_url.is_some()
            || self.model_command.is_some()
            || self.replay.is_some();
        let has_a_cap =
            self.max_cost.is_some() || self.max_tokens.is_some() || self.max_calls.is_some();
        match (self.model.is_empty(), has_a_cap) {
            (false, true) => Ok(true),
            (true, false) if !has_a_provider => Ok(false),
            _ => Err(Failure::usage(
                "`improve` asks a model only if it is given --model and a cap on the cost",
                "Give --model NAME with --max-cost, --max-tokens or --max-calls, or leave out the model's flags.",
            )),
        }
    }

    /// A provider on the command line replaces all that the file says about its own, so that one
    /// server never gets the key of another.
    fn over(&self, file: UserConfiguration) -> Result<ModelSettings> {
        let (protocol, url, command) = (self.provider, &self.model_url, &self.model_command);
        let given = provider(protocol, url.as_deref(), command.as_deref())?;
        let file = match given {
            Some(_) => UserConfiguration::default(),
            None => file,
        };
        let provider = match given {
            None if self.replay.is_none() => provider(
                file.provider,
                file.model_url.as_deref(),
                file.model_command.as_deref(),
            )?,
            given => given,
        };
        let key_variable = self.model_key_env.clone().or(file.model_key_env);
        if let Some(name) = &key_variable {
            check_variable(name)?;
            platform::mark_as_key(name);
        }
        let mut names = Vec::new();
        for name in match self.model.is_empty() {
            true => &file.model,
            false => &self.model,
        } {
            if !names.contains(name) {
                names.push(name.clone());
            }
        }
        let usual = ModelSettings::default();
        let settings = ModelSettings {
            names,
            provider,
            key_variable,
            timeout: self.model_timeout.unwrap_or(usual.timeout),
            retries: self.model_retries.unwrap_or(usual.retries),
            concurrency: self.concurrency.map_or(usual.concurrency, usize::from),
            caps: Caps {
                calls: self.max_calls,
                tokens: self.max_tokens,
                cost: self.max_cost,
            },
            prices: self.price.clone(),
            reply_tokens: self.reply_tokens,
            context_tokens: self.context_tokens,
            record: self.record.as_ref().map(std::path::absolute).transpose()?,
            replay: self.replay.as_ref().map(std::path::absolute).transpose()?,
        };
        settings.check_limits()?;
        Ok(settings)
    }
}

fn provider(
    protocol: Option<Protocol>,
    url: Option<&str>,
    command: Option<&str>,
) -> Result<Option<Provider>> {
    Ok(Some(match (protocol.is_some() || url.is_some(), command) {
        (false, None) => return Ok(None),
        (false, Some(line)) => Provider::Command(UserCommand::parse("--model-command", line)?),
        (true, None) => Provider::Server(Endpoint::new(protocol.unwrap_or(Protocol::OpenAi), url)?),
        (true, Some(_)) => {
            return Err(Failure::usage(
                "your config.toml names both a model-command and a server",
                "Remove model-command, or else provider and model-url.",
            ));
        }
    }))
}

/// The parser of flags would repeat a bad value, which here is likely to be the key.
fn check_variable(name: &str) -> Result<()> {
    match !name.is_empty() && (name.bytes()).all(|it| it.is_ascii_alphanumeric() || it == b'_') {
        true => Ok(()),
        false => Err(Failure::usage(
            "--model-key-env takes the name of a variable, not the key",
            "Export the key in a variable, and give its name without the $.",
        )),
    }
}

fn amount(text: &str) -> Result<f64, &'static str> {
    (text.parse().ok())
        .filter(|it: &f64| it.is_finite() && it.is_sign_positive())
        .ok_or("give a number from 0, such as 2.50")
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    const FILE: &str = "model-url = 'http://localhost:1'\nmodel = 'mine'\nmodel-key-env = 'MY_KEY'";

    #[derive(Parser)]
    struct Line {
        #[command(flatten)]
        flags: ModelFlags,
    }

    fn settings(line: &str, file: &str) -> Result<ModelSettings> {
        let words = ["extend"].into_iter().chain(line.split_whitespace());
        (Line::try_parse_from(words)?.flags).over(toml::from_str(file)?)
    }

    #[test]
    fn a_name_alone_chooses_no_provider() {
        let named = settings("--model a --model b --model a", "").unwrap();
        assert_eq!(named.models(), ["a", "b"]);
        assert!(named.provider.is_none() && named.require_a_provider().is_err());
    }

    #[test]
    fn the_users_file_gives_way_as_a_whole() {
        let standing = settings("", FILE).unwrap();
        assert!(standing.require_a_provider().is_ok());
        assert_eq!(standing.key_variable.as_deref(), Some("MY_KEY"));

        let other = settings("--model-url http://localhost:2", FILE).unwrap();
        assert!(other.key_variable.is_none() && other.names.is_empty());

        let replay = settings("--replay replies", FILE).unwrap();
        assert!(replay.provider.is_none());
        assert_eq!(replay.models(), ["mine"]);
    }

    #[test]
    fn a_prompt_gets_what_the_reply_leaves_of_the_context() {
        let budget = |line| settings(line, "").unwrap().prompt_budget();
        assert_eq!(budget(""), budget("--context-tokens 32768"));
        assert_eq!(budget("--context-tokens 4096"), 3 * 3072);
        assert_eq!(budget("--context-tokens 4096 --reply-tokens 96"), 3 * 4000);
    }

    #[test]
    fn what_cannot_work_is_refused() {
        for (line, cause) in [
            ("--max-cost 1", "`model` has no price"),
            (
                "--max-cost 1 --model a --model b --price a=1,2",
                "`b` has no price",
            ),
            ("--context-tokens 4096 --reply-tokens 4096", "no room"),
            ("--model-command no-such-program", "there is no program"),
            ("--model-command x --provider openai", "cannot be used with"),
            ("--model-key-env sk-secret", "not the key"),
            ("--concurrency 0", "1..=64"),
        ] {
            let error = settings(line, "").unwrap_err().to_string();
            assert!(
                error.contains(cause) && !error.contains("secret"),
                "{error}"
            );
        }
    }
}
