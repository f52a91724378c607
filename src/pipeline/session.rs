//! Takes one module after another through its mutants, its suite, a command's work and the report.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::adopt::Adoptions;
use super::loans::{Ledger, Loans};
use super::suite::Suites;
use super::targets::{Chooser, Targets};
use super::time_shares::Share;
use super::turns::{Turn, turns};
use super::{Context, Scope, filters, record};
use crate::baseline::Baseline;
use crate::failure::{Failure, FailureKind};
use crate::lab::Lab;
use crate::mutants::MutantNo;
use crate::project::Module;
use crate::report::{Ending, Report, SkippedModule};

/// A module whose suite has run and whose mutants are yet to be judged.
pub struct Session<'a> {
    /// Its open ones take in the `loans`.
    pub targets: Targets<'a>,
    pub loans: Loans,
    pub lab: Lab,
    pub baseline: Baseline,
    /// Targets that have PIT's verdict, and are no longer open.
    pub adoptions: Adoptions,
    /// How long it took to measure the baseline.
    pub suite_time: Duration,
    pub share: Share,
    scope: &'a Scope,
}

/// How modules come by their part of `--time`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Timing {
    FirstCome,
    Shared,
}

/// Hands each module in scope to `work`, then records its tests and mutants in `report`.
///
/// Only one module's runners are alive at a time. A module whose suite cannot run is skipped with
/// a warning, unless that leaves none.
pub fn each_session(
    context: Context,
    timing: Timing,
    report: &mut Report,
    mut work: impl FnMut(&mut Session, &mut Report) -> Result<()>,
) -> Result<()> {
    let Context { stop, events, .. } = context;
    let turns = turns(context)?;
    let shares = match timing {
        Timing::Shared if turns.len() > 1 => {
            Share::of_turns(&turns, context.settings.generators.generates())
        }
        _ => vec![Share::WHOLE; turns.len()],
    };
    let skip = |module: &str, reason: String, report: &mut Report| {
        events.warn(format!("module {module} is skipped: {reason}"));
        let module = module.to_owned();
        report
            .skipped_modules
            .push(SkippedModule { module, reason });
    };
    if context.settings.scope.takes_in_every_class() {
        for module in &context.project.left_out {
            skip(&module.name, module.reason.clone(), report);
        }
    }
    let mut opener = Opener {
        context,
        chooser: Chooser::new(context),
        suites: Suites::new(context),
        ledger: Ledger::default(),
    };
    let mut errors = Vec::new();
    for (index, (turn, share)) in turns.iter().zip(shares).enumerate() {
        if stop.reason().is_some() {
            report.skipped_modules.push(SkippedModule {
                module: turn.module.name.clone(),
                reason: "the run ended before its turn".to_owned(),
            });
            continue;
        }
        let later = Vec::from_iter(turns[index + 1..].iter().map(|it| it.module));
        match opener.open(turn, share, &later, report) {
            Ok(Some(mut session)) => {
                work(&mut session, report)?;
                let (started, first) = (Instant::now(), report.mutants.items.len());
                record::session(&session, &context.project.root, report);
                report.timings.add("diffs", started.elapsed());
                let is_chosen = filters::has_named_tests(turn.module, session.scope);
                opener.ledger.lend(first, report, false, is_chosen);
            }
            Ok(None) => {}
            Err(error) if is_project_failure(&error) && stop.reason().is_some() => {}
            Err(error) if error.is::<OverranItsShare>() => {
                report.stop_reason = Ending::Time;
                skip(&turn.module.name, error.to_string(), report);
            }
            Err(error) if is_project_failure(&error) && turns.len() > 1 => {
                skip(&turn.module.name, format!("{error:#}"), report);
                errors.push(error);
            }
            Err(error) => return Err(error),
        }
    }
    opener.ledger.remove_unchosen(report);

    if let Some(reason) = stop.reason() {
        report.stop_reason = reason.into();
    } else if report.tests.ran == 0 && !errors.is_empty() {
        return Err(errors.swap_remove(0));
    } else if let (0, Some(test)) = (report.tests.ran, report.tests.set_aside.first()) {
        return Err(Failure::project(
            format!(
                "there are no tests to start from: {} {}",
                test.class, test.reason
            ),
            "Write a test that the build runs with its suite, or see `caseharden doctor` for the --allow that admits this one.",
        ));
    } else {
        opener.chooser.warn_of_unmatched_rules();
    }
    Ok(())
}

#[derive(Debug, thiserror::Error)]
#[error("its suite takes too much of the time that is left; give more with --time")]
struct OverranItsShare;

