//! No process that we start outlives us, however we end.
//!
//! Each carries a mark in its environment and hands it down, also to a daemon that leaves its
//! process group. The *warden* is a second process of our own program. It sleeps on a pipe, which
//! the system closes when we end, and then kills whatever carries the mark.

use std::io::{self, PipeWriter};
use std::os::unix::process::CommandExt;
use std::process::{self, Command, Stdio};
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};
use std::{env, thread};

const MARK_VARIABLE: &str = "CASEHARDEN_RUN";
/// Not our own name, so that whoever kills us by name spares the warden.
const WARDEN_NAME: &str = "jvm-warden";
/// Time for a process to die, or for one that is just starting to show its environment.
const PAUSE: Duration = Duration::from_millis(10);
/// A process that hangs in the kernel does not die at once, and must not keep us waiting.
const MOST_SWEEPS: usize = 200;

static WATCH: OnceLock<Watch> = OnceLock::new();

struct Watch {
    run: String,
    /// Without a warden, the children still end whenever we end in an orderly way.
    lifeline: OnceLock<io::Result<PipeWriter>>,
}

/// From now on, the processes that we start are marked.
pub fn watch_descendants() {
    WATCH.get_or_init(|| {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        Watch {
            run: format!("{}-{}", process::id(), now.as_nanos()),
            lifeline: OnceLock::new(),
        }
    });
}

/// The warden starts with the first process that it has to watch.
pub(super) fn mark(command: &mut Command) {
    if let Some(watch) = WATCH.get() {
        watch.lifeline.get_or_init(|| start_warden(&watch.run));
        command.env(MARK_VARIABLE, &watch.run);
    }
}

/// Kills what is left of the processes that we started, and of those that they did.
pub fn end_descendants() {
    if let Some(watch) = WATCH.get().filter(|it| it.lifeline.get().is_some()) {
        kill_all_of(&watch.run);
    }
}

/// Whether a process is running with this `NAME=value` in its environment.
pub fn any_process_has(mark: &str) -> bool {
    !processes_with(mark).is_empty()
}

/// Lets each such process end in its own way, so that a JVM runs its shutdown hooks.
pub fn ask_to_end(mark: &str) {
    for id in processes_with(mark) {
        // SAFETY: kill takes no pointers.
        unsafe { libc::kill(id, libc::SIGTERM) };
    }
}

/// If this process was started as a warden, it does that job and ends.
pub fn serve_if_warden() {
    let words: Vec<_> = env::args_os().collect();
    let [name, run] = &words[..] else { return };
    if name != WARDEN_NAME {
        return;
    }
    #[cfg(target_os = "linux")]
    let _ = std::fs::write("/proc/self/comm", WARDEN_NAME);
    // Nothing is ever written, so this returns when the pipe closes.
    let _ = io::copy(&mut io::stdin(), &mut io::sink());
    let run = run.to_string_lossy();
    kill_all_of(&run);
    thread::sleep(PAUSE);
    kill_all_of(&run);
    process::exit(0);
}

fn start_warden(run: &str) -> io::Result<PipeWriter> {
    let (wardens_end, lifeline) = io::pipe()?;
    let mut warden = Command::new(env::current_exe()?);
    super::withhold_keys(&mut warden);
    warden
        .arg0(WARDEN_NAME)
        .arg(run)
        .current_dir("/")
        // Signals to our group, as from a terminal or a CI job, must not reach it.
        .process_group(0)
        .stdin(wardens_end)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    Ok(lifeline)
}

fn kill_all_of(run: &str) {
    let mark = format!("{MARK_VARIABLE}={run}");
    for _ in 0..MOST_SWEEPS {
        let marked = processes_with(&mark);
        if marked.is_empty() {
            return;
        }
        for id in marked {
            // SAFETY: neither call takes a pointer.
            unsafe {
                // A group that it leads may hold children that were given an empty environment.
                libc::killpg(id, libc::SIGKILL);
                libc::kill(id, libc::SIGKILL);
            }
        }
        thread::sleep(PAUSE);
    }
}

/// One that has ended has no environment, even before anyone has waited for it.
#[cfg(target_os = "linux")]
fn processes_with(mark: &str) -> Vec<libc::pid_t> {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    let marked = entries.filter_map(|entry| {
        let id = entry.file_name().to_str()?.parse().ok()?;
        let environment = std::fs::read(entry.path().join("environ")).ok()?;
        let mut variables = environment.split(|byte| *byte == 0);
        variables.any(|it| it == mark.as_bytes()).then_some(id)
    });
    marked.collect()
}

#[cfg(not(target_os = "linux"))]
fn processes_with(mark: &str) -> Vec<libc::pid_t> {
    let with_environment = if cfg!(target_os = "macos") {
        "-E"
    } else {
        "-e"
    };
    let listing = Command::new("/bin/ps")
        .args([
            "-A",
            "-ww",
            with_environment,
            "-o",
            "pid=",
            "-o",
            "command=",
        ])
        .output();
    let listing = listing.map(|it| it.stdout).unwrap_or_default();
    let listing = String::from_utf8_lossy(&listing);
    let marked = listing.lines().filter_map(|line| {
        let mut words = line.split_whitespace();
        let id = words.next()?.parse().ok()?;
        words.any(|it| it == mark).then_some(id)
    });
    marked.collect()
}
