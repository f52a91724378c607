//! Imports, and where new ones go so that the file keeps its own order and groups.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tree_sitter::Node;

use super::code::Code;
use super::import_layout::{by_layout, position_in};
use super::tokens::is_in_a_word;
use super::{Addition, Language, Source, outline};
use crate::failure::Failure;

/// An import declaration.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Import {
    /// The canonical name, or `Owner.member` for a static import. It may end in `.*`.
    pub name: String,
    #[serde(rename = "static")]
    pub is_static: bool,
}

impl fmt::Display for Import {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let kind = if self.is_static { "static " } else { "" };
        write!(formatter, "import {kind}{};", self.name)
    }
}

impl Import {
    /// The line that declares it.
    pub fn in_language(&self, language: Language) -> String {
        match language {
            Language::Java => self.to_string(),
            Language::Kotlin => format!("import {}", self.name),
        }
    }

    /// The name that code knows it by, which in Kotlin may be an alias.
    pub(super) fn simple_name(&self) -> &str {
        let alias = self.name.rsplit_once(" as ").map(|(_, alias)| alias);
        alias.unwrap_or(self.owner_and_member().1).trim_matches('`')
    }

    pub(super) fn is_well_formed(&self) -> bool {
        let name = self.name.strip_suffix(".*").unwrap_or(&self.name);
        let mut parts = name.split(" as ").flat_map(|it| it.split('.'));
        parts.all(|it| !it.is_empty() && it.trim_matches('`').chars().all(is_in_a_word))
    }

    pub(super) fn owner_and_member(&self) -> (&str, &str) {
        self.name.rsplit_once('.').unwrap_or(("", &self.name))
    }

    pub(super) fn is_named_in(&self, names: &BTreeSet<&str>) -> bool {
        names.contains(self.owner_and_member().1)
    }

    /// The text does not tell what a wildcard stands for.
    pub(super) fn is_needed_for(&self, names: &BTreeSet<&str>) -> bool {
        self.name.ends_with('*') || self.is_named_in(names)
    }

    pub(super) fn covers(&self, other: &Self) -> bool {
        self.is_static == other.is_static
            && (self.name == other.name
                || (self.owner_and_member() == (other.owner_and_member().0, "*")
                    && !other.name.contains(" as ")))
    }

    /// Two types cannot share a simple name. Static methods can.
    pub(super) fn clashes_with(&self, other: &Self) -> bool {
        let member = self.simple_name();
        !self.is_static
            && !other.is_static
            && self.name != other.name
            && member != "*"
            && member == other.simple_name()
    }

    fn shared_segments(&self, other: &Self) -> usize {
        let pairs = self.name.split('.').zip(other.name.split('.'));
        pairs.take_while(|(ours, theirs)| ours == theirs).count()
    }
}

impl Addition {
    pub(super) fn imports_used_by(&self, code: &Code) -> Result<Vec<Import>> {
        let used = names_used(code.method()?, code.text());
        let needed = self.imports.iter().filter(|it| it.is_needed_for(&used));
        Ok(needed.cloned().collect())
    }
}

pub(super) fn declared_by(node: Node, text: &str) -> Option<Import> {
    (node.kind() == "import_declaration").then(|| Import {
        name: outline::dotted_name(node, text),
        is_static: outline::children(node)
            .iter()
            .any(|child| child.kind() == "static"),
    })
}

/// How new imports relate to the lines around them, in the order that they take on one row.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Joint {
    EndsGroup,
    NewStaticGroupBelow,
    NewGroupBelow,
    NewStaticGroupAbove,
    NewGroupAbove,
    BeginsGroup,
}

/// The row that imports go before, and which of several new groups on that row they form.
pub(super) type Slot = (usize, Joint, usize);

/// An import of the file, with the rows next to it that can take new lines.
pub(super) struct Existing {
    pub import: Import,
    group: usize,
    pub row_before: Option<usize>,
    pub row_after: Option<usize>,
}

/// The lines to insert for those of `wanted` that the file lacks, each with the row that it goes
/// before. `None` is a blank line. The order is that of `layout` for the imports in it.
pub(super) fn place(
    source: &Source,
    wanted: &BTreeSet<&Import>,
    layout: &[Vec<Import>],
) -> Result<Vec<(usize, Option<Import>)>> {
    if let Some(kotlin) = source.kotlin() {
        let lines = kotlin.place_imports(wanted)?;
        let has_mark = encoding_rs::Encoding::for_bom(&source.bytes).is_some();
        return match lines.first() {
            Some((0, Some(import))) if has_mark => Err(no_free_row(import)),
            _ => Ok(lines),
        };
    }
    let top_level = outline::children(source.root());
    let existing = existing(source, &top_level);
    let mut slots: BTreeMap<Slot, Vec<&Import>> = BTreeMap::new();
    for import in wanted {
        let mut others = source.imports().iter().chain(wanted.iter().copied());
        if let Some(other) = others.find(|other| other.clashes_with(import)) {
            return Err(clash(import, other));
        }
        if source.imports().iter().any(|known| known.covers(import)) {
            continue;
        }
        let by_habit = || {
            let (row, joint) = among_its_kind(import, &existing)
                .or_else(|| first_of_its_kind(import, &existing, source, &top_level))?;
            Some((row, joint, 0))
        };
        let slot = by_layout(import, layout, &existing, source)
            .or_else(by_habit)
            .ok_or_else(|| no_free_row(import))?;
        slots.entry(slot).or_default().push(import);
    }

    let mut lines = Vec::new();
    for ((row, joint, _), mut imports) in slots {
        imports.sort_by_key(|import| position_in(layout, import));
        if matches!(joint, Joint::NewGroupBelow | Joint::NewStaticGroupBelow) {
            lines.push((row, None));
        }
        lines.extend(imports.into_iter().map(|it| (row, Some(it.clone()))));
        if matches!(joint, Joint::NewGroupAbove | Joint::NewStaticGroupAbove) {
            lines.push((row, None));
        }
    }
    Ok(lines)
}

