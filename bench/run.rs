//! One measured run of `caseharden mutate`.

use std::collections::BTreeMap;
use std::path::Path;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde::Deserialize;

use crate::floor::Reach;
use crate::measure::{self, Cost};
use crate::subject::{self, Setup, Subject, read_json};
use crate::verdicts::{Mutant, Mutants};

const PROJECT_FAILURE: i32 = 3;

/// For the comparisons that do not have to keep in step with PIT.
#[derive(Args)]
pub struct MutateArguments {
    /// One more argument for each run of `mutate`, as in `--mutate-arg=--operators=STRONGER`.
    #[arg(long = "mutate-arg", value_name = "ARG", allow_hyphen_values = true)]
    pub arguments: Vec<String>,
}

/// What the commands that draw at random on one project have in common.
#[derive(Args)]
pub struct SeededOptions {
    project: PathBuf,
    #[command(flatten)]
    setup: Setup,
    #[command(flatten)]
    pub mutate: MutateArguments,
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

impl SeededOptions {
    pub fn prepare(&self) -> Result<Subject> {
        self.setup.prepare(&self.project)
    }
}

pub struct Run {
    pub cost: Cost,
    pub mutants: Mutants,
    /// How many verdicts came from the cache.
    pub reused: usize,
    pub tests: Tests,
    pub phases: BTreeMap<String, f64>,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Tests {
    pub found: usize,
    pub ran: usize,
}

#[derive(Deserialize)]
struct Report {
    complete: bool,
    tests: Tests,
    mutants: ReportedMutants,
    timings: Timings,
    peak_memory_bytes: Option<u64>,
}

#[derive(Deserialize)]
struct ReportedMutants {
    reused: usize,
    items: Vec<Mutant>,
}

#[derive(Deserialize)]
struct Timings {
    phases: BTreeMap<String, f64>,
}

/// Runs `mutate` on one subject, always with the same arguments. Each run is named by its log.
pub struct Mutate<'a> {
    pub subject: &'a Subject,
    pub arguments: &'a [String],
}

impl Mutate<'_> {
    /// With nothing left of earlier runs but the project model.
    pub fn cold(&self, log: &str) -> Result<Run> {
        self.subject.forget_runs()?;
        self.without_cache(log)
    }

    pub fn without_cache(&self, log: &str) -> Result<Run> {
        let run = self.finish(self.command().arg("--no-cache"), log)?;
        ensure!(
            run.reused == 0,
            "a run with --no-cache reused {} verdicts",
            run.reused
        );
        Ok(run)
    }

    pub fn with_cache(&self, log: &str) -> Result<Run> {
        self.finish(&mut self.command(), log)
    }

    /// `None` if the project cannot be built or its suite cannot be run.
    pub fn with_cache_if_it_builds(&self, log: &str) -> Result<Option<Run>> {
        self.attempt(&mut self.command(), log)
    }

    /// Each of these mutants alone in a fresh JVM. The result holds them all.
    pub fn alone(&self, ids: &[&str], log: &str) -> Result<Mutants> {
        if ids.is_empty() {
            return Ok(Mutants::new());
        }
        // Such a run is not stored.
        let out = self.subject.work.join(log);
        let mut command = self.command();
        command.args(ids.iter().map(|id| format!("--mutant={id}")));
        let cost = self.subject.measure(command.arg("--out").arg(&out), log)?;
        let mutants = Run::read(&out.join("report.json"), cost)?.mutants;
        for id in ids {
            ensure!(
                mutants.contains_key(*id),
                "`mutate --mutant` did not report on {id}"
            );
        }
        Ok(mutants)
    }

    /// The floor of `run`, which must be the latest.
    pub fn floor_seconds(&self, run: &Run) -> Result<f64> {
        let reach: Reach = read_json(&self.subject.latest("reach.json"))?;
        reach.floor_seconds(&run.mutants, subject::cores())
    }

    fn command(&self) -> Command {
        let mut command = self.subject.caseharden("mutate");
        command.args(self.arguments);
        command
    }

    fn finish(&self, command: &mut Command, log: &str) -> Result<Run> {
        let failed = || {
            format!(
                "the project does not run: see {}",
                self.subject.log(log).display()
            )
        };
        self.attempt(command, log)?.with_context(failed)
    }

    fn attempt(&self, command: &mut Command, log: &str) -> Result<Option<Run>> {
        let log = self.subject.log(log);
        let (status, cost) = measure::run(command, &log)?;
        if status.code() == Some(PROJECT_FAILURE) {
            return Ok(None);
        }
        ensure!(
            status.success(),
            "`mutate` ended with {status}: see {}",
            log.display()
        );
        Run::read(&self.subject.latest("report.json"), cost).map(Some)
    }
}

impl Run {
    fn read(file: &Path, mut cost: Cost) -> Result<Self> {
        let report: Report = read_json(file)?;
        ensure!(
            report.complete,
            "the run was cut short: see {}",
            file.display()
        );
        // The samples may miss a late peak, and the report cannot know what writing it takes.
        let reported_megabytes = report.peak_memory_bytes.unwrap_or(0) >> 20;
        cost.own_megabytes = cost.own_megabytes.max(reported_megabytes);
        let mutants = report.mutants.items.into_iter();
        Ok(Self {
            cost,
            mutants: mutants.map(|it| (it.id.clone(), it)).collect(),
            reused: report.mutants.reused,
            tests: report.tests,
            phases: report.timings.phases,
        })
    }

    /// The time that it took to load the project, Maven included.
    pub fn project_seconds(&self) -> f64 {
        self.phases.get("project").copied().unwrap_or(0.0)
    }
}
