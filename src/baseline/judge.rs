//! Finds the verdict that a mutant would get if it ran alone in a new JVM, as cheaply as it can.
//!
//! A failure counts only against a control: the same tests, in the same state, passing without the
//! fault. When there is none, the question moves to a cleaner and dearer place: from the warm
//! loader to a fresh one, and from single tests to their whole class in a new JVM.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::attempt::{Attempt, Attempted, Ending, Fault, Loader};
use super::suite::{Coverage, Suite};
use super::{Verdict, order};
use crate::lab::{Base, Lab, Outcome, Runner, Variant};
use crate::mutants::MutantNo;

static SCHEMATA: Variant = Variant {
    base: Base::Schemata,
    replacements: Vec::new(),
};

#[derive(Clone, Copy)]
pub struct Judgement {
    pub verdict: Verdict,
    pub tests_run: u32,
}

/// A test's notice of a mutant.
#[derive(Clone, Copy)]
struct Detection {
    by: usize,
    verdict: Verdict,
}

/// Judges the mutants of one unit, in turn.
pub struct Judge<'a> {
    suite: &'a Suite,
    lab: &'a Lab,
    runner: &'a mut Runner,
    /// Of the unit's earlier mutants.
    killers: Vec<usize>,
}

/// The work on one mutant. Each step gives the test that detects it, if it finds one.
struct Case<'a> {
    suite: &'a Suite,
    lab: &'a Lab,
    fault: Fault,
    /// What a fresh loader must hold for the fault to be there.
    variant: &'a Variant,
    control_took: Duration,
    /// Some tests that might have killed it fail without it too.
    is_in_doubt: bool,
}

impl<'a> Judge<'a> {
    pub fn new(suite: &'a Suite, lab: &'a Lab, runner: &'a mut Runner) -> Self {
        Self {
            suite,
            lab,
            runner,
            killers: Vec::new(),
        }
    }

    pub fn judge(&mut self, no: MutantNo) -> Result<Judgement> {
        let (suite, catalog) = (self.suite, self.lab.catalog());
        let coverage = suite.coverage(no);
        let (mut fault, mut variant) = (Fault::Switched(no), SCHEMATA.clone());
        if catalog.needs_own_class(no) && !coverage.reaching.is_empty() {
            fault = Fault::InVariant;
            variant.replacements.push(Arc::new(catalog.alone(no)?));
        }
        let (warm, cold) = split_by_loader(suite, coverage, fault);
        let batches = |tests: &[usize]| {
            let class = &catalog.get(no).class;
            order::batches(
                suite,
                &order::likeliest_first(suite, tests, class, &self.killers),
            )
        };
        let (warm, cold) = (batches(&warm), batches(&cold));
        let mut case = Case {
            suite,
            lab: self.lab,
            fault,
            variant: &variant,
            control_took: Duration::ZERO,
            is_in_doubt: false,
        };
        let mut detected = case.try_warm(self.runner, &warm)?;
        let mut tried = warm.concat();
        if detected.is_none() {
            tried.extend(cold.concat());
            detected = case.try_cold(self.runner, &cold)?;
        }
        if let Some(Verdict::Killed { by }) = detected.map(|it| it.verdict) {
            self.killers.push(by);
        }
        let undetected = match (coverage.reaching.is_empty(), coverage.reached_by_set_aside) {
            _ if case.is_in_doubt => Verdict::Unjudged,
            (false, _) => Verdict::Survived,
            (true, true) => Verdict::Unjudged,
            (true, false) => Verdict::Uncovered,
        };
        Ok(Judgement {
            verdict: detected.map_or(undetected, |it| it.verdict),
            tests_run: tests_needed(&tried, detected),
        })
    }
}

/// The tests to try in the warm loader, and those that need a fresh one, each in the suite's order.
fn split_by_loader(suite: &Suite, coverage: &Coverage, fault: Fault) -> (Vec<usize>, Vec<usize>) {
    let (warm, mut cold): (Vec<usize>, Vec<usize>) = coverage.infecting.iter().partition(|&&it| {
        let test = &suite.tests[it];
        fault != Fault::InVariant && test.repeatable && !coverage.once_only.contains(&test.root)
    });
    for &root in coverage.once_only.iter().chain(&coverage.perhaps_once_only) {
        cold.extend(suite.roots[root].tests.clone());
    }
    cold.sort_unstable();
    cold.dedup();
    (warm, cold)
}

