//! The fields, methods and classes that somebody wrote beside their tests.

use std::collections::BTreeSet;

use super::declarations::{Declaration, Declarations, Sort};
use super::{Addition, Import, Source, WrittenTest};

impl Source {
    /// Those in a snippet, but for the ones that this file has word for word.
    pub fn helpers_in(&self, snippet: &str) -> Vec<WrittenTest> {
        let found = Declarations::of(snippet, self.language());
        let tests = found.tests();
        let holds_a_test =
            |it: &Declaration| (tests.iter()).any(|test| it.tokens.contains(&test.tokens.start));
        let helpers = found.all.iter().filter(|it| {
            matches!(it.sort, Sort::Method | Sort::Field | Sort::Type)
                && it.name.is_some()
                && !holds_a_test(it)
                && it.owner.is_none_or(|owner| holds_a_test(&found.all[owner]))
        });
        let words = |text: &str| format!(" {} ", Vec::from_iter(text.split_whitespace()).join(" "));
        let own = words(self.text());
        let helpers = helpers.map(|it| found.written(it));
        helpers
            .filter(|it| !own.contains(&words(&it.text)))
            .collect()
    }

    /// The helpers follow the test line for line, and bring those of `imports` that they need.
    pub fn with_helpers(
        &self,
        mut addition: Addition,
        helpers: &[WrittenTest],
        imports: &[Import],
    ) -> Addition {
        for helper in helpers {
            addition.text = format!("{}\n{}", addition.text.trim_end(), helper.text);
        }
        let mut needed = BTreeSet::from_iter(addition.imports);
        needed.extend(self.imports_for(&addition.text, imports));
        addition.imports = needed.into_iter().collect();
        addition
    }
}
