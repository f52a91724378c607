//! Tests that somebody wrote, in a file or in a piece of one, and how they become additions.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use anyhow::Result;

use super::code::Code;
use super::declarations::{Declaration, Declarations, Sort};
use super::tokens::{Token, leading_space};
use super::{Addition, Import, Language, Source, escapes, kotlin, margins, source};
use crate::failure::Failure;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WrittenTest {
    /// The binary name of its class. Empty for a bare method.
    pub host: String,
    /// Without backticks, as the JVM has it unless it is `internal`. Empty if the text is cut off before it.
    pub name: String,
    /// With its annotations and the comments that touch it, from column 0, with LF line ends.
    pub text: String,
    /// Those of `text`, counted from 1.
    pub lines: RangeInclusive<u32>,
    /// As [`Addition::fingerprint`] has it.
    pub fingerprint: String,
    /// It has a syntax error, or is cut off.
    pub is_broken: bool,
}

/// Bare methods, imports and methods, or whole classes, any of which may be cut off.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Snippet {
    pub imports: Vec<Import>,
    pub tests: Vec<WrittenTest>,
    /// The names of its fields and of its methods that are no tests.
    pub other_members: Vec<String>,
    /// By their binary names.
    pub declared_types: Vec<String>,
}

impl Snippet {
    pub fn parse(code: &str, language: Language) -> Result<Self> {
        source::check_size(code.len())?;
        let code = match language {
            Language::Java => escapes::resolved(code.to_owned()),
            Language::Kotlin => code.to_owned(),
        };
        let found = Declarations::of(&code, language);
        let tests = found.tests();
        let starts: BTreeSet<usize> = tests.iter().map(|it| it.tokens.start).collect();
        let others = (found.all.iter())
            .filter(|it| matches!(it.sort, Sort::Method | Sort::Field))
            .filter(|it| it.name.is_some() && !starts.contains(&it.tokens.start));
        Ok(Self {
            imports: found.imports(),
            other_members: others.map(|it| found.name_of(it).to_owned()).collect(),
            tests: tests.into_iter().map(|it| found.written(it)).collect(),
            declared_types: found.type_names(),
        })
    }
}

impl Source {
    /// Those of all its classes, in source order.
    pub fn written_tests(&self) -> Vec<WrittenTest> {
        let found = self.declarations();
        let tests = found.tests().into_iter().filter(|it| it.owner.is_some());
        tests.map(|it| found.written(it)).collect()
    }

    /// The binary name of the top-level class that a line, counted from 1, lies in.
    pub fn class_at(&self, line: u32) -> Option<String> {
        let found = self.declarations();
        let holds_it = |it: &&Declaration| {
            let (first, last) = found.with_comments(it);
            it.sort == Sort::Type && (first.row + 1..=last.last_row + 1).contains(&(line as usize))
        };
        found
            .members(None)
            .find(holds_it)
            .map(|it| it.binary_name.clone())
    }

