//! The search of one class on one runner.
//!
//! It goes in cycles. Each first *explores*: it runs many sketches and looks only at the branches
//! that they take. It then *sifts* those that it kept for the gaps that they catch, and *strikes* at
//! each gap that is left with variations of its own.

mod explore;
mod strike;

use std::collections::{BTreeMap, HashSet};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::archive::Archive;
use super::breeding::Breeder;
use super::harvest::Harvest;
use super::prey::Prey;
use super::stubs::Stubs;
use super::subject::Subject;
use crate::hosting::{Hosts, Searched, Seeds};
use crate::jvm::Stopped;
use crate::lab::Runner;
use crate::mutants::{Catalog, MutantNo};
use crate::oracle::{Crash, Oracle, OracleSettings};
use crate::sketch::Sketch;
use crate::stop::Stop;
use crate::values::{Supplies, chance_for};

const BATCH: usize = 48;
/// In the first cycle, a target is given up after this many trials that came no nearer. Each cycle trebles it.
const PATIENCE: u32 = 60;
const MOST_PATIENCE: u32 = 5000;
/// A trial under a mutant costs about this many that only trace.
const COST_OF_A_STRIKE: u32 = 4;
/// Without a time to use up.
const MOST_CYCLES: u32 = 3;
/// Of the time that is left when a cycle begins, in percent.
const SHARE_OF_EXPLORING: u32 = 70;
const MOST_SEEDS: usize = 400;
const MOST_REMEMBERED: usize = 1 << 18;

#[derive(Clone, Copy)]
pub struct Budget {
    pub time: Option<Duration>,
    pub effort: Option<u32>,
    pub zeal: u32,
}

/// What all the units of a round share, and none changes.
pub struct Shared<'a> {
    pub catalog: &'a Catalog,
    pub hosts: &'a Hosts<'a>,
    pub seeds: &'a Seeds,
    pub supplies: &'a Supplies,
    pub stubs: &'a Stubs,
    pub oracle: &'a OracleSettings,
    pub seed: u64,
    pub budget: Budget,
    pub stop: &'a Stop,
}

struct Search<'a, 'r> {
    subject: &'a Subject<'a>,
    oracle: Oracle<'r>,
    breeder: Breeder<'a>,
    archive: Archive<'a>,
    prey: Vec<Prey<'a>>,
    /// The digests of recent sketches, and of those that have been run under the gaps.
    tried: HashSet<u64>,
    sifted: HashSet<u64>,
    struck: HashSet<(MutantNo, u64)>,
    /// How many of the targets that were hit the runner has been told of.
    told: usize,
    /// By its key, how much harm the calls of a method have done.
    harm: BTreeMap<String, u32>,
    fatal: usize,
    /// By site, the lightest sketch that crashes there.
    crashes: BTreeMap<String, (Crash, Sketch)>,
}

