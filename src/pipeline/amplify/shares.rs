//! Spreads the work of `improve` over its generators, and gives more to whichever is paying.
//!
//! Pay is kills for trials. No clock is read, so that a run repeats.

use anyhow::Result;

use super::waves::class_names;
use super::{Workshop, quarries};
use crate::baseline::Baseline;
use crate::gate::NewKills;
use crate::generators::amplify::Errand;
use crate::generators::search::Chase;
use crate::mutants::MutantNo;
use crate::pipeline::Context;
use crate::report::Timings;

/// Most trials from nothing only trace, which is this many times cheaper than amplify's.
const TRACES_PER_TRIAL: usize = 4;
/// A generator whose latest round took more trials than this for each kill gets no other.
const DEAREST_KILL: usize = 8_000;
const MOST_FURTHER_ROUNDS: u64 = 4;
/// Bounds on the patience of the search from nothing, in percent of its usual.
const ZEAL: (usize, usize) = (50, 200);

/// Which generators a run has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Generators {
    #[default]
    Amplify,
    Generate,
    Both,
}

impl Generators {
    pub fn amplifies(self) -> bool {
        self != Self::Generate
    }

    pub fn generates(self) -> bool {
        self != Self::Amplify
    }
}

#[derive(Clone, Copy, Default)]
struct Pay {
    kills: usize,
    trials: usize,
}

impl Pay {
    /// In trials. One that has had few is taken to pay well.
    fn price(self) -> usize {
        (self.trials + 1) / (self.kills + 1) + 1
    }
}

pub struct Shares<'a, 'w> {
    pub context: Context<'a>,
    pub workshop: &'w mut Workshop<'a>,
    pub rule: &'w mut NewKills,
    /// In their latest rounds, which at first span all the waves.
    amplify: Pay,
    generate: Pay,
    /// The waves so far, with the gaps that each had.
    waves: Vec<Vec<MutantNo>>,
}

impl<'a, 'w> Shares<'a, 'w> {
    pub fn new(
        context: Context<'a>,
        workshop: &'w mut Workshop<'a>,
        rule: &'w mut NewKills,
    ) -> Self {
        rule.spreads = context.settings.generators == Generators::Generate;
        Self {
            context,
            workshop,
            rule,
            amplify: Pay::default(),
            generate: Pay::default(),
            waves: Vec::new(),
        }
    }

    /// Gives each generator a turn at a wave's gaps, which are sorted.
    pub fn take_wave(
        &mut self,
        gaps: Vec<MutantNo>,
        baseline: &Baseline,
        timings: &mut Timings,
        on_gaps: &(dyn Fn(usize) + Sync),
    ) -> Result<()> {
        let generators = self.context.settings.generators;
        match generators {
            Generators::Generate => self.generate(&gaps, baseline, timings, on_gaps)?,
            _ => self.amplify(&gaps, baseline, timings, on_gaps)?,
        }
        if generators == Generators::Both {
            self.again(&gaps, |shares, left| {
                shares.generate(left, baseline, timings, &|_| ())
            })?;
        }
        self.waves.push(gaps);
        Ok(())
    }

    /// With other random choices, the generator that pays best has another round at what is left.
    pub fn go_on_while_it_pays(
        &mut self,
        baseline: &Baseline,
        timings: &mut Timings,
    ) -> Result<()> {
        let settings = self.context.settings;
        let is_bounded = settings.effort.is_some() || settings.generating.time_per_class.is_some();
        if settings.generators != Generators::Both || is_bounded {
            return Ok(());
        }
        for round in 1..=MOST_FURTHER_ROUNDS {
            let pays = |it: &Pay| it.kills > 0 && it.price() <= DEAREST_KILL;
            let both = [(self.amplify, true), (self.generate, false)].into_iter();
            let Some((_, amplifies)) = both
                .filter(|(it, _)| pays(it))
                .min_by_key(|(it, _)| it.price())
            else {
                break;
            };
            let seed = settings.seed.wrapping_add(round << 32);
            self.workshop.amplifier.settings.seed = seed;
            self.workshop
                .searcher
                .iter_mut()
                .for_each(|it| it.seed = seed);
            *(if amplifies {
                &mut self.amplify
            } else {
                &mut self.generate
            }) = Pay::default();
            for gaps in self.waves.clone() {
                self.again(&gaps, |shares, left| match amplifies {
                    true => shares.amplify(left, baseline, timings, &|_| ()),
                    false => shares.generate(left, baseline, timings, &|_| ()),
                })?;
            }
        }
        Ok(())
    }

    /// Another try at those of some gaps that are still open. The funnel has counted them already.
    fn again(
        &mut self,
        gaps: &[MutantNo],
        work: impl FnOnce(&mut Self, &[MutantNo]) -> Result<()>,
    ) -> Result<()> {
        let (left, mut aims) = (self.open(gaps), self.workshop.stock.aims.clone());
        if !left.is_empty() && self.workshop.search_stop.reason().is_none() {
            work(self, &left)?;
            aims.redeem(left.len() - self.open(&left).len());
            self.workshop.stock.aims = aims;
        }
        Ok(())
    }

    fn open(&self, gaps: &[MutantNo]) -> Vec<MutantNo> {
        gaps.iter()
            .copied()
            .filter(|it| self.rule.is_open(*it))
            .collect()
    }

    fn amplify(
        &mut self,
        gaps: &[MutantNo],
        baseline: &Baseline,
        timings: &mut Timings,
        on_gaps: &(dyn Fn(usize) + Sync),
    ) -> Result<()> {
        let names = class_names(gaps, self.workshop.lab.catalog());
        (self.context.events).phase(format!("Amplifying the tests of {names}"));
        let errand = Errand {
            gaps,
            pursuit: None,
            on_gaps,
        };
        self.amplify.trials += self
            .workshop
            .amplify(&errand, self.rule, baseline, timings)?;
        self.amplify.kills += gaps.len() - self.open(gaps).len();
        Ok(())
    }

    fn generate(
        &mut self,
        gaps: &[MutantNo],
        baseline: &Baseline,
        timings: &mut Timings,
        on_gaps: &(dyn Fn(usize) + Sync),
    ) -> Result<()> {
        let catalog = self.workshop.lab.catalog();
        let (annotations, in_code): (Vec<MutantNo>, Vec<_>) = gaps
            .iter()
            .partition(|it| catalog.changes_a_declaration(**it));
        for _ in &annotations {
            (self.workshop.stock.aims).fail("it removes an annotation, which no search aims at");
        }
        (self.context.events).phase(format!(
            "Generating tests for {}",
            class_names(gaps, catalog)
        ));
        let zeal = match self.generate.trials > 0
            && self.context.settings.generators == Generators::Both
        {
            true => (100 * self.amplify.price() / self.generate.price()).clamp(ZEAL.0, ZEAL.1),
            false => 100,
        };
        let quarries = &quarries::for_kills(&in_code, baseline, catalog);
        let chase = Chase {
            quarries,
            zeal: zeal as u32,
            on_gaps,
        };
        self.generate.trials += self
            .workshop
            .generate(&chase, self.rule, baseline, timings)?
            / TRACES_PER_TRIAL;
        self.generate.kills += gaps.len() - self.open(gaps).len();
        Ok(())
    }
}
