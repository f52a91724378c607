//! The user's own `config.toml`, for the settings that no pull request may bring along.

use std::env;
use std::path::PathBuf;

use anyhow::Result;
use serde::Deserialize;

use crate::failure::Failure;
use crate::jvm::Allowance;
use crate::project::read_text_file;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct UserConfiguration {
    pub format_command: Option<String>,
    #[serde(default)]
    pub allow: Vec<Allowed>,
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
                "Its keys are format-command and allow, such as allow = [\"exec\"]. The others go in the project's caseharden.toml.",
            )
        })
    }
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
