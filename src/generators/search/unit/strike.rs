//! The search for kills: sketches are run under the gaps, one at a time.

use std::collections::BTreeSet;
use std::rc::Rc;

use anyhow::Result;
use rand::Rng;
use rand::seq::IndexedRandom;

use super::{MOST_REMEMBERED, Search};
use crate::generators::search::archive::Entry;
use crate::generators::search::breeding::Aim;
use crate::generators::search::prey::Prey;
use crate::mutants::{MutantNo, Operator};
use crate::sketch::Sketch;
use crate::stop::Stop;

/// The comparisons among so many mutants before and after a gap steer the strikes at it.
const SITES_AROUND: u32 = 3;
/// With fewer open gaps than this, each gets a multiple of the usual trials, up to a limit.
const FEW_GAPS: u32 = 30;
const MOST_FOR_FEW_GAPS: u32 = 6;
const STRIKES_WITH_A_NULL: u32 = 6;

impl Search<'_, '_> {
    /// Runs what the archive has gained under the gaps, the plainest first.
    pub(super) fn sift(&mut self) -> Result<()> {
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

    pub(super) fn strike(&mut self, patience: u32, stop: &Stop) -> Result<()> {
        let open = self.prey.iter().filter(|it| it.is_open()).count() as u32;
        let patience = patience * (FEW_GAPS / open.max(1)).clamp(1, MOST_FOR_FEW_GAPS);
        let mut any = true;
        while std::mem::take(&mut any) {
            for at in 0..self.prey.len() {
                let prey = &mut self.prey[at];
                let has_a_start = !prey.starts.is_empty() || !prey.catchers.is_empty();
                if stop.reason().is_some()
                    || !prey.is_open()
                    || !has_a_start
                    || prey.idle >= patience
                {
                    continue;
                }
                (prey.idle, any) = (prey.idle + 1, true);
                let (gap, method) = (prey.no(), prey.method);
                let is_fit = |it: &Sketch| !it.steps.iter().any(|it| it.may_change_statics());
                if let Some(sketch) = self
                    .sketch_for(at)
                    .filter(|it| is_fit(it) && !self.is_barred(it))
                    && self.struck.insert((gap, sketch.digest()))
                {
                    let others = self
                        .prey
                        .iter()
                        .filter(|it| it.method == method && it.starts.is_empty());
                    let watch = others.filter(|it| it.is_open()).map(Prey::no).chain([gap]);
                    self.probe(&sketch, None, &Vec::from_iter(BTreeSet::from_iter(watch)))?;
                }
            }
            if self.struck.len() >= MOST_REMEMBERED {
                self.struck.clear();
            }
        }
        Ok(())
    }

    fn sketch_for(&mut self, prey: usize) -> Option<Sketch> {
        let (prey, chance) = (&self.prey[prey], &mut self.breeder.chance);
        let method = prey.method?;
        // Many a call that gives nothing is there to check an argument.
        if prey.mutant.operator == Operator::VoidMethodCalls && prey.idle <= STRIKES_WITH_A_NULL {
            let direct = prey
                .starts
                .iter()
                .map(|it| &it.0)
                .filter(|it| it.ends_in(&prey.mutant.method));
            let direct = Vec::from_iter(direct.filter(|it| !it.sketch.passes_null()));
            if let Some(parent) = direct.choose(chance) {
                return self.breeder.with_a_null(parent, method);
            }
        }
        let door = (self.breeder.entrances.iter()).position(|it| it.method == method);
        // What it changes may show only in a state that was reached for some other target.
        if let Some((door, (_, state))) = door
            .zip(self.archive.any_hit(chance))
            .filter(|_| chance.random_ratio(1, 4))
        {
            return self.breeder.continuation(&state, door);
        }
        let caught = prey
            .catchers
            .choose(chance)
            .map(|(_, it)| (Rc::clone(it), Vec::new()));
        let (parent, operands) = caught.or_else(|| prey.starts.choose(chance).cloned())?;
        let aim = Aim {
            method,
            operands: &operands,
            is_there: !prey.catchers.is_empty(),
        };
        self.breeder.variation(&parent, aim)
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
                let own = probe.closest.iter().filter(|it| it.0 == *no);
                let around = probe
                    .closest
                    .iter()
                    .filter(|it| it.0.0.abs_diff(no.0) <= SITES_AROUND);
                let operands = own.chain(around).map(|it| (it.1, it.2));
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
