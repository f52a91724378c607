//! A source file as the editor has it, which may differ from the one that a run saw.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::findings::Gap;
use crate::report::Proposal;
use crate::syntax::{Language, Presence, Source, WrittenTest};

pub struct Document {
    /// As the editor spells it.
    pub uri: String,
    text: String,
    source: Source,
    pub tests: Vec<WrittenTest>,
}

impl Document {
    pub fn new(uri: &str, file: &str, text: &str) -> Result<Self> {
        let source = Source::parse_as(text.into(), "UTF-8", Language::of(Path::new(file)))?;
        Ok(Self {
            uri: uri.to_owned(),
            text: text.to_owned(),
            tests: source.written_tests(),
            source,
        })
    }

    /// Rows count from 0, as in the protocol.
    pub fn class_at(&self, row: u32) -> Option<String> {
        self.source.class_at(row.saturating_add(1))
    }

    pub fn test_at(&self, row: u32) -> Option<&WrittenTest> {
        self.tests
            .iter()
            .find(|it| it.lines.contains(&row.saturating_add(1)))
    }

    /// The nearest row that still has the gap's code. None if that has been edited.
    pub fn row_of(&self, gap: &Gap) -> Option<u32> {
        let recorded = gap.remark.line - 1;
        let rows = (0..).zip(self.text.lines());
        let fitting = rows.filter(|(row, line)| {
            gap.code
                .as_ref()
                .map_or(*row == recorded, |code| line.trim() == code)
        });
        fitting
            .map(|it| it.0)
            .min_by_key(|row: &u32| row.abs_diff(recorded))
    }

    /// That of the test which it came from or follows, or else of its class.
    pub fn row_for(&self, proposal: &Proposal) -> u32 {
        let addition = &proposal.addition;
        let is_its_parent = |it: &&WrittenTest| {
            it.host == addition.host
                && [&proposal.from, &addition.after]
                    .iter()
                    .any(|name| name.as_ref() == Some(&it.name))
        };
        let (first, name) = match self.tests.iter().find(is_its_parent) {
            Some(test) => (*test.lines.start() - 1, format!("{}(", test.name)),
            None => (0, format!("class {}", addition.host_parts().1)),
        };
        let mut rows = (0..).zip(self.text.lines()).skip(first as usize);
        rows.find(|it| it.1.contains(&name))
            .map_or(first, |it| it.0)
    }

    pub fn holds(&self, proposal: &Proposal) -> bool {
        self.source
            .presence(&proposal.addition)
            .is_ok_and(|it| it == Presence::Present)
    }

    /// The code on a row, without its margins.
    pub fn range(&self, row: u32) -> Value {
        let line = self
            .text
            .lines()
            .nth(row as usize)
            .unwrap_or_default()
            .trim_end();
        let end = line.encode_utf16().count();
        let start = end - line.trim_start().encode_utf16().count();
        json!({ "start": { "line": row, "character": start }, "end": { "line": row, "character": end } })
    }

    /// The one edit that adds a proposal.
    pub fn edit_for(&self, proposal: &Proposal) -> Result<Value> {
        let addition = &proposal.addition;
        anyhow::ensure!(
            self.source.presence(addition)? == Presence::Absent,
            "the class has a method of that name"
        );
        if let Some(member) = self.source.lacks(addition) {
            anyhow::bail!("it uses `{member}`, which the file no longer has");
        }
        let edited = String::from_utf8(self.source.with(&[addition])?.bytes)?;
        let (old, new) = (
            Vec::from_iter(self.text.split_inclusive('\n')),
            Vec::from_iter(edited.split_inclusive('\n')),
        );
        let same_start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        let ends = old[same_start..]
            .iter()
            .rev()
            .zip(new[same_start..].iter().rev());
        let same_end = ends.take_while(|(a, b)| a == b).count();
        let at = |row: usize| json!({ "line": row, "character": 0 });
        Ok(json!({
            "range": { "start": at(same_start), "end": at(old.len() - same_end) },
            "newText": new[same_start..new.len() - same_end].concat(),
        }))
    }
}
