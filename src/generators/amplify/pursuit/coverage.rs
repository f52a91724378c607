//! The pursuit of instructions that no test covers yet.
//!
//! The schemata steer the search and end endless loops. Each sketch that ends well there runs again
//! in a second runner, on JaCoCo's variant.

mod waypoints;

use std::collections::BTreeMap;

use anyhow::Result;

use self::waypoints::{Waypoint, waypoints};
use super::{Interest, Pursuer, Pursuit};
use crate::coverage::{self, Gain, Ledger, Probes};
pub use crate::lab::SpareRunners;
use crate::lab::{Base, Lab, Loan, Variant};
use crate::mutants::{MethodRef, MutantNo};
use crate::oracle::{Oracle, OracleSettings, Probe, probes_of};
use crate::polish::{Finding, TOO_FLAWED, smallest};
use crate::sketch::Sketch;
use crate::stop::Stop;

/// A new probe may stand for a branch with no instructions of its own, or for code that only
/// crashes. It is given up after this many sketches that set it and made no test.
const MOST_SETBACKS: u32 = 32;
/// A sketch that was polished in vain counts as this many.
const SETBACKS_OF_A_FLAWED_TEST: u32 = 6;

pub struct CoveragePursuit<'a> {
    lab: &'a Lab,
    /// As it stood when the round began.
    ledger: Ledger<'a>,
    waypoints: BTreeMap<MutantNo, Waypoint>,
    spares: &'a SpareRunners,
}

impl<'a> CoveragePursuit<'a> {
    pub fn new(lab: &'a Lab, ledger: Ledger<'a>, spares: &'a SpareRunners) -> Self {
        Self {
            lab,
            waypoints: waypoints(&ledger, lab.catalog()),
            ledger,
            spares,
        }
    }

    /// Sorted. Each is at or near a line with instructions left to cover.
    pub fn waypoints(&self) -> Vec<MutantNo> {
        self.waypoints.keys().copied().collect()
    }
}

impl Pursuit for CoveragePursuit<'_> {
    fn pursuer<'a>(
        &'a self,
        hosts: &Variant,
        _oracle: &'a OracleSettings,
        stop: &Stop,
    ) -> Result<Box<dyn Pursuer + 'a>> {
        let mut loan = self.spares.lend(self.lab, stop);
        loan.as_mut().load(&Variant {
            base: Base::Jacoco,
            replacements: hosts.replacements.clone(),
        })?;
        Ok(Box::new(CoveragePursuer {
            loan,
            ledger: self.ledger.clone(),
            waypoints: &self.waypoints,
            setbacks: BTreeMap::new(),
        }))
    }

    fn state(&self) -> Option<String> {
        Some(self.ledger.state())
    }

    fn methods_behind(&self, waypoint: MutantNo) -> &[MethodRef] {
        self.waypoints.get(&waypoint).map_or(&[], |it| &it.methods)
    }
}

struct CoveragePursuer<'a> {
    loan: Loan<'a>,
    /// With this unit's findings.
    ledger: Ledger<'a>,
    waypoints: &'a BTreeMap<MutantNo, Waypoint>,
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
        let mut setback = 1;
        if gain.is_worth_a_test()
            && let Some(finding) = self.polish(oracle, sketch, &gain)?
        {
            if finding.flaws() < TOO_FLAWED && !self.is_padded(oracle, &finding.sketch)? {
                let probes = probes_of(&finding.sketch, self.loan.as_mut())?;
                self.ledger.enter(&probes)?;
                return Ok(Interest::Found(Box::new(finding)));
            }
            setback = SETBACKS_OF_A_FLAWED_TEST;
        }
        let mut interest = Interest::None;
        for probe in probes.beyond(self.ledger.probes()).iter() {
            let setbacks = self.setbacks.entry(probe).or_default();
            if *setbacks == 0 {
                interest = Interest::Novel;
            }
            *setbacks += setback;
        }
        Ok(interest)
    }

    fn is_past(&self, waypoint: MutantNo) -> bool {
        let mut lines = self
            .waypoints
            .get(&waypoint)
            .into_iter()
            .flat_map(|it| &it.lines);
        lines.all(|line| self.ledger.instructions_missed_at(*line) == 0)
    }
}

impl CoveragePursuer<'_> {
    /// The probes that a sketch sets, if one of them is new and has not been given up.
    fn promising(&mut self, sketch: &Sketch) -> Result<Option<Probes>> {
        let probes = probes_of(sketch, self.loan.as_mut())?;
        let is_open = |probe| (self.setbacks.get(&probe)).is_none_or(|it| *it < MOST_SETBACKS);
        let has_promise = probes.beyond(self.ledger.probes()).iter().any(is_open);
        Ok(has_promise.then_some(probes))
    }

    /// Whether it has a statement that covers nothing new, and only raises the count of a line. By
    /// repeating the suite's own call, any test could run more of a line than the suite.
    fn is_padded(&mut self, oracle: &mut Oracle, sketch: &Sketch) -> Result<bool> {
        let whole = self.gain_of(sketch)?.instructions();
        for shorter in sketch
            .effects()
            .into_iter()
            .filter_map(|at| sketch.without(at))
        {
            if oracle.probe(&shorter, &[])?.ending.is_observed() {
                let gain = self.gain_of(&shorter)?;
                if gain.instructions() >= whole && !gain.is_worth_a_test() {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn gain_of(&mut self, sketch: &Sketch) -> Result<Gain> {
        self.ledger.gain(&probes_of(sketch, self.loan.as_mut())?)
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
            Ok(self.gain_of(smaller)?.makes_up_for(gain).then_some(proof))
        })?;
        Ok(Some(finding))
    }
}
