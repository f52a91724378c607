//! Remembers the inputs of sketches that hung or ended the JVM, so that they are not tried again.

use std::collections::BTreeSet;

use crate::sketch::{Literal, Sketch};

const HUGE: u64 = 100_000;

/// Each is what an amplifier put in: a literal with the name of the call that takes it, or a call alone.
#[derive(Default)]
pub struct Hazards(BTreeSet<(String, Option<Literal>)>);

impl Hazards {
    pub fn add(&mut self, sketch: &Sketch) {
        let inputs: Vec<_> = amplified_inputs(sketch).collect();
        let has_literals = inputs.iter().any(|(_, literal)| literal.is_some());
        // A call is blamed only where no value can be, or has been before.
        let is_blamed = |(call, literal): &&(String, Option<Literal>)| {
            literal.is_some() || !has_literals || self.0.iter().any(|(known, _)| known == call)
        };
        let blamed: Vec<_> = inputs.iter().filter(is_blamed).cloned().collect();
        self.0.extend(blamed);
    }

    pub fn are_in(&self, sketch: &Sketch) -> bool {
        !self.0.is_empty() && amplified_inputs(sketch).any(|it| self.0.contains(&it))
    }
}

/// All huge numbers of one sign count as one.
fn amplified_inputs(sketch: &Sketch) -> impl Iterator<Item = (String, Option<Literal>)> {
    let name = |at: usize| sketch.steps[at].member().map(|it| it.name.clone());
    let amplified = sketch
        .steps
        .iter()
        .enumerate()
        .filter(|(_, it)| it.amplified);
    amplified.filter_map(move |(at, step)| {
        if step.calls_the_project() {
            return Some((name(at)?, None));
        }
        let literal = step.literal()?;
        let huge = literal.integer().filter(|it| it.unsigned_abs() > HUGE);
        let huge = huge.map(|it| Literal::Long(it.signum() * i64::MAX));
        let taker = name(sketch.user_of(at)?).unwrap_or_default();
        Some((taker, Some(huge.unwrap_or(literal.clone()))))
    })
}
