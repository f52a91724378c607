//! `reject`: records that the team does not want a proposal or a suspect, or takes that back.

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::exit::Status;
use super::flags::Place;
use super::review::{Review, RunChoice, has_prefix};
use super::screen::{DIM, ID, PLAIN, Screen};
use super::terminal::Terminal;
use super::views;
use crate::failure::Failure;
use crate::report::{DECISIONS_FILE, DecisionsFile, Rejection};
use crate::store::Editor;

#[derive(Args)]
pub struct RejectFlags {
    /// Ids of proposals or suspects, or their first characters
    #[arg(value_name = "ID", required = true)]
    ids: Vec<String>,
    /// Why, for the rest of the team
    #[arg(long, value_name = "TEXT", value_parser = Rejection::reason_from, allow_hyphen_values = true)]
    reason: Option<String>,
    /// Take the rejections back
    #[arg(long, conflicts_with = "reason")]
    undo: bool,
    #[command(flatten)]
    run: RunChoice,
}

pub fn run(flags: &RejectFlags, place: &Place, terminal: &Terminal) -> Result<Status> {
    let review = Review::open(&flags.run, place)?;
    let turn = Editor::open(&review.root, &terminal.events())?;
    let mut file = DecisionsFile::read(&review.root)?;
    let (changed, unchanged) = match flags.undo {
        true => (undo(&review, &mut file, &flags.ids)?, Vec::new()),
        false => reject(&review, &mut file, flags)?,
    };
    if !changed.is_empty() {
        file.write()?;
    }
    drop(turn);

    let ids = |list: &[Rejection]| Vec::from_iter(list.iter().map(|it| it.id.clone()));
    if terminal.wants_json() {
        terminal.print_json(&match flags.undo {
            true => json!({"restored": ids(&changed), "file": DECISIONS_FILE}),
            false => json!({"rejected": ids(&changed), "already_rejected": ids(&unchanged), "file": DECISIONS_FILE}),
        })?;
        return Ok(Status::Done);
    }
    let mut screen = Screen::default();
    let outcome = if flags.undo { "open again" } else { "rejected" };
    for (list, outcome) in [(&changed, outcome), (&unchanged, "was rejected already")] {
        for rejection in list {
            screen
                .put(ID, &rejection.id)
                .text(format!("  {}", rejection.test));
            screen.line(DIM, format!("  {outcome}"));
        }
    }
    let path = views::from_here(&review.root.join(DECISIONS_FILE));
    if !changed.is_empty() {
        screen.line(
            PLAIN,
            format!("Commit {path}, so that this holds for the whole team."),
        );
    } else if flags.reason.is_some() {
        screen.line(PLAIN, format!("To change a reason, edit {path}."));
    }
    terminal.print(&screen)?;
    Ok(Status::Done)
}

/// Returns the new entries, and those that the file made needless.
fn reject(
    review: &Review,
    file: &mut DecisionsFile,
    flags: &RejectFlags,
) -> Result<(Vec<Rejection>, Vec<Rejection>)> {
    let (mut new, mut known) = (Vec::new(), Vec::new());
    for prefix in &flags.ids {
        let rejection = Rejection {
            reason: flags.reason.clone().filter(|it| !it.is_empty()),
            ..review.with_offer(prefix, |offer| Ok(offer.rejection()))?
        };
        if file.decisions().against(&rejection).is_none() {
            file.add(rejection.clone())?;
            new.push(rejection);
        } else if !new.contains(&rejection) && !known.contains(&rejection) {
            known.push(rejection);
        }
    }
    Ok((new, known))
}

/// The file is enough to go by, since the run may have been on a colleague's machine.
fn undo(review: &Review, file: &mut DecisionsFile, prefixes: &[String]) -> Result<Vec<Rejection>> {
    let mut meant: Vec<Rejection> = Vec::new();
    for prefix in prefixes {
        let mut named: Vec<_> = file
            .rejections()
            .filter(|it| has_prefix(&it.id, prefix))
            .collect();
        named.dedup_by_key(|it| &it.id);
        if !named.is_empty() {
            let named = named.into_iter().map(|it| (it.id.as_str(), it));
            meant.push(review.pick(prefix, "rejection", named)?.clone());
            continue;
        }
        let of_a_run = review
            .with_offer(prefix, |offer| Ok(offer.rejection()))
            .ok();
        let rejected = of_a_run.filter(|it| file.decisions().against(it).is_some());
        meant.push(rejected.ok_or_else(|| {
            Failure::usage(
                format!("nothing rejected has the id {prefix:.80}"),
                format!("{DECISIONS_FILE} holds the ids of what is."),
            )
        })?);
    }
    file.remove(|entry| meant.iter().any(|it| entry.bears_on(it)))
}
