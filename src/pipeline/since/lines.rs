//! Which lines of a source file an edit touches.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

use diffy::{DiffOptions, Line};

use crate::mutants::SILENCING_MARKER;

/// Two versions of a source file. Lines count from 1, in the new one.
pub struct Edit {
    /// Without indentation. A line with no code is empty.
    lines: Vec<String>,
    /// Whether semicolons and braces end its statements.
    is_java: bool,
    /// The lines of the statements that were changed, and of those next to a deletion.
    pub touched: BTreeSet<u32>,
    pub added: Vec<String>,
    pub removed: Vec<String>,
    pub old_code: String,
}

impl Edit {
    /// Indentation, line ends, blank lines, imports and comments that silence nothing make no difference.
    pub fn between(old: &str, new: &str, is_java: bool) -> Self {
        let lines = code_lines(new);
        let numbers = (1..).zip(&lines).filter(|(_, line)| !line.is_empty());
        let numbers: Vec<u32> = numbers.map(|(number, _)| number).collect();
        let (old_code, new_code) = (joined(&code_lines(old)), joined(&lines));
        let patch = DiffOptions::new()
            .set_context_len(0)
            .create_patch(&old_code, &new_code);

        let code: Vec<&str> = new_code.lines().collect();
        let (mut added, mut removed, mut positions) = (Vec::new(), Vec::new(), Vec::new());
        for hunk in patch.hunks() {
            // A range with no lines starts at the line before it.
            let range = hunk.new_range();
            match range.is_empty() {
                true => positions.extend([range.start(), range.start() + 1]),
                false if hunk.old_range().is_empty() => {
                    positions.extend(aligned(range.start()..range.end(), &code))
                }
                false => positions.extend(range.start()..range.end()),
            }
            for line in hunk.lines() {
                match line {
                    Line::Insert(text) => added.push((*text).to_owned()),
                    Line::Delete(text) => removed.push((*text).to_owned()),
                    Line::Context(_) => {}
                }
            }
        }
        let mut edit = Self {
            lines,
            is_java,
            touched: BTreeSet::new(),
            added,
            removed,
            old_code,
        };
        for &number in positions
            .iter()
            .filter_map(|it| numbers.get(it.checked_sub(1)?))
        {
            if !edit.touched.contains(&number) {
                let statement = edit
                    .statement_at(number)
                    .filter(|it| !edit.line(*it).is_empty());
                edit.touched.extend(statement.collect::<Vec<_>>());
            }
        }
        edit
    }

    /// The constants whose declarations were touched. Compilers copy their values to where they are used.
    pub fn constants(&self) -> impl Iterator<Item = &str> {
        self.touched.iter().filter_map(|&number| {
            let (declaration, _) = self.line(number).split_once('=')?;
            let has = |modifier| words(declaration).any(|word| word == modifier);
            words(declaration.split(':').next()?)
                .last()
                .filter(|_| has("const") || (has("static") && has("final")))
        })
    }

    /// From the annotations of a method to its last line, given the lines that its code is on.
    pub fn with_heading(&self, body: RangeInclusive<u32>) -> RangeInclusive<u32> {
        let first = *self.statement_at(*body.start()).start();
        let mut earlier = (1..first).rev().filter(|it| !self.line(*it).is_empty());
        // A declaration with no value has no code, and may stand before the first line that has.
        let opening = match self.line(first).starts_with('@') || self.line(first).ends_with('}') {
            true => None,
            false => earlier.find(|it| self.line(*it).ends_with(['{', '}'])),
        };
        let start = opening.filter(|it| self.line(*it).ends_with('{'));
        start.map_or(first, |it| *self.statement_at(it).start())
            ..=*self.statement_at(*body.end()).end()
    }

