//! What the uploads of each origin cover of a program's present classes.
//!
//! JaCoCo's library turns probes into counters. The result is kept until a class or an upload changes.

mod analysis;
mod classes;
mod counters;
mod evidence;
mod export;
mod fit;
mod reading;
mod saved;
mod summary;
#[cfg(test)]
mod tests;
mod view;

use std::sync::Arc;

use anyhow::Result;

pub use counters::{Counter, Counters, MethodCounters};
pub use reading::{LineFigures, MethodFigures};
pub use summary::{Kind, Origin, Row, Summary, Table, UploadSummary};
pub use view::View;

use super::uploads::{no_such_origin, stamp_of};
use crate::events::Events;
use crate::jvm;
use crate::project::Program;
use crate::store::{Store, Upload};
use reading::Reading;
use saved::{Entry, Heading, Reader};

/// They stay as they were when they were opened, whatever happens to the store.
pub struct Figures {
    origins: Vec<String>,
    /// None if there are no uploads.
    saved: Option<Reader>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClassFigures {
    /// There are no uploads, or the program has no such class.
    NoData,
    /// The view has data for the class's name, and none for its bytes.
    Stale,
    /// What JaCoCo filters out is missing here.
    Measured(Vec<MethodFigures>),
}

impl Figures {
    pub fn of(program: &Program, store: &Store, events: &Events) -> Result<Self> {
        let uploads = store.uploads()?;
        if uploads.is_empty() {
            return Ok(Self {
                origins: Vec::new(),
                saved: None,
            });
        }
        let open = |file| {
            let saved = Reader(file);
            saved.get::<Heading>(Entry::Heading).map(|it| (saved, it))
        };
        let (saved, heading) = match store.figure_file(&key(program, &uploads)).map(open) {
            Some(Ok(earlier)) => earlier,
            _ => open(analysis::analyse(program, store, events)?)?,
        };
        heading.warning.into_iter().for_each(|it| events.warn(it));
        Ok(Self {
            // The last upload may have gone in the meantime.
            saved: Some(saved).filter(|_| !heading.origins.is_empty()),
            origins: heading.origins,
        })
    }

    /// By name.
    pub fn origins(&self) -> &[String] {
        &self.origins
    }

    /// `combined`, also with no data; then each origin; then what only each origin covers.
    pub fn views(&self) -> Vec<View> {
        View::all(&self.origins)
    }

    pub fn class(&self, view: &View, binary_name: &str) -> Result<Arc<ClassFigures>> {
        Ok(Arc::new(match self.reading(view, binary_name)? {
            None => ClassFigures::NoData,
            Some(None) => ClassFigures::Stale,
            Some(Some(reading)) => ClassFigures::Measured(reading.methods),
        }))
    }

    pub fn summary(&self) -> Result<Summary> {
        let summary = self.saved.as_ref().map(|saved| saved.get(Entry::Summary));
        Ok(summary.transpose()?.unwrap_or_default())
    }

    /// Refuses a view of an origin that has no data.
    pub fn require(&self, view: &View) -> Result<()> {
        match view.origin() {
            Some(name) if !self.origins.iter().any(|it| it == name) => {
                Err(no_such_origin(name, &self.origins))
            }
            _ => Ok(()),
        }
    }

    fn saved_for(&self, view: &View) -> Result<Option<&Reader>> {
        let saved = self.saved.as_ref();
        saved.map(|it| self.require(view).map(|()| it)).transpose()
    }

    /// None with no data, and then none if the class is stale.
    fn reading(&self, view: &View, class: &str) -> Result<Option<Option<Reading>>> {
        let Some(saved) = self.saved_for(view)? else {
            return Ok(None);
        };
        match saved.find(Entry::Class(view, class))? {
            None => Ok(saved.find(Entry::Blank(class))?.map(Some)),
            found => Ok(found),
        }
    }
}

/// Stands for all that the figures depend on.
fn key<'a>(program: &Program, uploads: impl IntoIterator<Item = &'a Upload>) -> String {
    let parts = format!(
        "{} {} {} {}",
        saved::FORMAT,
        jvm::coverage_digest(),
        program.classes.fingerprint(),
        stamp_of(uploads)
    );
    blake3::hash(parts.as_bytes()).to_hex()[..32].to_owned()
}
