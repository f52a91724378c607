//! The stored call graphs, a file each. They are always safe to delete.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Store;
use super::runs::write_file;

/// Enough for both algorithms, on a project and on its jar.
const MAPS_KEPT: usize = 4;

impl Store {
    pub fn map_path(&self, key: &str) -> PathBuf {
        self.dir.join("maps").join(format!("{key}.map"))
    }
}

/// Also drops the oldest ones.
pub fn write_map(path: &Path, content: Vec<u8>) -> Result<()> {
    write_file(path, &content)?;
    let files = fs::read_dir(path.parent().unwrap_or(path))
        .into_iter()
        .flatten()
        .flatten();
    let mut files: Vec<_> = files.collect();
    files.sort_by_cached_key(|it| Reverse(it.metadata().and_then(|it| it.modified()).ok()));
    for old in files.iter().skip(MAPS_KEPT).filter(|it| it.path() != path) {
        // One that is in use cannot be deleted on Windows, and gets its turn later.
        let _ = fs::remove_file(old.path());
    }
    Ok(())
}
