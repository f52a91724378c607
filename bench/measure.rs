//! The wall-clock time and peak memory of a whole command.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

const POLL: Duration = Duration::from_millis(20);
const POLLS_PER_SAMPLE: u32 = 10;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Cost {
    pub seconds: f64,
    /// The largest sum of resident memory over the process and its descendants. 0 without `/proc`.
    pub tree_megabytes: u64,
}

impl fmt::Display for Cost {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "{:.1} s, {} MB in the process tree",
            self.seconds, self.tree_megabytes
        )
    }
}

/// Runs a command that must succeed, with its output in `log`.
pub fn run(command: &mut Command, log: &Path) -> Result<Cost> {
    let output = File::create(log)?;
    let started = Instant::now();
    let spawned = command.stdout(output.try_clone()?).stderr(output).spawn();
    let mut child = spawned.with_context(|| format!("cannot start {:?}", command.get_program()))?;
    let mut peak = 0;
    for poll in 0.. {
        if let Some(status) = child.try_wait()? {
            ensure!(
                status.success(),
                "{:?} failed: see {}",
                command.get_program(),
                log.display()
            );
            break;
        }
        if poll % POLLS_PER_SAMPLE == 0 {
            peak = peak.max(tree_kilobytes(child.id()));
        }
        sleep(POLL);
    }
    Ok(Cost {
        seconds: started.elapsed().as_secs_f64(),
        tree_megabytes: peak / 1024,
    })
}

fn tree_kilobytes(root: u32) -> u64 {
    let mut children: BTreeMap<u64, Vec<u64>> = BTreeMap::new();
    let mut resident = BTreeMap::new();
    for entry in fs::read_dir("/proc").into_iter().flatten().flatten() {
        let status = fs::read_to_string(entry.path().join("status")).unwrap_or_default();
        let number = |key: &str| -> Option<u64> {
            let line = status.lines().find_map(|line| line.strip_prefix(key))?;
            line.split_whitespace().next()?.parse().ok()
        };
        if let (Some(pid), Some(parent), Some(kilobytes)) =
            (number("Pid:"), number("PPid:"), number("VmRSS:"))
        {
            children.entry(parent).or_default().push(pid);
            resident.insert(pid, kilobytes);
        }
    }
    let mut pending = vec![u64::from(root)];
    let mut total = 0;
    while let Some(pid) = pending.pop() {
        total += resident.get(&pid).unwrap_or(&0);
        pending.extend(children.remove(&pid).unwrap_or_default());
    }
    total
}
