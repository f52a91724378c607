//! One module's tests as its build runs them: in a copy of the project, under the guard.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::FaultyClass;
use crate::failure::Failure;
use crate::jvm::{BuildGuard, Note};
use crate::pipeline::Context;
use crate::project::{BuildCopy, BuildOrder, CopyBuild, Module};
use crate::report::{Killer, KillerFailure, Report};
use crate::stop::Stop;

/// A build may take this long, plus a multiple of what it took without a mutant.
const BASE_TIMEOUT: Duration = Duration::from_secs(20);
const CONTROL_MULTIPLE: u32 = 2;

pub enum Finding {
    /// With no killer, it ended the tests' JVM.
    Killed(Option<Killer>),
    TimedOut,
    Passed,
    Tripped,
    Stopped,
}

pub struct BuildSuite<'a> {
    context: Context<'a>,
    module: &'a Module,
    copy: BuildCopy<'a>,
    guard: BuildGuard,
    classes: Vec<String>,
    /// What happens without a mutant too.
    usual_failures: BTreeSet<(String, String)>,
    usual_notes: BTreeSet<Note>,
    timeout: Duration,
}

impl<'a> BuildSuite<'a> {
    /// Runs the tests once as they are. None if the run ended first, or no test may run.
    pub fn open(
        context: Context<'a>,
        module: &'a Module,
        report: &mut Report,
    ) -> Result<Option<Self>> {
        let Context { stop, events, .. } = context;
        let classes = classes_to_run(context, module, report);
        if classes.is_empty() || stop.reason().is_some() {
            return Ok(None);
        }
        events.phase(format!(
            "Running the suite of {} in its own build",
            module.name
        ));
        let (copy, guard) = guarded_copy(context, module)?;
        let mut suite = Self {
            context,
            module,
            copy,
            guard,
            classes,
            usual_failures: BTreeSet::new(),
            usual_notes: BTreeSet::new(),
            timeout: Duration::ZERO,
        };
        let started = Instant::now();
        let ran = match suite.run(&[], stop)? {
            CopyBuild::Stopped => return Ok(None),
            CopyBuild::Ran { failures, ran } if ran.len() > failures.len() => {
                suite.usual_failures = failures
                    .into_iter()
                    .map(|it| (it.class, it.method))
                    .collect();
                ran
            }
            outcome => return Err(cannot_run(module, &outcome)),
        };
        suite.timeout = BASE_TIMEOUT + CONTROL_MULTIPLE * started.elapsed();
        suite.usual_notes = suite.guard.take_notes()?;
        for (class, method) in &suite.usual_failures {
            events.warn(format!(
                "{class}#{method} fails in the build too, so it judges nothing"
            ));
        }
        suite.count_in(&ran, report);
        Ok(Some(suite))
    }

    /// Tests that pass here are set aside no longer.
    fn count_in(&self, ran: &[(String, String)], report: &mut Report) {
        let passed: BTreeSet<_> = ran
            .iter()
            .filter(|it| !self.usual_failures.contains(it))
            .collect();
        let tests = &mut report.tests;
        let readmitted = tests.set_aside.extract_if(.., |it| {
            passed.iter().any(|(class, method)| {
                *class == it.class && (it.method.is_empty() || *method == it.method)
            })
        });
        tests.ran += readmitted.count();
        if report
            .reach
            .modules
            .iter()
            .all(|it| it.module != self.module.name)
        {
            tests.ran += passed.len();
            tests.found += ran.len();
        }
        tests.found = tests.found.max(tests.ran);
    }

    /// Whether a mutant that passes has been past all the tests that the user wants run.
    pub fn is_whole(&self) -> bool {
        let scope = &self.context.settings.scope;
        self.usual_failures.is_empty()
            && self.module.tests.run_elsewhere.is_empty()
            && (self.classes.len() == self.module.tests.classes.len() || scope.narrows_the_suite())
    }

