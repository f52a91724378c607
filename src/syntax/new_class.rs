//! A class of its own for new tests: a copy of their host, cut down to what they need.

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::{Context, Result};
use tree_sitter::Node;

use super::code::Code;
use super::outline::{self, name_of, text_of};
use super::{Addition, Place, Presence, Source, imports};

const MARK: &str = "Amplified";
/// The endings by which builds know a test class, longest first.
const ENDINGS: [&str; 6] = ["TestCase", "ITCase", "Tests", "Test", "Spec", "IT"];
/// Any other annotation may be a framework's, which then uses the member without naming it.
const INERT_ANNOTATIONS: [&str; 7] = [
    "DataProvider",
    "Deprecated",
    "FunctionalInterface",
    "NonNull",
    "Nullable",
    "SafeVarargs",
    "SuppressWarnings",
];

/// The class that a test is to move to.
pub struct NewClass<'a> {
    /// Its simple name.
    pub name: &'a str,
    /// Its file, which is empty until a first test makes it.
    pub source: &'a Source,
    /// The names of the other tests that are moving there.
    pub other_tests: Vec<&'a str>,
    /// The host's supertypes hold tests, which a second heir would run again.
    pub leaves_supertypes: bool,
}

/// Names for the new class beside a top-level class of this simple name, the best first.
pub fn new_class_names(host: &str) -> Vec<String> {
    if host.contains(MARK) {
        return vec![host.to_owned()];
    }
    let before_ending = ENDINGS.iter().find_map(|ending| {
        let stem = host.strip_suffix(ending)?;
        Some(format!("{stem}{MARK}{ending}"))
    });
    let others = [format!("{host}{MARK}"), format!("{MARK}{host}")];
    before_ending.into_iter().chain(others).collect()
}

impl Addition {
    /// The host that it would have had, had it not been given a new class.
    pub fn original_host(&self) -> String {
        self.host.replace(MARK, "")
    }

    /// The same test in a new class whose name has `mark`. None unless it has a new class already.
    pub fn in_class_marked(&self, mark: &str) -> Option<Self> {
        let (package, old_name, nested) = self.host_parts();
        let name = new_class_names(old_name).first()?.replace(MARK, mark);
        let renamed = |text: &str| {
            let words = text.split_inclusive(|it: char| !it.is_alphanumeric() && it != '_');
            String::from_iter(words.map(|word| match word.strip_prefix(old_name) {
                Some(rest) if !rest.starts_with(|it: char| it.is_alphanumeric() || it == '_') => {
                    format!("{name}{rest}")
                }
                _ => word.to_owned(),
            }))
        };
        let mut moved = Self {
            host: format!("{package}{name}{nested}"),
            text: renamed(&self.text),
            ..self.clone()
        };
        let Place::NewClass { template, .. } = &mut moved.place else {
            return None;
        };
        *template = renamed(template);
        Some(moved)
    }

    /// The package with its last dot, the top-level class, and what is nested, from its `$`.
    pub fn host_parts(&self) -> (&str, &str, &str) {
        let (package, class) = (self.host).split_at(self.host.rfind('.').map_or(0, |dot| dot + 1));
        let (outermost, nested) = class.split_at(class.find('$').unwrap_or(class.len()));
        (package, outermost, nested)
    }
}

impl Source {
    /// Whether the class, or one inside it, declares a test.
    pub fn declares_tests(&self, class: &str) -> bool {
        if let Some(kotlin) = self.kotlin() {
            let owner = kotlin.position_of_type(class);
            return owner.is_some() && !kotlin.tests_of(owner).is_empty();
        }
        self.declaration(class)
            .is_some_and(|it| holds_tests(it, self.text()))
    }

