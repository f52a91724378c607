//! For a project whose build has failed: what its compiler said, and a copy in which to mend that.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use walkdir::WalkDir;

use super::building::copy::{Layout, ProjectCopy};
use super::building::log::SourceProblem;
use super::building::own_folder;
use super::building::scratch::Scratch;
use super::files::modified;
use super::tools::stored_build;
use super::{BuildTool, ProjectSettings, gradle, maven};

/// Some file systems round a file's time down.
const CLOCK_GRAIN: Duration = Duration::from_secs(2);

/// What the compiler objected to in a build that `load` began at `started`. Empty if none ran.
pub fn compile_problems(
    tool: BuildTool,
    root: &Path,
    state_dir: &Path,
    started: SystemTime,
) -> Vec<SourceProblem> {
    let file = state_dir.join(tool.folder_name()).join("compile.log");
    let log = fs::read(&file).ok();
    let log = log.filter(|_| modified(&file) >= Some(started - CLOCK_GRAIN));
    let log = String::from_utf8_lossy(log.as_deref().unwrap_or_default());
    let locate = |path: &Path| {
        let printed = path.to_string_lossy();
        let path = printed
            .strip_prefix("file://")
            .map_or(path.to_owned(), from_url);
        Some(root.join(path)).filter(|file| file.is_file())
    };
    match tool {
        BuildTool::Maven => maven::source_problems(&log, &locate),
        BuildTool::Gradle => gradle::source_problems(&log, &locate),
        BuildTool::None => Vec::new(),
    }
}

/// Kotlin's compiler names files by URL.
fn from_url(path: &str) -> PathBuf {
    let mut parts = path.split('%');
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        match part.get(..2).and_then(|it| u8::from_str_radix(it, 16).ok()) {
            Some(byte) => bytes.extend([byte].into_iter().chain(part[2..].bytes())),
            None => bytes.extend(format!("%{part}").bytes()),
        }
    }
    PathBuf::from(String::from_utf8_lossy(&bytes).into_owned())
}

/// A folder below the state folder, which goes when it is dropped or, after a kill, with the next.
pub fn scratch_folder(state_dir: &Path) -> Result<Scratch> {
    Scratch::new(&own_folder(state_dir, BuildTool::None)?)
}

/// Copies a project without what its builds have made.
pub fn copy_of_sources(
    root: &Path,
    settings: &ProjectSettings,
    state_dir: &Path,
    into: &Path,
) -> Result<ProjectCopy> {
    // A project that has never compiled has no stored description.
    let stored = stored_build(root, settings, state_dir).ok().flatten();
    let mut layout: Layout = stored.map(|it| it.layout()).unwrap_or_default();
    let tool = settings.tool(root);
    let output = match tool {
        BuildTool::Gradle => "build",
        _ => "target",
    };
    let mut folders = WalkDir::new(root).into_iter();
    while let Some(entry) = folders.next() {
        let Some(entry) = entry
            .ok()
            .filter(|it| it.file_type().is_dir() && it.depth() > 0)
        else {
            continue;
        };
        let name = entry.file_name().to_string_lossy();
        let is_made =
            name == output && entry.path().parent().is_some_and(|it| tool.has_file_in(it));
        if is_made || name.starts_with('.') || name == "src" {
            folders.skip_current_dir();
        }
        layout.made.extend(is_made.then(|| entry.path().to_owned()));
    }
    ProjectCopy::make(root, &layout, state_dir, into)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_gives_its_path_and_a_stray_percent_sign_stays() {
        assert_eq!(
            from_url("/my%20caf%C3%A9/5%é/A.kt"),
            Path::new("/my café/5%é/A.kt")
        );
    }
}
