//! Temporary folders that go away with their owner, or else at the start of the next run.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::platform;

const PREFIX: &str = "caseharden-lab-";
/// Held by the process that uses the folder. The system releases it however that process ends.
const LOCK: &str = "in-use.lock";

pub struct Scratch {
    path: PathBuf,
    _lock: Option<File>,
}

impl Scratch {
    /// A folder in the system's temp folder. Those that a killed run left there are removed.
    pub fn for_run() -> io::Result<Self> {
        let temp = dunce::canonicalize(std::env::temp_dir())?;
        sweep(&temp);
        let path = private_folder(PREFIX, &temp)?;
        // The lock gets its name only once it is held, or another run could sweep this folder.
        let unnamed = path.join("lock");
        let lock = File::create(&unnamed)?;
        if lock.lock().is_ok() {
            fs::rename(unnamed, path.join(LOCK))?;
        }
        Ok(Self {
            path,
            _lock: Some(lock),
        })
    }

    pub fn inner(&self, prefix: &str) -> io::Result<Self> {
        Ok(Self {
            path: private_folder(prefix, &self.path)?,
            _lock: None,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        remove(&self.path);
    }
}

fn private_folder(prefix: &str, parent: &Path) -> io::Result<PathBuf> {
    let path = tempfile::Builder::new()
        .prefix(prefix)
        .tempdir_in(parent)?
        .keep();
    platform::make_removable(&path);
    Ok(path)
}

fn sweep(temp: &Path) {
    for entry in fs::read_dir(temp).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(PREFIX)
            && entry.file_type().is_ok_and(|kind| kind.is_dir())
            && File::open(entry.path().join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok())
        {
            remove(&entry.path());
        }
    }
}

fn remove(folder: &Path) {
    if fs::remove_dir_all(folder).is_err() {
        platform::make_removable(folder);
        // What stays behind in the temp folder harms no run.
        let _ = fs::remove_dir_all(folder);
    }
}
