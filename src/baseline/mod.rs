//! The suite's per-test coverage and its verdict on every mutant.

mod alone;
mod attempt;
mod cache;
mod case;
mod conduct;
mod hearing;
mod judge;
mod may_reach;
mod measure;
mod order;
mod plan;
mod set_aside;
mod standing;
mod suite;
mod survey;
mod test;
mod two_runs;
mod usage;

pub use cache::{Digest, Digester, StoredUnits};
pub use may_reach::may_be_reached;
pub use order::is_namesake;
pub use set_aside::run_elsewhere;
pub use test::{Framework, SetAside, Test};

use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::events::Events;
use crate::lab::Lab;
use crate::mutants::MutantNo;
use crate::stop::Stop;
use cache::StoredVerdicts;
use judge::{Judge, Judgement};
use plan::Plan;
use suite::Suite;

/// Few enough to keep every core busy, and enough for neighbours to profit from each other.
const MUTANTS_PER_UNIT: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// An exit or a memory error counts. `by` is an index into [`Baseline::tests`].
    Killed {
        by: usize,
    },
    TimedOut,
    Survived,
    Uncovered,
    /// Only tests that were set aside may reach it, or no result of its tests can be trusted.
    Unjudged,
}

/// How the test that killed a mutant failed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KillingFailure {
    /// Empty where the test ended the JVM.
    pub exception: String,
    pub message: String,
    /// The innermost few calls in the project's own classes.
    pub trace: Vec<String>,
}

/// Takes a test's class and method.
pub type TestPredicate = Box<dyn Fn(&str, &str) -> bool + Sync>;

/// Which of the tests that the build would run make up the suite.
pub struct SuiteFilter {
    pub only: Option<TestPredicate>,
    pub excluded: TestPredicate,
    pub excluded_tags: Vec<String>,
    /// Whether a suite of no tests will do.
    pub may_be_empty: bool,
}

impl SuiteFilter {
    fn admits(&self, class: &str, method: &str) -> bool {
        self.only.as_ref().is_none_or(|only| only(class, method)) && !(self.excluded)(class, method)
    }
}

pub struct Baseline {
    suite: Suite,
    /// By mutant number.
    judgements: Vec<Option<Judgement>>,
    stored: Option<StoredVerdicts>,
}

impl Baseline {
    /// Runs the suite. If `stop` cuts that short, no mutant will get a verdict.
    pub fn measure(lab: &Lab, filter: &SuiteFilter, stop: &Stop, events: &Events) -> Result<Self> {
        let (reach, stored) = cache::open(lab, &filter.excluded_tags, events).unzip();
        Ok(Self {
            suite: measure::measure(lab, filter, reach.as_ref(), stop, events)?,
            stored,
            judgements: vec![None; lab.catalog().mutants().len()],
        })
    }

    /// The tests that pass, one per parameter row.
    pub fn tests(&self) -> &[Test] {
        &self.suite.tests
    }

    /// How many tests the suite has, with those that are skipped or set aside.
    pub fn found(&self) -> usize {
        self.suite.found
    }

    pub fn set_aside(&self) -> &[SetAside] {
        &self.suite.set_aside
    }

    /// The tests that reach a mutant, as indexes into [`Baseline::tests`].
    pub fn covering(&self, no: MutantNo) -> &[usize] {
        &self.suite.coverage(no).reaching
    }

    pub fn is_reached_by_set_aside(&self, no: MutantNo) -> bool {
        self.suite.coverage(no).reached_by_set_aside
    }

    /// Whether only tests that were set aside may reach it, so that nothing should be aimed at it.
    pub fn is_left_to_set_aside(&self, no: MutantNo) -> bool {
        self.covering(no).is_empty() && self.is_reached_by_set_aside(no)
    }

