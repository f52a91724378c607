//! The memory and CPU time of a process and its descendants, from `/proc`. Without it, all is 0.

use std::collections::BTreeMap;
use std::fs;

const TICKS_PER_SECOND: f64 = 100.0;

/// The peaks of resident memory, as far as samples show them.
pub struct Memory {
    /// Whether each process of the machine belongs to the tree. Remembering this keeps a sample
    /// down to one listing of `/proc` and one file for each member.
    is_member: BTreeMap<u64, bool>,
    root: u64,
    pub tree_kilobytes: u64,
    pub root_kilobytes: u64,
}

impl Memory {
    pub fn of(root: u32) -> Self {
        Self {
            is_member: BTreeMap::from([(root.into(), true)]),
            root: root.into(),
            tree_kilobytes: 0,
            root_kilobytes: 0,
        }
    }

    /// Returns the kilobytes that the tree holds now.
    pub fn sample(&mut self) -> u64 {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let alive = entries.filter_map(|it| it.file_name().to_str()?.parse().ok());
        self.is_member = alive.map(|pid| (pid, self.includes(pid))).collect();
        let members = self.is_member.iter().filter(|(_, is_member)| **is_member);
        let resident = members.filter_map(|(pid, _)| status(*pid, "VmRSS:")).sum();
        self.tree_kilobytes = self.tree_kilobytes.max(resident);
        self.root_kilobytes = status(self.root, "VmHWM:").unwrap_or(self.root_kilobytes);
        resident
    }

    /// The kilobytes that the first process holds now.
    pub fn root_now(&self) -> u64 {
        status(self.root, "VmRSS:").unwrap_or(0)
    }

    fn includes(&self, pid: u64) -> bool {
        let by_descent = || status(pid, "PPid:").is_some_and(|parent| self.includes(parent));
        self.is_member.get(&pid).copied().unwrap_or_else(by_descent)
    }
}

fn status(pid: u64, key: &str) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix(key))?;
    line.split_whitespace().next()?.parse().ok()
}

/// User and system time of all descendants of this process that have been waited for.
pub fn cpu_seconds_of_ended_children() -> f64 {
    let stat = fs::read_to_string("/proc/self/stat").unwrap_or_default();
    let after_name = stat.rsplit_once(')').unwrap_or_default().1;
    let cutime_and_cstime = after_name.split_whitespace().skip(13).take(2);
    let ticks: u64 = cutime_and_cstime
        .filter_map(|it| it.parse::<u64>().ok())
        .sum();
    ticks as f64 / TICKS_PER_SECOND
}

/// Runs `command`, then waits briefly for the processes that it left behind. Otherwise a tool that
/// exits without waiting for its JVMs would hide their CPU time.
#[cfg(target_os = "linux")]
pub fn with_orphans_reaped<T>(command: impl FnOnce() -> T) -> T {
    use std::time::{Duration, Instant};

    // SAFETY: this request takes only integers.
    unsafe { libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1 as libc::c_ulong) };
    let result = command();
    let deadline = Instant::now() + Duration::from_secs(2);
    while Instant::now() < deadline {
        // SAFETY: `waitpid` accepts a null pointer for the status.
        match unsafe { libc::waitpid(-1, std::ptr::null_mut(), libc::WNOHANG) } {
            -1 => break,
            0 => std::thread::sleep(Duration::from_millis(10)),
            _ => {}
        }
    }
    result
}

#[cfg(not(target_os = "linux"))]
pub fn with_orphans_reaped<T>(command: impl FnOnce() -> T) -> T {
    command()
}
