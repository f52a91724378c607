//! Namespaces, overlays, Landlock and free memory on Linux.
//!
//! The confinement is set up in the child, between fork and exec. Everything that it needs is
//! prepared beforehand, so that it only makes system calls there.

mod network;

pub use network::{can_isolate_network, isolate_network};

use std::ffi::{CStr, CString};
use std::fs;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::ptr;

use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr, RulesetCreatedAttr,
};
use walkdir::WalkDir;

use super::unix::check;

/// Devices that programs write to as a matter of course, and that keep nothing.
const HARMLESS_DEVICES: [&str; 4] = ["/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"];

/// How many of a folder's entries are asked for their owner.
const OWNER_SAMPLE: usize = 2000;

/// In bytes, within the limit of our control group if it has one.
pub fn free_memory() -> Option<u64> {
    let field = |file: &str, name: &str| -> Option<u64> {
        let text = fs::read_to_string(file).ok()?;
        let line = text.lines().find_map(|line| line.strip_prefix(name))?;
        line.split_whitespace().next()?.parse().ok()
    };
    let machine = field("/proc/meminfo", "MemAvailable:")? * 1024;
    let group = field("/sys/fs/cgroup/memory.max", "").map(|limit| {
        limit.saturating_sub(field("/sys/fs/cgroup/memory.stat", "anon ").unwrap_or(0))
    });
    Some(group.map_or(machine, |group| group.min(machine)))
}

pub fn can_overlay(folders: &[PathBuf], layers: &Path) -> bool {
    let mut probe = Command::new("/");
    folders.iter().all(|folder| is_ours(folder))
        && mount_overlays(&mut probe, folders, layers, Path::new("/")).is_ok()
        && succeeds(probe)
}

/// Whether a child gets through all that it is to do before it would start its program.
fn succeeds(mut probe: Command) -> bool {
    // SAFETY: _exit is async-signal-safe. The child has shown all that is wanted of it by then.
    unsafe { probe.pre_exec(|| libc::_exit(0)) };
    probe.status().is_ok_and(|status| status.success())
}

/// What a child needs to enter namespaces of its own, as the user that it is.
struct Namespaces {
    user_map: String,
    group_map: String,
}

impl Namespaces {
    fn new() -> Self {
        let (user, group) = identity();
        Self {
            user_map: format!("{user} {user} 1"),
            group_map: format!("{group} {group} 1"),
        }
    }

    /// Root needs no user namespace, and would lose its rights to others' files in one.
    fn enter(&self, kind: libc::c_int) -> io::Result<()> {
        // SAFETY: unshare takes no pointers.
        let unshare = |kinds| check(unsafe { libc::unshare(kinds) });
        unshare(kind).or_else(|_| {
            unshare(libc::CLONE_NEWUSER | kind)?;
            write_control_file(c"/proc/self/setgroups", "deny")?;
            write_control_file(c"/proc/self/uid_map", &self.user_map)?;
            write_control_file(c"/proc/self/gid_map", &self.group_map)
        })
    }
}

/// In a user namespace, an overlay cannot take changes to a file of another user or group. The top
/// of a folder is enough to show one that is shared.
fn is_ours(folder: &Path) -> bool {
    let (user, group) = identity();
    let top = WalkDir::new(folder)
        .max_depth(2)
        .into_iter()
        .take(OWNER_SAMPLE);
    let mut owners = top.filter_map(|entry| entry.ok()?.metadata().ok());
    user == 0 || owners.all(|file| (file.uid(), file.gid()) == (user, group))
}

fn identity() -> (libc::uid_t, libc::gid_t) {
    // SAFETY: neither call takes an argument, and neither can fail.
    unsafe { (libc::geteuid(), libc::getegid()) }
}

