//! Takes one module after another through its mutants, its suite, a command's work and the report.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::adopt::Adoptions;
use super::suite::Suites;
use super::targets::{Chooser, Targets};
use super::{Context, Scope, filters, record};
use crate::baseline::Baseline;
use crate::failure::{Failure, FailureKind};
use crate::lab::Lab;
use crate::project::Module;
use crate::report::{Report, SkippedModule};

/// A module whose suite has run and whose mutants are yet to be judged.
pub struct Session<'a> {
    pub targets: Targets<'a>,
    pub lab: Lab,
    pub baseline: Baseline,
    /// Targets that have PIT's verdict, and are no longer open.
    pub adoptions: Adoptions,
    /// How long it took to measure the baseline.
    pub suite_time: Duration,
    scope: &'a Scope,
}

/// Hands each module in scope to `work`, then records its tests and mutants in `report`.
///
/// Only one module's runners are alive at a time. A module whose suite cannot run is skipped with
/// a warning, unless that leaves none.
pub fn each_session(
    context: Context,
    report: &mut Report,
    mut work: impl FnMut(&mut Session, &mut Report) -> Result<()>,
) -> Result<()> {
    let Context {
        project,
        stop,
        events,
        ..
    } = context;
    let modules = filters::modules_in_scope(&context.settings.scope, project, events)?;
    let (mut chooser, suites) = (Chooser::new(context), Suites::new(context));
    let mut skipped = Vec::new();
    for module in &project.left_out {
        events.warn(format!(
            "module {} is skipped: {}",
            module.name, module.reason
        ));
        report.skipped_modules.push(SkippedModule {
            module: module.name.clone(),
            reason: module.reason.clone(),
        });
    }
    for (index, module) in modules.iter().enumerate() {
        if stop.reason().is_some() {
            report.skipped_modules.push(SkippedModule {
                module: module.name.clone(),
                reason: "the run ended before its turn".to_owned(),
            });
            continue;
        }
        let (started, later) = (Instant::now(), &modules[index + 1..]);
        let targets = chooser.choose(module, later);
        report.timings.add("mutants", started.elapsed());
        match targets.and_then(|it| Session::open(context, &suites, it, later, report)) {
            Ok(Some(mut session)) => {
                work(&mut session, report)?;
                let started = Instant::now();
                record::session(&session, &project.root, report);
                report.timings.add("diffs", started.elapsed());
            }
            Ok(None) => {}
            Err(error) if is_project_failure(&error) && stop.reason().is_some() => {}
            Err(error) if is_project_failure(&error) && modules.len() > 1 => {
                events.warn(format!("module {} is skipped: {error:#}", module.name));
                report.skipped_modules.push(SkippedModule {
                    module: module.name.clone(),
                    reason: format!("{error:#}"),
                });
                skipped.push(error);
            }
            Err(error) => return Err(error),
        }
    }

    if let Some(reason) = stop.reason() {
        report.stop_reason = reason.into();
    } else if report.tests.ran == 0 && !skipped.is_empty() {
        return Err(skipped.swap_remove(0));
    } else {
        chooser.warn_of_unmatched_rules();
    }
    Ok(())
}

fn is_project_failure(error: &anyhow::Error) -> bool {
    let failure = error.downcast_ref::<Failure>();
    failure.is_some_and(|failure| failure.kind == FailureKind::Project)
}

impl<'a> Session<'a> {
    /// A module with no mutant to judge starts no JVM and gets no session.
    fn open(
        context: Context<'a>,
        suites: &Suites,
        mut targets: Targets<'a>,
        later: &[&Module],
        report: &mut Report,
    ) -> Result<Option<Self>> {
        if targets.open.is_empty() {
            targets.keep_changed(None);
            record::without_verdicts(&targets, &context.project.root, report);
            return Ok(None);
        }
        let started = Instant::now();
        let (lab, baseline) = suites.run(&targets, later)?;
        targets.keep_changed(Some(&baseline));
        let mut session = Self {
            adoptions: Adoptions::default(),
            targets,
            lab,
            baseline,
            suite_time: started.elapsed(),
            scope: &context.settings.scope,
        };
        report.timings.add("suite", session.suite_time);
        if !session.scope.tests.is_empty() {
            session.keep_targets_that_starting_tests_reach();
        }
        if let Some(pit) = context.pit_baseline {
            session.adoptions = pit.adopt(&mut session.targets, &session.baseline, context.events);
        }
        Ok(Some(session))
    }

    /// The indexes, in the baseline, of the tests that a generator may start from.
    pub fn starting_tests(&self) -> Vec<usize> {
        let tests = self.baseline.tests().iter().enumerate();
        tests
            .filter(|(_, test)| {
                self.scope.starts_from(&test.class, &test.method)
                    || self.scope.starts_from(&test.declared_in, &test.method)
            })
            .map(|(index, _)| index)
            .collect()
    }

    fn keep_targets_that_starting_tests_reach(&mut self) {
        let starting: BTreeSet<usize> = self.starting_tests().into_iter().collect();
        let covering = |no| self.baseline.covering(no).iter();
        self.targets
            .retain(|no| covering(no).any(|test| starting.contains(test)));
    }
}
