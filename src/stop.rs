//! The two things that can end a run early: `--time` and an interrupt.
//!
//! This is the only clock that may change what a run does, and the report says when it did.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopReason {
    Time,
    Interrupted,
}

#[derive(Clone, Debug, Default)]
pub struct Stop {
    deadline: Option<Instant>,
    interrupted: Arc<AtomicBool>,
}

impl Stop {
    pub fn after(limit: Option<Duration>) -> Self {
        Self {
            deadline: limit.and_then(|limit| Instant::now().checked_add(limit)),
            interrupted: Arc::default(),
        }
    }

    /// The same stop with an earlier deadline, which leaves `reserve` for the work that follows.
    pub fn reserving(&self, reserve: Duration) -> Self {
        Self {
            deadline: self
                .deadline
                .map(|deadline| deadline.checked_sub(reserve).unwrap_or_else(Instant::now)),
            interrupted: Arc::clone(&self.interrupted),
        }
    }

    pub fn interrupt(&self) {
        self.interrupted.store(true, Ordering::Relaxed);
    }

    pub fn remaining(&self) -> Option<Duration> {
        self.deadline
            .map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    pub fn reason(&self) -> Option<StopReason> {
        if self.interrupted.load(Ordering::Relaxed) {
            Some(StopReason::Interrupted)
        } else if self.remaining() == Some(Duration::ZERO) {
            Some(StopReason::Time)
        } else {
            None
        }
    }
}
