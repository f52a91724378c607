//! The feedback loop of a unit.
//!
//! The seeds are first tried as they stand, which finds the gaps that only lack an assertion. Then
//! their inputs are varied, and a sketch that gets somewhere new is varied further.

use std::collections::BTreeSet;

use anyhow::Result;
use rand::Rng;

use super::aim::{Aim, within};
use super::amplifiers::amplified;
use super::gap::{Gap, add_constants};
use super::pursuit::{Interest, Pursuer};
use crate::jvm::Stopped;
use crate::mutants::{Catalog, MutantNo};
use crate::oracle::{Ending, Oracle, Probe};
use crate::polish::{Finding, minimise};
use crate::sketch::{Literal, Sketch};
use crate::stop::Stop;
use crate::values::{Chance, Dictionary, Variation};

/// A gap's trials start from this many of the sketches nearest to it.
const MOST_STARTS: usize = 48;
/// A trial that burns this much fuel counts as one trial more, so that slow code gets fewer.
const FUEL_PER_TRIAL: u64 = 10_000;
/// What a sketch that hangs or ends the JVM costs its gap, in trials.
const FATAL_COST: u32 = 200;
const EXHAUSTED_COST: u32 = 10;
const HUGE: u64 = 100_000;
const ATTEMPTS_AT_A_NEW_SKETCH: usize = 8;

#[derive(Default)]
pub struct Searched {
    pub findings: Vec<Finding>,
    pub caught: usize,
    /// A reason for each gap that is left.
    pub missed: Vec<&'static str>,
    pub trials: usize,
    /// Those that hung or ended the JVM.
    pub fatal: usize,
}

/// Each literal that an amplifier put in, with the name of the call that takes it. All huge numbers
/// of one sign count as one.
fn amplified_inputs(sketch: &Sketch) -> impl Iterator<Item = (String, Literal)> {
    let amplified = sketch
        .steps
        .iter()
        .enumerate()
        .filter(|(_, step)| step.amplified);
    amplified.filter_map(|(at, step)| {
        let taker = sketch.steps[sketch.user_of(at)?].member();
        let literal = step.literal()?;
        let huge = literal
            .integer()
            .filter(|it| it.unsigned_abs() > HUGE)
            .map(|it| Literal::Long(it.signum() * i64::MAX));
        Some((
            taker.map(|it| it.name.clone()).unwrap_or_default(),
            huge.unwrap_or(literal.clone()),
        ))
    })
}

struct Entry {
    sketch: Sketch,
    closest: Vec<(MutantNo, i64, i64)>,
}

pub struct Search<'a, 'r> {
    oracle: Oracle<'r>,
    pursuer: Option<Box<dyn Pursuer + 'a>>,
    catalog: &'a Catalog,
    effort: Option<u32>,
    chance: Chance,
    far: Dictionary,
    gaps: Vec<Gap<'a>>,
    pool: Vec<Entry>,
    tried: BTreeSet<u64>,
    /// Inputs that were part of a sketch that hung or ended the JVM.
    hazards: BTreeSet<(String, Literal)>,
    fatal: usize,
    /// What has been seen at each mutant of the class: its reach, its infection, a distance's order of magnitude.
    novelties: BTreeSet<(MutantNo, u32)>,
    findings: Vec<Finding>,
}

impl<'a, 'r> Search<'a, 'r> {
    pub fn new(
        oracle: Oracle<'r>,
        catalog: &'a Catalog,
        aims: &'a [Aim],
        effort: Option<u32>,
        chance: Chance,
        pursuer: Option<Box<dyn Pursuer + 'a>>,
    ) -> Self {
        let mut far = Dictionary::default();
        let class = &catalog.mutants()[aims[0].class.start as usize..aims[0].class.end as usize];
        for method in class.chunk_by(|a, b| a.descriptor == b.descriptor && a.method == b.method) {
            add_constants(&mut far, catalog, method[0].no);
        }
        Self {
            oracle,
            pursuer,
            catalog,
            effort,
            chance,
            far,
            gaps: aims.iter().map(|aim| Gap::new(aim, catalog)).collect(),
            pool: Vec::new(),
            tried: BTreeSet::new(),
            hazards: BTreeSet::new(),
            fatal: 0,
            novelties: BTreeSet::new(),
            findings: Vec::new(),
        }
    }

    pub fn run(mut self, seeds: &[&Sketch], stop: &Stop) -> Result<Searched> {
        match self.explore(seeds, stop) {
            // What was found before the stop ended a trial still stands.
            Err(error) if error.is::<Stopped>() => {}
            other => other?,
        }
        for position in 0..self.gaps.len() {
            let gap = &mut self.gaps[position];
            let fallback = gap.fallback.take().filter(|_| !gap.caught);
            fallback.into_iter().for_each(|finding| self.keep(finding));
        }
        Ok(Searched {
            caught: self.gaps.iter().filter(|gap| gap.caught).count(),
            missed: self
                .gaps
                .iter()
                .filter(|gap| !gap.caught)
                .map(Gap::why_missed)
                .collect(),
            findings: self.findings,
            trials: self.oracle.trials,
            fatal: self.fatal,
        })
    }

