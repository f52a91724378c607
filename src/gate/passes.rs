//! The second stage: a candidate passes on the unmodified classes, in every class that will run it.

use std::collections::BTreeSet;

use anyhow::Result;

use super::lineage::Lineage;
use super::{CUT_SHORT, Entrant, Objections, describe, safe};
use crate::lab::{Base, Lab, Outcome, Runner};
use crate::mutants::MutantNo;
use crate::stop::Stop;

enum Finding {
    /// The mutants that it infects in each class.
    Passes(Vec<Vec<MutantNo>>),
    Fails(String),
    IsUnsafe(String),
}

/// The same runs show whether a candidate is safe. The second objections are that stage's, to the
/// entrants that this one lets through.
pub fn check(
    lab: &Lab,
    lineage: &Lineage,
    entrants: &mut [Entrant],
    stop: &Stop,
) -> Result<(Objections, Objections)> {
    let findings = lab.run(entrants, stop, |runner, entrant| {
        match lineage.left_out_subclass(&entrant.candidate.addition.host) {
            Some(class) => Ok(Finding::Fails(format!(
                "it would also run in a class that was left out: {class}"
            ))),
            None => try_out(runner, entrant),
        }
    })?;
    let (mut objections, mut hazards) = (Vec::new(), Vec::new());
    for (entrant, finding) in entrants.iter_mut().zip(findings) {
        objections.push(match finding {
            Some(Finding::Passes(infected)) => {
                entrant.infected = infected;
                hazards.push(None);
                None
            }
            Some(Finding::IsUnsafe(reason)) => {
                hazards.push(Some(reason));
                None
            }
            Some(Finding::Fails(reason)) => Some(reason),
            None => Some(CUT_SHORT.to_owned()),
        });
    }
    Ok((objections, hazards))
}

fn try_out(runner: &mut Runner, entrant: &Entrant) -> Result<Finding> {
    if entrant.runs_in.is_empty() {
        return Ok(Finding::Fails(
            "no class of the suite would run it".to_owned(),
        ));
    }
    for class in &entrant.runs_in {
        match entrant.shared {
            Some(base) => runner.load_once(&entrant.built.on(base))?,
            // A fresh loader makes this the control of its proofs.
            None => runner.load_on_untouched_view(&entrant.built.on(Base::Original))?,
        }
        let mut seen = BTreeSet::new();
        // The second run refuses a test that trips over what it left behind itself.
        for remark in ["", " (only when it runs a second time)"] {
            let outcome = runner.run_method(class, entrant.name(), false)?.outcome;
            seen.extend(runner.notes().iter().cloned());
            if matches!(outcome, Outcome::Refused { .. }) {
                break;
            }
            if let Some(reason) = describe(&outcome) {
                return Ok(Finding::Fails(reason + remark));
            }
        }
        if let Some(reason) = safe::objection(runner, entrant, class, &seen)? {
            return Ok(Finding::IsUnsafe(reason));
        }
    }
    match entrant.shared {
        None => runner.load(&entrant.built.on(Base::Schemata))?,
        Some(Base::Schemata) => {}
        Some(_) => return Ok(Finding::Passes(Vec::new())),
    }
    let mut infected = Vec::new();
    for class in &entrant.runs_in {
        infected.push(runner.run_method(class, entrant.name(), true)?.infected);
    }
    Ok(Finding::Passes(infected))
}
