//! A child process with a thread that kills it when a deadline passes.
//!
//! The caller can then block on the child's pipes, which costs no thread switch per request.

use std::io;
use std::process::{Child, Command, ExitStatus};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::platform;
use crate::stop::Stop;

const TICK: Duration = Duration::from_millis(25);
/// How long a request may go on once the run has been told to stop.
const GRACE: Duration = Duration::from_secs(1);

/// Why we killed a process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Killed {
    Timeout,
    Stop,
}

pub struct Process {
    watch: Arc<Mutex<Watch>>,
    /// Dropping the sender ends the thread, which first kills the child and waits for it.
    keeper: Option<(mpsc::Sender<()>, JoinHandle<Option<ExitStatus>>)>,
}

#[derive(Default)]
struct Watch {
    /// When the current wait began, and how long it may take.
    waiting: Option<(Instant, Duration)>,
    stop: Stop,
    stop_seen: Option<Instant>,
    killed: Option<Killed>,
}

impl Process {
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        platform::start_own_process_tree(&mut command);
        let watch = Arc::<Mutex<Watch>>::default();
        let (release, released) = mpsc::channel();
        let (report_start, started) = mpsc::channel();
        let shared = Arc::clone(&watch);
        // The child is spawned on the keeper, because Linux ties its life to the spawning thread.
        let keeper = thread::Builder::new().spawn(move || {
            let spawned = command.spawn();
            drop(command);
            match spawned {
                Ok(child) => {
                    let _ = report_start.send(Ok(()));
                    keep(child, &shared, &released)
                }
                Err(error) => {
                    let _ = report_start.send(Err(error));
                    None
                }
            }
        })?;
        started.recv().map_err(io::Error::other)??;
        Ok(Self {
            watch,
            keeper: Some((release, keeper)),
        })
    }

    pub fn obey(&self, stop: &Stop) {
        let mut watch = lock(&self.watch);
        watch.stop = stop.clone();
        watch.stop_seen = None;
    }

    pub fn kill_after(&self, timeout: Duration) {
        lock(&self.watch).waiting = Some((Instant::now(), timeout));
    }

    /// Lifts the deadline, and tells whether that came too late.
    pub fn reprieve(&self) -> Option<Killed> {
        let mut watch = lock(&self.watch);
        watch.waiting = None;
        watch.killed
    }

    /// Kills the process and all that it started. The status is its own if it had already ended.
    pub fn end(&mut self) -> Option<ExitStatus> {
        let (release, keeper) = self.keeper.take()?;
        drop(release);
        keeper.join().ok().flatten()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
    }
}

impl Watch {
    fn reason_to_kill(&mut self) -> Option<Killed> {
        let (since, timeout) = self.waiting?;
        if since.elapsed() >= timeout {
            return Some(Killed::Timeout);
        }
        self.stop.reason()?;
        let seen = self.stop_seen.get_or_insert_with(Instant::now);
        (seen.elapsed() >= GRACE).then_some(Killed::Stop)
    }
}

fn keep(
    mut child: Child,
    watch: &Mutex<Watch>,
    released: &mpsc::Receiver<()>,
) -> Option<ExitStatus> {
    while released.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
        let mut watch = lock(watch);
        watch.killed = watch.reason_to_kill();
        if watch.killed.is_some() {
            break;
        }
    }
    platform::kill_process_tree(&mut child);
    child.wait().ok()
}

fn lock(watch: &Mutex<Watch>) -> MutexGuard<'_, Watch> {
    watch.lock().unwrap_or_else(PoisonError::into_inner)
}
