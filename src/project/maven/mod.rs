//! Maven projects. One run of Maven compiles a project and describes it; the description is then
//! reused until something that it came from changes.

mod arg_line;
mod class_filter;
mod closing_build;
mod copy;
mod description;
mod formatter;
mod inputs;
mod launch;
mod loader;
mod log;
mod modules;
mod properties_file;
mod record;
mod reports;
mod scratch;
mod snapshot;
mod staleness;
mod surefire;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

pub use class_filter::TestClassFilter;
pub use closing_build::{BuildOrder, CopyBuild, Refusal, build_copy, rehearse_closing_build};
pub use formatter::{FormatCommand, Formatter};
pub use loader::Loader;
pub use reports::TestFailure;

use self::description::Description;
use self::record::Record;

/// The Maven that builds a project.
#[derive(Debug, Serialize)]
pub struct Maven {
    pub program: PathBuf,
    pub version: String,
    pub local_repository: PathBuf,
}

/// The Maven that described the project when it was last loaded.
pub fn maven_of(root: &Path, state_dir: &Path) -> Result<Maven> {
    let build = stored_description(root, state_dir)?;
    Ok(Maven {
        program: launch::find_maven(root)?,
        version: build.maven_version,
        local_repository: build.local_repository,
    })
}

fn stored_description(root: &Path, state_dir: &Path) -> Result<Description> {
    let record = Record::read(&own_folder(state_dir)?, root);
    Ok(record
        .context("the project's stored model is gone")?
        .description)
}

fn own_folder(state_dir: &Path) -> Result<PathBuf> {
    let folder = state_dir.join("maven");
    fs::create_dir_all(&folder)
        .and_then(|()| dunce::canonicalize(&folder))
        .with_context(|| format!("cannot create {}", folder.display()))
}
