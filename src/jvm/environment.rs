//! The environment variables that a worker gets.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::jars;
use crate::platform;

/// What ordinary code needs in order to behave as it does under the build. A list of what to keep
/// is safer than one of what to drop: credentials go by any name.
const INHERITED: [&str; 22] = [
    "CI",
    "COMSPEC",
    "DYLD_LIBRARY_PATH",
    "HOME",
    "HOSTNAME",
    "JAVA_HOME",
    "LANG",
    "LANGUAGE",
    "LD_LIBRARY_PATH",
    "LOGNAME",
    "OS",
    "PATH",
    "PATHEXT",
    "SHELL",
    "SYSTEMDRIVE",
    "SYSTEMROOT",
    "TERM",
    "TZ",
    "USER",
    "USERNAME",
    "USERPROFILE",
    "WINDIR",
];

pub fn inherited_variables() -> impl Iterator<Item = (OsString, OsString)> {
    env::vars_os().filter(|(name, _)| is_inherited(name))
}

pub fn drop_credentials(command: &mut Command, temp_dir: &Path) {
    command
        .env_clear()
        .envs(inherited_variables())
        .envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, temp_dir)));
}

/// The variables that give a JVM which a runner's code starts the classes of the runner's variant.
pub fn for_offspring(state_dir: &Path) -> Result<[(String, String); 2]> {
    let (runtime, agent) = (
        jars::runtime_jar(state_dir)?,
        jars::offspring_jar(state_dir)?,
    );
    let options = format!(
        "-XX:TieredStopAtLevel=1 \"-Xbootclasspath/a:{}\" \"-javaagent:{}\"",
        runtime.display(),
        agent.display()
    );
    Ok([
        ("JAVA_TOOL_OPTIONS".to_owned(), options),
        ("CASEHARDEN_OFFSPRING".to_owned(), "1".to_owned()),
    ])
}

/// In the C locale Java can open only paths that are ASCII.
pub fn allow_accented_paths(command: &mut Command, paths: &[PathBuf]) {
    let is_accented = |path: &PathBuf| !path.as_os_str().is_ascii();
    if (paths.iter().any(is_accented) || is_accented(&env::temp_dir()))
        && platform::locale_is_ascii()
    {
        command.env("LC_ALL", "C.UTF-8");
    }
}

fn is_inherited(name: &OsStr) -> bool {
    name.to_str().is_some_and(|name| {
        name.starts_with("LC_") || INHERITED.iter().any(|it| it.eq_ignore_ascii_case(name))
    })
}
