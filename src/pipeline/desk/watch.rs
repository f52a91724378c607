//! Notices edits, by the sizes and times of files. Whether one matters is for the loader to say.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::{DirEntry, WalkDir};

use crate::project::has_extension;
use crate::report::relative_path;

const SOURCES: [&str; 6] = ["java", "kt", "groovy", "scala", "gradle", "kts"];
const BUILD_FILES: [&str; 3] = ["pom.xml", "gradle.properties", "libs.versions.toml"];
const OUTPUT_FOLDERS: [&str; 5] = ["target", "build", "out", "bin", "node_modules"];

type Stamps = BTreeMap<PathBuf, (u64, Option<SystemTime>)>;

pub struct Watch {
    root: PathBuf,
    in_root: Stamps,
    folders: Vec<PathBuf>,
    in_folders: Stamps,
}

impl Watch {
    /// Needs no description of the project, so it can be taken before a build that may fail.
    pub fn of_sources(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            in_root: sources_below(root),
            folders: Vec::new(),
            in_folders: Stamps::new(),
        }
    }

    /// With all the files in these folders, as they are now.
    pub fn and(self, folders: Vec<PathBuf>) -> Self {
        Self {
            in_folders: files_in(&folders),
            folders,
            ..self
        }
    }

    /// The files that were changed, added or deleted since, from the root, with classes last.
    pub fn changes(&self) -> Vec<String> {
        let (in_root, in_folders) = (sources_below(&self.root), files_in(&self.folders));
        let mut changed = BTreeSet::new();
        for (then, now) in [(&self.in_root, &in_root), (&self.in_folders, &in_folders)] {
            if then != now {
                let paths = then.keys().chain(now.keys());
                let differing = paths.filter(|it| then.get(*it) != now.get(*it));
                changed.extend(differing.map(|it| (has_extension(it, "class"), it)));
            }
        }
        let changed = changed.into_iter();
        changed.map(|it| relative_path(&self.root, it.1)).collect()
    }
}

fn sources_below(root: &Path) -> Stamps {
    let is_in_src = |entry: &DirEntry| {
        let mut folders = entry.path().iter().rev().take(entry.depth()).skip(1);
        folders.any(|it| it == "src")
    };
    let is_passed_over = |entry: &DirEntry| {
        let is_output = OUTPUT_FOLDERS.iter().any(|it| entry.file_name() == *it);
        entry.depth() > 0 && (is_scratch(entry) || (is_output && !is_in_src(entry)))
    };
    let is_input = |entry: &DirEntry| {
        SOURCES.iter().any(|it| has_extension(entry.path(), it))
            || BUILD_FILES.iter().any(|it| entry.file_name() == *it)
            || is_in_src(entry)
    };
    let entries = WalkDir::new(root).into_iter();
    let entries = entries.filter_entry(|it| !is_passed_over(it));
    stamps(entries.flatten().filter(is_input))
}

fn files_in(folders: &[PathBuf]) -> Stamps {
    stamps(folders.iter().flat_map(|folder| {
        let entries = WalkDir::new(folder).follow_links(true).into_iter();
        let entries = entries.filter_entry(|it| it.depth() == 0 || !is_scratch(it));
        entries.flatten()
    }))
}

/// What git, editors and we ourselves keep.
fn is_scratch(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    name.starts_with(['.', '#']) || name.ends_with('~')
}

fn stamps(entries: impl Iterator<Item = DirEntry>) -> Stamps {
    let stamp = |entry: DirEntry| {
        let data = entry.path().metadata().ok().filter(|it| it.is_file())?;
        Some((entry.into_path(), (data.len(), data.modified().ok())))
    };
    entries.filter_map(stamp).collect()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn sources_and_build_files_count_and_outputs_do_not() {
        let root = tempfile::tempdir().unwrap();
        let write = |name: &str| {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, name).unwrap();
        };
        write("Gone.java");
        let watch = Watch::of_sources(root.path()).and(vec![root.path().join("out")]);
        [
            "target/A.java",
            ".git/B.java",
            "notes.md",
            "src/.A.java.swp",
        ]
        .into_iter()
        .for_each(write);
        assert_eq!(watch.changes(), [""; 0]);

        ["out/A.class", "a/pom.xml", "a/src/build/rates.csv"]
            .into_iter()
            .for_each(write);
        fs::remove_file(root.path().join("Gone.java")).unwrap();
        let changed = [
            "Gone.java",
            "a/pom.xml",
            "a/src/build/rates.csv",
            "out/A.class",
        ];
        assert_eq!(watch.changes(), changed);
    }
}
