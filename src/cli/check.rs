//! `check`: judges the tests that a change adds or edits.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use clap::builder::PossibleValuesParser;

use super::check_summary;
use super::exit::Status;
use super::flags::Place;
use super::keeping::Clock;
use super::run_flags::duration;
use super::suite_flags::SuiteFlags;
use super::terminal::Terminal;
use super::workplace::Workplace;
use crate::failure::Failure;
use crate::mutants::{OperatorSet, SilenceRule};
use crate::patterns::Patterns;
use crate::pipeline::{self, Request, Scope, Settings};
use crate::report::{Finding, REPORT_FILE, Report};
use crate::store::{self, CHECK, NewRun, RunFile};

const NONE: &str = "none";

#[derive(Args)]
pub struct CheckFlags {
    /// Judge the tests that were added or changed since the merge base with this commit
    #[arg(long, value_name = "REF", help_heading = "Scope")]
    since: Option<String>,
    /// Judge these tests instead
    #[arg(long, value_name = "GLOB", help_heading = "Scope")]
    test: Vec<String>,
    /// Count only faults in this Class or Class#method
    #[arg(long, value_name = "GLOB", help_heading = "Scope")]
    class: Vec<String>,
    /// Count no faults in this Class or Class#method
    #[arg(long, value_name = "GLOB", help_heading = "Scope")]
    exclude_class: Vec<String>,
    /// Exit with 1 if one of these is found
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ',',
        help_heading = "Judging"
    )]
    #[arg(default_value = "does-not-build,fails,flaky,asserts-nothing,lost-kills")]
    #[arg(value_parser = PossibleValuesParser::new(Finding::ALL.map(Finding::name).into_iter().chain([NONE])))]
    fail_on: Vec<String>,
    /// Operators and groups, such as STRONGER, DESCARTES or -MATH [default: default-1]
    #[arg(long, value_name = "LIST", help_heading = "Judging")]
    #[arg(allow_hyphen_values = true)]
    operators: Vec<String>,
    /// Leave mutants out: "ID REASON" or "FILE:LINE [OPERATOR] REASON"
    #[arg(long, value_name = "RULE", help_heading = "Judging")]
    silence: Vec<String>,
    /// A cap on the whole command, such as 90s
    #[arg(long, value_name = "TIME", value_parser = duration, help_heading = "Budget")]
    time: Option<Duration>,
    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Budget")]
    seed: u64,
    /// Also write report.json to this folder
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    out: Option<PathBuf>,
    #[command(flatten)]
    pub suite: SuiteFlags,
}

impl CheckFlags {
    fn settings(&self, place: &Place) -> Result<Settings> {
        let suite = self.suite.settings(place)?;
        let rules = self.silence.iter().map(|text| SilenceRule::parse(text));
        Ok(Settings {
            scope: Scope {
                classes: Patterns::parse("--class", &self.class)?,
                tests: Patterns::parse("--test", &self.test)?,
                excluded_classes: Patterns::parse("--exclude-class", &self.exclude_class)?,
                ..suite.scope
            },
            operators: OperatorSet::parse(&self.operators)?,
            silence: rules.collect::<Result<_>>()?,
            since: self.since.clone(),
            time: self.time,
            seed: self.seed,
            ..suite
        })
    }

    fn fail_on(&self) -> Result<Vec<Finding>> {
        let is_named = |name: &str| self.fail_on.iter().any(|it| it == name);
        let findings = Vec::from_iter(Finding::ALL.into_iter().filter(|it| is_named(it.name())));
        if is_named(NONE) && !findings.is_empty() {
            return Err(Failure::usage(
                format!("--fail-on names both none and {}", findings[0].name()),
                "Give none alone, or leave it out.",
            ));
        }
        Ok(findings)
    }
}

pub fn run(flags: &CheckFlags, place: &Place, terminal: &Terminal) -> Result<Status> {
    let clock = Clock::start()?;
    let (settings, fail_on) = (flags.settings(place)?, flags.fail_on()?);
    let Workplace {
        root,
        store,
        stop,
        events,
    } = Workplace::open(&settings.project, settings.time, terminal)?;
    if let Some(out) = &flags.out {
        // A folder that cannot be made should not cost a whole run.
        store::write_files(out, &[])?;
    }

    let mut report = pipeline::check(Request {
        settings: &settings,
        root: &root,
        state_dir: store.dir(),
        stop: &stop,
        events: &events,
    })?;
    report.check.get_or_insert_default().fail_on = fail_on;
    report.settings = settings.recorded();
    clock.seal(&mut report, CHECK);

    let run = NewRun {
        command: CHECK.to_owned(),
        is_generator: false,
        started_at: report.run.started_at,
        proposal_ids: Vec::new(),
    };
    let mut folder = PathBuf::new();
    let kept = store.add_run(&run, |id| {
        (report.run.id, folder) = (id.to_string(), store.run_dir(id));
        files(&report)
    });
    if let Some(out) = &flags.out {
        store::write_files(out, &files(&report)?)?;
    }
    kept?;
    if terminal.wants_json() {
        terminal.print_json(&report)?;
    } else {
        terminal.print(&check_summary::of(
            &report,
            flags.out.as_ref().unwrap_or(&folder),
        ))?;
    }
    Ok(Status::after(&stop).with_bars(&report.bars))
}

fn files(report: &Report) -> Result<Vec<RunFile>> {
    Ok(vec![RunFile {
        name: REPORT_FILE,
        content: report.to_json()?,
    }])
}
