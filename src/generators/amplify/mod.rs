//! New tests from the suite's own: new assertions on their calls, and other inputs and calls.

mod aim;
mod copies;
mod distributors;
mod doors;
mod gap;
mod harvest;
mod hazards;
mod history;
mod home;
mod nearest;
mod pursuit;
mod search;
mod settings;
mod unit;

use std::time::Instant;

use anyhow::Result;

use self::aim::Callers;
use self::history::History;
use self::nearest::nearest_tests;
pub use self::pursuit::{AnyPursuit, ChangePursuit, CoveragePursuit, Place, Pursuit, words_of};
pub use self::settings::{Amplifying, Distributor};
use self::unit::{Context, Unit};
use crate::baseline::Baseline;
use crate::events::Events;
use crate::hosting::{Haul, Searched, Stock};
use crate::jvm::Compiler;
use crate::lab::Lab;
use crate::mutants::MutantNo;
use crate::stop::Stop;

const GENERATOR: &str = "amplify";

#[derive(Debug)]
pub struct AmplifySettings {
    /// Trials per gap. Without it, a gap is given up once its trials stop making progress.
    pub effort: Option<u32>,
    pub seed: u64,
    pub delta: f64,
    pub assert_paths: bool,
    /// The language level of the test sources.
    pub release: u32,
    pub amplifying: Amplifying,
}

/// What one search is to find.
pub struct Errand<'a> {
    /// Sorted. With a pursuit they are only waypoints.
    pub gaps: &'a [MutantNo],
    pub pursuit: Option<&'a dyn Pursuit>,
    /// Hears of each few gaps that are done.
    pub on_gaps: &'a (dyn Fn(usize) + Sync),
}

/// The amplifier of one module. It is given the gaps a few classes at a time.
pub struct Amplifier<'a> {
    lab: &'a Lab,
    events: &'a Events,
    pub settings: AmplifySettings,
    callers: Callers,
    history: History,
}

impl<'a> Amplifier<'a> {
    pub fn new(lab: &'a Lab, settings: AmplifySettings, events: &'a Events) -> Self {
        Self {
            lab,
            events,
            settings,
            callers: Callers::of(lab.catalog()),
            history: History::default(),
        }
    }

    pub fn amplify(
        &mut self,
        errand: &Errand,
        stock: &mut Stock,
        baseline: &Baseline,
        compiler: &mut Compiler,
        stop: &Stop,
    ) -> Result<Haul> {
        let Errand {
            gaps,
            pursuit,
            on_gaps,
        } = *errand;
        let catalog = self.lab.catalog();
        // The search steers by the sites that a sketch reaches, and an annotation has none.
        let (annotations, gaps): (Vec<MutantNo>, Vec<_>) = gaps
            .iter()
            .partition(|gap| catalog.changes_a_declaration(**gap));
        for _ in &annotations {
            stock
                .aims
                .fail("it removes an annotation, which amplify does not aim at");
        }
        on_gaps(annotations.len());
        let aims: Vec<_> = gaps
            .iter()
            .map(|gap| {
                let mut aim = self.callers.aim_at(*gap, catalog);
                let behind = pursuit.iter().flat_map(|it| it.methods_behind(*gap));
                aim.ways_in.splice(..0, behind.map(|it| (0, it.clone())));
                aim
            })
            .collect();
        let tests = stock.tests_to_start_from(baseline, pursuit.map_or(&[], |it| it.more_tests()));
        let nearest = nearest_tests(&tests, &aims, catalog);
        stock.hosts.read(&nearest, compiler)?;
        if self.settings.amplifying.keep_assertions {
            let context = self.context(stock, pursuit, stop);
            let copies = copies::find(&aims, &nearest, &context, self.lab, compiler)?;
            on_gaps(aims.len());
            let candidates = copies::write(&copies, aims.len(), stock, baseline);
            return Ok(Haul {
                candidates,
                trials: 0,
            });
        }
        stock.seeds.keeps_crashes = pursuit.is_some_and(|it| !it.more_tests().is_empty());
        let ways_in = aims.iter().flat_map(|it| &it.ways_in);
        let aimed = ways_in.map(|(_, method)| method.class.as_str()).collect();
        stock.learn(&nearest, aimed, compiler, stop)?;

        self.history.add_round(&aims, &nearest, stock);
        let context = self.context(stock, pursuit, stop);
        let results = self.search(Unit::divide(aims), &context, baseline, on_gaps)?;
        Ok(stock.take_in(results, baseline, GENERATOR))
    }

    /// In the units' order, the results of those that an earlier run finished or this one begins.
    fn search(
        &self,
        units: Vec<Unit>,
        context: &Context,
        baseline: &Baseline,
        on_gaps: &(dyn Fn(usize) + Sync),
    ) -> Result<Vec<Searched>> {
        let memory = self.history.memory(context, self.lab, baseline);
        let recall = |unit: &Unit| memory.as_ref()?.recall(unit.first_gap());
        let earlier: Vec<Option<Searched>> = units.iter().map(recall).collect();
        let (done, open): (Vec<_>, Vec<_>) =
            (units.iter().zip(&earlier)).partition(|(_, result)| result.is_some());
        if !done.is_empty() {
            let (reused, all) = (done.len(), units.len());
            (self.events).detail(format!(
                "{reused} of {all} units need not be searched again"
            ));
            on_gaps(done.iter().map(|(unit, _)| unit.gaps()).sum());
        }
        let new = self.lab.run(&open, context.stop, |runner, (unit, _)| {
            let started = Instant::now();
            let mut searched = unit.search(runner, context)?;
            if let Some(memory) = memory.as_ref().filter(|_| context.stop.reason().is_none()) {
                memory.keep(unit.first_gap(), &mut searched);
            }
            let (trials, seconds) = (searched.trials, started.elapsed().as_secs_f64());
            self.events.detail(format!(
                "{}: {trials} trials, {} of them fatal, in {seconds:.1} s",
                unit.describe(context.catalog),
                searched.fatal
            ));
            on_gaps(unit.gaps());
            Ok(searched)
        })?;
        let mut new = new.into_iter();
        let results = earlier.into_iter();
        Ok(results
            .filter_map(|it| it.or_else(|| new.next()?))
            .collect())
    }

    fn context<'c>(
        &'c self,
        stock: &'c Stock,
        pursuit: Option<&'c dyn Pursuit>,
        stop: &'c Stop,
    ) -> Context<'c> {
        Context {
            seeds: &stock.seeds,
            hosts: &stock.hosts,
            supplies: &stock.supplies,
            catalog: self.lab.catalog(),
            oracle: &stock.oracle,
            settings: &self.settings,
            pursuit,
            stop,
        }
    }
}
