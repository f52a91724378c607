//! A copy of a project that its tool can build without touching the original.
//!
//! The copy keeps its place among the folders around it, as far up as a parent build file or the
//! git repository, so that relative paths out of the project still lead somewhere.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use super::inputs::Half;
use crate::platform;
use crate::project::files::files_below;

/// What git needs of a repository besides its objects, which the copy borrows.
const GIT_ENTRIES: [&str; 8] = [
    "HEAD",
    "config",
    "index",
    "info",
    "packed-refs",
    "refs",
    "reftable",
    "shallow",
];
const MOST_GIGABYTES: u64 = 4;
const MOST_FILES: usize = 500_000;

#[derive(Debug, thiserror::Error)]
#[error("{} is too large to copy: the limits are {MOST_GIGABYTES} GB and {MOST_FILES} files", .0.display())]
pub struct TooLarge(PathBuf);

/// Where the parts of a build lie.
#[derive(Default)]
pub struct Layout {
    /// Folders that the build writes to, and that are copied even if they lie outside the project.
    pub module_dirs: Vec<PathBuf>,
    /// Folders that the build reads, and that keep their place around the project.
    pub read_dirs: Vec<PathBuf>,
    /// What builds have made or downloaded, which is not copied.
    pub made: Vec<PathBuf>,
    pub halves: Vec<Half>,
}

pub struct ProjectCopy {
    /// The outermost real folder that the build may look into.
    real_top: PathBuf,
    top: PathBuf,
    /// The real folders that were copied whole.
    trees: BTreeSet<PathBuf>,
}

impl ProjectCopy {
    pub fn make(root: &Path, layout: &Layout, state_dir: &Path, into: &Path) -> Result<Self> {
        let mut trees = BTreeSet::from([root.to_path_buf()]);
        trees.extend(
            layout
                .module_dirs
                .iter()
                .filter(|it| !it.starts_with(root))
                .cloned(),
        );
        let repository = root.ancestors().find(|dir| dir.join(".git").exists());
        let needed: Vec<&Path> = (layout.read_dirs.iter().chain(&trees).map(PathBuf::as_path))
            .chain(repository)
            .collect();
        let holds_all = |dir: &&Path| needed.iter().all(|it| it.starts_with(dir));
        let real_top = root.ancestors().find(holds_all).unwrap_or(root);
        let copy = Self {
            real_top: real_top.to_path_buf(),
            // Some builds read the name of their folder.
            top: into.join(real_top.file_name().unwrap_or("top".as_ref())),
            trees,
        };
        copy.fill(layout, state_dir, repository)
            .with_context(|| format!("cannot copy the project to {}", into.display()))?;
        Ok(copy)
    }

    fn fill(&self, layout: &Layout, state_dir: &Path, repository: Option<&Path>) -> Result<()> {
        let mut left_out = BTreeSet::from([dunce::canonicalize(state_dir)?]);
        left_out.extend(layout.made.iter().cloned());
        for tree in &self.trees {
            self.copy_tree(tree, &left_out)?;
        }
        if let Some(repository) = repository {
            self.borrow_repository(&repository.join(".git"))?;
        }
        self.link_surroundings()
    }

    /// Where a real path is in the copy.
    pub fn of(&self, real: &Path) -> PathBuf {
        let relative = real.strip_prefix(&self.real_top).unwrap_or(real);
        // Joining leaves a separator at the end when there is nothing to join.
        self.top.join(relative).components().collect()
    }

    /// Text from the copy's build, with the paths that the user knows.
    pub fn with_original_paths(&self, text: &str) -> String {
        text.replace(
            &*self.top.to_string_lossy(),
            &self.real_top.to_string_lossy(),
        )
    }

    fn is_copied(&self, real: &Path) -> bool {
        self.trees.iter().any(|tree| real.starts_with(tree))
    }

    pub fn write(&self, real: &Path, bytes: &[u8]) -> Result<()> {
        let goes_up = real
            .components()
            .any(|it| it == std::path::Component::ParentDir);
        ensure!(
            self.is_copied(real) && !goes_up,
            "{} is not in the project",
            real.display()
        );
        let path = self.of(real);
        create_parent(&path)?;
        // The original may be read-only, and its copy with it.
        if path.exists() {
            fs::remove_file(&path)?;
        }
        Ok(fs::write(path, bytes)?)
    }

