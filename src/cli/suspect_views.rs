//! How suspects look, wherever they are shown.

use super::screen::{BOLD, CAUTION, DIM, ID, PLAIN, Screen};
use super::summary::{row, start_row};
use super::views;
use crate::bytecode::simple_name;
use crate::report::{Report, SuspectEntry};

const SUSPECTS_SHOWN: usize = 5;

/// Leaves the line open.
pub fn headline(screen: &mut Screen, suspect: &SuspectEntry) {
    screen
        .put(ID, &suspect.id)
        .put(CAUTION, format!("  {}", simple_name(&suspect.exception)))
        .text(format!(" at {}", suspect.site));
}

pub fn in_full(screen: &mut Screen, suspect: &SuspectEntry) {
    let test = suspect.test();
    views::proposal_heading(screen, &test);
    views::test_text(screen, &test);
    screen
        .put(BOLD, "  fails with  ")
        .line(PLAIN, &suspect.exception)
        .line(DIM, format!("          at  {}", suspect.site))
        .end();
    for line in &suspect.curl {
        screen.line(PLAIN, format!("  {line}"));
    }
    match suspect.curl.is_empty() {
        true => screen.line(
            PLAIN,
            "The code does not declare this exception. The test fails until that is mended.",
        ),
        false => screen.end().line(
            PLAIN,
            "The service should not answer so. The test fails until that is mended.",
        ),
    };
}

pub fn summary_rows(screen: &mut Screen, report: &Report) {
    let mut label = "Suspects";
    for suspect in report.suspects.iter().take(SUSPECTS_SHOWN) {
        headline(start_row(screen, label), suspect);
        screen.end();
        label = "";
    }
    if report.suspects.len() > SUSPECTS_SHOWN {
        row(
            screen,
            "",
            format!("and {} more", report.suspects.len() - SUSPECTS_SHOWN),
        );
    }
}
