//! Systems on which we use no help from the kernel to confine a runner.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

pub fn free_memory() -> Option<u64> {
    None
}

pub fn can_overlay(_folders: &[PathBuf], _layers: &Path) -> bool {
    false
}

pub fn mount_overlays(_: &mut Command, _: &[PathBuf], _: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn can_restrict_writes() -> bool {
    false
}

pub fn restrict_writes(_command: &mut Command, _writable: &[PathBuf]) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn can_isolate_network() -> bool {
    false
}

pub fn isolate_network(_command: &mut Command) {}
