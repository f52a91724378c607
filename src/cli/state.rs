//! How it looks that a proposal is open, applied or rejected.

use super::screen::{CAUTION, GOOD, Screen};
use crate::report::State;

impl State {
    /// Ends a line of a list.
    pub fn mark(&self, screen: &mut Screen) {
        match self {
            Self::Open => screen.end(),
            Self::Applied => screen.line(GOOD, "  applied"),
            Self::Rejected { reason } => screen.line(CAUTION, with_reason("  rejected", reason)),
        };
    }
}

pub fn with_reason(words: &str, reason: &Option<String>) -> String {
    match reason {
        Some(reason) => format!("{words}: {reason}"),
        None => words.to_owned(),
    }
}