    /// `addition`, which was written for this file, as a method of the new class.
    pub fn in_new_class(&self, addition: &Addition, target: &NewClass) -> Result<Addition> {
        let name = target.name;
        let (package, old_name, nested) = addition.host_parts();
        let host = Self::of_text(&self.text().replace("\r\n", "\n"))?;
        let code = Code::of(addition)?;
        let template = host.template(addition, &code, target)?;

        let own_name = |token: &Node| names(*token, code.text(), old_name);
        let renamed = outline::leaves(code.method()?).filter(own_name);
        let text = code.method_with(&renamed.map(|it| (it, name)).collect::<Vec<_>>());

        let mut used = imports::names_used(code.method()?, code.text());
        let parsed = Self::of_text(&template)?;
        used.extend(imports::names_used(parsed.root(), parsed.text()));
        let with_imports = Self::parse(host.with(&[addition])?.bytes, "UTF-8")?;
        let mut moved = Addition {
            host: format!("{package}{name}{nested}"),
            name: addition.name.clone(),
            after: None,
            text,
            imports: (with_imports.imports().iter())
                .filter(|import| import.is_needed_for(&used))
                .cloned()
                .collect(),
            needs: Vec::new(),
            import_groups: imports::groups(&with_imports),
            place: Place::NewClass {
                template: template.replace('\n', self.line_end()),
                indentation: host.place(addition)?.1,
            },
        };
        // An earlier run may have given the name to another test.
        for number in 2.. {
            if target.source.presence(&moved)? != Presence::NameTaken
                && !target.other_tests.contains(&&*moved.name)
            {
                break;
            }
            moved = moved.renamed(format!("{}{number}", addition.name))?;
        }
        Ok(moved)
    }

    fn template(&self, addition: &Addition, code: &Code, target: &NewClass) -> Result<String> {
        let (text, old_name) = (self.text(), addition.host_parts().1);
        let classes = self.classes_around(&addition.host);
        let outermost = *classes.first().context("the file does not declare it")?;
        let kept = needed_members(&classes, text, code, target.leaves_supertypes)?;

        let mut cuts = cuts_around(outermost, self.root());
        for class in &classes {
            cuts.extend(cuts_in(*class, &kept, text));
            cuts.extend(cuts_in_heading(*class, target.leaves_supertypes));
        }
        let is_cut = |token: &Node| {
            cuts.iter()
                .any(|(cut, _)| cut.contains(&token.start_byte()))
        };
        let renamed: Vec<_> = outline::leaves(outermost)
            .filter(|token| names(*token, text, old_name) && !is_cut(token))
            .map(|token| (token.byte_range(), target.name))
            .collect();
        cuts.extend(renamed);
        cuts.sort_by_key(|(range, _)| (range.start, range.end));
        Ok(outline::replaced(text, cuts.into_iter()))
    }

    /// The top-level class first, and `host` last.
    pub(super) fn classes_around(&self, host: &str) -> Vec<Node<'_>> {
        let ends = host.match_indices('$').map(|(at, _)| at);
        ends.chain([host.len()])
            .filter_map(|end| self.declaration(&host[..end]))
            .collect()
    }
}

pub(super) fn names(token: Node, text: &str, class: &str) -> bool {
    token.kind().ends_with("identifier") && text_of(token, text) == class
}

/// Those that a framework uses by itself, and all that they and the new test name, at any remove.
fn needed_members<'tree>(
    classes: &[Node<'tree>],
    text: &str,
    code: &Code,
    leaves_supertypes: bool,
) -> Result<Vec<Node<'tree>>> {
    let class_name = name_of(classes[0], text);
    let mut mentioned = mentions(code.method()?, code.text(), class_name);
    let mut spare = Vec::new();
    for class in classes {
        for part in outline::modifiers(*class) {
            mentioned.extend(mentions(part, text, class_name));
        }
        let tests = outline::tests(*class, text);
        let members = outline::declarations(*class).into_iter();
        let others = members.filter(|it| !classes.contains(it) && !tests.contains(it));
        let others = others.filter(|it| {
            let overrides = outline::annotations(*it, text).any(|name| name == "Override");
            let has_no_body =
                it.kind() == "method_declaration" && it.child_by_field_name("body").is_none();
            !(has_no_body || (leaves_supertypes && overrides))
        });
        let inherits = !leaves_supertypes && supertypes(*class).next().is_some();
        spare.extend(others.map(|member| (member, is_used_unnamed(member, inherits, text))));
    }
    let mut kept = classes.to_vec();
    while let Some(at) = spare.iter().position(|(member, is_used)| {
        let mut names = outline::declared_names(*member, text).into_iter();
        *is_used || names.any(|name| mentioned.contains(name))
    }) {
        let (member, _) = spare.swap_remove(at);
        mentioned.extend(mentions(member, text, class_name));
        kept.push(member);
    }
    Ok(kept)
}

