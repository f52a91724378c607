//! A folder for one run of a build tool, which goes when the run ends or, if we were killed, with the next.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::TempDir;

const PREFIX: &str = "scratch-";

pub struct Scratch {
    dir: TempDir,
    /// Shared by all scratch folders in use, in whichever process.
    _in_use: File,
}

impl Scratch {
    pub fn new(parent: &Path) -> Result<Self> {
        let create = || {
            let in_use = File::create(parent.join("scratch.lock"))?;
            if in_use.try_lock().is_ok() {
                remove_abandoned(parent);
                in_use.unlock()?;
            }
            // Where files cannot be locked, nothing is ever taken for abandoned either.
            in_use.lock_shared().ok();
            let dir = tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent)?;
            std::io::Result::Ok(Self {
                dir,
                _in_use: in_use,
            })
        };
        create().with_context(|| format!("cannot create a folder in {}", parent.display()))
    }

    pub fn path(&self) -> &Path {
        self.dir.path()
    }
}

fn remove_abandoned(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(PREFIX) {
            // What cannot be deleted now is tried again next time.
            fs::remove_dir_all(entry.path()).ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::files::tests::tree;

    #[test]
    fn an_abandoned_folder_goes_and_one_in_use_stays() {
        let (_guard, parent) = tree(&[("scratch-killed/pom.xml", "")]);
        let first = Scratch::new(&parent).unwrap();
        let _second = Scratch::new(&parent).unwrap();
        assert!(!parent.join("scratch-killed").exists());
        assert!(first.path().is_dir());
    }
}
