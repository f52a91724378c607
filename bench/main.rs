//! Measures caseharden on any Maven project, beside PIT and against itself. See
//! `docs/benchmarks.md`.

mod agreement;
mod alone;
mod amplify;
mod api;
mod check;
mod compare;
mod counters;
mod edits;
mod evosuite;
mod figures;
mod floor;
mod generate;
mod jacoco;
mod jacoco_report;
mod mapping;
mod measure;
mod memory;
mod mutate;
mod pit;
mod process_tree;
mod proposals;
mod recall;
mod run;
mod scaling;
mod steady;
mod subject;
mod verdicts;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::subject::Setup;

#[derive(Parser)]
struct Arguments {
    #[command(subcommand)]
    comparison: Comparison,
    /// Cargo passes this to every benchmark.
    #[arg(long, hide = true, global = true)]
    bench: bool,
}

#[derive(Subcommand)]
enum Comparison {
    /// `amplify` against the time that PIT takes to score the suite, with PIT as referee of its kills.
    Amplify(amplify::Options),
    /// As `amplify`, for `improve` with no model.
    Improve(amplify::Options),
    /// `generate` on one core with the project's tests removed, measured by JaCoCo and PIT.
    Generate(generate::Options),
    /// `generate` against EvoSuite: the branch coverage of single classes, counted by JaCoCo.
    Evosuite(evosuite::Options),
    /// `api` against Schemathesis, and `improve --api`, on a Spring Boot project with its tests removed.
    Api(api::Options),
    /// Resident memory in each minute of one long search.
    Memory(memory::Options),
    /// `mutate` against PIT: time, memory, the floor, and every disagreement.
    Mutate(mutate::Options),
    /// `check` on a change that adds ten tests, against the time of `mvn test`.
    Check(check::Options),
    /// Verdicts with the cache against those without, after each of some random edits.
    Edits(edits::Options),
    /// Time and memory against the work, on growing shares of the classes.
    Scaling(scaling::Options),
    /// The verdicts of an ordinary run against those of each mutant alone in a fresh JVM.
    Alone(alone::Options),
    /// The differences that `compare` finds in commits of a repository, with only their parents' tests.
    Compare(compare::Options),
    /// A run's proposals, many times over in shuffled order, on other JDKs and in other zones and locales.
    Steady(steady::Options),
    /// Every coverage counter against JaCoCo's own report, for single and merged files.
    Counters(counters::Options),
    /// The share of the methods that the tests ran which the map can reach.
    Recall(recall::Options),
    /// `map` against `unzip -tq` on the same jars, and the time of a query.
    Mapping(mapping::Options),
    /// Only build the copies and download what both tools need, so that later runs need no network.
    Prepare {
        #[arg(required = true)]
        projects: Vec<PathBuf>,
        #[command(flatten)]
        setup: Setup,
    },
}

fn main() -> ExitCode {
    match compare(Arguments::parse().comparison) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn compare(comparison: Comparison) -> Result<()> {
    match comparison {
        Comparison::Amplify(options) => amplify::compare(&options, "amplify"),
        Comparison::Improve(options) => amplify::compare(&options, "improve"),
        Comparison::Generate(options) => generate::compare(&options),
        Comparison::Evosuite(options) => evosuite::compare(&options),
        Comparison::Api(options) => api::compare(&options),
        Comparison::Memory(options) => memory::compare(&options),
        Comparison::Mutate(options) => mutate::compare(&options),
        Comparison::Check(options) => check::compare(&options),
        Comparison::Edits(options) => edits::compare(&options),
        Comparison::Scaling(options) => scaling::compare(&options),
        Comparison::Alone(options) => alone::compare(&options),
        Comparison::Compare(options) => compare::compare(&options),
        Comparison::Steady(options) => steady::compare(&options),
        Comparison::Counters(options) => counters::compare(&options),
        Comparison::Recall(options) => recall::compare(&options),
        Comparison::Mapping(options) => mapping::compare(&options),
        Comparison::Prepare { projects, setup } => projects.iter().try_for_each(|project| {
            let subject = setup.prepare(project)?;
            jacoco::Jacoco::resolve(&subject)?;
            pit::Pit::resolve(&subject).map(drop)
        }),
    }
}
