//! `apply`: writes proposals into the test sources as they are now, all of them or none.

use std::io::{self, IsTerminal};

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::exit::Status;
use super::flags::Place;
use super::review::{Review, RunChoice, has_prefix};
use super::screen::{BOLD, CAUTION, DIM, PLAIN, Screen};
use super::terminal::Terminal;
use super::views::{self, count};
use crate::failure::Failure;
use crate::report::{Changes, Proposal, Report};
use crate::store::RunKind;

#[derive(Args)]
pub struct ApplyFlags {
    /// Ids of proposals, or their first characters. With none, step through them on a terminal
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Apply every proposal of the run
    #[arg(long, conflicts_with = "ids")]
    all: bool,
    #[command(flatten)]
    run: RunChoice,
}

pub fn run(flags: &ApplyFlags, place: &Place, terminal: &Terminal) -> Result<Status> {
    let review = Review::open(&flags.run, place)?;
    let chosen = if !flags.ids.is_empty() {
        by_id(&review, &flags.ids)?
    } else if flags.all {
        review.report(RunKind::Generator)?.proposals
    } else {
        step_through(&review, &review.report(RunKind::Generator)?)?
    };

    let changes = Changes::plan(&review.root, &chosen.iter().collect::<Vec<_>>());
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
    changes.write()?;

    let files: Vec<&str> = changes.file_names().collect();
    if terminal.wants_json() {
        terminal.print_json(&json!({
            "applied": changes.added,
            "already_applied": changes.present,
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
    terminal.print(&screen)?;
    Ok(Status::Done)
}

fn by_id(review: &Review, prefixes: &[String]) -> Result<Vec<Proposal>> {
    let mut chosen: Vec<Proposal> = Vec::new();
    for prefix in prefixes {
        let holds = |report: &Report| report.proposals.iter().any(|it| has_prefix(&it.id, prefix));
        let report = review.report_with(prefix, holds)?;
        let proposals = report.proposals.iter().map(|it| (it.id.as_str(), it));
        let proposal = review.pick(prefix, "proposal", proposals)?;
        if chosen.iter().all(|other| other.id != proposal.id) {
            chosen.push(proposal.clone());
        }
    }
    Ok(chosen)
}

enum Answer {
    Yes,
    No,
    AllTheRest,
    Quit,
}

/// Only collects the answers, so that Ctrl-C at any question leaves the sources as they were.
fn step_through(review: &Review, report: &Report) -> Result<Vec<Proposal>> {
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        return Err(Failure::usage(
            "stepping through proposals needs a terminal",
            "Name the proposals by their ids, or give --all.",
        ));
    }
    let plan = Changes::plan(&review.root, &report.proposals.iter().collect::<Vec<_>>());
    for conflict in &plan.conflicts {
        let notice = format!("{} cannot be applied: {}", conflict.test, conflict.reason);
        Screen::default().line(CAUTION, notice).to_stderr();
    }
    let open = report
        .proposals
        .iter()
        .filter(|it| plan.added.contains(&it.id));
    let open: Vec<Proposal> = open.cloned().collect();

    let mut chosen = Vec::new();
    for (index, proposal) in open.iter().enumerate() {
        let mut screen = Screen::default();
        screen
            .end()
            .line(DIM, format!("{} of {}", index + 1, open.len()));
        views::proposal_in_full(&mut screen, report, proposal);
        screen.end().to_stderr();
        match ask()? {
            Answer::Yes => chosen.push(proposal.clone()),
            Answer::No => {}
            Answer::AllTheRest => return Ok([&chosen, &open[index..]].concat()),
            Answer::Quit => break,
        }
    }
    Ok(chosen)
}

fn ask() -> Result<Answer> {
    loop {
        Screen::default()
            .put(
                BOLD,
                "Are its expected values right, and should it be added? ",
            )
            .text("[y]es, [n]o, [a]ll the rest, [q]uit: ")
            .to_stderr();
        let mut line = Vec::new();
        if io::BufRead::read_until(&mut io::stdin().lock(), b'\n', &mut line)? == 0 {
            return Ok(Answer::Quit);
        }
        match line.trim_ascii().to_ascii_lowercase().as_slice() {
            b"y" | b"yes" => return Ok(Answer::Yes),
            b"n" | b"no" => return Ok(Answer::No),
            b"a" | b"all" => return Ok(Answer::AllTheRest),
            b"q" | b"quit" => return Ok(Answer::Quit),
            _ => {}
        }
    }
}
