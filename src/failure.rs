//! The reasons for which a command cannot go on, each tied to its exit status.
//!
//! Any other error that reaches `main` is our own fault.

use std::io;

/// An obstacle that the user can remove. It travels inside an `anyhow::Error`.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Failure {
    pub kind: FailureKind,
    /// What is wrong, naming the input.
    pub cause: String,
    /// What the user should do about it.
    pub next_step: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// Bad flags, configuration or input file, or a filter that matches nothing.
    Usage,
    /// The project cannot be built, or its suite cannot be run.
    Project,
}

impl Failure {
    pub fn usage(cause: impl Into<String>, next_step: impl Into<String>) -> anyhow::Error {
        Self::of_kind(FailureKind::Usage, cause.into(), next_step.into())
    }

    pub fn project(cause: impl Into<String>, next_step: impl Into<String>) -> anyhow::Error {
        Self::of_kind(FailureKind::Project, cause.into(), next_step.into())
    }

    fn of_kind(kind: FailureKind, cause: String, next_step: String) -> anyhow::Error {
        anyhow::Error::new(Self {
            kind,
            cause,
            next_step,
        })
    }
}

pub fn is_lack_of_room(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded
    )
}