/// The child, and only it, will see each folder through an overlay whose changes go under
/// `layers`. It starts in `working_dir`, as seen through them.
pub fn mount_overlays(
    command: &mut Command,
    folders: &[PathBuf],
    layers: &Path,
    working_dir: &Path,
) -> io::Result<()> {
    let mut mounts = Vec::new();
    for (index, folder) in folders.iter().enumerate() {
        let upper = layers.join(format!("upper-{index}"));
        let work = layers.join(format!("work-{index}"));
        fs::create_dir_all(&upper)?;
        fs::create_dir_all(&work)?;
        // `volatile` spares the flush of the whole file system when the child ends.
        let mut options = b"userxattr,volatile".to_vec();
        for (name, path) in [
            ("lowerdir", folder),
            ("upperdir", &upper),
            ("workdir", &work),
        ] {
            options.extend(format!(",{name}=").bytes());
            options.extend(escape_for_mount(path));
        }
        mounts.push((c_path(folder)?, CString::new(options)?));
    }
    let working_dir = c_path(working_dir)?;
    let namespaces = Namespaces::new();
    // SAFETY: the closure makes only system calls, on strings that it owns.
    unsafe {
        command.pre_exec(move || {
            namespaces.enter(libc::CLONE_NEWNS)?;
            // Without this, the mounts would spread to the rest of the machine.
            let (none, private) = (ptr::null(), libc::MS_REC | libc::MS_PRIVATE);
            check(libc::mount(none, c"/".as_ptr(), none, private, ptr::null()))?;
            let overlay = c"overlay".as_ptr();
            for (folder, options) in &mounts {
                let options = options.as_ptr().cast();
                check(libc::mount(overlay, folder.as_ptr(), overlay, 0, options))?;
            }
            check(libc::chdir(working_dir.as_ptr()))
        });
    }
    Ok(())
}

pub fn can_restrict_writes() -> bool {
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_write(ABI::V1))
        .and_then(Ruleset::create)
        .is_ok()
}

/// The child, and all that it starts, may write only under these folders. Call this after
/// [`mount_overlays`]: a rule holds for the folder that the path leads to at the time.
pub fn restrict_writes(command: &mut Command, writable: &[PathBuf]) -> io::Result<()> {
    let everything = AccessFs::from_write(ABI::V3);
    let mut rules = Vec::new();
    for folder in writable {
        rules.push((c_path(folder)?, everything));
    }
    for device in HARMLESS_DEVICES.map(Path::new) {
        if device.exists() {
            rules.push((c_path(device)?, AccessFs::WriteFile | AccessFs::Truncate));
        }
    }
    let ruleset = Ruleset::default()
        .handle_access(everything)
        .and_then(Ruleset::create)
        .map_err(io::Error::other)?;
    let mut ruleset = Some(ruleset);
    let refused = || io::Error::from_raw_os_error(libc::EPERM);
    // SAFETY: adding a rule and enforcing the set are system calls on descriptors that we own.
    unsafe {
        command.pre_exec(move || {
            let mut ruleset = ruleset.take().ok_or_else(refused)?;
            for (path, access) in &rules {
                let rule = PathBeneath::new(open(path, libc::O_PATH)?, *access);
                ruleset = ruleset.add_rule(rule).map_err(|_| refused())?;
            }
            ruleset.restrict_self().map(drop).map_err(|_| refused())
        });
    }
    Ok(())
}

fn c_path(path: &Path) -> io::Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}

fn escape_for_mount(path: &Path) -> Vec<u8> {
    let mut escaped = Vec::new();
    for &byte in path.as_os_str().as_bytes() {
        if matches!(byte, b',' | b':' | b'\\') {
            escaped.push(b'\\');
        }
        escaped.push(byte);
    }
    escaped
}

fn open(path: &CStr, flags: libc::c_int) -> io::Result<OwnedFd> {
    // SAFETY: the path ends in NUL, and nothing else owns the new descriptor.
    unsafe {
        let descriptor = libc::open(path.as_ptr(), flags | libc::O_CLOEXEC);
        check(descriptor)?;
        Ok(OwnedFd::from_raw_fd(descriptor))
    }
}

fn write_control_file(path: &CStr, text: &str) -> io::Result<()> {
    let file = open(path, libc::O_WRONLY)?;
    // SAFETY: the pointer and the length are those of `text`.
    if unsafe { libc::write(file.as_raw_fd(), text.as_ptr().cast(), text.len()) } < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(())
}
