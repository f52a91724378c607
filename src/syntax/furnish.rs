//! Makes a new class's file from a template, or gives it the members that it lacks.

use std::collections::BTreeSet;

use anyhow::Result;
use tree_sitter::Node;

use super::outline::{self, tokens};
use super::{Addition, Place, Source};

impl Source {
    /// The file with all that the additions' templates hold. `None` if they have none.
    pub(super) fn furnished(&self, additions: &[&Addition]) -> Result<Option<Self>> {
        let mut furnished: Option<Self> = None;
        let mut seen = BTreeSet::new();
        for addition in additions {
            let Place::NewClass { template, .. } = &addition.place else {
                continue;
            };
            if !seen.insert(template) {
                continue;
            }
            let template = self.in_this_encoding(self.charset.encode(template))?;
            let current = furnished.as_ref().unwrap_or(self);
            furnished = Some(match current.bytes.is_empty() {
                true => template,
                false => {
                    let lines = current.missing_lines(&template, &addition.host);
                    self.in_this_encoding(current.with_lines(lines))?
                }
            });
        }
        Ok(furnished)
    }

    /// Each with the row that it goes before. Fields follow the fields, so that one is declared
    /// before those that use it, and the rest goes to the end of its class.
    fn missing_lines(&self, template: &Self, host: &str) -> Vec<(usize, String)> {
        let mut lines = Vec::new();
        let classes = self.classes_around(host);
        for (class, model) in classes.into_iter().zip(template.classes_around(host)) {
            let (all, present) = (outline::members(class), outline::declarations(class));
            let known: Vec<_> = (present.iter().map(|it| identity(*it, self.text()))).collect();
            let is_field = |it: &Node| it.kind() == "field_declaration";
            let row_after = |member: Option<&Node>| {
                let index = all.iter().position(|it| Some(it) == member);
                outline::free_row_after(&all, index.unwrap_or(0))
            };
            let last_field = present.iter().rfind(|it| is_field(it));
            let mut needs_space_below = false;
            for member in outline::declarations(model) {
                let row = row_after(if is_field(&member) {
                    last_field
                } else {
                    present.last()
                });
                let is_known = known.contains(&identity(member, template.text()));
                let Some(row) = row.filter(|_| !is_known) else {
                    continue;
                };
                let text = outline::lines_with_comments(member, member, template.text());
                let opens_the_class = is_field(&member) && last_field.is_none();
                needs_space_below |= opens_the_class && !self.is_blank_row(row);
                if !needs_space_below || !opens_the_class {
                    lines.push((row, String::new()));
                }
                lines.extend(text.lines().map(|line| (row, line.to_owned())));
            }
            if needs_space_below {
                lines.extend(row_after(None).map(|row| (row, String::new())));
            }
        }
        lines
    }

    fn is_blank_row(&self, row: usize) -> bool {
        let line = self.text().lines().nth(row);
        line.is_some_and(|it| it.trim().is_empty())
    }
}

/// What two members of one class cannot share.
fn identity<'text>(member: Node, text: &'text str) -> (&'static str, Vec<&'text str>) {
    let mut words = outline::declared_names(member, text);
    if let Some(parameters) = member.child_by_field_name("parameters") {
        for parameter in outline::children(parameters) {
            let ty = parameter.child_by_field_name("type");
            words.extend(tokens(ty.unwrap_or(parameter), text));
        }
    } else if words.is_empty() {
        words = tokens(member, text);
    }
    let kind = match member.kind() {
        "field_declaration" => "field",
        _ => "other",
    };
    (kind, words)
}
