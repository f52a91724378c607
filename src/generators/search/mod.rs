//! New tests from nothing: a search over call sequences, first for the branches of a class and then
//! for its mutants.

mod archive;
mod breeding;
mod harvest;
mod homes;
mod prey;
mod stubs;
mod subject;
mod texts;
mod unit;

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use anyhow::Result;

use self::homes::Homes;
pub use self::homes::obstacle_in;
use self::stubs::Stubs;
use self::subject::Subject;
use self::unit::{Budget, Shared};
use crate::baseline::{Baseline, Digest, Digester, Test, is_namesake};
use crate::events::Events;
use crate::hosting::{Haul, Memory, Searched, Stock};
use crate::jvm::Compiler;
use crate::lab::Lab;
use crate::mutants::{MethodRef, MutantNo};
use crate::project::TestClassFilter;
use crate::stop::Stop;
use crate::values::{CHARSET, Hint};

const GENERATOR: &str = "generate";

/// What the user can say about the search.
#[derive(Clone, Debug, Default)]
pub struct Generating {
    /// Without it, a class is searched until progress stops.
    pub time_per_class: Option<Duration>,
    pub hints: Vec<Hint>,
}

/// One source class, and what is wanted of it.
pub struct Quarry {
    /// Any of its mutants. No other quarry has it.
    pub first: MutantNo,
    /// The mutants to kill, sorted. With none, a test need only reach a branch.
    pub gaps: Vec<MutantNo>,
    /// The methods of which the suite misses code, and whose branches therefore deserve tests.
    pub missed: BTreeSet<MethodRef>,
}

/// What one search is to find.
pub struct Chase<'a> {
    pub quarries: &'a [Quarry],
    /// In percent of the usual, how many trials that bring nothing it takes to give a target up.
    pub zeal: u32,
    /// Hears of each few gaps that are done.
    pub on_gaps: &'a (dyn Fn(usize) + Sync),
}

/// The search of one module. It is given a few classes at a time.
pub struct Searcher<'a> {
    lab: &'a Lab,
    events: &'a Events,
    settings: Generating,
    /// Trials per target.
    effort: Option<u32>,
    pub seed: u64,
    homes: Homes<'a>,
    stubs: Stubs,
    /// Stands for all that the rounds so far were given.
    history: Digest,
}

impl<'a> Searcher<'a> {
    /// `filter` says which new test classes the build would run.
    pub fn new(
        lab: &'a Lab,
        settings: Generating,
        (effort, seed): (Option<u32>, u64),
        filter: TestClassFilter,
        events: &'a Events,
    ) -> Self {
        Self {
            lab,
            events,
            settings,
            effort,
            seed,
            homes: Homes::new(lab.module(), filter),
            stubs: Stubs::default(),
            history: Digest::default(),
        }
    }

    pub fn generate(
        &mut self,
        chase: &Chase,
        stock: &mut Stock,
        baseline: &Baseline,
        compiler: &mut Compiler,
        stop: &Stop,
    ) -> Result<Haul> {
        let catalog = self.lab.catalog();
        let subjects = chase.quarries.iter().map(|it| Subject::of(it, catalog));
        let mut subjects: Vec<Subject> = subjects.collect::<Result<_>>()?;
        // The largest come first, so that no runner is left with one at the end.
        subjects.sort_by_key(|it| usize::MAX - it.targets.len());

        let tests = stock.tests_to_start_from(baseline, &[]);
        let mut near = self.nearest(&tests, &subjects);
        stock.hosts.read(&near, compiler)?;
        near.retain(|it| !homes::starts_a_context(&stock.hosts, &it.class));
        let named = subjects
            .iter()
            .flat_map(|it| it.classes.iter().chain(&it.tested));
        let aimed = named
            .map(String::as_str)
            .chain(homes::LIBRARIES)
            .chain([CHARSET]);
        stock.learn(&near, aimed.collect(), compiler, stop)?;
        stock.supplies.hints.clone_from(&self.settings.hints);

        self.homes.house(&mut subjects, &tests, stock, compiler)?;
        self.stubs
            .learn(&subjects, &mut stock.supplies.index, catalog, compiler)?;
        let mut round = Digester::default();
        round.digest(self.history).digest(stock.digest(&near));
        round.part(format!("{} {}", self.seed, chase.zeal));
        subjects
            .iter()
            .for_each(|it| _ = round.part(it.in_words(&stock.hosts)));
        self.history = round.finish();

        let results = self.search(&subjects, chase, stock, baseline, stop)?;
        Ok(stock.take_in(results, baseline, GENERATOR))
    }

