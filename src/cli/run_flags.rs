//! The flags of the commands that run the suite, and the settings that they resolve to.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::Args;

use super::amplify_flags::AmplifyFlags;
use super::flags::Place;
use super::shard_flag::ShardChoice;
use super::suite_flags::SuiteFlags;
use super::user_configuration::UserConfiguration;
use crate::gate::{Comments, Selector, Writing};
use crate::mutants::{OperatorSet, SilenceRule};
use crate::patterns::Patterns;
use crate::pipeline::{Comparing, RunnerKind, Scope, Settings, with_listed_tests};
use crate::project::FormatCommand;
use crate::syntax::Placement;

const GENERATOR_TIME: Duration = Duration::from_secs(15 * 60);
const MAX_DURATION: Duration = Duration::from_secs(30 * 24 * 60 * 60);

#[derive(Args)]
#[command(next_help_heading = "Scope")]
struct ScopeFlags {
    /// Aim only at this Class or Class#method
    #[arg(long, value_name = "GLOB")]
    class: Vec<String>,
    /// Start only from these tests, and aim at what they reach; the whole suite still judges
    #[arg(long, value_name = "GLOB")]
    test: Vec<String>,
    /// As --test, for the tests in a file with lines such as com.shop.CartTest;adds;removes
    #[arg(long, value_name = "FILE")]
    tests_from: Vec<PathBuf>,
    /// Do not aim at this Class or Class#method
    #[arg(long, value_name = "GLOB")]
    exclude_class: Vec<String>,
    /// Aim only at what has changed since the merge base with this commit
    #[arg(long, value_name = "REF")]
    since: Option<String>,
}

/// The flags of every command that runs the suite.
#[derive(Args)]
pub struct RunFlags {
    #[command(flatten)]
    scope: ScopeFlags,
    /// Operators and groups, such as STRONGER, DESCARTES or -MATH [default: default-1]
    #[arg(long, value_name = "LIST", help_heading = "Judging")]
    #[arg(allow_hyphen_values = true)]
    operators: Vec<String>,
    /// Leave mutants out of the run and the score: "ID REASON" or "FILE:LINE [OPERATOR] REASON"
    #[arg(long, value_name = "RULE", help_heading = "Judging")]
    silence: Vec<String>,
    /// Take verdicts from PIT's mutations.xml or mutations.csv, and judge only the rest
    #[arg(long, value_name = "FILE", help_heading = "Judging")]
    baseline_report: Option<PathBuf>,
    /// What runs the tests [default: warm]
    #[arg(long, value_enum, value_name = "KIND", help_heading = "Judging")]
    runner: Option<RunnerKind>,
    /// A cap on the whole command, such as 90s [default: 15m for generators]
    #[arg(long, value_name = "TIME", value_parser = duration, help_heading = "Budget")]
    time: Option<Duration>,
    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Budget")]
    seed: u64,
    /// Do only this part of the work, for `merge-shards` to join; auto asks the scheduler
    #[arg(long, value_name = "K/N|auto", value_parser = ShardChoice::parse, help_heading = "Budget")]
    shard: Option<ShardChoice>,
    /// Run the suite, print the scope and an estimate, and stop
    #[arg(long, help_heading = "Budget")]
    pub dry_run: bool,
    /// Also write the run's files to this folder
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub suite: SuiteFlags,
}

impl RunFlags {
    pub fn settings(&self, place: &Place) -> Result<Settings> {
        let (scope, suite) = (&self.scope, self.suite.settings(place)?);
        let rules = self.silence.iter().map(|text| SilenceRule::parse(text));
        Ok(Settings {
            scope: Scope {
                classes: Patterns::parse("--class", &scope.class)?,
                tests: with_listed_tests(
                    Patterns::parse("--test", &scope.test)?,
                    &scope.tests_from,
                )?,
                test_lists: scope.tests_from.clone(),
                excluded_classes: Patterns::parse("--exclude-class", &scope.exclude_class)?,
                shard: self.shard.map(ShardChoice::resolve).transpose()?,
                ..suite.scope
            },
            operators: OperatorSet::parse(&self.operators)?,
            silence: rules.collect::<Result<_>>()?,
            since: scope.since.clone(),
            baseline_report: self.baseline_report.clone(),
            runner: self.runner.unwrap_or_default(),
            time: self.time,
            seed: self.seed,
            comparing: Comparing {
                only_list: self.dry_run,
                ..Comparing::default()
            },
            ..suite
        })
    }
}

#[derive(Args)]
pub struct MutateFlags {
    #[command(flatten)]
    pub run: RunFlags,
    /// Run this mutant alone in a fresh JVM, and compare its verdict with the last run's
    #[arg(long, value_name = "ID", value_parser = mutant_id, help_heading = "Scope")]
    #[arg(conflicts_with_all = ["module", "class", "test", "dry_run", "min_score", "max_survivors"])]
    #[arg(conflicts_with_all = ["tests_from", "since", "baseline_report", "shard"])]
    mutant: Vec<String>,
    /// List the mutants in scope, and run nothing
    #[arg(long, help_heading = "Scope")]
    #[arg(conflicts_with_all = ["mutant", "test", "tests_from", "dry_run", "out"])]
    #[arg(conflicts_with_all = ["min_score", "max_survivors"])]
    pub list: bool,
    /// Exit with 1 if the score is below this percentage
    #[arg(long, value_name = "0..100", value_parser = percentage, help_heading = "Judging")]
    min_score: Option<f64>,
    /// Exit with 1 if more mutants than this survive or are uncovered
    #[arg(long, value_name = "N", help_heading = "Judging")]
    max_survivors: Option<usize>,
}

