//! What the key of a stored unit stands for.
//!
//! A unit draws on the seeds and supplies of every round so far. Its key therefore stands for the
//! gaps and tests of all those rounds, and for the sources that the tests were read from.

use super::GENERATOR;
use super::aim::Aim;
use super::unit::Context;
use crate::baseline::{Baseline, Digest, Digester, Test};
use crate::hosting::{Memory, Stock};
use crate::lab::Lab;

/// Stands for all that the rounds so far were given.
#[derive(Clone, Copy, Default)]
pub struct History(Digest);

impl History {
    pub fn add_round(&mut self, aims: &[Aim], tests: &[&Test], stock: &Stock) {
        let mut digester = Digester::default();
        digester.digest(self.0).part(format!("{aims:?}"));
        digester.digest(stock.digest(tests));
        self.0 = digester.finish();
    }

    /// `None` if there is no cache, or the pursuit rests on something that it cannot put in words.
    pub fn memory(self, context: &Context, lab: &Lab, baseline: &Baseline) -> Option<Memory> {
        let pursued = (context.pursuit).map_or(Some(String::new()), |it| it.state())?;
        let place = context.settings.assert_paths.then(|| lab.project_root());
        let (settings, seed) = (context.settings, context.settings.seed);
        let fixed = (
            settings.effort,
            settings.delta,
            settings.release,
            &settings.amplifying,
        );
        Some(Memory::new(
            baseline.stored_units(lab, GENERATOR, &format!("{fixed:?} {place:?}"))?,
            (Digester::default().digest(self.0).part(pursued))
                .part(seed.to_le_bytes())
                .finish(),
            context.seeds.all.iter().map(|seed| &seed.sketch.host),
        ))
    }
}
