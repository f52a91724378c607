//! What a command needs to run a pipeline on a project: its root, its store, and the project as it is now.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::exit;
use super::terminal::Terminal;
use crate::events::Events;
use crate::failure::Failure;
use crate::pipeline::{self, Change, Context, OtherVersion, PitBaseline, Settings};
use crate::project::{self, ProjectSettings};
use crate::report::Report;
use crate::stop::Stop;
use crate::store::{Editor, Store};

pub struct Workplace {
    pub root: PathBuf,
    pub store: Store,
    pub stop: Stop,
    pub events: Events,
}

impl Workplace {
    /// A process opens only one, since it takes over Ctrl-C.
    pub fn open(
        project: &ProjectSettings,
        time: Option<Duration>,
        terminal: &Terminal,
    ) -> Result<Self> {
        let events = terminal.events();
        let stop = exit::stop_on_interrupt(time, events.clone())?;
        let root = project::find_root(project)?;
        require_a_path_for_java(&root)?;
        let store = Store::open(&root)?;
        Editor::settle(&root, &events)?;
        Ok(Self {
            root,
            store,
            stop,
            events,
        })
    }

    /// Builds the project if need be, and hands it to `work`, unless the settings compare two versions.
    pub fn investigate(
        &self,
        settings: &Settings,
        is_generator: bool,
        work: impl FnOnce(Context) -> Result<Report>,
    ) -> Result<Report> {
        let Self {
            root,
            store,
            stop,
            events,
        } = self;
        let (started, state_dir) = (Instant::now(), store.dir());
        let pit_baseline = (settings.baseline_report.as_ref())
            .map(|path| PitBaseline::read(path, is_generator))
            .transpose()?;
        let other = OtherVersion::named_by(settings, root)?;
        let change = (settings.since.as_ref().filter(|_| other.is_none()))
            .map(|reference| Change::since(reference, root))
            .transpose()?;
        let merge_base = change.as_ref().map(|it| it.merge_base.clone());
        if change.as_ref().is_some_and(|it| !it.may_select_mutants()) {
            return Ok(Report {
                merge_base,
                ..Report::default()
            });
        }
        let loaded = project::load(&settings.project, root, state_dir, stop, events)
            .and_then(|project| Ok((project, project::use_classes(state_dir, stop, events)?)));
        let (mut project, _turn) = match (loaded, stop.reason()) {
            (Ok(loaded), _) => loaded,
            (Err(error), None) => return Err(error),
            (Err(_), Some(reason)) => {
                return Ok(Report {
                    stop_reason: reason.into(),
                    ..Report::default()
                });
            }
        };
        for module in &mut project.modules {
            settings.allow.admit_tests_run_elsewhere(module);
        }
        let loading = started.elapsed();
        let context = Context {
            settings,
            project: &project,
            change: change.as_ref(),
            pit_baseline: pit_baseline.as_ref(),
            state_dir,
            stop,
            events,
        };
        let mut report = match &other {
            Some(other) => pipeline::compare(context, other)?,
            None => work(context)?,
        };
        report.merge_base = merge_base.or_else(|| other?.merge_base());
        report.timings.add("project", loading);
        Ok(report)
    }
}

pub fn require_a_path_for_java(root: &Path) -> Result<()> {
    let flaw = match root.to_str() {
        None => "is not UTF-8",
        Some(_) if std::env::join_paths([root]).is_err() => "holds the classpath's separator",
        Some(_) => return Ok(()),
    };
    Err(Failure::project(
        format!(
            "Java cannot load classes from {}, whose path {flaw}",
            root.display()
        ),
        "Rename that folder, or move the project out of it.",
    ))
}
