//! Has Maven compile and describe a project, and explains a failed build.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::description::{Answer, Description};
use super::launch::{self, EXTENSION, Launch, Request};
use super::{log, modules};
use crate::failure::Failure;
use crate::project::building::loader::{Loader, stopped};
use crate::project::building::process::Finished;
use crate::project::building::record;
use crate::project::building::scratch::Scratch;
use crate::project::{BuildTool, Module};

pub fn load(loader: &Loader) -> Result<Vec<Module>> {
    let maven = launch::find_maven(loader.root)?;
    let invocation = record::invocation(&maven, loader.jdk, loader.settings, EXTENSION);
    let build = loader.description(invocation, &|folder, compile| {
        describe(loader, &maven, folder, compile)
    })?;
    let modules = modules::modules_of(&build, loader.events)?;
    if modules.is_empty() {
        return Err(Failure::project(
            format!(
                "the build in {} has no module with any class",
                loader.root.display()
            ),
            "Run this in a project with Java sources. If a profile holds its modules, give --build-arg=-PNAME.",
        ));
    }
    Ok(modules)
}

fn describe(loader: &Loader, maven: &Path, folder: &Path, compile: bool) -> Result<Description> {
    let scratch = Scratch::new(folder)?;
    let answer = scratch.path().join("answer.json");
    let log = folder.join("compile.log");
    let first = loader.settings.build_goals.iter().filter(|_| compile);
    let without_tests = loader
        .settings
        .main_only
        .then_some("-Dmaven.test.skip=true");
    let goals: Vec<_> = first
        .map(String::as_str)
        .chain(["process-test-classes"])
        .chain(without_tests)
        .collect();
    let launch = Launch {
        jdk: loader.jdk,
        dir: loader.root,
        build_args: &loader.settings.build_args,
        goals: &goals,
        request: Request::Describe {
            answer: &answer,
            compile,
        },
        scratch: scratch.path(),
        log: &log,
    };
    let finished =
        launch::run(maven, &launch, loader.stop)?.ok_or_else(|| stopped(BuildTool::Maven))?;
    let whole_log = format!("Maven's whole output is in {}.", log.display());
    let Ok(answer) = fs::read(&answer) else {
        return Err(failed_build(loader, &finished, &whole_log));
    };
    match serde_json::from_slice(&answer).context("the Maven extension's answer is malformed")? {
        Answer::Description(description) => Ok(description),
        Answer::Obstacle(obstacle) => Err(Failure::project(
            format!("Maven cannot put together what the tests need: {obstacle}"),
            format!(
                "Check that `mvn test` works, and run `caseharden doctor` once with the network up. {whole_log}"
            ),
        )),
    }
}

fn failed_build(loader: &Loader, finished: &Finished, whole_log: &str) -> anyhow::Error {
    if finished.succeeded {
        return Failure::project(
            "Maven ended without describing the project",
            format!(
                "Use Maven 3.6 to 3.9, with no --build-arg that keeps it from building. {whole_log}"
            ),
        );
    }
    let locate = |path: &Path| Some(loader.root.join(path)).filter(|file| file.is_file());
    let problems = log::source_problems(&finished.log, &locate);
    if problems.is_empty() || !finished.log.contains("Compilation failure") {
        return Failure::project(
            format!(
                "Maven cannot build the project:\n{}",
                log::tail(&finished.log)
            ),
            format!(
                "Make `mvn test-compile` pass, and give any options that it needs with --build-arg. {whole_log}"
            ),
        );
    }
    loader.does_not_compile(&problems, whole_log)
}
