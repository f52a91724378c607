//! Reuses what earlier runs learnt, wherever nothing that it rests on has changed.
//!
//! All of it rests on the `surroundings`. A test class's `reach` also rests on the classes that it
//! loaded. A verdict rests on the tests that were tried, in their order, and on the `dependencies`
//! of the code that ran with the mutant on. So a run gives the same report with the cache as without.

mod classes;
mod data_files;
mod dependencies;
mod digest;
mod reach;
mod surroundings;
mod verdicts;

pub use reach::StoredReach;
pub use verdicts::{StoredVerdicts, Trace};

use std::sync::Arc;

use anyhow::Result;

use crate::events::Events;
use crate::lab::Lab;
use classes::Classes;
use digest::Digest;

/// What both kinds of stored result are checked against.
#[derive(Clone)]
struct Present {
    classes: Arc<Classes>,
    surroundings: Digest,
    events: Events,
}

/// `None` if the lab has no cache, or one that cannot be used. That costs only time.
pub fn open(
    lab: &Lab,
    excluded_tags: &[String],
    events: &Events,
) -> Option<(StoredReach, StoredVerdicts)> {
    let folder = lab.cache_dir()?;
    let classes = Classes::read(lab.module());
    let present = Present {
        surroundings: surroundings::digest(lab, &classes, excluded_tags),
        classes: Arc::new(classes),
        events: events.clone(),
    };
    let opened = StoredReach::open(folder, lab, present.clone())
        .and_then(|reach| Ok((reach, StoredVerdicts::open(folder, lab, present.clone())?)));
    present.tolerate(opened)
}

impl Present {
    fn tolerate<T>(&self, result: Result<T>) -> Option<T> {
        let warn = |error| {
            (self.events).warn(format!("results are not kept for the next run: {error:#}"));
        };
        result.map_err(warn).ok()
    }
}
