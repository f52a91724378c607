//! Finds the inputs that look special and make no difference, so that no name dwells on them.

use anyhow::Result;

use super::Finding;
use super::words::adjective;
use crate::oracle::Oracle;
use crate::sketch::{Literal, Op, Sketch};
use crate::types::Index;

const MOST_TRIALS: usize = 6;
/// Of so many arguments, a null or an empty array most likely only fills a place.
const MANY_ARGUMENTS: usize = 3;

/// Marks each zero, negative number or empty text of the user's for which an ordinary value would
/// catch the same. Those that an amplifier made have been through shrinking, and so are needed.
pub fn mark_incidental(oracle: &mut Oracle, finding: &mut Finding) -> Result<()> {
    let sketch = finding.sketch.clone();
    let forms = (0..sketch.last())
        .rev()
        .filter_map(|at| Some((at, with_ordinary_value(&sketch, at)?)));
    for (at, sketch) in forms.take(MOST_TRIALS) {
        if let Some(proof) = oracle.prove(&sketch, &finding.proof.kills)? {
            let other = Finding { sketch, proof };
            finding.sketch.steps[at].is_incidental = other.proof.kills.len()
                == finding.proof.kills.len()
                && other.thrown() == finding.thrown();
        }
    }
    if finding.thrown().is_none() {
        for at in (0..sketch.last()).filter(|at| fills_a_place(&sketch, *at)) {
            finding.sketch.steps[at].is_incidental = true;
        }
    }
    Ok(())
}

/// Marks each constant of a test from nothing for which another of its type would catch the same.
pub fn mark_incidental_constants(
    oracle: &mut Oracle,
    finding: &mut Finding,
    index: &Index,
) -> Result<()> {
    let sketch = finding.sketch.clone();
    let other_constant = |at: usize| {
        let step =
            Some(&sketch.steps[at]).filter(|it| it.is_constant() && sketch.is_from_nothing())?;
        let mut constants = index
            .get(&step.ty)?
            .makers
            .iter()
            .filter(|it| it.member().parameters.is_none());
        let other = constants.find(|it| {
            step.member()
                .is_some_and(|own| own.name != it.member().name)
        })?;
        Some((at, sketch.replacing(at, other.step(Vec::new()))))
    };
    for (at, other) in (0..sketch.last())
        .filter_map(other_constant)
        .take(MOST_TRIALS)
    {
        let proof = oracle.prove(&other, &finding.proof.kills)?;
        finding.sketch.steps[at].is_incidental =
            proof.is_some_and(|it| it.kills.len() == finding.proof.kills.len());
    }
    Ok(())
}

fn with_ordinary_value(sketch: &Sketch, at: usize) -> Option<Sketch> {
    let step = &sketch.steps[at];
    let Op::Value { literal } = &step.op else {
        return None;
    };
    if step.amplified || sketch.names_a_place(at) {
        return None;
    }
    let literal = match (adjective(literal)?, literal.decimal(), literal.integer()) {
        ("empty" | "blank", ..) => Literal::String("a".to_owned()),
        ("negative", Some(number), _) => literal.with_decimal(-number)?,
        ("negative", _, Some(number)) => literal.with_integer(number.checked_neg()?)?,
        _ => literal.with_integer(1)?,
    };
    let mut changed = sketch.clone();
    changed.steps[at].op = Op::Value { literal };
    Some(changed)
}

fn fills_a_place(sketch: &Sketch, at: usize) -> bool {
    let step = &sketch.steps[at];
    let is_nothing = step.literal() == Some(&Literal::Null)
        || (matches!(step.op, Op::Array { .. }) && step.inputs.is_empty());
    let is_for_set_up = sketch.user_of(at).is_some_and(|user| {
        user != sketch.last() && sketch.steps[user].arguments().len() >= MANY_ARGUMENTS
    });
    is_nothing && is_for_set_up && step.replaced.is_none()
}
