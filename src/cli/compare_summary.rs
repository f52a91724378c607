//! What `compare` prints when it ends, and how a difference is shown.

use super::screen::{BAD, BOLD, CAUTION, DIM, GOOD, PLAIN, Screen};
use super::summary::{self, Delivery, PROPOSALS_SHOWN, row};
use super::views::{self, count};
use crate::bytecode::simple_name;
use crate::report::{
    BarOutcome, Comparison, Difference, Ending, PATCH_FILE, REPORT_FILE, Report,
    TESTS_OF_CHANGE_FILE,
};

const CHANGES_SHOWN: usize = 6;

pub fn whole_run(screen: &mut Screen, report: &Report, delivery: &Delivery) {
    // A run that is stopped while the project compiles has none.
    let comparison = &report.comparison.clone().unwrap_or_default();
    match comparison.searched {
        true => differences(screen, report, comparison),
        false => tests_that_run_the_change(screen, comparison),
    }
    if !comparison.other.is_empty() {
        row(screen, "Other", &comparison.other);
    }
    changes(screen, comparison);
    if !comparison.changes.is_empty() {
        summary::tests(screen, report);
        let methods = comparison.tests.values().map(|it| it.len()).sum();
        row(screen, "Reached by", count(methods, "test"));
    }
    if comparison.searched {
        summary::gate(screen, report, delivery);
    }
    for bar in &report.bars {
        let (style, outcome) = match bar.outcome {
            BarOutcome::Met => (GOOD, "met: no difference was found"),
            BarOutcome::Missed => (BAD, "missed: the versions differ"),
            BarOutcome::Undecided => (CAUTION, "undecided: not all of the change was searched"),
        };
        summary::start_row(screen, "Bar").line(style, format!("--fail-on change is {outcome}"));
    }
    let result = if comparison.searched {
        PATCH_FILE
    } else {
        TESTS_OF_CHANGE_FILE
    };
    summary::files(screen, report, result, delivery);
    summary::cut_short(screen, report);
    screen.end().line(PLAIN, conclusion(report, comparison));

    if let Some(first) = report
        .proposals
        .iter()
        .chain(&comparison.failing_here)
        .next()
    {
        let show = format!("show {}", first.id);
        let commands = [
            (show.as_str(), "read one"),
            (
                "apply --all",
                "write those that pass here into the test sources",
            ),
        ];
        let can_apply = delivery.applied.is_none() && !report.proposals.is_empty();
        delivery
            .next
            .offer(screen, &commands[..1 + usize::from(can_apply)]);
    }
}

/// The lines below a new test's heading.
fn values(screen: &mut Screen, difference: &Difference) {
    let verdicts = match difference.passes_here {
        true => ["passes", "fails "],
        false => ["fails ", "passes"],
    };
    screen.line(PLAIN, format!("  {}", difference.observed));
    for (version, verdict, value) in [
        ("here ", verdicts[0], &difference.here),
        ("other", verdicts[1], &difference.there),
    ] {
        let style = if verdict == "passes" { GOOD } else { BAD };
        screen.text(format!("    {version}  ")).put(style, verdict);
        screen.line(PLAIN, format!("  {value}"));
    }
}

pub fn difference_in_full(screen: &mut Screen, difference: &Difference) {
    values(screen, difference);
    screen
        .end()
        .line(DIM, format!("  It fails with {}", difference.failure));
    for place in &difference.places {
        screen.line(DIM, format!("  It involves {place}"));
    }
    if !difference.passes_here {
        screen.end().line(
            CAUTION,
            "It fails on this version, so `apply` does not write it.",
        );
    }
}

fn differences(screen: &mut Screen, report: &Report, comparison: &Comparison) {
    let new = [&comparison.failing_here, &report.proposals].into_iter();
    for proposal in new.flat_map(|it| it.iter().take(PROPOSALS_SHOWN)) {
        views::proposal_heading(screen, proposal);
        proposal.difference.iter().for_each(|it| values(screen, it));
        screen.end();
    }
    for test in comparison.existing.iter().take(PROPOSALS_SHOWN) {
        let failing = if test.passes_here {
            "on the other version"
        } else {
            "here"
        };
        screen.put(
            BOLD,
            format!("{}.{}", simple_name(&test.class), test.method),
        );
        screen.line(DIM, "   in the suite");
        screen
            .line(PLAIN, format!("  fails only {failing}: {}", test.failure))
            .end();
    }
    let unshown = [comparison.failing_here.len(), comparison.existing.len()]
        .map(|it| it.saturating_sub(PROPOSALS_SHOWN));
    if unshown != [0, 0] {
        let more = unshown[0] + unshown[1];
        screen
            .line(DIM, format!("and {more} more in {REPORT_FILE}"))
            .end();
    }
}

fn tests_that_run_the_change(screen: &mut Screen, comparison: &Comparison) {
    for (class, methods) in &comparison.tests {
        methods
            .iter()
            .for_each(|method| _ = screen.line(PLAIN, format!("{class}#{method}")));
    }
    if !comparison.tests.is_empty() {
        screen.end();
    }
}

fn changes(screen: &mut Screen, comparison: &Comparison) {
    for (index, change) in comparison.changes.iter().take(CHANGES_SHOWN).enumerate() {
        row(screen, if index == 0 { "Changed" } else { "" }, change);
    }
    if comparison.changes.len() > CHANGES_SHOWN {
        let more = comparison.changes.len() - CHANGES_SHOWN;
        row(screen, "", format!("and {more} more in {REPORT_FILE}"));
    }
}

fn conclusion(report: &Report, comparison: &Comparison) -> String {
    if report.differences() > 0 {
        let parts = [
            (
                report.proposals.len() + report.proposals_waiting,
                "new and passing here",
            ),
            (comparison.failing_here.len(), "new and failing here"),
            (comparison.existing.len(), "in the suite"),
        ];
        let parts = parts.iter().filter(|(number, _)| *number > 0);
        let parts = Vec::from_iter(parts.map(|(number, kind)| format!("{number} {kind}")));
        return format!(
            "The versions differ. Tests that show it: {}.",
            parts.join(", ")
        );
    }
    let sentence = if matches!(report.stop_reason, Ending::Time | Ending::Interrupted) {
        "The run ended before it had looked at all of the change."
    } else if comparison.changes.is_empty() {
        "Both versions have the same main code and resources, apart from comments and layout."
    } else if comparison.tests.is_empty() {
        "No test runs the change, so there was none to start from."
    } else if comparison.searched {
        "No difference was found. That is evidence and no proof: only variations of the suite's tests were tried."
    } else {
        "These tests run the change. Without --list, they are amplified to tell the versions apart."
    };
    sentence.to_owned()
}
