//! Tries a plan's tests on one mutant, as cheaply as gives the verdict of a new JVM.
//!
//! A failure counts only against a control: the same tests, in the same state, passing without the
//! fault. When there is none, the question moves to a cleaner and dearer place: from the warm
//! loader to a fresh one, and from single tests to their whole class in a new JVM. A test that did
//! not run needs the same control before it counts as one that missed the fault.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::Result;
use fixedbitset::FixedBitSet;

use super::attempt::{Attempt, Attempted, Ending, Fault, Loader};
use super::judge::{Detection, Evidence};
use super::order;
use super::plan::Plan;
use super::suite::Suite;
use crate::lab::{Base, Lab, Runner, Variant};

/// Most kills come this early. These tests run again on a new set-up if the mutant lives on.
const BATCHES_ON_KEPT_SET_UP: usize = 3;

pub static SCHEMATA: Variant = Variant {
    base: Base::Schemata,
    replacements: Vec::new(),
};

/// The work on one mutant. Each step gives the test that detects it, if it finds one.
pub struct Case<'a> {
    suite: &'a Suite,
    lab: &'a Lab,
    fault: Fault,
    /// What a fresh loader must hold for the fault to be there.
    variant: &'a Variant,
    control_took: Duration,
    /// Tests about which the warm loader gave no sure answer: something left there led them around
    /// the mutant's site, or the mutant left something there.
    unsettled: BTreeSet<usize>,
    /// Tests that ran together when one of them tripped a guard. Another may yet fail by itself.
    beside_a_trip: BTreeSet<usize>,
    pub evidence: Evidence,
}

impl<'a> Case<'a> {
    pub fn new(suite: &'a Suite, lab: &'a Lab, fault: Fault, variant: &'a Variant) -> Self {
        Self {
            suite,
            lab,
            fault,
            variant,
            control_took: Duration::ZERO,
            unsettled: BTreeSet::new(),
            beside_a_trip: BTreeSet::new(),
            evidence: Evidence {
                batches: 0,
                entered: Some(FixedBitSet::with_capacity(lab.catalog().schemata().len())),
                is_in_doubt: false,
            },
        }
    }

    pub fn follow(&mut self, plan: &Plan, runner: &mut Runner) -> Result<Option<Detection>> {
        let mut detected = self.try_warm(runner, &plan.warm)?;
        if detected.is_none() {
            detected = self.try_cold(runner, &plan.cold)?;
        }
        if detected.is_none() {
            let cold: BTreeSet<usize> = plan.cold.iter().flatten().copied().collect();
            let unsettled: Vec<usize> = self.unsettled.difference(&cold).copied().collect();
            detected = self.try_cold(runner, &order::batches(self.suite, &unsettled))?;
        }
        for test in std::mem::take(&mut self.beside_a_trip) {
            if detected.is_none() {
                detected = self.try_afresh(runner, &[test], 1)?;
            }
        }
        self.evidence.batches = self.evidence.batches.min(plan.batches().count());
        Ok(detected)
    }

    fn try_warm(
        &mut self,
        runner: &mut Runner,
        batches: &[Vec<usize>],
    ) -> Result<Option<Detection>> {
        let mut on_kept_set_up = Vec::new();
        for (index, batch) in batches.iter().enumerate() {
            self.evidence.batches += 1;
            let keeps = index < BATCHES_ON_KEPT_SET_UP
                && (batch.iter()).any(|&test| self.suite.tests[test].has_slow_set_up);
            if let Some(detection) = self.try_warm_batch(runner, batch, keeps)? {
                return Ok(Some(detection));
            }
            on_kept_set_up.extend(batch.iter().filter(|_| keeps));
        }
        if on_kept_set_up.is_empty() {
            return Ok(None);
        }
        on_kept_set_up.sort_unstable();
        on_kept_set_up.dedup();
        self.try_warm_batch(runner, &on_kept_set_up, false)
    }

