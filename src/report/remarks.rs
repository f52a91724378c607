//! What a run has to say about places in the sources, for the formats that point at lines.

use super::{CheckedTest, Finding, MutantEntry, MutantVerdict, Report, SuspectEntry};
use crate::bytecode::simple_name;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Error,
    Warning,
    Note,
}

#[derive(PartialEq, Eq)]
pub struct Rule {
    pub id: &'static str,
    pub title: &'static str,
    pub level: Level,
}

const fn rule(id: &'static str, level: Level, title: &'static str) -> Rule {
    Rule { id, title, level }
}

pub const SURVIVED: Rule = rule(
    "survived",
    Level::Warning,
    "The tests run this fault and miss it",
);
pub const UNCOVERED: Rule = rule("uncovered", Level::Note, "No test runs this fault");
const SUSPECT: Rule = rule("suspect", Level::Warning, "An input crashes this code");
const LOST_KILL: Rule = rule(
    "lost-kill",
    Level::Error,
    "The tests caught this fault, and no longer do",
);
const BROKEN_TEST: Rule = rule(
    "broken-test",
    Level::Error,
    "This test does not build, fails or is flaky",
);
const IDLE_TEST: Rule = rule(
    "idle-test",
    Level::Warning,
    "This test asserts nothing or adds nothing",
);
pub const RULES: [&Rule; 6] = [
    &SURVIVED,
    &UNCOVERED,
    &SUSPECT,
    &LOST_KILL,
    &BROKEN_TEST,
    &IDLE_TEST,
];

pub struct Remark {
    pub rule: &'static Rule,
    /// The same in every run, wherever the line has moved.
    pub id: String,
    /// From the project's root, with forward slashes.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// Plain text, of one line or several.
    pub text: String,
}

impl Report {
    /// The worst first.
    pub fn remarks(&self) -> Vec<Remark> {
        let mut remarks = Vec::new();
        if let Some(check) = &self.check {
            remarks.extend(check.tests.iter().filter_map(of_a_test));
            remarks.extend(check.lost_kills.iter().map(|it| Remark {
                rule: &LOST_KILL,
                text: format!(
                    "{}\nIt was caught by {}.",
                    it.mutant.fault(),
                    it.killed_by.join(", ")
                ),
                ..self.of_a_gap(&it.mutant)
            }));
            let is_lost =
                |it: &MutantEntry| check.lost_kills.iter().any(|lost| lost.mutant.id == it.id);
            remarks.extend(
                check
                    .survivors
                    .iter()
                    .filter(|it| !is_lost(it))
                    .map(|it| self.of_a_gap(it)),
            );
        }
        remarks.extend(self.suspects.iter().map(|it| self.of_a_suspect(it)));
        remarks.extend(self.worst_gaps().into_iter().map(|it| self.of_a_gap(it)));
        remarks
    }

    pub fn of_a_gap(&self, gap: &MutantEntry) -> Remark {
        let catcher = self.catcher(gap);
        let cure =
            catcher.map(|it| format!("\nProposal {}, {}, catches it.", it.id, it.test_name()));
        Remark {
            rule: match gap.verdict {
                MutantVerdict::Uncovered => &UNCOVERED,
                _ => &SURVIVED,
            },
            id: format!("{}:{}", gap.module, gap.id),
            file: gap.file.clone(),
            line: gap.source_line().max(1),
            text: gap.fault() + &cure.unwrap_or_default(),
        }
    }

    /// At the frame that threw, if the report knows that class's file, and else at the test's.
    fn of_a_suspect(&self, suspect: &SuspectEntry) -> Remark {
        let frame = suspect
            .site
            .rsplit(' ')
            .next()
            .and_then(|it| it.split_once('('));
        let place = frame.and_then(|(method, place)| {
            let (class, line) = (method.rsplit_once('.')?.0, place.rsplit_once(':')?.1);
            let neighbour = self.mutants.items.iter().find(|it| it.class == class)?;
            Some((
                neighbour.file.clone(),
                line.trim_end_matches(')').parse::<u32>().ok()?,
            ))
        });
        let (file, line) = place.unwrap_or((suspect.file.clone(), 1));
        let SuspectEntry {
            id,
            exception,
            site,
            ..
        } = suspect;
        Remark {
            rule: &SUSPECT,
            id: id.clone(),
            file,
            line: line.max(1),
            text: format!("{exception} at {site}\nSuspect {id} has a test that shows it."),
        }
    }
}

pub(super) fn of_a_test(test: &CheckedTest) -> Option<Remark> {
    let rule = match test.verdict? {
        Finding::DoesNotBuild | Finding::Fails | Finding::Flaky => &BROKEN_TEST,
        Finding::AssertsNothing | Finding::AddsNothing => &IDLE_TEST,
        _ => return None,
    };
    let (name, verdict) = (
        format!("{}.{}", simple_name(&test.class), test.method),
        test.verdict?.name(),
    );
    let reason = test.reason.as_ref().map(|it| format!("\n{it}"));
    Some(Remark {
        rule,
        id: format!("{}#{}", test.class, test.method),
        file: test.file.clone(),
        line: test.line.max(1),
        text: format!("{name}: {verdict}{}", reason.unwrap_or_default()),
    })
}

impl MutantEntry {
    /// The line of its diff, which may be another than the compiler recorded.
    pub fn source_line(&self) -> u32 {
        self.diff.as_ref().map_or(self.line, |it| it.line)
    }

    /// Its description, and its two lines of a diff.
    pub fn fault(&self) -> String {
        let diff = self
            .diff
            .as_ref()
            .map(|it| format!("\n- {}\n+ {}", it.before, it.after));
        self.description.clone() + diff.unwrap_or_default().trim_end()
    }
}