impl Case<'_> {
    fn try_warm(
        &mut self,
        runner: &mut Runner,
        batches: &[Vec<usize>],
    ) -> Result<Option<Detection>> {
        for batch in batches {
            let detected = match self
                .attempt(runner, Loader::Warm, self.fault, batch)?
                .ending
            {
                Ending::Passed => None,
                Ending::Failed {
                    test,
                    outcome,
                    confirmed: true,
                } => Some(Detection::new(test, &outcome)),
                // The cause may have been another runner.
                Ending::Failed { .. } => {
                    runner.alone_if(true, |runner| self.try_afresh(runner, batch, batch.len()))?
                }
                // One test per request shows which one ends the JVM.
                Ending::Lost(_) => self.try_afresh(runner, batch, 1)?,
            };
            if detected.is_some() {
                return Ok(detected);
            }
        }
        Ok(None)
    }

    /// In a fresh loader, after a control in another.
    fn try_afresh(
        &mut self,
        runner: &mut Runner,
        tests: &[usize],
        per_request: usize,
    ) -> Result<Option<Detection>> {
        if !self.passes_without_fault(runner, Loader::Fresh(&SCHEMATA), tests)? {
            return self.try_whole_classes(runner, tests);
        }
        let mut loader = Loader::Fresh(self.variant);
        for batch in tests.chunks(per_request) {
            let attempted = self.attempt(runner, loader, self.fault, batch)?;
            match attempted.ending {
                Ending::Passed if attempted.loader_is_gone => loader = Loader::Fresh(self.variant),
                Ending::Passed => loader = Loader::Same,
                Ending::Lost(outcome) => return Ok(Some(Detection::new(batch[0], &outcome))),
                Ending::Failed { test, outcome, .. } => {
                    self.clean_up_after(runner, test)?;
                    return Ok(Some(Detection::new(test, &outcome)));
                }
            }
        }
        Ok(None)
    }

    /// In one fresh loader, with the fault there from the first initialiser on.
    fn try_cold(
        &mut self,
        runner: &mut Runner,
        batches: &[Vec<usize>],
    ) -> Result<Option<Detection>> {
        let mut loader = Loader::Fresh(self.variant);
        let mut ran: Vec<usize> = Vec::new();
        for batch in batches {
            let attempted = self.attempt(runner, loader, self.fault, batch)?;
            match attempted.ending {
                Ending::Passed if attempted.loader_is_gone => loader = Loader::Fresh(self.variant),
                Ending::Passed => loader = Loader::Same,
                Ending::Failed { test, outcome, .. } => {
                    ran.extend(batch.iter().take_while(|&&other| other != test));
                    ran.push(test);
                    if self.passes_cold_control(runner, &ran)? {
                        return Ok(Some(Detection::new(test, &outcome)));
                    }
                    return self.try_whole_classes(runner, &batches.concat());
                }
                Ending::Lost(_) => return self.try_whole_classes(runner, &batches.concat()),
            }
            ran.extend(batch);
        }
        Ok(None)
    }

    /// Once a test is known to need no other before it, the warm loader will do as its control.
    fn passes_cold_control(&mut self, runner: &mut Runner, tests: &[usize]) -> Result<bool> {
        let &[test] = tests else {
            return self.passes_without_fault(runner, Loader::Fresh(&SCHEMATA), tests);
        };
        let passes_alone = &self.suite.passes_alone[test];
        if passes_alone.load(Ordering::Relaxed)
            && self.suite.tests[test].repeatable
            && self.passes_without_fault(runner, Loader::Warm, tests)?
        {
            return Ok(true);
        }
        let passes = self.passes_without_fault(runner, Loader::Fresh(&SCHEMATA), tests)?;
        passes_alone.fetch_or(passes, Ordering::Relaxed);
        Ok(passes)
    }

    /// Runs the classes of these tests as the baseline did: whole, in order, through the framework.
    fn try_whole_classes(
        &mut self,
        runner: &mut Runner,
        tests: &[usize],
    ) -> Result<Option<Detection>> {
        let mut first_of_root: Vec<usize> = tests.to_vec();
        first_of_root.sort_by_key(|&test| self.suite.tests[test].root);
        first_of_root.dedup_by_key(|test| self.suite.tests[*test].root);
        for suspect in first_of_root {
            let detected = runner.alone_if(true, |runner| self.try_class_of(runner, suspect))?;
            if detected.is_some() {
                return Ok(detected);
            }
        }
        Ok(None)
    }

    fn try_class_of(&mut self, runner: &mut Runner, suspect: usize) -> Result<Option<Detection>> {
        let root = &self.suite.roots[self.suite.tests[suspect].root];
        let tests: Vec<usize> = root.tests.clone().collect();
        let control = Attempt {
            loader: Loader::Fresh(&SCHEMATA),
            fault: Fault::None,
            tests: &tests,
            through_framework: true,
            control_took: Duration::ZERO,
        };
        if !matches!(self.send(runner, control)?.ending, Ending::Passed) {
            // What is left in the JDK, a library or a file goes only with the JVM.
            runner.retire();
            if !matches!(self.send(runner, control)?.ending, Ending::Passed) {
                self.is_in_doubt = true;
                return Ok(None);
            }
        }
        let faulty = Attempt {
            loader: Loader::Fresh(self.variant),
            fault: self.fault,
            control_took: self.control_took,
            ..control
        };
        Ok(match self.send(runner, faulty)?.ending {
            Ending::Passed => None,
            Ending::Lost(outcome) => Some(Detection::new(suspect, &outcome)),
            Ending::Failed { test, outcome, .. } => {
                if !matches!(self.send(runner, control)?.ending, Ending::Passed) {
                    runner.retire();
                }
                Some(Detection::new(test, &outcome))
            }
        })
    }

    /// A kill may leave something behind that a fresh loader does not cure.
    fn clean_up_after(&mut self, runner: &mut Runner, killer: usize) -> Result<()> {
        if runner.has_live_jvm() && !self.passes_without_fault(runner, Loader::Warm, &[killer])? {
            runner.retire();
        }
        Ok(())
    }

    fn passes_without_fault(
        &mut self,
        runner: &mut Runner,
        loader: Loader,
        tests: &[usize],
    ) -> Result<bool> {
        let attempted = self.attempt(runner, loader, Fault::None, tests)?;
        Ok(matches!(attempted.ending, Ending::Passed))
    }

    fn attempt(
        &mut self,
        runner: &mut Runner,
        loader: Loader,
        fault: Fault,
        tests: &[usize],
    ) -> Result<Attempted> {
        let attempt = Attempt {
            loader,
            fault,
            tests,
            through_framework: false,
            control_took: self.control_took,
        };
        self.send(runner, attempt)
    }

    fn send(&mut self, runner: &mut Runner, attempt: Attempt) -> Result<Attempted> {
        let started = Instant::now();
        let attempted = attempt.run(self.suite, runner, self.lab.test_timeout())?;
        if attempt.fault == Fault::None {
            self.control_took = started.elapsed();
        }
        Ok(attempted)
    }
}

impl Detection {
    fn new(by: usize, outcome: &Outcome) -> Self {
        let verdict = match outcome {
            Outcome::TimedOut => Verdict::TimedOut,
            _ => Verdict::Killed { by },
        };
        Self { by, verdict }
    }
}

/// Retries are not counted, since they depend on what the runner did before.
fn tests_needed(tried: &[usize], detected: Option<Detection>) -> u32 {
    let last = detected.and_then(|it| tried.iter().position(|&test| test == it.by));
    let needed: BTreeSet<_> = tried
        .iter()
        .take(last.map_or(usize::MAX, |it| it + 1))
        .collect();
    u32::try_from(needed.len()).unwrap_or(u32::MAX)
}
