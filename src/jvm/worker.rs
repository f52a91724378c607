//! A warm JVM, and our end of the protocol that `caseharden.protocol.Server` speaks.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::jars;
use super::process::{Killed, Process};
use crate::failure::{Failure, is_lack_of_room};
use crate::platform;
use crate::project::Jdk;
use crate::stop::Stop;

/// The cause in [`Reply::Died`] when the heap ran out.
pub const OUT_OF_MEMORY: &str = "the JVM ran out of memory";
/// How much of a dead JVM's output is quoted.
const LOG_TAIL_BYTES: u64 = 2000;

#[derive(Debug)]
pub enum Reply<A> {
    Answer(A),
    /// The JVM ended before it answered; this says how.
    Died(String),
    /// The JVM did not answer in time, and was killed.
    TimedOut,
}

/// The error of a request that was cut short because the run was told to stop.
#[derive(Debug, thiserror::Error)]
#[error("the run was stopped")]
pub struct Stopped;

/// The error of a request whose JVM was ended neither by us nor by itself.
#[derive(Debug, thiserror::Error)]
#[error("a JVM was killed from outside, as the system does when memory runs out")]
pub struct KilledFromOutside;

pub struct Worker {
    process: Process,
    requests: PipeWriter,
    replies: BufReader<PipeReader>,
    /// The JVM's own standard output and error.
    log: File,
    line: Vec<u8>,
    progress: Vec<u8>,
    alive: bool,
}

#[derive(Serialize)]
struct Envelope<'a, Q> {
    op: &'a str,
    #[serde(flatten)]
    request: &'a Q,
}

impl Worker {
    /// The worker that runs javac.
    pub fn compiler(jdk: &Jdk, state_dir: &Path) -> Result<Self> {
        let mut classpath = vec![jars::worker_jar(state_dir)?, jars::runtime_jar(state_dir)?];
        // JDK 8 keeps javac in a jar of its own.
        classpath.extend(Some(jdk.home.join("lib/tools.jar")).filter(|jar| jar.exists()));
        Self::unconfined(jdk, &classpath, "caseharden.compiler.Main")
    }

    /// The worker that runs JaCoCo.
    pub fn coverage(jdk: &Jdk, state_dir: &Path) -> Result<Self> {
        let classpath = jars::coverage_jars(state_dir)?;
        Self::unconfined(jdk, &classpath, "caseharden.coverage.Main")
    }

    /// For a worker that runs none of the project's code.
    pub(super) fn unconfined(jdk: &Jdk, classpath: &[PathBuf], main_class: &str) -> Result<Self> {
        let arguments = [
            "-XX:+UseSerialGC".into(),
            "-XX:TieredStopAtLevel=1".into(),
            "-XX:-UsePerfData".into(),
            "-Xss16m".into(),
            "-cp".into(),
            std::env::join_paths(classpath)?,
            main_class.into(),
        ];
        let mut command = java(jdk);
        if platform::locale_is_ascii() {
            // Any of the project's classes or libraries may have an accent in its path.
            command.env("LC_ALL", "C.UTF-8");
        }
        Self::start(command, &arguments).map_err(|error| cannot_start(jdk, &error))
    }

    /// Returns at once; the JVM starts up while the caller does something else.
    pub(super) fn start(mut java: Command, arguments: &[OsString]) -> io::Result<Self> {
        let log = tempfile::tempfile()?;
        java.stdout(log.try_clone()?).stderr(log.try_clone()?);
        let channel = platform::open_channel(&mut java)?;
        if let Some((requests, replies)) = &channel.child_paths {
            java.arg(format!("-Dcaseharden.requests={requests}"))
                .arg(format!("-Dcaseharden.replies={replies}"));
        }
        java.args(arguments);
        // A compiler keeps our environment, and runs the project's annotation processors.
        platform::withhold_keys(&mut java);
        Ok(Self {
            process: Process::spawn(java)?,
            requests: channel.requests,
            replies: BufReader::with_capacity(1 << 16, channel.replies),
            log,
            line: Vec::new(),
            progress: Vec::new(),
            alive: true,
        })
    }

