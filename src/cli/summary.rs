//! What a generator or a dry run prints when it ends, and the rows that every summary has.

use std::path::{Path, PathBuf};

use super::empty_result::why_no_proposals;
use super::screen::{BOLD, CAUTION, DIM, PLAIN, Screen};
use super::views::{self, NextCommand, count, duration};
use super::{
    api_views, blocked_views, compare_summary, confinement_views, coverage_views, model_views,
    mutate_summary, suspect_views,
};
use crate::bytecode::simple_name;
use crate::report::{
    Changes, DECISIONS_FILE, Ending, Estimate, MutantEntry, PATCH_FILE, REPORT_FILE, Report, Stage,
};

pub const PROPOSALS_SHOWN: usize = 5;
const FAULTS_SHOWN_PER_PROPOSAL: usize = 2;
const NAMES_SHOWN: usize = 10;
const MAX_REASON_WIDTH: usize = 160;

pub struct Delivery<'a> {
    /// Where the run's files are, if it has any.
    pub folder: Option<PathBuf>,
    pub applied: Option<&'a Changes>,
    /// Where the copy of the example is, if the run was on that.
    pub example: Option<&'a Path>,
    pub next: NextCommand,
}

pub fn of(report: &Report, is_generator: bool, delivery: &Delivery) -> Screen {
    let mut screen = Screen::default();
    if let Some(model_use) = report
        .model_use
        .as_ref()
        .filter(|_| report.stop_reason == Ending::DryRun)
    {
        model_views::prompts(&mut screen, model_use);
        return screen;
    }
    match report.estimate {
        Some(estimate) => dry_run(&mut screen, report, is_generator, estimate),
        None if report.settings.selector == "change" => {
            compare_summary::whole_run(&mut screen, report, delivery)
        }
        None if is_generator => generator(&mut screen, report, delivery),
        None if !report.settings.mutant.is_empty() => mutate_summary::reruns(&mut screen, report),
        None => mutate_summary::whole_run(&mut screen, report, delivery),
    }
    screen
}

fn dry_run(screen: &mut Screen, report: &Report, is_generator: bool, estimate: Estimate) {
    tests(screen, report);
    let mutants = &report.mutants;
    let reached = mutants.items.iter().filter(|it| it.tests_covering > 0);
    let classes = match estimate.classes {
        1 => "1 class".to_owned(),
        classes => format!("{classes} classes"),
    };
    let (total, reached) = (mutants.total, reached.count());
    row(
        screen,
        "Mutants",
        format!("{total} in {classes}, {reached} reached by a test"),
    );
    if is_generator {
        row(
            screen,
            "Start",
            format!("from {}", count(estimate.starting_tests, "test")),
        );
    }
    row(
        screen,
        "Estimate",
        format!("roughly {}", duration(estimate.seconds)),
    );
    mutate_summary::bars(screen, report);
    cut_short(screen, report);
    screen.end().line(
        PLAIN,
        "This was a dry run: no mutant was run, and no report was kept.",
    );
}

fn generator(screen: &mut Screen, report: &Report, delivery: &Delivery) {
    let proposals = &report.proposals;
    for proposal in proposals.iter().take(PROPOSALS_SHOWN) {
        views::proposal_heading(screen, proposal);
        views::proof(screen, report, proposal, FAULTS_SHOWN_PER_PROPOSAL);
        screen.end();
    }
    api_views::rows(screen, report);
    figures(screen, report);
    gate(screen, report, delivery);
    blocked_views::rows(screen, report, delivery.folder.as_deref());
    files(screen, report, PATCH_FILE, delivery);
    api_views::table(screen, report);
    cut_short(screen, report);

    let suspects =
        (!report.suspects.is_empty()).then_some(("list suspects", "inputs that crash the code"));
    let Some(best) = proposals.first() else {
        screen
            .end()
            .line(PLAIN, format!("No proposals. {}", why_no_proposals(report)));
        let has_gaps = report.mutants.items.iter().any(MutantEntry::is_gap);
        let gaps = has_gaps.then_some(("list mutants", "the faults that the suite still misses"));
        let commands = Vec::from_iter(gaps.into_iter().chain(suspects));
        if !commands.is_empty() {
            delivery.next.offer(screen, &commands);
        }
        return;
    };
    screen.end().line(
        PLAIN,
        "A proposal records what the code does today: check its expected values.",
    );
    if report.shard.is_some() {
        screen.line(
            PLAIN,
            "Give every shard's --out folder to `merge-shards`, and review its result.",
        );
        return;
    }
    let show = format!("show {}", best.id);
    let commands = [
        (show.as_str(), "read one, with its proof"),
        ("list", "all of them"),
        ("apply", "step through them"),
        ("apply --all", "write them into the test sources"),
    ];
    let offered = if delivery.applied.is_some() {
        2
    } else {
        commands.len()
    };
    let commands = commands.into_iter().take(offered).chain(suspects);
    delivery.next.offer(screen, &commands.collect::<Vec<_>>());
}

