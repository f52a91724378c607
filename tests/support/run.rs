//! A finished command, with checks that show all of its output when they fail.

use std::fmt;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

/// The binary under test, set to start in `dir`.
pub fn caseharden(dir: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_caseharden"));
    command.current_dir(dir).env_remove("CLICOLOR_FORCE");
    // The settings of whoever runs the tests stay out of them.
    command.env(
        "XDG_CONFIG_HOME",
        std::path::absolute(dir.join("user")).unwrap(),
    );
    command
}

pub fn run(command: &mut Command) -> Run {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    Run {
        status: output.status.code(),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

/// The mutants of a `report.json`.
#[track_caller]
pub fn mutants(report: &Value) -> &[Value] {
    report["mutants"]["items"].as_array().unwrap()
}

pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{self}");
        self
    }

    /// Checks that standard output holds `text`.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} in {self}");
        self
    }

    /// Checks that standard error holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in {self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self}"))
    }
}

impl fmt::Display for Run {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "a run with status {:?}\n--- standard output\n{}\n--- standard error\n{}",
            self.status, self.stdout, self.stderr
        )
    }
}
