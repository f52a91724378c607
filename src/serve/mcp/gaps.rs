//! The tools `list_gaps` and `show_gap`.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tools::{Call, Wait};
use crate::bytecode::signature_label;
use crate::failure::Failure;
use crate::patterns::Patterns;
use crate::pipeline::desk::{Basis, Desk, Host, Outlook, Status, find_gap, likeliest_test_class};
use crate::project::has_extension;
use crate::report::{Decisions, Diff, MutantEntry, Report, relative_path};
use crate::syntax::decode;

const USUAL_PAGE: usize = 10;
const LARGEST_PAGE: usize = 50;
const TESTS_LISTED: usize = 3;
const TESTS_SHOWN: usize = 30;
const USUAL_CONTEXT: usize = 15;
const MOST_CONTEXT: usize = 200;
const LONGEST_FILTER: usize = 500;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListGaps {
    /// Only the gaps of this Class or Class#method, by simple or qualified name, with * and ?.
    class: Option<String>,
    /// The next_cursor of the page before, which must have had the same filter.
    cursor: Option<String>,
    /// Gaps per page: 10 by default, and at most 50.
    limit: Option<usize>,
    #[serde(default)]
    wait_seconds: Wait,
}

#[derive(Serialize, JsonSchema)]
pub struct Page {
    status: Status,
    /// There if the gaps are not those of the sources as they are now.
    #[serde(skip_serializing_if = "Option::is_none")]
    caveat: Option<String>,
    /// On all pages.
    total: usize,
    gaps: Vec<Gap>,
    /// Null on the last page.
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Gap {
    #[serde(flatten)]
    fault: Fault,
    module: String,
    /// `survived`: tests run this code and miss the fault. `uncovered`: no test runs it.
    verdict: &'static str,
    tests_covering: usize,
    /// The first few of those, as Class#method.
    covering_tests: Vec<String>,
    /// Where a test for it most likely belongs.
    test_class: Option<String>,
    /// That class's source, once the project is loaded.
    test_file: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Fault {
    id: String,
    file: String,
    line: u32,
    method: String,
    description: String,
    diff: Option<Diff>,
}

impl Fault {
    pub fn of(mutant: &MutantEntry) -> Self {
        Self {
            id: mutant.id.clone(),
            file: mutant.file.clone(),
            line: line_of(mutant),
            method: signature_label(&mutant.class, &mutant.method, &mutant.descriptor),
            description: mutant.description.clone(),
            diff: mutant.diff.clone(),
        }
    }
}

fn line_of(mutant: &MutantEntry) -> u32 {
    mutant.diff.as_ref().map_or(mutant.line, |it| it.line)
}

impl Gap {
    fn of(gap: &MutantEntry, report: &Report, outlook: &Outlook, most_tests: usize) -> Self {
        let test_class = likeliest_test_class(report, gap);
        let tests = report.reach.tests_covering(gap).into_iter();
        let tests = tests.map(|it| (Some(it.class.as_str()) != test_class, &it.class, &it.method));
        let tests = BTreeSet::from_iter(tests).into_iter().take(most_tests);
        let test_file = (outlook.project.as_ref().zip(test_class)).and_then(|(project, class)| {
            let host = Host::find(project, class, Some(&gap.module)).ok()?;
            Some(relative_path(&project.root, &host.file))
        });
        Self {
            fault: Fault::of(gap),
            module: gap.module.clone(),
            verdict: gap.verdict.name(),
            tests_covering: gap.tests_covering,
            covering_tests: (tests.map(|(_, class, method)| format!("{class}#{method}"))).collect(),
            test_class: test_class.map(str::to_owned),
            test_file,
        }
    }
}

fn caveat(outlook: &Outlook) -> Option<String> {
    Some(match (&outlook.report, outlook.basis) {
        (None, _) => "No gap is known yet. See the status, and pass wait_seconds.".to_owned(),
        (_, Basis::Current) => return None,
        (_, Basis::BeforeAnEdit) => "Files have changed, and this is from before.".to_owned(),
        (Some(report), Basis::StoredRun) => format!(
            "This is from the stored run {}, and may be out of date.",
            report.run.id
        ),
    })
}

impl Call for ListGaps {
    const NAME: &str = "list_gaps";
    const DESCRIPTION: &str = "Pages through the gaps, worst first. A gap is a small fault \
        (a mutant) that could be made in the main code without any test failing. Each comes with \
        its id, its line before and after the fault, the tests that run past it, and the test class \
        where a new test belongs. Faults that the team has rejected are left out.";
    type Answer = Page;

    fn answer(self, desk: &Desk) -> Result<Page> {
        if (self.class.as_ref()).is_some_and(|it| it.len() > LONGEST_FILTER) {
            let next_step = format!("Give at most {LONGEST_FILTER} bytes.");
            return Err(Failure::usage("`class` is too long", next_step));
        }
        let filter = Patterns::parse("class", self.class.as_slice())?;
        let outlook = desk.outlook(self.wait_seconds.into());
        let nothing = Report::default();
        let report = outlook.report.as_deref().unwrap_or(&nothing);
        let is_wanted = |it: &MutantEntry| filter.admit(&it.class, &it.method);
        if let (Some(class), Basis::Current) = (&self.class, outlook.basis)
            && !report.mutants.items.iter().any(is_wanted)
        {
            return Err(Failure::usage(
                format!("{class} matches no main code that has a mutant"),
                "Give a main class's name, such as Account or shop.Account#withdraw.",
            ));
        }
        let decisions = Decisions::read(desk.root())?;
        let mut gaps = report.worst_gaps();
        gaps.retain(|it| is_wanted(it) && !decisions.rejects_mutant(&it.id));

        let edition = edition_of(&gaps);
        let start = match &self.cursor {
            Some(cursor) => position(cursor, &edition)?.min(gaps.len()),
            None => 0,
        };
        let size = self.limit.unwrap_or(USUAL_PAGE).clamp(1, LARGEST_PAGE);
        let end = gaps.len().min(start + size);
        Ok(Page {
            caveat: caveat(&outlook),
            total: gaps.len(),
            gaps: (gaps[start..end].iter())
                .map(|it| Gap::of(it, report, &outlook, TESTS_LISTED))
                .collect(),
            next_cursor: (end < gaps.len()).then(|| format!("{edition}-{end}")),
            status: outlook.status.clone(),
        })
    }
}

/// A cursor holds only in the list that it came from, or it would skip gaps unseen.
fn edition_of(gaps: &[&MutantEntry]) -> String {
    let ids = String::from_iter(gaps.iter().map(|it| it.id.as_str()));
    blake3::hash(ids.as_bytes()).to_hex()[..8].to_owned()
}

fn position(cursor: &str, edition: &str) -> Result<usize> {
    let parts = cursor.split_once('-').filter(|it| it.0 == edition);
    parts.and_then(|it| it.1.parse().ok()).ok_or_else(|| {
        Failure::usage(
            "the cursor is not from this list: the gaps or the filter have changed",
            "Start again without a cursor.",
        )
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ShowGap {
    /// A gap's id from list_gaps.
    id: String,
    /// Lines of source on either side of the fault: 15 by default, and at most 200.
    context_lines: Option<usize>,
    #[serde(default)]
    wait_seconds: Wait,
}

#[derive(Serialize, JsonSchema)]
pub struct Shown {
    status: Status,
    /// There if the gap is not from the sources as they are now.
    #[serde(skip_serializing_if = "Option::is_none")]
    caveat: Option<String>,
    /// Null while no gap is known.
    gap: Option<Gap>,
    /// Numbered lines of the file as it is now, with `>` before the fault's. Null without a source.
    source: Option<String>,
}

impl Call for ShowGap {
    const NAME: &str = "show_gap";
    const DESCRIPTION: &str = "Shows one gap with the source around it, and up to 30 of the tests \
        that run past it. A test catches the gap if it passes on the code as it is, and fails once \
        the line reads as in diff.after.";
    type Answer = Shown;

    fn answer(self, desk: &Desk) -> Result<Shown> {
        let outlook = desk.outlook(self.wait_seconds.into());
        let mut shown = Shown {
            status: outlook.status.clone(),
            caveat: caveat(&outlook),
            gap: None,
            source: None,
        };
        if let Some(report) = &outlook.report {
            let gap = find_gap(report, &self.id)?;
            let around = self.context_lines.unwrap_or(USUAL_CONTEXT);
            shown.source = excerpt(desk.root(), report, gap, around.min(MOST_CONTEXT));
            shown.gap = Some(Gap::of(gap, report, &outlook, TESTS_SHOWN));
        }
        Ok(shown)
    }
}

/// A stored report may come from anywhere, so only sources inside the project are read.
fn excerpt(root: &Path, report: &Report, gap: &MutantEntry, around: usize) -> Option<String> {
    let file = dunce::canonicalize(root.join(&gap.file)).ok()?;
    let is_source = (["java", "kt", "groovy", "scala"].iter()).any(|it| has_extension(&file, it));
    if !is_source || !file.starts_with(root) {
        return None;
    }
    let module = report.reach.module_of(gap);
    let encoding = module.map_or("UTF-8", |it| &it.encoding);
    let bytes = std::fs::read(file).ok()?;
    let text = decode(&bytes, encoding).ok()?;
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let at = line_of(gap) as usize;
    let near = (1_usize..).zip(text.lines());
    let near = near.filter(|(number, _)| number.abs_diff(at) <= around);
    let lines = near.map(|(number, line)| {
        let mark = if number == at { '>' } else { ' ' };
        format!("{mark}{number:5}  {line:.1000}\n")
    });
    Some(lines.collect())
}
