//! What the engine tells whoever is watching. The engine itself never prints.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Event {
    /// What the run is doing now, such as "Running the suite".
    Phase(String),
    /// How much of the whole run is done. The total may be revised.
    Progress { done: u64, total: u64 },
    /// Something that the user should know, such as a test that was set aside.
    Warning(String),
    /// Detail for `-v`.
    Detail(String),
    /// A candidate has proved a new kill. The closing stages of the gate may still drop it.
    Found { test: String, kills: usize },
}

/// The receiver of a run's events, shared by all its threads.
#[derive(Clone)]
pub struct Events(Arc<dyn Fn(Event) + Send + Sync>);

impl Events {
    pub fn new(receiver: impl Fn(Event) + Send + Sync + 'static) -> Self {
        Self(Arc::new(receiver))
    }

    pub fn emit(&self, event: Event) {
        (self.0)(event);
    }

    pub fn phase(&self, text: impl Into<String>) {
        self.emit(Event::Phase(text.into()));
    }

    pub fn warn(&self, text: impl Into<String>) {
        self.emit(Event::Warning(text.into()));
    }

    pub fn detail(&self, text: impl Into<String>) {
        self.emit(Event::Detail(text.into()));
    }
}
