//! Reads the compiled classes of a module.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use walkdir::WalkDir;

use crate::bytecode::ClassFile;
use crate::events::Events;
use crate::failure::Failure;

const MAX_FILE_MEGABYTES: u64 = 32;

/// Classes by binary name.
pub struct ClassPath {
    classes: BTreeMap<String, ClassFile>,
}

impl ClassPath {
    /// As for the JVM, the first folder that has a class wins, and a folder need not exist.
    pub fn read(folders: &[PathBuf], events: &Events) -> Result<Self> {
        let mut classes = BTreeMap::new();
        for folder in folders.iter().filter(|folder| folder.exists()) {
            for path in class_files(folder)? {
                let class = read_class(&path).map_err(|error| {
                    Failure::project(
                        format!("{} is not a usable class file: {error:#}", path.display()),
                        "Delete the file and build the project again.",
                    )
                })?;
                if is_in_place(&class, &path, folder) {
                    classes.entry(class.binary_name()).or_insert(class);
                } else {
                    events.detail(format!(
                        "{} is left alone: class {} is not loaded from there",
                        path.display(),
                        class.binary_name()
                    ));
                }
            }
        }
        Ok(Self { classes })
    }

    /// Takes a binary name or an internal one.
    pub fn get(&self, name: &str) -> Option<&ClassFile> {
        self.classes.get(&name.replace('/', "."))
    }

    /// In the order of their names.
    pub fn classes(&self) -> impl Iterator<Item = &ClassFile> {
        self.classes.values()
    }
}

fn class_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        let entry = entry.map_err(|error| {
            Failure::project(
                format!(
                    "The classes in {} cannot be listed: {error}",
                    folder.display()
                ),
                "Make the folder readable, or delete it and build the project again.",
            )
        })?;
        // macOS leaves a `._Name.class` beside each file on some disks and in archives.
        let name = entry.file_name().to_string_lossy();
        if entry.file_type().is_file() && name.ends_with(".class") && !name.starts_with('.') {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

fn read_class(path: &Path) -> Result<ClassFile> {
    ensure!(
        fs::metadata(path)?.len() <= MAX_FILE_MEGABYTES << 20,
        "it is larger than {MAX_FILE_MEGABYTES} MB"
    );
    ClassFile::parse(&fs::read(path)?)
}

/// False for the classes under `META-INF/versions`, and for class files kept as resources.
fn is_in_place(class: &ClassFile, path: &Path, folder: &Path) -> bool {
    // Opening the expected path leaves it to the file system to say which spellings are equal.
    let expected = folder.join(format!("{}.class", class.name));
    expected == path
        || matches!((expected.canonicalize(), path.canonicalize()), (Ok(a), Ok(b)) if a == b)
}