    fn explore(&mut self, seeds: &[&Sketch], stop: &Stop) -> Result<()> {
        for seed in seeds {
            seed.steps
                .iter()
                .filter_map(|step| step.literal())
                .for_each(|it| self.far.add_literal(it));
            if stop.reason().is_none() && self.gaps.iter().any(Gap::is_open) {
                self.tried.insert(seed.digest());
                self.trial(Sketch::clone(seed), None)?;
            }
        }
        while stop.reason().is_none() && self.round()? {}
        Ok(())
    }

    /// One trial for each gap that deserves it. False once none does.
    fn round(&mut self) -> Result<bool> {
        let mut any = false;
        for gap in 0..self.gaps.len() {
            if self.gaps[gap].deserves_a_trial(self.effort) {
                any = true;
                let sketch = (0..ATTEMPTS_AT_A_NEW_SKETCH).find_map(|_| self.new_sketch(gap));
                let cost = sketch.map_or(Ok(ATTEMPTS_AT_A_NEW_SKETCH as u32), |it| {
                    self.trial(it, Some(gap))
                })?;
                self.gaps[gap].trials += cost;
            }
        }
        Ok(any)
    }

    fn new_sketch(&mut self, gap: usize) -> Option<Sketch> {
        let gap = &self.gaps[gap];
        // Squaring favours the front of a list without shutting out the rest.
        let skew = self.chance.random::<f64>().powi(2);
        let position = |length: usize| (skew * length.min(MOST_STARTS) as f64) as usize;
        let entry = match !gap.fresh.is_empty() && self.chance.random_ratio(2, 5) {
            true => &self.pool[gap.fresh[gap.fresh.len() - 1 - position(gap.fresh.len())]],
            false => &self.pool[gap.starts[position(gap.starts.len())].2],
        };
        let in_method = entry
            .closest
            .iter()
            .filter(|(no, ..)| gap.aim.method.contains(&no.0));
        let nearby = in_method
            .filter(|(no, ..)| no.0 <= gap.aim.gap.0)
            .rev()
            .take(4);
        let at_gap = entry.closest.iter().filter(|(no, ..)| *no == gap.aim.gap);
        let operands: Vec<_> = at_gap
            .cycle()
            .take(4)
            .chain(nearby)
            .map(|(_, left, right)| (*left, *right))
            .collect();
        let mut variation = Variation {
            near: &gap.constants,
            far: &self.far,
            operands: &operands,
            chance: &mut self.chance,
        };
        let mut sketch = amplified(&entry.sketch, &mut variation)?;
        while variation.chance.random_ratio(1, 4) {
            sketch = amplified(&sketch, &mut variation)?;
        }
        let is_hazard = !self.hazards.is_empty()
            && amplified_inputs(&sketch).any(|it| self.hazards.contains(&it));
        (!is_hazard && self.tried.insert(sketch.digest())).then_some(sketch)
    }

    fn open_gaps(&self) -> Vec<MutantNo> {
        self.gaps
            .iter()
            .filter(|gap| gap.is_open())
            .map(|gap| gap.aim.gap)
            .collect()
    }

    /// The gap aimed at, and those that no sketch has infected yet, which cost nothing until one does.
    /// The others have their own turns.
    fn watch(&self, aimed_at: Option<usize>) -> Vec<MutantNo> {
        let is_watched = |(position, gap): &(usize, &Gap)| {
            let infected = matches!(gap.starts.first(), Some((0, ..)));
            self.pursuer.is_none()
                && gap.is_open()
                && (!infected || aimed_at.is_none_or(|it| it == *position))
        };
        self.gaps
            .iter()
            .enumerate()
            .filter(is_watched)
            .map(|(_, gap)| gap.aim.gap)
            .collect()
    }

