//! The Stryker project's report, which its viewer and dashboard read.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::Result;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::{ModuleReach, MutantEntry, MutantVerdict, Report};
use crate::events::Events;
use crate::syntax;

pub const STRYKER_FILE: &str = "mutation-report.json";
const MAX_SOURCE_BYTES: u64 = 16 << 20;
/// The scores from which the viewer shows green and yellow: Stryker's own defaults.
const THRESHOLDS: (u32, u32) = (80, 60);
const LANGUAGES: [(&str, &str); 4] = [
    (".java", "java"),
    (".kt", "kotlin"),
    (".groovy", "groovy"),
    (".scala", "scala"),
];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Document<'a> {
    schema_version: &'static str,
    thresholds: Value,
    framework: Value,
    files: BTreeMap<&'a str, File<'a>>,
    test_files: BTreeMap<&'a str, TestFile>,
}

#[derive(Serialize)]
struct File<'a> {
    language: &'static str,
    source: String,
    mutants: Vec<Mutant<'a>>,
}

#[derive(Default, Serialize)]
struct TestFile {
    tests: Vec<Value>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Mutant<'a> {
    id: &'a str,
    mutator_name: &'a str,
    description: &'a str,
    location: Location,
    #[serde(skip_serializing_if = "Option::is_none")]
    replacement: Option<&'a str>,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    status_reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    covered_by: Option<Covering<'a>>,
    killed_by: Vec<String>,
    tests_completed: u32,
}

#[derive(Serialize)]
struct Location {
    start: Position,
    end: Position,
}

#[derive(Serialize)]
struct Position {
    line: usize,
    column: usize,
}

/// A module's tests are numbered from `first_id`.
struct Suite<'a> {
    reach: &'a ModuleReach,
    first_id: usize,
    ids: BTreeMap<&'a str, usize>,
}

/// Spelt out only as it is written, since there may be millions of pairs.
struct Covering<'a>(&'a Suite<'a>, &'a str);

impl Serialize for Covering<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(suite, mutant) = self;
        let tests = suite.reach.covering(mutant);
        serializer.collect_seq(tests.map(|index| (suite.first_id + index).to_string()))
    }
}

impl Report {
    /// The format embeds the sources, which are read from below `root` as they are now.
    pub fn to_stryker(&self, root: &Path, events: &Events) -> Result<Vec<u8>> {
        let (mut suites, mut test_files) = (BTreeMap::new(), BTreeMap::<&str, TestFile>::new());
        let mut first_id = 0;
        for reach in &self.reach.modules {
            let mut ids = BTreeMap::new();
            for (id, test) in (first_id..).zip(&reach.tests) {
                ids.insert(test.pit_name.as_str(), id);
                let tests = &mut test_files.entry(&test.class).or_default().tests;
                tests.push(json!({ "id": id.to_string(), "name": test.method }));
            }
            suites.insert(
                &reach.module,
                Suite {
                    reach,
                    first_id,
                    ids,
                },
            );
            first_id += reach.tests.len();
        }

        let mut by_file: BTreeMap<&str, Vec<&MutantEntry>> = BTreeMap::new();
        for entry in &self.mutants.items {
            by_file.entry(&entry.file).or_default().push(entry);
        }
        let (mut files, mut outdated) = (BTreeMap::new(), Vec::new());
        for (name, entries) in by_file {
            let language = LANGUAGES.iter().find(|(ending, _)| name.ends_with(ending));
            let encoding =
                (suites.get(&entries[0].module)).map_or("UTF-8", |it| &it.reach.encoding);
            // The report may come from elsewhere, and must not make us publish just any file.
            let source = language.and_then(|_| read_source(&root.join(name), encoding));
            let lines: Vec<&str> = source.iter().flat_map(|it| it.lines()).collect();
            if source.is_none() || !entries.iter().all(|it| is_still_in(it, &lines)) {
                outdated.push(name);
            }
            let mutants = entries
                .iter()
                .map(|it| mutant(it, &lines, suites.get(&it.module)));
            let file = File {
                language: language.map_or("text", |(_, language)| language),
                mutants: mutants.collect(),
                source: source.unwrap_or_default(),
            };
            files.insert(name, file);
        }
        if let Some(first) = outdated.first() {
            events.warn(format!(
                "sources are missing or have changed since the run, so their mutants will be misplaced: {first} ({} in all)",
                outdated.len()
            ));
        }
        let document = Document {
            schema_version: "2",
            thresholds: json!({ "high": THRESHOLDS.0, "low": THRESHOLDS.1 }),
            framework: json!({ "name": "caseharden", "version": self.run.caseharden_version }),
            files,
            test_files,
        };
        super::json::to_bytes(&document, 0)
    }
}

fn read_source(path: &Path, encoding: &str) -> Option<String> {
    let file = fs::symlink_metadata(path).ok();
    file.filter(|it| it.is_file() && it.len() <= MAX_SOURCE_BYTES)?;
    let text = syntax::decode(&fs::read(path).ok()?, encoding).ok()?;
    Some(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Its line's number and text.
fn line_of<'a>(entry: &MutantEntry, lines: &[&'a str]) -> (usize, &'a str) {
    let number = entry.diff.as_ref().map_or(entry.line, |it| it.line).max(1) as usize;
    (number, lines.get(number - 1).copied().unwrap_or_default())
}

fn is_still_in(entry: &MutantEntry, lines: &[&str]) -> bool {
    let (_, text) = line_of(entry, lines);
    entry
        .diff
        .as_ref()
        .is_none_or(|diff| diff.before == text.trim())
}

/// A mutant spans the code of its line, and its replacement is that line with the fault in it.
fn mutant<'a>(entry: &'a MutantEntry, lines: &[&str], suite: Option<&'a Suite<'a>>) -> Mutant<'a> {
    let (line, text) = line_of(entry, lines);
    // The viewer counts as JavaScript does.
    let after = |text: &str| Position {
        line,
        column: text.encode_utf16().count() + 1,
    };
    let indent = &text[..text.len() - text.trim_start().len()];
    let killer = entry.killed_by.as_ref();
    let failure = killer.and_then(|it| it.failure.as_ref());
    let (status, reason) = match entry.verdict {
        MutantVerdict::Killed => ("Killed", failure.map(|it| it.headline())),
        MutantVerdict::TimedOut => ("Timeout", None),
        MutantVerdict::Survived => ("Survived", None),
        MutantVerdict::Uncovered => ("NoCoverage", None),
        MutantVerdict::Silenced => ("Ignored", entry.silence_reason.clone()),
        MutantVerdict::Unjudged => (
            "Ignored",
            Some("only tests that were set aside may reach it".to_owned()),
        ),
        MutantVerdict::NotRun => ("Pending", None),
    };
    let killer = killer
        .zip(suite)
        .and_then(|(it, suite)| suite.ids.get(&*it.pit_name));
    Mutant {
        id: &entry.id,
        mutator_name: &entry.operator,
        description: &entry.description,
        location: Location {
            start: after(indent),
            end: after(text.trim_end()),
        },
        replacement: entry.diff.as_ref().map(|diff| diff.after.as_str()),
        status,
        status_reason: reason,
        covered_by: suite.map(|suite| Covering(suite, &entry.id)),
        killed_by: killer.iter().map(|id| id.to_string()).collect(),
        tests_completed: entry.tests_run,
    }
}
