//! The feedback loop of a unit.
//!
//! The seeds are first tried as they stand, which finds the gaps that only lack an assertion. Then
//! they are edited, in the order that the distributor gives.

mod aimed;
mod rounds;
mod suggested;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;

use super::Distributor;
use super::aim::{Aim, within};
use super::gap::{Gap, add_constants};
use super::harvest::Harvest;
use super::hazards::Hazards;
use super::pursuit::{Interest, Pursuer};
use super::unit::Context;
use crate::hosting::Searched;
use crate::jvm::Stopped;
use crate::mutants::MutantNo;
use crate::oracle::{Ending, Oracle, Probe};
use crate::polish::Finding;
use crate::sketch::Sketch;
use crate::values::{Chance, Dictionary};

/// A trial that burns this much fuel counts as one trial more, so that slow code gets fewer.
const FUEL_PER_TRIAL: u64 = 10_000;
/// What a sketch that hangs or ends the JVM costs its gap, in trials.
const FATAL_COST: u32 = 200;
const EXHAUSTED_COST: u32 = 20;
const REFUSED_COST: u32 = 5;

struct Entry {
    sketch: Sketch,
    closest: Vec<(MutantNo, i64, i64)>,
}

/// What a trial cost its gap, and its sketch if that ran to its end.
type Tried = (u32, Option<Sketch>);

pub struct Search<'a, 'r> {
    oracle: Oracle<'r>,
    pursuer: Option<Box<dyn Pursuer + 'a>>,
    context: &'a Context<'a>,
    seeds: &'a [&'a Sketch],
    chance: Chance,
    far: Dictionary,
    gaps: Vec<Gap<'a>>,
    pool: Vec<Entry>,
    tried: BTreeSet<u64>,
    /// How many sketches each test has given, by their number of edits.
    made: BTreeMap<(Arc<str>, u32), usize>,
    hazards: Hazards,
    fatal: usize,
    /// What has been seen at each mutant of the class: its reach, its infection, a distance's order of magnitude.
    novelties: BTreeSet<(MutantNo, u32)>,
    harvest: Harvest<'a>,
    pursued: Vec<Finding>,
}