fn is_used_unnamed(member: Node, inherits: bool, text: &str) -> bool {
    let is_annotated =
        outline::annotations(member, text).any(|it| !INERT_ANNOTATIONS.contains(&it));
    let has = |word| outline::has_modifier(member, word, text);
    match member.kind() {
        "constructor_declaration" | "static_initializer" | "block" => true,
        // It may override a method without saying so, as JUnit 3's `setUp` does.
        "method_declaration" => is_annotated || (inherits && !has("private") && !has("static")),
        "field_declaration" => is_annotated,
        _ => is_annotated && !holds_tests(member, text),
    }
}

fn holds_tests(class: Node, text: &str) -> bool {
    let mut types = outline::descendants(class).filter(|it| outline::is_type(*it));
    types.any(|it| !outline::tests(it, text).is_empty())
}

fn supertypes(class: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let fields = ["superclass", "interfaces"].into_iter();
    fields.filter_map(move |field| class.child_by_field_name(field))
}

/// Nothing extends the new class, so it cannot be abstract.
fn cuts_in_heading(class: Node, leaves_supertypes: bool) -> Vec<(Range<usize>, &'static str)> {
    let modifier = outline::modifiers(class)
        .flat_map(outline::leaves)
        .filter(|it| it.kind() == "abstract");
    let with_space_after = modifier.map(|it| it.start_byte()..it.end_byte() + 1);
    let with_space_before = (supertypes(class).filter(|_| leaves_supertypes))
        .filter_map(|it| Some(it.prev_sibling()?.end_byte()..it.end_byte()));
    with_space_after
        .chain(with_space_before)
        .map(|cut| (cut, ""))
        .collect()
}

/// The names in a node that may be those of its class's members. Annotations give some as strings.
pub(super) fn mentions<'text>(
    node: Node,
    text: &'text str,
    class_name: &str,
) -> BTreeSet<&'text str> {
    let tokens = outline::tokens(node, text);
    let is_of_another_object = |at: usize| {
        at >= 2 && tokens[at - 1] == "." && !["this", class_name].contains(&tokens[at - 2])
    };
    (0..tokens.len())
        .filter(|at| !is_of_another_object(*at))
        .map(|at| tokens[at])
        .collect()
}

/// Takes out the imports and the other top-level types, and leaves the licence and the package.
fn cuts_around(class: Node, root: Node) -> Vec<(Range<usize>, &'static str)> {
    let top_level = outline::children(root);
    let mut cuts = Vec::new();
    let mut end_of_code = None;
    for (index, node) in top_level.iter().enumerate() {
        if node.is_extra() {
            continue;
        }
        if *node != class && node.kind() != "package_declaration" {
            let before = index.checked_sub(1).map(|it| top_level[it].end_byte());
            cuts.push((end_of_code.or(before).unwrap_or(0)..node.end_byte(), ""));
        }
        end_of_code = Some(node.end_byte());
    }
    cuts
}

/// Takes out each member that is not kept, with the comments and blank lines above it.
pub(super) fn cuts_in<'text>(
    class: Node,
    kept: &[Node],
    text: &'text str,
) -> Vec<(Range<usize>, &'text str)> {
    let members = outline::members(class);
    let [opening, .., closing] = members[..] else {
        return Vec::new();
    };
    let space_at = |start: usize| {
        let rest = &text[start..];
        start..start + rest.len() - rest.trim_start().len()
    };
    let mut cuts = Vec::new();
    let mut start = outline::end_with_comment(opening);
    let mut first_space = Some(&text[space_at(start)]);
    for member in outline::declarations(class) {
        let end = outline::end_with_comment(member);
        if !kept.contains(&member) {
            cuts.push((start..end, ""));
        } else if let Some(space) = first_space.take() {
            cuts.push((space_at(start), space));
        }
        start = end;
    }
    let end_of_last = text[..closing.start_byte()].trim_end().len();
    cuts.push((start..end_of_last.max(start), ""));
    cuts
}
