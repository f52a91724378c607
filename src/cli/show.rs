//! `show`: one proposal with its proof, or one mutant with its fate.

use anyhow::Result;
use clap::Args;
use serde::Serialize;

use super::exit::Status;
use super::flags::Place;
use super::review::{Review, RunChoice, has_prefix};
use super::screen::{BOLD, DIM, GOOD, ID, PLAIN, Screen};
use super::terminal::Terminal;
use super::views;
use crate::report::{Changes, MutantEntry, Proposal, Report, simple_name};

#[derive(Args)]
pub struct ShowFlags {
    /// The id of a proposal or a mutant, or its first characters
    id: String,
    #[command(flatten)]
    run: RunChoice,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Item<'a> {
    Proposal(&'a Proposal),
    Mutant(&'a MutantEntry),
}

pub fn run(flags: &ShowFlags, place: &Place, terminal: &Terminal) -> Result<Status> {
    let review = Review::open(&flags.run, place)?;
    let report = review.report_with(&flags.id, |report| !matches(report, &flags.id).is_empty())?;
    let found = matches(&report, &flags.id).into_iter();
    let item = review.pick(&flags.id, "proposal or mutant", found)?;
    if terminal.wants_json() {
        terminal.print_json(&item)?;
        return Ok(Status::Done);
    }

    let mut screen = Screen::default();
    match item {
        Item::Proposal(proposal) => {
            views::proposal_in_full(&mut screen, &report, proposal);
            if Changes::applied(&review.root, std::slice::from_ref(proposal)).is_empty() {
                let apply = format!("apply {}", proposal.id);
                let commands = [(apply.as_str(), "once you have checked its expected values")];
                review.next.offer(&mut screen, &commands);
            } else {
                screen.end().line(GOOD, "It has been applied.");
            }
        }
        Item::Mutant(mutant) => mutant_in_full(&mut screen, &report, mutant),
    }
    terminal.print(&screen)?;
    Ok(Status::Done)
}

/// Proposals come first, so that a prefix that is enough for `apply` is enough here.
fn matches<'a>(report: &'a Report, prefix: &str) -> Vec<(&'a str, Item<'a>)> {
    let proposals = report
        .proposals
        .iter()
        .map(|it| (&*it.id, Item::Proposal(it)));
    let mut found: Vec<_> = proposals.filter(|(id, _)| has_prefix(id, prefix)).collect();
    if found.is_empty() {
        let mutants = report
            .mutants
            .items
            .iter()
            .map(|it| (&*it.id, Item::Mutant(it)));
        found.extend(mutants.filter(|(id, _)| has_prefix(id, prefix)));
    }
    found
}

fn mutant_in_full(screen: &mut Screen, report: &Report, mutant: &MutantEntry) {
    screen
        .put(ID, &mutant.id)
        .put(BOLD, format!("  {}", views::signature(mutant)))
        .line(PLAIN, format!("   {}", views::verdict(mutant)))
        .line(DIM, format!("{}:{}", mutant.file, mutant.line))
        .end();
    views::fault(screen.text("    "), 4, mutant);
    screen.end().line(
        PLAIN,
        format!("{}: {}", mutant.operator, mutant.description),
    );
    if let Some(killer) = &mutant.killed_by {
        let class = simple_name(&killer.class);
        screen.line(PLAIN, format!("Killed by {class}.{}", killer.method));
    }
    if let Some(proposal) = report.catcher(mutant) {
        screen.text("Caught by the proposal ").put(ID, &proposal.id);
        screen.line(PLAIN, format!("  {}", proposal.test_name()));
    }
}
