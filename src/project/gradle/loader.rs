//! Has Gradle compile and describe a project, and explains a failed build.

use std::env;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::description::Description;
use super::launch::{self, DESCRIBE, Launch, Request};
use super::{log, mentions, modules};
use crate::failure::Failure;
use crate::project::building::loader::{Loader, stopped};
use crate::project::building::process::Finished;
use crate::project::building::record;
use crate::project::building::scratch::Scratch;
use crate::project::services::add_declared_services;
use crate::project::{BuildTool, LeftOutModule, Module};

/// A variable whose name starts so is a property of every project.
const PROPERTY_VARIABLES: &str = "ORG_GRADLE_PROJECT_";

pub fn load(loader: &Loader) -> Result<(Vec<Module>, Vec<LeftOutModule>)> {
    let gradle = launch::find_wrapper(loader.root).map_or_else(launch::find_installed, Ok)?;
    let variables =
        env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with(PROPERTY_VARIABLES));
    let mut variables: Vec<_> = variables.collect();
    variables.sort();
    let ours = format!("{DESCRIBE}{variables:?}");
    let invocation = record::invocation(&gradle, loader.jdk, loader.settings, ours.as_bytes());
    let build = loader.description(invocation, &|folder, compile| {
        describe(loader, &gradle, folder, compile)
    })?;

    let mut modules = modules::modules_of(&build, loader.jdk, loader.events)?;
    for module in &mut modules {
        add_declared_services(module, loader.state_dir)?;
    }
    let left_out = modules::left_out(&build);
    if modules.is_empty() {
        let reasons = left_out
            .iter()
            .map(|it| format!("\n  {} is left out: {}", it.name, it.reason));
        return Err(Failure::project(
            format!(
                "the build in {} has no module with any class{}",
                loader.root.display(),
                reasons.collect::<String>()
            ),
            "Run this in a build that has a project with the java plugin, or one based on it, and sources.",
        ));
    }
    Ok((modules, left_out))
}

fn describe(loader: &Loader, gradle: &Path, folder: &Path, compile: bool) -> Result<Description> {
    let Loader { settings, root, .. } = loader;
    let scratch = Scratch::new(folder)?;
    let (answer, log) = (
        scratch.path().join("answer.json"),
        folder.join("compile.log"),
    );
    let first = settings.build_goals.iter().filter(|_| compile);
    let mut tasks: Vec<_> = first.map(String::as_str).collect();
    tasks.push(":casehardenDescribe");
    if compile && !settings.main_only {
        // These tests are only named, so the answer counts even if they do not compile.
        tasks.extend([":casehardenOtherTests", "--continue"]);
    }
    if !settings.build_goals.is_empty() {
        // Only then do tasks run in the order in which they are named.
        tasks.push("--no-parallel");
    }
    let launch = Launch {
        jdk: loader.jdk,
        dir: root,
        build_args: &settings.build_args,
        tasks: &tasks,
        request: Request::Describe {
            answer: &answer,
            root,
            compile,
            main_only: settings.main_only,
        },
        scratch: scratch.path(),
        log: &log,
    };
    let run = |gradle| {
        launch::run(gradle, &launch, loader.stop)?.ok_or_else(|| stopped(BuildTool::Gradle))
    };
    let (mut program, mut finished) = (gradle.to_path_buf(), run(gradle)?);
    let installed = launch::find_installed();
    if let (true, Ok(installed)) = (log::is_failed_download(&finished.log), &installed) {
        loader.events.warn(format!(
            "the wrapper cannot download its Gradle, so {} is used instead",
            installed.display()
        ));
        (program, finished) = (installed.clone(), run(installed)?);
    }

    let whole_log = format!("Gradle's whole output is in {}.", log.display());
    let Ok(answer) = fs::read(&answer) else {
        return Err(failed_build(loader, &finished, &whole_log));
    };
    let mut build: Description =
        serde_json::from_slice(&answer).context("the init script's answer is malformed")?;
    if !finished.succeeded {
        let failed = log::failed_task(&finished.log).unwrap_or_default();
        let mut sets = build.projects.iter().flat_map(|it| &it.source_sets);
        if !sets.any(|set| !set.is_needed && set.compilers.iter().any(|it| it.task == failed)) {
            return Err(failed_build(loader, &finished, &whole_log));
        }
        loader.events.warn(format!(
            "{failed} fails, so code that only its tests reach counts as untested. {whole_log}"
        ));
    }
    build.program = program;
    build
        .included_builds
        .extend(launch::included_builds(scratch.path()));
    build
        .included_builds
        .push(build.top_folder.join("buildSrc"));
    build.included_builds.sort();
    build.included_builds.dedup();
    build.mentions = mentions::of(&build, &settings.build_args);
    Ok(build)
}

fn failed_build(loader: &Loader, finished: &Finished, whole_log: &str) -> anyhow::Error {
    if finished.succeeded {
        return Failure::project(
            "Gradle ended without describing the project",
            format!("Give no --build-arg that keeps it from running tasks. {whole_log}"),
        );
    }
    let locate = |path: &Path| Some(loader.root.join(path)).filter(|file| file.is_file());
    let problems = log::source_problems(&finished.log, &locate);
    let in_compiler = log::failed_task(&finished.log).is_some_and(|it| it.contains(":compile"));
    if in_compiler && !problems.is_empty() {
        return loader.does_not_compile(&problems, whole_log);
    }
    let remedy = match log::is_failed_download(&finished.log) {
        true => {
            "Run the wrapper once with the network up, or install Gradle and name its folder in GRADLE_HOME."
        }
        false => {
            "Make `gradle testClasses` pass with Gradle 7 or later, and give any options that it needs with --build-arg."
        }
    };
    Failure::project(
        format!(
            "Gradle cannot build the project:\n{}",
            log::tail(&finished.log)
        ),
        format!("{remedy} {whole_log}"),
    )
}
