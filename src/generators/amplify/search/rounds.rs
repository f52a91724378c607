//! DSpot's loop: each test is amplified by itself, and each round edits all that ran in the last.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use rand::seq::IndexedRandom;

use super::Search;
use crate::edits::Editor;
use crate::edits::Kind;
use crate::generators::amplify::distributors::{DRAWS_PER_PLACE, distribute};
use crate::generators::amplify::gap::Gap;
use crate::sketch::Sketch;
use crate::values::Variation;

impl Search<'_, '_> {
    pub(super) fn go_round(&mut self) -> Result<()> {
        let (settings, effort) = (
            &self.context.settings.amplifying,
            self.context.settings.effort,
        );
        let mut budget = effort.map_or(usize::MAX, |it| it as usize * self.gaps.len());
        let mut tests: BTreeMap<_, Vec<Sketch>> = BTreeMap::new();
        for sketch in self.pool.iter().map(|it| &it.sketch) {
            let test = (sketch.host.runs_in.clone(), sketch.parent.clone());
            tests.entry(test).or_default().push(sketch.clone());
        }
        for _ in 0..settings.rounds() {
            for population in tests.values_mut() {
                let kinds = settings.amplifiers.iter();
                let groups = kinds
                    .map(|kind| self.all_edits(*kind, population))
                    .collect();
                let cap = settings.sketches_per_round().min(budget);
                let chosen = distribute(
                    settings.distributor,
                    groups,
                    cap,
                    Sketch::gist,
                    &mut self.chance,
                );
                budget -= chosen.len();
                population.clear();
                for sketch in chosen {
                    if self.goes_on()
                        && !self.hazards.are_in(&sketch)
                        && self.tried.insert(sketch.digest())
                    {
                        population.extend(self.trial(sketch, None)?.1);
                    }
                }
                if !self.goes_on() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// What one amplifier can make of a population, as far as drawing finds it.
    fn all_edits(&mut self, kind: Kind, population: &[Sketch]) -> Vec<Sketch> {
        let cap = self.context.settings.amplifying.sketches_per_round();
        let open: Vec<&Gap> = self.gaps.iter().filter(|it| it.is_open()).collect();
        let mut seen = BTreeSet::new();
        let edits = (0..DRAWS_PER_PLACE * cap).filter_map(|_| {
            let (sketch, gap) = (
                population.choose(&mut self.chance)?,
                open.choose(&mut self.chance)?,
            );
            let mut editor = Editor {
                variation: Variation {
                    near: &gap.constants,
                    far: &self.far,
                    operands: &[],
                    tries_limits: true,
                    chance: &mut self.chance,
                },
                supplies: self.context.supplies,
                doors: &gap.doors,
                invents: false,
            };
            let edited = editor.edit(kind, sketch)?;
            (!self.tried.contains(&edited.digest()) && seen.insert(edited.digest()))
                .then_some(edited)
        });
        edits
            .take(self.context.settings.amplifying.sketches_per_amplifier())
            .collect()
    }
}
