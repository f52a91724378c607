//! The search of one class on one runner.
//!
//! It goes in cycles. Each first *explores*: it runs many sketches and looks only at the branches
//! that they take. It then *sifts* those that it kept for the gaps that they catch, and *strikes* at
//! each gap that is left with variations of its own.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::Result;
use rand::Rng;
use rand::seq::IndexedRandom;

use super::archive::{Archive, Entry};
use super::breeding::{Aim, Breeder};
use super::harvest::Harvest;
use super::prey::Prey;
use super::stubs::Stubs;
use super::subject::Subject;
use crate::hosting::{Hosts, Searched, Seeds};
use crate::jvm::Stopped;
use crate::lab::Runner;
use crate::mutants::{Catalog, MutantNo};
use crate::oracle::{Crash, Ending, Oracle, OracleSettings, Trace};
use crate::sketch::Sketch;
use crate::stop::Stop;
use crate::values::{Supplies, chance_for};

const BATCH: usize = 48;
const TRIALS_AT_A_TIME: usize = 4;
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
const MOST_CRASH_SITES: usize = 500;
/// A method is no longer called once it has hung or ended this many JVMs, or spoilt this many loaders.
const MOST_FATAL: u32 = 2;
const MOST_RELOADS: u32 = 6;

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

    fn explore(&mut self, patience: u32, stop: &Stop) -> Result<()> {
        let methods = &self.subject.methods;
        let wanted = self
            .breeder
            .entrances
            .iter()
            .filter(|it| methods[it.method].is_wanted);
        let most_barren = patience as usize * (wanted.count() + 4);
        // The trials that were for no one target, since the last that hit a new one.
        let mut barren = 0;
        loop {
            let count = BATCH * 2 / 3 / TRIALS_AT_A_TIME;
            let targets = self.archive.neediest(count, patience);
            if self.archive.is_done() || (targets.is_empty() && barren >= most_barren) {
                return Ok(());
            }
            let mut batch = Vec::new();
            for target in targets.iter().flat_map(|it| [*it; TRIALS_AT_A_TIME]) {
                let (parent, is_there) = self.archive.parent_for(target, &mut self.breeder.chance);
                let method = self.subject.targets[target as usize].method;
                let aim = Aim {
                    method,
                    operands: &[parent.operands],
                    is_there,
                };
                batch.extend(self.breeder.variation(&parent.entry, aim));
            }
            let (others, hits) = (
                BATCH - targets.len() * TRIALS_AT_A_TIME,
                self.archive.hit.len(),
            );
            let promise = |at: usize| {
                let method = &methods[self.breeder.entrances[at].method];
                1 + 7 * u32::from(method.is_wanted)
                    + 24 * u32::from(self.archive.is_open(method.entry))
            };
            let entrances =
                Vec::from_iter((0..self.breeder.entrances.len()).map(|at| (at, promise(at))));
            for _ in 0..others {
                let (entrance, _) =
                    *entrances.choose_weighted(&mut self.breeder.chance, |it| it.1)?;
                batch.extend(self.any_sketch(entrance));
            }
            self.try_all(batch)?;
            barren = if self.archive.hit.len() > hits {
                0
            } else {
                barren + others
            };
            if stop.reason().is_some() {
                return Ok(());
            }
        }
    }

    fn any_sketch(&mut self, entrance: usize) -> Option<Sketch> {
        let known = self.archive.any_hit(&mut self.breeder.chance);
        match (self.breeder.chance.random_range(0..10), known) {
            (0..3, Some((_, parent))) => self.breeder.continuation(&parent, entrance),
            (3..6, Some((target, parent))) => {
                let method = self.subject.targets[target as usize].method;
                self.breeder.variation(
                    &parent,
                    Aim {
                        method,
                        operands: &[],
                        is_there: false,
                    },
                )
            }
            _ => self.breeder.fresh(entrance),
        }
    }

    fn is_worth_a_trial(&mut self, sketch: &Sketch) -> bool {
        if self.tried.len() >= MOST_REMEMBERED {
            self.tried.clear();
        }
        let is_barred = |key: String| {
            self.harm
                .get(&key)
                .is_some_and(|it| *it >= MOST_FATAL * MOST_RELOADS)
        };
        let mut members = sketch.steps.iter().filter_map(|it| it.member());
        !sketch.steps[..sketch.last()]
            .iter()
            .any(|it| it.may_change_statics())
            && (self.harm.is_empty() || !members.any(|it| is_barred(it.key())))
            && self.tried.insert(sketch.digest())
    }

    /// Whether it has left the runner unfit for another sketch.
    fn is_harmful(&mut self, sketch: &Sketch, ending: &Ending) -> bool {
        let harm = match ending {
            Ending::Fatal => MOST_RELOADS,
            Ending::Returned if sketch.last_step().may_change_statics() => MOST_FATAL,
            _ => return false,
        };
        self.fatal += usize::from(*ending == Ending::Fatal);
        let key = sketch.last_step().member().map(|it| it.key());
        *self.harm.entry(key.unwrap_or_default()).or_default() += harm;
        true
    }

    fn try_all(&mut self, mut batch: Vec<Sketch>) -> Result<()> {
        batch.retain(|it| self.is_worth_a_trial(it));
        let traces = self.oracle.trace(&batch, &self.archive.hit[self.told..])?;
        self.told = if batch.is_empty() {
            self.told
        } else {
            self.archive.hit.len()
        };
        let (mut is_spoilt, mut shorter) = (false, Vec::new());
        for (sketch, trace) in batch.iter().zip(traces) {
            is_spoilt |= self.is_harmful(sketch, &trace.ending);
            match trace.ending {
                Ending::Returned if sketch.last_step().may_change_statics() => {}
                Ending::Returned | Ending::Threw { .. } => self.consider(sketch, &trace),
                // An earlier call that throws may be the behaviour to test.
                Ending::BrokeAt(at) if self.is_own_call(sketch, at) => {
                    shorter.extend(sketch.ending_at(at).with_whole_stubs())
                }
                _ => {}
            }
        }
        if is_spoilt {
            self.oracle.start_afresh()?;
            self.told = 0;
        }
        if shorter.is_empty() {
            Ok(())
        } else {
            self.try_all(shorter)
        }
    }

    fn is_own_call(&self, sketch: &Sketch, at: usize) -> bool {
        let owner = sketch.steps[at].member().map_or("", |it| it.owner.text());
        sketch.steps[at].is_call() && self.subject.classes.iter().any(|it| it == owner)
    }

    fn consider(&mut self, sketch: &Sketch, trace: &Trace) {
        let (is_sound, mut is_novel) = (self.oracle.is_declared(sketch, &trace.ending), false);
        if let Some(crash) = self.oracle.crash(sketch, &trace.ending) {
            let known = self.crashes.get(&crash.site);
            is_novel = known.is_none() && self.crashes.len() < MOST_CRASH_SITES;
            let burden = |it: &Sketch| (it.passes_null(), it.weight());
            if is_novel || known.is_some_and(|(_, it)| burden(sketch) < burden(it)) {
                self.crashes
                    .insert(crash.site.clone(), (crash, sketch.clone()));
            }
        }
        let hits = self.archive.hit.len();
        (self.archive).consider(sketch, trace, is_sound, is_novel, &mut self.breeder.chance);
        if self.archive.hit.len() > hits {
            (trace.compared().flat_map(|(a, b)| [a, b])).for_each(|it| self.breeder.learn(it));
        }
    }

    /// Runs what the archive has gained under the gaps, the plainest first.
    fn sift(&mut self) -> Result<()> {
        let hit = self.archive.hit.iter().filter(|_| !self.prey.is_empty());
        let is_wanted =
            |it: &&u32| self.subject.methods[self.subject.targets[**it as usize].method].is_wanted;
        let entries = hit
            .filter(is_wanted)
            .flat_map(|it| self.archive.hitting(*it));
        let mut entries = Vec::from_iter(
            entries
                .filter(|it| self.sifted.insert(it.sketch.digest()))
                .cloned(),
        );
        entries.sort_by_key(|it| it.cost);
        for entry in entries {
            let watched = self.prey.iter().filter(|it| it.is_worth_watching(&entry));
            self.probe(
                &entry.sketch,
                Some(&entry),
                &Vec::from_iter(watched.map(Prey::no)),
            )?;
        }
        Ok(())
    }

    fn strike(&mut self, patience: u32, stop: &Stop) -> Result<()> {
        let mut any = true;
        while std::mem::take(&mut any) {
            for at in 0..self.prey.len() {
                let prey = &mut self.prey[at];
                let chance = &mut self.breeder.chance;
                let caught = prey
                    .catchers
                    .choose(chance)
                    .map(|(_, it)| (Rc::clone(it), Vec::new()));
                let start = caught.or_else(|| prey.starts.choose(chance).cloned());
                let start = start.filter(|_| prey.is_open() && prey.idle < patience);
                let Some(((parent, operands), method)) = start.zip(prey.method) else {
                    continue;
                };
                if stop.reason().is_some() {
                    return Ok(());
                }
                (prey.idle, any) = (prey.idle + 1, true);
                let aim = Aim {
                    method,
                    operands: &operands,
                    is_there: !prey.catchers.is_empty(),
                };
                let sketch = self.breeder.variation(&parent, aim);
                let is_fit = |it: &Sketch| !it.steps.iter().any(|it| it.may_change_statics());
                // A sketch that was only traced has not been run under a gap yet.
                if let Some(sketch) = sketch
                    .filter(|it| is_fit(it) && (self.is_worth_a_trial(it) || self.harm.is_empty()))
                {
                    let others = self
                        .prey
                        .iter()
                        .filter(|it| it.method == Some(method) && it.starts.is_empty());
                    let watch = others
                        .filter(|it| it.is_open())
                        .map(Prey::no)
                        .chain([self.prey[at].no()]);
                    self.probe(&sketch, None, &Vec::from_iter(BTreeSet::from_iter(watch)))?;
                }
            }
        }
        Ok(())
    }

    fn probe(
        &mut self,
        sketch: &Sketch,
        entry: Option<&Rc<Entry>>,
        watch: &[MutantNo],
    ) -> Result<()> {
        let probe = self.oracle.probe(sketch, watch)?;
        if self.is_harmful(sketch, &probe.ending) || !self.oracle.is_declared(sketch, &probe.ending)
        {
            return Ok(());
        }
        let entry = entry
            .cloned()
            .unwrap_or_else(|| Rc::new(Entry::new(sketch, &probe.ending, Vec::new())));
        let caught = self.oracle.caught(sketch, &probe);
        for no in watch
            .iter()
            .filter(|it| probe.reached.binary_search(it).is_ok())
        {
            let at = self.prey.partition_point(|it| it.no() < *no);
            if caught.contains(no) {
                self.prey[at].caught_by(&entry);
            } else {
                let operands = probe
                    .closest
                    .iter()
                    .filter(|it| it.0 == *no)
                    .map(|it| (it.1, it.2));
                self.prey[at].missed_by(
                    &entry,
                    probe.infected.binary_search(no).is_ok(),
                    operands.collect(),
                );
            }
        }
        Ok(())
    }
}