impl MutateFlags {
    pub fn settings(&self, place: &Place) -> Result<Settings> {
        let mut settings = self.run.settings(place)?;
        settings.scope.mutants.clone_from(&self.mutant);
        Ok(Settings {
            min_score: self.min_score,
            max_survivors: self.max_survivors,
            ..settings
        })
    }
}

#[derive(Args)]
pub struct GeneratorFlags {
    #[command(flatten)]
    pub run: RunFlags,
    /// Trials per gap; 0 only adds assertions [default: until progress stops]
    #[arg(long, value_name = "N", help_heading = "Budget")]
    effort: Option<u32>,
    /// How many proposals to deliver, best first
    #[arg(
        long,
        value_name = "N|all",
        default_value = "25",
        help_heading = "Budget"
    )]
    #[arg(value_parser = limit)]
    max_proposals: Limit,
    /// The tolerance of assertions on floating-point values
    #[arg(
        long,
        value_name = "X",
        default_value = "1e-9",
        help_heading = "Writing"
    )]
    #[arg(value_parser = tolerance)]
    delta: f64,
    /// Allow assertions on file paths, which often differ between machines
    #[arg(long, help_heading = "Writing")]
    assert_paths: bool,
    /// Where new tests go
    #[arg(
        long,
        value_name = "WHERE",
        default_value = "beside",
        help_heading = "Writing"
    )]
    placement: Placement,
    /// What a comment above each new test says
    #[arg(
        long,
        value_name = "WHAT",
        default_value = "none",
        help_heading = "Writing"
    )]
    comments: Comments,
    /// A program that formats in place the files named after it [default: the build's formatter]
    #[arg(long, value_name = "COMMAND", help_heading = "Writing")]
    format_command: Option<String>,
    /// Write the proposals into the test sources
    #[arg(long, help_heading = "Writing", conflicts_with = "shard")]
    pub apply: bool,
    /// Skip the closing run of the project's own build
    #[arg(long, help_heading = "Writing")]
    no_build_check: bool,
    /// What a test must add to be kept [default: kills; for system tests, coverage]
    #[arg(long, value_name = "RULE", help_heading = "Judging")]
    pub selector: Option<Selector>,
    #[command(flatten)]
    amplify: AmplifyFlags,
}

impl GeneratorFlags {
    pub fn settings(&self, place: &Place) -> Result<Settings> {
        let format_command =
            (self.format_command.clone()).or(UserConfiguration::read()?.format_command);
        let format_command = format_command.filter(|line| !line.trim().is_empty());
        let mut settings = self.run.settings(place)?;
        (settings.scope.shard.iter_mut()).for_each(|it| it.searches = true);
        Ok(Settings {
            time: Some(self.run.time.unwrap_or(GENERATOR_TIME)),
            effort: self.effort,
            max_proposals: self.max_proposals.0,
            delta: self.delta,
            assert_paths: self.assert_paths,
            build_check: !self.no_build_check,
            selector: self.selector.unwrap_or_default(),
            amplifying: self.amplify.settings()?,
            writing: Writing {
                placement: self.placement,
                comments: self.comments,
                format_command: format_command
                    .as_deref()
                    .map(FormatCommand::parse)
                    .transpose()?,
            },
            ..settings
        })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Limit(pub Option<usize>);

pub(super) fn limit(text: &str) -> Result<Limit, &'static str> {
    match text.parse() {
        Ok(number) if number > 0 => Ok(Limit(Some(number))),
        _ if text == "all" => Ok(Limit(None)),
        _ => Err("give a number from 1, or all"),
    }
}

pub(super) fn duration(text: &str) -> Result<Duration, &'static str> {
    match humantime::parse_duration(text) {
        Ok(time) if !time.is_zero() && time <= MAX_DURATION => Ok(time),
        Ok(_) => Err("give a time above zero and of at most 30 days"),
        Err(_) => Err("give a time with its unit, such as 500ms, 90s, 15m or 1h30m"),
    }
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    let delta = text.parse().ok();
    delta
        .filter(|delta: &f64| delta.is_finite() && delta.is_sign_positive())
        .ok_or("give a number from 0, such as 1e-6")
}

pub(super) fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    match number {
        // Coverage tools take ratios, and as a percentage one would let nearly any score pass.
        Some(number) if number > 0.0 && number < 1.0 && !text.ends_with('%') => {
            Err("give a percentage, such as 80 for 0.8; if you mean under 1%, end it with %")
        }
        Some(number) if (0.0..=100.0).contains(&number) => Ok(number),
        _ => Err("give a percentage from 0 to 100"),
    }
}

fn mutant_id(text: &str) -> Result<String, &'static str> {
    match !text.is_empty() && text.bytes().all(|it| it.is_ascii_alphanumeric()) {
        true => Ok(text.to_ascii_lowercase()),
        false => Err("give a mutant's id, or its first characters"),
    }
}
