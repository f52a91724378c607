//! The stored description of a build, and all that must be unchanged for it to hold.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::description::Description;
use super::launch::EXTENSION;
use super::snapshot::Snapshot;
use super::staleness::Contents;
use crate::project::Jdk;
use crate::project::files::{files_below, modified};

const FILE_NAME: &str = "model.json";
/// The variables that Maven's start script reads.
const MAVEN_VARIABLES: [&str; 3] = ["MAVEN_OPTS", "MAVEN_ARGS", "MAVEN_CONFIG"];

#[derive(Serialize, Deserialize)]
pub struct Record {
    /// The project's folder. The paths below are of no use once it has been moved or copied.
    root: PathBuf,
    invocation: String,
    /// Hashes of the environment variables that the build reads.
    variables: BTreeMap<String, String>,
    build_files: Snapshot,
    pub description: Description,
    /// As they were when we last had the project compiled.
    pub compiled: Contents,
    /// Whether that was done with this description, and not with an earlier one.
    pub compiled_as_described: bool,
}

/// Stands for everything about a run of Maven that is known before it starts.
pub fn invocation(maven: &Path, jdk: &Jdk, build_args: &[String]) -> String {
    let maven = dunce::canonicalize(maven).unwrap_or_else(|_| maven.to_path_buf());
    let installed = modified(&maven);
    let facts = (env!("CARGO_PKG_VERSION"), maven, installed, jdk, build_args);
    let mut hasher = blake3::Hasher::new();
    hasher.update(format!("{facts:?}").as_bytes());
    hasher.update(EXTENSION).finalize().to_hex().to_string()
}

impl Record {
    /// For a run of Maven that began at `start`. It knows of no compiled classes yet.
    pub fn new(
        root: &Path,
        invocation: String,
        description: Description,
        start: SystemTime,
    ) -> Self {
        let none = Snapshot::default();
        let edited = Snapshot::take(description.poms.iter().cloned(), &none);
        let edited = edited.doubting_changes_since(start, &none);
        let names = variables_read(&description).into_iter();
        Self {
            root: root.to_path_buf(),
            invocation,
            variables: names
                .map(|name| (name.clone(), hash_of_variable(&name)))
                .collect(),
            build_files: Snapshot::take(build_files(root, &description), &none).with(edited),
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

    /// What has changed that Maven would have to be asked about, if anything.
    pub fn outdated_by(&self, invocation: &str) -> Option<String> {
        if self.invocation != invocation {
            return Some("the JDK, Maven, its arguments or caseharden".to_string());
        }
        let mut variables = self.variables.iter();
        if let Some((name, _)) = variables.find(|(name, hash)| hash_of_variable(name) != **hash) {
            return Some(format!("the variable {name}"));
        }
        let now = Snapshot::take(
            build_files(&self.root, &self.description),
            &self.build_files,
        );
        let changed = now.differences(&self.build_files).next();
        changed.map(|file| file.display().to_string())
    }
}

fn build_files(root: &Path, build: &Description) -> BTreeSet<PathBuf> {
    let mut files = BTreeSet::from_iter(configuration_files(root, build));
    let class_folders: BTreeSet<_> = build
        .modules
        .iter()
        .flat_map(|module| [&module.main.output, &module.test.output])
        .collect();
    for module in &build.modules {
        let executions = module.surefire.iter().chain(&module.compiler);
        let libraries = executions
            .flat_map(|it| &it.libraries)
            .chain(&module.libraries);
        let paths = libraries.map(|library| &library.path);
        files.extend(paths.filter(|path| !class_folders.contains(path)).cloned());
        files.insert(module.dir.join("lombok.config"));
    }
    files
}

fn configuration_files(root: &Path, build: &Description) -> Vec<PathBuf> {
    let listed = build.poms.iter().chain(&build.other_build_files).cloned();
    let options = [root, &build.top_folder].map(|folder| files_below(&folder.join(".mvn")));
    // A project may keep its local repository there.
    let options = options.into_iter().flatten();
    let options = options.filter(|file| !file.starts_with(&build.local_repository));
    listed.chain(options).collect()
}

/// The names behind `env.` in the POMs and settings, whether in a value or a profile's condition.
fn variables_read(build: &Description) -> BTreeSet<String> {
    let mut names = BTreeSet::from(MAVEN_VARIABLES.map(String::from));
    for file in configuration_files(&build.top_folder, build) {
        let bytes = fs::read(file).unwrap_or_default();
        for after in String::from_utf8_lossy(&bytes).split("env.").skip(1) {
            let mut words = after.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
            names.extend(words.next().filter(|it| !it.is_empty()).map(String::from));
        }
    }
    names
}

/// A value may be a secret, so only its hash is stored.
fn hash_of_variable(name: &str) -> String {
    let value = format!("{:?}", env::var_os(name));
    blake3::hash(value.as_bytes()).to_hex().to_string()
}
