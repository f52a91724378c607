//! Processes, pipes and files with only what the standard library offers everywhere.

use std::io;
use std::path::Path;
use std::process::{Child, Command};

use super::Channel;

/// Uses the child's standard input and output. Drop `command` after spawning.
pub fn open_channel(command: &mut Command) -> io::Result<Channel> {
    let (child_requests, requests) = io::pipe()?;
    let (replies, child_replies) = io::pipe()?;
    command.stdin(child_requests).stdout(child_replies);
    Ok(Channel {
        requests,
        replies,
        child_paths: None,
    })
}

pub fn start_own_process_tree(_command: &mut Command) {}

pub fn kill_process_tree(child: &mut Child) {
    // The only failure is a child that has already ended.
    let _ = child.kill();
}

pub fn link(_target: &Path, _link: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn copy_owner(_from: &std::fs::Metadata, _to: &std::fs::File) {}

pub fn make_removable(_folder: &Path) {}

pub fn peak_memory_bytes() -> Option<u64> {
    None
}
