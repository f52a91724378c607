//! Lets tests on the class path find the services that only a `module-info.java` declares.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::Module;
use crate::bytecode::ClassFile;

/// `ServiceLoader` reads a module's declaration only on the module path. This adds a library
/// that says the same in `META-INF/services`, for the module's own folders and its siblings'.
pub fn add_declared_services(module: &mut Module, state_dir: &Path) -> Result<()> {
    let folders = (module.test_classes.iter())
        .chain(&module.classes)
        .chain(&module.libraries);
    let declarations = folders
        .filter_map(|folder| fs::read(folder.join("module-info.class")).ok())
        .filter_map(|bytes| ClassFile::parse(&bytes).ok());
    let mut files: BTreeMap<String, String> = BTreeMap::new();
    for provided in declarations.flat_map(|it| it.provided_services) {
        let lines = provided.providers.iter().map(|it| format!("{it}\n"));
        files.entry(provided.service).or_default().extend(lines);
    }
    if files.is_empty() {
        return Ok(());
    }
    // Named by its content, so that no run changes what another is reading.
    let name = blake3::hash(&serde_json::to_vec(&files)?).to_hex();
    let library = std::path::absolute(state_dir.join("services").join(&name[..16]))?;
    if !library.is_dir() {
        write(&library, &files).with_context(|| format!("cannot write {}", library.display()))?;
    }
    module.libraries.push(library);
    Ok(())
}

fn write(library: &Path, files: &BTreeMap<String, String>) -> Result<()> {
    let parent = library.parent().context("it has no parent")?;
    fs::create_dir_all(parent)?;
    let draft = tempfile::tempdir_in(parent)?;
    let folder = draft.path().join("META-INF/services");
    fs::create_dir_all(&folder)?;
    for (service, providers) in files {
        fs::write(folder.join(service), providers)?;
    }
    match fs::rename(draft.path(), library) {
        // Another run was quicker.
        Err(_) if library.is_dir() => Ok(()),
        renamed => Ok(renamed?),
    }
}
