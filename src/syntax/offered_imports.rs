//! Which of the imports that come with a written test go into the file with it.

use std::collections::BTreeSet;

use super::declarations::{Declarations, Sort};
use super::tokens::{Kind, Tokens, is_in_a_word};
use super::{Import, Language, Source};

/// Names that need no import, or that look like calls and are none.
const ALWAYS_KNOWN: &str = "String Object Integer Long Short Byte Double Float Character Boolean \
    Math System Class Thread Runnable StringBuilder CharSequence Number Iterable Comparable Override \
    SuppressWarnings Throwable Exception Error RuntimeException AssertionError ArithmeticException \
    IllegalArgumentException IllegalStateException NullPointerException NumberFormatException \
    IndexOutOfBoundsException UnsupportedOperationException ClassCastException \
    if for while switch catch try return synchronized super this assert throw";
const ALWAYS_KNOWN_IN_KOTLIN: &str = "Int Char Any Unit List Map Set Pair Array when listOf setOf \
    mapOf arrayOf emptyList emptySet emptyMap mutableListOf mutableSetOf mutableMapOf repeat run with";
/// Kotlin calls these without naming them.
const OPERATORS: &str = "getValue setValue provideDelegate invoke get set contains iterator \
    compareTo plus minus times div rem not unaryMinus plusAssign minusAssign rangeTo component1 \
    component2";
/// Their `assertThat` overloads that of the others.
const FLUENT_LIBRARIES: [&str; 2] = ["org.assertj.", "com.google.common.truth."];

impl Source {
    /// An import is left out if the file gives its name another meaning, since the tests that are
    /// there must go on meaning what they do.
    pub(super) fn imports_for(&self, method: &str, offered: &[Import]) -> Vec<Import> {
        let is_kotlin = self.language() == Language::Kotlin;
        let test = Declarations::of(method, self.language());
        let (used, in_file) = (test.unqualified_names(), self.declarations());
        let words = test.tokens.words();
        let is_used = |name: &str| match is_kotlin {
            true => words.contains(name) || OPERATORS.split(' ').any(|it| it == name),
            false => used.contains(name),
        };
        let known = in_file.unqualified_names();
        let mut chosen: Vec<Import> = Vec::new();
        for import in offered.iter().filter(|it| is_used(it.simple_name())) {
            let name = import.simple_name();
            let mut others = self.imports().iter().chain(&chosen);
            let is_free = match others.find(|it| it.simple_name() == name) {
                Some(other) => name == "assertThat" && is_fluent(import) != is_fluent(other),
                None => !known.contains(name),
            };
            let is_there = self.imports().iter().any(|it| it.covers(import));
            let owner = import.owner_and_member().0;
            let is_implied = !import.is_static
                && import.name.ends_with(&format!(".{name}"))
                && (owner == self.package() || (owner == "java.lang" && !is_kotlin));
            if is_there || (is_free && !is_implied) {
                chosen.push(import.clone());
            }
        }

        let mut imports = BTreeSet::from_iter(
            self.imports()
                .iter()
                .chain(&chosen)
                .map(Import::simple_name),
        );
        imports.extend(ALWAYS_KNOWN.split(' '));
        imports.extend(ALWAYS_KNOWN_IN_KOTLIN.split(' ').filter(|_| is_kotlin));
        imports.extend(test.all.iter().map(|it| test.name_of(it)));
        let (mut lacks_type, mut lacks_member) = (false, false);
        for at in 0..test.tokens.code.len() {
            let name = test.tokens.name(at);
            if test.tokens.is_unqualified(at) && !imports.contains(name) && !known.contains(name) {
                let is_capital = name.starts_with(char::is_uppercase);
                let is_call = matches!(test.tokens.word(at + 1), "(" | "{");
                lacks_type |= is_capital;
                lacks_member |= match is_capital {
                    true => !name.contains(char::is_lowercase),
                    false => is_call || (is_kotlin && test.tokens.word(at + 1) == "<"),
                };
            }
        }
        // Two generations of JUnit have the same names, which would then be ambiguous.
        let is_junit = |it: &Import| it.name.starts_with("org.junit.") && it.name.ends_with('*');
        let wildcards = offered.iter().filter(|import| {
            let is_rival = |it: &Import| is_junit(it) && it.is_static == import.is_static;
            let is_needed = match import.is_static {
                true => lacks_member,
                false => lacks_type || (is_kotlin && lacks_member),
            };
            import.simple_name() == "*"
                && is_needed
                && import.owner_and_member().0 != self.package()
                && (is_kotlin || !(is_junit(import) && self.imports().iter().any(is_rival)))
        });
        chosen.extend(wildcards.cloned());
        chosen.sort();
        chosen.dedup();
        chosen
    }
}

fn is_fluent(import: &Import) -> bool {
    FLUENT_LIBRARIES
        .iter()
        .any(|it| import.name.starts_with(it))
}

impl<'text> Declarations<'text> {
    /// The words with no dot before them, outside the package and the imports.
    pub(super) fn unqualified_names(&self) -> BTreeSet<&'text str> {
        let header = (self.all.iter()).rfind(|it| matches!(it.sort, Sort::Package | Sort::Import));
        let tokens = &self.tokens;
        let rest = header.map_or(0, |it| it.tokens.end)..tokens.code.len();
        let names = rest.filter(|at| tokens.is_unqualified(*at));
        names.map(|at| tokens.name(at)).collect()
    }
}

impl<'text> Tokens<'text> {
    pub(super) fn is_unqualified(&self, at: usize) -> bool {
        let is_after_range = at > 1 && self.word(at - 2) == ".";
        self.is(at, Kind::Word) && (self.word_before(at) != "." || is_after_range)
    }

    /// All its words, and those of the strings that have templates.
    pub(super) fn words(&self) -> BTreeSet<&'text str> {
        let mut words = BTreeSet::new();
        for at in 0..self.code.len() {
            if self.is(at, Kind::Word) {
                words.insert(self.name(at));
            }
            let templates = self.word(at).split('$').skip(1);
            for template in templates.filter(|_| self.is(at, Kind::Literal)) {
                let is_code = template.starts_with('{');
                let code = template.split('}').next().unwrap_or_default();
                let names = code.split(|it| !is_in_a_word(it));
                words.extend(names.take(if is_code { usize::MAX } else { 1 }));
            }
        }
        words
    }
}
