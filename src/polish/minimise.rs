//! Takes from a sketch all that its proof does not need.

use std::collections::BTreeMap;

use anyhow::Result;

use super::shrink;
use crate::mutants::MutantNo;
use crate::oracle::{Oracle, Proof};
use crate::sketch::{Expected, Literal, Op, Sketch, Step};

const MOST_OFFERS: usize = 400;
/// How much one unit of a sketch's weight counts against the cost of its checks.
const WEIGHT_FACTOR: usize = 3;
/// A simpler input is worth a check that is this much harder to read, and no more.
const SLACK: usize = 6;

/// A sketch with the checks that make it catch mutants.
#[derive(Clone, Debug)]
pub struct Finding {
    pub sketch: Sketch,
    pub proof: Proof,
}

impl Finding {
    /// Lower reads better.
    pub fn burden(&self) -> usize {
        WEIGHT_FACTOR * self.sketch.weight() + self.proof.cost
    }

    /// Whether it passes a made-up input, expects an error, and needs that error's details.
    pub fn rests_on_wording(&self) -> bool {
        self.thrown().is_some()
            && self.proof.checks.len() > 1
            && self.sketch.steps.iter().any(|step| step.amplified)
    }

    fn thrown(&self) -> Option<&Expected> {
        let expected = self.proof.checks.iter().map(|check| &check.expected);
        expected
            .into_iter()
            .find(|it| matches!(it, Expected::Thrown(_)))
    }
}

/// The smallest form found that catches the first of `targets` and whichever others this one does.
pub fn minimise(
    oracle: &mut Oracle,
    sketch: &Sketch,
    targets: &[MutantNo],
) -> Result<Option<Finding>> {
    oracle.drop_disturbing_observers(sketch)?;
    let Some(proof) = oracle.prove(sketch, targets)? else {
        return Ok(None);
    };
    let (sketch, kills) = (sketch.clone(), proof.kills.clone());
    smallest(Finding { sketch, proof }, &mut |it| {
        oracle.prove(it, &kills)
    })
    .map(Some)
}

/// Gives a sketch its proof, if it still does what it was kept for.
pub type Prover<'a> = dyn FnMut(&Sketch) -> Result<Option<Proof>> + 'a;

/// The smallest form found for which `prove` has a proof with the same kills.
pub fn smallest(finding: Finding, prove: &mut Prover) -> Result<Finding> {
    let mut minimiser = Minimiser {
        offers: 0,
        prove,
        best: finding,
    };
    while minimiser.simplify_once()? {}
    minimiser.shrink_equal_numbers()?;
    minimiser.shrink_values()?;
    while minimiser.simplify_once()? {}
    Ok(minimiser.best)
}

struct Minimiser<'a, 'r> {
    prove: &'a mut Prover<'r>,
    best: Finding,
    offers: usize,
}

impl Minimiser<'_, '_> {
    /// Adopts a sketch if it catches as much, reads no worse, and has not begun to throw.
    fn offer(&mut self, sketch: Sketch) -> Result<bool> {
        self.offers += 1;
        if self.offers > MOST_OFFERS {
            return Ok(false);
        }
        let Some(proof) = (self.prove)(&sketch)? else {
            return Ok(false);
        };
        let other = Finding { sketch, proof };
        let better = other.proof.kills == self.best.proof.kills
            && other.burden() <= self.best.burden() + SLACK
            && other
                .thrown()
                .is_none_or(|it| Some(it) == self.best.thrown());
        if better {
            self.best = other;
        }
        Ok(better)
    }

