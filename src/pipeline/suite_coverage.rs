//! `coverage run`: what the project's own suite covers, module by module, as exec data.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;

use super::session::is_project_failure;
use super::suite::Suites;
use super::targets::Chooser;
use super::turns::turns;
use super::{Context, Settings, filters};
use crate::baseline::Baseline;
use crate::coverage::{Checked, Execution, Jacoco, TestClass, probes_of_suite};
use crate::events::Events;
use crate::failure::Failure;
use crate::project;
use crate::stop::Stop;

pub struct SuiteCoverage {
    /// It takes the place of an origin's earlier measurement of the suite.
    pub data: Checked,
    pub tests: usize,
    pub set_aside: usize,
}

/// Builds the project if need be. None if the run was stopped.
pub fn measure_suite(
    settings: &Settings,
    root: &Path,
    state_dir: &Path,
    stop: &Stop,
    events: &Events,
) -> Result<Option<SuiteCoverage>> {
    let mut project = project::load(&settings.project, root, state_dir, stop, events)?;
    let _turn = project::use_classes(state_dir, stop, events)?;
    for module in &mut project.modules {
        settings.allow.admit_tests_run_elsewhere(module);
    }
    measure(Context {
        settings,
        project: &project,
        change: None,
        pit_baseline: None,
        state_dir,
        stop,
        events,
    })
}

/// A module's tests also count for the modules that it depends on. One whose suite cannot run is
/// skipped with a warning, unless that leaves none.
fn measure(context: Context) -> Result<Option<SuiteCoverage>> {
    let Context { stop, events, .. } = context;
    let (scope, turns) = (&context.settings.scope, turns(context)?);
    let modules = context.project.modules.iter();
    let main_classes = BTreeSet::from_iter(modules.flat_map(|it| filters::classes_in(&it.classes)));
    let (mut chooser, suites) = (Chooser::new(context), Suites::new(context));
    let (mut all, mut tests, mut set_aside) = (Execution::default(), 0, 0);
    let mut obstacle = None;
    for (index, turn) in turns.iter().enumerate() {
        if !filters::has_suite(turn.module, scope) {
            continue;
        }
        let later = Vec::from_iter(turns[index + 1..].iter().map(|it| it.module));
        // The baseline finds the tests that pass and are safe to run, and a later run reuses it.
        let measured = chooser.choose(turn, &later).and_then(|targets| {
            let lab = suites.lab(targets.module, targets.catalog)?;
            let baseline = suites.baseline(&lab, &later)?;
            events.phase("Measuring the suite's coverage");
            let is_wanted = |class: &str| main_classes.contains(class);
            let jacoco = Jacoco::start(&lab, &is_wanted, context.state_dir, events)?;
            let classes = test_classes(&baseline, scope.narrows_the_suite());
            let probes = probes_of_suite(&lab, &classes, stop, events)?.unwrap_or_default();
            tests += baseline.tests().len();
            set_aside += baseline.set_aside().len();
            jacoco.add_to(&mut all, &probes)
        });
        match measured {
            _ if stop.reason().is_some() => return Ok(None),
            Err(error) if is_project_failure(&error) && turns.len() > 1 => {
                events.warn(format!("module {} is skipped: {error:#}", turn.module.name));
                obstacle.get_or_insert(error);
            }
            other => other?,
        }
    }
    if tests == 0 {
        return Err(obstacle.unwrap_or_else(|| {
            Failure::project(
                "the project has no test that can be measured",
                "See `caseharden doctor`, or measure any command: `caseharden coverage run \
                 --origin NAME -- COMMAND`.",
            )
        }));
    }
    Ok(Some(SuiteCoverage {
        data: Checked::of_suite(all),
        tests,
        set_aside,
    }))
}

/// The suite is `narrowed` if the user has left some of the build's tests out of it.
pub fn test_classes(baseline: &Baseline, narrowed: bool) -> Vec<TestClass<'_>> {
    let mut classes: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for test in baseline.tests() {
        let methods = classes.entry(&test.class).or_default();
        if !methods.contains(&test.method.as_str()) {
            methods.push(&test.method);
        }
    }
    let has_others = |class: &str| {
        // Running a class runs those that are nested in it.
        narrowed || (baseline.set_aside().iter()).any(|it| it.class.starts_with(class))
    };
    let classes = classes.into_iter().map(|(name, methods)| TestClass {
        name,
        methods: has_others(name).then_some(methods),
    });
    classes.collect()
}