pub fn is_project_failure(error: &anyhow::Error) -> bool {
    let failure = error.downcast_ref::<Failure>();
    failure.is_some_and(|failure| failure.kind == FailureKind::Project)
}

/// All that one turn passes on to the next.
struct Opener<'a> {
    context: Context<'a>,
    chooser: Chooser<'a>,
    suites: Suites<'a>,
    ledger: Ledger,
}

impl<'a> Opener<'a> {
    /// A module with no mutant to judge, or no suite, starts no JVM and gets no session.
    fn open(
        &mut self,
        turn: &'a Turn,
        share: Share,
        later: &[&Module],
        report: &mut Report,
    ) -> Result<Option<Session<'a>>> {
        let (context, scope) = (self.context, &self.context.settings.scope);
        let started = Instant::now();
        let mut targets = self.chooser.choose(turn, later)?;
        let mut loans = self.ledger.loans(turn, &targets.catalog, report);
        report.timings.add("mutants", started.elapsed());
        if turn.only_lends(scope) {
            let first = report.mutants.items.len();
            record::lender(&targets, &context.project.root, report);
            let is_chosen = scope.tests.is_empty() && !targets.is_undecided();
            self.ledger.lend(first, report, true, is_chosen);
            return Ok(None);
        }
        if filters::has_only_tests_run_elsewhere(turn.module, scope) {
            targets.keep_changed(None);
            let first = report.mutants.items.len();
            record::without_a_run(&targets, &loans, &context.project.root, report);
            self.ledger
                .lend(first, report, false, scope.tests.is_empty());
            return Ok(None);
        }
        if targets.open.is_empty() && loans.is_empty() && context.settings.api.is_none() {
            targets.keep_changed(None);
            record::without_verdicts(&targets, &context.project.root, report);
            return Ok(None);
        }

        let (started, stop) = (Instant::now(), share.stop_for_the_suite(context.stop));
        let lab = self.suites.lab(targets.module, targets.catalog.clone())?;
        let baseline = self.suites.baseline_before(&stop, &lab, later);
        report.timings.add("suite", started.elapsed());
        if stop.reason().is_some() && context.stop.reason().is_none() {
            return Err(OverranItsShare.into());
        }
        let baseline = baseline?;

        targets.add(loans.keys().copied());
        targets.keep_changed(Some(&baseline));
        if !scope.tests.is_empty() && filters::has_named_tests(turn.module, scope) {
            let starting = BTreeSet::from_iter(starting_tests(&baseline, scope));
            let is_reached = |no| baseline.covering(no).iter().any(|it| starting.contains(it));
            let class_of = |no| lab.catalog().get(no).outermost_class();
            let reached = targets.open.iter().copied().filter(|no| is_reached(*no));
            let classes = BTreeSet::from_iter(reached.map(class_of));
            targets.retain(|no| match scope.takes_reached_classes {
                true => classes.contains(class_of(no)),
                false => is_reached(no),
            });
        }
        let may_choose = filters::has_named_tests(turn.module, scope);
        let narrowed = if may_choose { &targets.open[..] } else { &[] };
        let borrowed = BTreeSet::from_iter(loans.keys().copied());
        self.ledger.choose(&mut loans, narrowed);
        targets.retain(|no| !borrowed.contains(&no));
        let adoptions = (context.pit_baseline)
            .map(|pit| pit.adopt(&mut targets, &baseline, context.events))
            .unwrap_or_default();
        targets.add(loans.keys().copied());
        Ok(Some(Session {
            targets,
            loans,
            lab,
            baseline,
            adoptions,
            suite_time: started.elapsed(),
            share,
            scope,
        }))
    }
}

fn starting_tests(baseline: &Baseline, scope: &Scope) -> Vec<usize> {
    let tests = baseline.tests().iter().enumerate();
    tests
        .filter(|(_, test)| {
            scope.starts_from(&test.class, &test.method)
                || scope.starts_from(&test.declared_in, &test.method)
        })
        .map(|(index, _)| index)
        .collect()
}

impl Session<'_> {
    /// The indexes, in the baseline, of the tests that a generator may start from.
    pub fn starting_tests(&self) -> Vec<usize> {
        starting_tests(&self.baseline, self.scope)
    }

    /// The borrowed mutants that an earlier module's proposals claim to be the first to kill.
    pub fn claimed_loans(&self) -> Vec<MutantNo> {
        let claimed = self.loans.iter().filter(|(_, loan)| loan.is_caught);
        claimed.map(|(no, _)| *no).collect()
    }
}
