//! What the guard's notes on a class of the suite say about its tests.
//!
//! A test that trips a guard does not do here what it does under the build, so it is set aside even
//! if it passes. The exception is a library that tries a log file or a helper program as it starts,
//! and does without. That falls on whichever test comes first in a JVM, and so is held against none.

use std::collections::BTreeSet;

use super::survey::{Round, Run, Span, TestRun};
use super::two_runs::TwoRuns;
use crate::jvm::{Note, Trip};
use crate::lab::Outcome;

impl Round {
    /// What its passing tests do as a matter of course: change files in the view, and trip once.
    pub fn usual_notes(&self) -> BTreeSet<Note> {
        let repeated = trips(&self.second.spans);
        let is_usual = |note: &&Note| {
            note.trip()
                .is_none_or(|trip| !trip.is_about_a_server() && !repeated.contains(&trip))
        };
        let of_run = |run: &Run| -> Vec<Note> {
            let passed = |test: &&TestRun| test.outcome == Outcome::Passed;
            let spans = (run.tests.iter().filter(passed)).flat_map(|test| run.spans_of(test));
            (spans.flat_map(|span| &span.notes).filter(is_usual).cloned()).collect()
        };
        [&self.first, &self.second]
            .into_iter()
            .flat_map(of_run)
            .collect()
    }

    /// In the order in which they came.
    pub fn trips_beyond(&self, usual: &BTreeSet<Note>) -> Vec<&Trip> {
        let mut all = trips(&self.first.spans);
        all.retain(|trip| !is_among(trip, usual));
        all.extend(trips(&self.second.spans));
        all
    }
}

impl TwoRuns<'_> {
    /// The trips for which the test is set aside. One that has failed may have done so over what
    /// was refused earlier in its class, and is not tried again.
    pub fn trips(&self, has_failed: bool, usual: &BTreeSet<Note>) -> Vec<&Trip> {
        let (first, second) = (&self.round.first, &self.round.second);
        let mut own = trips(first.spans_of(self.test));
        own.retain(|trip| !is_among(trip, usual));
        own.extend(trips(self.again.iter().flat_map(|it| second.spans_of(it))));
        if own.is_empty() && has_failed {
            let repeated = trips(&second.spans);
            own = self.round.trips_beyond(usual);
            own.retain(|trip| !repeated.contains(trip));
        }
        own
    }
}

fn trips<'a>(spans: impl IntoIterator<Item = &'a Span>) -> Vec<&'a Trip> {
    let notes = spans.into_iter().flat_map(|span| &span.notes);
    notes.filter_map(Note::trip).collect()
}

fn is_among(trip: &Trip, notes: &BTreeSet<Note>) -> bool {
    notes.iter().any(|note| note.trip() == Some(trip))
}
