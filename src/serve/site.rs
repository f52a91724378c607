//! What the page shows. It follows the store and the classes, which other commands change too.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;

use super::runs::Runs;
use crate::coverage::{self, MAX_UPLOAD_BYTES};
use crate::events::Events;
use crate::map::{Map, Summary};
use crate::pipeline::{MapSettings, open_map};
use crate::project::Program;
use crate::report::Report;
use crate::store::{RunKind, Store};

/// Looking at every class file's time is too slow for each request.
const BETWEEN_LOOKS_AT_CLASSES: Duration = Duration::from_secs(2);

pub struct Site {
    pub(super) root: PathBuf,
    pub(super) runs: Runs,
    pub(super) events: Events,
    settings: MapSettings,
    current: Mutex<Current>,
}

struct Current {
    map: Arc<Map>,
    /// Of the store, when the map was opened.
    stamp: String,
    looked_at_classes: Instant,
    /// The last warning about the classes, which is not given twice.
    trouble: String,
}

#[derive(Serialize)]
pub struct Overview {
    #[serde(flatten)]
    summary: Arc<Summary>,
    version: &'static str,
    is_project: bool,
    open_proposals: usize,
    max_upload_bytes: u64,
}

impl Site {
    /// `run_flags` are what a run that the page starts needs to find the same project.
    pub fn open(
        program: Program,
        store: &Store,
        settings: MapSettings,
        run_flags: Vec<OsString>,
        events: Events,
    ) -> Result<Self> {
        let stamp = stamp_of(store)?;
        Ok(Self {
            root: program.root.clone(),
            runs: Runs::new(run_flags),
            current: Mutex::new(Current {
                map: Arc::new(open_map(Arc::new(program), store, &settings, &events)?),
                stamp,
                looked_at_classes: Instant::now(),
                trouble: String::new(),
            }),
            settings,
            events,
        })
    }

    pub(super) fn store(&self) -> Result<Store> {
        Store::open(&self.root)
    }

    pub(super) fn map(&self) -> Result<Arc<Map>> {
        let (mut current, store) = (self.current(), self.store()?);
        let stamp = stamp_of(&store)?;
        let is_outdated = stamp != current.stamp;
        let mut rebuilt = None;
        if is_outdated || current.looked_at_classes.elapsed() >= BETWEEN_LOOKS_AT_CLASSES {
            rebuilt = current.map.program.if_rebuilt().map(Arc::new);
            current.looked_at_classes = Instant::now();
        }
        let open = |program| open_map(program, &store, &self.settings, &self.events);
        match rebuilt.map(open) {
            Some(Ok(map)) => current.map = Arc::new(map),
            // A build may be half done, and the map from before it serves until the next look.
            Some(Err(error)) if !is_outdated => {
                let trouble = format!("the page keeps the map that it had: {error:#}");
                if current.trouble != trouble {
                    self.events.warn(&trouble);
                    current.trouble = trouble;
                }
            }
            Some(Err(error)) => return Err(error),
            None if is_outdated => current.map = Arc::new(open(current.map.program.clone())?),
            None => {}
        }
        current.stamp = stamp;
        Ok(current.map.clone())
    }

    /// For a change that the store does not show.
    pub(super) fn outdate_map(&self) {
        self.current().stamp.clear();
    }

    /// Proposals are those of the `chosen` run, or else of the latest ones.
    pub(super) fn overview(&self, chosen: Option<&Report>) -> Result<Overview> {
        let map = self.map()?;
        Ok(Overview {
            summary: map.summary()?,
            version: env!("CARGO_PKG_VERSION"),
            is_project: map.program.has_tests,
            open_proposals: self.proposals(chosen)?.open_count(),
            max_upload_bytes: MAX_UPLOAD_BYTES,
        })
    }

    fn current(&self) -> MutexGuard<'_, Current> {
        self.current.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn stamp_of(store: &Store) -> Result<String> {
    Ok(format!(
        "{} {:?}",
        coverage::stamp(store)?,
        store.latest_run(RunKind::Any)?
    ))
}
