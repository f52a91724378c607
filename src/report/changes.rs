//! Proposals placed into the test sources as they are now, for a patch or for writing.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use super::Proposal;
use crate::project::{real_folder, slashed};
use crate::store::{Edit, Editor};
use crate::syntax::{Addition, Language, Presence, Source};

#[derive(Default)]
pub struct Changes {
    pub(super) files: Vec<Edit>,
    /// The ids of the proposals that these changes add.
    pub added: Vec<String>,
    /// The ids of those that the sources hold already.
    pub present: Vec<String>,
    pub conflicts: Vec<Conflict>,
}

/// A proposal that cannot be placed.
pub struct Conflict {
    pub id: String,
    pub test: String,
    pub reason: String,
}

impl Changes {
    pub fn plan(root: &Path, proposals: &[&Proposal]) -> Self {
        let mut changes = Self::default();
        let mut by_file: BTreeMap<String, Vec<&Proposal>> = BTreeMap::new();
        for proposal in proposals {
            match real_name(root, &proposal.file, proposal.addition.place.is_new_class()) {
                Ok(name) => by_file.entry(name).or_default().push(proposal),
                Err(error) => changes.refuse(proposal, error.to_string()),
            }
        }
        for (name, proposals) in by_file {
            if let Err(error) = changes.plan_file(root, &name, &proposals) {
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
        let source = Source::read_or_empty(&root.join(name), &proposals[0].encoding)?;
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
                    if let Some(member) = source.lacks(addition) {
                        self.refuse(
                            proposal,
                            format!("it uses `{member}`, which {name} no longer has"),
                        );
                        continue;
                    }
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
        self.files.extend(after.map(|after| Edit {
            name: name.to_owned(),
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

    /// Writes every file or none.
    pub fn write(&self, editor: &Editor) -> Result<()> {
        editor.write(&self.files)
    }
}

/// A file's name through no link, since git patches nothing behind one. A report may come from
/// anywhere, so its paths are held to source files inside the project.
fn real_name(root: &Path, name: &str, may_be_made: bool) -> Result<String> {
    let root = dunce::canonicalize(root)?;
    let named = root.join(name);
    let is_new = may_be_made && named.symlink_metadata().is_err();
    let path = match named.parent().zip(named.file_name()).filter(|_| is_new) {
        Some((folder, file)) => real_folder(folder).map(|it| it.join(file)),
        None => dunce::canonicalize(&named),
    };
    let path = path.map_err(|error| anyhow::anyhow!("cannot open {name}: {error}"))?;
    anyhow::ensure!(
        Language::knows(&path) && (is_new || path.is_file()) && path.starts_with(&root),
        "{name} is not a Java or Kotlin file inside the project"
    );
    Ok(slashed(&root, &path))
}
