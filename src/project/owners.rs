//! Which teams own a file, by `--team` and by CODEOWNERS.

mod codeowners;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use self::codeowners::{Codeowners, Dialect, PathPattern};
use super::{read_text_file, slashed};
use crate::events::Events;

/// In GitHub's order, and then the place that only GitLab knows.
const LOCATIONS: [&str; 4] = [
    ".github/CODEOWNERS",
    "CODEOWNERS",
    "docs/CODEOWNERS",
    ".gitlab/CODEOWNERS",
];
const MOST_WARNINGS: usize = 5;

/// `NAME=GLOB`, with a pattern as GitHub's CODEOWNERS takes it.
#[derive(Clone, Debug)]
pub struct TeamRule {
    name: String,
    pattern: PathPattern,
}

impl TeamRule {
    pub fn parse(text: &str) -> Result<Self, String> {
        let parts = text.split_once('=');
        match parts.map(|(name, glob)| (name.trim(), glob.trim())) {
            Some((name, glob)) if !name.is_empty() && !glob.is_empty() => Ok(Self {
                name: name.to_owned(),
                pattern: PathPattern::parse(glob, Dialect::GitHub)?,
            }),
            _ => Err("give NAME=GLOB, such as billing=/billing/".to_owned()),
        }
    }
}

pub struct Owners {
    rules: Vec<TeamRule>,
    /// The CODEOWNERS that was read.
    pub file: Option<PathBuf>,
    codeowners: Codeowners,
    /// From the repository's root to the project's.
    prefix: String,
}

impl Owners {
    /// Without a `named` file, it looks in the repository that holds the project at `root`.
    pub fn read(
        root: &Path,
        rules: &[TeamRule],
        named: Option<&Path>,
        events: &Events,
    ) -> Result<Self> {
        let mut folders = root.ancestors();
        let top = folders.find(|it| it.join(".git").exists()).unwrap_or(root);
        let mut usual = LOCATIONS.iter().map(|it| top.join(it));
        let file = (named.map(Path::to_owned)).or_else(|| usual.find(|it| it.is_file()));
        let mut codeowners = Codeowners::default();
        if let Some(file) = &file {
            let text = read_text_file(file)?;
            codeowners = Codeowners::parse(&text, dialect_of(file, top, &text));
            for (line, flaw) in codeowners.flaws.iter().take(MOST_WARNINGS) {
                events.warn(format!("{}:{line} is ignored: {flaw}", file.display()));
            }
            if let more @ 1.. = codeowners.flaws.len().saturating_sub(MOST_WARNINGS) {
                events.warn(format!("so are {more} more of its lines"));
            }
        }
        Ok(Self {
            rules: rules.to_vec(),
            file,
            codeowners,
            prefix: slashed(top, root),
        })
    }

    /// `file` starts at the project's root, and has forward slashes.
    pub fn of(&self, file: &str) -> BTreeSet<&str> {
        if let Some(rule) = self.rules.iter().rfind(|it| it.pattern.matches(file)) {
            return BTreeSet::from([rule.name.as_str()]);
        }
        let path = format!("{}/{file}", self.prefix);
        self.codeowners.of(path.trim_start_matches('/'))
    }
}

fn dialect_of(file: &Path, top: &Path, text: &str) -> Dialect {
    let folder = file.parent().and_then(Path::file_name).unwrap_or_default();
    let is_gitlabs = folder == ".gitlab"
        || codeowners::has_sections(text)
        || (folder != ".github" && top.join(".gitlab-ci.yml").is_file());
    match is_gitlabs {
        true => Dialect::GitLab,
        false => Dialect::GitHub,
    }
}
