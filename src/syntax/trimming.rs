//! A copy of a Java test class with fewer tests, or under another name.

use std::collections::BTreeSet;

use anyhow::Result;
use tree_sitter::Node;

use super::new_class::{cuts_in, mentions, names};
use super::{Source, outline};

impl Source {
    /// Without the tests that are `unwanted`, by class and name, unless what is left calls them.
    pub fn without_tests(&self, unwanted: &dyn Fn(&str, &str) -> bool) -> Result<Self> {
        let text = self.text();
        let mut cuts = Vec::new();
        for (name, class) in outline::types(self.root(), self.package(), text) {
            let tests = outline::tests(class, text);
            let is_unwanted =
                |it: &Node| tests.contains(it) && unwanted(&name, outline::name_of(*it, text));
            let (mut spare, mut kept): (Vec<_>, Vec<_>) = outline::declarations(class)
                .into_iter()
                .partition(is_unwanted);
            let mentions = |member: &Node| mentions(*member, text, outline::name_of(class, text));
            let mut mentioned = BTreeSet::from_iter(kept.iter().flat_map(mentions));
            while let Some(at) = spare
                .iter()
                .position(|it| mentioned.contains(outline::name_of(*it, text)))
            {
                mentioned.extend(mentions(&spare[at]));
                kept.push(spare.swap_remove(at));
            }
            if !spare.is_empty() {
                cuts.extend(cuts_in(class, &kept, text));
            }
        }
        cuts.sort_by_key(|(range, _)| (range.start, range.end));
        self.in_this_encoding(
            self.charset
                .encode(&outline::replaced(text, cuts.into_iter())),
        )
    }

    /// Both are simple names. Literals and comments stay as they are.
    pub fn with_class_renamed(&self, old: &str, new: &str) -> Result<Self> {
        let tokens = outline::leaves(self.root()).filter(|it| names(*it, self.text(), old));
        let text = outline::replaced(self.text(), tokens.map(|it| (it.byte_range(), new)));
        self.in_this_encoding(self.charset.encode(&text))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_test_that_another_calls_stays_and_a_new_name_leaves_literals_alone() {
        let text = "class T {\n  T() {}\n\n  @Test void a() { b(\"T\"); }\n\n  @Test void b() {}\n\n  // Of c.\n  @Test void c() {}\n}\n";
        let trimmed = Source::of_text(text)
            .unwrap()
            .without_tests(&|_, name| name != "a")
            .unwrap();
        assert_eq!(
            trimmed.with_class_renamed("T", "U").unwrap().text(),
            "class U {\n  U() {}\n\n  @Test void a() { b(\"T\"); }\n\n  @Test void b() {}\n}\n"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(11), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn only_the_unwanted_tests_go(members in prop::collection::vec((0..4usize, any::<bool>()), 0..8), gap in "( |\n|\r\n|\n// é\n)") {
            let member = |(at, (kind, is_wanted)): (usize, &(usize, bool))| {
                let test = format!("@Test void {}{at}() {{}}", if *is_wanted { "keep" } else { "drop" });
                [test.clone(), format!("class N{at} {{{gap}{test}{gap}}}"), format!("int keep{at};"), test][*kind].clone()
            };
            let body = Vec::from_iter(members.iter().enumerate().map(member)).join(&gap);
            let source = Source::of_text(&format!("class T {{{gap}{body}{gap}}}")).unwrap();
            let trimmed = source.without_tests(&|_, name| name.starts_with("drop")).unwrap();
            prop_assert!(!trimmed.root().has_error() && !trimmed.text().contains("drop"), "{}", trimmed.text());
            prop_assert_eq!(trimmed.text().matches("keep").count(), body.matches("keep").count());
        }
    }
}
