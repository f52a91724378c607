//! One request to a runner: these tests, on this fault or none, up to the first failure.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::Framework;
use super::suite::Suite;
use super::test::Test;
use crate::lab::{Outcome, Runner, Variant};
use crate::mutants::MutantNo;

/// A test that computes for this long, plus a multiple of its own time, is ended by its runner.
const BASE_COMPUTING_TIME: Duration = Duration::from_secs(1);
/// The runner ends most tests that run away. This is for those that sleep or cannot be ended.
const BASE_TIMEOUT: Duration = Duration::from_secs(3);
/// Over what the tests took in their first run, which was cold and recorded.
const TIMEOUT_MULTIPLE: u32 = 8;
/// A slow test varies less for its length, and waiting for it costs more.
const SLOW_TEST_MULTIPLE: u32 = 3;
const SLOW_TEST_ALLOWANCE: Duration = Duration::from_secs(4);
/// Less, since the first run's set-up included loading and discovering the whole class.
const SET_UP_MULTIPLE: u32 = 3;
/// Nothing is gained by doubting tests that run with no fault, so they get much longer.
const CONTROL_ALLOWANCE: Duration = Duration::from_secs(30);

/// What a runner says before it ends itself, because it cannot end a test.
const STALLED: &str = "stalled";

/// Where an attempt runs.
#[derive(Clone, Copy)]
pub enum Loader<'a> {
    /// The schemata that all mutants share. A failure there is checked on the spot, and the loader
    /// is renewed unless the check holds.
    Warm,
    Fresh(&'a Variant),
    /// That of the latest attempt in a fresh loader.
    Same,
}

#[derive(Clone, Copy)]
pub struct Attempt<'a> {
    pub loader: Loader<'a>,
    pub fault: Fault,
    /// Indexes into the suite's tests.
    pub tests: &'a [usize],
    /// Whether even the tests that could do without their framework go through it.
    pub through_framework: bool,
    /// Whether a slow class-level set-up may be an earlier attempt's. A pass then proves nothing.
    pub may_keep_set_up: bool,
    /// How long the latest control took, which tells how busy the machine is now.
    pub control_took: Duration,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    None,
    Switched(MutantNo),
    /// It is written into a class of the loader's variant.
    InVariant,
}

pub enum Ending {
    Passed,
    /// None failed, but one was skipped or never came up. Only a control can tell whether the fault
    /// is the cause, as it would be under the build, or something that an earlier run left behind.
    Incomplete,
    Failed {
        test: usize,
        outcome: Outcome,
        /// The calls that led to the failure, innermost first.
        trace: Vec<String>,
        /// In the warm loader: the test then passed without the fault.
        confirmed: bool,
        /// The runner ended it for the time that it took.
        stalled: bool,
    },
    /// The JVM ended, or had to be.
    Lost(Outcome),
    /// The fault led a test into a guard. Neither a failure nor a pass after that is one that the
    /// build would see.
    Refused,
}

pub struct Attempted {
    pub ending: Ending,
    /// The JVM was retired, and the fresh loader with it.
    pub loader_is_gone: bool,
    /// The tests that passed without ever running the mutant's site.
    pub missed: Vec<usize>,
    /// Static state changed as it does not without a mutant, so the warm loader was renewed.
    pub left_state: bool,
    /// The classes of the schemata that ran. Unknown if the JVM was lost.
    pub entered: Option<Vec<usize>>,
}

#[derive(Serialize)]
struct Request<'a> {
    define: Vec<Definition<'a>>,
    tests: Vec<u32>,
    mutant: Option<MutantNo>,
    warm: bool,
    fresh: Option<&'a Variant>,
    bypass: bool,
    confirm: bool,
    keep_set_up: bool,
    /// How much longer a test that is late may go on before the runner ends it; 0 for no limit.
    patience_micros: u128,
    restless: Option<&'a BTreeSet<String>>,
}

/// A test as `caseharden.runner.SuiteTest` reads it. Each JVM is sent it once.
#[derive(Serialize)]
struct Definition<'a> {
    key: u32,
    id: &'a str,
    class: &'a str,
    method: &'a str,
    framework: Framework,
    root: &'a str,
    bypass: bool,
    fills_caches: bool,
    slow_set_up: bool,
    fuel: u64,
    /// Beyond this it is late.
    micros: u128,
}

#[derive(Deserialize)]
struct Answer {
    failure: Option<TestFailure>,
    /// Threads were left running, or loaders cannot be collected.
    spoiled: bool,
    incomplete: bool,
    missed: Vec<u32>,
    left_state: bool,
    entered: Vec<usize>,
}

#[derive(Deserialize)]
struct TestFailure {
    key: u32,
    outcome: Outcome,
    trace: Vec<String>,
    confirmed: bool,
    stalled: bool,
}

