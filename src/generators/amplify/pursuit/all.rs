//! The pursuit of any test that says something new: another call, or another outcome of one.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{Interest, Pursuer, Pursuit};
use crate::lab::Variant;
use crate::oracle::{Oracle, OracleSettings, Probe, Proof};
use crate::polish::{Finding, TOO_FLAWED, smallest};
use crate::sketch::{Access, Expected, Sketch};
use crate::stop::Stop;

/// A call on numbers has as many outcomes as there are trials.
const MOST_TESTS_PER_CALL: usize = 5;
const MOST_ATTEMPTS_PER_CALL: usize = 15;

pub struct AnyPursuit;

impl Pursuit for AnyPursuit {
    fn pursuer<'a>(
        &'a self,
        _hosts: &Variant,
        _oracle: &'a OracleSettings,
        _stop: &Stop,
    ) -> Result<Box<dyn Pursuer + 'a>> {
        Ok(Box::new(AnyPursuer::default()))
    }

    fn state(&self) -> Option<String> {
        Some("all".to_owned())
    }
}

/// What a test looks at after its last call, and what it expects there.
type Claim = Vec<(Vec<Access>, Expected)>;

#[derive(Default)]
struct AnyPursuer {
    /// By the key of the member that is called last.
    calls: BTreeMap<String, Call>,
}

#[derive(Default)]
struct Call {
    /// The suite's own, and those of the findings.
    claims: Vec<Claim>,
    findings: usize,
    /// How many sketches were polished.
    attempts: usize,
}

impl Pursuer for AnyPursuer {
    fn consider(&mut self, oracle: &mut Oracle, sketch: &Sketch, _: &Probe) -> Result<Interest> {
        let call = self.calls.entry(last_call(sketch)).or_default();
        if call.findings >= MOST_TESTS_PER_CALL || call.attempts >= MOST_ATTEMPTS_PER_CALL {
            return Ok(Interest::None);
        }
        let is_new = |proof: &Proof| !call.claims.contains(&claim(proof));
        if oracle.describe(sketch)?.filter(is_new).is_none() {
            return Ok(Interest::None);
        }
        oracle.drop_disturbing_observers(sketch)?;
        let Some(proof) = oracle.describe(sketch)?.filter(is_new) else {
            return Ok(Interest::None);
        };
        let claimed = claim(&proof);
        call.claims.push(claimed.clone());
        if is_checked_by_the_suite(sketch) {
            return Ok(Interest::None);
        }
        call.attempts += 1;
        let finding = Finding {
            sketch: sketch.clone(),
            proof,
        };
        let finding = smallest(finding, &mut |smaller| {
            if last_call(smaller) != last_call(sketch) {
                return Ok(None);
            }
            Ok(oracle.describe(smaller)?.filter(|it| claim(it) == claimed))
        })?;
        if finding.flaws() >= TOO_FLAWED {
            return Ok(Interest::None);
        }
        call.findings += 1;
        Ok(Interest::Found(Box::new(finding)))
    }
}

fn last_call(sketch: &Sketch) -> String {
    let member = sketch.last_step().member();
    member.map(|it| it.key()).unwrap_or_default()
}

fn claim(proof: &Proof) -> Claim {
    let checks = proof.checks.iter();
    checks
        .map(|check| (check.path.clone(), check.expected.clone()))
        .collect()
}

/// A seed whose last call the suite makes and never looks at is worth a test as it stands.
fn is_checked_by_the_suite(sketch: &Sketch) -> bool {
    let last = sketch.last_step();
    (last.checked || last.guarded) && sketch.edits == 0
}
