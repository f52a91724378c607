//! One unit of amplification: a few gaps of one class and the seeds nearest to them, searched on
//! one runner from a fresh loader.

use std::collections::BTreeMap;

use anyhow::Result;

use super::AmplifySettings;
use super::aim::{Aim, outermost};
use super::pursuit::Pursuit;
use super::search::Search;
use crate::baseline::is_namesake;
use crate::hosting::Hosts;
use crate::hosting::Searched;
use crate::hosting::{Seed, Seeds};
use crate::lab::Runner;
use crate::mutants::{Catalog, MutantNo};
use crate::oracle::{Oracle, OracleSettings};
use crate::sketch::Sketch;
use crate::stop::Stop;
use crate::values::{Supplies, chance_for};

const GAPS_PER_UNIT: usize = 12;
const SEEDS_PER_GAP: usize = 48;
const SEEDS_PER_CALL: usize = 6;

pub struct Unit {
    aims: Vec<Aim>,
}

/// What all the units of a round share, and none changes.
pub struct Context<'a> {
    pub seeds: &'a Seeds,
    pub hosts: &'a Hosts<'a>,
    pub catalog: &'a Catalog,
    pub supplies: &'a Supplies,
    pub oracle: &'a OracleSettings,
    pub settings: &'a AmplifySettings,
    pub pursuit: Option<&'a dyn Pursuit>,
    pub stop: &'a Stop,
}

impl Unit {
    /// The largest come first, so that no runner is left with one at the end.
    pub fn divide(aims: Vec<Aim>) -> Vec<Self> {
        let mut units: Vec<Self> = Vec::new();
        for aim in aims {
            let fits = |unit: &&mut Self| {
                let last = &unit.aims[unit.aims.len() - 1];
                let room = if last.method == aim.method {
                    2 * GAPS_PER_UNIT
                } else {
                    GAPS_PER_UNIT
                };
                last.class == aim.class && unit.aims.len() < room
            };
            match units.last_mut().filter(fits) {
                Some(unit) => unit.aims.push(aim),
                None => units.push(Self { aims: vec![aim] }),
            }
        }
        units.sort_by_key(|unit| usize::MAX - unit.gaps());
        units
    }

    pub fn gaps(&self) -> usize {
        self.aims.len()
    }

    /// No other unit of its round has it.
    pub fn first_gap(&self) -> MutantNo {
        self.aims[0].gap
    }

    pub fn describe(&self, catalog: &Catalog) -> String {
        let first = catalog.get(self.aims[0].gap);
        format!("{} gaps from {}.{}", self.gaps(), first.class, first.method)
    }

    pub fn search(&self, runner: &mut Runner, context: &Context) -> Result<Searched> {
        let catalog = context.catalog;
        let first = catalog.get(self.aims[0].gap);
        let mut seeds: Vec<&Seed> = Vec::new();
        for seed in self
            .aims
            .iter()
            .flat_map(|aim| nearest_seeds(context.seeds, aim, &first.class))
        {
            if !seeds.iter().any(|it| std::ptr::eq(*it, seed)) {
                seeds.push(seed);
            }
        }
        seeds.sort_by_key(|seed| plainness(&seed.sketch, &first.class));
        let sketches: Vec<&Sketch> = seeds.iter().map(|seed| &seed.sketch).collect();
        let variant = context.hosts.variant(sketches.iter().map(|it| &it.host));
        runner.load(&variant)?;
        let pursuer = context
            .pursuit
            .map(|it| it.pursuer(&variant, context.oracle, context.stop))
            .transpose()?;

        let chance = chance_for(context.settings.seed, &first.id);
        let oracle = Oracle::new(runner, context.oracle, self.aims[0].class.clone());
        let pursuer = pursuer.map(|it| it as Box<_>);
        Search::new(oracle, context, &self.aims, &sketches, chance, pursuer).run()
    }
}

/// Lower is better: a short sketch, of a call on the class itself, in that class's own test class.
fn plainness(sketch: &Sketch, class: &str) -> usize {
    let is_direct = sketch
        .last_step()
        .member()
        .is_some_and(|it| outermost(it.owner.text()) == outermost(class));
    let on_jdk = sketch
        .last_step()
        .member()
        .is_some_and(|it| it.owner.is_from_jdk());
    let throws = sketch.expected_exception.is_some();
    sketch.weight()
        + 12 * usize::from(!is_namesake(&sketch.host.runs_in, class))
        + 6 * usize::from(!is_direct)
        + 4 * usize::from(on_jdk)
        + 3 * usize::from(throws)
}

/// The nearest and plainest, but only a few that end in the same call, and none that adds nothing.
fn nearest_seeds<'s>(seeds: &'s Seeds, aim: &Aim, class: &str) -> Vec<&'s Seed> {
    let rank = |seed: &'s Seed| {
        Some((
            aim.remoteness(&seed.reached, &seed.infected)?,
            plainness(&seed.sketch, class),
            seed,
        ))
    };
    let mut ranked: Vec<_> = seeds.all.iter().filter_map(rank).collect();
    ranked.sort_by_key(|(remoteness, plainness, _)| (*remoteness, *plainness));
    let mut paths_by_call: BTreeMap<String, Vec<&[MutantNo]>> = BTreeMap::new();
    let is_different = |seed: &&'s Seed| {
        let call = seed
            .sketch
            .last_step()
            .member()
            .map(|it| it.key())
            .unwrap_or_default();
        let paths = paths_by_call.entry(call).or_default();
        let repeats = paths.iter().filter(|it| **it == seed.infected).count();
        let welcome = repeats < 2 && paths.len() < SEEDS_PER_CALL * (2 - repeats);
        paths.extend(welcome.then_some(seed.infected.as_slice()));
        welcome
    };
    ranked
        .into_iter()
        .map(|(.., seed)| seed)
        .filter(is_different)
        .take(SEEDS_PER_GAP)
        .collect()
}