    /// Runs a sketch, polishes what it catches, and keeps it if it is new. Returns its cost in trials.
    /// A seed is aimed at no gap in particular.
    fn trial(&mut self, sketch: Sketch, aimed_at: Option<usize>) -> Result<u32> {
        let watch = self.watch(aimed_at);
        let mut probe = self.oracle.probe(&sketch, &watch)?;
        let sketch = match probe.ending {
            Ending::Fatal => {
                self.fatal += 1;
                self.hazards.extend(amplified_inputs(&sketch));
                return Ok(FATAL_COST);
            }
            Ending::Exhausted => return Ok(EXHAUSTED_COST),
            // The changed input made an earlier call throw, which may be the behaviour to test.
            Ending::BrokeAt(at) if sketch.steps[at].is_call() => {
                let shorter = sketch.ending_at(at);
                if !self.tried.insert(shorter.digest()) {
                    return Ok(1);
                }
                probe = self.oracle.probe(&shorter, &watch)?;
                shorter
            }
            _ => sketch,
        };
        let cost = 1 + (probe.fuel / FUEL_PER_TRIAL) as u32;
        if probe.ending.is_observed() {
            let mut caught = self.oracle.caught(&sketch, &probe);
            if !caught.is_empty() && aimed_at.is_some() {
                let under_all = self.oracle.probe(&sketch, &self.open_gaps())?;
                caught = self.oracle.caught(&sketch, &under_all);
            }
            if probe.ending != Ending::Returned {
                caught.retain(|mutant| self.gap(*mutant).fallback.is_none());
            }
            self.harvest(&sketch, caught)?;
            let interest = match &mut self.pursuer {
                Some(pursuer) => pursuer.consider(&mut self.oracle, &sketch, &probe)?,
                None => Interest::None,
            };
            let is_start = aimed_at.is_none() || !matches!(interest, Interest::None);
            if let Interest::Found(finding) = interest {
                self.findings.push(*finding);
            }
            self.learn(sketch, probe, is_start);
        }
        Ok(cost)
    }

    /// Makes one finding for each method whose gaps the sketch catches, so that each tests one thing.
    fn harvest(&mut self, sketch: &Sketch, mut caught: Vec<MutantNo>) -> Result<()> {
        while let Some(first) = caught.first().copied() {
            let method = |no: MutantNo| (&self.catalog.get(no).class, &self.catalog.get(no).method);
            let together: Vec<MutantNo> = caught
                .iter()
                .copied()
                .filter(|no| method(*no) == method(first))
                .collect();
            let Some(mut finding) = minimise(&mut self.oracle, sketch, &together)? else {
                self.gap(first).setbacks += 1;
                caught.remove(0);
                continue;
            };
            let mut others = self.open_gaps();
            others.retain(|no| !finding.proof.kills.contains(no));
            let also = self
                .oracle
                .also_caught(&finding.sketch, &finding.proof, &others)?;
            finding.proof.kills.extend(also);
            caught.retain(|no| !finding.proof.kills.contains(no));
            if finding.rests_on_wording() {
                for mutant in &finding.proof.kills {
                    self.gap(*mutant)
                        .fallback
                        .get_or_insert_with(|| finding.clone());
                }
            } else {
                self.keep(finding);
            }
        }
        Ok(())
    }

    fn gap(&mut self, mutant: MutantNo) -> &mut Gap<'a> {
        let position = self.gaps.partition_point(|gap| gap.aim.gap < mutant);
        &mut self.gaps[position]
    }

    fn keep(&mut self, finding: Finding) {
        finding
            .proof
            .kills
            .iter()
            .for_each(|mutant| self.gap(*mutant).caught = true);
        self.findings.push(finding);
    }

    fn learn(&mut self, mut sketch: Sketch, probe: Probe, is_seed: bool) {
        let class = &self.gaps[0].aim.class;
        let reached = within(&probe.reached, class).iter().map(|no| (*no, 0));
        let infected = within(&probe.infected, class).iter().map(|no| (*no, 1));
        let is_gap = |no: &MutantNo| self.gaps.iter().any(|gap| gap.aim.gap == *no);
        let distances =
            (probe.closest.iter().filter(|(no, ..)| is_gap(no))).map(|(no, left, right)| {
                (
                    *no,
                    2 + left.abs_diff(*right).checked_ilog2().map_or(0, |it| it + 1),
                )
            });
        let seen: Vec<_> = reached.chain(infected).chain(distances).collect();
        let mut new: Vec<MutantNo> = seen
            .into_iter()
            .filter(|it| self.novelties.insert(*it))
            .map(|(no, _)| no)
            .collect();
        new.sort_unstable();

        let (position, weight) = (self.pool.len(), sketch.weight());
        let mut is_kept = false;
        for gap in self.gaps.iter_mut().filter(|gap| gap.is_open()) {
            let Some(remoteness) = gap.aim.remoteness(&probe.reached, &probe.infected) else {
                continue;
            };
            let nearest = gap
                .starts
                .first()
                .map_or(u32::MAX, |(nearest, ..)| *nearest);
            let progressed = remoteness < nearest || !within(&new, &gap.aim.method).is_empty();
            if is_seed || progressed || (remoteness == nearest && !new.is_empty()) {
                let start = (remoteness, weight, position);
                gap.starts
                    .insert(gap.starts.partition_point(|it| *it < start), start);
                is_kept = true;
            }
            if progressed && !is_seed {
                gap.fresh.push(position);
                gap.trials_at_progress = gap.trials;
            }
        }
        if is_kept {
            sketch.seed_fuel.get_or_insert(probe.fuel);
            let closest = probe.closest;
            self.pool.push(Entry { sketch, closest });
        }
    }
}
