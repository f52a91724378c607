//! An addition's text as code, so that it is recognised after reformatting or renaming.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use tree_sitter::Node;

use super::{Addition, Language, Place, Source, kotlin, margins, outline};

const DECLARE_A_LOCAL: [&str; 4] = [
    "variable_declarator",
    "catch_formal_parameter",
    "enhanced_for_statement",
    "resource",
];

/// Whether a file already holds an addition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Absent,
    /// The same code is there, perhaps with another layout, other comments or other names.
    Present,
    /// Another method has its name.
    NameTaken,
}

/// An addition's text, parsed as the only method of a class.
pub(super) struct Code(Source);

impl Code {
    pub fn of(addition: &Addition) -> Result<Self> {
        match addition.place.is_in_test() {
            true => Self::of_statements(&addition.text),
            false => Self::of_method(&addition.text),
        }
    }

    pub fn of_statements(text: &str) -> Result<Self> {
        Self::of_method(&format!("void m() {{\n{text}\n}}"))
    }

    pub fn of_method(text: &str) -> Result<Self> {
        Source::of_text(&format!("class C {{\n{text}\n}}")).map(Self)
    }

    pub fn text(&self) -> &str {
        self.0.text()
    }

    pub fn method(&self) -> Result<Node<'_>> {
        outline::descendants(self.0.root())
            .find(|node| node.kind() == "method_declaration")
            .context("the addition is not a method")
    }

    pub fn has_error(&self) -> bool {
        self.0.root().has_error()
    }

    pub fn fingerprint(&self) -> Result<String> {
        Ok(fingerprint(self.method()?, self.text()))
    }

    /// The addition's text with other text for some of its nodes, which are in source order.
    pub fn method_with(&self, replacements: &[(Node, &str)]) -> String {
        let replacements = (replacements.iter()).map(|(node, new)| (node.byte_range(), *new));
        let text = outline::replaced(self.text(), replacements);
        text["class C {\n".len()..text.len() - "\n}".len()].to_owned()
    }
}

impl Addition {
    /// Its body, the same whatever its layout, its comments, its name and its locals' names.
    pub fn fingerprint(&self) -> Result<String> {
        match self.language() {
            Language::Java => Code::of(self)?.fingerprint(),
            Language::Kotlin => kotlin::fingerprint_of(&self.text),
        }
    }

    pub fn language(&self) -> Language {
        Language::of_method(&self.text)
    }

    /// Whether the two differ in nothing but white space and comments.
    pub fn has_the_tokens_of(&self, other: &Self) -> Result<bool> {
        if self.language() == Language::Kotlin {
            return Ok(kotlin::spellings(&self.text) == kotlin::spellings(&other.text));
        }
        let (ours, theirs) = (Code::of(self)?, Code::of(other)?);
        Ok(outline::tokens(ours.0.root(), ours.text())
            == outline::tokens(theirs.0.root(), theirs.text()))
    }

    /// With a number after its name if that `is_taken`.
    pub fn under_a_free_name(&self, is_taken: &dyn Fn(&str) -> bool) -> Result<Self> {
        let joint = if self.name.ends_with(|it: char| it.is_ascii_digit()) {
            "_"
        } else {
            ""
        };
        let mut names = (2..).map(|number| format!("{}{joint}{number}", self.name));
        match names
            .find(|it| !is_taken(it))
            .filter(|_| is_taken(&self.name))
        {
            Some(name) => self.renamed(name),
            None => Ok(self.clone()),
        }
    }

    pub fn renamed(&self, name: String) -> Result<Self> {
        let code = Code::of(self)?;
        let old = code.method()?.child_by_field_name("name");
        Ok(Self {
            text: code.method_with(&Vec::from_iter(old.map(|old| (old, &*name)))),
            name,
            ..self.clone()
        })
    }
}

