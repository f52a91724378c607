//! What a comment or a line of configuration silences, and why.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::failure::Failure;
use crate::mutants::Operator;
use crate::mutants::discovery::ID_LENGTH;
use crate::mutants::operators::members;

const FORM: &str = "Write a mutant's whole id or FILE:LINE, optionally an operator, and then a reason, as in \"Account.java:12 MATH rounding is not specified\".";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SilenceRule {
    pub(super) text: String,
    pub(super) target: Target,
    pub(super) directive: Directive,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Target {
    Id(String),
    /// The file is any ending of the source's path, down to its bare name.
    Line(PathBuf, u32),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Directive {
    /// `None` stands for all.
    operators: Option<Vec<Operator>>,
    pub reason: String,
}

impl SilenceRule {
    pub fn text(&self) -> &str {
        &self.text
    }

    /// `text` is a mutant's id or `FILE:LINE`, optionally an operator, and then a reason.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        let refuse = |lack| Failure::usage(format!("The silence rule {text:?} {lack}"), FORM);
        let (target, rest) = id(text)
            .or_else(|| file_and_line(text))
            .ok_or_else(|| refuse("names no mutant or line"))?;
        let directive = Directive::parse(rest)?;
        if directive.reason.is_empty() {
            return Err(refuse("gives no reason"));
        }
        Ok(Self {
            text: text.to_owned(),
            target,
            directive,
        })
    }
}

impl Directive {
    /// Descartes' ids are words such as `this` and `null`, with which a reason may well begin. So
    /// they, and groups, count as operators only in square brackets.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim_start_matches(':').trim_start();
        let bracketed = text.strip_prefix('[').and_then(|rest| rest.split_once(']'));
        let (word, after_word) = first_word(text);
        let bare = Operator::named(word.trim_end_matches(':'));
        let (operators, reason) = match (bracketed, bare) {
            (Some((name, rest)), _) => (Some(members(name.trim())?), rest),
            (_, Some(one)) if !one.replaces_the_body() => (Some(vec![one]), after_word),
            // A mistyped operator would otherwise become the reason, and silence the whole line.
            (_, None)
                if looks_like_an_operator(word)
                    && let Err(unknown) = members(word.trim_end_matches(':')) =>
            {
                return Err(unknown);
            }
            _ => (None, text),
        };
        Ok(Self {
            operators,
            reason: reason.trim_start_matches(':').trim().to_owned(),
        })
    }

    /// A remark about one line says nothing about the whole method that begins there.
    pub fn covers(&self, operator: Operator) -> bool {
        match &self.operators {
            Some(operators) => operators.contains(&operator),
            None => !operator.replaces_the_body(),
        }
    }
}

fn looks_like_an_operator(word: &str) -> bool {
    let parts = word.trim_end_matches(':').split('_');
    let is_part_of_one =
        |part: &str| Operator::all().any(|it| it.name().split('_').any(|known| known == part));
    word.contains('_')
        && !word.contains(char::is_lowercase)
        && parts.into_iter().any(is_part_of_one)
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).unwrap_or((text, ""))
}

fn id(text: &str) -> Option<(Target, &str)> {
    let (word, rest) = first_word(text);
    let word = word.trim_end_matches(':');
    (word.len() == ID_LENGTH && word.bytes().all(|digit| digit.is_ascii_hexdigit()))
        .then(|| (Target::Id(word.to_ascii_lowercase()), rest))
}

/// A path may hold spaces and colons, so it ends at the first colon that a number follows.
fn file_and_line(text: &str) -> Option<(Target, &str)> {
    text.match_indices(':').find_map(|(colon, _)| {
        let after = &text[colon + 1..];
        let rest = after.trim_start_matches(|digit: char| digit.is_ascii_digit());
        let line: u32 = after[..after.len() - rest.len()].parse().ok()?;
        let file = text[..colon].replace('\\', "/");
        let file = Path::new(file.trim_start_matches("./"));
        (line > 0 && file.extension().is_some() && !rest.starts_with(char::is_alphanumeric))
            .then(|| (Target::Line(file.to_owned(), line), rest))
    })
}
