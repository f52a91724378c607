//! A built copy of the project under measurement.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use crate::measure::{self, Cost};

pub struct Subject {
    pub work: PathBuf,
    pub dir: PathBuf,
    pub module: Module,
}

/// As `doctor` describes it, so that both tools get the same classes and tests.
#[derive(Default, Deserialize)]
pub struct Module {
    pub sources: Vec<PathBuf>,
    pub classes: Vec<PathBuf>,
    pub test_classes: Vec<PathBuf>,
    pub libraries: Vec<PathBuf>,
    pub tests: Tests,
}

#[derive(Default, Deserialize)]
pub struct Tests {
    pub classes: Vec<String>,
}

impl Subject {
    pub fn prepare(project: &Path, work: &Path) -> Result<Self> {
        fs::create_dir_all(work)?;
        let work = dunce::canonicalize(work)?;
        let dir = work.join("project");
        if dir.exists() {
            fs::remove_dir_all(&dir)?;
        }
        let entries = walkdir::WalkDir::new(project).into_iter();
        for entry in entries.filter_entry(|it| it.file_name() != ".caseharden") {
            let entry = entry?;
            let copy = dir.join(entry.path().strip_prefix(project)?);
            match entry.file_type().is_dir() {
                true => fs::create_dir(copy)?,
                false => _ = fs::copy(entry.path(), copy)?,
            }
        }
        let mut subject = Self {
            work,
            dir,
            module: Module::default(),
        };
        let doctor = subject.caseharden().args(["doctor", "--json"]).output()?;
        ensure!(
            doctor.status.success(),
            "{}",
            String::from_utf8_lossy(&doctor.stderr)
        );
        let mut model: Value = serde_json::from_slice(&doctor.stdout)?;
        let mut modules: Vec<Module> = serde_json::from_value(model["modules"].take())?;
        ensure!(
            modules.len() == 1,
            "PIT's command line takes one module: name that module's folder"
        );
        subject.module = modules.remove(0);
        Ok(subject)
    }

    pub fn caseharden(&self) -> Command {
        self.command(env!("CARGO_BIN_EXE_caseharden"))
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.dir);
        command
    }

    pub fn measure(&self, command: &mut Command, log: &str) -> Result<Cost> {
        measure::run(command, &self.work.join(format!("{log}.log")))
    }

    pub fn latest(&self, file: &str) -> PathBuf {
        self.dir.join(".caseharden/latest").join(file)
    }

    pub fn report(&self) -> Result<Value> {
        let text = fs::read(self.latest("report.json")).context("the run left no report")?;
        Ok(serde_json::from_slice(&text)?)
    }
}
