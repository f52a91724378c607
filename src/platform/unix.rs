//! Processes, pipes and files on Linux, macOS and the BSDs.

use std::fs;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};

use super::{Channel, warden};

/// Gives the child two pipes beside its standard streams. Its standard input becomes a pipe that
/// closes when we end. Drop `command` after spawning, so that the child alone holds its ends.
pub fn open_channel(command: &mut Command) -> io::Result<Channel> {
    let (child_requests, requests) = io::pipe()?;
    let (replies, child_replies) = io::pipe()?;
    let path = |descriptor| format!("/dev/fd/{descriptor}");
    let child_paths = (
        path(child_requests.as_raw_fd()),
        path(child_replies.as_raw_fd()),
    );
    command.stdin(Stdio::piped());
    // SAFETY: fcntl is async-signal-safe, and the closure owns both descriptors.
    unsafe {
        command.pre_exec(move || {
            for descriptor in [child_requests.as_raw_fd(), child_replies.as_raw_fd()] {
                check(libc::fcntl(descriptor, libc::F_SETFD, 0))?;
            }
            Ok(())
        });
    }
    Ok(Channel {
        requests,
        replies,
        child_paths: Some(child_paths),
    })
}

/// Makes the child the root of a tree that [`kill_process_tree`] can end, and that ends when we
/// do. On Linux the child also dies with the thread that spawns it. Set its environment first.
pub fn start_own_process_tree(command: &mut Command) {
    warden::mark(command);
    command.process_group(0);
    #[cfg(target_os = "linux")]
    // SAFETY: prctl is async-signal-safe.
    unsafe {
        command.pre_exec(|| check(libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL)));
    }
}

/// Call this before waiting for the child: afterwards its id may belong to another process.
pub fn kill_process_tree(child: &mut Child) {
    if let Ok(group) = libc::pid_t::try_from(child.id()) {
        // SAFETY: killpg takes no pointers.
        unsafe { libc::killpg(group, libc::SIGKILL) };
    }
}

/// Unlike `try_wait`, it leaves the child's id taken, so that its tree can still be ended.
pub fn has_ended(child: &mut Child) -> io::Result<bool> {
    let options = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT;
    // SAFETY: zeroes are a valid siginfo_t, and waitid writes only to that.
    unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        check(libc::waitid(
            libc::P_PID,
            child.id() as libc::id_t,
            &mut info,
            options,
        ))?;
        Ok(info.si_signo != 0)
    }
}

/// As Ctrl-C would. Call this before waiting for the child.
pub fn interrupt(child: &mut Child) {
    if let Ok(id) = libc::pid_t::try_from(child.id()) {
        // SAFETY: kill takes no pointers.
        unsafe { libc::kill(id, libc::SIGINT) };
    }
}

/// As by `kill`, or by the kernel when memory runs out. A JVM turns SIGTERM into an exit status.
pub fn was_killed(status: ExitStatus) -> bool {
    matches!(status.signal(), Some(libc::SIGKILL | libc::SIGTERM))
        || status.code() == Some(128 + libc::SIGTERM)
}

/// Whether a JVM that we start can name only files in ASCII: in the C locale, or in one that is not
/// installed. On macOS, names are always UTF-8.
pub fn locale_is_ascii() -> bool {
    #[cfg(target_os = "linux")]
    // SAFETY: the strings end in NUL, and the locale is freed once, after its last use.
    unsafe {
        let locale = libc::newlocale(libc::LC_ALL_MASK, c"".as_ptr(), std::ptr::null_mut());
        if locale.is_null() {
            return true;
        }
        let charset = std::ffi::CStr::from_ptr(libc::nl_langinfo_l(libc::CODESET, locale));
        let is_ascii = [c"ANSI_X3.4-1968", c"ASCII"].contains(&charset);
        libc::freelocale(locale);
        is_ascii
    }
    #[cfg(not(target_os = "linux"))]
    false
}

/// Whether it has hard links.
pub fn has_other_names(file: &fs::Metadata) -> bool {
    file.nlink() > 1
}

pub fn link(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// Only root can give a file away, and only root needs to.
pub fn copy_owner(from: &fs::Metadata, to: &fs::File) {
    let _ = fchown(to, Some(from.uid()), Some(from.gid()));
}

/// Tests, and overlays too, leave folders that even their owner may not enter. Follows no link.
pub fn make_removable(folder: &Path) {
    // What cannot be opened up stays behind in the temp folder, which harms no run.
    let _ = fs::set_permissions(folder, fs::Permissions::from_mode(0o700));
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            make_removable(&entry.path());
        }
    }
}

/// The most memory that our own process has held, without its children.
pub fn peak_memory_bytes() -> Option<u64> {
    let mut usage = std::mem::MaybeUninit::<libc::rusage>::uninit();
    // SAFETY: getrusage fills the whole structure when it succeeds.
    let usage = unsafe {
        check(libc::getrusage(libc::RUSAGE_SELF, usage.as_mut_ptr())).ok()?;
        usage.assume_init()
    };
    let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
    Some(u64::try_from(usage.ru_maxrss).ok()? * unit)
}

/// Turns a system call's result into an error without allocating.
pub(super) fn check(result: libc::c_int) -> io::Result<()> {
    if result < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(())
}
