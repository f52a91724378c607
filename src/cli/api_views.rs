//! The rows of a summary that are about a service.

use super::screen::{CAUTION, DIM, Screen};
use super::summary::{row, start_row};
use super::views::{count, duration, percent};
use crate::coverage::Total;
use crate::report::{Contribution, REPORT_FILE, Report};

const OPERATIONS_SHOWN: usize = 5;

pub fn rows(screen: &mut Screen, report: &Report) {
    let Some(api) = &report.api else {
        return;
    };
    let failed = Vec::from_iter(
        api.operations
            .iter()
            .filter(|it| !it.statuses.iter().any(|it| *it < 400)),
    );
    let (all, requests) = (
        count(api.operations.len(), "operation"),
        count(api.requests, "request"),
    );
    row(
        screen,
        "Service",
        format!(
            "{} of {all} succeeded, in {requests}",
            api.operations.len() - failed.len()
        ),
    );
    for it in failed.iter().take(OPERATIONS_SHOWN) {
        let statuses = Vec::from_iter(it.statuses.iter().map(u16::to_string)).join(", ");
        let seen = if statuses.is_empty() {
            "no reply".to_owned()
        } else {
            format!("only {statuses}")
        };
        start_row(screen, "")
            .put(CAUTION, &it.operation)
            .line(DIM, format!("  {seen}"));
    }
    if failed.len() > OPERATIONS_SHOWN {
        row(
            screen,
            "",
            format!(
                "and {} more in {REPORT_FILE}",
                failed.len() - OPERATIONS_SHOWN
            ),
        );
    }
    let has_a_suspect = |operation: &str| {
        report
            .suspects
            .iter()
            .any(|it| it.site.split(',').next() == Some(operation))
    };
    let crashed = api
        .operations
        .iter()
        .filter(|it| it.statuses.iter().any(|it| *it >= 500));
    let unshown = crashed.filter(|it| !has_a_suspect(&it.operation)).count();
    if unshown > 0 && report.rejected.tests == 0 {
        let operations = count(unshown, "operation");
        row(
            screen,
            "",
            format!(
                "{operations} gave a 5xx that no test repeats; MockMvc hides some, and --client jdk does not"
            ),
        );
    }
}

pub fn table(screen: &mut Screen, report: &Report) {
    let contributions = report.api.as_ref().map_or(&[][..], |it| &it.contributions);
    let line = |cells: [String; 6]| String::from_iter(cells.map(|it| format!("{it:>10}")));
    if !contributions.is_empty() {
        screen.end();
        start_row(screen, "").line(
            DIM,
            line(["Classes", "Methods", "Branches", "Lines", "Tests", "Time"].map(String::from)),
        );
    }
    for Contribution {
        origin,
        tests,
        seconds,
        classes,
        methods,
        branches,
        lines,
    } in contributions
    {
        let share = |it: &Total| {
            (it.covered * 10_000)
                .checked_div(it.total)
                .map_or("-".to_owned(), |it| percent(it as f64 / 100.0))
        };
        row(
            screen,
            origin,
            line([
                share(classes),
                share(methods),
                share(branches),
                share(lines),
                tests.to_string(),
                duration(*seconds),
            ]),
        );
    }
}
