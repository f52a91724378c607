//! `Class` and `Class#method` globs, as flags take them.

use std::collections::BTreeSet;

use anyhow::Result;
use globset::{GlobBuilder, GlobMatcher};

use crate::failure::Failure;

const MAX_PATTERN_LENGTH: usize = 1000;
const MAX_SUGGESTIONS: usize = 3;
pub const LIST_FLAG: &str = "--tests-from";

/// The values of one repeatable flag.
#[derive(Clone, Debug, Default)]
pub struct Patterns(Vec<Pattern>);

impl Patterns {
    pub fn parse(flag: &'static str, texts: &[String]) -> Result<Self> {
        let patterns = texts.iter().map(|text| Pattern::parse(flag, text));
        patterns.collect::<Result<_>>().map(Self)
    }

    /// With a pattern for each of these tests, which a file lists.
    pub fn and_listed(mut self, tests: &[String]) -> Result<Self> {
        self.0.extend(Self::parse(LIST_FLAG, tests)?.0);
        Ok(self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Pattern> {
        self.0.iter()
    }

    /// Those that name a class to which one of these methods belongs.
    pub fn of_classes_in(&self, methods: &BTreeSet<(String, String)>) -> Self {
        let names_one = |pattern: &&Pattern| {
            methods
                .iter()
                .any(|(class, _)| pattern.matches_class(class))
        };
        Self(self.iter().filter(names_one).cloned().collect())
    }

    pub fn texts(&self) -> Vec<String> {
        self.iter().map(|pattern| pattern.text.clone()).collect()
    }

    /// Without those that came from a file.
    pub fn typed_texts(&self) -> Vec<String> {
        let typed = self.iter().filter(|pattern| pattern.flag != LIST_FLAG);
        typed.map(|pattern| pattern.text.clone()).collect()
    }

    pub fn match_any(&self, class: &str, method: &str) -> bool {
        self.iter().any(|pattern| pattern.matches(class, method))
    }

    /// As a filter: with no pattern, everything passes.
    pub fn admit(&self, class: &str, method: &str) -> bool {
        self.is_empty() || self.match_any(class, method)
    }
}

#[derive(Clone, Debug)]
pub struct Pattern {
    flag: &'static str,
    text: String,
    class: GlobMatcher,
    method: Option<GlobMatcher>,
}

impl Pattern {
    fn parse(flag: &'static str, text: &str) -> Result<Self> {
        let refuse = |why: &str| {
            Failure::usage(
                format!("{flag} {text:.80}: {why}"),
                "Give Class or Class#method, where * stands for any text, such as 'com.shop.*'.",
            )
        };
        if text.len() > MAX_PATTERN_LENGTH {
            return Err(refuse(&format!("longer than {MAX_PATTERN_LENGTH} bytes")));
        }
        let glob = |part: &str| match GlobBuilder::new(part).backslash_escape(true).build() {
            _ if part.is_empty() => Err(refuse("a name is missing")),
            Ok(glob) => Ok(glob.compile_matcher()),
            Err(error) => Err(refuse(&error.kind().to_string())),
        };
        let (class, method) = match text.trim().split_once('#') {
            Some((class, method)) => (class, Some(method.trim_end_matches("()"))),
            None => (text.trim(), None),
        };
        Ok(Self {
            flag,
            text: text.to_owned(),
            class: glob(class)?,
            method: method.map(glob).transpose()?,
        })
    }

    pub fn names_a_method(&self) -> bool {
        self.method.is_some()
    }

    /// A class goes by its qualified or its simple name, and by those of the classes around it.
    pub fn matches_class(&self, class: &str) -> bool {
        let simple_start = class.rfind('.').map_or(0, |dot| dot + 1);
        let outer_ends = class.match_indices('$').map(|(at, _)| at);
        let ends = outer_ends.filter(|end| *end > simple_start);
        ends.chain([class.len()]).any(|end| {
            self.class.is_match(&class[..end]) || self.class.is_match(&class[simple_start..end])
        })
    }

    /// The class's part, if it has no wildcard.
    pub fn plain_class_name(&self) -> Option<&str> {
        Some(self.class.glob().glob()).filter(|it| !it.contains(['*', '?', '[', '{', '\\']))
    }

    pub fn matches(&self, class: &str, method: &str) -> bool {
        self.matches_method(method) && self.matches_class(class)
    }

    /// A lambda also goes by the method that it is written in.
    pub fn matches_method(&self, method: &str) -> bool {
        let written_in = method
            .strip_prefix("lambda$")
            .and_then(|rest| rest.rsplit_once('$'))
            .map_or(method, |(name, _)| name);
        let matches_method = |it: &GlobMatcher| it.is_match(method) || it.is_match(written_in);
        self.method.as_ref().is_none_or(matches_method)
    }

    /// The failure for a pattern that matches none of `classes`, which are of the kind `what`.
    pub fn no_class<'a>(
        &self,
        what: &str,
        classes: impl Iterator<Item = &'a str>,
    ) -> anyhow::Error {
        let wanted = self.class.glob().glob();
        let classes: Vec<&str> = classes.collect();
        if let Some((class, method)) = wanted.rsplit_once('.')
            && classes
                .iter()
                .any(|it| *it == class || it.ends_with(&format!(".{class}")))
        {
            return self.matches_nothing(what, vec![format!("{class}#{method}")]);
        }
        let names = classes.into_iter().map(|class| match wanted.contains('.') {
            true => class,
            false => class.rsplit('.').next().unwrap_or(class),
        });
        self.matches_nothing(what, nearest_names(wanted, names))
    }

    /// The failure for a pattern that matches none of `methods`, given with their classes.
    pub fn no_method<'a>(
        &self,
        what: &str,
        methods: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> anyhow::Error {
        let wanted = self.method.as_ref().map_or("", |it| it.glob().glob());
        let names = methods
            .filter(|(class, _)| self.matches_class(class))
            .map(|(_, method)| method);
        let class = self.class.glob().glob();
        let near = nearest_names(wanted, names).into_iter();
        self.matches_nothing(what, near.map(|it| format!("{class}#{it}")).collect())
    }

    fn matches_nothing(&self, what: &str, near: Vec<String>) -> anyhow::Error {
        let next_step = match near.is_empty() {
            true => "Check the name, or leave the filter out.".to_owned(),
            false => format!("The nearest names are: {}.", near.join(", ")),
        };
        let cause = format!("{} {} matches no {what}", self.flag, self.text);
        Failure::usage(cause, next_step)
    }
}

/// The few names that are most like `wanted`, nearest first.
pub fn nearest_names<'a>(wanted: &str, names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let wanted: String = wanted.chars().take(MAX_PATTERN_LENGTH).collect();
    let wanted = wanted.replace('*', "").to_lowercase();
    let mut scored: Vec<(f64, &str)> = names
        .collect::<BTreeSet<_>>()
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&wanted, &name.to_lowercase()), name))
        .collect();
    scored.sort_by(|left, right| right.0.total_cmp(&left.0));
    let nearest = scored.into_iter().take(MAX_SUGGESTIONS);
    nearest.map(|(_, name)| name.to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patterns(text: &str) -> Patterns {
        Patterns::parse("--class", &[text.to_owned()]).unwrap()
    }

    #[test]
    fn a_class_goes_by_simple_qualified_and_outer_names() {
        for text in ["Cart$Line", "Cart", "a.b.Cart", "a.*", "*art", "Cart#add()"] {
            assert!(patterns(text).match_any("a.b.Cart$Line", "add"), "{text}");
        }
        for text in ["Line", "b.Cart", "Car", "cart", "Cart#ad", "Cart$Other"] {
            assert!(!patterns(text).match_any("a.b.Cart$Line", "add"), "{text}");
        }
    }

    #[test]
    fn a_lambda_goes_by_its_method() {
        assert!(patterns("Cart#add").match_any("Cart", "lambda$add$0"));
    }

    #[test]
    fn malformed_patterns_are_refused() {
        for text in ["", "#add", "Cart#", "Cart[", &"a".repeat(2000)] {
            assert!(Patterns::parse("--class", &[text.to_owned()]).is_err());
        }
    }
}
