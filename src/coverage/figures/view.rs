//! Whose coverage a figure shows.

use std::fmt;
use std::str::FromStr;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::failure::Failure;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum View {
    #[default]
    Combined,
    Origin(String),
    /// What this origin covers and no other does.
    Only(String),
}

impl View {
    /// `combined`, then each origin, then what only each origin covers.
    pub(super) fn all(origins: &[String]) -> Vec<Self> {
        let each = |view: fn(String) -> Self| origins.iter().cloned().map(view);
        let others = each(Self::Origin).chain(each(Self::Only));
        [Self::Combined].into_iter().chain(others).collect()
    }

    pub fn origin(&self) -> Option<&str> {
        match self {
            Self::Combined => None,
            Self::Origin(name) | Self::Only(name) => Some(name),
        }
    }
}

impl fmt::Display for View {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Combined => write!(out, "combined"),
            Self::Origin(name) => write!(out, "origin:{name}"),
            Self::Only(name) => write!(out, "only:{name}"),
        }
    }
}

impl FromStr for View {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split_once(':') {
            None if text == "combined" => Ok(Self::Combined),
            Some(("origin", name)) if !name.is_empty() => Ok(Self::Origin(name.to_owned())),
            Some(("only", name)) if !name.is_empty() => Ok(Self::Only(name.to_owned())),
            _ => Err(Failure::usage(
                format!("`{text:.80}` is no view of the coverage"),
                "Give combined, origin:NAME or only:NAME.",
            )),
        }
    }
}

impl From<View> for String {
    fn from(view: View) -> Self {
        view.to_string()
    }
}

impl TryFrom<String> for View {
    type Error = anyhow::Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}
