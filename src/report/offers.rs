//! What has become of a run's proposals and suspects since: open, applied or rejected.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::{Changes, Decisions, Proposal, Rejection, Report, SuspectEntry};

/// A test that a run offers.
#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
pub enum Offer<'a> {
    Proposal(&'a Proposal),
    Suspect(&'a SuspectEntry),
}

impl<'a> Offer<'a> {
    pub fn proposals(report: &'a Report) -> impl Iterator<Item = Self> {
        report.proposals.iter().map(Self::Proposal)
    }

    pub fn suspects(report: &'a Report) -> impl Iterator<Item = Self> {
        report.suspects.iter().map(Self::Suspect)
    }

    /// With the tests that pass only on the version that the run compared this one with.
    pub fn new_tests(report: &'a Report) -> impl Iterator<Item = Self> {
        let failing_here = report.comparison.iter().flat_map(|it| &it.failing_here);
        Self::proposals(report).chain(failing_here.map(Self::Proposal))
    }

    pub fn all(report: &'a Report) -> impl Iterator<Item = Self> {
        Self::new_tests(report).chain(Self::suspects(report))
    }

    pub fn id(self) -> &'a str {
        match self {
            Self::Proposal(proposal) => &proposal.id,
            Self::Suspect(suspect) => &suspect.id,
        }
    }

    pub fn test(self) -> Proposal {
        match self {
            Self::Proposal(proposal) => proposal.clone(),
            Self::Suspect(suspect) => suspect.test(),
        }
    }

    pub fn rejection(self) -> Rejection {
        match self {
            Self::Proposal(proposal) => Rejection::of_proposal(proposal),
            Self::Suspect(suspect) => Rejection::of_suspect(suspect),
        }
    }
}

/// A test that is in the sources counts as applied, whatever was decided about it.
#[derive(Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum State {
    Open,
    Applied,
    Rejected { reason: Option<String> },
}

#[derive(Serialize)]
pub struct Reviewed<'a> {
    #[serde(flatten)]
    pub offer: Offer<'a>,
    #[serde(flatten)]
    pub state: State,
}

pub fn review<'a>(
    root: &Path,
    offers: impl IntoIterator<Item = Offer<'a>>,
) -> Result<Vec<Reviewed<'a>>> {
    let decisions = Decisions::read(root)?;
    let offers: Vec<Offer> = offers.into_iter().collect();
    let tests: Vec<Proposal> = offers.iter().map(|it| it.test()).collect();
    let applied = Changes::applied(root, &tests);
    let reviewed = offers.into_iter().map(|offer| Reviewed {
        offer,
        state: match decisions.against(&offer.rejection()) {
            _ if applied.iter().any(|id| id == offer.id()) => State::Applied,
            Some(rejection) => State::Rejected {
                reason: rejection.reason.clone(),
            },
            None => State::Open,
        },
    });
    Ok(reviewed.collect())
}

pub fn review_one<'a>(root: &Path, offer: Offer<'a>) -> Result<Reviewed<'a>> {
    Ok(review(root, [offer])?.swap_remove(0))
}
