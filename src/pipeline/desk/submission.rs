//! Test methods that somebody wrote, and the verdict on each in the words of `check`.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::bench::Bench;
use super::hosts::{Host, likeliest_test_class};
use crate::failure::Failure;
use crate::gate::{Advice, BuildError, Candidate, Origin};
use crate::mutants::MutantNo;
use crate::project::Project;
use crate::report::{MutantEntry, MutantVerdict, Report};
use crate::syntax::{Addition, Snippet, Source};

const MOST_TESTS: usize = 10;
/// For all the tests of a submission. Clients commonly give up on a call after a minute.
const TIME_ALLOWED: Duration = Duration::from_secs(50);
const MOST_ERRORS: usize = 10;
const LONGEST_MESSAGE: usize = 2000;
const OTHER_SURVIVORS: usize = 5;

const UNNOTICED: &str = "the fault takes effect while the test runs, but the test does not fail \
    for it: assert on a result that it changes";
const UNREACHED: &str = "the test does not run this code, or only with values for which the fault \
    makes no difference";
const OUT_OF_REACH: &str = "the tests of this module cannot reach it";

#[derive(Default)]
pub struct Submission {
    pub code: String,
    pub test_class: Option<String>,
    /// The ids that it aims at.
    pub gaps: Vec<String>,
}

pub struct Judgement {
    pub host: Host,
    pub tests: Vec<Judged>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum TestVerdict {
    #[default]
    DoesNotBuild,
    Fails,
    Flaky,
    AssertsNothing,
    AddsNothing,
    Catches,
    NotJudged,
}

#[derive(Default)]
pub struct Judged {
    pub name: String,
    pub judged_as: String,
    pub verdict: TestVerdict,
    pub reason: String,
    /// Each with its line in the submitted code.
    pub errors: Vec<(Option<usize>, String)>,
    pub failure: Option<String>,
    pub catches: Vec<MutantEntry>,
    pub survivors: Vec<(MutantEntry, &'static str)>,
}

/// Refuses an id that is no gap's, and says what it is instead.
pub fn find_gap<'a>(report: &'a Report, id: &str) -> Result<&'a MutantEntry> {
    let mutants = report.mutants.items.iter();
    let named = mutants.filter(|it| it.id.eq_ignore_ascii_case(id.trim()));
    let cause = match named.min_by_key(|it| !it.is_gap()) {
        Some(gap) if gap.is_gap() => return Ok(gap),
        Some(other) if other.verdict == MutantVerdict::Killed => {
            format!("{} is no gap: the suite catches it", other.id)
        }
        Some(other) => format!("{} is no gap: it is {}", other.id, other.verdict.name()),
        None => format!("no gap has the id {id:.80}"),
    };
    Err(Failure::usage(cause, "Take an id from list_gaps."))
}

impl Submission {
    fn aims<'a>(&self, report: &'a Report) -> Result<Vec<&'a MutantEntry>> {
        self.gaps.iter().map(|id| find_gap(report, id)).collect()
    }

    pub(super) fn host(&self, project: &Project, report: &Report) -> Result<Host> {
        let aim = self.aims(report)?.first().copied();
        let likeliest = || likeliest_test_class(report, aim?);
        let name = (self.test_class.as_deref().or_else(likeliest)).ok_or_else(|| {
            Failure::usage(
                "nothing says which test class the test would go into",
                "Give test_class.",
            )
        })?;
        Host::find(project, name.trim(), aim.map(|it| it.module.as_str()))
    }

    pub(super) fn judge(&self, host: &Host, bench: &mut Bench) -> Result<Judgement> {
        let source = Source::read(&host.file, &bench.lab.module().encoding)?;
        let code = self.code.trim_start_matches('\u{feff}');
        let code = code.replace("\r\n", "\n").replace('\r', "\n");
        let snippet = Snippet::parse(&code, source.language())?;
        if !(1..=MOST_TESTS).contains(&snippet.tests.len()) {
            return Err(Failure::usage(
                format!("the code holds {} test methods", snippet.tests.len()),
                format!(
                    "Give 1 to {MOST_TESTS} whole methods, each marked as a test, as by @Test."
                ),
            ));
        }
        let (aims, helpers) = (self.aims(bench.report)?, source.helpers_in(&code));
        let gaps = Vec::from_iter(bench.gaps.keys().copied());
        let stop = bench.stop.within(TIME_ALLOWED);
        let (mut tests, mut taken) = (Vec::new(), BTreeSet::new());
        for test in &snippet.tests {
            let mut judged = Judged {
                name: test.name.clone(),
                judged_as: test.name.clone(),
                ..Judged::default()
            };
            let addition = match source.addition_for(&host.class, test, &snippet.imports, &taken) {
                Ok(addition) => source.with_helpers(addition, &helpers, &snippet.imports),
                Err(error) => {
                    judged.reason = error.to_string();
                    judged.errors = vec![(Some(*test.lines.start() as usize), error.to_string())];
                    tests.push(judged);
                    continue;
                }
            };
            taken.insert(addition.name.clone());
            judged.judged_as.clone_from(&addition.name);
            let advice = match stop.reason() {
                Some(_) => Advice::CutShort,
                None => {
                    let (elsewhere, compiler) = (&mut bench.elsewhere, &mut bench.compiler);
                    let candidate = candidate(host, addition);
                    (bench.gate).consult(candidate, &gaps, elsewhere, compiler, &stop)?
                }
            };
            (judged.verdict, judged.reason) = verdict(&advice);
            match advice {
                Advice::DoesNotBuild(errors) => {
                    let parts = [test].into_iter().chain(&helpers);
                    let lines = Vec::from_iter(parts.flat_map(|it| it.lines.clone()));
                    let errors = errors.into_iter().take(MOST_ERRORS);
                    judged.errors = errors.map(|it| placed(it, &lines, &code)).collect();
                }
                Advice::Fails(_, Some((exception, message))) => {
                    judged.failure = Some(format!("{exception}: {message:.LONGEST_MESSAGE$}"));
                }
                Advice::Passes {
                    kills, infected, ..
                } => judged.add_faults(&kills, &infected, &aims, bench),
                _ => {}
            }
            tests.push(judged);
        }
        Ok(Judgement {
            host: host.clone(),
            tests,
        })
    }
}

