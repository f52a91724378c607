//! The suite's per-test coverage and its verdict on every mutant.

mod attempt;
mod judge;
mod measure;
mod order;
mod standing;
mod suite;
mod survey;

pub use order::is_namesake;
pub use suite::{Framework, SetAside, Test};

use anyhow::Result;

use crate::events::Events;
use crate::lab::Lab;
use crate::mutants::MutantNo;
use crate::stop::Stop;
use judge::{Judge, Judgement};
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
    /// Only tests whose result cannot be trusted reach it.
    Unjudged,
}

/// Takes a test's class and method.
pub type TestPredicate = Box<dyn Fn(&str, &str) -> bool + Sync>;

/// Which of the tests that the build would run make up the suite.
pub struct SuiteFilter {
    pub only: Option<TestPredicate>,
    pub excluded: TestPredicate,
    pub excluded_tags: Vec<String>,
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
}

impl Baseline {
    /// Runs the suite. If `stop` cuts that short, no mutant will get a verdict.
    pub fn measure(lab: &Lab, filter: &SuiteFilter, stop: &Stop, events: &Events) -> Result<Self> {
        Ok(Self {
            suite: measure::measure(lab, filter, stop, events)?,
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
        let results = lab.run(&units, stop, |runner, unit| {
            let mut judge = Judge::new(&self.suite, lab, runner);
            let mut judgements = Vec::new();
            for &no in unit.iter().take_while(|_| stop.reason().is_none()) {
                judgements.push((no, judge.judge(no)?));
                on_verdict();
            }
            Ok(judgements)
        })?;
        for (no, judgement) in results.into_iter().flatten().flatten() {
            self.judgements[no.0 as usize] = Some(judgement);
        }
        Ok(())
    }

    pub fn verdict(&self, no: MutantNo) -> Option<&Verdict> {
        Some(&self.judgements[no.0 as usize].as_ref()?.verdict)
    }

    /// How many tests ran with the mutant on before its verdict was known.
    pub fn tests_run(&self, no: MutantNo) -> u32 {
        self.judgements[no.0 as usize].map_or(0, |judgement| judgement.tests_run)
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
