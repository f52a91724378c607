//! What each team made of the tests for its files.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::{Kept, Opinions, per};
use crate::project::Owners;
use crate::report::{Offer, State, review};

#[derive(Default, Serialize)]
pub struct Team {
    /// Null for the files that nobody owns.
    pub team: Option<String>,
    pub kept: usize,
    pub applied: usize,
    pub rejected: usize,
    pub open: usize,
    /// The applied as a percentage of the applied and rejected.
    pub acceptance: Option<f64>,
    /// The commonest first.
    pub reasons: Vec<Reason>,
    pub opinion: Relevance,
}

#[derive(Serialize)]
pub struct Reason {
    pub reason: Option<String>,
    pub count: usize,
}

/// Whether a model thought that any fault which a test catches bears on the concern.
#[derive(Default, Serialize)]
pub struct Relevance {
    pub relevant: Opinions,
    pub relevant_among_applied: Opinions,
}

/// By name, with the unowned last. A test whose file has several owners counts for each.
pub(super) fn of(kept: &[Kept], root: &Path, owners: &Owners) -> Result<Vec<Team>> {
    let mut teams: BTreeMap<Option<&str>, Team> = BTreeMap::new();
    // A review knows tests by id alone, which only tells those of one file apart.
    for tests in kept.chunk_by(|a, b| a.proposal.file == b.proposal.file) {
        let mut names = Vec::from_iter(owners.of(&tests[0].proposal.file).into_iter().map(Some));
        if names.is_empty() {
            names.push(None);
        }
        let reviewed = review(root, tests.iter().map(|it| Offer::Proposal(it.proposal)))?;
        for (test, reviewed) in tests.iter().zip(reviewed) {
            for name in &names {
                teams.entry(*name).or_default().add(test, &reviewed.state);
            }
        }
    }
    let mut teams = Vec::from_iter(teams.into_iter().map(|(name, mut team)| {
        team.team = name.map(str::to_owned);
        team.acceptance = per(100.0 * team.applied as f64, team.applied + team.rejected);
        (team.reasons).sort_by(|a, b| (b.count, &a.reason).cmp(&(a.count, &b.reason)));
        team
    }));
    teams.sort_by_key(|it| it.team.is_none());
    Ok(teams)
}

impl Team {
    fn add(&mut self, test: &Kept, state: &State) {
        self.kept += 1;
        self.opinion.relevant.add(test.relevant);
        match state {
            State::Open => self.open += 1,
            State::Applied => {
                self.applied += 1;
                self.opinion.relevant_among_applied.add(test.relevant);
            }
            State::Rejected { reason } => {
                self.rejected += 1;
                let mut known = self.reasons.iter_mut();
                match known.find(|it| gist(&it.reason) == gist(reason)) {
                    Some(known) => known.count += 1,
                    None => self.reasons.push(Reason {
                        reason: reason.clone(),
                        count: 1,
                    }),
                }
            }
        }
    }
}

/// People type one reason with and without a capital and a full stop.
fn gist(reason: &Option<String>) -> String {
    let text = reason.as_deref().unwrap_or_default();
    text.trim().trim_end_matches('.').to_lowercase()
}
