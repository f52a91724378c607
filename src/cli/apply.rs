//! `apply`: writes proposals into the test sources as they are now, all of them or none.

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::exit::{self, Status};
use super::flags::Place;
use super::review::{Review, RunChoice};
use super::screen::{PLAIN, Screen};
use super::state;
use super::stepping;
use super::terminal::Terminal;
use super::views::count;
use crate::events::Events;
use crate::failure::Failure;
use crate::report::{
    self, Changes, DECISIONS_FILE, DecisionsFile, Offer, Proposal, Reviewed, State,
};
use crate::store::{Editor, RunKind};

#[derive(Args)]
pub struct ApplyFlags {
    /// Ids of proposals or suspects, or their first characters. With none, step through the proposals
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Apply every proposal of the run that is not rejected
    #[arg(long, conflicts_with = "ids")]
    all: bool,
    #[command(flatten)]
    run: RunChoice,
}

#[derive(Default)]
struct Choice {
    tests: Vec<Proposal>,
    /// The ids of the proposals that are left out because they are rejected.
    rejected: Vec<String>,
}

pub fn run(flags: &ApplyFlags, place: &Place, terminal: &Terminal) -> Result<Status> {
    let review = Review::open(&flags.run, place)?;
    let events = terminal.events();
    Editor::settle(&review.root, &events)?;
    let choice = match flags.ids.is_empty() {
        true => from_the_run(&review, flags.all, &events)?,
        false => Choice {
            tests: by_id(&review, &flags.ids)?,
            ..Choice::default()
        },
    };

    let editor = Editor::open(&review.root, &events)?;
    let changes = Changes::plan(&review.root, &choice.tests.iter().collect::<Vec<_>>());
    if !changes.conflicts.is_empty() {
        let conflicts = changes.conflicts.iter();
        let lines = conflicts.map(|it| format!("\n  {}  {}: {}", it.id, it.test, it.reason));
        return Err(Failure::usage(
            format!(
                "nothing was applied, because of conflicts:{}",
                lines.collect::<String>()
            ),
            "Apply the others by their ids, or run `improve` again on the sources as they are now.",
        ));
    }
    // From here on, Ctrl-C lets the writing finish.
    exit::stop_on_interrupt(None, events)?;
    changes.write(&editor)?;
    drop(editor);

    let files: Vec<&str> = changes.file_names().collect();
    if terminal.wants_json() {
        terminal.print_json(&json!({
            "applied": changes.added,
            "already_applied": changes.present,
            "rejected": choice.rejected,
            "files": files,
        }))?;
        return Ok(Status::Done);
    }
    let mut screen = Screen::default();
    if files.is_empty() {
        screen.line(PLAIN, "Nothing to apply.");
    } else {
        screen.line(
            PLAIN,
            format!("Applied {} to:", count(changes.added.len(), "proposal")),
        );
        screen.lines(PLAIN, "  ", files.join("\n"));
    }
    if !changes.present.is_empty() {
        let present = count(changes.present.len(), "proposal");
        screen.line(PLAIN, format!("{present} had been applied already."));
    }
    if !choice.rejected.is_empty() {
        let rejected = count(choice.rejected.len(), "proposal");
        screen.line(
            PLAIN,
            format!("Left out {rejected} that {DECISIONS_FILE} rejects."),
        );
    }
    terminal.print(&screen)?;
    Ok(Status::Done)
}

/// Only here can a suspect be chosen.
fn by_id(review: &Review, prefixes: &[String]) -> Result<Vec<Proposal>> {
    let mut chosen: Vec<Proposal> = Vec::new();
    for prefix in prefixes {
        let test = review.with_offer(prefix, |offer| {
            if offer.test().fails_here() {
                return Err(Failure::usage(
                    format!(
                        "{} fails on this version, and would break the build",
                        offer.id()
                    ),
                    format!(
                        "`{}` prints it, to copy while you mend the code.",
                        review.next.with(&format!("show {}", offer.id()))
                    ),
                ));
            }
            let State::Rejected { reason } = report::review_one(&review.root, offer)?.state else {
                return Ok(offer.test());
            };
            let undo = review.next.with(&format!("reject --undo {}", offer.id()));
            Err(Failure::usage(
                state::with_reason(&format!("{} was rejected", offer.id()), &reason),
                format!("Take that back with `{undo}`, and apply it then."),
            ))
        })?;
        if chosen.iter().all(|other| other.id != test.id) {
            chosen.push(test);
        }
    }
    Ok(chosen)
}

/// The latest run's proposals that nobody has rejected, or those of them that the user accepts.
fn from_the_run(review: &Review, takes_all: bool, events: &Events) -> Result<Choice> {
    let report = review.report(RunKind::Generator)?;
    let mut choice = Choice::default();
    for Reviewed { offer, state } in report::review(&review.root, Offer::proposals(&report))? {
        match state {
            State::Rejected { .. } => choice.rejected.push(offer.id().to_owned()),
            State::Open | State::Applied => choice.tests.push(offer.test()),
        }
    }
    if !takes_all {
        let plan = Changes::plan(&review.root, &choice.tests.iter().collect::<Vec<_>>());
        let answers = stepping::ask_about(&choice.tests, &plan, &report)?;
        if !answers.rejected.is_empty() {
            let _turn = Editor::open(&review.root, events)?;
            let mut file = DecisionsFile::read(&review.root)?;
            for rejection in answers.rejected {
                choice.rejected.push(rejection.id.clone());
                file.add(rejection)?;
            }
            file.write()?;
        }
        choice.tests = answers.accepted;
    }
    Ok(choice)
}
