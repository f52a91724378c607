//! `list`: a run's proposals or mutants, one a line.

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::exit::Status;
use super::flags::Place;
use super::review::{Review, RunChoice};
use super::screen::{DIM, GOOD, ID, PLAIN, Screen};
use super::terminal::Terminal;
use super::views::{self, count};
use crate::report::{Changes, MutantEntry, Report};
use crate::store::RunKind;

#[derive(Args)]
pub struct ListFlags {
    /// What to list [default: mutants after `mutate`, otherwise proposals]
    kind: Option<Kind>,
    /// List every mutant, not only those that the suite misses
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    run: RunChoice,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Kind {
    Proposals,
    Mutants,
}

pub fn run(flags: &ListFlags, place: &Place, terminal: &Terminal) -> Result<Status> {
    let review = Review::open(&flags.run, place)?;
    let report = review.report(match flags.kind {
        Some(Kind::Proposals) => RunKind::Generator,
        _ => RunKind::Any,
    })?;
    let lists_mutants = match flags.kind {
        Some(kind) => kind == Kind::Mutants,
        None => flags.all || report.run.command == "mutate",
    };
    let mutants = match flags.all {
        true => report.mutants.items.iter().collect(),
        false => report.worst_gaps(),
    };
    match (lists_mutants, terminal.wants_json()) {
        (true, true) => terminal.print_json(&mutants)?,
        (true, false) => terminal.print(&mutant_lines(&report, &mutants))?,
        (false, true) => terminal.print_json(&report.proposals)?,
        (false, false) => terminal.print(&proposal_lines(&report, &review))?,
    }
    Ok(Status::Done)
}

fn proposal_lines(report: &Report, review: &Review) -> Screen {
    let mut screen = Screen::default();
    if report.proposals.is_empty() {
        screen.line(PLAIN, format!("Run {} made no proposals.", report.run.id));
    }
    let applied = Changes::applied(&review.root, &report.proposals);
    for proposal in &report.proposals {
        let catches = count(proposal.kills.len(), "fault");
        screen
            .put(ID, &proposal.id)
            .put(DIM, format!("  {catches:>9}  "));
        screen.text(proposal.test_name());
        if applied.contains(&proposal.id) {
            screen.put(GOOD, "  applied");
        }
        screen.end();
    }
    screen
}

fn mutant_lines(report: &Report, mutants: &[&MutantEntry]) -> Screen {
    let mut screen = Screen::default();
    if mutants.is_empty() {
        screen.line(
            PLAIN,
            format!("Run {} found no missed faults.", report.run.id),
        );
    }
    let widest = |column: fn(&MutantEntry) -> String| {
        let widths = mutants.iter().map(|it| column(it).chars().count());
        widths.max().unwrap_or(0)
    };
    let (verdicts, locations) = (widest(views::verdict), widest(views::location));
    for mutant in mutants {
        screen
            .put(ID, &mutant.id)
            .put(DIM, format!("  {:verdicts$}  ", views::verdict(mutant)))
            .text(format!("{:locations$}  ", views::location(mutant)))
            .text(format!("{}: {}", views::method(mutant), mutant.description));
        if let Some(proposal) = report.catcher(mutant) {
            screen.put(GOOD, format!("  caught by {}", proposal.id));
        }
        screen.end();
    }
    screen
}
