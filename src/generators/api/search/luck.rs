//! Varies findings and near misses at random. Those that have had the fewest turns are the likeliest.

use anyhow::Result;
use rand::Rng;
use rand::seq::IndexedRandom;

use super::{BURST, Search};
use crate::generators::api::archive::Parent;
use crate::generators::api::clues::Clues;
use crate::generators::api::scenario::{Request, Run, joined};

impl Search<'_> {
    pub(super) fn take_a_chance(&mut self) -> Result<()> {
        let (archive, chance) = (&mut self.archive, &mut self.breeder.maker.chance);
        let mut parents = Vec::from_iter(
            archive
                .findings
                .iter_mut()
                .chain(archive.near.values_mut().map(|it| &mut it.1)),
        );
        let weight = |at: &usize| {
            (if parents[*at].run.last().1.is_success() {
                3000
            } else {
                1000
            }) / (1 + parents[*at].turns).pow(2)
                + 1
        };
        let Ok(at) = Vec::from_iter(0..parents.len())
            .choose_weighted(chance, weight)
            .copied()
        else {
            return Ok(());
        };
        parents[at].turns += 1;
        let (run, clues) = (parents[at].run.clone(), parents[at].clues.clone());
        let ((last, reply), before) = (run.last(), &run.requests[..run.requests.len() - 1]);
        let changes = |it: &&Parent| {
            it.run.last().1.is_success()
                && !self.service.operations[it.run.last().0.operation].only_reads()
        };
        let other = Vec::from_iter(archive.findings.iter().filter(changes))
            .choose(chance)
            .map(|it| it.run.clone());
        match (chance.random_range(0..10), other) {
            (0..=2, _) if !before.is_empty() => self.vary_a_step(&run, &clues),
            (3, Some(other)) => self.try_all(&joined(&other.requests, &run.requests)),
            (4, Some(other)) => self.follow(&other, last.operation),
            (5, _) if reply.is_success() => self.try_all(&joined(&run.requests, &run.requests[..])),
            (6 | 7, _) if reply.is_success() => {
                let likely = self.likely_after(&run);
                let chosen = Vec::from_iter(
                    likely
                        .choose_multiple(&mut self.breeder.maker.chance, BURST / 2)
                        .copied(),
                );
                chosen.into_iter().try_for_each(|it| self.follow(&run, it))
            }
            _ => (0..BURST).try_for_each(|_| {
                let varied = self.breeder.varied(last, &clues);
                self.attempt(before, &varied)
            }),
        }
    }

    fn vary_a_step(&mut self, run: &Run, clues: &Clues) -> Result<()> {
        for _ in 0..BURST / 2 {
            let mut requests = run.requests.clone();
            let at = self
                .breeder
                .maker
                .chance
                .random_range(0..requests.len() - 1);
            requests[at] = self.breeder.varied(&requests[at], clues);
            self.try_all(&requests)?;
        }
        Ok(())
    }

    /// Up to the first request that fails.
    fn try_all(&mut self, requests: &[Request]) -> Result<()> {
        for at in 0..requests.len() {
            self.attempt(&requests[..at], &requests[at])?;
            let position = &self.walker.position;
            let is_read = self.service.operations[requests[at].operation].only_reads();
            if !is_read && position.requests.len() == at {
                break;
            }
        }
        Ok(())
    }
}
