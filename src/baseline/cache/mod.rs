//! Reuses what earlier runs learnt, wherever nothing that it rests on has changed.
//!
//! All of it rests on the `surroundings`. A test class's `reach` also rests on the classes that it
//! loaded. A verdict rests on the tests that were tried, in their order, and on the `dependencies`
//! of the code that ran with the mutant on. A generator's `units` rest on every class. So a run gives
//! the same report with the cache as without.

mod classes;
mod data_files;
mod dependencies;
mod digest;
mod reach;
mod stamps;
mod surroundings;
mod trickle;
mod units;
mod verdicts;

pub use digest::{Digest, Digester};
pub use reach::StoredReach;
pub use units::StoredUnits;
pub use verdicts::{StoredVerdicts, Trace};

use std::sync::{Arc, Once};

use anyhow::{Result, anyhow};

use crate::events::Events;
use crate::lab::Lab;
use crate::store::Shelf;
use classes::Classes;
use stamps::Stamps;

/// What every kind of stored result is checked against.
#[derive(Clone)]
struct Present {
    classes: Arc<Classes>,
    surroundings: Digest,
    stamps: Arc<Stamps>,
    events: Events,
    warning: Arc<Once>,
}

/// `None` if the lab has no cache, or one that cannot be used. That costs only time.
pub fn open(
    lab: &Lab,
    excluded_tags: &[String],
    events: &Events,
) -> Option<(StoredReach, StoredVerdicts)> {
    let folder = lab.cache_dir()?;
    let stamps = Arc::new(Stamps::take(lab.module()));
    let classes = Classes::read(lab.module());
    let present = Present {
        surroundings: surroundings::digest(lab, &classes, excluded_tags),
        classes: Arc::new(classes),
        stamps,
        events: events.clone(),
        warning: Arc::new(Once::new()),
    };
    let opened = StoredReach::open(folder, lab, present.clone())
        .and_then(|reach| Ok((reach, StoredVerdicts::open(folder, lab, present.clone())?)));
    present.tolerate(opened)
}

impl Present {
    /// Runners read classes as they need them. So after a build by someone else, such as an IDE, a
    /// result may be about other code than its key says.
    fn put(&self, shelf: &Shelf, entries: Vec<(String, Vec<u8>)>) {
        self.tolerate(match self.stamps.first_change() {
            None => shelf.put(entries),
            Some(path) => Err(anyhow!(
                "{} changed during this run, whose results may mix two versions of it",
                path.display()
            )),
        });
    }

    fn tolerate<T>(&self, result: Result<T>) -> Option<T> {
        let warn = |error| {
            let text = format!("results are not kept for the next run: {error:#}");
            self.warning.call_once(|| self.events.warn(text));
        };
        result.map_err(warn).ok()
    }
}
