//! Measures caseharden beside PIT on any single-module Maven project. See `docs/benchmarks.md`.

mod amplify;
mod measure;
mod pit;
mod subject;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};

use crate::subject::Subject;

#[derive(Parser)]
struct Arguments {
    comparison: Comparison,
    /// The project's folder. It is copied, and never changed.
    project: PathBuf,
    /// Where the copy, the logs and PIT's reports go.
    #[arg(long)]
    work: PathBuf,
    /// Only build the copy and download what both tools need, so that a later run needs no network.
    #[arg(long)]
    prepare: bool,
    /// Keep PIT's score and time from an earlier run in the same folder.
    #[arg(long)]
    reuse_pit: bool,
    /// Cargo passes this to every benchmark.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Comparison {
    /// `amplify` against the time that PIT takes to score the suite, with PIT as referee of its kills.
    Amplify,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let subject = Subject::prepare(&arguments.project, &arguments.work)?;
    let pit = pit::Pit::resolve(&subject)?;
    if arguments.prepare {
        return Ok(());
    }
    let score = pit.score(&subject, arguments.reuse_pit)?;
    match arguments.comparison {
        Comparison::Amplify => amplify::compare(&subject, &pit, &score),
    }
}
