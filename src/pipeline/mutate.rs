//! `mutate`: the suite's verdict on every mutant in scope.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use anyhow::Result;

use super::Settings;
use super::session::{Session, each_session};
use crate::events::{Event, Events};
use crate::project::Project;
use crate::report::Report;
use crate::stop::Stop;

pub fn mutate(
    settings: &Settings,
    project: &Project,
    state_dir: &Path,
    stop: &Stop,
    events: &Events,
) -> Result<Report> {
    let judge = |session: &mut Session, report: &mut Report| {
        let total = session.targets.len() as u64;
        events.phase(format!("Judging {total} mutants"));
        events.emit(Event::Progress { done: 0, total });
        let started = Instant::now();
        let judged = AtomicU64::new(0);
        let on_verdict = || {
            let done = judged.fetch_add(1, Ordering::Relaxed) + 1;
            events.emit(Event::Progress { done, total });
        };
        let baseline = &mut session.baseline;
        baseline.judge(&session.lab, &session.targets, stop, &on_verdict)?;
        report.timings.add("verdicts", started.elapsed());
        Ok(())
    };
    let mut report = Report::default();
    each_session(
        settings,
        project,
        state_dir,
        stop,
        events,
        &mut report,
        judge,
    )?;
    Ok(report)
}
