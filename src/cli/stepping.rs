//! `apply` with no id: asks about each open proposal on a terminal.

use std::io::{self, BufRead, IsTerminal};

use anyhow::Result;

use super::screen::{BOLD, CAUTION, DIM, Screen};
use super::views;
use crate::failure::Failure;
use crate::report::{Changes, Proposal, Rejection, Report};

#[derive(Default)]
pub struct Answers {
    pub accepted: Vec<Proposal>,
    pub rejected: Vec<Rejection>,
}

/// Only collects the answers, so that Ctrl-C at any question leaves every file as it was.
pub fn ask_about(proposals: &[Proposal], plan: &Changes, report: &Report) -> Result<Answers> {
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        return Err(Failure::usage(
            "stepping through proposals needs a terminal",
            "Name the proposals by their ids, or give --all.",
        ));
    }
    for conflict in &plan.conflicts {
        let notice = format!("{} cannot be applied: {}", conflict.test, conflict.reason);
        Screen::default().line(CAUTION, notice).to_stderr();
    }
    let open = proposals.iter().filter(|it| plan.added.contains(&it.id));
    let open: Vec<Proposal> = open.cloned().collect();

    let mut answers = Answers::default();
    for (index, proposal) in open.iter().enumerate() {
        let mut screen = Screen::default();
        screen
            .end()
            .line(DIM, format!("{} of {}", index + 1, open.len()));
        views::proposal_in_full(&mut screen, report, proposal);
        screen.end().to_stderr();
        match ask()? {
            Answer::Yes => answers.accepted.push(proposal.clone()),
            Answer::NotNow => {}
            Answer::Reject(reason) => answers.rejected.push(Rejection {
                reason,
                ..Rejection::of_proposal(proposal)
            }),
            Answer::AllTheRest => {
                answers.accepted.extend_from_slice(&open[index..]);
                break;
            }
            Answer::Quit => break,
        }
    }
    Ok(answers)
}

enum Answer {
    Yes,
    NotNow,
    Reject(Option<String>),
    AllTheRest,
    Quit,
}

fn ask() -> Result<Answer> {
    loop {
        let line = prompt(
            "Are its expected values right, and should it be added? ",
            "[y]es, [n]ot now, [r]eject, [a]ll the rest, [q]uit: ",
        )?;
        match line.as_deref().map(str::to_lowercase).as_deref() {
            Some("y" | "yes") => return Ok(Answer::Yes),
            Some("n" | "no" | "not now") => return Ok(Answer::NotNow),
            Some("r" | "reject") => return ask_why().map(Answer::Reject),
            Some("a" | "all") => return Ok(Answer::AllTheRest),
            Some("q" | "quit") | None => return Ok(Answer::Quit),
            Some(_) => {}
        }
    }
}

fn ask_why() -> Result<Option<String>> {
    loop {
        let line = prompt("Why? ", "Enter alone gives no reason: ")?;
        match Rejection::reason_from(&line.unwrap_or_default()) {
            Ok(reason) => return Ok(Some(reason).filter(|it| !it.is_empty())),
            Err(refusal) => Screen::default().line(CAUTION, refusal).to_stderr(),
        }
    }
}

/// `None` at the end of the input.
fn prompt(question: &str, choices: &str) -> Result<Option<String>> {
    Screen::default()
        .put(BOLD, question)
        .text(choices)
        .to_stderr();
    let mut line = Vec::new();
    let length = io::stdin().lock().read_until(b'\n', &mut line)?;
    Ok((length > 0).then(|| String::from_utf8_lossy(&line).trim().to_owned()))
}
