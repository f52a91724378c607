//! What a run aims at and starts from: the filters of the command line, as `Class#method` globs.

mod test_list;

use std::path::PathBuf;

use anyhow::Result;

pub use self::test_list::read as read_test_list;
use super::Shard;
use crate::patterns::{Pattern, Patterns};

#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub modules: Vec<String>,
    pub classes: Patterns,
    /// With those of `test_lists`.
    pub tests: Patterns,
    pub test_lists: Vec<PathBuf>,
    pub baseline_tests: Patterns,
    pub excluded_classes: Patterns,
    pub excluded_tests: Patterns,
    pub excluded_tags: Vec<String>,
    /// Ids or their beginnings, in lower case. If there are any, each is judged alone.
    pub mutants: Vec<String>,
    pub shard: Option<Shard>,
    /// Whether `tests` choose all of each class that they reach, and not only the mutants that they do.
    pub takes_reached_classes: bool,
}

impl Scope {
    /// Whether any method of the class may be aimed at. Classes go by their binary names.
    pub fn aims_at_class(&self, class: &str) -> bool {
        let is_excluded = |it: &Pattern| !it.names_a_method() && it.matches_class(class);
        (self.classes.is_empty() || self.classes.iter().any(|it| it.matches_class(class)))
            && !self.excluded_classes.iter().any(is_excluded)
    }

    pub fn aims_at(&self, class: &str, method: &str) -> bool {
        self.classes.admit(class, method) && !self.excluded_classes.match_any(class, method)
    }

    /// Whether the run looks at all the code that is not excluded.
    pub fn takes_in_every_class(&self) -> bool {
        self.modules.is_empty()
            && self.classes.is_empty()
            && self.tests.is_empty()
            && self.baseline_tests.is_empty()
    }

    /// Whether the build would run tests that the user has kept us from running.
    pub fn narrows_the_suite(&self) -> bool {
        !(self.baseline_tests.is_empty()
            && self.excluded_tests.is_empty()
            && self.excluded_tags.is_empty())
    }

    /// Whether a generator may start from this test of the suite.
    pub fn starts_from(&self, class: &str, method: &str) -> bool {
        self.tests.admit(class, method) && !self.excluded_tests.match_any(class, method)
    }
}

/// Adds a pattern for each test in these files.
pub fn with_listed_tests(mut patterns: Patterns, files: &[PathBuf]) -> Result<Patterns> {
    for file in files {
        patterns = patterns.and_listed(&Vec::from_iter(read_test_list(file)?))?;
    }
    Ok(patterns)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn excluding_a_method_leaves_the_rest_of_its_class() {
        let scope = Scope {
            excluded_classes: Patterns::parse("--class", &["Cart#toString".into()]).unwrap(),
            ..Scope::default()
        };
        assert!(scope.aims_at_class("Cart") && scope.aims_at("Cart", "add"));
        assert!(!scope.aims_at("Cart", "toString"));
    }
}
