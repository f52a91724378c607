//! Processes, pipes and files on Windows.

use std::fs;
use std::io;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::ptr;

use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
    SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::GetCurrentProcess;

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

/// Puts us in a job, which all that we start joins. The system kills it when we end and our handle
/// to it closes. Where no job can be made, workers still end as their input closes.
pub fn watch_descendants() {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    let (kind, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits));
    // SAFETY: the pointer and the size are those of `limits`, and the handle is never closed.
    unsafe {
        let job = CreateJobObjectW(ptr::null(), ptr::null());
        if !job.is_null()
            && SetInformationJobObject(job, kind, (&raw const limits).cast(), size as u32) != 0
        {
            AssignProcessToJobObject(job, GetCurrentProcess());
        }
    }
}

/// The job does that.
pub fn end_descendants() {}

/// Another process's environment cannot be read here.
pub fn any_process_has(_mark: &str) -> bool {
    false
}

/// The console has given its Ctrl-C to every process.
pub fn ask_to_end(_mark: &str) {}

/// The job needs no warden.
pub fn serve_if_warden() {}

pub fn start_own_process_tree(_command: &mut Command) {}

/// Ctrl-C cannot be sent to one process here.
pub fn interrupt(child: &mut Child) {
    kill_process_tree(child);
}

/// A start script is a process of its own here, so its JVM is a grandchild.
pub fn kill_process_tree(child: &mut Child) {
    let id = child.id().to_string();
    // Both fail only on a child that has already ended.
    let _ = Command::new("taskkill")
        .args(["/T", "/F", "/PID", &id])
        .output();
    let _ = child.kill();
}

pub fn has_ended(child: &mut Child) -> io::Result<bool> {
    Ok(child.try_wait()?.is_some())
}

/// A status does not tell that here.
pub fn was_killed(_status: ExitStatus) -> bool {
    false
}

pub fn locale_is_ascii() -> bool {
    false
}

pub fn link(_target: &Path, _link: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// The standard library cannot count them here.
pub fn has_other_names(_file: &fs::Metadata) -> bool {
    false
}

pub fn copy_owner(_from: &fs::Metadata, _to: &fs::File) {}

pub fn make_removable(_folder: &Path) {}

pub fn peak_memory_bytes() -> Option<u64> {
    None
}
