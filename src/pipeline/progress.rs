//! How far a generator has come, in units of one mutant judged.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::events::{Event, Events};

/// Searching a gap takes about as long as judging this many mutants.
const WORK_PER_GAP: u64 = 12;
/// One mutant in this many is expected to be a gap, until its wave is judged.
const MUTANTS_PER_GAP: u64 = 6;

pub struct Progress<'a> {
    done: AtomicU64,
    total: AtomicU64,
    events: &'a Events,
}

impl<'a> Progress<'a> {
    pub fn new(mutants: usize, events: &'a Events) -> Self {
        Self {
            done: AtomicU64::new(0),
            total: AtomicU64::new(mutants as u64 + Self::expected_search(mutants)),
            events,
        }
    }

    /// For a run that judges no mutant.
    pub fn of_search(gaps: usize, events: &'a Events) -> Self {
        let progress = Self::new(0, events);
        progress.revise(0, gaps);
        progress
    }

    fn expected_search(mutants: usize) -> u64 {
        mutants as u64 * WORK_PER_GAP / MUTANTS_PER_GAP
    }

    /// Replaces the guess at a wave's gaps by their number.
    pub fn revise(&self, mutants: usize, gaps: usize) {
        self.total
            .fetch_add(gaps as u64 * WORK_PER_GAP, Ordering::Relaxed);
        self.total
            .fetch_sub(Self::expected_search(mutants), Ordering::Relaxed);
    }

    pub fn judged(&self) {
        self.advance(1);
    }

    pub fn searched(&self, gaps: usize) {
        self.advance(gaps as u64 * WORK_PER_GAP);
    }

    fn advance(&self, work: u64) {
        self.events.emit(Event::Progress {
            done: self.done.fetch_add(work, Ordering::Relaxed) + work,
            total: self.total.load(Ordering::Relaxed),
        });
    }
}
