//! The counts per stage, and why candidates went no further.

use std::collections::BTreeMap;

use super::Candidate;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Builds,
    Passes,
    Safe,
    Adds,
    /// It has its final place and format.
    Written,
    Stable,
    ProjectBuild,
}

impl Stage {
    pub fn name(self) -> &'static str {
        match self {
            Self::Builds => "builds",
            Self::Passes => "passes",
            Self::Safe => "safe",
            Self::Adds => "adds",
            Self::Written => "written",
            Self::Stable => "stable",
            Self::ProjectBuild => "project-build",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub entered: usize,
    pub passed: usize,
    reasons: BTreeMap<String, usize>,
}

impl Tally {
    pub fn pass(&mut self, count: usize) {
        self.entered += count;
        self.passed += count;
    }

    /// What follows a colon in a reason is detail, which does not make it another reason.
    pub fn fail(&mut self, reason: &str) {
        self.entered += 1;
        let kind = reason.split(':').next().unwrap_or(reason);
        *self.reasons.entry(kind.to_owned()).or_default() += 1;
    }

    /// For some that failed, and passed at a later try.
    pub fn redeem(&mut self, count: usize) {
        self.passed = self.entered.min(self.passed + count);
    }

    pub fn add(&mut self, other: &Self) {
        self.entered += other.entered;
        self.passed += other.passed;
        for (reason, count) in &other.reasons {
            *self.reasons.entry(reason.clone()).or_default() += count;
        }
    }

    pub fn commonest_reason(&self) -> Option<&str> {
        let commonest = self.reasons.iter().max_by_key(|(_, count)| **count);
        commonest.map(|(reason, _)| reason.as_str())
    }
}

pub struct Rejection {
    pub host: String,
    pub name: String,
    pub stage: Stage,
    pub reason: String,
}

pub struct Funnel {
    /// The project's build is there only if it ran.
    pub stages: BTreeMap<Stage, Tally>,
    /// Candidates that were unsafe, or had proved their worth when a later stage refused them.
    pub dropped: Vec<Rejection>,
}

impl Default for Funnel {
    fn default() -> Self {
        let stages = [
            Stage::Builds,
            Stage::Passes,
            Stage::Safe,
            Stage::Adds,
            Stage::Stable,
        ];
        Self {
            stages: stages.map(|stage| (stage, Tally::default())).into(),
            dropped: Vec::new(),
        }
    }
}

impl Funnel {
    pub(super) fn pass(&mut self, stage: Stage, count: usize) {
        self.stages.entry(stage).or_default().pass(count);
    }

    /// Takes back the passes of candidates that a stage is to judge again.
    pub(super) fn reopen(&mut self, stage: Stage, count: usize) {
        let tally = self.stages.entry(stage).or_default();
        tally.entered -= count;
        tally.passed -= count;
    }

    pub(super) fn refuse(&mut self, stage: Stage, candidate: &Candidate, reason: String) {
        self.stages.entry(stage).or_default().fail(&reason);
        if stage > Stage::Adds || stage == Stage::Safe {
            self.dropped.push(Rejection {
                host: candidate.addition.host.clone(),
                name: candidate.addition.name.clone(),
                stage,
                reason,
            });
        }
    }

    pub fn add(&mut self, other: Self) {
        for (stage, tally) in &other.stages {
            self.stages.entry(*stage).or_default().add(tally);
        }
        self.dropped.extend(other.dropped);
    }
}
