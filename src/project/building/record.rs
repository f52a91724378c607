//! The stored description of a build, and all that must be unchanged for it to hold.

use std::collections::BTreeMap;
use std::env;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::Described;
use super::own_folder;
use super::snapshot::Snapshot;
use super::staleness::Contents;
use crate::project::files::modified;
use crate::project::{Jdk, ProjectSettings};

const FILE_NAME: &str = "model.json";

#[derive(Serialize, Deserialize)]
pub(super) struct Record<D> {
    /// The project's folder. The paths below are of no use once it has been moved or copied.
    root: PathBuf,
    invocation: String,
    /// Hashes of the environment variables that the build reads.
    variables: BTreeMap<String, String>,
    build_files: Snapshot,
    pub description: D,
    /// As they were when we last had the project compiled.
    pub compiled: Contents,
    /// Whether that was done with this description, and not with an earlier one.
    pub compiled_as_described: bool,
}

/// Stands for everything about a run of `tool` that is known before it starts. `ours` is what we put
/// into that run.
pub fn invocation(tool: &Path, jdk: &Jdk, settings: &ProjectSettings, ours: &[u8]) -> String {
    let tool = dunce::canonicalize(tool).unwrap_or_else(|_| tool.to_path_buf());
    let installed = modified(&tool);
    let asked = (
        &settings.build_args,
        &settings.build_goals,
        settings.main_only,
    );
    let facts = (env!("CARGO_PKG_VERSION"), tool, installed, jdk, asked);
    let mut hasher = blake3::Hasher::new();
    hasher.update(format!("{facts:?}").as_bytes());
    hasher.update(ours).finalize().to_hex().to_string()
}

/// The description from when the project was last loaded.
pub fn stored_description<D: Described>(root: &Path, state_dir: &Path) -> Result<D> {
    let record = Record::read(&own_folder(state_dir, D::TOOL)?, root);
    Ok(record
        .context("the project's stored model is gone")?
        .description)
}

impl<D: Described> Record<D> {
    /// For a run of the tool that began at `start`. It knows of no compiled classes yet.
    pub fn new(root: &Path, invocation: String, description: D, start: SystemTime) -> Self {
        let none = Snapshot::default();
        let edited = Snapshot::take(description.edited_files(), &none);
        let edited = edited.doubting_changes_since(start, &none);
        let names = description.variables_read().into_iter();
        Self {
            root: root.to_path_buf(),
            invocation,
            variables: names
                .map(|name| (name.clone(), hash_of_variable(&name)))
                .collect(),
            build_files: Snapshot::take(description.build_files(root), &none).with(edited),
            description,
            compiled: Contents::default(),
            compiled_as_described: false,
        }
    }

    /// A record that is damaged, or of another format, counts as none.
    pub fn read(folder: &Path, root: &Path) -> Option<Self> {
        let record: Self = serde_json::from_slice(&fs::read(folder.join(FILE_NAME)).ok()?).ok()?;
        (record.root == root).then_some(record)
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        let write = || -> Result<()> {
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(&serde_json::to_vec(self)?)?;
            file.persist(folder.join(FILE_NAME))?;
            Ok(())
        };
        write().with_context(|| format!("cannot store the project's model in {}", folder.display()))
    }

    /// What has changed that the tool would have to be asked about, if anything.
    pub fn outdated_by(&self, invocation: &str) -> Option<String> {
        if self.invocation != invocation {
            return Some(format!("the JDK, {}, its arguments or caseharden", D::TOOL));
        }
        let mut variables = self.variables.iter();
        if let Some((name, _)) = variables.find(|(name, hash)| hash_of_variable(name) != **hash) {
            return Some(format!("the variable {name}"));
        }
        let now = Snapshot::take(self.description.build_files(&self.root), &self.build_files);
        let changed = now.differences(&self.build_files).next();
        changed.map(|file| file.display().to_string())
    }
}

/// A value may be a secret, so only its hash is stored.
fn hash_of_variable(name: &str) -> String {
    let value = format!("{:?}", env::var_os(name));
    blake3::hash(value.as_bytes()).to_hex().to_string()
}
