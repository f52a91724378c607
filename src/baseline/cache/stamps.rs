//! Tells cheaply whether anything on a module's classpath has been written since the run began.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::project::{Module, files_below};

/// Each file with its size and date.
pub struct Stamps(Vec<(PathBuf, Option<(u64, SystemTime)>)>);

impl Stamps {
    pub fn take(module: &Module) -> Self {
        let classpath = [&module.classes, &module.test_classes, &module.libraries];
        let files = (classpath.into_iter().flatten()).flat_map(|it| files_below(it));
        Self(files.map(|file| (file.clone(), stamp(&file))).collect())
    }

    /// A new file does not count: code that did not name it before has changed too.
    pub fn first_change(&self) -> Option<&Path> {
        let changed = self.0.iter().find(|(file, then)| stamp(file) != *then);
        changed.map(|(file, _)| file.as_path())
    }
}

fn stamp(file: &Path) -> Option<(u64, SystemTime)> {
    let metadata = file.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}
