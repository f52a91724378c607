//! What the team has rejected, and which proposals, suspects and mutants that takes in.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::decisions_file::DecisionsFile;
use super::{Proposal, SuspectEntry};

const CODE_KEY_LENGTH: usize = 16;

/// One entry of the file. `mutants`, `code` or `crash` says what it stands for, and the rest is for
/// those who read it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rejection {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mutants: Vec<String>,
    /// For a proposal that catches no mutant: a hash of its class and its statements.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    /// For a suspect: the exception and the method, without the line, which edits would move.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub crash: Option<String>,
    pub id: String,
    pub test: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Rejection {
    /// What somebody typed as a reason, or what is wrong with it.
    pub fn reason_from(text: &str) -> Result<String, String> {
        const LONGEST: usize = 2000;
        match text.chars().count() <= LONGEST {
            true => Ok(text.trim().to_owned()),
            false => Err(format!("give at most {LONGEST} characters")),
        }
    }

    pub fn of_proposal(proposal: &Proposal) -> Self {
        let mutants = BTreeSet::from_iter(proposal.kills.iter().cloned());
        Self {
            code: mutants.is_empty().then(|| code_key(proposal)),
            mutants: mutants.into_iter().collect(),
            id: proposal.id.clone(),
            test: proposal.test_name(),
            ..Self::default()
        }
    }

    pub fn of_suspect(suspect: &SuspectEntry) -> Self {
        let method = suspect.site.split('(').next().unwrap_or_default();
        Self {
            crash: Some(format!("{} in {method}", suspect.exception)),
            id: suspect.id.clone(),
            test: suspect.test().test_name(),
            ..Self::default()
        }
    }

    /// What the file is sorted by. Hashes scatter new entries, so two branches seldom touch one place.
    pub(super) fn key(&self) -> Option<&String> {
        (self.mutants.iter().min())
            .or(self.code.as_ref())
            .or(self.crash.as_ref())
    }

    /// Whether it has a share in keeping `other` from being offered.
    pub fn bears_on(&self, other: &Self) -> bool {
        self.id == other.id
            || (self.code.is_some() && self.code == other.code)
            || (self.crash.is_some() && self.crash == other.crash)
            || other.mutants.iter().any(|it| self.mutants.contains(it))
    }
}

fn code_key(proposal: &Proposal) -> String {
    let addition = &proposal.addition;
    let statements = addition
        .fingerprint()
        .unwrap_or_else(|_| addition.text.clone());
    let hash = blake3::hash(format!("{}\n{statements}", addition.original_host()).as_bytes());
    hash.to_hex()[..CODE_KEY_LENGTH].to_owned()
}

#[derive(Clone, Debug, Default)]
pub struct Decisions {
    rejections: Vec<Rejection>,
    mutants: BTreeSet<String>,
}

impl Decisions {
    /// A project with no file has rejected nothing.
    pub fn read(root: &Path) -> Result<Self> {
        Ok(DecisionsFile::read(root)?.decisions())
    }

    pub(super) fn new(rejections: Vec<Rejection>) -> Self {
        Self {
            mutants: rejections
                .iter()
                .flat_map(|it| it.mutants.clone())
                .collect(),
            rejections,
        }
    }

    pub fn rejects_mutant(&self, id: &str) -> bool {
        self.mutants.contains(id)
    }

    /// The entry by which the test that `wanted` describes is rejected. One that catches a mutant
    /// which nobody has rejected is still worth offering.
    pub fn against(&self, wanted: &Rejection) -> Option<&Rejection> {
        let by_id = self.rejections.iter().find(|it| it.id == wanted.id);
        let has_more_to_offer = wanted.mutants.iter().any(|it| !self.rejects_mutant(it));
        let mut bearing = self.rejections.iter().filter(|it| it.bears_on(wanted));
        by_id.or_else(|| bearing.next().filter(|_| !has_more_to_offer))
    }
}
