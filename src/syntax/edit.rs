//! Adds methods, statements and their imports to a source file, as whole lines between the existing ones.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Import, Language, Place, Source, import_layout, imports, margins, outline};
use crate::failure::Failure;

/// A test's text, and where it goes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Addition {
    /// The binary name of the test class that receives the method.
    pub host: String,
    /// The method's name, or that of the test that the statements join.
    pub name: String,
    /// The method that it follows. Without one, it follows the host's last test.
    pub after: Option<String>,
    /// The whole method with its comments and annotations, or the statements that join a test,
    /// starting in column 0, with LF line ends.
    pub text: String,
    /// The imports that it needs, some of which the file may have already.
    pub imports: Vec<Import>,
    /// The fields and helper methods of its file that it uses.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<String>,
    /// The order that the file's imports should have. Empty if its own habit decides.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub import_groups: Vec<Vec<Import>>,
    #[serde(default)]
    pub place: Place,
}

pub struct Edited {
    pub bytes: Vec<u8>,
    pub text: String,
    /// The lines of each addition, counted from 1.
    pub lines: Vec<RangeInclusive<u32>>,
    pub import_lines: Vec<(u32, Import)>,
}

struct NewLine {
    /// The existing row that it goes before.
    row: usize,
    text: String,
    role: Role,
}

enum Role {
    Other,
    Import(Import),
    Addition(usize),
}

impl Source {
    /// The file with `additions` in it. Every existing line stays byte for byte; where that cannot
    /// be, the error is a `Failure` that says why.
    pub fn with(&self, additions: &[&Addition]) -> Result<Edited> {
        if !additions.is_empty() {
            self.check_that_lines_can_be_added()?;
        }
        let furnished = self.furnished(additions)?;
        furnished.as_ref().unwrap_or(self).with_texts(additions)
    }

    fn with_texts(&self, additions: &[&Addition]) -> Result<Edited> {
        let places = additions.iter().map(|addition| match addition.place {
            Place::InTest { .. } => self.place_in_test(addition),
            _ => self.place(addition),
        });
        let places = places.collect::<Result<Vec<_>>>()?;
        let wanted: BTreeSet<&Import> = additions.iter().flat_map(|it| &it.imports).collect();
        let layouts = additions.iter().map(|it| &it.import_groups[..]);
        let layout = layouts.max_by_key(|layout| {
            let known = layout.iter().flatten();
            known.filter(|it| wanted.contains(it)).count()
        });
        let mut new_lines: Vec<NewLine> = imports::place(
            self,
            &wanted,
            &import_layout::completed(layout.unwrap_or_default(), &wanted)?,
        )?
        .into_iter()
        .map(|(row, import)| NewLine {
            row,
            text: import
                .as_ref()
                .map_or_else(String::new, |it| it.in_language(self.language())),
            role: import.map_or(Role::Other, Role::Import),
        })
        .collect();
        for (index, (addition, (row, indentation))) in additions.iter().zip(places).enumerate() {
            new_lines.extend((!addition.place.is_in_test()).then(|| NewLine {
                row,
                text: String::new(),
                role: Role::Other,
            }));
            let text = self.indented(addition.text.trim_end(), &indentation);
            new_lines.extend(text.lines().map(|line| NewLine {
                row,
                text: line.to_owned(),
                role: Role::Addition(index),
            }));
        }
        new_lines.sort_by_key(|line| line.row);
        Ok(self.splice(new_lines, additions.len()))
    }

    fn indented(&self, text: &str, indentation: &str) -> String {
        if self.language() == Language::Kotlin {
            return margins::reindented(text, Language::Kotlin, |it| indentation.to_owned() + it);
        }
        let lines = text.lines().map(|line| match line {
            "" => "\n".to_owned(),
            _ => format!("{indentation}{line}\n"),
        });
        lines.collect()
    }

    fn check_that_lines_can_be_added(&self) -> Result<()> {
        if !self.charset.has_byte_lines() {
            return Err(Failure::usage(
                "the file is in an encoding, such as UTF-16, that a patch cannot add lines to",
                "Save it as UTF-8.",
            ));
        }
        if self.bytes.contains(&b'\r') && !self.bytes.contains(&b'\n') {
            return Err(Failure::usage(
                "the file ends its lines with CR alone, so a patch cannot add lines to it",
                "Save it with LF or CRLF line ends.",
            ));
        }
        Ok(())
    }

