//! Runs a build tool or a formatter to its end, or until we are told to stop.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::failure::Failure;
use crate::platform;
use crate::stop::Stop;

/// A build's JVM ends before optimised code would repay its cost. Without it, frames are larger, and
/// javac would overflow the usual stack on a long chain of calls. The user's options follow and win.
pub const QUICK_START: &str = "-XX:TieredStopAtLevel=1 -Xss16m ";
pub const STOP_CHECK: Duration = Duration::from_millis(20);

pub struct Finished {
    pub succeeded: bool,
    pub log: String,
}

/// `None` when `stop` came first. The tool and all that it started have then been ended.
pub fn run_tool(
    tool: &Path,
    command: Command,
    log: &Path,
    stop: &Stop,
) -> Result<Option<Finished>> {
    if stop.reason().is_some() {
        return Ok(None);
    }
    let child = start(command, log)?.map_err(|error| {
        Failure::project(
            format!("{} does not start: {error}", tool.display()),
            "Check that it runs in a terminal. A script needs line ends that suit this system.",
        )
    })?;
    wait(child, log, stop)
}

/// Starts a process that leads its own tree and prints to `log`. The inner error is the program's.
pub fn start(mut command: Command, log: &Path) -> Result<io::Result<Child>> {
    let output = File::create(log).with_context(|| format!("cannot write {}", log.display()))?;
    command
        .stdin(Stdio::null())
        .stdout(output.try_clone()?)
        .stderr(output);
    platform::withhold_keys(&mut command);
    platform::start_own_process_tree(&mut command);
    Ok(command.spawn())
}

/// For a process from [`start`]. `None` when `stop` came first.
pub fn wait(mut child: Child, log: &Path, stop: &Stop) -> Result<Option<Finished>> {
    let status = loop {
        if stop.reason().is_some() {
            platform::kill_process_tree(&mut child);
            child.wait()?;
            return Ok(None);
        }
        match child.try_wait()? {
            Some(status) => break status,
            None => thread::sleep(STOP_CHECK),
        }
    };
    let log = String::from_utf8_lossy(&fs::read(log)?).into_owned();
    Ok(Some(Finished {
        succeeded: status.success(),
        log: anstream::adapter::strip_str(&log).to_string(),
    }))
}
