//! `caseharden-decisions.toml`. People edit and merge it, so it is changed as text, an entry at a
//! time, and every other line stays as it is.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;
use toml::de::DeTable;

use super::{Decisions, Rejection};
use crate::failure::Failure;
use crate::project::read_text_file;
use crate::store::{self, RunFile};

pub const DECISIONS_FILE: &str = "caseharden-decisions.toml";
const VERSION: i64 = 1;
const HEADING: &str = "[[rejected]]";
const INTRODUCTION: &str = "\
# The tests that this team has turned down, so that caseharden offers them to nobody again.
# Commit this file. `caseharden reject` adds to it, and keeps your comments and edits.
";
const CONFLICT_MARKERS: [&str; 3] = ["<<<<<<<", "=======", ">>>>>>>"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Content {
    #[serde(default, rename = "version")]
    _version: u32,
    #[serde(default)]
    rejected: Vec<Rejection>,
}

pub struct DecisionsFile {
    root: PathBuf,
    /// With LF line ends.
    text: String,
    has_crlf: bool,
    /// Each from the start of its heading to the end of its last value.
    entries: Vec<(Rejection, Range<usize>)>,
}

impl DecisionsFile {
    pub fn read(root: &Path) -> Result<Self> {
        let path = root.join(DECISIONS_FILE);
        match path.symlink_metadata() {
            Ok(_) => Self::of(root, &read_text_file(&path)?),
            Err(_) => Self::of(root, ""),
        }
    }

    fn of(root: &Path, text: &str) -> Result<Self> {
        let mut file = Self {
            root: root.to_owned(),
            text: text.replace("\r\n", "\n").replace('\r', "\n"),
            has_crlf: text.contains("\r\n"),
            entries: Vec::new(),
        };
        if file.text.trim().is_empty() {
            file.text = format!("{INTRODUCTION}version = {VERSION}\n");
        } else if !file.text.ends_with('\n') {
            file.text.push('\n');
        }
        file.entries = file.parse()?;
        Ok(file)
    }

    fn parse(&self) -> Result<Vec<(Rejection, Range<usize>)>> {
        let table = DeTable::parse(&self.text).map_err(|error| self.malformed(&error))?;
        let version = table.get_ref().get("version");
        let number = version.and_then(|it| it.get_ref().as_integer()?.as_str().parse::<i64>().ok());
        if let Some((version, number)) = version.zip(number).filter(|(_, it)| *it > VERSION) {
            let cause = format!("it has version {number}, and this caseharden reads {VERSION}");
            return Err(self.refuse(version.span().start, &cause, "Upgrade caseharden."));
        }
        let content: Content = toml::from_str(&self.text).map_err(|it| self.malformed(&it))?;
        let items = (table.get_ref().get("rejected")).and_then(|it| it.get_ref().as_array());
        let mut entries = Vec::new();
        for (rejection, item) in content
            .rejected
            .into_iter()
            .zip(items.into_iter().flatten())
        {
            let values = item.get_ref().as_table().into_iter().flatten();
            let end = values.map(|(_, value)| value.span().end).max();
            let start = item.span().start;
            if rejection.key().is_none() {
                let cause = "the entry has no `mutants`, `code` or `crash`, so it rejects nothing";
                return Err(self.refuse(start, cause, "Restore that line, or delete the entry."));
            }
            entries.push((rejection, start..end.unwrap_or(start)));
        }
        Ok(entries)
    }

    fn malformed(&self, error: &toml::de::Error) -> anyhow::Error {
        let offset = error.span().map_or(0, |span| span.start);
        let line = &self.text[self.line_start(offset)..];
        match CONFLICT_MARKERS.iter().any(|marker| line.starts_with(marker)) {
            true => self.refuse(
                offset,
                "a merge has left a conflict here",
                "Keep the entries of both sides, each under its own [[rejected]], and delete the markers.",
            ),
            false => self.refuse(offset, error.message(), "Mend that line, or restore the file from git."),
        }
    }

    fn refuse(&self, offset: usize, cause: &str, next_step: &str) -> anyhow::Error {
        let line = self.text[..self.line_start(offset)].matches('\n').count() + 1;
        let path = self.root.join(DECISIONS_FILE);
        Failure::usage(format!("{}:{line}: {cause}", path.display()), next_step)
    }

    fn line_start(&self, offset: usize) -> usize {
        let before = &self.text.as_bytes()[..offset.min(self.text.len())];
        before
            .iter()
            .rposition(|it| *it == b'\n')
            .map_or(0, |at| at + 1)
    }

    pub fn rejections(&self) -> impl Iterator<Item = &Rejection> {
        self.entries.iter().map(|(rejection, _)| rejection)
    }

    pub fn decisions(&self) -> Decisions {
        Decisions::new(self.rejections().cloned().collect())
    }

    pub fn add(&mut self, rejection: Rejection) -> Result<()> {
        let entry = format!("{HEADING}\n{}", toml::to_string(&rejection)?);
        let index = self.rejections().position(|it| it.key() > rejection.key());
        let mut expected: Vec<Rejection> = self.rejections().cloned().collect();
        expected.insert(index.unwrap_or(expected.len()), rejection);
        match index {
            Some(index) => {
                let at = self.start_of_comments_above(self.entries[index].1.start);
                self.edit(at..at, &format!("{entry}\n"), &expected)
            }
            None => {
                let (end, space) = (
                    self.text.len(),
                    if self.text.ends_with("\n\n") {
                        ""
                    } else {
                        "\n"
                    },
                );
                self.edit(end..end, &format!("{space}{entry}"), &expected)
            }
        }
    }

    /// Returns the entries that were removed. The comments above them stay.
    pub fn remove(&mut self, is_meant: impl Fn(&Rejection) -> bool) -> Result<Vec<Rejection>> {
        let mut removed = Vec::new();
        while let Some(index) = self.entries.iter().position(|(it, _)| is_meant(it)) {
            let mut expected: Vec<Rejection> = self.rejections().cloned().collect();
            removed.push(expected.remove(index));
            let span = &self.entries[index].1;
            let start = self.line_start(span.start);
            let end = span.end + self.text[span.end..].find('\n').map_or(0, |at| at + 1);
            let leaves_two_blanks = self.text[..start].ends_with("\n\n")
                && self.text[end..].chars().next().is_none_or(|it| it == '\n');
            self.edit(start - usize::from(leaves_two_blanks)..end, "", &expected)?;
        }
        Ok(removed)
    }

    fn start_of_comments_above(&self, offset: usize) -> usize {
        let start = self.line_start(offset);
        let above = self.text[..start].split_inclusive('\n').rev();
        let comments = above.take_while(|line| line.trim_start().starts_with('#'));
        start - comments.map(str::len).sum::<usize>()
    }

    /// TOML has other spellings for the same entries, in which an edit by lines could do harm. So
    /// the result is read back.
    fn edit(&mut self, range: Range<usize>, new: &str, expected: &[Rejection]) -> Result<()> {
        let mut text = self.text.clone();
        text.replace_range(range.clone(), new);
        match Self::of(&self.root, &text) {
            Ok(edited) if edited.rejections().eq(expected) => {
                (self.text, self.entries) = (edited.text, edited.entries);
                Ok(())
            }
            _ => Err(self.refuse(
                range.start,
                "its entries are in a form that cannot be edited line by line",
                "Put each entry under a [[rejected]] of its own.",
            )),
        }
    }

    /// In UTF-8, which is the only encoding that TOML allows.
    pub fn write(&self) -> Result<()> {
        let line_end = if self.has_crlf { "\r\n" } else { "\n" };
        let file = RunFile {
            name: DECISIONS_FILE,
            content: self.text.replace('\n', line_end).into_bytes(),
        };
        store::write_files(&self.root, &[file])
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const EDITED_BY_HAND: &str = "# ours\nversion = 1\n\n# why not\n[[ rejected ]] # m\nby = 'Ann'\n\
        mutants = [\n  'm', # the boundary\n]\n\n# the end\n";

    fn file(text: &str) -> Result<DecisionsFile> {
        DecisionsFile::of(Path::new(""), text)
    }

    fn rejection(mutant: &str, reason: &str) -> Rejection {
        Rejection {
            mutants: vec![mutant.to_owned()],
            id: "new".to_owned(),
            reason: Some(reason.to_owned()),
            ..Rejection::default()
        }
    }

    #[test]
    fn what_would_be_misread_is_refused_by_its_line() {
        for (text, cause) in [
            ("version = 2\nother = 1", ":1: it has version 2"),
            (
                "\n<<<<<<< HEAD\n[[rejected]]\n",
                ":2: a merge has left a conflict",
            ),
            (
                "\n[[rejectd]]\nmutants = ['a']",
                ":2: unknown field `rejectd`",
            ),
            (
                "\n[[rejected]]\nmutant = ['a']",
                ":2: the entry has no `mutants`",
            ),
        ] {
            let refusal = file(text).err().unwrap().to_string();
            assert!(refusal.contains(cause), "{refusal}");
        }
    }

    #[test]
    fn entries_that_share_a_line_are_read_and_not_edited() {
        let mut file = file("rejected = [{mutants = ['a'], id = 'x'}, {mutants = ['b']}]").unwrap();
        assert!(file.decisions().rejects_mutant("b"));
        assert!(file.remove(|it| it.id == "x").is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn entries_go_in_sorted_and_come_out_without_a_trace(
            new in prop::collection::vec(("[a-z]{2}", r#"(\n|\r|#|"|'|\\|é|\[\[rejected\]\]|=======){0,8}"#), 1..5)
        ) {
            let mut file = file(EDITED_BY_HAND).unwrap();
            for (mutant, reason) in &new {
                file.add(rejection(mutant, reason)).unwrap();
            }
            prop_assert!(file.rejections().map(Rejection::key).is_sorted());
            prop_assert!(file.text.contains("# why not\n[[ rejected ]]"));
            prop_assert_eq!(file.remove(|it| it.id == "new").unwrap().len(), new.len());
            prop_assert_eq!(file.text, EDITED_BY_HAND);
        }
    }
}
