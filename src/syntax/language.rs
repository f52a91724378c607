//! The languages that tests are written in.

use std::path::Path;

use super::tokens::{Kind, Tokens};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    #[default]
    Java,
    Kotlin,
}

impl Language {
    /// By the file's ending. Whatever is not Kotlin is read as Java.
    pub fn of(path: &Path) -> Self {
        match path.extension().is_some_and(|ending| ending == "kt") {
            true => Self::Kotlin,
            false => Self::Java,
        }
    }

    /// Whether a file's name is that of a source in one of them.
    pub fn knows(path: &Path) -> bool {
        (path.extension()).is_some_and(|ending| ending == "java" || ending == "kt")
    }

    pub fn compiler(self) -> &'static str {
        match self {
            Self::Java => "javac",
            Self::Kotlin => "kotlinc",
        }
    }

    /// Kotlin if the text starts a function with `fun`.
    pub(super) fn of_method(text: &str) -> Self {
        let tokens = Tokens::of(text, Self::Kotlin);
        let head = tokens.after_modifiers(0);
        let is_named = tokens.is(head + 1, Kind::Word) || tokens.word(head + 1) == "<";
        match tokens.word(head) == "fun" && is_named {
            true => Self::Kotlin,
            false => Self::Java,
        }
    }
}