    /// From now on, a request that outlasts `stop` by a second fails with [`Stopped`].
    pub fn obey(&self, stop: &Stop) {
        self.process.obey(stop);
    }

    pub fn is_alive(&self) -> bool {
        self.alive
    }

    /// Sends the fields of `request`, with `op`, as one JSON object. An exception in the handler is
    /// an error. The timeout starts again whenever the handler reports progress.
    pub fn request<Q: Serialize, A: DeserializeOwned>(
        &mut self,
        op: &str,
        request: &Q,
        timeout: Duration,
    ) -> Result<Reply<A>> {
        self.line.clear();
        self.progress.clear();
        serde_json::to_writer(&mut self.line, &Envelope { op, request })?;
        self.line.push(b'\n');
        let mark = self.exchange(timeout);
        let killed = self.process.reprieve();
        self.alive &= killed.is_none() && matches!(mark, Some(b'=' | b'!'));
        match (mark, killed) {
            (Some(b'='), _) => serde_json::from_slice(&self.line[1..])
                .map(Reply::Answer)
                .with_context(|| format!("cannot read the worker's answer to `{op}`")),
            (Some(b'!'), _) => {
                let trace: String = serde_json::from_slice(&self.line[1..])?;
                bail!("the worker failed in `{op}`: {trace}")
            }
            (Some(b'M'), _) => Ok(Reply::Died(OUT_OF_MEMORY.to_owned())),
            (_, Some(Killed::Timeout)) => Ok(Reply::TimedOut),
            (_, Some(Killed::Stop)) => Err(Stopped.into()),
            (_, None) => self.cause_of_death().map(Reply::Died),
        }
    }

    /// What the latest request last reported that it was about to do.
    pub fn last_progress<P: DeserializeOwned>(&self) -> Option<P> {
        serde_json::from_slice(&self.progress).ok()
    }

    /// Sends `line`, replaces it with the closing line of the reply, and returns that line's mark.
    fn exchange(&mut self, timeout: Duration) -> Option<u8> {
        self.process.kill_after(timeout);
        self.requests.write_all(&self.line).ok()?;
        loop {
            self.line.clear();
            self.replies.read_until(b'\n', &mut self.line).ok()?;
            match self.line.as_slice() {
                [b'.', note @ .., b'\n'] => {
                    note.clone_into(&mut self.progress);
                    self.process.kill_after(timeout);
                }
                [mark, .., b'\n'] => return Some(*mark),
                _ => return None,
            }
        }
    }

    fn cause_of_death(&mut self) -> Result<String> {
        let mut cause = match self.process.end() {
            Some(status) if platform::was_killed(status) => return Err(KilledFromOutside.into()),
            Some(status) => format!("the JVM ended ({status})"),
            None => "the JVM ended".to_owned(),
        };
        if let Ok(output) = self.log_tail()
            && !output.is_empty()
        {
            cause = format!("{cause}: {output}");
        }
        Ok(cause)
    }

    fn log_tail(&mut self) -> io::Result<String> {
        let start = self.log.metadata()?.len().saturating_sub(LOG_TAIL_BYTES);
        self.log.seek(SeekFrom::Start(start))?;
        let mut tail = Vec::new();
        self.log.read_to_end(&mut tail)?;
        Ok(String::from_utf8_lossy(&tail).trim().to_owned())
    }
}

pub(super) fn java(jdk: &Jdk) -> Command {
    Command::new(jdk.home.join("bin").join("java"))
}

pub(super) fn cannot_start(jdk: &Jdk, error: &io::Error) -> anyhow::Error {
    Failure::project(
        format!("cannot start Java from {}: {error}", jdk.home.display()),
        match is_lack_of_room(error) {
            true => "Free some room in the temp folder, or name another with TMPDIR.",
            false => "Name a working JDK with --java-home.",
        },
    )
}
