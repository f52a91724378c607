//! What a text declares, read from its tokens and brackets alone. A mistake or a cut spoils only the
//! declaration that holds it, which a parser's recovery does not promise.

use std::ops::Range;

use super::Language;
use super::outline::TEST_ANNOTATIONS;
use super::tokens::{Kind, Tokens};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sort {
    Package,
    Import,
    Type,
    Method,
    Field,
    Other,
}

#[derive(Clone, Debug)]
pub(super) struct Declaration {
    pub sort: Sort,
    /// Which declaration it is a member of.
    pub owner: Option<usize>,
    pub tokens: Range<usize>,
    /// The first token after its annotations and modifiers.
    pub head: usize,
    pub name: Option<usize>,
    /// The `{` or `=` that starts its body.
    pub body: Option<usize>,
    /// Its brackets match and its literals end.
    pub is_whole: bool,
    /// For a type.
    pub binary_name: String,
}

pub(super) struct Declarations<'text> {
    pub tokens: Tokens<'text>,
    /// In source order.
    pub all: Vec<Declaration>,
    pub package: String,
}

impl<'text> Declarations<'text> {
    pub fn of(text: &'text str, language: Language) -> Self {
        let tokens = Tokens::of(text, language);
        let (mut all, mut package) = (Vec::<Declaration>::new(), String::new());
        let mut open_types: Vec<usize> = Vec::new();
        let mut at = 0;
        while at < tokens.code.len() {
            if matches!(tokens.word(at), ";" | "}") {
                if let Some(closed) = open_types.pop_if(|_| tokens.word(at) == "}") {
                    all[closed].tokens.end = at + 1;
                    all[closed].is_whole = true;
                }
                at += 1;
                continue;
            }
            let mut found = tokens.declaration(at);
            at = found.tokens.end;
            found.owner = open_types.last().copied();
            if found.sort == Sort::Package {
                package = tokens.dotted_name(&found).replace('`', "");
            } else if found.sort == Sort::Type {
                let name = found.name.map_or("Companion", |it| tokens.name(it));
                found.binary_name = match found.owner.map(|it| &all[it].binary_name) {
                    // A class file cannot hold a longer name.
                    Some(outer) if outer.len() > usize::from(u16::MAX) => break,
                    Some(outer) => format!("{outer}${name}"),
                    None if package.is_empty() => name.to_owned(),
                    None => format!("{package}.{name}"),
                };
                open_types.extend(found.body.map(|_| all.len()));
            }
            all.push(found);
        }
        Self {
            tokens,
            all,
            package,
        }
    }

    pub fn of_sort(&self, sort: Sort) -> impl Iterator<Item = &Declaration> {
        self.all.iter().filter(move |it| it.sort == sort)
    }

    pub fn members(&self, owner: Option<usize>) -> impl Iterator<Item = &Declaration> {
        self.all.iter().filter(move |it| it.owner == owner)
    }

    pub fn position_of_type(&self, binary_name: &str) -> Option<usize> {
        let is_it = |it: &Declaration| it.sort == Sort::Type && it.binary_name == binary_name;
        self.all.iter().position(is_it)
    }

    pub fn name_of(&self, declaration: &Declaration) -> &'text str {
        declaration.name.map_or("", |it| self.tokens.name(it))
    }

    pub fn type_names(&self) -> Vec<String> {
        let types = self.of_sort(Sort::Type);
        types.map(|it| it.binary_name.clone()).collect()
    }

    /// The same as [`super::outline::tests`] finds, and what is left of a test that was cut off.
    pub fn tests_of(&self, owner: Option<usize>) -> Vec<&Declaration> {
        let tokens = &self.tokens;
        let is_marked =
            |it: &Declaration| (it.tokens.start..it.head).any(|at| tokens.marks_a_test(at));
        let has =
            |it: &Declaration, word| (it.tokens.start..it.head).any(|at| tokens.word(at) == word);
        let is_public = |it: &Declaration| {
            it.sort == Sort::Method
                && match tokens.language {
                    Language::Java => has(it, "public"),
                    Language::Kotlin => !has(it, "private") && !has(it, "protected"),
                }
        };
        let is_class_marked = owner.is_some_and(|it| is_marked(&self.all[it]));
        let members = self.members(owner).filter(|it| it.sort != Sort::Type);
        let (annotated, mut others): (Vec<_>, Vec<_>) = members
            .partition(|it| is_marked(it) || (is_class_marked && is_public(it) && !has(it, "@")));
        if !annotated.is_empty() {
            return annotated;
        }
        let takes_nothing = |name| matches!(tokens.word(name + 2), ")" | "");
        others.retain(|it| {
            self.name_of(it).starts_with("test")
                && is_public(it)
                && it.name.is_some_and(takes_nothing)
        });
        others
    }

    /// Of all types and outside them, in source order.
    pub fn tests(&self) -> Vec<&Declaration> {
        let types = (0..self.all.len()).filter(|at| self.all[*at].sort == Sort::Type);
        let owners = types.map(Some).chain([None]);
        let mut tests: Vec<_> = owners.flat_map(|it| self.tests_of(it)).collect();
        tests.sort_by_key(|it| it.tokens.start);
        tests
    }
}

