//! Hands results to the cache as they come, so that a run which is killed loses few of them.

use std::mem::take;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

/// Results gather for this many times as long as the last write took, which bounds what it costs.
const REST_PER_WRITE: u32 = 100;

pub struct Trickle<T>(Mutex<Waiting<T>>);

struct Waiting<T> {
    results: Vec<T>,
    /// None while a thread is writing.
    next_write: Option<Instant>,
}

impl<T> Trickle<T> {
    pub fn new() -> Self {
        Self(Mutex::new(Waiting {
            results: Vec::new(),
            next_write: Some(Instant::now()),
        }))
    }

    /// If a write is due, `write` gets all that has gathered. No other thread waits for it.
    pub fn add(&self, result: T, write: impl FnOnce(Vec<T>)) {
        let (mut waiting, started) = (self.waiting(), Instant::now());
        waiting.results.push(result);
        if waiting.next_write.take_if(|due| *due <= started).is_some() {
            let results = take(&mut waiting.results);
            drop(waiting);
            write(results);
            self.waiting().next_write = Some(started + started.elapsed() * REST_PER_WRITE);
        }
    }

    /// For when no more is coming for a while.
    pub fn flush(&self, write: impl FnOnce(Vec<T>)) {
        let results = take(&mut self.waiting().results);
        if !results.is_empty() {
            write(results);
        }
    }

    fn waiting(&self) -> MutexGuard<'_, Waiting<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