    fn simplify_once(&mut self) -> Result<bool> {
        for sketch in simpler_forms(&self.best.sketch) {
            if self.offer(sketch)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Inputs that lie on a boundary together can only move together, at best back to a value of the user's.
    fn shrink_equal_numbers(&mut self) -> Result<()> {
        let sketch = self.best.sketch.clone();
        let mut equals: BTreeMap<&Literal, Vec<usize>> = BTreeMap::new();
        for (at, step) in sketch
            .steps
            .iter()
            .enumerate()
            .filter(|(at, step)| step.amplified && !sketch.is_year(*at))
        {
            if let Op::Value { literal } = &step.op {
                equals.entry(literal).or_default().push(at);
            }
        }
        for (literal, places) in equals
            .into_iter()
            .filter(|(it, places)| it.integer().is_some() && places.len() > 1)
        {
            let own = places
                .iter()
                .filter_map(|at| sketch.steps[*at].replaced.as_ref()?.literal()?.integer());
            let mut own: Vec<i64> = own.collect();
            own.sort_unstable_by_key(|it| std::cmp::Reverse(*it));
            let own = own.into_iter().filter_map(|it| literal.with_integer(it));
            for simpler in own.chain(shrink::simpler(literal, true)) {
                let moved = places.iter().fold(self.best.sketch.clone(), |it, at| {
                    with_literal(&it, *at, simpler.clone())
                });
                if self.offer(moved)? {
                    break;
                }
            }
        }
        Ok(())
    }

    fn shrink_values(&mut self) -> Result<()> {
        for at in 0..self.best.sketch.steps.len() {
            if self.best.sketch.names_a_place(at) || self.best.sketch.is_year(at) {
                continue;
            }
            let mut tried = 0;
            loop {
                let step = &self.best.sketch.steps[at];
                let Op::Value { literal } = &step.op else {
                    break;
                };
                let simpler = shrink::simpler(literal, step.amplified);
                // After a success, what failed before it is unlikely to succeed now.
                let start = tried.min(simpler.len());
                let mut adopted = false;
                for (position, literal) in simpler.into_iter().enumerate().skip(start) {
                    tried = position;
                    adopted = self.offer(with_literal(&self.best.sketch, at, literal))?;
                    if adopted {
                        break;
                    }
                }
                if !adopted && start == 0 {
                    break;
                }
                tried *= usize::from(adopted);
            }
        }
        Ok(())
    }
}

fn with_literal(sketch: &Sketch, at: usize, literal: Literal) -> Sketch {
    let mut changed = sketch.clone();
    changed.steps[at].op = Op::Value { literal };
    changed
}

/// Each has fewer steps, or fewer that an amplifier changed. The boldest come first.
fn simpler_forms(sketch: &Sketch) -> Vec<Sketch> {
    let steps = || sketch.steps.iter().enumerate();
    let earlier = || steps().take(sketch.last());
    let is_project_call = |step: &Step| {
        step.is_call()
            && step
                .member()
                .is_some_and(|it| !it.owner.is_from_jdk() && !step.is_mocking())
    };
    let mut forms: Vec<Sketch> = Vec::new();

    let effects = sketch.effects();
    if effects.len() > 1 {
        forms.push(sketch.keeping([sketch.last()]));
    }
    forms.extend(
        earlier()
            .filter(|(_, step)| is_project_call(step))
            .map(|(at, _)| sketch.ending_at(at)),
    );
    forms.extend(effects.iter().rev().filter_map(|at| sketch.without(*at)));
    for (at, step) in earlier() {
        // A link of a builder's chain, or a widening that nothing needs.
        let passes_on = step.is_call() || matches!(step.op, Op::Cast { .. });
        let same_type = step
            .inputs
            .iter()
            .filter(|input| passes_on && sketch.steps[**input].ty == step.ty);
        forms.extend(same_type.map(|input| sketch.bypassing(at, *input)));
    }
    for (at, step) in steps() {
        forms.extend(
            step.replaced
                .iter()
                .map(|own| sketch.replacing(at, Step::clone(own))),
        );
        if sketch.is_resizable(at) && !sketch.names_a_place(at) {
            forms.extend((0..step.inputs.len()).map(|element| {
                let mut inputs = step.inputs.clone();
                inputs.remove(element);
                sketch.with_inputs(at, inputs)
            }));
        }
    }
    forms
}
