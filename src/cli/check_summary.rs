//! What `check` prints when it ends.

use std::path::Path;

use super::screen::{BAD, BOLD, CAUTION, DIM, GOOD, PLAIN, Screen};
use super::summary::{self, row, start_row};
use super::views::{self, count};
use crate::bytecode::simple_name;
use crate::report::{BarOutcome, Check, CheckedTest, Finding, MutantEntry, REPORT_FILE, Report};

const VERDICT_WIDTH: usize = 17;
const SHOWN_PER_TEST: usize = 3;
const SHOWN_PER_LIST: usize = 10;

pub fn of(report: &Report, folder: &Path) -> Screen {
    let mut screen = Screen::default();
    let Some(check) = &report.check else {
        return screen;
    };
    for entry in &check.tests {
        test(&mut screen, entry, check);
    }
    if !check.tests.is_empty() {
        screen.end();
    }
    let lost = check.lost_kills.iter().map(|lost| {
        let killers = Vec::from_iter(lost.killed_by.iter().map(|it| short(it)));
        (
            &lost.mutant,
            format!("  was caught by {}", killers.join(", ")),
        )
    });
    faults(
        &mut screen,
        "Faults that the suite no longer catches",
        lost.collect(),
    );
    let survivors = (check.survivors.iter()).map(|it| (it, format!("  {}", views::verdict(it))));
    faults(
        &mut screen,
        "Faults in changed code that no test catches",
        survivors.collect(),
    );
    figures(&mut screen, report, check);
    row(
        &mut screen,
        "Time",
        views::duration(report.timings.total_seconds),
    );
    row(
        &mut screen,
        "Files",
        views::from_here(&folder.join(REPORT_FILE)),
    );
    summary::cut_short(&mut screen, report);

    let offences = Vec::from_iter(check.offences().map(Finding::name));
    let is_empty =
        check.tests.is_empty() && check.lost_kills.is_empty() && check.survivors.is_empty();
    match report.bars.first().map(|it| it.outcome) {
        Some(BarOutcome::Missed) => screen
            .end()
            .line(BAD, format!("The check fails on: {}.", offences.join(", "))),
        Some(BarOutcome::Met) if is_empty => screen.end().line(
            GOOD,
            "The check passes: no test was added or changed, and no kill was lost.",
        ),
        Some(BarOutcome::Met) => screen.end().line(GOOD, "The check passes."),
        _ => screen.line(CAUTION, "The check is undecided."),
    };
    screen
}

fn test(screen: &mut Screen, test: &CheckedTest, check: &Check) {
    let style = match test.verdict {
        Some(it) if check.fail_on.contains(&it) => BAD,
        Some(Finding::Catches | Finding::AddsCoverage) => GOOD,
        Some(Finding::AddsNothing) => PLAIN,
        _ => CAUTION,
    };
    let verdict = test.verdict.map_or("not judged", Finding::name);
    screen
        .put(style, format!("{verdict:VERDICT_WIDTH$}"))
        .put(
            BOLD,
            format!("{}.{}", simple_name(&test.class), test.method),
        )
        .line(DIM, format!("  {}:{}", test.file, test.line));
    let margin = " ".repeat(VERDICT_WIDTH);
    for remark in test.reason.iter().chain(&test.notes) {
        screen.text(&margin).line(PLAIN, remark);
    }
    for mutant in test.catches.iter().take(SHOWN_PER_TEST) {
        let start = format!("{margin}{}  ", views::location(mutant));
        views::fault(screen.put(DIM, &start), start.chars().count(), mutant);
    }
    for line in test.covers.iter().take(SHOWN_PER_TEST) {
        let file = line.file.rsplit('/').next().unwrap_or_default();
        screen.put(DIM, format!("{margin}{file}:{}  ", line.line));
        screen.line(
            PLAIN,
            summary::brief(line.code.as_deref().unwrap_or_default()),
        );
    }
    let more = (test.catches.len() + test.covers.len()).saturating_sub(SHOWN_PER_TEST);
    if more > 0 {
        screen.line(DIM, format!("{margin}and {more} more"));
    }
    if let Some(first) = test.overlaps.first() {
        let others = match test.overlaps.len() - 1 {
            0 => String::new(),
            more => format!(" and {}", count(more, "other")),
        };
        screen.line(
            DIM,
            format!("{margin}overlaps with {}{others}", short(first)),
        );
    }
}

/// `CartTest.adds` for `shop.CartTest#adds`.
fn short(test: &str) -> String {
    let (class, method) = test.split_once('#').unwrap_or((test, ""));
    format!("{}.{method}", simple_name(class))
}

fn faults(screen: &mut Screen, heading: &str, faults: Vec<(&MutantEntry, String)>) {
    if faults.is_empty() {
        return;
    }
    screen.line(BOLD, heading);
    for (mutant, remark) in faults.iter().take(SHOWN_PER_LIST) {
        screen
            .text(format!("  {}", views::location(mutant)))
            .line(DIM, summary::brief(remark));
        views::fault(screen.text("    "), 4, mutant);
    }
    if faults.len() > SHOWN_PER_LIST {
        screen.line(
            DIM,
            format!(
                "  and {} more in {REPORT_FILE}",
                faults.len() - SHOWN_PER_LIST
            ),
        );
    }
    screen.end();
}

fn figures(screen: &mut Screen, report: &Report, check: &Check) {
    if !report.confined_by.is_empty() || !report.skipped_modules.is_empty() {
        summary::tests(screen, report);
    }
    let verdicts = Finding::ALL
        .into_iter()
        .filter(|it| *it < Finding::LostKills);
    let mut counts = Vec::from_iter(verdicts.map(|it| (check.count(it), it.name())));
    counts.push((
        check.tests.iter().filter(|it| it.verdict.is_none()).count(),
        "not judged",
    ));
    row(screen, "Checked", summary::breakdown(&counts));
    if report.merge_base.is_some() && report.complete {
        row(screen, "Lost kills", check.lost_kills.len());
        row(
            screen,
            "Survivors",
            format!("{} on changed lines", check.survivors.len()),
        );
    }
    if let Some(first) = check.not_compared.first() {
        let tests = count(check.not_compared.len(), "test");
        let name = format!("{}.{}", simple_name(&first.class), first.method);
        start_row(screen, "Uncompared")
            .put(
                CAUTION,
                format!("{tests} of the merge base, such as {name}"),
            )
            .line(DIM, format!("  {}", summary::brief(&first.reason)));
    }
}
