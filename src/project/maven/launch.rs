//! Finds the user's Maven, and runs it with our extension inside.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Serialize;

use crate::failure::Failure;
use crate::platform;
use crate::project::Jdk;
use crate::project::files::{folder_from_environment, on_path};
use crate::stop::Stop;

pub const EXTENSION: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/maven.jar"));
pub const EXTENSION_PROPERTY: &str = "maven.ext.class.path";
const REQUEST_VARIABLE: &str = "CASEHARDEN_MAVEN_REQUEST";
/// Maven's JVM ends before optimised code would repay its cost. Without it, frames are larger, and
/// javac would overflow the usual stack on a long chain of calls. The user's options follow and win.
const QUICK_START: &str = "-XX:TieredStopAtLevel=1 -Xss16m ";
pub const STOP_CHECK: Duration = Duration::from_millis(20);

/// What the extension is to do.
#[derive(Serialize)]
#[serde(tag = "task", rename_all = "snake_case")]
pub enum Request<'a> {
    Describe {
        answer: &'a Path,
        compile: bool,
    },
    Test {
        /// The build may write only below this folder.
        scratch: &'a Path,
        reports: &'a Path,
        /// By `group:artifact`, the id of the Surefire execution that is to run.
        executions: BTreeMap<String, String>,
        /// Surefire's patterns. With none, it starts and runs no test.
        tests: Option<String>,
        /// The style plugins that are not to run, by their artifact ids.
        waived_checks: &'a [String],
        /// What the module's TestNG suite files say, which naming the tests sets aside.
        included_groups: &'a [String],
        excluded_groups: &'a [String],
        properties: &'a BTreeMap<String, String>,
    },
    Format {
        /// The build may write only below this folder.
        scratch: &'a Path,
    },
}

pub struct Launch<'a> {
    pub jdk: &'a Jdk,
    /// Where Maven starts.
    pub dir: &'a Path,
    pub build_args: &'a [String],
    /// Goals, and options of our own.
    pub goals: &'a [&'a str],
    pub request: Request<'a>,
    /// A folder for this launch alone.
    pub scratch: &'a Path,
    /// Receives all that Maven prints.
    pub log: &'a Path,
}

pub struct Finished {
    pub succeeded: bool,
    pub log: String,
}

/// The project's wrapper, then `MAVEN_HOME`, then the path.
pub fn find_maven(root: &Path) -> Result<PathBuf> {
    let mvn = platform::script_name("mvn");
    let wrapper = root
        .ancestors()
        .find(|dir| dir.join(".mvn").is_dir())
        .filter(|dir| dir.join(".mvn/wrapper/maven-wrapper.properties").is_file())
        .map(|dir| dir.join(platform::script_name("mvnw")));
    if let Some(wrapper) = wrapper.filter(|wrapper| wrapper.is_file()) {
        return Ok(wrapper);
    }
    let remedy =
        "Install Maven (3.6 or later), and put mvn on the PATH or name its folder in MAVEN_HOME.";
    if let Some(home) = folder_from_environment("MAVEN_HOME") {
        let program = std::path::absolute(home.join("bin").join(&mvn))?;
        if program.is_file() {
            return Ok(program);
        }
        let cause = format!("no Maven in MAVEN_HOME: {} is missing", program.display());
        return Err(Failure::project(cause, remedy));
    }
    let program = on_path(&mvn).ok_or_else(|| {
        Failure::project(
            "no Maven: the project has no wrapper, MAVEN_HOME is not set, and mvn is not on the PATH",
            remedy,
        )
    })?;
    Ok(std::path::absolute(program)?)
}

/// `None` when `stop` came first. Maven and all that it started have then been ended.
pub fn run(maven: &Path, launch: &Launch, stop: &Stop) -> Result<Option<Finished>> {
    if stop.reason().is_some() {
        return Ok(None);
    }
    let mut command = command(maven, launch)?;
    let child = command.spawn().map_err(|error| {
        Failure::project(
            format!("{} does not start: {error}", maven.display()),
            "Check that it runs in a terminal. A script needs line ends that suit this system.",
        )
    })?;
    wait(child, launch.log, stop)
}

/// For a process that leads its own tree and prints to `log`. `None` when `stop` came first.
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

fn command(maven: &Path, launch: &Launch) -> Result<Command> {
    let extension = launch.scratch.join("extension.jar");
    let log = fs::write(&extension, EXTENSION)
        .and_then(|()| File::create(launch.log))
        .with_context(|| format!("cannot write to {}", launch.scratch.display()))?;

    // Maven takes the property once, so the user's own extensions share it with ours.
    let option = format!("-D{EXTENSION_PROPERTY}=");
    let build_args = launch.build_args.iter();
    let (theirs, build_args): (Vec<_>, Vec<_>) = build_args.partition(|it| it.starts_with(&option));
    let theirs = theirs
        .iter()
        .flat_map(|it| env::split_paths(&it[option.len()..]));
    let mut extensions = OsString::from(&option);
    extensions.push(env::join_paths(theirs.chain([extension])).map_err(|_| {
        Failure::project(
            format!(
                "Java cannot load a jar from {}, whose path holds the classpath's separator",
                launch.scratch.display()
            ),
            "Move the project to a folder without that character in its path.",
        )
    })?);

    let mut jvm_options = OsString::from(QUICK_START);
    jvm_options.push(env::var_os("MAVEN_OPTS").unwrap_or_default());
    let mut command = platform::script_command(maven);
    command
        .current_dir(launch.dir)
        .env("JAVA_HOME", &launch.jdk.home)
        .env("MAVEN_OPTS", jvm_options)
        .env(REQUEST_VARIABLE, serde_json::to_string(&launch.request)?)
        .arg("--batch-mode")
        .arg(extensions)
        .args(build_args)
        .args(launch.goals)
        .stdin(Stdio::null())
        .stdout(log.try_clone()?)
        .stderr(log);
    platform::start_own_process_tree(&mut command);
    Ok(command)
}
