//! What the latest run of a generator proposes and claims.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Result, ensure};
use clap::Args;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::figures::Spread;
use crate::subject::{Subject, outermost, read_json};
use crate::verdicts::{Identity, Mutant};

#[derive(Args)]
pub struct RunArguments {
    /// One more argument for the run that is measured, as in `--run-arg=--seed=1`.
    #[arg(long = "run-arg", value_name = "ARG", allow_hyphen_values = true)]
    pub arguments: Vec<String>,
}

#[derive(Deserialize)]
pub struct Report {
    complete: bool,
    stop_reason: String,
    pub proposals: Vec<Proposal>,
    dropped: Vec<IgnoredAny>,
    pub mutants: ReportedMutants,
}

#[derive(Deserialize)]
pub struct ReportedMutants {
    pub items: Vec<Mutant>,
}

#[derive(Deserialize)]
pub struct Proposal {
    pub addition: Addition,
    kills: Vec<String>,
}

#[derive(Deserialize)]
pub struct Addition {
    host: String,
    pub name: String,
    text: String,
}

impl Report {
    pub fn latest(subject: &Subject) -> Result<Self> {
        read_json(&subject.latest("report.json"))
    }

    /// Fails if there is no proposal.
    pub fn describe(&self) -> Result<()> {
        if !self.complete {
            println!("The run was cut short   {}", self.stop_reason);
        }
        println!(
            "Proposals               {}, and {} dropped late",
            self.proposals.len(),
            self.dropped.len()
        );
        ensure!(!self.proposals.is_empty(), "there is no patch to check");
        let median = |count: fn(&str) -> usize| {
            let texts = self.proposals.iter().map(|it| &it.addition.text);
            Spread::of(texts.map(|it| count(it) as f64)).median
        };
        println!(
            "The median proposal     {} statements, {} of them assertions",
            median(|it| statements(it).count()),
            median(assertions)
        );
        Ok(())
    }

    /// The top-level classes that receive the proposals.
    pub fn hosts(&self) -> impl Iterator<Item = &str> {
        self.proposals.iter().map(|it| outermost(&it.addition.host))
    }

    /// The mutants that the proposals are said to kill.
    pub fn claimed(&self) -> Vec<Identity> {
        let ids = BTreeSet::from_iter(self.proposals.iter().flat_map(|it| &it.kills));
        let claimed = self.mutants.items.iter().filter(|it| ids.contains(&it.id));
        claimed.map(Mutant::identity).collect()
    }
}

/// Fails unless the patch only adds lines.
pub fn apply(subject: &Subject) -> Result<()> {
    let patch = fs::read(subject.latest("tests.patch"))?;
    let removes = |line: &[u8]| line.starts_with(b"-") && !line.starts_with(b"--- ");
    ensure!(
        !patch.split(|it| *it == b'\n').any(removes),
        "the patch removes lines"
    );
    git_apply(subject, &[])
}

/// The compiled tests stay.
pub fn take_back(subject: &Subject) -> Result<()> {
    git_apply(subject, &["--reverse"])
}

fn git_apply(subject: &Subject, flags: &[&str]) -> Result<()> {
    let mut git = subject.command("git");
    // Inside a repository that is not the project's own, git would skip every file.
    git.env("GIT_CEILING_DIRECTORIES", &subject.work);
    let patch = subject.latest("tests.patch");
    git.arg("apply").args(flags).arg(patch);
    subject.measure(&mut git, "apply").map(drop)
}

/// The printer ends each statement, and nothing else, with a semicolon and a line end.
fn statements(test: &str) -> impl Iterator<Item = &str> {
    test.split_inclusive(";\n").filter(|it| it.ends_with(";\n"))
}

fn assertions(test: &str) -> usize {
    let checks = |it: &&str| {
        ["assert", "verify", "fail("]
            .iter()
            .any(|word| it.contains(word))
    };
    statements(test).filter(checks).count()
}