/// Also gives an account of the work, for the log.
pub fn search(
    subject: &Subject,
    shared: &Shared,
    runner: &mut Runner,
) -> Result<(Searched, String)> {
    let is_own = |host: &str| subject.hosts().any(|it| it.runs_in == host);
    let seeds = shared.seeds.all.iter().filter(|it| {
        is_own(&it.sketch.host.runs_in) && !subject.mutants_among(&it.reached).is_empty()
    });
    let mut seeds = Vec::from_iter(seeds.map(|it| it.sketch.clone()));
    seeds.sort_by_key(Sketch::weight);
    seeds.truncate(MOST_SEEDS);
    let mut variant =
        (shared.hosts).variant(subject.hosts().chain(seeds.iter().map(|it| &it.host)));
    variant.replacements.extend_from_slice(&subject.traced);
    runner.load(&variant)?;

    let breeder = Breeder::new(
        subject,
        shared,
        &seeds,
        chance_for(shared.seed, &subject.name),
    );
    let prey = subject.quarry.gaps.iter().map(|gap| {
        let mutant = shared.catalog.get(*gap);
        let method = subject.method_of(mutant);
        Prey::new(
            mutant,
            method,
            breeder.entrances.iter().any(|it| Some(it.method) == method),
        )
    });
    let mut search = Search {
        subject,
        oracle: Oracle::new(runner, shared.oracle, subject.mutants()),
        archive: Archive::new(subject),
        prey: prey.collect(),
        breeder,
        tried: HashSet::new(),
        sifted: HashSet::new(),
        struck: HashSet::new(),
        told: 0,
        harm: BTreeMap::new(),
        fatal: 0,
        crashes: BTreeMap::new(),
    };
    let started = Instant::now();
    let mut harvest = Harvest::new(subject, shared);
    let mut account = String::new();
    let outcome = search.run(seeds, shared).and_then(|()| {
        let (trials, seconds) = (search.oracle.trials, started.elapsed().as_secs_f64());
        let caught = search.prey.iter().filter(|it| !it.catchers.is_empty()).count();
        let (hit, targets, gaps) = (search.archive.hit.len(), subject.targets.len(), search.prey.len());
        account = format!("{trials} trials in {seconds:.1} s hit {hit} of {targets} targets and caught {caught} of {gaps} gaps");
        harvest.gather(&mut search.oracle, &search.prey, &search.archive, &search.crashes)
    });
    // What was polished before the stop ended a trial still stands.
    outcome.or_else(|error| {
        if error.is::<Stopped>() {
            Ok(())
        } else {
            Err(error)
        }
    })?;
    let searched = Searched {
        trials: search.oracle.trials,
        fatal: search.fatal,
        ..harvest.into_result(&search.prey)
    };
    let account = format!(
        "{account}; {} tests catch {}",
        searched.findings.len(),
        searched.caught
    );
    Ok((searched, account))
}

impl Search<'_, '_> {
    fn run(&mut self, seeds: Vec<Sketch>, shared: &Shared) -> Result<()> {
        if self.breeder.entrances.is_empty() {
            return Ok(());
        }
        seeds
            .chunks(BATCH)
            .try_for_each(|it| self.try_all(it.to_vec()))?;
        // What is found must be polished before the run's own time is up.
        let whole = shared
            .stop
            .reserving(shared.stop.remaining().unwrap_or_default() / 2);
        let Budget { time, effort, zeal } = shared.budget;
        let stop = time.map_or_else(|| whole.clone(), |it| whole.within(it));
        let mut patience = effort.unwrap_or(PATIENCE * zeal / 100);
        let mut last_gain = Instant::now();
        for cycle in 1.. {
            let before = self.gains();
            let left = stop.remaining().unwrap_or_default();
            let share = if self.prey.is_empty() {
                100
            } else {
                SHARE_OF_EXPLORING
            };
            self.explore(patience, &stop.reserving(left * (100 - share) / 100))?;
            self.sift()?;
            self.strike(patience.div_ceil(COST_OF_A_STRIKE), &stop)?;
            let has_gained = self.gains() > before;
            last_gain = if has_gained {
                Instant::now()
            } else {
                last_gain
            };
            let goes_on = match (effort, time) {
                (Some(_), _) => false,
                (None, Some(time)) => last_gain.elapsed() < time / 2,
                (None, None) => has_gained && cycle < MOST_CYCLES,
            };
            let is_done = self.archive.is_done() && !self.prey.iter().any(Prey::is_open);
            if !goes_on || is_done || stop.reason().is_some() {
                break;
            }
            patience = (3 * patience).min(patience + MOST_PATIENCE);
        }
        Ok(())
    }

    fn gains(&self) -> usize {
        let wanted =
            |it: &&u32| self.subject.methods[self.subject.targets[**it as usize].method].is_wanted;
        self.archive.hit.iter().filter(wanted).count()
            + self.prey.iter().filter(|it| !it.is_open()).count()
    }
}
