//! `--dry-run`: the scope of a run and a guess at its length. The suite runs, but no mutant does.

use std::collections::BTreeSet;

use anyhow::Result;

use super::Context;
use super::session::{Session, Timing, each_session};
use crate::report::{Ending, Estimate, Report};

/// Against running all its tests cold: most mutants fall to one of the first few, in a warm JVM.
const COST_OF_A_VERDICT: f64 = 0.01;
const RUNNER_SECONDS_PER_MUTANT: f64 = 0.005;
/// A generator's search and gate, spread over all reached mutants, as the gaps are not known yet.
const GENERATOR_RUNNER_SECONDS_PER_MUTANT: f64 = 0.04;
/// The gate starts fresh JVMs and the project's own build, each a part of a cold run of the suite.
const GATE_IN_SUITE_RUNS: f64 = 4.0;

pub fn dry_run(is_generator: bool, context: Context) -> Result<Report> {
    let mut estimate = Estimate::default();
    let add = |session: &mut Session, _: &mut Report| {
        let targets = session.targets.open.iter();
        let classes: BTreeSet<_> = targets
            .map(|no| &session.targets.catalog.get(*no).class)
            .collect();
        estimate.classes += classes.len();
        estimate.starting_tests += session.starting_tests().len();
        estimate.seconds += likely_seconds(session, is_generator);
        Ok(())
    };
    let mut report = Report {
        stop_reason: Ending::DryRun,
        ..Report::default()
    };
    each_session(context, Timing::FirstCome, &mut report, add)?;
    let cap = context
        .settings
        .time
        .map_or(f64::MAX, |time| time.as_secs_f64());
    estimate.seconds = estimate.seconds.min(cap).ceil();
    report.estimate = Some(estimate);
    Ok(report)
}

fn likely_seconds(session: &Session, is_generator: bool) -> f64 {
    let suite = session.suite_time.as_secs_f64();
    let runners = session.lab.runners() as f64;
    let covering = |no: &_| session.baseline.covering(*no).len();
    let reached = session
        .targets
        .open
        .iter()
        .filter(|no| covering(no) > 0)
        .count() as f64;
    let pairs = session.targets.open.iter().map(covering).sum::<usize>() as f64;
    let per_test = suite / session.baseline.tests().len().max(1) as f64;

    let verdicts =
        pairs * COST_OF_A_VERDICT * per_test + reached * RUNNER_SECONDS_PER_MUTANT / runners;
    let generating = match is_generator {
        true => {
            reached * GENERATOR_RUNNER_SECONDS_PER_MUTANT / runners + suite * GATE_IN_SUITE_RUNS
        }
        false => 0.0,
    };
    suite + verdicts + generating
}