/// The rows on what went into the gate and what came out.
pub fn gate(screen: &mut Screen, report: &Report, delivery: &Delivery) {
    let proposals = &report.proposals;
    model_views::rows(screen, report);
    funnel(screen, "Funnel", &report.funnel);
    let dropped = report.dropped.iter().map(|test| {
        let name = format!("{}.{}", simple_name(&test.host), test.name);
        (name, format!("{}: {}", test.stage, test.reason))
    });
    names_with_reasons(screen, "Dropped", dropped.collect());

    let caught = report.mutants.killed_after - report.mutants.killed_before;
    if !proposals.is_empty() {
        let mut line = proposals.len().to_string();
        if let Some(coverage) = &report.coverage {
            line += &format!(", {}", coverage_views::what_proposals_add(coverage));
        } else if caught > 0 {
            line += &format!(", catching {}", count(caught, "missed fault"));
        }
        if proposals.len() > PROPOSALS_SHOWN {
            line += &format!("; the best {PROPOSALS_SHOWN} are above");
        }
        row(screen, "Proposals", line);
    }
    let unchecked = proposals
        .iter()
        .filter(|it| !it.passed_project_build)
        .count();
    if unchecked > 0 {
        row(
            screen,
            "Unchecked",
            format!(
                "the project's own build has not run {}",
                count(unchecked, "proposal")
            ),
        );
    }
    if report.proposals_waiting > 0 {
        let waiting = report.proposals_waiting;
        row(
            screen,
            "Waiting",
            format!("{waiting} more, which --max-proposals all delivers"),
        );
    }
    rejected(screen, report);
    suspect_views::summary_rows(screen, report);
    if let Some(changes) = delivery.applied.filter(|it| !it.added.is_empty()) {
        let (tests, files) = (changes.added.len(), changes.file_names().count());
        row(
            screen,
            "Applied",
            format!("{} to {}", count(tests, "test"), count(files, "file")),
        );
    }
}

fn rejected(screen: &mut Screen, report: &Report) {
    let parts = [
        (report.rejected.mutants, "missed fault"),
        (report.rejected.tests, "test"),
    ];
    let parts = parts.into_iter().filter(|(number, _)| *number > 0);
    let parts: Vec<String> = parts.map(|(number, noun)| count(number, noun)).collect();
    if !parts.is_empty() {
        row(
            screen,
            "Rejected",
            format!("{} left out, as {DECISIONS_FILE} says", parts.join(" and ")),
        );
    }
}

pub fn figures(screen: &mut Screen, report: &Report) {
    if report.api.is_some() && report.runs_no_mutant() {
        // From outside, the suite is not looked at.
        if report.coverage.is_some() || report.tests.found > 0 {
            tests(screen, report);
        }
        coverage_views::figures(screen, report);
        return;
    }
    tests(screen, report);
    let mutants = &report.mutants;
    let parts = [
        (mutants.killed_before - mutants.timed_out, "killed"),
        (mutants.timed_out, "timed out"),
        (mutants.survived, "survived"),
        (mutants.uncovered, "uncovered"),
        (mutants.unjudged, "unjudged"),
        (mutants.silenced, "silenced"),
        (mutants.not_run, "not run"),
    ];
    coverage_views::figures(screen, report);
    let mut verdicts = breakdown(&parts);
    if report.runs_no_mutant() {
        verdicts += &format!(
            "; --selector {} needs no verdicts",
            report.settings.selector
        );
    }
    row(screen, "Mutants", verdicts);
    if mutants.reused > 0 {
        row(
            screen,
            "Reused",
            format!(
                "{} from the cache; --no-cache judges afresh",
                count(mutants.reused, "verdict")
            ),
        );
    }
    if report.settings.baseline_report.is_some() {
        let (matched, adopted) = (mutants.matched, mutants.adopted);
        row(
            screen,
            "From PIT",
            format!(
                "{matched} of {} matched, and {adopted} took its verdict",
                mutants.total
            ),
        );
    }
    mutate_summary::methods(screen, report);
    if let (Some(before), Some(after)) = (report.score.before, report.score.after) {
        let mut score = views::percent(before);
        if !report.proposals.is_empty() {
            score += &format!(" before, {} with the proposals", views::percent(after));
        }
        if mutants.not_run > 0 {
            score += " (of the mutants that were run)";
        }
        row(screen, "Score", score);
    }
}

/// Such as "10: 4 killed, 6 survived".
pub fn breakdown(counts: &[(usize, &str)]) -> String {
    let parts = counts.iter().filter(|(number, _)| *number > 0);
    let parts: Vec<_> = parts
        .map(|(number, name)| format!("{number} {name}"))
        .collect();
    match counts.iter().map(|(number, _)| number).sum::<usize>() {
        0 => "0".to_owned(),
        total => format!("{total}: {}", parts.join(", ")),
    }
}

