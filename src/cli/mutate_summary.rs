//! What `mutate` prints when it ends: the worst gaps, the score and the bars.

use super::empty_result::why_no_gaps;
use super::screen::{BAD, BOLD, CAUTION, DIM, GOOD, ID, PLAIN, Screen};
use super::summary::{self, Delivery, row, start_row};
use super::views::{self, count};
use crate::bytecode::signature_label;
use crate::report::{BarOutcome, MethodVerdict, MutantEntry, PIT_XML_FILE, Report};

const GAPS_SHOWN: usize = 20;
const METHODS_SHOWN: usize = 5;

pub fn whole_run(screen: &mut Screen, report: &Report, delivery: &Delivery) {
    let gaps = report.worst_gaps();
    if !gaps.is_empty() {
        let heading = match gaps.len() {
            ..=GAPS_SHOWN => format!("The suite misses {}", count(gaps.len(), "fault")),
            all => format!("The {GAPS_SHOWN} worst of the {all} faults that the suite misses"),
        };
        screen.line(BOLD, heading);
        gaps_by_method(screen, &gaps[..gaps.len().min(GAPS_SHOWN)]);
        screen.end();
    }
    summary::figures(screen, report);
    bars(screen, report);
    summary::files(screen, report, PIT_XML_FILE, delivery);
    summary::cut_short(screen, report);
    let Some(worst) = gaps.first() else {
        if report.complete {
            screen.end().line(PLAIN, why_no_gaps(report));
        }
        return;
    };
    let (improve, show) = (views::improve(report), format!("show {}", worst.id));
    let mut commands = vec![
        (improve.as_str(), "write tests that catch them"),
        ("list mutants", "all the missed faults"),
        (&show, "one of them, with the tests that miss it"),
    ];
    if !report.methods.is_empty() {
        commands.push(("list methods", "all the weakly tested methods"));
    }
    delivery.next.offer(screen, &commands);
}

/// Methods come in the order of their worst gaps.
fn gaps_by_method(screen: &mut Screen, gaps: &[&MutantEntry]) {
    let mut methods: Vec<Vec<&MutantEntry>> = Vec::new();
    for gap in gaps {
        match (methods.iter_mut()).find(|it| it[0].method_key() == gap.method_key()) {
            Some(method) => method.push(gap),
            None => methods.push(vec![gap]),
        }
    }
    for mut method in methods {
        method.sort_by_key(|gap| gap.line);
        screen.end().line(BOLD, views::signature(method[0]));
        for gap in method {
            screen.text("  ").put(ID, &gap.id).text("  ");
            screen.text(views::location(gap));
            screen.line(DIM, format!("  {}", views::verdict(gap)));
            views::fault(screen.text("    "), 4, gap);
        }
    }
}

/// The verdicts of whole-method operators, with the first methods that are only pseudo-tested.
pub fn methods(screen: &mut Screen, report: &Report) {
    if report.methods.is_empty() {
        return;
    }
    let with = |verdict| (report.methods.iter()).filter(move |it| it.verdict == verdict);
    let counts = MethodVerdict::WORST_FIRST.map(|it| (with(it).count(), it.name()));
    row(screen, "Methods", summary::breakdown(&counts));
    for method in with(MethodVerdict::PseudoTested).take(METHODS_SHOWN) {
        let name = signature_label(&method.class, &method.method, &method.descriptor);
        start_row(screen, "").put(CAUTION, name);
        screen.line(DIM, "  no test notices when its body is replaced");
    }
}

pub fn bars(screen: &mut Screen, report: &Report) {
    for bar in &report.bars {
        start_row(screen, "Bar").text(format!("--{} {}: ", bar.name, bar.limit));
        match bar.outcome {
            BarOutcome::Met => screen.line(GOOD, "met"),
            BarOutcome::Missed => screen.line(BAD, "missed"),
            BarOutcome::Undecided => {
                let why = report.why_bars_cannot_be_judged().unwrap_or_default();
                screen.line(CAUTION, format!("undecided, as {why}"))
            }
        };
    }
}

/// The mutants of `--mutant`, each beside its verdict in the last run.
pub fn reruns(screen: &mut Screen, report: &Report) {
    for mutant in &report.mutants.items {
        views::mutant_in_full(screen, mutant, &report.reach.tests_covering(mutant));
        screen.end();
        let Some(earlier) = &mutant.earlier else {
            screen.line(PLAIN, "No run has a verdict to compare with.");
            screen.end();
            continue;
        };
        let (run, then) = (&earlier.run, earlier.verdict.name());
        let now = mutant.verdict.name();
        match earlier.agrees {
            Some(true) => screen.line(GOOD, format!("Alone: {now}. This agrees with run {run} ({then}).")),
            Some(false) => screen
                .line(BAD, format!("Alone: {now}. This disagrees with run {run} ({then})."))
                .line(PLAIN, "Trust this one. Unless the project has changed since, a test is flaky or sees what an earlier one left."),
            None => screen.line(PLAIN, format!("Alone: {now}. Run {run}: {then}.")),
        };
        screen.end();
    }
    summary::tests(screen, report);
    row(
        screen,
        "Time",
        views::duration(report.timings.total_seconds),
    );
    summary::cut_short(screen, report);
}
