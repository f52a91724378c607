//! The wall-clock time, CPU time and peak memory of a whole command.

use std::fmt;
use std::fs::File;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::process_tree::{self, Memory};

const BETWEEN_SAMPLES: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Cost {
    pub seconds: f64,
    /// User and system time of the process and its descendants.
    pub cpu_seconds: f64,
    /// The largest sum of resident memory over the process and its descendants.
    pub tree_megabytes: u64,
    pub own_megabytes: u64,
}

impl fmt::Display for Cost {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "{:.2} s, {:.1} s of CPU, {} MB in the process tree, {} MB in its first process",
            self.seconds, self.cpu_seconds, self.tree_megabytes, self.own_megabytes
        )
    }
}

/// Runs a command with its output in `log`. No other child of this process may run meanwhile.
pub fn run(command: &mut Command, log: &Path) -> Result<(ExitStatus, Cost)> {
    let output = File::create(log)?;
    command
        .stdin(Stdio::null())
        .stdout(output.try_clone()?)
        .stderr(output);
    let cpu_before = process_tree::cpu_seconds_of_ended_children();
    let (status, time, memory) = process_tree::with_orphans_reaped(|| watch(command))?;
    let cost = Cost {
        seconds: time.as_secs_f64(),
        cpu_seconds: process_tree::cpu_seconds_of_ended_children() - cpu_before,
        tree_megabytes: memory.tree_kilobytes / 1024,
        own_megabytes: memory.root_kilobytes / 1024,
    };
    Ok((status, cost))
}

fn watch(command: &mut Command) -> Result<(ExitStatus, Duration, Memory)> {
    let started = Instant::now();
    let spawned = command.spawn();
    let mut child = spawned.with_context(|| format!("cannot start {:?}", command.get_program()))?;
    let mut memory = Memory::of(child.id());
    // A thread that only waits sees the end at once, however rare the samples are.
    let (ended, ending) = mpsc::channel();
    thread::spawn(move || ended.send((child.wait(), started.elapsed())));
    loop {
        match ending.recv_timeout(BETWEEN_SAMPLES) {
            Err(RecvTimeoutError::Timeout) => _ = memory.sample(),
            ended => {
                let (status, time) = ended?;
                return Ok((status?, time, memory));
            }
        }
    }
}
