//! Proposals placed into the test sources as they are now, for a patch or for writing.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::NamedTempFile;

use super::Proposal;
use crate::failure::Failure;
use crate::platform;
use crate::syntax::{Addition, Presence, Source};

#[derive(Default)]
pub struct Changes {
    pub(super) files: Vec<FileChange>,
    /// The ids of the proposals that these changes add.
    pub added: Vec<String>,
    /// The ids of those that the sources hold already.
    pub present: Vec<String>,
    pub conflicts: Vec<Conflict>,
}

pub(super) struct FileChange {
    /// From the project's root.
    pub name: String,
    path: PathBuf,
    /// Empty for a file that is to be made.
    pub before: Vec<u8>,
    pub after: Vec<u8>,
}

/// A proposal that cannot be placed.
pub struct Conflict {
    pub id: String,
    pub test: String,
    pub reason: String,
}

impl Changes {
    pub fn plan(root: &Path, proposals: &[&Proposal]) -> Self {
        let mut by_file: BTreeMap<&str, Vec<&Proposal>> = BTreeMap::new();
        for proposal in proposals {
            by_file.entry(&proposal.file).or_default().push(proposal);
        }
        let mut changes = Self::default();
        for (name, proposals) in by_file {
            if let Err(error) = changes.plan_file(root, name, &proposals) {
                for proposal in proposals {
                    changes.refuse(proposal, error.root_cause().to_string());
                }
            }
        }
        changes
    }

    /// The ids of those of `proposals` that the sources hold.
    pub fn applied(root: &Path, proposals: &[Proposal]) -> Vec<String> {
        Self::plan(root, &proposals.iter().collect::<Vec<_>>()).present
    }

    fn plan_file(&mut self, root: &Path, name: &str, proposals: &[&Proposal]) -> Result<()> {
        let may_be_made = proposals.iter().all(|it| it.addition.place.is_new_class());
        let path = source_in_project(root, name, may_be_made)?;
        let source = Source::read_or_empty(&path, &proposals[0].encoding)?;
        let mut placed: Vec<&Addition> = Vec::new();
        let mut after = None;
        for proposal in proposals {
            let addition = &proposal.addition;
            let is_namesake = |it: &&Addition| {
                it.host == addition.host && it.name == addition.name && !addition.place.is_in_test()
            };
            match source.presence(addition) {
                Ok(Presence::Present) => self.present.push(proposal.id.clone()),
                Ok(Presence::Absent) if !placed.iter().any(is_namesake) => {
                    match source.with(&[&placed[..], &[addition]].concat()) {
                        Ok(edited) => {
                            after = Some(edited.bytes);
                            placed.push(addition);
                            self.added.push(proposal.id.clone());
                        }
                        Err(error) => self.refuse(proposal, format!("in {name}, {error}")),
                    }
                }
                Ok(_) => self.refuse(proposal, format!("another method in {name} has its name")),
                Err(error) => self.refuse(proposal, error.to_string()),
            }
        }
        self.files.extend(after.map(|after| FileChange {
            name: name.to_owned(),
            path,
            before: source.bytes().to_vec(),
            after,
        }));
        Ok(())
    }

    fn refuse(&mut self, proposal: &Proposal, reason: String) {
        self.conflicts.push(Conflict {
            id: proposal.id.clone(),
            test: proposal.test_name(),
            reason,
        });
    }

    pub fn file_names(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| file.name.as_str())
    }

    /// Writes every file or none: all are staged beside their targets before the first is replaced.
    pub fn write(&self) -> Result<()> {
        let cannot_write = |file: &FileChange, error: io::Error| {
            Failure::usage(
                format!("nothing was applied: cannot write {}: {error}", file.name),
                "Make the file and its folder writable, then apply again.",
            )
        };
        let staged = self
            .files
            .iter()
            .map(|file| stage(&file.path, &file.after).map_err(|error| cannot_write(file, error)))
            .collect::<Result<Vec<_>>>()?;
        for (done, (file, staged)) in self.files.iter().zip(staged).enumerate() {
            if let Err(failed) = staged.persist(&file.path) {
                for written in &self.files[..done] {
                    if written.before.is_empty() {
                        fs::remove_file(&written.path)?;
                    } else {
                        stage(&written.path, &written.before)?.persist(&written.path)?;
                    }
                }
                return Err(cannot_write(file, failed.error));
            }
        }
        Ok(())
    }
}

/// A report may come from anywhere, so its paths are held to Java files inside the project.
fn source_in_project(root: &Path, name: &str, may_be_made: bool) -> Result<PathBuf> {
    let named = root.join(name);
    let is_new = may_be_made && named.symlink_metadata().is_err();
    let path = match named.parent().zip(named.file_name()).filter(|_| is_new) {
        Some((folder, file)) => dunce::canonicalize(folder).map(|it| it.join(file)),
        None => dunce::canonicalize(&named),
    };
    let path = path.map_err(|error| anyhow::anyhow!("cannot open {name}: {error}"))?;
    let is_java = path.extension().is_some_and(|ending| ending == "java");
    anyhow::ensure!(
        is_java && (is_new || path.is_file()) && path.starts_with(dunce::canonicalize(root)?),
        "{name} is not a Java file inside the project"
    );
    Ok(path)
}

fn stage(target: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
    let folder = target.parent().unwrap_or(target);
    let original = fs::metadata(target).ok();
    if original
        .as_ref()
        .is_some_and(|it| it.permissions().readonly())
    {
        return Err(io::Error::other("it is read-only"));
    }
    // Made as any file is, since a temporary one would be closed to other users.
    let mut staged = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    if let Some(original) = &original {
        staged.as_file().set_permissions(original.permissions())?;
    }
    platform::copy_owner(
        &original.map_or_else(|| fs::metadata(folder), Ok)?,
        staged.as_file(),
    );
    staged.write_all(content)?;
    Ok(staged)
}
