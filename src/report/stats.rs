//! Many runs summed up: funnels, cost and acceptance. The names in its JSON are stable.

mod attempts;
mod runs;
mod teams;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

pub use self::attempts::{AttemptFunnel, Attempts, Passage, Spending};
pub use self::runs::Runs;
pub use self::teams::Team;
use super::{Proposal, Report, Stage, relative_path};
use crate::project::Owners;

const STATS_SCHEMA_VERSION: u32 = 1;

#[derive(Serialize)]
pub struct Stats {
    pub schema_version: u32,
    pub runs: RunCounts,
    /// Different proposals, however many runs offered each.
    pub kept: usize,
    pub commands: Vec<CommandStats>,
    /// Only if a model was asked for tests.
    pub attempts: Option<Attempts>,
    /// Only if a model was asked for faults.
    pub faults: Option<Faults>,
    pub codeowners: Option<String>,
    pub teams: Vec<Team>,
    /// Kept tests whose files this project lacks, so that none can be seen to be applied.
    pub kept_for_missing_files: usize,
}

#[derive(Default, Serialize)]
pub struct RunCounts {
    pub counted: usize,
    /// The part of `counted` that was cut short.
    pub incomplete: usize,
    pub duplicates: usize,
    /// Such as those of `mutate`.
    pub without_a_generator: usize,
    pub unreadable: usize,
}

#[derive(Serialize)]
pub struct CommandStats {
    pub command: String,
    pub runs: usize,
    pub funnel: Vec<StageSum>,
    pub kept: usize,
    /// Found beyond `--max-proposals`, and so in no other figure about kept tests.
    pub waiting: usize,
    pub coverage: CoverageSplit,
    pub seconds: f64,
    pub seconds_per_kept: Option<f64>,
    /// On models in every role.
    pub spending: Option<Spending>,
}

#[derive(Serialize)]
pub struct StageSum {
    pub stage: String,
    pub entered: usize,
    pub passed: usize,
}

#[derive(Serialize)]
pub struct CoverageSplit {
    pub adds: usize,
    pub adds_none: usize,
    pub not_measured: usize,
}

#[derive(Serialize)]
pub struct Faults {
    pub funnel: Vec<StageSum>,
    pub opinion: FaultOpinions,
}

#[derive(Serialize)]
pub struct FaultOpinions {
    pub equivalent: Opinions,
    pub relevant: Opinions,
}

/// What a model thought. None of it is proven.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Opinions {
    pub yes: usize,
    pub no: usize,
    pub no_judgement: usize,
}

impl Opinions {
    fn add(&mut self, opinion: Option<bool>) {
        *match opinion {
            Some(true) => &mut self.yes,
            Some(false) => &mut self.no,
            None => &mut self.no_judgement,
        } += 1;
    }

    fn of(opinions: impl Iterator<Item = Option<bool>>) -> Self {
        let mut counts = Self::default();
        opinions.for_each(|it| counts.add(it));
        counts
    }
}

/// One test, with the latest that any run which offered it knew of it.
struct Kept<'a> {
    proposal: &'a Proposal,
    adds_coverage: Option<bool>,
    relevant: Option<bool>,
}

impl Stats {
    /// The project at `root` tells what has been applied and rejected.
    pub fn of(runs: Runs, root: &Path, owners: &Owners) -> Result<Self> {
        let mut reports = Vec::from_iter(&runs.reports);
        reports.sort_by_key(|it| it.run.started_at);
        let mut by_command: BTreeMap<&str, Vec<&Report>> = BTreeMap::new();
        for report in &reports {
            let of_command = by_command.entry(&report.run.command).or_default();
            of_command.push(report);
        }
        let kept = kept_by(&reports);
        let is_homeless = |it: &&Kept| {
            !it.proposal.addition.place.is_new_class() && !root.join(&it.proposal.file).is_file()
        };
        Ok(Self {
            schema_version: STATS_SCHEMA_VERSION,
            kept: kept.len(),
            commands: (by_command.iter())
                .map(|(command, reports)| CommandStats::of(command, reports))
                .collect(),
            attempts: Attempts::of(&reports),
            faults: Faults::of(&reports),
            codeowners: owners.file.as_ref().map(|it| match it.is_absolute() {
                true => relative_path(root, it),
                false => it.display().to_string(),
            }),
            teams: teams::of(&kept, root, owners)?,
            kept_for_missing_files: kept.iter().filter(is_homeless).count(),
            runs: runs.counts,
        })
    }
}