impl Attempt<'_> {
    /// `test_timeout` is the user's limit for one test.
    pub fn run(
        &self,
        suite: &Suite,
        runner: &mut Runner,
        test_timeout: Option<Duration>,
    ) -> Result<Attempted> {
        let request = self.request(suite, runner, test_timeout)?;
        let timeout = self.timeout(suite, test_timeout);
        let alone = (self.tests.iter()).any(|&test| suite.tests[test].one_at_a_time);
        let answer = runner.alone_if(alone, |it| it.run_code("attempt", &request, timeout))?;
        let is_refused = self.fault != Fault::None && runner.trip().is_some();
        let answer: Answer = match answer {
            Ok(answer) => answer,
            Err(_) if is_refused => return Ok(Attempted::without_jvm(Ending::Refused)),
            Err(_) if runner.last_progress() == Some(STALLED.to_owned()) => {
                return Ok(Attempted::lost(Outcome::TimedOut));
            }
            Err(outcome) => return Ok(Attempted::lost(outcome)),
        };
        if answer.spoiled {
            runner.retire();
        }
        let ending = match answer.failure {
            _ if is_refused => Ending::Refused,
            None if answer.incomplete => Ending::Incomplete,
            None => Ending::Passed,
            Some(failure) => Ending::Failed {
                test: (self.tests.iter().copied())
                    .find(|&test| suite.tests[test].key == failure.key)
                    .context("a runner blamed a test that it was not asked to run")?,
                outcome: failure.outcome,
                trace: failure.trace,
                confirmed: failure.confirmed,
                stalled: failure.stalled,
            },
        };
        Ok(Attempted {
            ending,
            loader_is_gone: answer.spoiled,
            missed: (self.tests.iter().copied())
                .filter(|&test| answer.missed.contains(&suite.tests[test].key))
                .collect(),
            left_state: answer.left_state,
            entered: Some(answer.entered),
        })
    }

    fn request<'a>(
        &'a self,
        suite: &'a Suite,
        runner: &mut Runner,
        test_timeout: Option<Duration>,
    ) -> Result<Request<'a>> {
        let tests = || self.tests.iter().map(|&index| &suite.tests[index]);
        let keys: Vec<u32> = tests().map(|test| test.key).collect();
        let news = runner.not_yet_told(&keys)?;
        let define = (tests().zip(news))
            .filter(|(_, is_news)| *is_news)
            .map(|(test, _)| Definition {
                key: test.key,
                id: &test.id,
                class: &test.class,
                method: &test.method,
                framework: test.framework,
                root: &suite.roots[test.root].class,
                bypass: test.bypass,
                fills_caches: test.fills_caches,
                slow_set_up: test.has_slow_set_up && !test.one_at_a_time,
                fuel: test.fuel_limit,
                micros: (own_time(test, test_timeout) + test.set_up_duration * SET_UP_MULTIPLE)
                    .as_micros(),
            });
        let warm = matches!(self.loader, Loader::Warm);
        Ok(Request {
            define: define.collect(),
            tests: keys,
            mutant: match self.fault {
                Fault::Switched(no) => Some(no),
                Fault::None | Fault::InVariant => None,
            },
            warm,
            fresh: match self.loader {
                Loader::Fresh(variant) => Some(variant),
                Loader::Warm | Loader::Same => None,
            },
            bypass: !self.through_framework,
            confirm: warm && self.fault != Fault::None,
            keep_set_up: self.may_keep_set_up
                && matches!(self.fault, Fault::Switched(no) if tests().all(|it| !suite.coverage(no).in_set_up.contains(&it.root))),
            patience_micros: match self.fault == Fault::None || self.through_framework {
                true => 0,
                false => (BASE_COMPUTING_TIME + self.control_took * SET_UP_MULTIPLE).as_micros(),
            },
            restless: (runner.not_yet_told(&[suite.key])? == [true]).then_some(&suite.restless),
        })
    }

    fn timeout(&self, suite: &Suite, test_timeout: Option<Duration>) -> Duration {
        let tests: Vec<_> = self.tests.iter().map(|&it| &suite.tests[it]).collect();
        let set_up: Duration = (tests.chunk_by(|left, right| left.root == right.root))
            .filter_map(|of_class| of_class.iter().map(|test| test.set_up_duration).max())
            .sum();
        let own = tests.iter().map(|test| own_time(test, test_timeout));
        let of_tests = own.sum::<Duration>() + (set_up + self.control_took) * SET_UP_MULTIPLE;
        match self.fault {
            Fault::None => of_tests + CONTROL_ALLOWANCE,
            Fault::Switched(_) | Fault::InVariant => of_tests + BASE_TIMEOUT,
        }
    }
}

fn own_time(test: &Test, test_timeout: Option<Duration>) -> Duration {
    let of_slow_test = test.duration * SLOW_TEST_MULTIPLE + SLOW_TEST_ALLOWANCE;
    test_timeout.unwrap_or(of_slow_test.min(test.duration * TIMEOUT_MULTIPLE))
}

impl Attempted {
    fn lost(outcome: Outcome) -> Self {
        Self::without_jvm(Ending::Lost(outcome))
    }

    fn without_jvm(ending: Ending) -> Self {
        Self {
            ending,
            loader_is_gone: true,
            missed: Vec::new(),
            left_state: false,
            entered: None,
        }
    }
}
