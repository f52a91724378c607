//! The flags that say which tests make up the suite and how they are run. `doctor` takes them too.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::{Args, value_parser};

use super::flags::{Place, ProjectFlags};
use super::run_flags::duration;
use super::user_configuration::UserConfiguration;
use crate::gate::{Selector, Writing};
use crate::generators::amplify::Amplifying;
use crate::generators::search::Generating;
use crate::jvm::{Allowance, Allowances};
use crate::mutants::OperatorSet;
use crate::patterns::Patterns;
use crate::pipeline::{Asking, Comparing, RunnerKind, Scope, Settings};
use crate::pipeline::{Generators, Recording};
use crate::report::Decisions;

const MAX_JOBS: i64 = 1024;

#[derive(Args)]
pub struct SuiteFlags {
    /// Only this module, by name or folder
    #[arg(long, value_name = "NAME", help_heading = "Scope")]
    module: Vec<String>,
    /// Count only these tests as the suite
    #[arg(long, value_name = "GLOB", help_heading = "Scope")]
    baseline_test: Vec<String>,
    /// Never run these tests
    #[arg(long, value_name = "GLOB", help_heading = "Scope")]
    exclude_test: Vec<String>,
    /// Never run tests with this JUnit tag or category
    #[arg(long, value_name = "TAG", help_heading = "Scope")]
    exclude_tag: Vec<String>,
    /// Let tests and mutants do more: write:PATH, exec or net:HOST[:PORT]
    #[arg(long, value_name = "WHAT", value_parser = allowance, help_heading = "Judging")]
    allow: Vec<Allowance>,
    /// How many JVMs run tests at once [default: the cores, as far as memory allows]
    #[arg(long, value_name = "N", help_heading = "Budget")]
    #[arg(value_parser = value_parser!(u16).range(1..=MAX_JOBS))]
    jobs: Option<u16>,
    /// How long one test may take [default: from its time in the suite]
    #[arg(long, value_name = "TIME", value_parser = duration, help_heading = "Budget")]
    test_timeout: Option<Duration>,
    /// Neither use nor store verdicts
    #[arg(long, help_heading = "Budget")]
    no_cache: bool,
    /// Where verdicts are stored [default: .caseharden]
    #[arg(long, value_name = "DIR", help_heading = "Budget")]
    cache_dir: Option<PathBuf>,
    #[command(flatten)]
    pub project: ProjectFlags,
}

impl SuiteFlags {
    /// Those of a run that aims at all the code, and writes no test.
    pub fn settings(&self, place: &Place) -> Result<Settings> {
        Ok(Settings {
            project: self.project.settings(place),
            scope: Scope {
                modules: self.module.clone(),
                baseline_tests: Patterns::parse("--baseline-test", &self.baseline_test)?,
                excluded_tests: Patterns::parse("--exclude-test", &self.exclude_test)?,
                excluded_tags: self.exclude_tag.clone(),
                ..Scope::default()
            },
            operators: OperatorSet::parse(&[])?,
            silence: Vec::new(),
            since: None,
            baseline_report: None,
            min_score: None,
            max_survivors: None,
            allow: with_the_users_own(&self.allow)?,
            runner: RunnerKind::default(),
            no_cache: self.no_cache,
            cache_dir: self
                .cache_dir
                .as_ref()
                .map(std::path::absolute)
                .transpose()?,
            time: None,
            jobs: self.jobs.map(usize::from),
            seed: 0,
            test_timeout: self.test_timeout,
            effort: None,
            max_proposals: None,
            delta: 0.0,
            assert_paths: false,
            build_check: false,
            selector: Selector::default(),
            generators: Generators::default(),
            amplifying: Amplifying::default(),
            generating: Generating::default(),
            api: None,
            writing: Writing::default(),
            recording: Recording::default(),
            counts_lines: false,
            asking: Asking::default(),
            comparing: Comparing::default(),
            decisions: Decisions::default(),
        })
    }
}

fn allowance(text: &str) -> Result<Allowance, &'static str> {
    Allowance::parse(text, std::env::current_dir().ok().as_deref())
}

fn with_the_users_own(given: &[Allowance]) -> Result<Allowances> {
    let standing = UserConfiguration::read()?.allow.into_iter().map(|it| it.0);
    Ok(standing.chain(given.iter().cloned()).collect())
}
