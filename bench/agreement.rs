//! Where PIT and caseharden disagree on detected or undetected, and who was wrong.

use std::collections::{BTreeMap, BTreeSet};

use crate::verdicts::{Identity, Mutant, Mutants};

/// PIT's status for each mutant.
pub type Statuses = BTreeMap<Identity, String>;

/// As [`Mutant::is_detected`]. PIT scores a crash or a class that does not load as detected.
pub fn is_detected_by_pit(status: &str) -> Option<bool> {
    match status {
        "SURVIVED" | "NO_COVERAGE" => Some(false),
        "NOT_STARTED" | "STARTED" => None,
        _ => Some(true),
    }
}

pub struct Agreement<'a> {
    /// How many mutants both tools have.
    pub shared: usize,
    pub only_in_pit: Vec<&'a Identity>,
    pub only_here: usize,
    pub disputes: Vec<Dispute<'a>>,
}

/// A mutant on which at least one of our runs disagrees with PIT.
pub struct Dispute<'a> {
    pub status: &'a str,
    /// The mutant as each of our runs judged it.
    pub ours: Vec<&'a Mutant>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrong {
    Pit,
    Caseharden,
    Both,
    /// Even alone, the mutant got no verdict.
    Unsettled,
}

impl<'a> Agreement<'a> {
    pub fn between(pit: &'a Statuses, runs: &[&'a Mutants]) -> Self {
        let mut ours: BTreeMap<Identity, Vec<&Mutant>> = BTreeMap::new();
        for mutant in runs.iter().flat_map(|run| run.values()) {
            ours.entry(mutant.identity()).or_default().push(mutant);
        }
        let (mut only_in_pit, mut disputes) = (Vec::new(), Vec::new());
        for (identity, status) in pit {
            let agrees = |it: &&Mutant| it.is_detected() == is_detected_by_pit(status);
            match ours.remove(identity) {
                None => only_in_pit.push(identity),
                Some(ours) if ours.iter().all(agrees) => {}
                Some(ours) => disputes.push(Dispute { status, ours }),
            }
        }
        Self {
            shared: pit.len() - only_in_pit.len(),
            only_in_pit,
            only_here: ours.len(),
            disputes,
        }
    }
}

impl Dispute<'_> {
    pub fn mutant(&self) -> &Mutant {
        self.ours[0]
    }

    pub fn our_verdicts(&self) -> String {
        let verdicts: BTreeSet<&str> = self.ours.iter().map(|it| &it.verdict[..]).collect();
        Vec::from_iter(verdicts).join(" or ")
    }

    /// One wrong run of ours is enough to count against us.
    pub fn settle(&self, alone: &Mutant) -> Wrong {
        let truth = alone.is_detected();
        let we_are_right = self.ours.iter().all(|it| it.is_detected() == truth);
        match (
            truth,
            we_are_right,
            is_detected_by_pit(self.status) == truth,
        ) {
            (None, ..) => Wrong::Unsettled,
            (_, true, _) => Wrong::Pit,
            (_, false, true) => Wrong::Caseharden,
            (_, false, false) => Wrong::Both,
        }
    }
}
