//! Tests of the catalog on real class files, most of them from `tests/fixtures/bytecode`.

mod annotations;
mod behaviour;
mod catalog;
mod diffs;
mod limits;
mod operators;

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::{Catalog, ClassBytes, OperatorSet, Sources};
use crate::bytecode::tests::{compile, sample};
use crate::events::Events;

/// A folder that holds one source file, and its classes under `classes`.
pub struct Compiled {
    folder: TempDir,
}

impl Compiled {
    fn sample(name: &str, options: &[&str]) -> Self {
        Self::source(name, &fs::read_to_string(sample(name)).unwrap(), options)
    }

    pub fn source(name: &str, text: &str, options: &[&str]) -> Self {
        let compiled = Self::empty();
        let file = compiled.root().join(format!("{name}.java"));
        fs::write(&file, text).unwrap();
        compile(&file, &compiled.classes(), options);
        compiled
    }

    fn class_file(name: &str, bytes: &[u8]) -> Self {
        let compiled = Self::empty();
        fs::write(compiled.classes().join(format!("{name}.class")), bytes).unwrap();
        compiled
    }

    fn empty() -> Self {
        let compiled = Self {
            folder: tempfile::tempdir().unwrap(),
        };
        fs::create_dir(compiled.classes()).unwrap();
        compiled
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    fn classes(&self) -> PathBuf {
        self.root().join("classes")
    }

    fn try_catalog(&self) -> anyhow::Result<Catalog> {
        self.build("", true)
    }

    /// `operators` is a list as on the command line.
    pub fn catalog_of(&self, operators: &str) -> Catalog {
        self.build(operators, true).unwrap()
    }

    fn build(&self, operators: &str, is_wanted: bool) -> anyhow::Result<Catalog> {
        Catalog::build(
            &[self.classes()],
            &Sources::new(&[self.root().to_owned()], "UTF-8"),
            &OperatorSet::parse(&[operators.into()])?,
            &|_| is_wanted,
            &Events::new(drop),
        )
    }

    fn catalog(&self) -> Catalog {
        self.try_catalog().unwrap()
    }
}

fn write(class: &ClassBytes, folder: &Path) {
    let file = folder.join(format!("{}.class", class.name.replace('.', "/")));
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, &class.bytes).unwrap();
}