pub(super) fn clash(import: &Import, other: &Import) -> anyhow::Error {
    Failure::usage(
        format!("the import of {} clashes with {}", import.name, other.name),
        "Run caseharden again, so that it writes the test for the file as it is now.",
    )
}

pub(super) fn no_free_row(import: &Import) -> anyhow::Error {
    Failure::usage(
        format!("no line is free for the import of {}", import.name),
        "Put the package and the imports on lines of their own.",
    )
}

fn existing(source: &Source, top_level: &[Node]) -> Vec<Existing> {
    let mut found = Vec::new();
    let mut group = 0;
    for (index, node) in top_level.iter().enumerate() {
        if index > 0 && node.start_position().row > top_level[index - 1].end_position().row + 1 {
            group += 1;
        }
        if let Some(import) = declared_by(*node, source.text()) {
            found.push(Existing {
                import,
                group,
                row_before: free_row_before(source, top_level, index),
                row_after: outline::free_row_after(top_level, index),
            });
        }
    }
    found
}

pub(super) fn free_row_before(source: &Source, top_level: &[Node], index: usize) -> Option<usize> {
    let row = top_level.get(index)?.start_position().row;
    let is_free = match index {
        // A byte order mark belongs to the first line and has to stay first.
        0 => row > 0 || encoding_rs::Encoding::for_bom(&source.bytes).is_none(),
        _ => top_level[index - 1].end_position().row < row,
    };
    is_free.then_some(row)
}

/// In alphabetical order within the group that holds the import's nearest relative. With no
/// relative, a file that keeps several groups gets another.
fn among_its_kind(import: &Import, existing: &[Existing]) -> Option<(usize, Joint)> {
    let mut kin: Vec<&Existing> = existing
        .iter()
        .filter(|known| known.import.is_static == import.is_static)
        .collect();
    let nearest = *kin.iter().max_by_key(|known| {
        (
            known.import.shared_segments(import),
            known.import.name < import.name,
        )
    })?;
    let is_grouped = kin.iter().any(|known| known.group != nearest.group);
    let is_stranger = nearest.import.shared_segments(import) == 0;
    if is_grouped && is_stranger {
        if import.name.starts_with("java") && !kin[0].import.name.starts_with("java") {
            return Some((kin[0].row_before?, Joint::NewGroupAbove));
        }
        let group = kin
            .iter()
            .find(|known| known.import.name.starts_with("java") == import.name.starts_with("java"))
            .map_or(nearest.group, |known| known.group);
        let last = kin.iter().rfind(|known| known.group == group)?;
        return Some((last.row_after?, Joint::NewGroupBelow));
    }

    kin.retain(|known| known.group == nearest.group);
    let after = |known: &&Existing| Some((known.row_after?, Joint::EndsGroup));
    kin.iter()
        .rfind(|known| known.import.name < import.name)
        .and_then(after)
        .or_else(|| Some((kin[0].row_before?, Joint::BeginsGroup)))
        .or_else(|| kin.iter().find_map(after))
}

/// Static imports go first and the others last, as most style guides have it.
fn first_of_its_kind(
    import: &Import,
    existing: &[Existing],
    source: &Source,
    top_level: &[Node],
) -> Option<(usize, Joint)> {
    let (above, below) = match import.is_static {
        true => (Joint::NewStaticGroupAbove, Joint::NewStaticGroupBelow),
        false => (Joint::NewGroupAbove, Joint::NewGroupBelow),
    };
    let package = top_level
        .iter()
        .position(|node| node.kind() == "package_declaration");
    let above_imports = existing.first().and_then(|first| first.row_before);
    let below_imports = existing.last().and_then(|last| last.row_after);
    match (above_imports, below_imports, package) {
        (Some(row), _, _) if import.is_static => Some((row, above)),
        (_, Some(row), _) => Some((row, below)),
        (_, _, Some(index)) => Some((outline::free_row_after(top_level, index)?, below)),
        (_, _, None) => Some((free_row_before(source, top_level, 0)?, above)),
    }
}

/// The file's imports as blank lines divide them.
pub(super) fn groups(source: &Source) -> Vec<Vec<Import>> {
    let existing = existing(source, &outline::children(source.root()));
    let groups = existing.chunk_by(|a, b| a.group == b.group);
    groups
        .map(|group| group.iter().map(|it| it.import.clone()).collect())
        .collect()
}

/// The simple names in a node that an import may stand behind, also in Javadoc's references.
pub(super) fn names_used<'text>(node: Node, text: &'text str) -> BTreeSet<&'text str> {
    let mut names = BTreeSet::new();
    let mut previous = "";
    for token in outline::descendants(node).filter(|it| it.child_count() == 0) {
        let word = outline::text_of(token, text);
        if token.is_extra() {
            let tags = ["@link ", "@linkplain ", "@see ", "@throws "];
            let references = tags.iter().flat_map(|tag| word.split(tag).skip(1));
            let is_past_name = |it: char| !it.is_alphanumeric() && it != '_';
            names.extend(references.filter_map(|it| it.split(is_past_name).next()));
            continue;
        }
        if token.kind().ends_with("identifier") && previous != "." {
            names.insert(word);
        }
        previous = word;
    }
    names
}
