//! `show`: one proposal with its proof, one suspect with its crash, or one mutant with its fate.

use anyhow::Result;
use clap::Args;
use serde::Serialize;

use super::exit::Status;
use super::flags::Place;
use super::model_views;
use super::review::{Review, RunChoice, has_prefix};
use super::screen::{CAUTION, GOOD, ID, PLAIN, Screen};
use super::state;
use super::suspect_views;
use super::terminal::Terminal;
use super::views::{self, NextCommand, quoted};
use crate::report::{self, MutantEntry, MutantVerdict, Offer, ReachTest, Report, Reviewed, State};

#[derive(Args)]
pub struct ShowFlags {
    /// The id of a proposal, a suspect or a mutant, or its first characters
    id: String,
    #[command(flatten)]
    run: RunChoice,
}

enum Item<'a> {
    Offer(Offer<'a>),
    Mutant(&'a MutantEntry),
}

#[derive(Serialize)]
#[serde(untagged)]
enum Json<'a> {
    Proposal {
        proposal: Reviewed<'a>,
    },
    Suspect {
        suspect: Reviewed<'a>,
    },
    Mutant {
        mutant: &'a MutantEntry,
        covering_tests: Vec<&'a ReachTest>,
    },
}

pub fn run(flags: &ShowFlags, place: &Place, terminal: &Terminal) -> Result<Status> {
    let review = Review::open(&flags.run, place)?;
    let report = review.report_with(&flags.id, |report| !matches(report, &flags.id).is_empty())?;
    let report = review.with_reach(report)?;
    let found = matches(&report, &flags.id).into_iter();
    let item = review.pick(&flags.id, "proposal, suspect or mutant", found)?;
    if terminal.wants_json() {
        terminal.print_json(&match item {
            Item::Offer(offer @ Offer::Proposal(_)) => Json::Proposal {
                proposal: report::review_one(&review.root, offer)?,
            },
            Item::Offer(offer) => Json::Suspect {
                suspect: report::review_one(&review.root, offer)?,
            },
            Item::Mutant(mutant) => Json::Mutant {
                mutant,
                covering_tests: report.reach.tests_covering(mutant),
            },
        })?;
        return Ok(Status::Done);
    }

    let mut screen = Screen::default();
    match item {
        Item::Offer(offer) => {
            let reviewed = report::review_one(&review.root, offer)?;
            offer_in_full(&mut screen, &report, &reviewed, &review.next);
        }
        Item::Mutant(mutant) => mutant_in_full(&mut screen, &report, mutant, &review.next),
    }
    terminal.print(&screen)?;
    Ok(Status::Done)
}

/// Tests come first, so that a prefix that is enough for `apply` is enough here.
fn matches<'a>(report: &'a Report, prefix: &str) -> Vec<(&'a str, Item<'a>)> {
    let offers = Offer::all(report).map(|it| (it.id(), Item::Offer(it)));
    let mut found: Vec<_> = offers.filter(|(id, _)| has_prefix(id, prefix)).collect();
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

fn offer_in_full(screen: &mut Screen, report: &Report, reviewed: &Reviewed, next: &NextCommand) {
    let when = match reviewed.offer {
        Offer::Proposal(proposal) => {
            views::proposal_in_full(screen, report, proposal);
            "once you have checked its expected values"
        }
        Offer::Suspect(suspect) => {
            suspect_views::in_full(screen, suspect);
            "to have a failing test while you mend the code"
        }
    };
    let id = reviewed.offer.id();
    match &reviewed.state {
        State::Open if reviewed.offer.test().fails_here() => {}
        State::Open => {
            let (apply, reject) = (format!("apply {id}"), format!("reject {id}"));
            next.offer(
                screen,
                &[
                    (&apply, when),
                    (&reject, "so that nobody is offered it again"),
                ],
            );
        }
        State::Applied => _ = screen.end().line(GOOD, "It has been applied."),
        State::Rejected { reason } => {
            screen.end().lines(
                CAUTION,
                "",
                state::with_reason("It has been rejected", reason),
            );
            next.offer(
                screen,
                &[(&format!("reject --undo {id}"), "take that back")],
            );
        }
    }
}

fn mutant_in_full(screen: &mut Screen, report: &Report, mutant: &MutantEntry, next: &NextCommand) {
    views::mutant_in_full(screen, mutant, &report.reach.tests_covering(mutant));
    model_views::opinion(screen, report, &mutant.id);
    let id = &mutant.id;
    let mut commands = Vec::new();
    if let Some(proposal) = report.catcher(mutant) {
        screen
            .end()
            .text("Caught by the proposal ")
            .put(ID, &proposal.id);
        screen.line(PLAIN, format!("  {}", proposal.test_name()));
        commands.push((format!("show {}", proposal.id), "read that test"));
    } else if mutant.is_gap() {
        let (class, operator) = (quoted(&mutant.class), quoted(&mutant.operator));
        let improve = format!("improve --class {class} --operators {operator}");
        commands.push((improve, "look for a test that catches it"));
        let silence = format!("mutate --silence {}", quoted(&format!("{id} REASON")));
        commands.push((silence, "if no test could, or none should"));
    }
    match mutant.verdict {
        MutantVerdict::Uncovered => screen.end().line(PLAIN, "No test runs this code."),
        MutantVerdict::Unjudged => screen.end().line(
            PLAIN,
            "Only tests that were set aside may reach it, or it makes its tests trip a guard.",
        ),
        _ => screen,
    };
    commands.push((
        format!("mutate --mutant {id}"),
        "run it alone in a fresh JVM",
    ));
    let commands: Vec<_> = commands
        .iter()
        .map(|(words, why)| (&**words, *why))
        .collect();
    next.offer(screen, &commands);
}
