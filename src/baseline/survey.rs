//! Runs one class of the suite twice in a fresh loader, and records what each test reaches.
//!
//! The fresh loader makes the record independent of what the runner did before. Whatever the first
//! run reaches and the second does not is code that runs once per loader.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Framework;
use crate::lab::{Outcome, Runner};
use crate::mutants::MutantNo;

/// At most this many further runs, of a quick class only, give a flaky test the chance to fail.
const REPEATS: u32 = 6;

/// Which tests of a class to run.
#[derive(Clone, Serialize)]
pub struct Scope<'a> {
    pub class: &'a str,
    /// As `class#method`.
    pub skipped: BTreeSet<String>,
    pub included_tags: &'a [String],
    pub excluded_tags: &'a [String],
}

/// Two runs in one loader: the first through the framework, the second around it where possible.
pub struct Round {
    pub first: Run,
    pub second: Run,
    /// The ids of the tests that ran without their framework the second time.
    pub bypassed: BTreeSet<String>,
    /// What the first run burnt in class initialisers.
    pub initialiser_fuel: u64,
    /// What else the first run burnt and the second did not.
    pub caching_fuel: u64,
}

/// A round that did not end, because its JVM did.
pub struct Lost {
    /// The class and method of the test that was running, if one was.
    pub test: Option<(String, String)>,
    pub outcome: Outcome,
}

#[derive(Deserialize)]
pub struct Run {
    pub tests: Vec<TestRun>,
    pub spans: Vec<Span>,
    pub uses_ports_or_locks: bool,
}

#[derive(Deserialize, Serialize)]
pub struct TestRun {
    pub id: String,
    pub class: String,
    pub method: String,
    pub framework: Framework,
    #[serde(skip_serializing)]
    pub declared_in: String,
    #[serde(skip_serializing)]
    pub display: String,
    /// Whether nothing in its class calls for the framework.
    #[serde(skip_serializing)]
    pub plain: bool,
    #[serde(skip_serializing)]
    pub outcome: Outcome,
    /// Whether it failed, and then passed when the class was repeated.
    #[serde(skip_serializing)]
    pub recovered: bool,
    /// Indexes into the run's spans: of the test itself, and of the set-up and providers around it.
    #[serde(skip_serializing)]
    pub own: usize,
    #[serde(skip_serializing)]
    pub groups: Vec<usize>,
}

/// What ran during one test, or during one group outside its tests.
#[derive(Deserialize)]
pub struct Span {
    /// Mutants that would have changed a value or a jump.
    pub infected: Vec<MutantNo>,
    /// Mutants that were reached, but would have changed nothing.
    pub harmless: Vec<MutantNo>,
    pub under_initialiser: Vec<MutantNo>,
    /// Without what initialisers burnt.
    pub fuel: u64,
    initialiser_fuel: u64,
    pub micros: u64,
}

#[derive(Serialize)]
struct Request<'a> {
    #[serde(flatten)]
    scope: &'a Scope<'a>,
    fresh: bool,
    bypass: &'a [&'a TestRun],
    /// Whether any test is left for the framework.
    framework: bool,
    least_repeats: u32,
    most_repeats: u32,
}

impl Run {
    pub fn spans_of<'a>(&'a self, test: &'a TestRun) -> impl Iterator<Item = &'a Span> {
        (test.groups.iter().chain([&test.own])).map(|&index| &self.spans[index])
    }

    /// Sorted.
    pub fn infected_by(&self, test: &TestRun) -> Vec<MutantNo> {
        sorted(self.spans_of(test).flat_map(|span| &span.infected))
    }

    /// Sorted.
    pub fn reached_by(&self, test: &TestRun) -> Vec<MutantNo> {
        let spans = self.spans_of(test);
        sorted(spans.flat_map(|span| span.infected.iter().chain(&span.harmless)))
    }

    fn total(&self, amount: fn(&Span) -> u64) -> u64 {
        self.spans.iter().map(amount).sum()
    }
}

impl Round {
    /// `needs_framework` names methods that must not be bypassed, although they look plain. A
    /// class that `is_suspect` runs a third time however slow it is.
    pub fn run(
        runner: &mut Runner,
        scope: &Scope,
        needs_framework: &BTreeSet<String>,
        is_suspect: bool,
        timeout: Duration,
    ) -> Result<Result<Self, Lost>> {
        let mut request = Request {
            scope,
            fresh: true,
            bypass: &[],
            framework: true,
            least_repeats: 0,
            most_repeats: 0,
        };
        let first = match survey(runner, &request, timeout)? {
            Ok(run) => run,
            Err(lost) => return Ok(Err(lost)),
        };
        let ran = || (first.tests.iter()).filter(|test| test.outcome != Outcome::Skipped);
        // A test of another class runs inside whatever this one sets up for it.
        let unfit: BTreeSet<&String> = (first.tests.iter())
            .filter(|test| test.outcome != Outcome::Passed)
            .map(|test| &test.method)
            .chain(needs_framework)
            .collect();
        let bypass: Vec<&TestRun> = ran()
            .filter(|test| test.plain && test.class == scope.class && !unfit.contains(&test.method))
            .collect();
        request.fresh = false;
        request.bypass = &bypass;
        request.framework = bypass.len() < ran().count();
        request.least_repeats = u32::from(is_suspect);
        request.most_repeats = REPEATS;
        let second = survey(runner, &request, timeout)?;
        let bypassed = bypass.iter().map(|test| test.id.clone()).collect();
        Ok(second.map(|second| Self {
            initialiser_fuel: first.total(|span| span.initialiser_fuel),
            caching_fuel: (first.total(|it| it.fuel)).saturating_sub(second.total(|it| it.fuel)),
            first,
            second,
            bypassed,
        }))
    }

    /// The methods of which a test passed through its framework and did not without it.
    pub fn mismatches(&self) -> impl Iterator<Item = &String> {
        let passed: BTreeSet<&String> = (self.second.tests.iter())
            .filter(|test| test.outcome == Outcome::Passed)
            .map(|test| &test.id)
            .collect();
        (self.first.tests.iter())
            .filter(move |test| self.bypassed.contains(&test.id) && !passed.contains(&test.id))
            .map(|test| &test.method)
    }

    pub fn has_failure(&self) -> bool {
        (self.first.tests.iter().chain(&self.second.tests)).any(|test| test.outcome.is_failure())
    }
}

fn survey(runner: &mut Runner, request: &Request, timeout: Duration) -> Result<Result<Run, Lost>> {
    let run = runner.run_code("survey", request, timeout)?;
    Ok(run.map_err(|outcome| Lost {
        test: runner.last_progress(),
        outcome,
    }))
}

pub fn sorted<'a>(mutants: impl IntoIterator<Item = &'a MutantNo>) -> Vec<MutantNo> {
    let mut mutants: Vec<MutantNo> = mutants.into_iter().copied().collect();
    // The input is a few sorted lists in a row, which the stable sort merges.
    mutants.sort();
    mutants.dedup();
    mutants
}
