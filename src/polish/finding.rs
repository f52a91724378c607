//! A sketch with its checks, and how well it reads.

use serde::{Deserialize, Serialize};

use super::flaws;
use crate::oracle::Proof;
use crate::sketch::{Access, Expected, Op, Qualifier, Sketch, Step, Subject, Type};
use crate::types::Index;

/// How much one unit of a sketch's weight, and one flaw, count against the cost of its checks.
const WEIGHT_FACTOR: usize = 3;
const FLAW_FACTOR: usize = 8;

/// A sketch with the checks that make it a test.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub sketch: Sketch,
    pub proof: Proof,
}

impl Finding {
    /// Lower reads better.
    pub fn burden(&self) -> usize {
        WEIGHT_FACTOR * self.sketch.weight() + self.proof.cost + FLAW_FACTOR * self.flaws()
    }

    /// How much a reviewer would hold against it.
    pub fn flaws(&self) -> usize {
        flaws::of(self)
    }

    pub fn thrown(&self) -> Option<&Type> {
        self.proof.checks.iter().find_map(|it| match &it.expected {
            Expected::Thrown(class) => Some(class),
            _ => None,
        })
    }

    /// Where the fault lies in a getter that a check calls, the sketch that ends in that call.
    pub fn with_observer_as_call(&self, method: &str, index: &Index) -> Option<Sketch> {
        let (check, links) = self.proof.checks.iter().find_map(|check| {
            let at = check
                .path
                .iter()
                .position(|it| it.name() == method)
                .filter(|_| check.interaction().is_none())?;
            Some((check, &check.path[..=at]))
        })?;
        let mut steps = self.sketch.steps.clone();
        let mut value = match &check.subject {
            _ if self.thrown().is_some() => return None,
            Subject::Step(at) => *at,
            Subject::Fixture(fixture) => {
                steps.push(Step::new(
                    Op::Host,
                    fixture.member.owner.clone(),
                    Vec::new(),
                ));
                steps.push(fixture.read(steps.len() - 1));
                steps.len() - 1
            }
        };
        for link in links {
            let is_getter = matches!(link, Access::Call { argument: None, .. });
            let mut offers = index.methods_of(&steps[value].ty).iter();
            let offer = offers
                .find(|it| is_getter && it.takes.is_empty() && it.member().name == link.name())?;
            steps.push(offer.step(vec![value]));
            value = steps.len() - 1;
        }
        Some(self.sketch.continued(steps, value))
    }

    /// What the amplifiers did to the suite's test, a sentence for each edit.
    pub fn changes(&self) -> Vec<String> {
        let sketch = &self.sketch;
        let spelt = |step: &Step| match step.literal().filter(|_| !step.is_constant()) {
            Some(literal) => Some(literal.source(&mut |ty| ty.simple_name().to_owned())),
            None => step.member().map(|it| it.name.clone()),
        };
        let edited = sketch
            .steps
            .iter()
            .enumerate()
            .filter(|(_, it)| it.amplified);
        let sentences = edited.filter_map(|(at, step)| match (&step.replaced, &step.op) {
            (Some(old), _) => Some(format!(
                "Passes {} instead of {}.",
                spelt(step)?,
                spelt(old)?
            )),
            _ if sketch
                .user_of(at)
                .is_some_and(|it| sketch.steps[it].amplified) =>
            {
                None
            }
            (_, Op::Call { member, qualifier }) => Some(match qualifier {
                Qualifier::Class(class) => {
                    format!("Calls {}.{}.", class.simple_name(), member.name)
                }
                _ => format!("Calls {}.", member.name),
            }),
            (_, Op::New { .. }) => Some(format!("Makes a new {}.", step.ty.simple_name())),
            (_, Op::Array { .. }) => {
                Some(format!("Passes an array of length {}.", step.inputs.len()))
            }
            _ => Some(format!("Passes {}.", spelt(step)?)),
        });
        let left_out = sketch
            .left_out
            .iter()
            .map(|it| format!("Leaves out {}.", it.name));
        sentences.chain(left_out).collect()
    }
}
