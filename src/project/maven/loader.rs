//! Decides whether Maven has to run for a project, runs it if so, and explains a failed build.

use std::fs::{self, File};
use std::path::Path;
use std::time::SystemTime;

use anyhow::{Context, Result};

use super::description::{Answer, Description};
use super::launch::{self, Launch, Request};
use super::record::{self, Record};
use super::scratch::Scratch;
use super::staleness::Contents;
use super::{log, modules, own_folder};
use crate::events::Events;
use crate::failure::Failure;
use crate::project::root::{POM, no_project};
use crate::project::{Jdk, Module, ProjectSettings};
use crate::stop::Stop;

const SHOWN_PROBLEMS: usize = 5;

pub struct Loader<'a> {
    pub settings: &'a ProjectSettings,
    pub root: &'a Path,
    pub state_dir: &'a Path,
    pub jdk: &'a Jdk,
    pub stop: &'a Stop,
    pub events: &'a Events,
}

impl Loader<'_> {
    pub fn modules(&self) -> Result<Vec<Module>> {
        if let Some(flag) = self.settings.plain_classpath_flag() {
            return Err(Failure::usage(
                format!("{flag} is for a project with no build tool, but the build tool is Maven"),
                format!("Leave out {flag} or --build-tool."),
            ));
        }
        if !self.root.join(POM).is_file() {
            return Err(no_project(self.root, false));
        }
        let maven = launch::find_maven(self.root)?;
        let folder = own_folder(self.state_dir)?;
        let _lock = self.lock(&folder)?;
        let invocation = record::invocation(&maven, self.jdk, &self.settings.build_args);
        let stored = Record::read(&folder, self.root);
        let record = if self.settings.no_build {
            self.without_compiling(&maven, &folder, invocation, stored)?
        } else {
            self.compiled(&maven, &folder, invocation, stored)?
        };
        let modules = modules::modules_of(&record.description, self.events)?;
        if modules.is_empty() {
            return Err(Failure::project(
                format!(
                    "the build in {} has no module with any class",
                    self.root.display()
                ),
                "Run this in a project with Java sources. If a profile holds its modules, give --build-arg=-PNAME.",
            ));
        }
        Ok(modules)
    }

    /// Two runs must not compile into the same folders at once.
    fn lock(&self, folder: &Path) -> Result<File> {
        let file = File::create(folder.join("lock"))?;
        let is_taken = || matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock));
        if is_taken() {
            self.events
                .phase("Waiting for another run to compile the project");
            while is_taken() {
                if self.stop.reason().is_some() {
                    return Err(stopped());
                }
                std::thread::sleep(launch::STOP_CHECK);
            }
        }
        Ok(file)
    }

    fn compiled(
        &self,
        maven: &Path,
        folder: &Path,
        invocation: String,
        stored: Option<Record>,
    ) -> Result<Record> {
        let mut before = Contents::default();
        if let Some(stored) = stored {
            before = Contents::read(&stored.description, self.state_dir, &stored.compiled)?;
            let outdated_model = stored.outdated_by(&invocation);
            let every = outdated_model.is_some() || !stored.compiled_as_described;
            let changed_file = before.first_difference(&stored.compiled);
            match outdated_model.or(changed_file.map(|file| file.display().to_string())) {
                Some(change) => self
                    .events
                    .detail(format!("Changed since the last build: {change}")),
                None if every => {}
                None => return Ok(stored),
            }
            before.remove_outdated(&stored.compiled, &stored.description, every)?;
        }
        self.events.phase("Compiling with Maven");
        let start = SystemTime::now();
        let description = self.describe(maven, folder, true)?;
        let after = Contents::read(&description, self.state_dir, &before)?;
        let mut record = Record::new(self.root, invocation, description, start);
        record.compiled = after.doubting_changes_since(start, &before);
        record.compiled_as_described = true;
        record.write(folder)?;
        Ok(record)
    }

    fn without_compiling(
        &self,
        maven: &Path,
        folder: &Path,
        invocation: String,
        stored: Option<Record>,
    ) -> Result<Record> {
        let record = match stored {
            Some(stored) if stored.outdated_by(&invocation).is_none() => stored,
            outdated => {
                self.events.phase("Asking Maven about the project");
                let start = SystemTime::now();
                let description = self.describe(maven, folder, false)?;
                let mut record = Record::new(self.root, invocation, description, start);
                record.compiled = outdated.map(|it| it.compiled).unwrap_or_default();
                record.write(folder)?;
                record
            }
        };
        let now = Contents::read(&record.description, self.state_dir, &record.compiled)?;
        match now.objection(&record.compiled, &record.description)? {
            Some(objection) => Err(Failure::project(
                format!("the classes are stale: {objection}"),
                "Leave out --no-build, or run `mvn test-compile` first (`mvn clean test-compile` after deleting a file).",
            )),
            None => Ok(record),
        }
    }

    fn describe(&self, maven: &Path, folder: &Path, compile: bool) -> Result<Description> {
        let scratch = Scratch::new(folder)?;
        let answer = scratch.path().join("answer.json");
        let log = folder.join("compile.log");
        let launch = Launch {
            jdk: self.jdk,
            dir: self.root,
            build_args: &self.settings.build_args,
            goals: &["process-test-classes"],
            request: Request::Describe {
                answer: &answer,
                compile,
            },
            scratch: scratch.path(),
            log: &log,
        };
        let finished = launch::run(maven, &launch, self.stop)?.ok_or_else(stopped)?;
        let whole_log = format!("Maven's whole output is in {}.", log.display());
        let Ok(answer) = fs::read(&answer) else {
            return Err(self.failed_build(&finished, &whole_log));
        };
        match serde_json::from_slice(&answer)
            .context("the Maven extension's answer is malformed")?
        {
            Answer::Description(description) => Ok(description),
            Answer::Obstacle(obstacle) => Err(Failure::project(
                format!("Maven cannot put together what the tests need: {obstacle}"),
                format!(
                    "Check that `mvn test` works, and run `caseharden doctor` once with the network up. {whole_log}"
                ),
            )),
        }
    }

    fn failed_build(&self, finished: &launch::Finished, whole_log: &str) -> anyhow::Error {
        if finished.succeeded {
            return Failure::project(
                "Maven ended without describing the project",
                format!(
                    "Use Maven 3.6 to 3.9, with no --build-arg that keeps it from building. {whole_log}"
                ),
            );
        }
        let locate = |path: &Path| Some(self.root.join(path)).filter(|file| file.is_file());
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
        let mut cause = "the project does not compile:".to_string();
        for problem in problems.iter().take(SHOWN_PROBLEMS) {
            let file = problem
                .file
                .strip_prefix(self.root)
                .unwrap_or(&problem.file);
            cause.push_str(&format!(
                "\n  {}:{}: {}",
                file.display(),
                problem.line,
                problem.message
            ));
        }
        if problems.len() > SHOWN_PROBLEMS {
            cause.push_str(&format!("\n  and {} more", problems.len() - SHOWN_PROBLEMS));
        }
        Failure::project(
            cause,
            format!("Correct the code and run again. {whole_log}"),
        )
    }
}

fn stopped() -> anyhow::Error {
    Failure::project(
        "the run was stopped before Maven had finished",
        "Run again, with a longer --time if that was what stopped it.",
    )
}
