//! Runs compiled tests on the loaded variant, with no mutant on or with one after another.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{BASE_FUEL, FUEL_MULTIPLE, Runner, SuiteRules, lock};
use crate::jvm::{OUT_OF_MEMORY, Reply, Trip};
use crate::mutants::MutantNo;

/// A test may take this long, plus a multiple of what the suite's slowest took.
const BASE_TIMEOUT: Duration = Duration::from_secs(10);
const SLOWEST_TEST_MULTIPLE: u32 = 5;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Outcome {
    Passed,
    /// Disabled, or an assumption did not hold, or there was nothing to run.
    Skipped,
    Failed {
        exception: String,
        message: String,
    },
    TimedOut,
    OutOfMemory,
    Exited,
    /// It tripped a guard, so how it ended says nothing about how it would end unconfined.
    Refused {
        trip: Trip,
    },
}

#[derive(Clone, Debug)]
pub struct Trial {
    pub outcome: Outcome,
    pub infected: Vec<MutantNo>,
}

#[derive(Serialize)]
struct Request<'a> {
    class: &'a str,
    method: Option<&'a str>,
    record: bool,
    shuffle: Option<u64>,
    skipped: &'a BTreeSet<String>,
    included_tags: &'a [String],
    excluded_tags: &'a [String],
}

#[derive(Default, Deserialize)]
struct Answer {
    /// By method, once per parameter row.
    outcomes: Vec<(String, Outcome)>,
    infected: Vec<MutantNo>,
}

impl Outcome {
    pub fn is_failure(&self) -> bool {
        !matches!(self, Self::Passed | Self::Skipped)
    }
}

/// Completes a sentence that starts with the test's name.
impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Passed => write!(out, "passes"),
            Self::Skipped => write!(out, "is skipped"),
            Self::Failed { exception, message } => match message.trim().lines().next() {
                Some(line) => write!(out, "fails with {exception}: {line}"),
                None => write!(out, "fails with {exception}"),
            },
            Self::TimedOut => write!(out, "does not finish in time"),
            Self::OutOfMemory => write!(out, "runs out of memory"),
            Self::Exited => write!(out, "ends the JVM"),
            Self::Refused { trip } => write!(out, "trips a guard: it tries to {}", trip.deed),
        }
    }
}

impl Runner {
    /// Runs every parameter row, and gives the first failure among them. With `record`, on the
    /// schemata, the trial says which mutants it infected.
    pub fn run_method(&mut self, class: &str, method: &str, record: bool) -> Result<Trial> {
        let answer = self.run_tests(class, Some(method), record, None)?;
        let outcome = (answer.outcomes.into_iter())
            .map(|(_, outcome)| outcome)
            .min_by_key(|outcome| (!outcome.is_failure(), *outcome == Outcome::Skipped));
        let refusal = self.trip().cloned().map(|trip| Outcome::Refused { trip });
        Ok(Trial {
            outcome: refusal.or(outcome).unwrap_or(Outcome::Skipped),
            infected: answer.infected,
        })
    }

    /// Runs the class's tests in a seeded random order, unless it fixes its own. Gives an outcome
    /// per method and parameter row; a failure of the class itself goes by the empty name. If the
    /// JVM is lost, the only outcome is that of the test which was running.
    pub fn run_shuffled(&mut self, class: &str, seed: u64) -> Result<Vec<(String, Outcome)>> {
        Ok(self.run_tests(class, None, false, Some(seed))?.outcomes)
    }

    /// The same in the order that the class's framework chooses.
    pub fn run_class(&mut self, class: &str) -> Result<Vec<(String, Outcome)>> {
        Ok(self.run_tests(class, None, false, None)?.outcomes)
    }

    /// On the schemata, runs one test with each mutant switched on in turn. This is quick, and
    /// proves nothing: the mutants share a loader for as long as the test still passes in it.
    pub fn run_method_under(
        &mut self,
        class: &str,
        method: &str,
        mutants: &[MutantNo],
    ) -> Result<Vec<Outcome>> {
        let rules = Arc::clone(&lock(&self.shared.rules));
        let mut outcomes = Vec::new();
        while outcomes.len() < mutants.len() {
            let request = json!({
                "class": class,
                "method": method,
                "mutants": &mutants[outcomes.len()..],
                "base_fuel": BASE_FUEL,
                "fuel_multiple": FUEL_MULTIPLE,
            });
            match self.send::<Vec<Outcome>>("sift", &request, class, &rules)? {
                Ok(rest) => outcomes.extend(rest),
                Err(outcome) => match self.last_progress::<Vec<Outcome>>() {
                    Some(earlier) => outcomes.extend(earlier.into_iter().chain([outcome])),
                    // The JVM was lost before any mutant was on.
                    None => outcomes.resize(mutants.len(), outcome),
                },
            }
        }
        Ok(outcomes)
    }

    fn run_tests(
        &mut self,
        class: &str,
        method: Option<&str>,
        record: bool,
        shuffle: Option<u64>,
    ) -> Result<Answer> {
        let shared = Arc::clone(&self.shared);
        let rules = Arc::clone(&lock(&shared.rules));
        let request = Request {
            class,
            method,
            record,
            shuffle,
            skipped: &rules.never_run,
            included_tags: &shared.supply.launch().module().tests.include_tags,
            excluded_tags: &rules.excluded_tags,
        };
        Ok(self
            .send("run", &request, class, &rules)?
            .unwrap_or_else(|outcome| {
                let (_class, running): (String, String) = self.last_progress().unwrap_or_default();
                Answer {
                    outcomes: vec![(running, outcome)],
                    ..Answer::default()
                }
            }))
    }

    fn send<A: DeserializeOwned>(
        &mut self,
        op: &str,
        request: &impl Serialize,
        class: &str,
        rules: &SuiteRules,
    ) -> Result<Result<A, Outcome>> {
        let of_test = rules.slowest_test * SLOWEST_TEST_MULTIPLE;
        let timeout = BASE_TIMEOUT + self.shared.test_timeout.unwrap_or(of_test);
        let alone = rules.one_at_a_time.contains(class);
        self.alone_if(alone, |runner| runner.run_code(op, request, timeout))
    }

    /// A request that runs the project's code. A lost JVM becomes the outcome of that code.
    pub fn run_code<A: DeserializeOwned>(
        &mut self,
        op: &str,
        request: &impl Serialize,
        timeout: Duration,
    ) -> Result<Result<A, Outcome>> {
        Ok(match self.request(op, request, timeout)? {
            Reply::Answer(answer) => Ok(answer),
            Reply::Died(cause) if cause == OUT_OF_MEMORY => Err(Outcome::OutOfMemory),
            Reply::Died(_) => Err(Outcome::Exited),
            Reply::TimedOut => Err(Outcome::TimedOut),
        })
    }
}