fn candidate(host: &Host, addition: Addition) -> Candidate {
    Candidate {
        file: host.file.clone(),
        addition,
        from: None,
        generator: "mcp",
        changes: Vec::new(),
        contrast: None,
    }
}

fn verdict(advice: &Advice) -> (TestVerdict, String) {
    let (verdict, reason) = match advice {
        Advice::DoesNotBuild(_) => (
            TestVerdict::DoesNotBuild,
            "it does not compile in its class",
        ),
        Advice::Fails(reason, _) => (TestVerdict::Fails, reason.as_str()),
        Advice::Flaky(reason) => (TestVerdict::Flaky, reason.as_str()),
        Advice::CutShort => (
            TestVerdict::NotJudged,
            "the submission's time ran out; submit fewer or quicker tests",
        ),
        Advice::Passes { asserts: false, .. } => (
            TestVerdict::AssertsNothing,
            "it passes, but holds no assertion, verification or expected exception",
        ),
        Advice::Passes { kills, .. } if kills.is_empty() => (
            TestVerdict::AddsNothing,
            "it passes, and catches no fault that the suite misses",
        ),
        Advice::Passes { kills, .. } => {
            let faults = match kills.len() {
                1 => "1 fault".to_owned(),
                many => format!("each of {many} faults"),
            };
            let reason = format!("it passes, and fails on {faults} that the suite misses");
            return (TestVerdict::Catches, reason);
        }
    };
    (verdict, reason.to_owned())
}

/// `lines` are the places in `code` of the lines of the candidate's text.
fn placed(error: BuildError, lines: &[u32], code: &str) -> (Option<usize>, String) {
    let line = match error.origin {
        Origin::Line(index) => lines.get(index).map(|it| *it as usize),
        Origin::Import(import) => {
            let is_it = |line: &str| line.contains("import") && line.contains(&import.name);
            code.lines().position(is_it).map(|it| it + 1)
        }
        Origin::Elsewhere => None,
    };
    (line, format!("{:.LONGEST_MESSAGE$}", error.message))
}

impl Judged {
    fn add_faults(
        &mut self,
        kills: &[MutantNo],
        infected: &BTreeSet<MutantNo>,
        aims: &[&MutantEntry],
        bench: &Bench,
    ) {
        let is_aim = |gap: &MutantEntry| aims.iter().any(|it| it.id == gap.id);
        self.catches = kills.iter().map(|no| bench.gaps[no].clone()).collect();
        self.catches.sort_by_key(|it| !is_aim(it));
        for aim in aims {
            let why = match bench.gaps.iter().find(|(_, it)| it.id == aim.id) {
                Some((no, _)) if kills.contains(no) => continue,
                Some((no, _)) if infected.contains(no) => UNNOTICED,
                Some(_) => UNREACHED,
                None => OUT_OF_REACH,
            };
            self.survivors.push(((*aim).clone(), why));
        }
        let unnoticed = infected.iter().filter(|no| !kills.contains(no));
        let unnoticed = unnoticed.filter_map(|no| bench.gaps.get(no).copied());
        let mut others = Vec::from_iter(unnoticed.filter(|it| !is_aim(it)));
        // Code that few other tests run is most likely what this one is about.
        others.sort_by_key(|it| it.tests_covering);
        let others = others.into_iter().take(OTHER_SURVIVORS);
        (self.survivors).extend(others.map(|it| (it.clone(), UNNOTICED)));
    }
}
