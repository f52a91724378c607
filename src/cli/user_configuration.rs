//! The user's own `config.toml`, for the settings that no pull request may bring along.

use std::env;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Deserializer};

use crate::failure::Failure;
use crate::jvm::Allowance;
use crate::models::Protocol;
use crate::platform;
use crate::project::read_text_file;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct UserConfiguration {
    pub format_command: Option<String>,
    #[serde(default)]
    pub allow: Vec<Allowed>,
    pub provider: Option<Protocol>,
    pub model_url: Option<String>,
    pub model_command: Option<String>,
    pub model_key_env: Option<String>,
    #[serde(default, deserialize_with = "one_or_several")]
    pub model: Vec<String>,
}

/// The file holds for every project, so a path in it may not start at any one of them.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Allowed(pub Allowance);

impl TryFrom<String> for Allowed {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let allowance = Allowance::parse(&text, None);
        allowance
            .map(Self)
            .map_err(|why| format!("`{text:.80}`: {why}"))
    }
}

impl UserConfiguration {
    /// Also for a command that asks no model. A faulty file is left to the commands that need it.
    pub fn withhold_its_key() {
        if let Some(variable) = Self::read().ok().and_then(|it| it.model_key_env) {
            platform::mark_as_key(&variable);
        }
    }

    pub fn read() -> Result<Self> {
        let file = folder().map(|it| it.join("caseharden").join("config.toml"));
        let Some(file) = file.filter(|it| it.exists()) else {
            return Ok(Self::default());
        };
        let text = read_text_file(&file)?;
        toml::from_str(&text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let line = text.bytes().take(offset).filter(|it| *it == b'\n').count() + 1;
            Failure::usage(
                format!("{}:{line}: {}", file.display(), error.message()),
                "Its keys are format-command, provider, model, model-url, model-command, model-key-env and allow, such as allow = [\"exec\"]. The others go in the project's caseharden.toml.",
            )
        })
    }
}

fn one_or_several<'de, D: Deserializer<'de>>(value: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "give a name or a list of names")]
    enum Names {
        One(String),
        Several(Vec<String>),
    }
    Ok(match Names::deserialize(value)? {
        Names::One(name) => vec![name],
        Names::Several(names) => names,
    })
}

/// A relative folder would be the project's, and so is ignored.
fn folder() -> Option<PathBuf> {
    let named = |variable| env::var_os(variable).map(PathBuf::from);
    let usual = match cfg!(windows) {
        true => named("APPDATA"),
        false => env::home_dir().map(|home| home.join(".config")),
    };
    let mut folders = named("XDG_CONFIG_HOME").into_iter().chain(usual);
    folders.find(|it| it.is_absolute())
}
