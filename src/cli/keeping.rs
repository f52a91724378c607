//! Finishes a run's report, and writes its files to the store and to `--out`.

use std::path::Path;
use std::time::{Instant, SystemTime};

use anyhow::Result;

use crate::events::Events;
use crate::platform;
use crate::report::{
    Changes, Dropped, Offer, PATCH_FILE, PIT_XML_FILE, REACH_FILE, REFACTORING_FILE, REPORT_FILE,
    Report, Run, SCHEMA_VERSION, TESTS_OF_CHANGE_FILE,
};
use crate::store::{self, NewRun, RunFile, Store};

pub struct Clock {
    started: Instant,
    /// Seconds since 1970.
    started_at: u64,
}

impl Clock {
    pub fn start() -> Result<Self> {
        Ok(Self {
            started: Instant::now(),
            started_at: SystemTime::UNIX_EPOCH.elapsed()?.as_secs(),
        })
    }

    /// Says what the run was and what it took, and derives its figures. It must hold its settings.
    pub fn seal(&self, report: &mut Report, command: &str) {
        report.schema_version = SCHEMA_VERSION;
        report.run = Run {
            id: String::new(),
            command: command.to_owned(),
            caseharden_version: env!("CARGO_PKG_VERSION").to_owned(),
            started_at: self.started_at,
        };
        report.timings.total_seconds = self.started.elapsed().as_millis() as f64 / 1000.0;
        report.peak_memory_bytes = platform::peak_memory_bytes();
        report.tally();
        report.judge_bars();
    }
}

/// A generator's run has `changes`, even if they are none.
pub fn save(
    report: &mut Report,
    changes: Option<&Changes>,
    store: Option<&Store>,
    out: Option<&Path>,
) -> Result<()> {
    let kept = store.map(|store| keep(store, report, changes));
    // `--out` may lie on a disk that has room when the project's has none.
    match (out, &kept) {
        (Some(out), Some(Ok(kept))) => store::write_files(out, kept)?,
        (Some(out), _) => store::write_files(out, &files(report, changes)?)?,
        (None, _) => {}
    }
    kept.transpose().map(drop)
}

/// The sources may have been edited during the run. A proposal that no longer fits is dropped.
pub fn place_proposals(root: &Path, report: &mut Report, events: &Events) -> Changes {
    let changes = Changes::plan(root, &report.proposals.iter().collect::<Vec<_>>());
    for conflict in &changes.conflicts {
        events.warn(format!("{} is dropped: {}", conflict.test, conflict.reason));
        let refused = report.proposals.extract_if(.., |it| it.id == conflict.id);
        report.dropped.extend(refused.map(|proposal| Dropped {
            host: proposal.addition.host,
            name: proposal.addition.name,
            stage: "patch".to_owned(),
            reason: conflict.reason.clone(),
        }));
    }
    changes
}

fn keep(store: &Store, report: &mut Report, changes: Option<&Changes>) -> Result<Vec<RunFile>> {
    let run = NewRun {
        command: report.run.command.clone(),
        is_generator: changes.is_some(),
        started_at: report.run.started_at,
        proposal_ids: Offer::all(report).map(|it| it.id().to_owned()).collect(),
    };
    store.add_run(&run, |id| {
        report.run.id = id.to_string();
        files(report, changes)
    })
}

fn files(report: &Report, changes: Option<&Changes>) -> Result<Vec<RunFile>> {
    let file = |name, content| RunFile { name, content };
    let result = match changes {
        Some(changes) => file(PATCH_FILE, changes.to_patch()?),
        None => file(PIT_XML_FILE, report.to_pit_xml()),
    };
    let mut files = vec![result, file(REACH_FILE, report.reach.to_json()?)];
    let comparison = report.comparison.as_ref();
    files.extend(comparison.map(|it| file(TESTS_OF_CHANGE_FILE, it.tests_as_csv())));
    // An empty one too, or that of an earlier run would stay in `--out`.
    let may_refactor = report.run.command == "generate";
    files.extend(may_refactor.then(|| file(REFACTORING_FILE, report.refactoring.clone())));
    files.push(file(REPORT_FILE, report.to_json()?));
    Ok(files)
}
