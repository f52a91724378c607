//! The pursuit of instructions that no test covers yet.
//!
//! The schemata steer the search and end endless loops. Each sketch that ends well there runs again
//! in a second runner, on JaCoCo's variant.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use super::{Interest, Pursuer, Pursuit};
use crate::coverage::{self, Gain, Ledger, Probes};
use crate::lab::{Base, Lab, Runner, Variant};
use crate::oracle::{Oracle, OracleSettings, Probe, probes_of};
use crate::polish::{Finding, smallest};
use crate::sketch::Sketch;
use crate::stop::Stop;

/// A new probe may stand for a branch with no instructions of its own, or for code that only
/// crashes. It is given up after this many sketches that set it and made no test.
const MOST_SETBACKS: u32 = 32;

/// The second runners, which stay warm from unit to unit.
#[derive(Default)]
pub struct SpareRunners(Mutex<Vec<Runner>>);

pub struct CoveragePursuit<'a> {
    pub lab: &'a Lab,
    /// As it stood when the round began.
    pub ledger: Ledger<'a>,
    pub spares: &'a SpareRunners,
}

impl Pursuit for CoveragePursuit<'_> {
    fn pursuer<'a>(
        &'a self,
        hosts: &Variant,
        _oracle: &'a OracleSettings,
        stop: &Stop,
    ) -> Result<Box<dyn Pursuer + 'a>> {
        let mut loan = Loan::from(self.spares, self.lab, stop);
        loan.runner().load(&Variant {
            base: Base::Jacoco,
            replacements: hosts.replacements.clone(),
        })?;
        Ok(Box::new(CoveragePursuer {
            loan,
            ledger: self.ledger.clone(),
            setbacks: BTreeMap::new(),
        }))
    }
}

/// A spare runner, which goes back when its unit ends.
struct Loan<'a> {
    /// Exactly one, until it is dropped.
    runners: Vec<Runner>,
    spares: &'a SpareRunners,
}

impl<'a> Loan<'a> {
    fn from(spares: &'a SpareRunners, lab: &Lab, stop: &Stop) -> Self {
        let spare = (spares.0.lock().unwrap_or_else(PoisonError::into_inner)).pop();
        let runners = vec![spare.unwrap_or_else(|| lab.extra_runner(stop))];
        Self { runners, spares }
    }

    fn runner(&mut self) -> &mut Runner {
        &mut self.runners[0]
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        let mut spares = self.spares.0.lock().unwrap_or_else(PoisonError::into_inner);
        spares.append(&mut self.runners);
    }
}

struct CoveragePursuer<'a> {
    loan: Loan<'a>,
    /// With this unit's findings.
    ledger: Ledger<'a>,
    setbacks: BTreeMap<coverage::Probe, u32>,
}

impl Pursuer for CoveragePursuer<'_> {
    fn consider(&mut self, oracle: &mut Oracle, sketch: &Sketch, _: &Probe) -> Result<Interest> {
        if self.promising(sketch)?.is_none() {
            return Ok(Interest::None);
        }
        // Code that runs once in a loader, such as an initialiser, is gone from the second run. No
        // smaller sketch could be seen to keep it.
        let Some(probes) = self.promising(sketch)? else {
            return Ok(Interest::None);
        };
        let gain = self.ledger.gain(&probes)?;
        if gain.is_worth_a_test()
            && let Some(finding) = self.polish(oracle, sketch, &gain)?
        {
            let probes = probes_of(&finding.sketch, self.loan.runner())?;
            self.ledger.enter(&probes)?;
            return Ok(Interest::Found(Box::new(finding)));
        }
        let mut interest = Interest::None;
        for probe in probes.beyond(self.ledger.probes()).iter() {
            let setbacks = self.setbacks.entry(probe).or_default();
            if *setbacks == 0 {
                interest = Interest::Novel;
            }
            *setbacks += 1;
        }
        Ok(interest)
    }
}

impl CoveragePursuer<'_> {
    /// The probes that a sketch sets, if one of them is new and has not been given up.
    fn promising(&mut self, sketch: &Sketch) -> Result<Option<Probes>> {
        let probes = probes_of(sketch, self.loan.runner())?;
        let is_open = |probe| (self.setbacks.get(&probe)).is_none_or(|it| *it < MOST_SETBACKS);
        let has_promise = probes.beyond(self.ledger.probes()).iter().any(is_open);
        Ok(has_promise.then_some(probes))
    }

    /// None if the sketch crashes the code, or shows nothing that can be asserted.
    fn polish(
        &mut self,
        oracle: &mut Oracle,
        sketch: &Sketch,
        gain: &Gain,
    ) -> Result<Option<Finding>> {
        oracle.drop_disturbing_observers(sketch)?;
        let Some(proof) = oracle.describe(sketch)? else {
            return Ok(None);
        };
        let sketch = sketch.clone();
        let finding = smallest(Finding { sketch, proof }, &mut |smaller| {
            let Some(proof) = oracle.describe(smaller)? else {
                return Ok(None);
            };
            let probes = probes_of(smaller, self.loan.runner())?;
            let is_as_good = self.ledger.gain(&probes)?.makes_up_for(gain);
            Ok(is_as_good.then_some(proof))
        })?;
        Ok(Some(finding))
    }
}