impl<'a, 'r> Search<'a, 'r> {
    pub fn new(
        oracle: Oracle<'r>,
        context: &'a Context<'a>,
        aims: &'a [Aim],
        seeds: &'a [&'a Sketch],
        chance: Chance,
        pursuer: Option<Box<dyn Pursuer + 'a>>,
    ) -> Self {
        let (catalog, mut far) = (context.catalog, Dictionary::default());
        let class = &catalog.mutants()[aims[0].class.start as usize..aims[0].class.end as usize];
        for method in class.chunk_by(|a, b| a.descriptor == b.descriptor && a.method == b.method) {
            add_constants(&mut far, catalog, method[0].no);
        }
        let literals = seeds
            .iter()
            .flat_map(|it| &it.steps)
            .filter_map(|it| it.literal());
        literals.for_each(|it| far.add_literal(it));
        Self {
            oracle,
            pursuer,
            context,
            seeds,
            chance,
            far,
            gaps: aims.iter().map(|aim| Gap::new(aim, context)).collect(),
            pool: Vec::new(),
            tried: BTreeSet::new(),
            made: BTreeMap::new(),
            hazards: Hazards::default(),
            fatal: 0,
            novelties: BTreeSet::new(),
            harvest: Harvest::new(context, seeds),
            pursued: Vec::new(),
        }
    }

    pub fn run(mut self) -> Result<Searched> {
        match self.explore() {
            // What was found before the stop ended a trial still stands.
            Err(error) if error.is::<Stopped>() => {}
            other => other?,
        }
        let mut findings = self.harvest.best();
        let is_caught = |gap: &&Gap| {
            findings
                .iter()
                .any(|it| it.proof.kills.contains(&gap.aim.gap))
        };
        let (caught, missed): (Vec<&Gap>, Vec<&Gap>) = self.gaps.iter().partition(is_caught);
        findings.extend(self.pursued);
        Ok(Searched {
            caught: caught.len(),
            missed: missed.iter().map(|it| it.why_missed().to_owned()).collect(),
            findings,
            crashes: self.harvest.crashes.into_values().collect(),
            trials: self.oracle.trials,
            fatal: self.fatal,
        })
    }

    fn explore(&mut self) -> Result<()> {
        for seed in self.seeds {
            if self.goes_on() {
                self.tried.insert(seed.digest());
                self.trial(Sketch::clone(seed), None)?;
            }
        }
        let settings = &self.context.settings;
        match settings.amplifying.distributor {
            _ if settings.amplifying.amplifiers.is_empty() || settings.effort == Some(0) => Ok(()),
            Distributor::Aim => self.try_suggestions().and_then(|()| self.aim()),
            _ => self.go_round(),
        }
    }

    fn goes_on(&self) -> bool {
        self.context.stop.reason().is_none() && self.gaps.iter().any(Gap::is_open)
    }

    /// The gap aimed at, and those that no sketch has infected yet, which cost nothing until one does.
    /// The others have their own turns.
    fn watch(&self, aimed_at: Option<usize>) -> Vec<MutantNo> {
        let is_watched = |(position, gap): &(usize, &Gap)| {
            let has_its_turn = aimed_at.is_none_or(|it| it == *position);
            self.pursuer.is_none() && gap.is_open() && (has_its_turn || !gap.is_infected())
        };
        let watched = self.gaps.iter().enumerate().filter(is_watched);
        watched.map(|(_, gap)| gap.aim.gap).collect()
    }

    /// Runs a sketch, polishes what it catches, and keeps it if it is new.
    fn trial(&mut self, sketch: Sketch, aimed_at: Option<usize>) -> Result<Tried> {
        let watch = self.watch(aimed_at);
        let mut probe = self.oracle.probe(&sketch, &watch)?;
        let sketch = match probe.ending {
            Ending::Fatal => {
                self.fatal += 1;
                self.hazards.add(&sketch);
                return Ok((FATAL_COST, None));
            }
            Ending::Refused => {
                self.hazards.add(&sketch);
                return Ok((REFUSED_COST, None));
            }
            Ending::Exhausted => return Ok((EXHAUSTED_COST, None)),
            // The changed input made an earlier call throw, which may be the behaviour to test.
            Ending::BrokeAt(at) if sketch.steps[at].calls_the_project() => {
                let shorter = sketch.ending_at(at);
                if !self.tried.insert(shorter.digest()) {
                    return Ok((1, None));
                }
                probe = self.oracle.probe(&shorter, &watch)?;
                shorter
            }
            _ => sketch,
        };
        let cost = 1 + (probe.fuel / FUEL_PER_TRIAL) as u32;
        if !probe.ending.is_observed() {
            return Ok((cost, None));
        }
        self.reap(&sketch, &probe, aimed_at.is_some())?;
        let interest = match &mut self.pursuer {
            Some(pursuer) => pursuer.consider(&mut self.oracle, &sketch, &probe)?,
            None => Interest::None,
        };
        let is_start = sketch.edits == 0 || !matches!(interest, Interest::None);
        if let Interest::Found(finding) = interest {
            self.pursued.push(*finding);
        }
        self.learn(&sketch, probe, is_start);
        Ok((cost, Some(sketch)))
    }

    fn reap(&mut self, sketch: &Sketch, probe: &Probe, watched_few: bool) -> Result<()> {
        self.harvest.take_crash(&mut self.oracle, sketch, probe)?;
        let throws = probe.ending != Ending::Returned;
        let mut caught = self.oracle.caught(sketch, probe);
        caught.retain(|no| {
            let position = self.gaps.partition_point(|gap| gap.aim.gap < *no);
            self.gaps[position].attempt(sketch, throws)
        });
        if !caught.is_empty() && watched_few {
            let mut others = self.watch(None);
            others.retain(|no| !caught.contains(no));
            let under_all = self.oracle.probe(sketch, &others)?;
            caught.extend(self.oracle.caught(sketch, &under_all));
        }
        self.harvest
            .take(&mut self.oracle, &mut self.gaps, sketch, caught)
    }

    fn learn(&mut self, sketch: &Sketch, probe: Probe, is_start: bool) {
        let class = &self.gaps[0].aim.class;
        let reached = within(&probe.reached, class).iter().map(|no| (*no, 0));
        let infected = within(&probe.infected, class).iter().map(|no| (*no, 1));
        let is_gap = |no: &MutantNo| self.gaps.iter().any(|gap| gap.aim.gap == *no);
        let magnitude =
            |left: i64, right| left.abs_diff(right).checked_ilog2().map_or(0, |it| it + 1);
        let at_gaps = probe.closest.iter().filter(|(no, ..)| is_gap(no));
        let distances = at_gaps.map(|(no, left, right)| (*no, 2 + magnitude(*left, *right)));
        let seen: Vec<_> = reached.chain(infected).chain(distances).collect();
        let new = seen.into_iter().filter(|it| self.novelties.insert(*it));
        let mut new: Vec<MutantNo> = new.map(|(no, _)| no).collect();
        new.sort_unstable();

        let (position, weight) = (self.pool.len(), sketch.weight());
        let mut is_kept = false;
        for gap in self.gaps.iter_mut().filter(|gap| gap.is_open()) {
            let Some(remoteness) = gap.aim.remoteness(&probe.reached, &probe.infected) else {
                continue;
            };
            let (nearest, lightest, _) = gap.starts.first().copied().unwrap_or((u32::MAX, 0, 0));
            let progressed = remoteness < nearest || !within(&new, &gap.aim.method).is_empty();
            let is_as_good = remoteness == nearest && (!new.is_empty() || weight < lightest);
            if is_start || progressed || is_as_good {
                let start = (remoteness, weight, position);
                gap.starts
                    .insert(gap.starts.partition_point(|it| *it < start), start);
                is_kept = true;
            }
            if progressed && sketch.edits > 0 {
                gap.fresh.push(position);
                gap.trials_at_progress = gap.trials;
            }
        }
        if is_kept {
            let mut sketch = sketch.clone();
            sketch.seed_fuel.get_or_insert(probe.fuel);
            let closest = probe.closest;
            self.pool.push(Entry { sketch, closest });
        }
    }
}
