//! How a run looks whose proofs are not mutants: the lines that a proposal adds, and JaCoCo's figures.

use super::screen::{DIM, GOOD, PLAIN, Screen};
use super::summary::row;
use super::views::{MAX_CODE_WIDTH, count, percent};
use crate::report::{Coverage, CoverageCounter, CoveredLine, Proposal, Report};

/// The first `most` lines that a proposal adds.
pub fn proof(screen: &mut Screen, proposal: &Proposal, most: usize) {
    let shown = || proposal.covers.iter().take(most);
    let widths = shown().map(|line| location(line).chars().count());
    let width = widths.max().unwrap_or(0);
    for line in shown() {
        let code = line.code.as_deref().unwrap_or(&line.class);
        let dots = if code.chars().count() > MAX_CODE_WIDTH {
            "…"
        } else {
            ""
        };
        screen
            .text(format!("  covers  {:width$}   ", location(line)))
            .put(GOOD, format!("{code:.MAX_CODE_WIDTH$}{dots}"));
        if !line.first_to_cover {
            let added = count(line.instructions, "more instruction");
            screen.put(DIM, format!("   {added}"));
        }
        screen.line(PLAIN, "");
    }
    if proposal.covers.len() > most {
        screen.line(DIM, format!("  and {} more", proposal.covers.len() - most));
    }
}

fn location(line: &CoveredLine) -> String {
    let name = line.file.rsplit('/').next().unwrap_or_default();
    match line.line {
        0 => name.to_owned(),
        number => format!("{name}:{number}"),
    }
}

pub fn figures(screen: &mut Screen, report: &Report) {
    if let Some(coverage) = &report.coverage {
        row(
            screen,
            "Coverage",
            figure(coverage.instructions, "instruction"),
        );
        row(screen, "", figure(coverage.lines, "line"));
    }
}

fn figure(counter: CoverageCounter, noun: &str) -> String {
    let CoverageCounter {
        total,
        before,
        after,
    } = counter;
    let share = |covered: usize| match total {
        0 => String::new(),
        _ => format!(" ({})", percent((covered * 10_000 / total) as f64 / 100.0)),
    };
    let mut text = format!("{before} of {}{}", count(total, noun), share(before));
    if after > before {
        text += &format!(" before, {after}{} with the proposals", share(after));
    }
    text
}

/// Completes "3, ".
pub fn what_proposals_add(coverage: &Coverage) -> String {
    let added = coverage.instructions.after - coverage.instructions.before;
    format!("covering {}", count(added, "more instruction"))
}

/// Why a finished run found no candidate at all.
pub fn why_no_candidates(report: &Report) -> &'static str {
    let has_aims = report.funnel.first().is_some_and(|aims| aims.entered > 0);
    match &report.coverage {
        _ if report.api.is_some() => "No request gave a reply that a test could rely on.",
        None => "No variation of the suite's tests asserts anything new about the code in scope.",
        Some(_) if has_aims => {
            "No variation of the suite's tests covers more, as the selector counts it."
        }
        Some(_) => "The suite already covers every instruction in scope.",
    }
}