impl Tokens<'_> {
    /// What follows `package`, `import` or `import static`. Kotlin's may end in ` as Alias`.
    pub fn dotted_name(&self, declaration: &Declaration) -> String {
        let words = (declaration.head + 1..declaration.tokens.end).map(|at| self.word(at));
        let words = words.map(|word| match (word, self.language) {
            (";", _) | ("static", Language::Java) => "",
            ("as", Language::Kotlin) => " as ",
            _ => word,
        });
        words.collect()
    }

    fn marks_a_test(&self, at: usize) -> bool {
        let is_test = |name| TEST_ANNOTATIONS.contains(&self.word(name));
        match self.starts_annotations(at) {
            true => (at..self.after_group(at + 1).unwrap_or(at)).any(is_test),
            false => self.annotation(at).is_some_and(is_test),
        }
    }

    /// A type with a body ends with its opening brace, for now.
    fn declaration(&self, start: usize) -> Declaration {
        let head = self.after_modifiers(start);
        let mut found = Declaration {
            sort: self.sort_at(head).unwrap_or(Sort::Other),
            owner: None,
            tokens: start..start,
            head,
            name: None,
            body: None,
            is_whole: true,
            binary_name: String::new(),
        };
        let is_java = self.language == Language::Java;
        let mut brackets = Vec::new();
        let mut at = head;
        while at < self.code.len() {
            if at > head && self.ends_before(at, &found, brackets.is_empty()) {
                break;
            }
            let word = self.word(at);
            if brackets.is_empty() {
                if word == "}" {
                    break;
                }
                self.note(at, &mut found);
            }
            found.is_whole &= !self.is(at, Kind::Unclosed);
            at += 1;
            match word {
                "(" => brackets.push(")"),
                "[" => brackets.push("]"),
                "{" => brackets.push("}"),
                "}" => {
                    while brackets.pop().is_some_and(|it| it != word) {
                        found.is_whole = false;
                    }
                }
                ")" | "]" => found.is_whole &= brackets.pop_if(|it| *it == word).is_some(),
                _ => {}
            }
            let has_block = found.body.is_some_and(|it| self.word(it) == "{");
            let ends_block = word == "}" && has_block && (is_java || found.sort == Sort::Method);
            if (found.sort == Sort::Type && has_block)
                || (brackets.is_empty() && (word == ";" || ends_block))
            {
                break;
            }
        }
        found.is_whole &= brackets.is_empty();
        found.tokens.end = at;
        if found.sort == Sort::Type {
            let name = head + 1 + usize::from(matches!(self.word(head), "@" | "fun"));
            found.name = (name < at && self.is(name, Kind::Word)).then_some(name);
        }
        found
    }

    /// Takes in a token that stands outside all brackets.
    fn note(&self, at: usize, found: &mut Declaration) {
        let word = self.word(at);
        if found.body.is_some() {
            return;
        }
        if word == "{" || (word == "=" && found.sort != Sort::Type) {
            found.body = Some(at);
        }
        if found.name.is_some() || at == found.head || !self.is(at - 1, Kind::Word) {
            return;
        }
        let is_java = self.language == Language::Java;
        found.sort = match (found.sort, word) {
            (Sort::Other, "(") if is_java && self.word_before(at - 1) != "@" => Sort::Method,
            (Sort::Other, "=" | ";") if is_java => Sort::Field,
            (Sort::Method, "(") | (Sort::Field, ":" | "=" | "by") => found.sort,
            _ => return,
        };
        found.name = Some(at - 1);
    }

    /// What the keyword at `head` declares, if there is one.
    fn sort_at(&self, head: usize) -> Option<Sort> {
        let is_kotlin = self.language == Language::Kotlin;
        let is_named = self.is(head + 1, Kind::Word);
        Some(match (self.word(head), self.word(head + 1)) {
            ("package", _) if is_named => Sort::Package,
            ("import", _) if is_named => Sort::Import,
            ("class" | "interface", _) | ("@" | "fun", "interface") => Sort::Type,
            ("enum" | "record", _) if !is_kotlin && is_named => Sort::Type,
            _ if !is_kotlin => return None,
            ("object", _) if is_named || self.word_before(head) == "companion" => Sort::Type,
            ("fun", next) if next != "(" => Sort::Method,
            ("val" | "var", _) => Sort::Field,
            ("typealias", _) | ("init", "{") | ("constructor", "(") => Sort::Other,
            _ => return None,
        })
    }

    /// Kotlin's declarations end where the next begins. In both languages, a test that is no deeper
    /// than a declaration is not part of it, whichever brackets are open.
    fn ends_before(&self, at: usize, found: &Declaration, is_outside_brackets: bool) -> bool {
        let is_first = self.is_first_in_row(at);
        if self.marks_a_test(at) {
            let depth = |at| self.indentation(at).len();
            return is_outside_brackets || (is_first && depth(at) <= depth(found.tokens.start));
        }
        if matches!(found.sort, Sort::Package | Sort::Import) {
            return is_first && self.word(at - 1) != "." && !matches!(self.word(at), "." | ";");
        }
        if self.language == Language::Java || !is_outside_brackets {
            return false;
        }
        let before = self.word(at - 1);
        if !(is_first || before == "}") || matches!(before, "=" | "." | ":" | ",") {
            return false;
        }
        let head = self.after_modifiers(at);
        let is_primary = found.sort == Sort::Type && self.word(head) == "constructor";
        self.sort_at(head).is_some() && !is_primary
    }
}
