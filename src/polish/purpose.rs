//! What the fault that a test was made for says about the test's name.

use super::comparison::Comparison;
use super::words;
use crate::mutants::{Catalog, Constant, Mutant, Operator};

/// A helper that is named with one of these deals with the case that the rest of its name says.
const VERBS_FOR_A_CASE: [&str; 9] = [
    "append", "handle", "is", "parse", "print", "process", "read", "visit", "write",
];

/// A test may well pass what such a helper refuses.
const IDLE_WORDS: [&str; 6] = ["allowed", "as", "illegal", "invalid", "legal", "valid"];

/// Empty for a test that was made for no mutant.
#[derive(Debug, Default)]
pub struct Purpose {
    /// The method with the fault. For a lambda, the method around it.
    pub method: String,
    /// The texts that that method holds.
    pub texts: Vec<String>,
    pub is_boundary: bool,
    pub comparison: Option<Comparison>,
    /// The fault is in a line that returns a default or a fallback, and does nothing else.
    pub returns_default: bool,
}

impl Purpose {
    /// `lines` are the mutant's source line before and after.
    pub fn of(mutant: &Mutant, catalog: &Catalog, lines: Option<(&str, &str)>) -> Self {
        let is_boundary = mutant.operator == Operator::ConditionalsBoundary;
        let around_lambda = mutant
            .method
            .strip_prefix("lambda$")
            .and_then(|it| it.split('$').next());
        let constants = catalog.constants(&mutant.class, &mutant.method, &mutant.descriptor);
        let texts = constants.into_iter().filter_map(|it| match it {
            Constant::Text(text) if text.len() > 1 => Some(text),
            _ => None,
        });
        Self {
            texts: texts.collect(),
            method: around_lambda.unwrap_or(&mutant.method).to_owned(),
            is_boundary,
            comparison: lines
                .filter(|_| is_boundary)
                .and_then(|(before, after)| Comparison::of(before, after)),
            returns_default: lines.is_some_and(|(before, _)| returns_default(before)),
        }
    }

    /// The code's own words for the case: `long option`, where `called` gets to `handleLongOption`.
    pub fn case(&self, called: &str) -> Option<String> {
        self.subject(called).filter(|it| it.contains(' '))
    }

    /// As [`Self::case`], though it be one word: `hex`, for `isValidHex`.
    pub fn subject(&self, called: &str) -> Option<String> {
        let (helper, called) = (
            words::of_identifier(&self.method),
            words::of_identifier(called),
        );
        let (verb, rest) = helper.split_once(' ')?;
        let is_new = |word: &&str| !called.split(' ').chain(IDLE_WORDS).any(|it| it == *word);
        let new: Vec<&str> = rest.split(' ').filter(is_new).collect();
        (VERBS_FOR_A_CASE.contains(&verb) && !words::is_a_preposition(new.last()?))
            .then(|| new.join(" "))
    }
}

fn returns_default(line: &str) -> bool {
    let value = line.trim().strip_prefix("return ");
    value.and_then(|it| it.strip_suffix(';')).is_some_and(|it| {
        it.chars().all(|it| it.is_alphanumeric() || it == '_') && words::means_default(it)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_helper_names_its_case_in_words_that_the_call_lacks() {
        let case = |method: &str, called: &str| {
            let purpose = Purpose {
                method: method.to_owned(),
                ..Purpose::default()
            };
            purpose.case(called)
        };
        assert_eq!(case("handleLongOption", "parse").unwrap(), "long option");
        assert_eq!(case("parseLongOption", "parseLongOption"), None);
        assert_eq!(case("createLongMessage", "parse"), None);
        assert_eq!(case("isMatchedBy", "parse"), None);
    }

    #[test]
    fn only_a_bare_default_is_one() {
        assert!(returns_default("return defaultValue;"));
        assert!(!returns_default("return opt(key, defaultValue);"));
    }
}
