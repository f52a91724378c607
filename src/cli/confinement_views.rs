//! The rows of a summary on what was enforced, and on what would admit the tests that it kept out.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::screen::{DIM, Screen};
use super::summary::{row, start_row};
use super::views::{count, quoted};
use crate::report::{REPORT_FILE, Report};

const WISHES_SHOWN: usize = 5;

pub fn rows(screen: &mut Screen, report: &Report) {
    let mut wishes: BTreeMap<&[String], usize> = BTreeMap::new();
    for test in (report.tests.set_aside.iter()).filter(|it| !it.allow.is_empty()) {
        *wishes.entry(&test.allow).or_default() += 1;
    }
    let mut wishes = Vec::from_iter(wishes);
    wishes.sort_by_key(|(_, tests)| Reverse(*tests));
    for (index, (allow, tests)) in wishes.iter().take(WISHES_SHOWN).enumerate() {
        start_row(screen, if index == 0 { "To admit" } else { "" }).text(as_flags(allow));
        screen.line(DIM, format!("  for {}", count(*tests, "test")));
    }
    if wishes.len() > WISHES_SHOWN {
        let rest = wishes.len() - WISHES_SHOWN;
        row(screen, "", format!("and {rest} more in {REPORT_FILE}"));
    }
    if !report.confined_by.is_empty() {
        let mut line = format!("by {}", report.confined_by.join(", "));
        if !report.settings.allow.is_empty() {
            line += &format!("; widened by {}", as_flags(&report.settings.allow));
        }
        row(screen, "Confined", line);
    }
}

fn as_flags(allow: &[String]) -> String {
    let flags = allow.iter().map(|it| format!("--allow {}", quoted(it)));
    flags.collect::<Vec<_>>().join(" ")
}