    fn try_warm_batch(
        &mut self,
        runner: &mut Runner,
        batch: &[usize],
        may_keep_set_up: bool,
    ) -> Result<Option<Detection>> {
        let attempt = Attempt {
            loader: Loader::Warm,
            fault: self.fault,
            tests: batch,
            through_framework: false,
            may_keep_set_up,
            control_took: self.control_took,
        };
        let attempted = self.send(runner, attempt)?;
        match attempted.ending {
            Ending::Passed => {
                self.unsettled.extend(attempted.missed);
                if attempted.left_state {
                    // Any later test of these classes may trip over it.
                    let roots = batch.iter().map(|&test| self.suite.tests[test].root);
                    for root in roots.collect::<BTreeSet<_>>() {
                        self.unsettled.extend(self.suite.roots[root].tests.clone());
                    }
                }
                Ok(None)
            }
            Ending::Failed {
                test,
                outcome,
                trace,
                confirmed: true,
                ..
            } => Ok(Some(Detection::new(test, outcome, trace))),
            Ending::Refused => Ok(None),
            // The cause may have been another runner.
            Ending::Failed { .. } => {
                runner.alone_if(true, |runner| self.try_afresh(runner, batch, batch.len()))
            }
            Ending::Incomplete => self.try_afresh(runner, batch, batch.len()),
            // One test per request shows which one ends the JVM.
            Ending::Lost(_) => self.try_afresh(runner, batch, 1),
        }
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
                Ending::Passed | Ending::Incomplete => {
                    loader = self.loader_after(attempted.loader_is_gone);
                }
                Ending::Refused => loader = Loader::Fresh(self.variant),
                Ending::Lost(outcome) => {
                    return Ok(Some(Detection::new(batch[0], outcome, Vec::new())));
                }
                Ending::Failed {
                    test,
                    outcome,
                    trace,
                    ..
                } => {
                    self.clean_up_after(runner, test)?;
                    return Ok(Some(Detection::new(test, outcome, trace)));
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
        let batches_in_all = self.evidence.batches + batches.len();
        for batch in batches {
            self.evidence.batches += 1;
            let attempted = self.attempt(runner, loader, self.fault, batch)?;
            match attempted.ending {
                Ending::Passed => {
                    loader = self.loader_after(attempted.loader_is_gone);
                    ran.extend(batch);
                    continue;
                }
                Ending::Refused => {
                    loader = Loader::Fresh(self.variant);
                    ran.clear();
                    continue;
                }
                // It may only have paid for work that is done once, and by another test in the baseline.
                Ending::Failed { stalled: true, .. } => {}
                Ending::Failed {
                    test,
                    outcome,
                    trace,
                    ..
                } => {
                    ran.extend(batch.iter().take_while(|&&other| other != test));
                    ran.push(test);
                    if self.passes_cold_control(runner, &ran)? {
                        return Ok(Some(Detection::new(test, outcome, trace)));
                    }
                }
                Ending::Incomplete | Ending::Lost(_) => {}
            }
            self.evidence.batches = batches_in_all;
            return self.try_whole_classes(runner, &batches.concat());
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
            may_keep_set_up: false,
            control_took: Duration::ZERO,
        };
        if !matches!(self.send(runner, control)?.ending, Ending::Passed) {
            // What is left in the JDK, a library or a file goes only with the JVM.
            runner.retire();
            if !matches!(self.send(runner, control)?.ending, Ending::Passed) {
                self.evidence.is_in_doubt = true;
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
            Ending::Passed | Ending::Incomplete | Ending::Refused => None,
            Ending::Lost(outcome) => Some(Detection::new(suspect, outcome, Vec::new())),
            Ending::Failed {
                test,
                outcome,
                trace,
                ..
            } => {
                if !matches!(self.send(runner, control)?.ending, Ending::Passed) {
                    runner.retire();
                }
                Some(Detection::new(test, outcome, trace))
            }
        })
    }

    fn loader_after(&self, is_gone: bool) -> Loader<'a> {
        if is_gone {
            Loader::Fresh(self.variant)
        } else {
            Loader::Same
        }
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
            may_keep_set_up: false,
            control_took: self.control_took,
        };
        self.send(runner, attempt)
    }

    fn send(&mut self, runner: &mut Runner, attempt: Attempt) -> Result<Attempted> {
        let started = Instant::now();
        let attempted = attempt.run(self.suite, runner, self.lab.test_timeout())?;
        if matches!(attempted.ending, Ending::Refused) {
            self.evidence.is_in_doubt = true;
            (self.beside_a_trip).extend(attempt.tests.iter().filter(|_| attempt.tests.len() > 1));
        }
        if attempt.fault == Fault::None {
            self.control_took = started.elapsed();
        } else {
            match (&mut self.evidence.entered, &attempted.entered) {
                (Some(all), Some(entered)) => all.extend(entered.iter().copied()),
                (all, _) => *all = None,
            }
        }
        Ok(attempted)
    }
}
