//! Runs one class of the suite twice in a fresh loader, and records what each test reaches.
//!
//! The fresh loader makes the record independent of what the runner did before. Whatever the first
//! run reaches and the second does not is code that runs once per loader.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Framework;
use crate::jvm::{Note, Trip};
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
#[derive(Serialize, Deserialize)]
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
    /// The last thing that the guard refused, which it may have been waiting for.
    pub trip: Option<Trip>,
    pub outcome: Outcome,
}

#[derive(Serialize, Deserialize)]
pub struct Run {
    pub tests: Vec<TestRun>,
    pub spans: Vec<Span>,
    pub uses_ports_or_locks: bool,
    /// How often each class of the schemata was entered, by its number.
    #[serde(default, skip_serializing)]
    pub entries: Vec<(usize, u32)>,
    /// The module's classes that the loader has defined or been asked for so far.
    #[serde(default, skip_serializing)]
    pub loaded: Vec<String>,
    pub lists_classes: bool,
    /// For about how long all its threads waited.
    pub idle_micros: u64,
    #[serde(default, skip_serializing)]
    pub restless: Vec<String>,
}

#[derive(Deserialize, Serialize)]
pub struct TestRun {
    pub id: String,
    pub class: String,
    pub method: String,
    pub framework: Framework,
    pub declared_in: String,
    pub display: String,
    /// Whether nothing in its class calls for the framework.
    pub plain: bool,
    pub outcome: Outcome,
    /// Whether it failed, and then passed when the class was repeated.
    pub recovered: bool,
    /// Indexes into the run's spans: of the test itself, and of the set-up and providers around it.
    pub own: usize,
    pub groups: Vec<usize>,
}

/// What ran during one test, or during one group outside its tests.
#[derive(Serialize, Deserialize)]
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
    /// Of the quickest time that it ran, where the class was repeated.
    pub least_micros: u64,
    /// How many tests ran inside it, if it is a group's.
    pub tests: u64,
    /// Whether several threads ran, so that its fuel differs from run to run.
    pub crowded: bool,
    pub changes_statics: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
}

#[derive(Serialize)]
struct Request<'a> {
    #[serde(flatten)]
    scope: &'a Scope<'a>,
    fresh: bool,
    bypass: &'a [Name<'a>],
    /// Whether any test is left for the framework.
    framework: bool,
    least_repeats: u32,
    most_repeats: u32,
}

/// A test as `caseharden.runner.SuiteTest` reads its name.
#[derive(Serialize)]
struct Name<'a> {
    id: &'a str,
    class: &'a str,
    method: &'a str,
    framework: Framework,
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

    pub fn total(&self, amount: fn(&Span) -> u64) -> u64 {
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
        let bypass: Vec<Name> = ran()
            .filter(|test| test.plain && test.class == scope.class && !unfit.contains(&test.method))
            .map(|test| Name {
                id: &test.id,
                class: &test.class,
                method: &test.method,
                framework: test.framework,
            })
            .collect();
        request.fresh = false;
        request.bypass = &bypass;
        request.framework = bypass.len() < ran().count();
        request.least_repeats = u32::from(is_suspect);
        request.most_repeats = REPEATS;
        let second = survey(runner, &request, timeout)?;
        let bypassed = bypass.iter().map(|test| test.id.to_owned()).collect();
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

    /// Every mutant that any test reached, once.
    pub fn reached(&self) -> Vec<MutantNo> {
        let spans = self.first.spans.iter().chain(&self.second.spans);
        sorted(spans.flat_map(|span| span.infected.iter().chain(&span.harmless)))
    }

    /// The new numbers must keep the order of the old.
    pub fn renumber(&mut self, new_number: impl Fn(MutantNo) -> MutantNo) {
        for span in self.first.spans.iter_mut().chain(&mut self.second.spans) {
            let lists = [
                &mut span.infected,
                &mut span.harmless,
                &mut span.under_initialiser,
            ];
            for no in lists.into_iter().flatten() {
                *no = new_number(*no);
            }
        }
    }

    pub fn has_failure(&self) -> bool {
        (self.first.tests.iter().chain(&self.second.tests)).any(|test| test.outcome.is_failure())
    }
}

fn survey(runner: &mut Runner, request: &Request, timeout: Duration) -> Result<Result<Run, Lost>> {
    let run = runner.run_code("survey", request, timeout)?;
    Ok(run.map_err(|outcome| Lost {
        test: runner.last_progress(),
        trip: runner.notes().iter().rev().find_map(Note::trip).cloned(),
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
