//! Proposals with their proofs, and the decisions that a reviewer makes about them.

use std::collections::BTreeSet;

use anyhow::Result;
use axum::http::StatusCode;
use serde::Serialize;

use super::Site;
use super::answer::refuse;
use crate::failure::Failure;
use crate::map::Mutant;
use crate::pipeline::mutant_of;
use crate::report::{
    self, Changes, CoveredLine, DecisionsFile, Difference, Offer, Rejection, Report, Reviewed, Run,
    Score, State,
};
use crate::store::Editor;

#[derive(Default, Serialize)]
pub struct Proposals {
    run: Option<Run>,
    score: Score,
    proposals: Vec<Shown>,
}

#[derive(Serialize)]
struct Shown {
    id: String,
    kind: &'static str,
    state: &'static str,
    reason: Option<String>,
    test: String,
    file: String,
    from: Option<String>,
    generator: String,
    text: String,
    passed_project_build: bool,
    kills: Vec<Mutant>,
    covers: Vec<CoveredLine>,
    difference: Option<Difference>,
    crash: Option<Crash>,
}

#[derive(Serialize)]
struct Crash {
    exception: String,
    site: String,
}

pub enum Decision {
    Apply,
    Reject(Option<String>),
    Restore,
}

impl Proposals {
    pub fn open_count(&self) -> usize {
        self.proposals
            .iter()
            .filter(|it| it.state == "open" && it.crash.is_none())
            .count()
    }
}

impl Site {
    /// The latest runs of generators, newest first, back to one on the whole project. A run on one
    /// class should not hide what was found for the others.
    fn reports(&self) -> Result<Vec<Report>> {
        let (store, mut reports) = (self.store()?, Vec::new());
        for run in store.recent_generator_runs()? {
            // An earlier run's folder may have been cleared away.
            reports.extend(Report::read(&store.run_dir(run)).ok());
            if reports.last().is_some_and(Report::is_about_all_the_code) {
                break;
            }
        }
        Ok(reports)
    }

    pub(super) fn proposals(&self, chosen: Option<&Report>) -> Result<Proposals> {
        let reports = chosen.map_or_else(|| self.reports(), |it| Ok(vec![it.clone()]))?;
        let (mut proposals, mut listed) = (Vec::new(), BTreeSet::new());
        for report in &reports {
            let is_outdated = |offer: &Offer| match offer {
                _ if listed.contains(offer.id()) => true,
                Offer::Proposal(it) => {
                    let is_taken =
                        listed.contains(&it.test_name()) && !it.addition.place.is_in_test();
                    is_taken
                        || (!it.kills.is_empty() && it.kills.iter().all(|it| listed.contains(it)))
                }
                Offer::Suspect(it) => listed.contains(&it.site),
            };
            let offers = Offer::proposals(report).chain(Offer::suspects(report));
            let reviewed = report::review(&self.root, offers.filter(|it| !is_outdated(it)))?;
            for shown in reviewed.into_iter().map(|it| show(it, report)) {
                listed.extend(shown.kills.iter().map(|it| it.id.clone()));
                listed.extend(
                    shown
                        .crash
                        .iter()
                        .map(|it| it.site.clone())
                        .chain([shown.id.clone(), shown.test.clone()]),
                );
                proposals.push(shown);
            }
        }
        proposals.sort_by_key(|it| it.crash.is_some());
        Ok(Proposals {
            run: reports.first().map(|it| it.run.clone()),
            score: reports.first().map(|it| it.score).unwrap_or_default(),
            proposals,
        })
    }

    pub(super) fn decide(&self, id: &str, decision: Decision) -> Result<()> {
        let reports = self.reports()?;
        let mut offers = reports
            .iter()
            .flat_map(|it| Offer::proposals(it).chain(Offer::suspects(it)));
        let offer = offers.find(|it| it.id() == id).ok_or_else(|| {
            refuse(
                StatusCode::NOT_FOUND,
                format!("no proposal has the id {id:.80}"),
                "Load the list again.",
            )
        })?;
        let editor = Editor::open(&self.root, &self.events)?;
        let mut decisions = DecisionsFile::read(&self.root)?;
        let is_rejected = decisions.decisions().against(&offer.rejection()).is_some();
        match (decision, is_rejected) {
            (Decision::Apply, true) => Err(refuse(
                StatusCode::CONFLICT,
                format!("{id} was rejected"),
                "Restore it, and apply it then.",
            )),
            (Decision::Apply, false) => {
                let changes = Changes::plan(&self.root, &[&offer.test()]);
                if let Some(conflict) = changes.conflicts.first() {
                    let cause = format!("{} cannot be applied: {}", conflict.test, conflict.reason);
                    return Err(refuse(
                        StatusCode::CONFLICT,
                        cause,
                        "Find tests again, for the sources as they are now.",
                    ));
                }
                changes.write(&editor)?;
                self.outdate_map();
                Ok(())
            }
            (Decision::Reject(reason), false) => {
                let reason = Rejection::reason_from(&reason.unwrap_or_default());
                let reason = reason.map_err(|why| {
                    Failure::usage(format!("the reason is too long: {why}"), "Shorten it.")
                })?;
                decisions.add(Rejection {
                    reason: Some(reason).filter(|it| !it.is_empty()),
                    ..offer.rejection()
                })?;
                decisions.write()
            }
            (Decision::Restore, true) => {
                decisions.remove(|entry| entry.bears_on(&offer.rejection()))?;
                decisions.write()
            }
            (Decision::Reject(_), true) | (Decision::Restore, false) => Ok(()),
        }
    }
}

fn show(Reviewed { offer, state }: Reviewed, report: &Report) -> Shown {
    let test = offer.test();
    let (state, reason) = match state {
        State::Open => ("open", None),
        State::Applied => ("applied", None),
        State::Rejected { reason } => ("rejected", reason),
    };
    let crash = match offer {
        Offer::Proposal(_) => None,
        Offer::Suspect(suspect) => Some(Crash {
            exception: suspect.exception.clone(),
            site: suspect.site.clone(),
        }),
    };
    Shown {
        kind: if crash.is_some() {
            "suspect"
        } else {
            "proposal"
        },
        state,
        reason,
        test: test.test_name(),
        kills: report
            .proof(&test)
            .map(|it| mutant_of(it, report))
            .collect(),
        id: test.id,
        file: test.file,
        from: test.from,
        generator: test.generator,
        text: test.addition.text,
        passed_project_build: test.passed_project_build,
        covers: test.covers,
        difference: test.difference,
        crash,
    }
}