/// `reports` are the oldest first.
fn kept_by<'a>(reports: &[&'a Report]) -> Vec<Kept<'a>> {
    let mut kept: BTreeMap<_, Kept> = BTreeMap::new();
    for report in reports {
        for proposal in &report.proposals {
            let faults = report.model_use.iter().flat_map(|it| &it.faults);
            let caught = faults.filter(|it| proposal.kills.contains(&it.mutant));
            let key = identity(proposal);
            let earlier = kept.get(&key);
            let test = Kept {
                proposal,
                adds_coverage: (proposal.adds_coverage)
                    .or((!proposal.covers.is_empty()).then_some(true))
                    .or(earlier.and_then(|it| it.adds_coverage)),
                relevant: (caught.filter_map(|it| it.opinion.relevant).max())
                    .or(earlier.and_then(|it| it.relevant)),
            };
            kept.insert(key, test);
        }
    }
    kept.into_values().collect()
}

/// Two modules may have test classes of one name, and so proposals of one id.
fn identity(proposal: &Proposal) -> (&str, &str) {
    (&proposal.file, &proposal.id)
}

impl CommandStats {
    fn of(command: &str, reports: &[&Report]) -> Self {
        let kept = kept_by(reports);
        let coverage = Opinions::of(kept.iter().map(|it| it.adds_coverage));
        let seconds: f64 = reports.iter().map(|it| it.timings.total_seconds).sum();
        let uses = reports.iter().flat_map(|it| &it.model_use);
        let attempts = Vec::from_iter(uses.flat_map(|it| &it.attempts));
        Self {
            command: command.to_owned(),
            runs: reports.len(),
            funnel: sum_stages(reports.iter().map(|it| &it.funnel[..])),
            kept: kept.len(),
            waiting: total(reports.iter().map(|it| it.proposals_waiting)),
            coverage: CoverageSplit {
                adds: coverage.yes,
                adds_none: coverage.no,
                not_measured: coverage.no_judgement,
            },
            seconds,
            seconds_per_kept: per(seconds, kept.len()),
            spending: (!attempts.is_empty()).then(|| Spending::of(&attempts, kept.len())),
        }
    }
}

impl Faults {
    fn of(reports: &[&Report]) -> Option<Self> {
        let uses = || reports.iter().flat_map(|it| &it.model_use);
        let funnel = sum_stages(uses().map(|it| &it.fault_funnel[..]));
        let opinions = || uses().flat_map(|it| &it.faults).map(|it| &it.opinion);
        (!funnel.is_empty()).then(|| Self {
            funnel,
            opinion: FaultOpinions {
                equivalent: Opinions::of(opinions().map(|it| it.equivalent)),
                relevant: Opinions::of(opinions().map(|it| it.relevant)),
            },
        })
    }
}

/// A stage that only some runs have goes after the one that it follows there.
fn sum_stages<'a>(funnels: impl Iterator<Item = &'a [Stage]>) -> Vec<StageSum> {
    let mut sums: Vec<StageSum> = Vec::new();
    for funnel in funnels {
        let mut next = 0;
        for stage in funnel {
            let known = sums.iter().position(|it| it.stage == stage.stage);
            let at = known.unwrap_or_else(|| {
                let sum = StageSum {
                    stage: stage.stage.clone(),
                    entered: 0,
                    passed: 0,
                };
                sums.insert(next, sum);
                next
            });
            sums[at].entered = sums[at].entered.saturating_add(stage.entered);
            sums[at].passed = sums[at].passed.saturating_add(stage.passed);
            next = at + 1;
        }
    }
    sums
}

/// A report may come from anywhere, and hold any number.
fn total(counts: impl Iterator<Item = usize>) -> usize {
    counts.fold(0, usize::saturating_add)
}

fn per(amount: f64, count: usize) -> Option<f64> {
    (count > 0).then(|| amount / count as f64)
}

fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> usize {
    BTreeSet::from_iter(items).len()
}
