//! Runs Gradle's tests, style checks and formatter in a copy of the project.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::description::{Description, GradleProject};
use super::launch::{self, InCopy, Launch, Request};
use crate::project::building::closing_build::Job;
use crate::project::building::copy::Layout;
use crate::project::building::process::Finished;
use crate::project::building::{Described, Workplace};
use crate::stop::Stop;

/// A pattern that no project's test matches.
const NO_TESTS: &str = "caseharden.NoTests";

pub fn layout(build: &Description) -> Layout {
    let top = &build.top_folder;
    let dirs = build
        .projects
        .iter()
        .map(|it| &it.dir)
        .chain(&build.included_builds);
    let outside = dirs.filter(|dir| !dir.starts_with(top));
    let build_dirs = build
        .projects
        .iter()
        .filter(|it| !it.dir.starts_with(&it.build_dir));
    let read = build
        .mentions
        .places
        .iter()
        .filter(|it| !it.starts_with(top));
    let mut halves = build.halves();
    // Resources may be filled in with the project's path, and are quick to copy again.
    halves.retain(|it| !it.extensions.is_empty());
    Layout {
        module_dirs: outside.chain([top]).cloned().collect(),
        read_dirs: read
            .filter_map(|it| Some(it.parent()?.to_path_buf()))
            .collect(),
        made: (build_dirs.map(|it| &it.build_dir))
            .chain([&build.user_home])
            .cloned()
            .collect(),
        halves,
    }
}

pub fn run_tests(
    build: &Description,
    place: &Workplace,
    job: &Job,
    stop: &Stop,
) -> Result<Option<Finished>> {
    let chosen = match job.module {
        Some(module) => vec![build.described(module)?],
        None => build
            .projects
            .iter()
            .filter(|it| it.tests.is_some())
            .collect(),
    };
    let sets = build.projects.iter().flat_map(|it| &it.source_sets);
    let compilers = sets.flat_map(|set| &set.compilers);
    let carried =
        compilers.filter(|it| job.carried.iter().any(|half| half.set.output == it.output));
    let request = InCopy {
        projects: chosen.iter().map(|it| &*it.path).collect(),
        edited: job.edited,
        reports: Some(job.reports),
        tests: match job.test_classes {
            _ if job.whole_suite => Vec::new(),
            [] => vec![NO_TESTS.to_owned()],
            classes => patterns(classes),
        },
        skipped_tasks: carried.map(|it| &*it.task).collect(),
        waived_checks: job.waived_checks,
        test_jvm_options: job.test_jvm_options,
        ..InCopy::default()
    };
    run(build, place, ":casehardenTest", request, stop)
}

pub fn format(
    build: &Description,
    project: &GradleProject,
    place: &Workplace,
    files: &[PathBuf],
    stop: &Stop,
) -> Result<Option<Finished>> {
    let task = project
        .formatter
        .as_ref()
        .context("the project has no formatter")?;
    let request = InCopy {
        projects: vec![&project.path],
        edited: files,
        ..InCopy::default()
    };
    run(build, place, &project.task(task), request, stop)
}

fn run(
    build: &Description,
    place: &Workplace,
    task: &str,
    request: InCopy,
    stop: &Stop,
) -> Result<Option<Finished>> {
    let first = place
        .settings
        .build_goals
        .iter()
        .filter(|_| request.reports.is_some());
    let mut tasks: Vec<_> = first.map(String::as_str).collect();
    if !tasks.is_empty() {
        tasks.push("--no-parallel");
    }
    tasks.push(task);
    let launch = Launch {
        jdk: place.jdk,
        dir: place.dir,
        build_args: &place.settings.build_args,
        tasks: &tasks,
        request: Request::InCopy(InCopy {
            scratch: place.scratch.to_path_buf(),
            ..request
        }),
        scratch: place.scratch,
        log: place.log,
    };
    launch::run(&build.program, &launch, stop)
}

/// `a.B#m+n` becomes `a.B.m` and `a.B.n`.
fn patterns(classes: &[String]) -> Vec<String> {
    let of_class = |class: &String| match class.split_once('#') {
        Some((class, methods)) => methods
            .split('+')
            .map(|it| format!("{class}.{}", it.replace('?', "*")))
            .collect(),
        None => vec![class.clone()],
    };
    classes.iter().flat_map(of_class).collect()
}