    /// The row that the method goes before, and its indentation. Where code shares the last line
    /// of the method that it should follow, it takes the nearest free row between two members.
    pub(super) fn place(&self, addition: &Addition) -> Result<(usize, String)> {
        if let Some(kotlin) = self.kotlin() {
            return kotlin.place(addition);
        }
        let text = self.text();
        let host = self
            .declaration(&addition.host)
            .ok_or_else(|| undeclared(&addition.host))?;
        let members = outline::members(host);
        if let Some(member) = members.iter().find(|it| it.is_error() || it.is_missing()) {
            return Err(broken(&addition.host, member.start_position().row + 1));
        }

        let named = outline::methods(host)
            .into_iter()
            .rfind(|method| Some(outline::name_of(*method, text)) == addition.after.as_deref());
        let anchor = named.or_else(|| outline::tests(host, text).pop());
        let anchor_index = anchor
            .and_then(|anchor| members.iter().position(|member| *member == anchor))
            .unwrap_or(members.len());
        let row = (0..members.len())
            .filter(|index| !members[*index].is_extra())
            .filter_map(|index| Some((index, outline::free_row_after(&members, index)?)))
            .min_by_key(|(index, _)| (*index < anchor_index, index.abs_diff(anchor_index)))
            .map(|(_, row)| row)
            .ok_or_else(|| no_free_row(&addition.host))?;

        let neighbour = anchor
            .into_iter()
            .chain(
                members
                    .iter()
                    .copied()
                    .filter(|it| it.is_named() && !it.is_extra()),
            )
            .find(|member| outline::starts_its_line(*member, text));
        let indentation = match (neighbour, &addition.place) {
            (Some(member), _) => outline::indentation(member, text).to_owned(),
            (None, Place::NewClass { indentation, .. }) => indentation.clone(),
            (None, _) => {
                outline::indentation(host, text).to_owned() + &self.style(&addition.host).indent
            }
        };
        Ok((row, indentation))
    }

    /// Each line goes before the row that it comes with.
    pub(super) fn with_lines(&self, mut lines: Vec<(usize, String)>) -> Vec<u8> {
        lines.sort_by_key(|(row, _)| *row);
        let lines = lines.into_iter().map(|(row, text)| NewLine {
            row,
            text,
            role: Role::Other,
        });
        self.splice(lines.collect(), 0).bytes
    }

    /// The one that most of its lines have.
    pub fn line_end(&self) -> &'static str {
        let count = |end| self.text().matches(end).count();
        match count("\r\n") * 2 > count("\n") {
            true => "\r\n",
            false => "\n",
        }
    }

    fn splice(&self, new_lines: Vec<NewLine>, addition_count: usize) -> Edited {
        let old_lines: Vec<&[u8]> = self.bytes.split_inclusive(|byte| *byte == b'\n').collect();
        let line_end = self.line_end().as_bytes();

        let mut bytes = Vec::new();
        let mut spans: Vec<Option<RangeInclusive<u32>>> = vec![None; addition_count];
        let mut import_lines = Vec::new();
        let mut copied = 0;
        for (inserted, line) in new_lines.into_iter().enumerate() {
            bytes.extend(old_lines[copied..line.row].concat());
            copied = line.row;
            bytes.extend(self.charset.encode(&line.text));
            bytes.extend(line_end);
            let number = (copied + inserted + 1) as u32;
            match line.role {
                Role::Other => {}
                Role::Import(import) => import_lines.push((number, import)),
                Role::Addition(index) => {
                    let first = spans[index].as_ref().map_or(number, |span| *span.start());
                    spans[index] = Some(first..=number);
                }
            }
        }
        bytes.extend(old_lines[copied..].concat());
        Edited {
            text: self.charset.decode(&bytes),
            bytes,
            lines: spans.into_iter().map(|it| it.unwrap_or(0..=0)).collect(),
            import_lines,
        }
    }
}

pub(super) fn undeclared(host: &str) -> anyhow::Error {
    Failure::usage(
        format!("the file does not declare {host}"),
        "If the class was moved or renamed, run caseharden again.",
    )
}

pub(super) fn broken(host: &str, line: usize) -> anyhow::Error {
    Failure::usage(
        format!("{host} has a syntax error near line {line}"),
        "Make the file compile, then try again.",
    )
}

pub(super) fn no_free_row(host: &str) -> anyhow::Error {
    Failure::usage(
        format!("the closing brace of {host} shares its line with code, and no line may change"),
        "Put that brace on a line of its own.",
    )
}
