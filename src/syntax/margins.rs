//! Moves code sideways without changing what its strings of several lines hold.

use std::collections::BTreeMap;

use super::Language;
use super::tokens::{Kind, Tokens, leading_space};

/// What all lines of a text block are indented by, which is no part of its value. `None` for any
/// other token, and for a raw string of Kotlin's that keeps its indentation.
pub(super) fn margin_at<'text>(tokens: &Tokens<'text>, at: usize) -> Option<&'text str> {
    let literal = tokens.word(at).strip_prefix("\"\"\"")?;
    let (first, _) = literal.split_once('\n')?;
    if tokens.language == Language::Java {
        return Some(margin(literal));
    }
    let is_trimmed = tokens.word(at + 1) == "."
        && match tokens.word(at + 2) {
            "trimIndent" => first.trim().is_empty(),
            "trimMargin" => {
                let mut lines = literal.lines().skip(1).map(str::trim_start);
                lines.all(|it| it.starts_with('|') || it == "\"\"\"")
            }
            _ => false,
        };
    is_trimmed.then(|| margin(literal.trim_end_matches('"')))
}

/// Of the lines after the first.
pub(super) fn margin(literal: &str) -> &str {
    let lines = literal.lines().skip(1).filter(|it| !it.trim().is_empty());
    let narrowest = lines.map(leading_space).min_by_key(|it| it.len());
    narrowest.unwrap_or_default()
}

/// A piece of a text block as it is whatever the block is indented by.
pub(super) fn without_margin(piece: &str, margin: &str) -> String {
    let lines = piece.split('\n').enumerate().map(|(index, line)| {
        let width = leading_space(line).len().min(margin.len());
        line[if index == 0 { 0 } else { width }..].trim_end_matches('\r')
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// With LF line ends, and with each line's indentation as `moved` has it.
pub(super) fn reindented(text: &str, language: Language, moved: impl Fn(&str) -> String) -> String {
    let tokens = Tokens::of(text, language);
    let mut margins = BTreeMap::new();
    for (at, token) in tokens.code.iter().enumerate() {
        let rows = token.row + 1..=token.last_row;
        margins.extend(rows.clone().zip(std::iter::repeat(margin_at(&tokens, at))));
    }
    let lines = text.lines().enumerate().map(|(row, line)| {
        let width = match margins.get(&row) {
            Some(None) => return line.to_owned(),
            _ if line.is_empty() => return String::new(),
            Some(Some(margin)) => margin.len().min(leading_space(line).len()),
            None if line.trim().is_empty() => return String::new(),
            None => leading_space(line).len(),
        };
        moved(&line[..width]) + &line[width..]
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// A method that starts in column 0, with `unit` for each of its own levels of indentation.
pub(super) fn in_units_of(unit: &str, method: &str, language: Language) -> String {
    let tokens = Tokens::of(method, language);
    let firsts = (0..tokens.code.len()).filter(|at| tokens.is_first_in_row(*at));
    let indented = firsts.filter(|at| !tokens.indentation(*at).is_empty());
    let in_blocks = indented.filter(|at| matches!(tokens.word_before(*at), "{" | "=" | ";"));
    let own = in_blocks
        .map(|at| tokens.indentation(at))
        .min_by_key(|it| it.len());
    let is_sound = !tokens.code.iter().any(|it| it.kind == Kind::Unclosed);
    reindented(method, language, |space| match own.filter(|_| is_sound) {
        Some(own) => {
            let rest = space.trim_start_matches(own);
            unit.repeat((space.len() - rest.len()) / own.len()) + rest
        }
        None => space.to_owned(),
    })
}
