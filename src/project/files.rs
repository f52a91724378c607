//! Small questions about files and folders that every kind of project raises.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use walkdir::WalkDir;

use crate::failure::Failure;

/// The real path of a folder that the user gave as `input`.
pub fn existing_folder(input: &str, path: &Path) -> Result<PathBuf> {
    let problem = match dunce::canonicalize(path) {
        Ok(real) if real.is_dir() => return Ok(real),
        Ok(_) => "it is a file".to_string(),
        Err(error) => error.to_string(),
    };
    Err(Failure::usage(
        format!("{input}: {} is not a folder: {problem}", path.display()),
        "Give the path of a folder that exists.",
    ))
}

/// Every file below `folder`, in name order. A missing folder has none.
pub fn files_below(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path)
}

/// Those of `folders` that exist, each once.
pub fn existing(folders: &[PathBuf]) -> Vec<PathBuf> {
    let mut seen = BTreeSet::new();
    let folders = folders.iter().filter(|it| it.is_dir() && seen.insert(*it));
    folders.cloned().collect()
}

pub fn missing(folders: &[PathBuf]) -> Vec<PathBuf> {
    folders.iter().filter(|it| !it.exists()).cloned().collect()
}

/// A folder's path through no link, as it is or as it will be once it is made.
pub fn real_folder(folder: &Path) -> std::io::Result<PathBuf> {
    match folder.parent().zip(folder.file_name()) {
        Some((parent, name)) if folder.symlink_metadata().is_err() => {
            Ok(real_folder(parent)?.join(name))
        }
        _ => dunce::canonicalize(folder),
    }
}

pub fn has_classes(folder: &Path) -> bool {
    files_below(folder).any(|file| has_extension(&file, "class"))
}

pub fn holds_any(dir: &Path, file_names: &[&str]) -> bool {
    file_names.iter().any(|name| dir.join(name).is_file())
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// The path from `folder` to `file`, with `/` between its parts on every system.
pub fn slashed(folder: &Path, file: &Path) -> String {
    let parts = file.strip_prefix(folder).unwrap_or(file).iter();
    let parts: Vec<_> = parts.map(|part| part.to_string_lossy()).collect();
    parts.join("/")
}

/// The text of a build file whose encoding nothing states: by its BOM, else UTF-8, else Latin-1.
pub fn decode_leniently(bytes: &[u8]) -> Cow<'_, str> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => text,
        (_, _, true) => encoding_rs::WINDOWS_1252.decode(bytes).0,
    }
}

pub fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|data| data.modified()).ok()
}

/// The first file on the `PATH` that has this name.
pub fn on_path(file_name: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(file_name))
        .find(|program| program.is_file())
}

/// A folder named by an environment variable. An empty variable counts as unset.
pub fn folder_from_environment(variable: &str) -> Option<PathBuf> {
    env::var_os(variable)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}

#[cfg(test)]
pub mod tests {
    use super::*;

    /// A temporary folder that holds these files, and its real path.
    pub fn tree(files: &[(&str, &str)]) -> (tempfile::TempDir, PathBuf) {
        let guard = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(guard.path()).unwrap();
        for (name, text) in files {
            let path = root.join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        (guard, root)
    }
}
