//! The stage `safe`: a candidate does nothing that would do harm once it runs unconfined.
//!
//! It trips no guard, whether or not it notices. And although the view hides it here, it changes no
//! file of the project, and leaves none there, unless the test that it came from does the same.

use std::collections::BTreeSet;

use anyhow::Result;

use super::Entrant;
use crate::jvm::Note;
use crate::lab::{Base, Runner};

/// `seen` is what the guard noted while the entrant ran in `class`, on a view that was untouched.
pub fn objection(
    runner: &mut Runner,
    entrant: &Entrant,
    class: &str,
    seen: &BTreeSet<Note>,
) -> Result<Option<String>> {
    let mut of_parent = BTreeSet::new();
    let may_be_excused = !seen.is_empty() && seen.iter().all(|note| note.trip().is_none());
    if let Some(parent) = entrant.candidate.from.as_ref().filter(|_| may_be_excused) {
        runner.load_on_untouched_view(&entrant.built.on(Base::Original))?;
        // The second run finds what the first has made, and the entrant had two as well.
        for _ in 0..2 {
            runner.run_method(class, parent, false)?;
            of_parent.extend(runner.notes().iter().cloned());
        }
    }
    Ok(seen.difference(&of_parent).next().map(|note| match note {
        Note::Refused(trip) => format!("it trips a guard: it tries to {}", trip.deed),
        Note::Changed(file) => format!("it changes or deletes a file of the project: {file}"),
        Note::Created(file) => format!("it creates a file outside the temp folder: {file}"),
    }))
}