    /// Follows links, since a write through a copied link would reach the original. A broken link
    /// or an unreadable file is of no use to the real build either.
    fn copy_tree(&self, tree: &Path, left_out: &BTreeSet<PathBuf>) -> Result<()> {
        let entries = WalkDir::new(tree).follow_links(true).into_iter();
        let entries = entries.filter_entry(|entry| {
            let path = entry.path();
            let leads_back = entry.path_is_symlink()
                && dunce::canonicalize(path).is_ok_and(|target| self.top.starts_with(target));
            !(left_out.contains(path)
                || path.ends_with(".git")
                || path.ends_with(".gradle")
                || path.ends_with(".caseharden")
                || leads_back)
        });
        let entries: Vec<_> = entries.flatten().take(MOST_FILES + 1).collect();
        let sizes = entries.iter().filter_map(|entry| entry.metadata().ok());
        let bytes: u64 = sizes.map(|metadata| metadata.len()).sum();
        if entries.len() > MOST_FILES || bytes > MOST_GIGABYTES << 30 {
            return Err(TooLarge(tree.to_path_buf()).into());
        }
        for entry in entries {
            let copied = self.of(entry.path());
            if entry.file_type().is_dir() {
                fs::create_dir_all(copied)?;
            } else if entry.file_type().is_file() && !copied.exists() {
                match copy_file(entry.path(), &copied) {
                    Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {}
                    other => other?,
                }
            }
        }
        Ok(())
    }

    /// Brings along classes that are known to be current. Returns whether they have a place here.
    pub fn carry_over(&self, half: &Half) -> Result<bool> {
        let has_place =
            self.is_copied(&half.build_dir) && half.set.output.starts_with(&half.build_dir);
        if has_place {
            self.copy_tree(&half.set.output, &BTreeSet::new())?;
        }
        Ok(has_place)
    }

    /// Gives a build that asks git for a version or a change a repository of its own.
    fn borrow_repository(&self, real: &Path) -> Result<()> {
        // In a worktree or a submodule, `.git` is a file that names the real folder, and the
        // objects and references may be in yet another.
        let named_in = |file: PathBuf, base: &Path| {
            let text = fs::read_to_string(file).ok()?;
            Some(base.join(text.trim().trim_start_matches("gitdir:").trim()))
        };
        let own = named_in(real.to_path_buf(), real.parent().unwrap_or(real));
        let own = own.unwrap_or_else(|| real.to_path_buf());
        let common = named_in(own.join("commondir"), &own).unwrap_or_else(|| own.clone());
        let copied = self.of(real);
        fs::create_dir_all(copied.join("refs"))?;
        for folder in [&own, &common] {
            for file in GIT_ENTRIES
                .iter()
                .flat_map(|it| files_below(&folder.join(it)))
            {
                let target = copied.join(file.strip_prefix(folder)?);
                if !target.exists() {
                    create_parent(&target)?;
                    copy_file(&file, &target)?;
                }
            }
        }
        // These settings would lead git back to the user's files.
        if let Ok(config) = fs::read_to_string(copied.join("config")) {
            let leads_back = |line: &&str| {
                ["worktree", "hookspath", "bare"]
                    .iter()
                    .any(|key| line.trim_start().to_lowercase().starts_with(key))
            };
            let kept: Vec<_> = config.lines().filter(|line| !leads_back(line)).collect();
            fs::write(copied.join("config"), kept.join("\n") + "\n")?;
        }
        let alternates = copied.join("objects/info/alternates");
        create_parent(&alternates)?;
        let objects = common.join("objects");
        Ok(fs::write(alternates, format!("{}\n", objects.display()))?)
    }

