//! What the latest runs have found, by file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;

use crate::report::{self, Decisions, Offer, Proposal, Remark, Report, State};
use crate::store::Store;

#[derive(Default)]
pub struct Findings {
    /// By file, from the project's root.
    pub gaps: BTreeMap<String, Vec<Gap>>,
    /// Those that are open, the newest run's first.
    pub proposals: Vec<Proposal>,
    /// The newest run's number.
    pub run: Option<u32>,
}

pub struct Gap {
    pub mutant: String,
    pub remark: Remark,
    /// The text of its line, without the margins.
    pub code: Option<String>,
}

impl Findings {
    pub fn latest_run(root: &Path) -> Result<Option<u32>> {
        let runs = Store::open_existing(root)?
            .map(|it| it.recent_runs())
            .transpose()?;
        Ok(runs.unwrap_or_default().first().copied())
    }

    /// A run on one class does not hide what earlier ones found in the others.
    pub fn read(root: &Path) -> Result<Self> {
        let Some(store) = Store::open_existing(root)? else {
            return Ok(Self::default());
        };
        let (runs, decisions) = (store.recent_runs()?, Decisions::read(root)?);
        let mut findings = Self {
            run: runs.first().copied(),
            ..Self::default()
        };
        // An earlier run's folder may have been cleared away.
        let reports = runs
            .into_iter()
            .filter_map(|it| Report::read(&store.run_dir(it)).ok());
        let (mut judged, mut caught) = (BTreeSet::new(), BTreeSet::new());
        for report in reports {
            for reviewed in report::review(root, Offer::proposals(&report))? {
                let proposal = reviewed.offer.test();
                match reviewed.state {
                    State::Applied => caught.extend(proposal.kills),
                    State::Open if findings.has_room_for(&proposal) => {
                        findings.proposals.push(proposal)
                    }
                    _ => {}
                }
            }
            for mutant in report
                .mutants
                .items
                .iter()
                .filter(|it| it.verdict.is_detected().is_some())
            {
                let is_new = judged.insert((mutant.module.clone(), mutant.id.clone()));
                if is_new
                    && mutant.is_gap()
                    && !caught.contains(&mutant.id)
                    && !decisions.rejects_mutant(&mutant.id)
                {
                    findings
                        .gaps
                        .entry(mutant.file.clone())
                        .or_default()
                        .push(Gap {
                            mutant: mutant.id.clone(),
                            remark: report.of_a_gap(mutant),
                            code: mutant.diff.as_ref().map(|it| it.before.clone()),
                        });
                }
            }
        }
        Ok(findings)
    }

    fn has_room_for(&self, new: &Proposal) -> bool {
        let is_caught = |mutant: &String| self.proposals.iter().any(|it| it.kills.contains(mutant));
        let is_a_rival = |it: &Proposal| {
            it.id == new.id
                || (it.test_name() == new.test_name() && !new.addition.place.is_in_test())
        };
        !self.proposals.iter().any(is_a_rival)
            && (new.kills.is_empty() || !new.kills.iter().all(is_caught))
    }
}
