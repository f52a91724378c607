//! The error of an application that is gone.

use serde::Deserialize;

const LINES_OF_LOG: usize = 25;

/// The application has ended, or does not answer.
#[derive(Debug, Deserialize, thiserror::Error)]
#[error("{cause}{}", quoted(log))]
pub struct Lost {
    pub cause: String,
    pub(super) log: String,
    /// It only dropped one connection.
    #[serde(default)]
    pub(super) is_there: bool,
}

/// Its last lines, without the frames of stack traces.
fn quoted(log: &str) -> String {
    let is_a_frame = |it: &str| {
        it.starts_with(char::is_whitespace)
            && ["at ", "... "]
                .iter()
                .any(|start| it.trim_start().starts_with(start))
    };
    let lines = Vec::from_iter(
        log.lines()
            .filter(|it| !it.trim().is_empty() && !is_a_frame(it)),
    );
    let last = lines[lines.len().saturating_sub(LINES_OF_LOG)..]
        .iter()
        .map(|it| format!("\n  | {it:.300}"));
    Some(String::from_iter(last))
        .filter(|it| !it.is_empty())
        .map_or_else(String::new, |it| format!("\nIts log ends:{it}"))
}
