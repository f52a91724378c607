//! The second stage: a candidate passes on the unmodified classes, in every class that will run it.

use anyhow::Result;

use super::lineage::Lineage;
use super::{CUT_SHORT, Entrant, Objections, describe};
use crate::lab::{Base, Lab, Runner};
use crate::mutants::MutantNo;
use crate::stop::Stop;

pub fn check(
    lab: &Lab,
    lineage: &Lineage,
    entrants: &mut [Entrant],
    stop: &Stop,
) -> Result<Objections> {
    let results = lab.run(entrants, stop, |runner, entrant| {
        match lineage.left_out_subclass(&entrant.candidate.addition.host) {
            Some(class) => Ok(Err(format!(
                "it would also run in a class that was left out: {class}"
            ))),
            None => try_out(runner, entrant),
        }
    })?;
    let judged = entrants
        .iter_mut()
        .zip(results)
        .map(|(entrant, result)| match result {
            Some(Ok(infected)) => {
                entrant.infected = infected;
                None
            }
            Some(Err(reason)) => Some(reason),
            None => Some(CUT_SHORT.to_owned()),
        });
    Ok(judged.collect())
}

/// The mutants that it infects in each class, or why it does not pass.
fn try_out(runner: &mut Runner, entrant: &Entrant) -> Result<Result<Vec<Vec<MutantNo>>, String>> {
    if entrant.runs_in.is_empty() {
        return Ok(Err("no class of the suite would run it".to_owned()));
    }
    for class in &entrant.runs_in {
        // A fresh loader makes this the control of its proofs.
        runner.load(&entrant.built.on(Base::Original))?;
        // The second run refuses a test that trips over what it left behind itself.
        for _ in 0..2 {
            if let Some(reason) =
                describe(&runner.run_method(class, entrant.name(), false)?.outcome)
            {
                return Ok(Err(reason));
            }
        }
    }
    runner.load(&entrant.built.on(Base::Schemata))?;
    let mut infected = Vec::new();
    for class in &entrant.runs_in {
        infected.push(runner.run_method(class, entrant.name(), true)?.infected);
    }
    Ok(Ok(infected))
}
