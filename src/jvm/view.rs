//! A runner's throwaway view of the folders that its tests may write to.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use walkdir::WalkDir;

use super::{Allowance, Allowances};
use crate::platform::{self, Protection};
use crate::project::Module;

/// Often huge, and no business of a test's. A copy leaves them out, or links to them.
const NOT_COPIED: [&str; 5] = [".caseharden", ".git", ".gradle", ".hg", "node_modules"];
/// Where a link cannot be written through, a larger file is linked instead of copied.
const LARGEST_COPY_BYTES: u64 = 16 << 20;

pub struct View {
    /// Each folder of the project, and where the runner finds it.
    folders: Vec<(PathBuf, PathBuf)>,
}

/// The folders that a module's tests take for their own. None lies inside another.
pub fn folders_of(module: &Module) -> Vec<PathBuf> {
    let mut folders: Vec<PathBuf> = [&module.tests.working_dir, &module.dir]
        .into_iter()
        .chain(&module.test_classes)
        .chain(&module.classes)
        .filter(|folder| folder.is_dir())
        .cloned()
        .collect();
    folders.sort();
    folders.dedup_by(|inner, outer| inner.starts_with(outer));
    folders
}

impl View {
    /// For a copy that someone else has made.
    pub fn of_a_copy(folder: &Path, copy: &Path) -> Self {
        Self {
            folders: vec![(folder.to_owned(), copy.to_owned())],
        }
    }
    /// Builds the view under `scratch`, and makes `command` start in it and stay in it.
    pub fn enter(
        command: &mut Command,
        module: &Module,
        protection: Protection,
        allowances: &Allowances,
        scratch: &Path,
    ) -> io::Result<Self> {
        let mut view = Self {
            folders: Vec::new(),
        };
        let mut writable = vec![scratch.to_owned()];
        let folders = folders_of(module);
        let working_dir = &module.tests.working_dir;
        if protection.overlay {
            platform::mount_overlays(command, &folders, scratch, working_dir)?;
            view.folders
                .extend(folders.iter().map(|it| (it.clone(), it.clone())));
            writable.extend(folders);
        } else {
            for (index, folder) in folders.into_iter().enumerate() {
                let parent = scratch.join(format!("view-{index}"));
                let copy = copy_into(&folder, &parent, protection.writes_restricted, scratch)?;
                view.folders.push((folder, copy));
            }
            command.current_dir(view.path(working_dir));
        }
        if protection.network_isolated {
            platform::isolate_network(command);
        }
        if protection.writes_restricted {
            writable.extend(allowances.iter().filter_map(writable_folder));
            platform::restrict_writes(command, &writable)?;
        }
        Ok(view)
    }

    /// Each folder of the project, and where the runner finds it.
    pub fn folders(&self) -> &[(PathBuf, PathBuf)] {
        &self.folders
    }

    /// Where the runner finds a path of the project.
    pub fn path(&self, path: &Path) -> PathBuf {
        self.folders
            .iter()
            .find_map(|(real, seen)| {
                let rest = path.strip_prefix(real).ok()?;
                Some(seen.components().chain(rest.components()).collect())
            })
            .unwrap_or_else(|| path.to_owned())
    }

    /// The same for a setting, such as `basedir`, that may be a path or end in one after `=`.
    pub fn setting(&self, text: &str) -> String {
        let start = match text.split_once('=') {
            Some((name, _)) if !Path::new(text).is_absolute() => name.len() + 1,
            _ => 0,
        };
        let (name, value) = text.split_at(start);
        match self.path(Path::new(value)) {
            seen if seen == Path::new(value) => text.to_owned(),
            seen => format!("{name}{}", seen.display()),
        }
    }
}

/// The kernel's rules are for folders that exist, and the right to make or delete one is that of
/// the folder around it. The guard holds a runner to the path itself.
fn writable_folder(allowance: &Allowance) -> Option<PathBuf> {
    let Allowance::Write(path) = allowance else {
        return None;
    };
    let real = dunce::canonicalize(path).unwrap_or_else(|_| path.clone());
    let around = real.ancestors().skip(1).find(|it| it.is_dir());
    Some(around.unwrap_or(&real).to_owned())
}

/// Links to the real files are made only with `may_link`: when nothing can be written through them.
fn copy_into(folder: &Path, parent: &Path, may_link: bool, scratch: &Path) -> io::Result<PathBuf> {
    let root = parent.join(folder.file_name().unwrap_or("root".as_ref()));
    fs::create_dir_all(&root)?;
    if may_link && let Some(real_parent) = folder.parent() {
        // A module's tests often read `../other-module/...`.
        for sibling in fs::read_dir(real_parent).into_iter().flatten().flatten() {
            if sibling.path() != folder {
                platform::link(&sibling.path(), &parent.join(sibling.file_name()))?;
            }
        }
    }
    let mut entries = WalkDir::new(folder)
        .min_depth(1)
        .follow_links(!may_link)
        .into_iter();
    while let Some(entry) = entries.next() {
        // What we cannot read, a test cannot either.
        let Ok(entry) = entry else { continue };
        let Ok(relative) = entry.path().strip_prefix(folder) else {
            continue;
        };
        let (kind, copy) = (entry.file_type(), root.join(relative));
        let left_out = NOT_COPIED.iter().any(|name| entry.file_name() == *name)
            || scratch.parent() == Some(entry.path());
        if left_out && kind.is_dir() {
            entries.skip_current_dir();
        }
        let large = || {
            entry
                .metadata()
                .is_ok_and(|it| it.len() > LARGEST_COPY_BYTES)
        };
        if may_link && (left_out || kind.is_symlink() || large()) {
            platform::link(entry.path(), &copy)?;
        } else if kind.is_dir() && !left_out {
            fs::create_dir(&copy)?;
        } else if kind.is_file() && !left_out {
            copy_file(entry.path(), &copy)?;
        }
    }
    Ok(root)
}

fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    use io::ErrorKind::{NotFound, PermissionDenied};
    match fs::copy(from, to) {
        Err(error) if !matches!(error.kind(), NotFound | PermissionDenied) => Err(error),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_follow_the_copy() {
        let view = View {
            folders: vec![("/shop/app".into(), "/copy/app".into())],
        };

        assert_eq!(view.setting("/shop/app"), "/copy/app");
        assert_eq!(view.setting("-Dout=/shop/app/x"), "-Dout=/copy/app/x");
        assert_eq!(view.setting("/shop/app/a=b"), "/copy/app/a=b");
        assert_eq!(view.setting("/shop/apple/"), "/shop/apple/");
        assert_eq!(view.setting("a//b=c"), "a//b=c");
    }
}
