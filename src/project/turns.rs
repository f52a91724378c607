//! Runs in one project take turns with its classes: any number may use them, or one may compile.
//!
//! The locks are the system's, so they end with their process. Where files cannot be locked,
//! nobody waits.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::events::Events;
use crate::failure::Failure;
use crate::stop::Stop;

const LOCK: &str = "classes.lock";
const STOP_CHECK: Duration = Duration::from_millis(50);

/// No other run compiles while the result is held.
pub fn use_classes(state_dir: &Path, stop: &Stop, events: &Events) -> Result<File> {
    let waiting = "Waiting for another run to compile the project";
    take_turn(state_dir, File::try_lock_shared, waiting, stop, events)
}

/// No other run uses the classes while the result is held. The caller must not be using them.
pub fn claim_classes(state_dir: &Path, stop: &Stop, events: &Events) -> Result<File> {
    let waiting = "Waiting for another run to end, since compiling would change its classes";
    take_turn(state_dir, File::try_lock, waiting, stop, events)
}

fn take_turn(
    state_dir: &Path,
    lock: fn(&File) -> Result<(), TryLockError>,
    waiting: &str,
    stop: &Stop,
    events: &Events,
) -> Result<File> {
    let path = state_dir.join(LOCK);
    let file = (File::options().read(true).write(true))
        .create(true)
        .truncate(false)
        .open(&path)
        .with_context(|| format!("cannot open {}", path.display()))?;
    let is_taken = || matches!(lock(&file), Err(TryLockError::WouldBlock));
    if is_taken() {
        events.phase(waiting);
        while is_taken() {
            if stop.reason().is_some() {
                return Err(Failure::project(
                    "the run was stopped while it waited for another in this project",
                    "Run again when that one has ended.",
                ));
            }
            std::thread::sleep(STOP_CHECK);
        }
    }
    Ok(file)
}
