//! A second folder that holds the other version. It is only ever read.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::{DirEntry, WalkDir};

use crate::failure::Failure;
use crate::pipeline::Settings;
use crate::project::{existing_folder, is_gradle_output, slashed};

const MOST_FILES: usize = 500_000;
const MOST_GIGABYTES: u64 = 4;
const NOT_COPIED: [&str; 5] = [".caseharden", ".git", ".gradle", ".hg", "node_modules"];

pub fn checked(path: &Path, root: &Path, settings: &Settings) -> Result<PathBuf> {
    let folder = existing_folder("the other version", path)?;
    if folder == root {
        return Err(Failure::usage(
            format!("{} is this version's own folder", path.display()),
            "Name the folder of another version, or a commit with --since.",
        ));
    }
    let tool = settings.project.tool(root);
    if !tool.has_build_in(&folder) {
        return Err(Failure::usage(
            format!(
                "the other version has no {} in {}",
                tool.build_file(),
                folder.display()
            ),
            format!(
                "Name the folder that is to it what {} is to this one.",
                root.display()
            ),
        ));
    }
    Ok(folder)
}

/// What `paths` below `root` are below `other`.
pub fn counterparts(paths: &[PathBuf], root: &Path, other: &Path) -> Result<Vec<PathBuf>> {
    let moved = |path: &PathBuf| match path.strip_prefix(root) {
        Ok(relative) => Ok(other.join(relative)),
        Err(_) => Err(Failure::usage(
            format!(
                "{} lies outside the project, so the other version has no place for it",
                path.display()
            ),
            "Name a folder above it with --project.",
        )),
    };
    paths.iter().map(moved).collect()
}

/// All that its build may need, without what a build made, and without this version at `root`.
pub fn files_of(folder: &Path, root: &Path) -> Result<Vec<PathBuf>> {
    let is_left_out = |entry: &DirEntry| {
        let is_output = (entry.file_name() == "target"
            && entry.path().with_file_name("pom.xml").is_file())
            || (entry.file_type().is_dir() && is_gradle_output(entry.path()));
        let is_foreign = NOT_COPIED.iter().any(|name| entry.file_name() == *name);
        entry.depth() > 0 && (is_output || is_foreign || entry.path() == root)
    };
    let entries = WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    let (mut files, mut bytes) = (Vec::new(), 0);
    for entry in entries.filter_entry(|it| !is_left_out(it)).flatten() {
        if entry.file_type().is_file() {
            bytes += entry.metadata().map_or(0, |it| it.len());
            files.push(entry.into_path());
        }
        if files.len() > MOST_FILES || bytes > MOST_GIGABYTES << 30 {
            return Err(Failure::usage(
                format!(
                    "{} is too large to copy: the limits are {MOST_GIGABYTES} GB and {MOST_FILES} files",
                    folder.display()
                ),
                "Name a folder that holds only the other version, or use --since.",
            ));
        }
    }
    Ok(files)
}

pub fn digest(folder: &Path, files: &[PathBuf]) -> Result<String> {
    let mut whole = blake3::Hasher::new();
    for file in files {
        let mut content = blake3::Hasher::new();
        let read = File::open(file).and_then(|it| content.update_reader(it).map(drop));
        read.map_err(|error| {
            Failure::usage(
                format!("cannot read {}: {error}", file.display()),
                "Make the other version's folder readable.",
            )
        })?;
        whole
            .update(slashed(folder, file).as_bytes())
            .update(content.finalize().as_bytes());
    }
    Ok(whole.finalize().to_string())
}

pub fn copy(folder: &Path, files: &[PathBuf], into: &Path) -> Result<()> {
    fs::create_dir_all(into)?;
    for file in files {
        let copy = into.join(file.strip_prefix(folder)?);
        fs::create_dir_all(copy.parent().unwrap_or(into))
            .and_then(|()| fs::copy(file, &copy))
            .with_context(|| format!("cannot copy {} to {}", file.display(), copy.display()))?;
    }
    Ok(())
}
