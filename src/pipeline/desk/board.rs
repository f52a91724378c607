//! What the engine and those who ask know of each other.

use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use schemars::JsonSchema;
use serde::Serialize;

use super::watch::Watch;
use crate::project::Project;
use crate::report::Report;
use crate::stop::Stop;

const CHANGES_NAMED: usize = 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum State {
    #[default]
    Loading,
    Judging,
    Warming,
    Ready,
    Failed,
}

#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct Status {
    /// Tests are judged only when it is `ready`. `failed` lasts until a file changes.
    pub state: State,
    /// What is being done, such as "Running the suite".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doing: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub progress: Option<Progress>,
    /// Why it has failed, such as the project's compile errors.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// How often the project has been loaded again.
    pub reloads: usize,
    /// The first few files whose change caused the latest reload.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reloaded_for: Vec<String>,
    /// The module whose workers are warm.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warm_module: Option<String>,
    #[serde(skip)]
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
pub struct Progress {
    pub done: u64,
    pub total: u64,
}

#[derive(Default)]
pub struct Posted {
    pub status: Status,
    pub project: Option<Arc<Project>>,
    pub report: Option<Arc<Report>>,
    pub report_is_current: bool,
    /// None while the build tool may be writing.
    pub watch: Option<Arc<Watch>>,
    /// The module whose workers should be warm.
    pub wanted: Option<String>,
    /// The modules whose workers would not start, and why.
    pub unfit: BTreeMap<String, String>,
    /// It comes when what was loaded is out of date.
    round: Stop,
    is_closed: bool,
}

#[derive(Default)]
pub struct Board {
    posted: Mutex<Posted>,
    changed: Condvar,
}

impl Status {
    pub fn enter(&mut self, state: State) {
        (self.state, self.doing, self.progress) = (state, None, None);
    }

    pub fn is_at_work(&self) -> bool {
        !matches!(self.state, State::Ready | State::Failed)
    }
}

impl Board {
    pub fn read(&self) -> MutexGuard<'_, Posted> {
        self.posted.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The stop of the round that is due. There is none once the desk has closed.
    pub fn round(&self) -> Option<Stop> {
        let posted = self.read();
        (!posted.is_closed).then(|| posted.round.clone())
    }

    /// A round that is over has no more to say.
    pub fn post(&self, round: &Stop, change: impl FnOnce(&mut Posted)) {
        let mut posted = self.read();
        if round.reason().is_none() {
            change(&mut posted);
            self.changed.notify_all();
        }
    }

    /// Starts over if a file has changed, and says whether one has.
    pub fn notice_edits(&self) -> bool {
        let Some(watch) = self.read().watch.clone() else {
            return false;
        };
        let changes = watch.changes();
        let is_news = |now: &Arc<Watch>| Arc::ptr_eq(now, &watch);
        let has_changed = !changes.is_empty();
        if has_changed && self.read().watch.take_if(|it| is_news(it)).is_some() {
            self.start_over(changes);
        }
        has_changed
    }

    pub fn start_over(&self, mut changes: Vec<String>) {
        changes.truncate(CHANGES_NAMED);
        let mut posted = self.read();
        if posted.is_closed {
            return;
        }
        std::mem::take(&mut posted.round).interrupt();
        posted.status = Status {
            reloads: posted.status.reloads + 1,
            reloaded_for: changes,
            ..Status::default()
        };
        (posted.watch, posted.report_is_current) = (None, false);
        posted.unfit.clear();
    }

    /// Whether the module's workers have yet to be warmed.
    pub fn ask_for(&self, module: &str) -> bool {
        let mut posted = self.read();
        if posted.unfit.contains_key(module) {
            return false;
        }
        posted.wanted = Some(module.to_owned());
        let is_cold = posted.status.warm_module != posted.wanted;
        if is_cold && posted.status.state == State::Ready {
            posted.status.enter(State::Warming);
        }
        is_cold
    }

    /// Waits for the work in hand to end. Says whether it did so meanwhile.
    pub fn wait_until(&self, deadline: Instant) -> bool {
        let posted = self.read();
        if !posted.status.is_at_work() {
            return false;
        }
        let left = deadline.saturating_duration_since(Instant::now());
        let is_pending = |it: &mut Posted| it.status.is_at_work() && !it.is_closed;
        let waited = self.changed.wait_timeout_while(posted, left, is_pending);
        waited.is_ok_and(|(posted, _)| !posted.status.is_at_work())
    }

    pub fn close(&self) {
        let mut posted = self.read();
        (posted.is_closed, posted.watch) = (true, None);
        posted.round.interrupt();
        self.changed.notify_all();
    }
}