    /// The tests of each subject's own test classes, or else of the one that reaches most of it.
    fn nearest<'t>(&self, tests: &[&'t Test], subjects: &[Subject]) -> Vec<&'t Test> {
        let mut classes = BTreeSet::new();
        for subject in subjects {
            let mut reach = BTreeMap::<&str, usize>::new();
            for test in tests {
                *reach.entry(&test.class).or_default() +=
                    subject.mutants_among(&test.reached).len();
            }
            let own = Vec::from_iter(
                reach
                    .keys()
                    .copied()
                    .filter(|it| is_namesake(it, &subject.name)),
            );
            let other = reach
                .iter()
                .filter(|it| own.is_empty() && *it.1 > 0)
                .max_by_key(|it| it.1);
            classes.extend(other.map(|it| *it.0));
            classes.extend(own);
        }
        let near = tests
            .iter()
            .filter(|it| classes.contains(it.class.as_str()));
        near.copied().collect()
    }

    /// In the subjects' order, the results of those that an earlier run finished or this one begins.
    fn search(
        &self,
        subjects: &[Subject],
        chase: &Chase,
        stock: &Stock,
        baseline: &Baseline,
        stop: &Stop,
    ) -> Result<Vec<Searched>> {
        let budget = Budget {
            time: self.settings.time_per_class,
            effort: self.effort,
            zeal: chase.zeal,
        };
        let oracle = &stock.oracle;
        let place = oracle.assert_paths.then(|| self.lab.project_root());
        let hints = Vec::from_iter(self.settings.hints.iter().map(Hint::text));
        let settings = format!(
            "{:?}",
            (
                self.effort,
                hints,
                oracle.delta,
                oracle.max_assertions,
                place
            )
        );
        // What a clock has cut off would not come out the same again.
        let stored = baseline.stored_units(self.lab, GENERATOR, &settings);
        let memory = stored.filter(|_| budget.time.is_none()).map(|stored| {
            let seeds = stock.seeds.all.iter().map(|it| &it.sketch.host);
            Memory::new(
                stored,
                self.history,
                seeds.chain(subjects.iter().flat_map(Subject::hosts)),
            )
        });
        let shared = Shared {
            catalog: self.lab.catalog(),
            hosts: &stock.hosts,
            seeds: &stock.seeds,
            supplies: &stock.supplies,
            stubs: &self.stubs,
            oracle,
            seed: self.seed,
            budget,
            stop,
        };
        let results = self.lab.run(subjects, stop, |runner, subject| {
            let started = Instant::now();
            let earlier = memory
                .as_ref()
                .and_then(|it| it.recall(subject.quarry.first));
            let searched = match earlier {
                Some(searched) => searched,
                None => {
                    let (mut searched, account) = unit::search(subject, &shared, runner)?;
                    if let Some(memory) = memory.as_ref().filter(|_| stop.reason().is_none()) {
                        memory.keep(subject.quarry.first, &mut searched);
                    }
                    let (name, seconds) = (&subject.name, started.elapsed().as_secs_f64());
                    self.events
                        .detail(format!("{name}: {account}; {seconds:.1} s in all"));
                    searched
                }
            };
            (chase.on_gaps)(subject.quarry.gaps.len().max(1));
            Ok(searched)
        })?;
        Ok(results.into_iter().flatten().collect())
    }
}