    pub fn try_with(&mut self, class: FaultyClass) -> Result<Finding> {
        let stop = self.context.stop;
        let outcome = self.run(&[class], &stop.within(self.timeout))?;
        let notes = self.guard.take_notes()?;
        let unusual: Vec<&Note> = notes.difference(&self.usual_notes).collect();
        let has_tripped = unusual.iter().any(|it| it.trip().is_some());
        if unusual.iter().any(|it| it.trip().is_none()) {
            // The next mutant must not meet the files that this one changed.
            (self.copy, self.guard) = guarded_copy(self.context, self.module)?;
        }
        Ok(match outcome {
            _ if stop.reason().is_some() => Finding::Stopped,
            _ if has_tripped => Finding::Tripped,
            CopyBuild::Stopped => Finding::TimedOut,
            CopyBuild::Ran { failures, .. } => {
                let mut failures = failures.into_iter();
                match failures.find(|it| {
                    !self
                        .usual_failures
                        .contains(&(it.class.clone(), it.method.clone()))
                }) {
                    Some(failure) => Finding::Killed(Some(Killer {
                        pit_name: format!("{0}.{1}({0})", failure.class, failure.method),
                        failure: Some(KillerFailure {
                            exception: String::new(),
                            message: format!("{:.400}", failure.message),
                            trace: Vec::new(),
                        }),
                        class: failure.class,
                        method: failure.method,
                    })),
                    None => Finding::Passed,
                }
            }
            // The mutant is to blame only if the build still works without it.
            _ => match self.run(&[], stop)? {
                CopyBuild::Ran { .. } => Finding::Killed(None),
                CopyBuild::Stopped => Finding::Stopped,
                outcome => return Err(cannot_run(self.module, &outcome)),
            },
        })
    }

    fn run(&mut self, replaced_classes: &[FaultyClass], stop: &Stop) -> Result<CopyBuild> {
        let order = BuildOrder {
            test_classes: &self.classes,
            whole_suite: self.classes.len() == self.module.tests.classes.len(),
            replaced_classes,
            checks_style: false,
            test_jvm_options: Some(self.guard.tool_options()),
            ..BuildOrder::of(self.module)
        };
        self.copy.run(&order, stop)
    }
}

fn guarded_copy<'a>(context: Context<'a>, module: &Module) -> Result<(BuildCopy<'a>, BuildGuard)> {
    let Context {
        project,
        settings,
        state_dir,
        ..
    } = context;
    let copy = BuildCopy::make(project, &settings.project, state_dir)?
        .map_err(|it| cannot_run(module, &it))?;
    let guard = BuildGuard::prepare(project, module, &copy.root(), state_dir, &settings.allow)?;
    Ok((copy, guard))
}

/// A class goes whole or not at all, so it stays out if any of its tests must.
fn classes_to_run(context: Context, module: &Module, report: &Report) -> Vec<String> {
    let scope = &context.settings.scope;
    let may_run = |class: &&String| {
        let is_in_it = |other: &str| other.split('$').next() == class.split('$').next();
        let mut set_aside = report.tests.set_aside.iter();
        !scope
            .excluded_tests
            .iter()
            .any(|it| it.matches_class(class))
            && scope.baseline_tests.admit(class, "")
            && !set_aside.any(|it| !it.allow.is_empty() && is_in_it(&it.class))
    };
    module
        .tests
        .classes
        .iter()
        .filter(may_run)
        .cloned()
        .collect()
}

fn cannot_run(module: &Module, outcome: &CopyBuild) -> anyhow::Error {
    let cause = match outcome {
        CopyBuild::Refused(refusal) => &refusal.log_tail,
        _ => "none of them passes",
    };
    Failure::project(
        format!(
            "the build cannot run the tests of {} on a copy: {cause}",
            module.name
        ),
        "Mend the build, or leave out --runner build. Its output is in closing-build.log under .caseharden.",
    )
}
