//! `mutate`: the suite's verdict on every mutant in scope, on a few alone, or just their list.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use anyhow::Result;

use super::session::{Session, Timing, each_session};
use super::targets::Chooser;
use super::turns::turns;
use super::{Context, RunnerKind, build_runner, named, record};
use crate::events::Event;
use crate::report::{Ending, Report};

pub fn mutate(context: Context) -> Result<Report> {
    match context.settings.scope.mutants.is_empty() {
        true if context.settings.runner == RunnerKind::Build => {
            build_runner::require_a_build(context)?;
            build_runner::complete_score(context, judge(context))
        }
        true => judge(context),
        false => judge(Context {
            settings: &named::narrowed_settings(context)?,
            ..context
        }),
    }
}

fn judge(context: Context) -> Result<Report> {
    let Context { stop, events, .. } = context;
    let judge = |session: &mut Session, report: &mut Report| {
        let open = &session.targets.open;
        let total = open.len() as u64;
        events.phase(match total {
            1 => "Judging 1 mutant".to_owned(),
            _ => format!("Judging {total} mutants"),
        });
        events.emit(Event::Progress { done: 0, total });
        let started = Instant::now();
        let judged = AtomicU64::new(0);
        let on_verdict = || {
            let done = judged.fetch_add(1, Ordering::Relaxed) + 1;
            events.emit(Event::Progress { done, total });
        };
        let baseline = &mut session.baseline;
        match context.settings.scope.mutants.is_empty() {
            true => baseline.judge(&session.lab, open, stop, &on_verdict)?,
            false => baseline.judge_alone(&session.lab, open, stop, &on_verdict)?,
        }
        report.timings.add("verdicts", started.elapsed());
        Ok(())
    };
    let mut report = Report::default();
    each_session(context, Timing::FirstCome, &mut report, judge)?;
    Ok(report)
}

/// The mutants in scope, with no test run.
pub fn list_mutants(context: Context) -> Result<Report> {
    let project = context.project;
    let mut turns = turns(context)?;
    turns.retain(|turn| turn.is_aimed_at);
    let modules = Vec::from_iter(turns.iter().map(|turn| turn.module));
    let mut chooser = Chooser::new(context);
    let mut report = Report {
        stop_reason: Ending::DryRun,
        ..Report::default()
    };
    for (index, turn) in turns.iter().enumerate() {
        let mut targets = chooser.choose(turn, &modules[index + 1..])?;
        if targets.keep_changed(None) {
            context.events.warn(format!(
                "tests of {} have changed; a run will add the mutants that they reach",
                turn.module.name
            ));
        }
        record::without_verdicts(&targets, &project.root, &mut report);
    }
    chooser.warn_of_unmatched_rules();
    Ok(report)
}
