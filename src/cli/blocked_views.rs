//! What the summary of `generate` says about blocked code.

use std::path::Path;

use super::screen::{CAUTION, DIM, PLAIN, Screen};
use super::summary::{brief, row, start_row};
use super::views::{count, from_here};
use crate::bytecode::simple_name;
use crate::report::{BlockedEntry, Fate, REFACTORING_FILE, REPORT_FILE, Report};

const SHOWN: usize = 8;

/// `folder` has the run's files.
pub fn rows(screen: &mut Screen, report: &Report, folder: Option<&Path>) {
    let mut entries = Vec::from_iter(
        report
            .blocked
            .iter()
            .filter(|it| it.fate != Fate::PassedBySuite),
    );
    entries.sort_by_key(|it| it.fate != Fate::Extracted);
    for (index, entry) in entries.iter().take(SHOWN).enumerate() {
        let (class, kind) = (simple_name(&entry.class), entry.kind.name());
        start_row(screen, if index == 0 { "Blocked" } else { "" }).text(format!(
            "{class}:{} ({kind}) {}",
            entry.line,
            outcome(entry)
        ));
        match &entry.reason {
            Some(reason) => screen.line(DIM, format!("  {}", brief(reason))),
            None => screen.end(),
        };
    }
    if entries.len() > SHOWN {
        row(
            screen,
            "",
            format!("and {} more in {REPORT_FILE}", entries.len() - SHOWN),
        );
    }
    if let Some(folder) = folder.filter(|_| !report.refactoring.is_empty()) {
        start_row(screen, "Refactor")
            .put(PLAIN, from_here(&folder.join(REFACTORING_FILE)))
            .line(CAUTION, "  changes main code, so only you can apply it");
    }
}

fn outcome(entry: &BlockedEntry) -> String {
    match entry.fate {
        Fate::PassedBySuite | Fate::PassedBySearch => "is passed by a test".to_owned(),
        Fate::Extracted => format!(
            "has {} once {} is extracted",
            count(entry.tests.len(), "test"),
            entry.extracted_method.as_deref().unwrap_or_default()
        ),
        Fate::Refused => "cannot be extracted".to_owned(),
        Fate::Untested => "has no test".to_owned(),
    }
}
