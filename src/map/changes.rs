//! How often each source file has changed of late, as git tells it.

use std::collections::HashMap;
use std::path::Path;

use serde::Serialize;

use crate::project::git_in;

const SINCE: &str = "--since=90.days";
const MOST_COMMITS: &str = "--max-count=5000";
/// No file's name starts with it.
const COMMIT_MARK: char = '/';

#[derive(Clone, Copy, Serialize)]
pub struct Change {
    pub commits: u32,
    /// Seconds since 1970.
    pub last: u64,
}

/// By the path from the project's root. Empty without git.
pub struct Changes(HashMap<String, Change>);

impl Changes {
    pub fn below(root: &Path) -> Self {
        let mut git = git_in(root);
        git.args([
            "-c",
            "log.showSignature=false",
            "log",
            SINCE,
            MOST_COMMITS,
            "--no-merges",
            "--no-renames",
        ])
        .args([
            "--relative",
            "--name-only",
            "-z",
            &format!("--format={COMMIT_MARK}%ct"),
            "--",
            ".",
        ]);
        let log = git.output().map(|it| it.stdout).unwrap_or_default();
        let (mut files, mut last) = (HashMap::<String, Change>::new(), 0);
        for field in String::from_utf8_lossy(&log).split('\0') {
            let field = field.trim_start_matches('\n');
            match field.strip_prefix(COMMIT_MARK) {
                Some(time) => last = time.parse().unwrap_or(0),
                None => {
                    let change = files
                        .entry(field.to_owned())
                        .or_insert(Change { commits: 0, last });
                    change.commits += 1;
                    change.last = change.last.max(last);
                }
            }
        }
        Self(files)
    }

    pub fn of(&self, file: &str) -> Option<Change> {
        self.0.get(file).copied()
    }
}
