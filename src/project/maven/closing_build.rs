//! Runs Maven's tests and style checks in a copy of the project.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::Result;

use super::description::{Description, MavenModule};
use super::formatter::narrowed_check;
use super::goals::{for_a_copy, packages};
use super::launch::{self, Launch, Request};
use super::log;
use super::modules::name_of;
use super::surefire::test_run;
use crate::events::Events;
use crate::project::building::closing_build::{Job, Refusal};
use crate::project::building::copy::Layout;
use crate::project::building::log::Locate;
use crate::project::building::process::Finished;
use crate::project::building::reports::read_reports;
use crate::project::building::{Described, Workplace};
use crate::project::files::files_below;
use crate::stop::Stop;

/// Where the compiler plugin lists, by absolute path, the sources that it last compiled.
const COMPILER_STATUS: &str = "maven-status/maven-compiler-plugin";
/// The plugins that the extension's `StyleTools` knows.
pub const STYLE_CHECKS: [&str; 3] = [
    "spotless-maven-plugin",
    "spring-javaformat-maven-plugin",
    "maven-checkstyle-plugin",
];

pub fn layout(build: &Description) -> Layout {
    let mut made = vec![build.local_repository.clone()];
    for module in &build.modules {
        let outputs = [&module.build_dir, &module.test.output].into_iter();
        let outputs =
            outputs.filter(|dir| !module.dir.starts_with(dir) && !module.test.roots.contains(dir));
        made.extend(outputs.cloned());
    }
    let around_poms = build.poms.iter().filter_map(|pom| pom.parent());
    Layout {
        module_dirs: build.modules.iter().map(|it| it.dir.clone()).collect(),
        read_dirs: (around_poms.map(Into::into))
            .chain([build.top_folder.clone()])
            .collect(),
        made,
        halves: build.halves(),
    }
}

pub fn run_tests(
    build: &Description,
    place: &Workplace,
    job: &Job,
    stop: &Stop,
) -> Result<Option<Finished>> {
    carry_over_status(build, place, job)?;
    let answer = job.reports.join("needs-packaging");
    let finished = run_after(&build.first_goals, &answer, build, place, job, stop)?;
    // A project that was packaged before we came compiles without a word, and its copy does not.
    if answer.exists()
        && !packages(&build.first_goals)
        && read_reports(job.reports)?.failures.is_empty()
    {
        let first_goals = [&build.first_goals[..], &["package".to_owned()]].concat();
        return run_after(&first_goals, &answer, build, place, job, stop);
    }
    Ok(finished)
}

fn run_after(
    first_goals: &[String],
    answer: &Path,
    build: &Description,
    place: &Workplace,
    job: &Job,
    stop: &Stop,
) -> Result<Option<Finished>> {
    let is_chosen = |it: &&MavenModule| {
        job.module
            .is_none_or(|module| module.name == name_of(build, it))
    };
    let chosen: Vec<_> = build.modules.iter().filter(is_chosen).collect();
    let selector = match chosen[..] {
        [only] if build.modules.len() > 1 => Some(only.key()),
        _ => None,
    };
    let narrowed_check = chosen.first().and_then(|it| narrowed_check(it, job.edited));
    let mut goals = for_a_copy(first_goals);
    goals.extend(narrowed_check.as_deref());
    goals.extend(
        selector
            .iter()
            .flat_map(|key| ["--projects", key, "--also-make"]),
    );
    let tests = (job.module.map(|it| it.tests.clone())).unwrap_or_default();
    let named = job.test_classes;
    let launch = Launch {
        jdk: place.jdk,
        dir: place.dir,
        build_args: &place.settings.build_args,
        goals: &goals,
        request: Request::Test {
            answer,
            scratch: place.scratch,
            reports: job.reports,
            executions: executions(build, &chosen, job)?,
            whole_suite: job.whole_suite,
            tests: (!named.is_empty()).then(|| surefire_patterns(named)),
            waived_checks: job.waived_checks,
            test_jvm_options: job.test_jvm_options,
            included_groups: &tests.include_tags,
            excluded_groups: &tests.exclude_tags,
            properties: &tests.properties,
        },
        scratch: place.scratch,
        log: place.log,
    };
    launch::run(&launch::maven_of(build, place.dir)?, &launch, stop)
}

pub fn refusal(log: &str, locate: Locate) -> Refusal {
    let log_tail = log::tail(log);
    let failure = log_tail.lines().next().unwrap_or_default();
    let style_check = STYLE_CHECKS.into_iter().find(|it| failure.contains(it));
    Refusal {
        problems: log::source_problems(log, locate),
        style_check: style_check.map(str::to_owned),
        log_tail,
    }
}

/// Shows the compiler plugin that the classes which were brought along are current.
fn carry_over_status(build: &Description, place: &Workplace, job: &Job) -> Result<()> {
    for module in &build.modules {
        for (set, goal) in [(&module.main, "compile"), (&module.test, "testCompile")] {
            if !job.carried.iter().any(|it| it.set.output == set.output) {
                continue;
            }
            for list in files_below(&module.build_dir.join(COMPILER_STATUS).join(goal)) {
                if let Ok(text) = fs::read_to_string(&list) {
                    let moved =
                        |line: &str| format!("{}\n", place.copy.of(line.as_ref()).display());
                    let moved: String = text.lines().map(moved).collect();
                    place.copy.write(&list, moved.as_bytes())?;
                }
            }
        }
    }
    Ok(())
}

/// Named tests need only the leading execution.
fn executions(
    build: &Description,
    modules: &[&MavenModule],
    job: &Job,
) -> Result<BTreeMap<String, Vec<String>>> {
    // Its warnings were given when the project was loaded.
    let unheard = Events::new(drop);
    let mut executions = BTreeMap::new();
    for module in modules {
        let run = test_run(build, module, &unheard)?;
        // Surefire may be unable to start where the build never starts it.
        let has_new_tests = job.module.is_some() && !job.test_classes.is_empty();
        if run.settings.classes.is_empty() && !has_new_tests {
            continue;
        }
        let joined = run.joined.into_iter().filter(|_| job.whole_suite);
        let ids = run
            .execution
            .into_iter()
            .chain(joined)
            .map(|it| it.id.clone());
        executions.insert(module.key(), Vec::from_iter(ids));
    }
    Ok(executions)
}

/// A class may be followed by `#` and its methods, joined by `+`.
fn surefire_patterns(classes: &[String]) -> String {
    let patterns: Vec<_> = classes
        .iter()
        .map(|class| class.replace('.', "/"))
        .collect();
    patterns.join(",")
}
