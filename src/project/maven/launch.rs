//! Finds the user's Maven, and runs it with our extension inside.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Context, Result};
use serde::Serialize;

use super::description::Description;
use crate::failure::Failure;
use crate::platform;
use crate::project::Jdk;
use crate::project::building::process::{Finished, QUICK_START, run_tool};
use crate::project::files::{folder_from_environment, on_path};
use crate::stop::Stop;

pub const EXTENSION: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/maven.jar"));
pub const EXTENSION_PROPERTY: &str = "maven.ext.class.path";
const REQUEST_VARIABLE: &str = "CASEHARDEN_MAVEN_REQUEST";

static NAMED_HOME: OnceLock<PathBuf> = OnceLock::new();

/// What the extension is to do.
#[derive(Serialize)]
#[serde(tag = "task", rename_all = "snake_case")]
pub enum Request<'a> {
    Describe {
        answer: &'a Path,
        compile: bool,
    },
    Test {
        /// Written only if the build fails, perhaps for want of a sibling's jar.
        answer: &'a Path,
        /// The build may write only below this folder.
        scratch: &'a Path,
        reports: &'a Path,
        /// By `group:artifact`, the ids of the Surefire executions that are to run.
        executions: BTreeMap<String, Vec<String>>,
        /// Whether they choose their tests themselves.
        whole_suite: bool,
        /// Surefire's patterns. With none, it starts and runs no test.
        tests: Option<String>,
        /// The style plugins that are not to run, by their artifact ids.
        waived_checks: &'a [String],
        test_jvm_options: Option<&'a str>,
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

/// The Maven that described a build, for its `root` or that of a copy: a wrapper takes its own
/// folder for the top of the project.
pub fn maven_of(build: &Description, root: &Path) -> Result<PathBuf> {
    let wrapper = wrapper(root).filter(|_| !build.wrapper_failed);
    wrapper.map_or_else(installed_maven, Ok)
}

pub fn wrapper(root: &Path) -> Option<PathBuf> {
    root.ancestors()
        .find(|dir| dir.join(".mvn").is_dir())
        .filter(|dir| dir.join(".mvn/wrapper/maven-wrapper.properties").is_file())
        .map(|dir| dir.join(platform::script_name("mvnw")))
        .filter(|wrapper| wrapper.is_file())
}

/// Takes the place of `MAVEN_HOME`, for the rest of the process.
pub fn use_maven_in(home: PathBuf) {
    NAMED_HOME.get_or_init(|| home);
}

/// That of `MAVEN_HOME`, or else the one on the path.
pub fn installed_maven() -> Result<PathBuf> {
    let mvn = platform::script_name("mvn");
    let remedy =
        "Install Maven (3.6 or later), and put mvn on the PATH or name its folder in MAVEN_HOME.";
    if let Some(home) = NAMED_HOME
        .get()
        .cloned()
        .or_else(|| folder_from_environment("MAVEN_HOME"))
    {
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
    run_tool(maven, command(maven, launch)?, launch.log, stop)
}

fn command(maven: &Path, launch: &Launch) -> Result<Command> {
    let extension = launch.scratch.join("extension.jar");
    // A list of tests may be too long for the environment.
    let request = launch.scratch.join("request.json");
    let text = serde_json::to_vec(&launch.request)?;
    fs::write(&extension, EXTENSION)
        .and_then(|()| fs::write(&request, text))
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
        .env(REQUEST_VARIABLE, request)
        .arg("--batch-mode")
        .arg(extensions)
        .args(build_args)
        .args(launch.goals);
    Ok(command)
}
