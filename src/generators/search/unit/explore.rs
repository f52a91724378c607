//! The search for branches: batches of sketches that are only traced.

use anyhow::Result;
use rand::Rng;
use rand::seq::IndexedRandom;

use super::{BATCH, MOST_REMEMBERED, Search};
use crate::generators::search::breeding::Aim;
use crate::oracle::{Ending, Trace};
use crate::sketch::Sketch;
use crate::stop::Stop;

const TRIALS_AT_A_TIME: usize = 4;
const MOST_CRASH_SITES: usize = 500;
/// A method is no longer called once it has hung or ended this many JVMs, or spoilt this many loaders.
const MOST_FATAL: u32 = 2;
const MOST_RELOADS: u32 = 6;

impl Search<'_, '_> {
    pub(super) fn explore(&mut self, patience: u32, stop: &Stop) -> Result<()> {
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
        !sketch.steps[..sketch.last()]
            .iter()
            .any(|it| it.may_change_statics())
            && !self.is_barred(sketch)
            && self.tried.insert(sketch.digest())
    }

    pub(super) fn is_barred(&self, sketch: &Sketch) -> bool {
        let is_barred = |key: String| {
            self.harm
                .get(&key)
                .is_some_and(|it| *it >= MOST_FATAL * MOST_RELOADS)
        };
        let mut members = sketch.steps.iter().filter_map(|it| it.member());
        !self.harm.is_empty() && members.any(|it| is_barred(it.key()))
    }

    /// Whether it has left the runner unfit for another sketch.
    pub(super) fn is_harmful(&mut self, sketch: &Sketch, ending: &Ending) -> bool {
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

    pub(super) fn try_all(&mut self, mut batch: Vec<Sketch>) -> Result<()> {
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
}
