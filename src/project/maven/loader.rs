//! Has Maven compile and describe a project, and explains a failed build.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::description::{Answer, Description};
use super::goals::packages;
use super::launch::{self, EXTENSION, Launch, Request};
use super::{log, modules};
use crate::failure::Failure;
use crate::project::building::loader::{Loader, stopped};
use crate::project::building::process::Finished;
use crate::project::building::record;
use crate::project::building::scratch::Scratch;
use crate::project::{BuildTool, LeftOutModule, Module};

/// The modules that have any classes, and those that are left out.
pub fn load(loader: &Loader) -> Result<(Vec<Module>, Vec<LeftOutModule>)> {
    let wrapper = launch::wrapper(loader.root);
    let maven = wrapper.clone().map_or_else(launch::installed_maven, Ok)?;
    let invocation = record::invocation(&maven, loader.jdk, loader.settings, EXTENSION);
    let build = loader.description(invocation, &|folder, compile| {
        describe(loader, &maven, wrapper.is_some(), folder, compile)
    })?;
    if build.wrapper_failed {
        loader.events.warn(format!(
            "{} starts no Maven, so the installed Maven {} stands in; run the wrapper in a terminal to see why",
            maven.display(),
            build.maven_version
        ));
    }
    let (modules, left_out) = modules::modules_of(&build, loader)?;
    if modules.is_empty() {
        let others = left_out
            .iter()
            .map(|it| format!("; {} is skipped: {}", it.name, it.reason));
        return Err(Failure::project(
            format!(
                "the build in {} has no module with any class{}",
                loader.root.display(),
                String::from_iter(others)
            ),
            "Run this in a project with Java sources. If a profile holds its modules, give --build-arg=-PNAME.",
        ));
    }
    Ok((modules, left_out))
}

/// Tries again without a wrapper that cannot start Maven, and with siblings that must be packaged.
fn describe(
    loader: &Loader,
    maven: &Path,
    is_wrapper: bool,
    folder: &Path,
    compile: bool,
) -> Result<Description> {
    let log = folder.join("compile.log");
    let whole_log = format!("Maven's whole output is in {}.", log.display());
    let mut first_goals = loader.settings.build_goals.clone();
    let mut stand_in = None;
    loop {
        let program = stand_in.as_deref().unwrap_or(maven);
        let goals = if compile { &first_goals[..] } else { &[] };
        let (finished, answer) = ask(loader, program, goals, &log, compile)?;
        let Some(answer) = answer else {
            match launch::installed_maven() {
                Ok(installed) if is_wrapper && stand_in.is_none() => stand_in = Some(installed),
                _ => return Err(failed_build(loader, &finished, &whole_log)),
            }
            continue;
        };
        if answer.is_empty() {
            return Err(failed_build(loader, &finished, &whole_log));
        }
        match serde_json::from_slice(&answer)
            .context("the Maven extension's answer is malformed")?
        {
            Answer::Description(description) => {
                return Ok(Description {
                    first_goals,
                    wrapper_failed: stand_in.is_some(),
                    ..description
                });
            }
            Answer::NeedsPackaging if compile && !packages(&first_goals) => {
                (loader.events).phase("Packaging with Maven, since a module needs another's jar");
                first_goals.push("package".to_owned());
            }
            Answer::NeedsPackaging => return Err(failed_build(loader, &finished, &whole_log)),
            Answer::Obstacle(obstacle) => {
                return Err(Failure::project(
                    format!("Maven cannot put together what the tests need: {obstacle}"),
                    format!(
                        "Check that `mvn test` works, and run `caseharden doctor` once with the network up. {whole_log}"
                    ),
                ));
            }
        }
    }
}

/// There is no answer if Maven did not start, and an empty one if its build failed.
fn ask(
    loader: &Loader,
    maven: &Path,
    first_goals: &[String],
    log: &Path,
    compile: bool,
) -> Result<(Finished, Option<Vec<u8>>)> {
    let scratch = Scratch::new(log.parent().unwrap_or(log))?;
    let answer = scratch.path().join("answer.json");
    // Compiling again after `package` would hand the siblings' class folders out once more.
    let last = (!packages(first_goals)).then_some("process-test-classes");
    let launch = Launch {
        jdk: loader.jdk,
        dir: loader.root,
        build_args: &loader.settings.build_args,
        goals: &Vec::from_iter(first_goals.iter().map(String::as_str).chain(last)),
        request: Request::Describe {
            answer: &answer,
            compile,
        },
        scratch: scratch.path(),
        log,
    };
    let finished =
        launch::run(maven, &launch, loader.stop)?.ok_or_else(|| stopped(BuildTool::Maven))?;
    Ok((finished, fs::read(&answer).ok()))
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
    if let Some(line) = log::line_that_blames_the_jdk(&finished.log) {
        return Failure::project(
            format!(
                "Maven cannot build the project on Java {}:\n{line:.400}",
                loader.jdk.release
            ),
            format!("Name a JDK that the build is made for with --java-home. {whole_log}"),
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
                "Make `mvn test-compile` pass, and give any options or earlier goals that it needs with --build-arg and --build-goal. {whole_log}"
            ),
        );
    }
    loader.does_not_compile(&problems, whole_log)
}
