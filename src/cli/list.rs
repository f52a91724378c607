//! `list`: a run's proposals, suspects, mutants or methods, one a line.

use std::collections::BTreeMap;

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::exit::Status;
use super::flags::Place;
use super::review::{Review, RunChoice};
use super::screen::{DIM, GOOD, ID, PLAIN, Screen};
use super::suspect_views;
use super::terminal::Terminal;
use super::views::{self, count};
use crate::bytecode::{method_label, signature_label};
use crate::report::{
    self, MethodEntry, MethodVerdict, MutantEntry, MutantVerdict, Offer, Proposal, Report, Reviewed,
};
use crate::store::RunKind;

#[derive(Args)]
pub struct ListFlags {
    /// What to list [default: mutants after `mutate`, otherwise proposals]
    kind: Option<Kind>,
    /// List every mutant or method, not only those that the suite misses
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    run: RunChoice,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Kind {
    Proposals,
    /// Inputs that crash the code
    Suspects,
    Mutants,
    /// With the verdicts of whole-method operators
    Methods,
}

pub fn run(flags: &ListFlags, place: &Place, terminal: &Terminal) -> Result<Status> {
    let review = Review::open(&flags.run, place)?;
    let report = review.report(match flags.kind {
        Some(Kind::Proposals | Kind::Suspects) => RunKind::Generator,
        _ => RunKind::Any,
    })?;
    if flags.kind == Some(Kind::Methods) {
        let is_listed = |it: &MethodVerdict| flags.all || *it != MethodVerdict::Tested;
        let methods: Vec<&MethodEntry> = (MethodVerdict::WORST_FIRST.into_iter().filter(is_listed))
            .flat_map(|verdict| (report.methods.iter()).filter(move |it| it.verdict == verdict))
            .collect();
        match terminal.wants_json() {
            true => terminal.print_json(&methods)?,
            false => terminal.print(&method_lines(&report, &methods))?,
        }
        return Ok(Status::Done);
    }
    let lists_mutants = match flags.kind {
        Some(kind) => kind == Kind::Mutants,
        None => flags.all || report.run.command == "mutate",
    };
    if lists_mutants {
        let mutants = match flags.all {
            true => report.mutants.items.iter().collect(),
            false => report.worst_gaps(),
        };
        match terminal.wants_json() {
            true => terminal.print_json(&mutants)?,
            false => terminal.print(&mutant_lines(&report, &mutants))?,
        }
        return Ok(Status::Done);
    }
    let (offers, if_none) = match flags.kind {
        Some(Kind::Suspects) => (
            report::review(&review.root, Offer::suspects(&report))?,
            "found no suspects",
        ),
        _ => (
            report::review(&review.root, Offer::new_tests(&report))?,
            "made no proposals",
        ),
    };
    if terminal.wants_json() {
        terminal.print_json(&offers)?;
    } else if offers.is_empty() {
        terminal
            .print(Screen::default().line(PLAIN, format!("Run {} {if_none}.", report.run.id)))?;
    } else {
        terminal.print(&offer_lines(&offers))?;
    }
    Ok(Status::Done)
}

fn offer_lines(offers: &[Reviewed]) -> Screen {
    let mut screen = Screen::default();
    for Reviewed { offer, state } in offers {
        match offer {
            Offer::Proposal(proposal) => proposal_line(&mut screen, proposal),
            Offer::Suspect(suspect) => suspect_views::headline(&mut screen, suspect),
        }
        state.mark(&mut screen);
    }
    screen
}

fn proposal_line(screen: &mut Screen, proposal: &Proposal) {
    let catches = match (proposal.kills.len(), proposal.covers.len()) {
        _ if proposal.fails_here() => "fails".to_owned(),
        (0, 0) => String::new(),
        (0, lines) => count(lines, "line"),
        (faults, _) => count(faults, "fault"),
    };
    screen
        .put(ID, &proposal.id)
        .put(DIM, format!("  {catches:>9}  "))
        .text(proposal.test_name());
}

fn method_lines(report: &Report, methods: &[&MethodEntry]) -> Screen {
    let (mut screen, run) = (Screen::default(), &report.run.id);
    if report.methods.is_empty() {
        screen.line(
            PLAIN,
            format!("Run {run} replaced no method's body. --operators DESCARTES does."),
        );
    } else if methods.is_empty() {
        screen.line(PLAIN, format!("Run {run} found every method tested."));
    }
    for method in methods {
        screen
            .text(format!("{:18}", method.verdict.name()))
            .text(signature_label(
                &method.class,
                &method.method,
                &method.descriptor,
            ))
            .line(DIM, format!("  {}:{}", method.file, method.line));
    }
    screen
}

fn mutant_lines(report: &Report, mutants: &[&MutantEntry]) -> Screen {
    let mut screen = Screen::default();
    if mutants.is_empty() {
        screen.line(
            PLAIN,
            match report.mutants.total {
                0 => format!("Run {} had no mutants in scope.", report.run.id),
                _ => format!("Run {} found no missed faults.", report.run.id),
            },
        );
    }
    let methods: BTreeMap<&String, MethodVerdict> = (report.methods.iter())
        .flat_map(|method| method.mutants.iter().map(|id| (id, method.verdict)))
        .collect();
    let (verdicts, locations) = (
        widest(mutants, views::verdict),
        widest(mutants, views::location),
    );
    for mutant in mutants {
        screen
            .put(ID, &mutant.id)
            .put(DIM, format!("  {:verdicts$}", views::verdict(mutant)));
        place_and_fault(&mut screen, mutant, locations);
        if let Some(verdict) = methods.get(&mutant.id) {
            screen.put(DIM, format!("  {}", verdict.name()));
        }
        if let Some(proposal) = report.catcher(mutant) {
            screen.put(GOOD, format!("  caught by {}", proposal.id));
        }
        screen.end();
    }
    screen
}

/// What `mutate --list` prints.
pub fn print_catalog(report: &Report, terminal: &Terminal) -> Result<()> {
    let mutants: Vec<&MutantEntry> = report.mutants.items.iter().collect();
    if terminal.wants_json() {
        return terminal.print_json(&mutants);
    }
    let mut screen = Screen::default();
    let locations = widest(&mutants, views::location);
    for mutant in &mutants {
        place_and_fault(screen.put(ID, &mutant.id), mutant, locations);
        screen.end();
    }
    let to_run = mutants
        .iter()
        .filter(|it| it.verdict == MutantVerdict::NotRun);
    screen.line(
        DIM,
        format!(
            "{} to judge; none was run.",
            count(to_run.count(), "mutant")
        ),
    );
    terminal.print(&screen)
}

fn place_and_fault(screen: &mut Screen, mutant: &MutantEntry, width: usize) {
    let (place, method) = (
        views::location(mutant),
        method_label(&mutant.class, &mutant.method),
    );
    screen.text(format!(
        "  {place:width$}  {method}: {}",
        mutant.description
    ));
    if let Some(reason) = &mutant.silence_reason {
        screen.put(DIM, format!("  (silenced: {reason})"));
    }
}

fn widest(mutants: &[&MutantEntry], column: fn(&MutantEntry) -> String) -> usize {
    let widths = mutants.iter().map(|it| column(it).chars().count());
    widths.max().unwrap_or(0)
}
