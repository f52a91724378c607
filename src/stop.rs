//! The two things that can end a run early: `--time` and an interrupt.
//!
//! But for `--time-per-class`, this is the only clock that may change what a run does. The report
//! says when it did.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopReason {
    Time,
    Interrupted,
}

#[derive(Clone, Debug, Default)]
pub struct Stop {
    deadline: Option<Instant>,
    interrupted: Arc<OnceLock<Instant>>,
    /// How long work goes on after an interrupt.
    grace: Duration,
}

impl Stop {
    pub fn after(limit: Option<Duration>) -> Self {
        Self {
            deadline: limit.and_then(|limit| Instant::now().checked_add(limit)),
            ..Self::default()
        }
    }

    /// The same stop with an earlier deadline, which leaves `reserve` for the work that follows.
    pub fn reserving(&self, reserve: Duration) -> Self {
        Self {
            deadline: self
                .deadline
                .map(|deadline| deadline.checked_sub(reserve).unwrap_or_else(Instant::now)),
            ..self.clone()
        }
    }

    /// The same stop, which also comes once `limit` has gone by.
    pub fn within(&self, limit: Duration) -> Self {
        let deadlines = self
            .deadline
            .into_iter()
            .chain(Instant::now().checked_add(limit));
        Self {
            deadline: deadlines.min(),
            ..self.clone()
        }
    }

    /// The same stop for work that keeps what was found, and so may outlast an interrupt by `grace`.
    pub fn with_grace(&self, grace: Duration) -> Self {
        Self {
            grace,
            ..self.clone()
        }
    }

    pub fn interrupt(&self) {
        self.interrupted.get_or_init(Instant::now);
    }

    pub fn remaining(&self) -> Option<Duration> {
        self.deadline
            .map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    pub fn reason(&self) -> Option<StopReason> {
        if self
            .interrupted
            .get()
            .is_some_and(|at| at.elapsed() >= self.grace)
        {
            Some(StopReason::Interrupted)
        } else if self.remaining() == Some(Duration::ZERO) {
            Some(StopReason::Time)
        } else {
            None
        }
    }
}
