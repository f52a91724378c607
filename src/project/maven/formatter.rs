//! Runs the formatter of a Maven build on some files of a copy.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::description::{Description, MavenModule};
use super::launch::{self, Launch, Request};
use crate::project::building::Workplace;
use crate::project::building::process::Finished;
use crate::stop::Stop;

const SPOTLESS: &str = ":spotless-maven-plugin:";

pub fn format(
    build: &Description,
    module: &MavenModule,
    place: &Workplace,
    files: &[PathBuf],
    stop: &Stop,
) -> Result<Option<Finished>> {
    let goal = module
        .formatter
        .as_ref()
        .context("the module has no formatter")?;
    let launch = Launch {
        jdk: place.jdk,
        dir: place.dir,
        build_args: &place.settings.build_args,
        goals: &[
            goal,
            "--projects",
            &module.key(),
            &only_these_files(goal, files),
        ],
        request: Request::Format {
            scratch: place.scratch,
        },
        scratch: place.scratch,
        log: place.log,
    };
    launch::run(&launch::maven_of(build, place.dir)?, &launch, stop)
}

/// The option that keeps Spotless's check to these files, whose report is otherwise cut short by
/// complaints about others.
pub(super) fn narrowed_check(module: &MavenModule, files: &[PathBuf]) -> Option<String> {
    let goal = module.formatter.as_ref()?;
    (goal.contains(SPOTLESS) && !files.is_empty()).then(|| only_these_files(goal, files))
}

/// Spotless takes regular expressions for whole paths, and spring-javaformat globs. Both split their
/// list at commas, so every character that could mean something is left to a wildcard.
fn only_these_files(goal: &str, files: &[PathBuf]) -> String {
    let spelt = |path: &Path, wildcard: &str| -> String {
        let text = path.to_string_lossy();
        let words = text.split(|it: char| !it.is_ascii_alphanumeric());
        words.collect::<Vec<_>>().join(wildcard)
    };
    let (property, patterns): (_, Vec<String>) = if goal.contains(SPOTLESS) {
        let pattern = |file: &PathBuf| spelt(file, "[^a-zA-Z0-9]*");
        ("spotlessFiles", files.iter().map(pattern).collect())
    } else {
        let names = files.iter().filter_map(|file| file.file_name());
        let pattern = |name: &std::ffi::OsStr| format!("**/{}", spelt(name.as_ref(), "*"));
        ("spring-javaformat.includes", names.map(pattern).collect())
    };
    format!("-D{property}={}", patterns.join(","))
}
