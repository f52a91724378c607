//! What is the same whichever tool builds a project. One run of the tool compiles the project and
//! describes it; the description is then reused until something that it came from changes.

pub mod closing_build;
pub mod copy;
pub mod formatter;
pub mod inputs;
pub mod loader;
pub mod log;
pub mod process;
pub mod record;
pub mod reports;
pub mod scratch;
mod snapshot;
mod staleness;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::closing_build::{Job, Refusal};
use self::copy::{Layout, ProjectCopy};
use self::inputs::Half;
use self::log::Locate;
use self::process::Finished;
use super::{BuildTool, Jdk, Module, ProjectSettings, TestClassFilter};
use crate::stop::Stop;

/// A tool's description of a build, which says what must be unchanged for it to hold.
pub trait Described: Serialize + DeserializeOwned {
    const TOOL: BuildTool;
    /// Whether the tool itself notices changed content, and takes away what is out of date.
    const REMOVES_OUTDATED: bool;
    /// How the user brings the classes up to date, as a clause.
    const HOW_TO_COMPILE: &str;

    /// In the order in which they are compiled.
    fn halves(&self) -> Vec<Half>;
    /// Every file whose content or absence shaped the description.
    fn build_files(&self, root: &Path) -> BTreeSet<PathBuf>;
    /// Those of them that people edit, perhaps while the tool runs.
    fn edited_files(&self) -> Vec<PathBuf>;
    /// The names of the environment variables that the build reads.
    fn variables_read(&self) -> BTreeSet<String>;
}

/// What a tool can do for a build that it has described.
pub trait Builder {
    fn installation(&self, root: &Path) -> Result<Installation>;
    fn layout(&self) -> Layout;
    /// `None` where the build runs no test of the module.
    fn class_filter(&self, module: &Module) -> Result<Option<TestClassFilter>>;
    /// The names by which refusals and orders know them.
    fn style_checks(&self) -> &'static [&'static str];
    /// Leaves JUnit's XML reports in the job's folder. `None` when `stop` came first.
    fn run_tests(&self, place: &Workplace, job: &Job, stop: &Stop) -> Result<Option<Finished>>;
    /// What the output of a failed build says.
    fn refusal(&self, log: &str, locate: Locate) -> Refusal;
    fn has_formatter(&self, module: &Module) -> bool;
    /// Rewrites these files of the copy. `None` when `stop` came first.
    fn format(
        &self,
        place: &Workplace,
        module: &Module,
        files: &[PathBuf],
        stop: &Stop,
    ) -> Result<Option<Finished>>;
}

/// The Maven or the Gradle that builds a project.
#[derive(Debug, Serialize)]
pub struct Installation {
    pub name: BuildTool,
    pub version: String,
    pub program: PathBuf,
    /// Where it keeps the jars that it has downloaded.
    pub repository: PathBuf,
}

/// A copy of a project, and all that one run of a tool in it needs.
pub struct Workplace<'a> {
    pub jdk: &'a Jdk,
    pub settings: &'a ProjectSettings,
    pub copy: &'a ProjectCopy,
    /// The project's root in the copy.
    pub dir: &'a Path,
    /// Holds the copy. The build may write only below this folder.
    pub scratch: &'a Path,
    /// Receives all that the tool prints.
    pub log: &'a Path,
}

/// Where a tool's stored description, logs and copies are kept.
pub fn own_folder(state_dir: &Path, tool: BuildTool) -> Result<PathBuf> {
    let folder = state_dir.join(tool.folder_name());
    fs::create_dir_all(&folder)
        .and_then(|()| dunce::canonicalize(&folder))
        .with_context(|| format!("cannot create {}", folder.display()))
}