    /// What lies beside the project is only read, and may be far larger, so it is linked.
    fn link_surroundings(&self) -> Result<()> {
        let above = self.trees.iter().flat_map(|tree| tree.ancestors().skip(1));
        let above = above.filter(|dir| dir.starts_with(&self.real_top) && !self.is_copied(dir));
        for dir in above.collect::<BTreeSet<_>>() {
            for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
                let link = self.of(&entry.path());
                if fs::symlink_metadata(&link).is_err() && !link.ends_with(".git") {
                    // Where there are no links, a parent POM at least has to be there.
                    let real = entry.path();
                    if platform::link(&real, &link).is_err() && real.is_file() {
                        copy_file(&real, &link)?;
                    }
                }
            }
        }
        Ok(())
    }
}

/// Keeps the file's time, which is all that Maven knows about what is up to date.
fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    let mut source = File::open(from)?;
    let metadata = source.metadata()?;
    let mut target = File::create(to)?;
    io::copy(&mut source, &mut target)?;
    target.set_modified(metadata.modified()?)?;
    target.set_permissions(metadata.permissions())
}

fn create_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;
    use crate::project::files::tests::tree;

    fn copy_of(root: &Path, read_dirs: Vec<PathBuf>) -> ProjectCopy {
        let state_dir = root.join(".caseharden");
        fs::create_dir_all(&state_dir).unwrap();
        let layout = Layout {
            read_dirs,
            ..Layout::default()
        };
        ProjectCopy::make(root, &layout, &state_dir, &state_dir.join("copy")).unwrap()
    }

    fn git(dir: &Path, args: &[&str]) -> String {
        let mut git = Command::new("git");
        git.current_dir(dir)
            .args(["-c", "user.name=A", "-c", "user.email=a@example.invalid"]);
        let output = git.args(args).output().expect("this test needs git");
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    #[test]
    fn paths_out_of_the_project_still_lead_to_its_parent() {
        let (_guard, top) = tree(&[("parent/pom.xml", "parent"), ("app/pom.xml", "app")]);
        let copy = copy_of(&top.join("app"), vec![top.join("parent")]);

        let parent = copy.of(&top.join("app")).join("../parent/pom.xml");
        assert_eq!(fs::read_to_string(parent).unwrap(), "parent");
        assert!(copy.write(&top.join("parent/pom.xml"), b"").is_err());
    }

    /// The large file is sparse, and takes no room.
    #[cfg(unix)]
    #[test]
    fn a_project_past_the_size_limit_is_refused_before_anything_is_copied() {
        let (_guard, top) = tree(&[("app/pom.xml", "")]);
        let data = File::create(top.join("app/data")).unwrap();
        data.set_len((MOST_GIGABYTES << 30) + 1).unwrap();

        let refusal = ProjectCopy::make(
            &top.join("app"),
            &Layout::default(),
            &top,
            &top.join("copy"),
        );
        assert!(refusal.is_err_and(|error| error.is::<TooLarge>()));
        assert!(!top.join("copy").exists());
    }

    #[cfg(unix)]
    #[test]
    fn an_edit_does_not_pass_through_a_link_and_a_loop_of_links_ends() {
        let (_guard, top) = tree(&[("shared/A.java", "original"), ("app/pom.xml", "")]);
        let root = top.join("app");
        platform::link(&top.join("shared"), &root.join("src")).unwrap();
        platform::link(&top, &root.join("up")).unwrap();

        let copy = copy_of(&root, Vec::new());
        copy.write(&root.join("src/A.java"), b"edited").unwrap();

        assert_eq!(
            fs::read_to_string(top.join("shared/A.java")).unwrap(),
            "original"
        );
    }

    #[test]
    fn git_knows_the_copys_history_and_cannot_change_the_original() {
        let (_guard, top) = tree(&[("main/app/pom.xml", "")]);
        let main = top.join("main");
        git(&main, &["init"]);
        git(&main, &["add", "."]);
        git(&main, &["commit", "--no-gpg-sign", "-m", "First"]);
        git(&main, &["worktree", "add", "../second"]);

        for root in [main.join("app"), top.join("second/app")] {
            let copied = copy_of(&root, Vec::new()).of(&root);
            assert_eq!(git(&copied, &["log", "--format=%s"]), "First\n");
            assert_eq!(git(&copied, &["status", "--short"]), "");
            git(&copied, &["tag", "made-by-the-build"]);
            assert_eq!(git(&root, &["tag"]), "");
        }
    }
}