    /// Gives a verdict to each of these mutants that has none yet, as far as `stop` allows.
    pub fn judge(
        &mut self,
        lab: &Lab,
        mutants: &[MutantNo],
        stop: &Stop,
        on_verdict: &(dyn Fn() + Sync),
    ) -> Result<()> {
        if !self.suite.is_complete {
            return Ok(());
        }
        let units = self.units(lab, mutants);
        let (suite, catalog) = (&self.suite, lab.catalog());
        if let Some(stored) = &mut self.stored {
            stored.load(suite, units.iter().flatten().map(|&no| catalog.get(no)));
        }
        // Gathered outside the units, so that a unit which is cut short loses only its last mutant.
        let results = Mutex::new(Vec::new());
        let ended = lab.run(&units, stop, |runner, unit| {
            let mut judge = Judge::new(suite, lab, self.stored.as_ref());
            for &no in unit.iter().take_while(|_| stop.reason().is_none()) {
                let (judgement, trace) = judge.judge(no, runner)?;
                if let Some((stored, trace)) = self.stored.as_ref().zip(trace) {
                    stored.keep(suite, catalog, (no, judgement.clone(), trace));
                }
                (results.lock().unwrap_or_else(PoisonError::into_inner)).push((no, judgement));
                on_verdict();
            }
            Ok(())
        });
        if let Some(stored) = &self.stored {
            stored.flush(suite, catalog);
        }
        lab.rest()?;
        for (no, judgement) in results.into_inner().unwrap_or_else(PoisonError::into_inner) {
            self.judgements[no.0 as usize] = Some(judgement);
        }
        ended.map(drop)
    }

    /// Judges each of these mutants by the most direct way, which is slow: the original classes
    /// with only that fault, in a new JVM, under every test class that loads them.
    pub fn judge_alone(
        &mut self,
        lab: &Lab,
        mutants: &[MutantNo],
        stop: &Stop,
        on_verdict: &(dyn Fn() + Sync),
    ) -> Result<()> {
        if !self.suite.is_complete {
            return Ok(());
        }
        let judgements = lab.run_fresh(mutants, stop, |runner, &no| {
            let plan = Plan::alone(&self.suite, lab.catalog(), no);
            let (judgement, _) = Judge::new(&self.suite, lab, None).follow(&plan, no, runner)?;
            on_verdict();
            Ok(judgement)
        })?;
        for (no, judgement) in mutants.iter().zip(judgements) {
            self.judgements[no.0 as usize] = judgement;
        }
        Ok(())
    }

    pub fn failure(&self, no: MutantNo) -> Option<&KillingFailure> {
        self.judgements[no.0 as usize].as_ref()?.failure.as_ref()
    }

    /// How many verdicts are an earlier run's.
    pub fn reused(&self) -> usize {
        let judgements = self.judgements.iter().flatten();
        judgements.filter(|it| it.is_reused).count()
    }

    pub fn verdict(&self, no: MutantNo) -> Option<&Verdict> {
        Some(&self.judgements[no.0 as usize].as_ref()?.verdict)
    }

    /// How many tests ran with the mutant on before its verdict was known.
    pub fn tests_run(&self, no: MutantNo) -> u32 {
        self.judgements[no.0 as usize]
            .as_ref()
            .map_or(0, |judgement| judgement.tests_run)
    }

    /// A unit holds mutants of one method, which tend to share their killers. The dearest come
    /// first, so that no core is left working alone at the end.
    fn units(&self, lab: &Lab, mutants: &[MutantNo]) -> Vec<Vec<MutantNo>> {
        let mut open: Vec<MutantNo> = (mutants.iter().copied())
            .filter(|&no| self.verdict(no).is_none())
            .collect();
        open.sort();
        open.dedup();
        let method = |no: &MutantNo| {
            let mutant = lab.catalog().get(*no);
            (&mutant.class, &mutant.method, &mutant.descriptor)
        };
        let mut units: Vec<Vec<MutantNo>> = open
            .chunk_by(|left, right| method(left) == method(right))
            .flat_map(|of_method| of_method.chunks(MUTANTS_PER_UNIT))
            .map(<[MutantNo]>::to_vec)
            .collect();
        units.sort_by_cached_key(|unit| {
            std::cmp::Reverse(
                unit.iter()
                    .map(|&no| self.covering(no).len())
                    .sum::<usize>(),
            )
        });
        units
    }
}
