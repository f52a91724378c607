//! Decides whether the build tool has to run for a project, and has it run if so.

use std::fs::{self, File};
use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;

use super::log::SourceProblem;
use super::process::STOP_CHECK;
use super::record::Record;
use super::staleness::Contents;
use super::{Described, own_folder};
use crate::events::Events;
use crate::failure::Failure;
use crate::project::turns::claim_classes;
use crate::project::{BuildTool, Jdk, ProjectSettings};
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

/// Runs the tool, with its own folder at hand, and compiles the project too if told to.
type Describe<'a, D> = &'a dyn Fn(&Path, bool) -> Result<D>;

impl Loader<'_> {
    /// The build's description, with classes that match their sources.
    pub fn description<D: Described>(
        &self,
        invocation: String,
        describe: Describe<D>,
    ) -> Result<D> {
        let folder = own_folder(self.state_dir, D::TOOL)?;
        let _lock = self.lock(&folder, D::TOOL)?;
        let stored = Record::read(&folder, self.root);
        let record = if self.settings.no_build {
            self.without_compiling(describe, &folder, invocation, stored)?
        } else {
            self.compiled(describe, &folder, invocation, stored)?
        };
        Ok(record.description)
    }

    /// Two runs must not compile into the same folders at once.
    fn lock(&self, folder: &Path, tool: BuildTool) -> Result<File> {
        let file = File::create(folder.join("lock"))?;
        let is_taken = || matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock));
        if is_taken() {
            self.events
                .phase("Waiting for another run to compile the project");
            while is_taken() {
                if self.stop.reason().is_some() {
                    return Err(stopped(tool));
                }
                std::thread::sleep(STOP_CHECK);
            }
        }
        Ok(file)
    }

    fn compiled<D: Described>(
        &self,
        describe: Describe<D>,
        folder: &Path,
        invocation: String,
        stored: Option<Record<D>>,
    ) -> Result<Record<D>> {
        let mut before = Contents::default();
        let mut outdated = None;
        if let Some(stored) = stored {
            let halves = stored.description.halves();
            before = Contents::read(&halves, self.state_dir, &stored.compiled)?;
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
            outdated = Some((stored, every));
        }
        let _turn = claim_classes(self.state_dir, self.stop, self.events)?;
        if let Some((stored, every)) = outdated.filter(|_| !D::REMOVES_OUTDATED) {
            before.remove_outdated(&stored.compiled, &stored.description.halves(), every)?;
        }
        self.events.phase(format!("Compiling with {}", D::TOOL));
        let start = SystemTime::now();
        let description = describe(folder, true)?;
        let after = Contents::read(&description.halves(), self.state_dir, &before)?;
        let mut record = Record::new(self.root, invocation, description, start);
        record.compiled = after.doubting_changes_since(start, &before);
        record.compiled_as_described = true;
        record.write(folder)?;
        Ok(record)
    }

    fn without_compiling<D: Described>(
        &self,
        describe: Describe<D>,
        folder: &Path,
        invocation: String,
        stored: Option<Record<D>>,
    ) -> Result<Record<D>> {
        let record = match stored {
            Some(stored) if stored.outdated_by(&invocation).is_none() => stored,
            outdated => {
                self.events
                    .phase(format!("Asking {} about the project", D::TOOL));
                let start = SystemTime::now();
                let description = describe(folder, false)?;
                let mut record = Record::new(self.root, invocation, description, start);
                record.compiled = outdated.map(|it| it.compiled).unwrap_or_default();
                record.write(folder)?;
                record
            }
        };
        let halves = record.description.halves();
        let now = Contents::read(&halves, self.state_dir, &record.compiled)?;
        match now.objection(&record.compiled, &halves)? {
            Some(objection) => Err(Failure::project(
                format!("the classes are stale: {objection}"),
                format!("Leave out --no-build, or {}.", D::HOW_TO_COMPILE),
            )),
            None => Ok(record),
        }
    }

    /// `whole_log` is a sentence that says where the tool's output is.
    pub fn does_not_compile(&self, problems: &[SourceProblem], whole_log: &str) -> anyhow::Error {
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

pub fn stopped(tool: BuildTool) -> anyhow::Error {
    Failure::project(
        format!("the run was stopped before {tool} had finished"),
        "Run again, with a longer --time if that was what stopped it.",
    )
}
