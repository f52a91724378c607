//! Orders a new class's imports as those of the class that it was modelled on.

use std::collections::BTreeSet;

use anyhow::Result;
use tree_sitter::Node;

use super::imports::{Existing, Joint, Slot, free_row_before, groups, place};
use super::{Import, Source, outline};

/// The layout with a place for each of `wanted`: the one that it would get in a file with those imports.
pub(super) fn completed(
    layout: &[Vec<Import>],
    wanted: &BTreeSet<&Import>,
) -> Result<Vec<Vec<Import>>> {
    if layout.is_empty() || wanted.iter().all(|it| position_in(layout, it).is_some()) {
        return Ok(layout.to_vec());
    }
    let stays = |known: &&Import| {
        wanted.contains(known)
            || !wanted
                .iter()
                .any(|it| known.clashes_with(it) || known.covers(it))
    };
    let mut lines = vec!["package p;".to_owned(), String::new()];
    for group in layout {
        lines.extend(group.iter().filter(stays).map(Import::to_string));
        lines.push(String::new());
    }
    lines.push("class A {}\n".to_owned());
    let new = place(&Source::of_text(&lines.join("\n"))?, wanted, &[])?;
    for (row, import) in new.into_iter().rev() {
        lines.insert(row, import.map_or_else(String::new, |it| it.to_string()));
    }
    Ok(groups(&Source::of_text(&lines.join("\n"))?))
}

/// Next to the nearest import that the file has of those around it in `layout`.
pub(super) fn by_layout(
    import: &Import,
    layout: &[Vec<Import>],
    existing: &[Existing],
    source: &Source,
) -> Option<Slot> {
    let (group, index) = position_in(layout, import)?;
    let find = |import: &Import| existing.iter().find(|known| known.import == *import);
    let (above, below) = layout[group].split_at(index);
    if let Some(known) = above.iter().rev().find_map(find) {
        return Some((known.row_after?, Joint::EndsGroup, 0));
    }
    if let Some(known) = below.iter().find_map(find) {
        return Some((known.row_before?, Joint::BeginsGroup, 0));
    }
    if let Some(known) = layout[..group].iter().flatten().rev().find_map(find) {
        return Some((known.row_after?, Joint::NewGroupBelow, group));
    }
    let (row, joint) = match existing.first() {
        Some(first) => (first.row_before?, Joint::NewGroupAbove),
        None => start_of_imports(source)?,
    };
    Some((row, joint, group))
}

pub(super) fn position_in(layout: &[Vec<Import>], import: &Import) -> Option<(usize, usize)> {
    let mut groups = layout.iter().enumerate();
    groups.find_map(|(group, it)| Some((group, it.iter().position(|it| it == import)?)))
}

/// In a file with no import: below the package, or else below the licence.
fn start_of_imports(source: &Source) -> Option<(usize, Joint)> {
    let top_level = outline::children(source.root());
    let package = (top_level.iter()).position(|node| node.kind() == "package_declaration");
    if let Some(index) = package {
        return Some((
            outline::free_row_after(&top_level, index)?,
            Joint::NewGroupBelow,
        ));
    }
    let is_licence =
        |it: &Node| it.is_extra() && !outline::text_of(*it, source.text()).starts_with("/**");
    let first = top_level.iter().position(|it| !is_licence(it))?;
    Some((
        free_row_before(source, &top_level, first)?,
        Joint::NewGroupAbove,
    ))
}
