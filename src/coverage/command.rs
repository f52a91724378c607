//! Runs any command with JaCoCo's agent in each JVM that it starts. It is the user's own, and is
//! not confined.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};
use std::{env, fs, io, thread};

use anyhow::{Context, Result};

use super::uploads::Checked;
use crate::events::Events;
use crate::failure::Failure;
use crate::jvm::JACOCO_AGENT;
use crate::platform;
use crate::project::Program;
use crate::stop::Stop;

const OPTIONS: &str = "JAVA_TOOL_OPTIONS";
/// Tells the command's processes from all others.
const MARK: &str = "CASEHARDEN_MEASURING";
/// Java 8 reads no more than 1,024 bytes of the options.
const MAX_INCLUDES_BYTES: usize = 600;
const TICK: Duration = Duration::from_millis(25);
/// A terminal gives Ctrl-C to the command too, which then gets this long to act on it by itself.
const GRACE: Duration = Duration::from_secs(1);
const PATIENCE_WITH_SHUTDOWN: Duration = Duration::from_secs(60);

pub struct Measurement {
    pub status: ExitStatus,
    /// None if no JVM wrote any.
    pub data: Option<Checked>,
}

/// With no `program`, every class is measured. With `spares_stdout`, all output goes to stderr.
pub fn measure_command(
    words: &[OsString],
    program: Option<&Program>,
    spares_stdout: bool,
    stop: &Stop,
    events: &Events,
) -> Result<Measurement> {
    let includes = match program {
        Some(program) => {
            let classes = program.classes.read(events, |_, _| ())?;
            includes(&Vec::from_iter(classes.iter().map(|it| &*it.name)))
        }
        None => "*".to_owned(),
    };
    let folder = (tempfile::Builder::new().prefix("caseharden-agent-")).tempdir();
    let folder = folder.context("cannot make a folder for JaCoCo's agent")?;
    let (agent, data) = (folder.path().join("agent.jar"), folder.path().join("data"));
    fs::write(&agent, JACOCO_AGENT).context("cannot write JaCoCo's agent")?;

    let name = words.first().context("there is no command")?;
    let mark = folder.path().file_name().unwrap_or_default();
    let mut command = Command::new(name);
    command.args(&words[1..]).env(MARK, mark);
    command.env(OPTIONS, options(&agent, &data, &includes)?);
    if spares_stdout {
        command.stdout(io::stderr());
    }
    let mut child = command.spawn().map_err(|error| {
        let cause = format!("cannot run `{}`: {error}", name.display());
        Failure::usage(cause, "Give a program and its arguments after `--`.")
    })?;
    let status = wait(&mut child, &format!("{MARK}={}", mark.display()), stop)?;

    let words = Vec::from_iter(words.iter().map(|it| it.to_string_lossy()));
    let written = fs::read(&data).ok().filter(|bytes| !bytes.is_empty());
    let data = written.map(|bytes| Checked::of_bytes(&words.join(" "), bytes));
    Ok(Measurement {
        status,
        data: data.transpose()?,
    })
}

/// After an interrupt it also waits for the JVMs below a script, which write their data as they end.
fn wait(child: &mut std::process::Child, mark: &str, stop: &Stop) -> io::Result<ExitStatus> {
    while stop.reason().is_none() && child.try_wait()?.is_none() {
        thread::sleep(TICK);
    }
    // The command may have seen the interrupt a moment before we did.
    thread::sleep(TICK);
    if stop.reason().is_some() {
        let wait_for_all = |patience| {
            let since = Instant::now();
            while platform::any_process_has(mark) && since.elapsed() < patience {
                thread::sleep(TICK);
            }
        };
        wait_for_all(GRACE);
        platform::ask_to_end(mark);
        wait_for_all(PATIENCE_WITH_SHUTDOWN);
    }
    child.wait()
}

/// Ours come after any that the user has set.
fn options(agent: &Path, data: &Path, includes: &str) -> Result<OsString> {
    let mut options = env::var_os(OPTIONS).unwrap_or_default();
    let has_an_agent = (options.to_string_lossy().split("-javaagent:").skip(1)).any(|rest| {
        rest.split(".jar")
            .next()
            .is_some_and(|it| it.contains("jacoco"))
    });
    if has_an_agent {
        return Err(Failure::usage(
            format!("{OPTIONS} starts JaCoCo's agent already, and a JVM can have only one"),
            "Unset it, or give that agent's file to `caseharden coverage add`.",
        ));
    }
    let (Some(agent), Some(data)) = (agent.to_str().filter(|it| !it.contains('=')), data.to_str())
    else {
        return Err(Failure::usage(
            format!("Java cannot load an agent from {}", agent.display()),
            "Point TMPDIR at a folder whose path is UTF-8 and has no `=`.",
        ));
    };
    let option = format!("-javaagent:{agent}=destfile={data},includes={includes}");
    if !options.is_empty() {
        options.push(" ");
    }
    options.push(format!("\"{}\"", option.replace('"', "\"'\"'\"")));
    Ok(options)
}

/// The topmost packages of these internal names, or their parents where that would be too long.
fn includes(classes: &[&str]) -> String {
    let deepest = classes.iter().map(|it| it.matches('/').count()).max();
    for depth in (1..=deepest.unwrap_or(0).max(1)).rev() {
        let prefix = |class: &&str| {
            let ends = class.match_indices('/').take(depth).last();
            let prefix = ends.map_or(*class, |(at, _)| &class[..=at]);
            // Other characters may end an option, or not survive the environment.
            let is_plain = |it: char| it.is_ascii_alphanumeric() || "/$_".contains(it);
            let prefix = prefix.split(|it| !is_plain(it)).next().unwrap_or_default();
            prefix.replace('/', ".")
        };
        let mut topmost: Vec<String> = Vec::new();
        for prefix in BTreeSet::from_iter(classes.iter().map(prefix)) {
            if !topmost.last().is_some_and(|last| prefix.starts_with(last)) {
                topmost.push(prefix);
            }
        }
        let patterns = topmost.join("*:") + "*";
        if patterns.len() <= MAX_INCLUDES_BYTES {
            return patterns;
        }
    }
    "*".to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_agent_is_kept_to_the_programs_packages_in_few_words() {
        let classes = ["a/b/C", "a/b/c/D", "a/bc/E", "Main", "Main$1", "x/é,k=v/F"];
        assert_eq!(includes(&classes), "Main*:a.b.*:a.bc.*:x.*");

        let many = Vec::from_iter((0..200).map(|it| format!("com/shop/part{it}/Thing")));
        let many = Vec::from_iter(many.iter().map(String::as_str));
        assert_eq!(includes(&many), "com.shop.*");
    }
}
