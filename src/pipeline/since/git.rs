//! Asks git which files differ from the merge base, and what they held there.
//!
//! Only plumbing commands with NUL-separated output are used, and the lines are compared here, so
//! that no setting of git's, and no character in a file's name, can change the answer.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::failure::Failure;
use crate::project::git_in;

const SHALLOW: &str = "A shallow clone, as CI makes by default, lacks the history: fetch it, for example with `git fetch --unshallow` or `fetch-depth: 0`.";

pub struct Repository {
    top: PathBuf,
}

/// A file that is new, gone, moved or perhaps edited. Paths are absolute.
pub struct Difference {
    pub path: PathBuf,
    /// The blob that it, or the file that it was moved from, held at the merge base.
    pub old: Option<String>,
}

impl Repository {
    pub fn around(folder: &Path) -> Result<Self> {
        let top = git(folder, &["rev-parse", "--show-toplevel"])?.map_err(|why| {
            Failure::usage(
                format!(
                    "--since needs a git repository around {}: {why}",
                    folder.display()
                ),
                "Run it in a clone, or leave --since out.",
            )
        })?;
        if git(folder, &["check-ignore", "--quiet", "."])?.is_ok() {
            return Err(Failure::usage(
                format!(
                    "git ignores {}, and so knows of no change there",
                    folder.display()
                ),
                "Put the project under version control, or leave --since out.",
            ));
        }
        Ok(Self {
            top: dunce::canonicalize(line(&top))?,
        })
    }

    pub fn merge_base(&self, reference: &str) -> Result<String> {
        let commit = match reference.starts_with('-') {
            true => None,
            false => git(
                &self.top,
                &[
                    "rev-parse",
                    "--verify",
                    "--quiet",
                    &format!("{reference}^{{commit}}"),
                ],
            )?
            .ok(),
        };
        let commit = commit.ok_or_else(|| {
            Failure::usage(
                format!("--since {reference:.80}: git knows no such commit"),
                format!("Name a branch, a tag or a commit, such as origin/main. {SHALLOW}"),
            )
        })?;
        let base = git(&self.top, &["merge-base", "HEAD", &line(&commit)])?;
        base.map(|it| line(&it)).map_err(|_| {
            Failure::usage(
                format!("--since {reference:.80}: it has no merge base with HEAD"),
                SHALLOW,
            )
        })
    }

    /// The working tree against `base`, with the files that git neither tracks nor ignores.
    pub fn differences(&self, base: &str) -> Result<Vec<Difference>> {
        let listing =
            self.answer(&["diff-index", "-z", "--raw", "--no-abbrev", "-M", base, "--"])?;
        let listing = String::from_utf8_lossy(&listing);
        let mut fields = listing.split_terminator('\0');
        let mut files = BTreeMap::new();
        // ":MODE MODE BLOB BLOB STATUS", then the path, or two for a file that has moved.
        while let (Some(header), Some(first)) = (fields.next(), fields.next()) {
            let header: Vec<&str> = header.split(' ').collect();
            let [_, _, blob, _, status] = header[..] else {
                anyhow::bail!("git diff-index printed {header:?}");
            };
            let moved_to = status.starts_with('R').then(|| fields.next()).flatten();
            let old = (blob.contains(|digit| digit != '0')).then(|| blob.to_owned());
            files.insert(self.top.join(moved_to.unwrap_or(first)), old);
        }

        let untracked = self.answer(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        let mut gone: Vec<PathBuf> = files.keys().filter(|it| !it.exists()).cloned().collect();
        for name in String::from_utf8_lossy(&untracked).split_terminator('\0') {
            let path = self.top.join(name);
            // git sees a move only once it is staged.
            let origin = gone
                .iter()
                .position(|it| it.file_name() == path.file_name());
            let old = origin
                .and_then(|at| files.remove(&gone.remove(at)))
                .flatten();
            files.entry(path).or_insert(old);
        }
        Ok((files.into_iter())
            .map(|(path, old)| Difference { path, old })
            .collect())
    }

    /// Writes a commit's files into `into`, and returns where `folder` of the working tree is there.
    ///
    /// It goes through an index of its own, so that the files get the line ends and filters of a
    /// checkout while the user's index and worktrees stay as they are.
    pub fn export(&self, commit: &str, folder: &Path, into: &Path) -> Result<PathBuf> {
        let index = into.with_extension("index");
        // Some builds read the name of their folder.
        let top = into.join(self.top.file_name().unwrap_or("top".as_ref()));
        let prefix = format!("--prefix={}/", top.display());
        let alone = [
            "core.splitIndex=false",
            "core.sparseCheckout=false",
            "core.fsmonitor=false",
        ];
        for words in [
            &["read-tree", commit][..],
            &["checkout-index", "--all", &prefix],
        ] {
            let mut command = git_in(&self.top);
            command.env("GIT_INDEX_FILE", &index);
            command
                .args(alone.iter().flat_map(|it| ["-c", it]))
                .args(words);
            output_of(command)?.map_err(|why| failed(words[0], &why))?;
        }
        Ok(top
            .join(folder.strip_prefix(&self.top)?)
            .components()
            .collect())
    }

    pub fn content(&self, blob: &str) -> Result<Vec<u8>> {
        self.answer(&["cat-file", "blob", blob])
    }

    fn answer(&self, words: &[&str]) -> Result<Vec<u8>> {
        git(&self.top, words)?.map_err(|why| failed(words[0], &why))
    }
}

fn failed(command: &str, why: &str) -> anyhow::Error {
    Failure::usage(
        format!("git {command} failed: {why}"),
        "Check the repository with `git status`.",
    )
}

fn git(folder: &Path, words: &[&str]) -> Result<Result<Vec<u8>, String>> {
    let mut command = git_in(folder);
    command.args(words);
    output_of(command)
}

/// Its output, or the first line of its complaint.
fn output_of(mut git: Command) -> Result<Result<Vec<u8>, String>> {
    let output = git.output().map_err(|error| {
        Failure::usage(
            format!("--since cannot start git: {error}"),
            "Put git on the PATH.",
        )
    })?;
    Ok(match output.status.success() {
        true => Ok(output.stdout),
        false => Err(line(&output.stderr)),
    })
}

fn line(output: &[u8]) -> String {
    let text = String::from_utf8_lossy(output);
    text.lines().next().unwrap_or_default().to_owned()
}