    /// `test` as a method of `host`: indented as this file is, with a number after its name if the
    /// host or `taken_names` has that, and with those of `imports` that it needs and the file can take.
    pub fn addition_for(
        &self,
        host: &str,
        test: &WrittenTest,
        imports: &[Import],
        taken_names: &BTreeSet<String>,
    ) -> Result<Addition> {
        let language = self.language();
        let mut text = margins::in_units_of(&self.style(host).indent, &test.text, language);
        let found = Declarations::of(&text, language);
        let name_at = found.of_sort(Sort::Method).next().and_then(|it| it.name);
        let name_at = name_at.ok_or_else(|| {
            Failure::usage("the test is not a method", "Give a whole test method.")
        })?;
        let own = found.tokens.name(name_at);
        let in_host = self.method_names(host);
        let is_free = |name: &String| !in_host.contains(name) && !taken_names.contains(name);
        let joint = match own {
            _ if own.contains(' ') => " ",
            _ if own.ends_with(|it: char| it.is_ascii_digit()) => "_",
            _ => "",
        };
        let mut name = own.to_owned();
        for number in 2.. {
            if is_free(&name) {
                break;
            }
            name = format!("{own}{joint}{number}");
        }
        let spelling = found.tokens.word(name_at).replace(own, &name);
        let span = found.tokens.code[name_at].span.clone();
        // The JVM's name for an internal function has its module's in it, and a test needs no hiding.
        let mut modifiers = (0..name_at)
            .filter(|at| language == Language::Kotlin && found.tokens.word(*at) == "internal");
        let hiding = modifiers
            .next_back()
            .map(|at| found.tokens.code[at].span.start..found.tokens.code[at + 1].span.start);
        text.replace_range(span, &spelling);
        text.replace_range(hiding.unwrap_or_default(), "");
        Ok(Addition {
            host: host.to_owned(),
            name,
            imports: self.imports_for(&text, imports),
            needs: self.members_used_by(&text),
            text,
            ..Addition::default()
        })
    }
}

impl Declarations<'_> {
    pub(super) fn imports(&self) -> Vec<Import> {
        let tokens = &self.tokens;
        let is_java = tokens.language == Language::Java;
        let imports = self.of_sort(Sort::Import).map(|it| Import {
            name: tokens.dotted_name(it),
            is_static: is_java && tokens.word(it.head + 1) == "static",
        });
        imports.filter(Import::is_well_formed).collect()
    }

    pub(super) fn written(&self, test: &Declaration) -> WrittenTest {
        let tokens = &self.tokens;
        let (first, last) = self.with_comments(test);
        let before = &tokens.text[..first.span.start];
        // The first line of a quoted method may have lost its indentation.
        let end = test.tokens.end - 1;
        let margin = match tokens.word(end) == "}" && tokens.is_first_in_row(end) {
            true if before.is_empty() => tokens.indentation(end),
            _ => leading_space(before.rsplit('\n').next().unwrap_or_default()),
        };
        let text = margins::reindented(
            &tokens.text[first.span.start..last.span.end],
            tokens.language,
            |space| space[margin.len().min(space.len())..].to_owned(),
        );
        let (fingerprint, has_error) = match tokens.language {
            Language::Java => Code::of_method(&text).map_or((String::new(), true), |code| {
                (code.fingerprint().unwrap_or_default(), code.has_error())
            }),
            Language::Kotlin => (kotlin::fingerprint(tokens, test), kotlin::has_error(&text)),
        };
        let is_method = test.sort == Sort::Method && test.body.is_some();
        WrittenTest {
            host: (test.owner).map_or_else(String::new, |it| self.all[it].binary_name.clone()),
            name: self.name_of(test).to_owned(),
            lines: first.row as u32 + 1..=last.last_row as u32 + 1,
            is_broken: has_error || !is_method || !test.is_whole,
            fingerprint,
            text,
        }
    }

    /// Its first and last token, counting the comments that touch it from above or share its last line.
    fn with_comments(&self, declaration: &Declaration) -> (&Token, &Token) {
        let (code, comments) = (&self.tokens.code, &self.tokens.comments);
        let (start, end) = (declaration.tokens.start, declaration.tokens.end);
        let (mut first, mut last) = (&code[start], &code[end - 1]);
        let above = comments.partition_point(|it| it.span.start < first.span.start);
        for comment in comments[..above].iter().rev() {
            let follows_code = start > 0 && code[start - 1].last_row >= comment.row;
            if follows_code || comment.last_row + 1 < first.row {
                break;
            }
            first = comment;
        }
        let below = comments.partition_point(|it| it.span.start < last.span.start);
        for comment in &comments[below..] {
            let follows_code = code
                .get(end)
                .is_some_and(|it| it.span.start < comment.span.start);
            if follows_code || comment.row > last.last_row {
                break;
            }
            last = comment;
        }
        (first, last)
    }
}