    /// A compiler files a statement's instructions under few of its lines, so it counts as a whole.
    fn statement_at(&self, number: u32) -> RangeInclusive<u32> {
        let ends_one =
            |number: &u32| !self.is_java || self.line(*number).ends_with([';', '{', '}', ':']);
        let before = (1..number).rev().find(ends_one).unwrap_or(0);
        let first = (before + 1..number).find(|it| !self.line(*it).is_empty());
        let last = (number..=self.lines.len() as u32).find(ends_one);
        first.unwrap_or(number)..=last.unwrap_or(number)
    }

    fn line(&self, number: u32) -> &str {
        let index = (number as usize).wrapping_sub(1);
        self.lines.get(index).map_or("", String::as_str)
    }
}

/// Methods begin and end alike, so a diff may give a new one its neighbour's annotation or closing
/// brace. This moves the inserted lines, which count from 1, back onto the method itself.
fn aligned(mut inserted: Range<usize>, code: &[&str]) -> Range<usize> {
    let line = |number: usize| {
        code.get(number.wrapping_sub(1))
            .copied()
            .unwrap_or_default()
    };
    while line(inserted.start) == "}" && line(inserted.end) == "}" {
        inserted = inserted.start + 1..inserted.end + 1;
    }
    while line(inserted.end - 1).starts_with('@')
        && line(inserted.end - 1) == line(inserted.start - 1)
    {
        inserted = inserted.start - 1..inserted.end - 1;
    }
    inserted
}

pub fn words(code: &str) -> impl Iterator<Item = &str> {
    let words = code.split(|it: char| !it.is_alphanumeric() && it != '_');
    words.filter(|word| !word.is_empty())
}

fn code_lines(text: &str) -> Vec<String> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut is_in_comment = false;
    let code = text.lines().map(|line| {
        let mut code = line.trim();
        if is_in_comment || code.starts_with("/*") {
            let rest = code.split_once("*/").map(|(_, rest)| rest.trim());
            is_in_comment = rest.is_none();
            code = rest.unwrap_or_default();
        }
        // Slashes before a quote may stand in a string, and are kept.
        let after_quotes = code
            .rfind('"')
            .filter(|_| !code.starts_with("//"))
            .unwrap_or(0);
        let end = code[after_quotes..]
            .find("//")
            .map_or(code.len(), |at| after_quotes + at);
        match code.starts_with("import ") || code.starts_with("package ") {
            true => String::new(),
            // It goes in front, since the end of a line tells where its statement ends.
            false if code[end..].contains(SILENCING_MARKER) => {
                format!("{} {}", &code[end..], code[..end].trim_end())
            }
            false => code[..end].trim_end().to_owned(),
        }
    });
    code.collect()
}

fn joined(lines: &[String]) -> String {
    let code = lines.iter().filter(|line| !line.is_empty());
    code.flat_map(|line| [line, "\n"]).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const OLD: &str = "int f() {\n  a();\n  // why\n  b();\n  return g(1,\n    2);\n}\n";

    fn touched(new: &str) -> Vec<u32> {
        Vec::from_iter(Edit::between(OLD, new, true).touched)
    }

    #[test]
    fn layout_and_comments_touch_nothing() {
        let commented = OLD.replace("a();", "a(); // first\n/* and\n * then */");
        for new in [
            OLD.replace('\n', "\r\n"),
            OLD.replace("  ", "\t"),
            commented,
        ] {
            assert_eq!(touched(&new), [0; 0], "{new}");
        }
    }

    #[test]
    fn a_change_touches_its_statement_and_a_deletion_its_neighbours() {
        assert_eq!(touched(&OLD.replace("b()", "c()")), [4]);
        assert_eq!(touched(&OLD.replace("2)", "3)")), [5, 6]);
        assert_eq!(touched(&OLD.replace("  a();\n", "")), [1, 3]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn only_lines_that_exist_are_touched(old in "[aé;{}/*\" \n]{0,40}", new in "[aé;{}/*\" \n]{0,40}") {
            let edit = Edit::between(&old, &new, true);
            prop_assert!(edit.touched.iter().all(|it| (1..=new.lines().count()).contains(&(*it as usize))));
            prop_assert!(Edit::between(&new, &new, true).touched.is_empty());
        }
    }
}