impl Source {
    pub fn presence(&self, addition: &Addition) -> Result<Presence> {
        if let Some(kotlin) = self.kotlin() {
            return kotlin.presence(addition);
        }
        if let Place::InTest { .. } = addition.place {
            return Ok(match self.added_statements(addition)? {
                Some(_) => Presence::Present,
                None => Presence::Absent,
            });
        }
        let code = Code::of_method(&self.as_written(&addition.text))?;
        let (name, wanted) = (
            outline::name_of(code.method()?, code.text()),
            fingerprint(code.method()?, code.text()),
        );
        let Some(host) = self.declaration(&addition.host) else {
            return Ok(Presence::Absent);
        };
        let mut namesakes = outline::methods(host);
        namesakes.retain(|method| outline::name_of(*method, self.text()) == name);
        let tests = outline::tests(host, self.text());
        let is_it = |method: &Node| fingerprint(*method, self.text()) == wanted;
        Ok(if namesakes.iter().chain(&tests).any(is_it) {
            Presence::Present
        } else if namesakes.is_empty() {
            Presence::Absent
        } else {
            Presence::NameTaken
        })
    }

    /// Those of its fields and methods that a new method's text uses.
    pub fn members_used_by(&self, method: &str) -> Vec<String> {
        if let Some(kotlin) = self.kotlin() {
            return kotlin.members_used_by(method);
        }
        let Ok(code) = Code::of_method(method) else {
            return Vec::new();
        };
        let declared = |source: &Self, is_wanted: &dyn Fn(&Node) -> bool| -> BTreeSet<String> {
            let nodes = outline::descendants(source.root()).filter(is_wanted);
            nodes
                .map(|it| outline::name_of(it, source.text()).to_owned())
                .collect()
        };
        let members = declared(self, &|it| {
            it.kind() == "method_declaration"
                || (it.kind() == "variable_declarator"
                    && it
                        .parent()
                        .is_some_and(|it| it.kind() == "field_declaration"))
        });
        let its_own = declared(&code.0, &|it| {
            it.kind() == "method_declaration" || DECLARE_A_LOCAL.contains(&it.kind())
        });
        let free = code.0.unqualified_names();
        let used = members
            .difference(&its_own)
            .filter(|it| free.contains(it.as_str()));
        used.cloned().collect()
    }

    /// The first of an addition's needs that the file no longer mentions.
    pub fn lacks<'a>(&self, addition: &'a Addition) -> Option<&'a String> {
        if let Some(kotlin) = self.kotlin() {
            let names = kotlin.unqualified_names();
            return (addition.needs.iter()).find(|it| !names.contains(it.as_str()));
        }
        let is_mentioned = |name: &str| {
            let is_in_a_path = |it: &Node| {
                it.parent()
                    .is_some_and(|it| it.kind() == "scoped_identifier")
            };
            let mut identifiers = outline::leaves(self.root())
                .filter(|it| it.kind() == "identifier" && !is_in_a_path(it));
            identifiers.any(|it| outline::text_of(it, self.text()) == name)
        };
        addition.needs.iter().find(|it| !is_mentioned(it))
    }

    /// With an escape for each character that the file's encoding lacks.
    pub(super) fn as_written(&self, text: &str) -> String {
        self.charset.decode(&self.charset.encode(text))
    }
}

fn fingerprint(method: Node, text: &str) -> String {
    let Some(body) = method.child_by_field_name("body") else {
        return String::new();
    };
    let mut locals = BTreeMap::new();
    for node in outline::descendants(body).filter(|it| DECLARE_A_LOCAL.contains(&it.kind())) {
        let number = format!("#{}", locals.len());
        locals.entry(outline::name_of(node, text)).or_insert(number);
    }
    let tokens = outline::leaves(body).filter(|token| token.kind() != "final");
    let words = tokens.map(|token| {
        let word = outline::text_of(token, text);
        if token.kind() == "multiline_string_fragment" {
            let block = outline::text_of(token.parent().unwrap_or(token), text);
            return margins::without_margin(word, margins::margin(block));
        }
        let local = locals.get(word).filter(|_| outline::is_variable(token));
        local.map_or(word, String::as_str).to_owned()
    });
    let expected =
        expected_exceptions(method, text).map(|it| outline::text_of(it, text).to_owned());
    expected.chain(words).collect::<Vec<_>>().join(" ")
}

/// The tokens by which an annotation expects an exception, which are as good as an assertion.
fn expected_exceptions<'tree>(
    method: Node<'tree>,
    text: &str,
) -> impl Iterator<Item = Node<'tree>> {
    let expects = move |node: &Node| {
        let key = node.child_by_field_name("key");
        key.is_some_and(|key| outline::text_of(key, text).starts_with("expected"))
    };
    let attributes = outline::modifiers(method).flat_map(outline::descendants);
    attributes.filter(expects).flat_map(outline::leaves)
}