pub fn tests(screen: &mut Screen, report: &Report) {
    if let Some(shard) = &report.shard {
        let (number, count) = (shard.number, shard.count);
        row(
            screen,
            "Shard",
            format!("{number} of {count}; `merge-shards` joins them, and judges any bar"),
        );
    }
    if let Some(longest) = report.shard_seconds.iter().copied().reduce(f64::max) {
        let count = report.shard_seconds.len();
        let mean = duration(report.shard_seconds.iter().sum::<f64>() / count as f64);
        row(
            screen,
            "Shards",
            format!(
                "{count}, which took {mean} on average and {} at most",
                duration(longest)
            ),
        );
    }
    if let (Some(since), Some(base)) = (&report.settings.since, &report.merge_base) {
        row(
            screen,
            "Since",
            format!("{since}, from the merge base {base:.10}"),
        );
    }
    let tests = &report.tests;
    row(
        screen,
        "Tests",
        format!("{} ran, of {} found", tests.ran, tests.found),
    );
    let set_aside = tests.set_aside.iter().map(|test| {
        let name = format!("{}.{}", simple_name(&test.class), test.method);
        (name.trim_end_matches('.').to_owned(), test.reason.clone())
    });
    names_with_reasons(screen, "Set aside", set_aside.collect());
    confinement_views::rows(screen, report);
    let skipped = report.skipped_modules.iter();
    let skipped = skipped.map(|it| (format!("module {}", it.module), it.reason.clone()));
    names_with_reasons(screen, "Skipped", skipped.collect());
}

fn names_with_reasons(screen: &mut Screen, mut label: &str, names: Vec<(String, String)>) {
    for (name, reason) in names.iter().take(NAMES_SHOWN) {
        start_row(screen, label).put(CAUTION, name);
        screen.line(DIM, format!("  {}", brief(reason)));
        label = "";
    }
    if names.len() > NAMES_SHOWN {
        row(
            screen,
            "",
            format!("and {} more in {REPORT_FILE}", names.len() - NAMES_SHOWN),
        );
    }
}

pub fn funnel(screen: &mut Screen, label: &str, stages: &[Stage]) {
    let width = stages.iter().map(|it| it.stage.len()).max().unwrap_or(0);
    let most = stages.iter().map(|it| it.entered).max().unwrap_or(0);
    let digits = most.to_string().len();
    let reached = stages.iter().filter(|stage| stage.entered > 0);
    for (index, stage) in reached.enumerate() {
        let (name, passed, entered) = (&stage.stage, stage.passed, stage.entered);
        start_row(screen, if index == 0 { label } else { "" }).text(format!(
            "{name:width$}  {passed:digits$} of {entered:digits$}"
        ));
        if let Some(reason) = &stage.commonest_reason {
            screen.put(DIM, format!("  commonest obstacle: {}", brief(reason)));
        }
        screen.end();
    }
}

pub fn files(screen: &mut Screen, report: &Report, result: &str, delivery: &Delivery) {
    row(screen, "Time", duration(report.timings.total_seconds));
    if let Some(example) = delivery.example {
        row(screen, "Example", format!("kept in {}", example.display()));
    }
    if let Some(folder) = &delivery.folder {
        row(screen, "Files", views::from_here(&folder.join(result)));
        row(screen, "", views::from_here(&folder.join(REPORT_FILE)));
    }
}

pub fn cut_short(screen: &mut Screen, report: &Report) {
    let halt = report.model_use.as_ref().and_then(|it| it.halt.as_ref());
    let notice = match report.stop_reason {
        Ending::Cap => &format!(
            "No more was asked, so this result is partial: {}",
            halt.map_or("", |it| &it.cause)
        ),
        Ending::Provider => {
            "The provider failed, so this result is partial. Finished work is kept."
        }
        Ending::Time => "The time ran out, so this result is partial. --time allows more.",
        Ending::Interrupted => "Interrupted, so this result is partial. Finished work is kept.",
        Ending::Finished | Ending::DryRun => return,
    };
    screen.end().line(CAUTION, notice);
}

pub fn brief(reason: &str) -> String {
    let first_line = reason.lines().next().unwrap_or_default();
    match first_line.char_indices().nth(MAX_REASON_WIDTH) {
        Some((end, _)) => format!("{}…", &first_line[..end]),
        None => first_line.to_owned(),
    }
}

pub fn start_row<'a>(screen: &'a mut Screen, label: &str) -> &'a mut Screen {
    screen.put(BOLD, format!("{label:11}"))
}

pub fn row(screen: &mut Screen, label: &str, text: impl std::fmt::Display) {
    start_row(screen, label).line(PLAIN, text);
}
