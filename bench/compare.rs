//! Runs `compare` on commits of a repository's history, each with only its parent's tests.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::Value;

use crate::measure;
use crate::subject::{STATE, read_json};

const LONGEST_VALUE: usize = 55;

#[derive(Args)]
pub struct Options {
    /// A git repository with a Maven project at its top. It is cloned, and never changed.
    repository: PathBuf,
    /// Each is compared with its first parent.
    #[arg(required = true)]
    commits: Vec<String>,
    /// Gets the clone, and a log and a folder of results for each commit.
    #[arg(long, value_name = "DIR")]
    work: PathBuf,
    /// The binary to measure, in place of the one that Cargo built with this benchmark.
    #[arg(long, value_name = "FILE", default_value = env!("CARGO_BIN_EXE_caseharden"), hide_default_value = true)]
    caseharden: PathBuf,
    /// The files that are taken from the parent, as a pathspec of git's.
    #[arg(long, value_name = "PATHSPEC", default_value = ":(glob)**/src/test/**")]
    tests: String,
    /// One more argument for each run of `compare`, as in `--compare-arg=--no-build-check`.
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    compare_arg: Vec<String>,
}

pub fn compare(options: &Options) -> Result<()> {
    fs::create_dir_all(&options.work)?;
    let work = dunce::canonicalize(&options.work)?;
    let binary = dunce::canonicalize(&options.caseharden).context("cannot find the binary")?;
    let clone = work.join("clone");
    if !clone.exists() {
        let repository =
            dunce::canonicalize(&options.repository).context("cannot find the repository")?;
        git(
            &work,
            &[
                "clone",
                "--quiet",
                "--",
                &repository.to_string_lossy(),
                "clone",
            ],
        )?;
    }

    println!(
        "| Commit | Changes | Tests that run them | Old tests that differ | New, passing here | New, failing here | Seconds | First new test: here, and in the parent |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    for commit in &options.commits {
        let id = git(
            &clone,
            &[
                "rev-parse",
                "--verify",
                "--short",
                "--end-of-options",
                commit,
            ],
        )?;
        let parent = format!("{id}^");
        git(&clone, &["checkout", "--quiet", "--force", "--detach", &id])?;
        git(&clone, &["clean", "--quiet", "-fdx", "--exclude", STATE])?;
        git(
            &clone,
            &[
                "restore",
                "--source",
                &parent,
                "--staged",
                "--worktree",
                "--",
                &options.tests,
            ],
        )?;

        let (out, log) = (work.join(&id), work.join(format!("{id}.log")));
        let mut command = Command::new(&binary);
        command
            .current_dir(&clone)
            .args(["compare", "-v", "--since", &parent]);
        command.arg("--out").arg(&out).args(&options.compare_arg);
        let (status, cost) = measure::run(&mut command, &log)?;
        match status.success() {
            true => println!(
                "{}",
                row(&id, &read_json(&out.join("report.json"))?, cost.seconds)
            ),
            false => println!(
                "| {id} | | | | | | {:.0} | {status}: see {} |",
                cost.seconds,
                log.display()
            ),
        }
    }
    Ok(())
}

fn row(id: &str, report: &Value, seconds: f64) -> String {
    let comparison = &report["comparison"];
    let length = |list: &Value| list.as_array().map_or(0, Vec::len);
    let classes = comparison["tests"].as_object().into_iter().flatten();
    let counts = [
        length(&comparison["changes"]),
        classes.map(|(_, methods)| length(methods)).sum(),
        length(&comparison["existing"]),
        length(&report["proposals"]),
        length(&comparison["failing_here"]),
    ];
    let first = report["proposals"]
        .get(0)
        .or(comparison["failing_here"].get(0));
    let example = first.map_or_else(String::new, |test| {
        let part = |name| {
            let text = test["difference"][name].as_str().unwrap_or_default();
            format!("`{text:.*}`", LONGEST_VALUE).replace('|', "\\|")
        };
        format!("{}: {}, {}", part("observed"), part("here"), part("there"))
    });
    let note = if report["complete"] == true {
        ""
    } else {
        " (cut short)"
    };
    let counts = counts.map(|it| it.to_string()).join(" | ");
    format!("| {id} | {counts} | {seconds:.0}{note} | {example} |")
}

fn git(folder: &Path, words: &[&str]) -> Result<String> {
    let output = Command::new("git").args(words).current_dir(folder).output();
    let output = output.context("cannot start git")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "git {} failed: {}",
        words.join(" "),
        complaint.trim()
    );
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
