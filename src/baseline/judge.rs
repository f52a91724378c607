//! Gives a mutant its verdict: an earlier run's if that still holds, or else by following a plan.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use fixedbitset::FixedBitSet;

use super::attempt::Fault;
use super::cache::{StoredVerdicts, Trace};
use super::case::{Case, SCHEMATA};
use super::plan::Plan;
use super::suite::Suite;
use super::{KillingFailure, Verdict, alone};
use crate::lab::{Lab, Outcome, Runner};
use crate::mutants::MutantNo;

#[derive(Clone)]
pub struct Judgement {
    pub verdict: Verdict,
    pub failure: Option<KillingFailure>,
    pub tests_run: u32,
    pub is_reused: bool,
}

/// A test's notice of a mutant.
pub struct Detection {
    by: usize,
    outcome: Outcome,
    trace: Vec<String>,
}

/// What was done to find a verdict.
pub struct Evidence {
    /// How many of the plan's batches were begun.
    pub batches: usize,
    /// The classes of the schemata that ran with the mutant on, if they are known.
    pub entered: Option<FixedBitSet>,
    /// Some tests that might have killed it fail without it too, or trip a guard with it.
    pub is_in_doubt: bool,
}

/// Judges the mutants of one unit, in turn.
pub struct Judge<'a> {
    suite: &'a Suite,
    lab: &'a Lab,
    stored: Option<&'a StoredVerdicts>,
    /// Of the unit's earlier mutants.
    killers: Vec<usize>,
}

impl<'a> Judge<'a> {
    pub fn new(suite: &'a Suite, lab: &'a Lab, stored: Option<&'a StoredVerdicts>) -> Self {
        Self {
            suite,
            lab,
            stored,
            killers: Vec::new(),
        }
    }

    /// A verdict that is worth storing comes with a trace.
    pub fn judge(
        &mut self,
        no: MutantNo,
        runner: &mut Runner,
    ) -> Result<(Judgement, Option<Trace>)> {
        let catalog = self.lab.catalog();
        let plan = Plan::quickest(self.suite, catalog, no, &self.killers);
        let (judgement, trace) = match self.stored.and_then(|it| it.recall(catalog.get(no), &plan))
        {
            Some(recalled) => (recalled, None),
            None => {
                let (judgement, evidence) = self.follow(&plan, no, runner)?;
                let stored =
                    (self.stored).filter(|_| evidence.batches > 0 && !evidence.is_in_doubt);
                (
                    judgement,
                    stored.map(|it| it.trace(self.suite, &plan, evidence)),
                )
            }
        };
        if let Verdict::Killed { by } = judgement.verdict {
            self.killers.push(by);
        }
        Ok((judgement, trace))
    }

    pub fn follow(
        &self,
        plan: &Plan,
        no: MutantNo,
        runner: &mut Runner,
    ) -> Result<(Judgement, Evidence)> {
        let (suite, catalog) = (self.suite, self.lab.catalog());
        let (detected, evidence) = if plan.alone.is_empty() {
            let (mut fault, mut variant) = (Fault::Switched(no), SCHEMATA.clone());
            if catalog.needs_own_class(no) && !plan.cold.is_empty() {
                fault = Fault::InVariant;
                variant
                    .replacements
                    .push(Arc::new(catalog.alone_with_fuel(no)?));
            }
            let mut case = Case::new(suite, self.lab, fault, &variant);
            (case.follow(plan, runner)?, case.evidence)
        } else {
            alone::try_classes(suite, self.lab, no, &plan.alone, runner)?
        };
        runner.retire_if_view_is_damaged();
        let coverage = suite.coverage(no);
        let verdict = match &detected {
            Some(detection) if detection.outcome == Outcome::TimedOut => Verdict::TimedOut,
            Some(detection) => Verdict::Killed { by: detection.by },
            None if evidence.is_in_doubt => Verdict::Unjudged,
            None if !coverage.reaching.is_empty() => Verdict::Survived,
            None if coverage.reached_by_set_aside => Verdict::Unjudged,
            None => Verdict::Uncovered,
        };
        let judgement = Judgement {
            verdict,
            tests_run: tests_needed(plan, evidence.batches, detected.as_ref()),
            failure: detected.and_then(Detection::into_failure),
            is_reused: evidence.batches == 0 && suite.has_reused_reach(no),
        };
        Ok((judgement, evidence))
    }
}

impl Detection {
    pub fn new(by: usize, outcome: Outcome, trace: Vec<String>) -> Self {
        Self { by, outcome, trace }
    }

    fn into_failure(self) -> Option<KillingFailure> {
        let (exception, message) = match self.outcome {
            Outcome::Failed { exception, message } => (exception, message),
            Outcome::OutOfMemory => ("java.lang.OutOfMemoryError".to_owned(), String::new()),
            Outcome::Exited => (String::new(), "the test ended the JVM".to_owned()),
            Outcome::TimedOut | Outcome::Passed | Outcome::Skipped | Outcome::Refused { .. } => {
                return None;
            }
        };
        Some(KillingFailure {
            exception,
            message,
            trace: self.trace,
        })
    }
}

/// Retries are not counted, since they depend on what the runner did before.
fn tests_needed(plan: &Plan, batches: usize, detected: Option<&Detection>) -> u32 {
    let tried = plan.batches().take(batches).flatten();
    let before_detection = tried.take_while(|&&test| detected.is_none_or(|it| it.by != test));
    let needed = before_detection.collect::<BTreeSet<_>>().len() + usize::from(detected.is_some());
    u32::try_from(needed).unwrap_or(u32::MAX)
}
