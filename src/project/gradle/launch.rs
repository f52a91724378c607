//! Finds the user's Gradle, and runs it with one of our init scripts.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

use crate::failure::Failure;
use crate::platform;
use crate::project::Jdk;
use crate::project::building::process::{Finished, QUICK_START, run_tool};
use crate::project::files::{folder_from_environment, on_path};
use crate::stop::Stop;

pub const DESCRIBE: &str = concat!(
    include_str!("common.gradle"),
    include_str!("describe.gradle")
);
const IN_COPY: &str = concat!(
    include_str!("common.gradle"),
    include_str!("in_copy.gradle")
);
pub const WRAPPER_PROPERTIES: &str = "gradle/wrapper/gradle-wrapper.properties";
const WRAPPER_JAR: &str = "gradle/wrapper/gradle-wrapper.jar";
/// Gradle passes no other options on to its daemon without replacing the build's own.
pub const TOOL_OPTIONS: &str = "JAVA_TOOL_OPTIONS";
pub const STYLE_CHECKS: [&str; 3] = ["Checkstyle", "Spotless", "spring-javaformat"];
/// How the names of their tasks start.
const STYLE_TASKS: [&str; 3] = ["checkstyle", "spotless", "checkFormat"];

/// The user's arguments follow these, and win.
const DEFAULT_OPTIONS: [&str; 4] = [
    "--no-scan",
    "--no-watch-fs",
    // A build that fails on deprecations of its own need not fail on those of our scripts.
    "--warning-mode=summary",
    // Kotlin's daemon would outlive the build.
    "-Pkotlin.compiler.execution.strategy=in-process",
];
/// These come last: our scripts look at every project, and do so while tasks run.
const NEEDED_OPTIONS: [&str; 6] = [
    "--no-daemon",
    "--console=plain",
    "--no-configuration-cache",
    "--no-configure-on-demand",
    "-Dorg.gradle.unsafe.isolated-projects=false",
    "-Dorg.gradle.isolated-projects=false",
];

/// What an init script is to do.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Request<'a> {
    Describe {
        answer: &'a Path,
        /// The projects at or below it are the modules.
        root: &'a Path,
        compile: bool,
        main_only: bool,
    },
    InCopy(InCopy<'a>),
}

#[derive(Default, Serialize)]
pub struct InCopy<'a> {
    /// The build may write only below this folder.
    pub scratch: PathBuf,
    /// The paths of those whose tests or formatter run.
    pub projects: Vec<&'a str>,
    pub edited: &'a [PathBuf],
    /// `None` where no test is to run.
    pub reports: Option<&'a Path>,
    /// Patterns as `--tests` takes them. With none, the build chooses.
    pub tests: Vec<String>,
    pub skipped_tasks: Vec<&'a str>,
    pub waived_checks: &'a [String],
    pub test_jvm_options: Option<&'a str>,
}

#[derive(Serialize)]
struct WholeRequest<'a> {
    #[serde(flatten)]
    request: &'a Request<'a>,
    style_tools: BTreeMap<&'a str, &'a str>,
    /// The user's own value of the variable.
    tool_options: Option<String>,
}

pub struct Launch<'a> {
    pub jdk: &'a Jdk,
    /// Where Gradle starts.
    pub dir: &'a Path,
    pub build_args: &'a [String],
    /// Tasks, and options of our own.
    pub tasks: &'a [&'a str],
    pub request: Request<'a>,
    /// A folder that no other launch uses at the same time.
    pub scratch: &'a Path,
    /// Receives all that Gradle prints.
    pub log: &'a Path,
}

pub fn style_check_of(task: &str) -> Option<String> {
    let name = task.rsplit(':').next()?;
    let at = STYLE_TASKS.iter().position(|it| name.starts_with(it))?;
    Some(STYLE_CHECKS[at].to_owned())
}

/// That of the build around `root`. Many repositories leave its jar out, and then it cannot run.
pub fn find_wrapper(root: &Path) -> Option<PathBuf> {
    let dir = root
        .ancestors()
        .find(|dir| dir.join(WRAPPER_PROPERTIES).is_file())?;
    let script = dir.join(platform::batch_name("gradlew"));
    (script.is_file() && dir.join(WRAPPER_JAR).is_file()).then_some(script)
}

/// `GRADLE_HOME`, then the path.
pub fn find_installed() -> Result<PathBuf> {
    let gradle = platform::batch_name("gradle");
    let remedy = "Install Gradle (7 or later), and put gradle on the PATH or name its folder in GRADLE_HOME.";
    let program = match folder_from_environment("GRADLE_HOME") {
        Some(home) => {
            let program = home.join("bin").join(&gradle);
            if !program.is_file() {
                let cause = format!("no Gradle in GRADLE_HOME: {} is missing", program.display());
                return Err(Failure::project(cause, remedy));
            }
            program
        }
        None => on_path(&gradle).ok_or_else(|| {
            Failure::project(
                "no Gradle: the project has no whole wrapper, GRADLE_HOME is not set, and gradle is not on the PATH",
                remedy,
            )
        })?,
    };
    Ok(std::path::absolute(program)?)
}

/// `None` when `stop` came first.
pub fn run(gradle: &Path, launch: &Launch, stop: &Stop) -> Result<Option<Finished>> {
    let script = launch.scratch.join("caseharden.gradle");
    let text = match launch.request {
        Request::Describe { .. } => DESCRIBE,
        Request::InCopy(_) => IN_COPY,
    };
    let request = serde_json::to_vec(&WholeRequest {
        request: &launch.request,
        style_tools: STYLE_CHECKS.into_iter().zip(STYLE_TASKS).collect(),
        tool_options: env::var(TOOL_OPTIONS).ok(),
    })?;
    fs::write(&script, text)
        .and_then(|()| fs::write(launch.scratch.join("request.json"), request))
        .with_context(|| format!("cannot write to {}", launch.scratch.display()))?;

    let mut jvm_options = OsString::from(QUICK_START);
    jvm_options.push(env::var_os(TOOL_OPTIONS).unwrap_or_default());
    let mut command = platform::script_command(gradle);
    command
        .current_dir(launch.dir)
        .env("JAVA_HOME", &launch.jdk.home)
        .env(TOOL_OPTIONS, jvm_options)
        .arg("--init-script")
        .arg(script)
        .args(not_given(&DEFAULT_OPTIONS, launch.build_args))
        .args(launch.build_args)
        .args(not_given(&NEEDED_OPTIONS, launch.build_args))
        .args(not_given(launch.tasks, launch.build_args));
    run_tool(gradle, command, launch.log, stop)
}

/// Gradle refuses an option with a value that comes twice.
fn not_given<'a>(ours: &'a [&'a str], theirs: &'a [String]) -> impl Iterator<Item = &'a &'a str> {
    let name = |option: &'a str| option.split('=').next();
    let is_given = move |option: &'a str| theirs.iter().any(|it| name(it) == name(option));
    ours.iter().filter(move |it| !is_given(it))
}

/// The folders of the builds that a run with its script in `scratch` included, at any depth.
pub fn included_builds(scratch: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(scratch).into_iter().flatten().flatten();
    let notes = entries.filter(|it| it.file_name().to_string_lossy().starts_with("included-"));
    notes
        .filter_map(|it| Some(fs::read_to_string(it.path()).ok()?.into()))
        .collect()
}
