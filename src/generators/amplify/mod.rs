//! New tests from the suite's own: new assertions on their calls, and other inputs and calls.

mod aim;
mod amplifiers;
mod copies;
mod distributors;
mod doors;
mod gap;
mod harvest;
mod hazards;
mod home;
mod hosts;
mod memory;
mod pursuit;
mod search;
mod seeds;
mod settings;
mod siblings;
mod unit;
mod write;

use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::Result;

use self::aim::{Aim, Callers};
use self::hosts::Hosts;
use self::memory::{History, Memory};
pub use self::pursuit::{AnyPursuit, ChangePursuit, CoveragePursuit, Place, Pursuit, words_of};
use self::search::Searched;
use self::seeds::Seeds;
pub use self::settings::{Amplifying, Distributor, Kind};
use self::unit::{Context, Unit};
use self::write::{Suite, Writer};
use crate::baseline::{Baseline, Test};
use crate::events::Events;
use crate::gate::{Candidate, Suspect, Tally};
use crate::jvm::Compiler;
use crate::lab::Lab;
use crate::mutants::{Differ, MutantNo};
use crate::oracle::{Crash, OracleSettings, has_platform_line_ends};
use crate::polish::{Finding, Purpose};
use crate::sketch::Type;
use crate::stop::Stop;
use crate::values::Supplies;

/// Most code crashes on a null, and nobody wants to hear of every place.
const MOST_NULL_SUSPECTS: usize = 5;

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

/// The amplifier of one module. It is given the gaps a few classes at a time.
pub struct Amplifier<'a> {
    lab: &'a Lab,
    events: &'a Events,
    settings: AmplifySettings,
    oracle: OracleSettings,
    /// Indexes in the baseline of the tests that it may start from.
    starting_tests: Vec<usize>,
    callers: Callers,
    hosts: Hosts<'a>,
    seeds: Seeds,
    supplies: Supplies,
    history: History,
    writer: Writer,
    /// The gaps that it was given, and why it found no test for those that are left.
    pub tally: Tally,
    /// One for each place at which an input made the code crash.
    pub suspects: Vec<Suspect>,
    suspects_without_null: usize,
}

impl<'a> Amplifier<'a> {
    pub fn new(
        lab: &'a Lab,
        starting_tests: Vec<usize>,
        settings: AmplifySettings,
        events: &'a Events,
    ) -> Self {
        let catalog = lab.catalog();
        Self {
            lab,
            events,
            oracle: OracleSettings {
                delta: settings.delta,
                assert_paths: settings.assert_paths,
                max_assertions: settings.amplifying.max_assertions,
                project_classes: catalog
                    .schemata()
                    .iter()
                    .map(|it| it.name.clone())
                    .collect(),
            },
            starting_tests,
            callers: Callers::of(catalog),
            hosts: Hosts::new(lab.module(), events),
            seeds: Seeds::default(),
            supplies: Supplies::default(),
            history: History::default(),
            writer: Writer::new(settings.release, settings.delta),
            settings,
            tally: Tally::default(),
            suspects: Vec::new(),
            suspects_without_null: 0,
        }
    }

    /// Candidates that catch some of `gaps`, which are sorted. `on_gaps` hears of each few that are done.
    pub fn amplify(
        &mut self,
        gaps: &[MutantNo],
        pursuit: Option<&dyn Pursuit>,
        baseline: &Baseline,
        compiler: &mut Compiler,
        stop: &Stop,
        on_gaps: &(dyn Fn(usize) + Sync),
    ) -> Result<Vec<Candidate>> {
        let catalog = self.lab.catalog();
        // The search steers by the sites that a sketch reaches, and an annotation has none.
        let (annotations, gaps): (Vec<MutantNo>, Vec<_>) = gaps
            .iter()
            .partition(|gap| catalog.changes_a_declaration(**gap));
        for _ in &annotations {
            self.tally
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
        let mut tests: Vec<&Test> = self
            .starting_tests
            .iter()
            .map(|it| &baseline.tests()[*it])
            .chain(pursuit.iter().flat_map(|it| it.more_tests()))
            .filter(|it| it.repeatable)
            .collect();
        self.hosts.keep_readable(&mut tests);
        let nearest = hosts::nearest_tests(&tests, &aims, catalog);
        let started = Instant::now();
        self.hosts.read(&nearest, compiler)?;
        if self.settings.amplifying.keep_assertions {
            let context = self.context(pursuit, stop);
            let copies = copies::find(&aims, &nearest, &context, self.lab, compiler)?;
            on_gaps(aims.len());
            return Ok(self.write_copies(&copies, aims.len(), baseline));
        }
        let reading = started.elapsed().as_secs_f64();
        let known = self.seeds.all.len();
        self.seeds.keeps_crashes = pursuit.is_some_and(|it| !it.more_tests().is_empty());
        self.seeds
            .gather(&nearest, &self.hosts, self.lab, &self.oracle, stop)?;
        self.stock_up(known, &aims, compiler)?;

        let (seeds, seconds) = (
            self.seeds.all.len(),
            started.elapsed().as_secs_f64() - reading,
        );
        self.events.detail(format!("Read tests in {reading:.1} s and ran their sketches in {seconds:.1} s; {seeds} seeds so far"));

        self.history.add_round(&aims, &nearest, &self.hosts);
        let context = self.context(pursuit, stop);
        let results = self.search(Unit::divide(aims), &context, baseline, on_gaps)?;

        let (mut findings, mut crashes) = (Vec::new(), Vec::new());
        for result in results {
            findings.extend(result.findings);
            crashes.extend(result.crashes);
            self.tally.pass(result.caught);
            result.missed.iter().for_each(|it| self.tally.fail(it));
        }
        self.add_suspects(crashes, baseline);
        Ok(self.write(findings, baseline))
    }

    /// In the units' order, the results of those that an earlier run finished or this one begins.
    fn search(
        &self,
        units: Vec<Unit>,
        context: &Context,
        baseline: &Baseline,
        on_gaps: &(dyn Fn(usize) + Sync),
    ) -> Result<Vec<Searched>> {
        let memory = Memory::open(self.history, context, self.lab, baseline);
        let recall = |unit| memory.as_ref()?.recall(unit);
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
                memory.keep(unit, &mut searched);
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

    fn context<'c>(&'c self, pursuit: Option<&'c dyn Pursuit>, stop: &'c Stop) -> Context<'c> {
        Context {
            seeds: &self.seeds,
            hosts: &self.hosts,
            supplies: &self.supplies,
            catalog: self.lab.catalog(),
            oracle: &self.oracle,
            settings: &self.settings,
            pursuit,
            stop,
        }
    }

    fn write(&mut self, mut findings: Vec<Finding>, baseline: &Baseline) -> Vec<Candidate> {
        let (catalog, module) = (self.lab.catalog(), self.lab.module());
        let mut differ = Differ::new(&module.sources, &module.encoding);
        findings.sort_by_key(|finding| finding.proof.kills.first().copied());
        let with_purpose = findings.into_iter().map(|mut finding| {
            let mut texts = finding
                .proof
                .checks
                .iter()
                .flat_map(|it| it.expected.texts());
            finding.sketch.has_platform_line_ends = texts.any(|it| it.contains('\n'))
                && has_platform_line_ends(&finding.sketch, catalog);
            let purpose = finding.proof.kills.first().map(|no| {
                let diff = differ.diff(catalog, *no);
                Purpose::of(
                    catalog.get(*no),
                    catalog,
                    diff.as_ref().map(|it| (&*it.before, &*it.after)),
                )
            });
            (finding, purpose.unwrap_or_default())
        });
        let findings: Vec<(Finding, Purpose)> = with_purpose.collect();
        let suite = Suite {
            hosts: &self.hosts,
            baseline,
        };
        let mut candidates = Vec::new();
        for group in siblings::groups(&findings, self.oracle.max_assertions) {
            let all: Vec<&Finding> = group.iter().map(|at| &findings[*at].0).collect();
            let together = (all.len() > 1).then(|| {
                self.writer
                    .write_together(&all, &findings[group[0]].1, suite)
            });
            match together.flatten() {
                Some(candidate) => candidates.push(candidate),
                None => {
                    candidates.extend(group.iter().filter_map(|at| {
                        self.writer.write(&findings[*at].0, &findings[*at].1, suite)
                    }))
                }
            }
        }
        candidates
    }

    fn write_copies(
        &mut self,
        copies: &copies::Copies,
        gaps: usize,
        baseline: &Baseline,
    ) -> Vec<Candidate> {
        let caught: usize = copies.iter().map(|(.., kills)| kills.len()).sum();
        self.tally.pass(caught);
        for _ in caught..gaps {
            self.tally
                .fail("no input that was tried catches it with the old assertions");
        }
        let suite = Suite {
            hosts: &self.hosts,
            baseline,
        };
        let written = copies
            .iter()
            .filter_map(|(test, copy, _)| self.writer.write_copy(test, copy, suite));
        written.collect()
    }

    /// Learns the objects and types of the seeds from `first_new` on, and the types on the way to the aims.
    fn stock_up(&mut self, first_new: usize, aims: &[Aim], compiler: &mut Compiler) -> Result<()> {
        let sketches = self.seeds.all[first_new..].iter().map(|it| &it.sketch);
        sketches.clone().for_each(|it| self.supplies.donors.add(it));
        let held = sketches.clone().flat_map(|it| &it.steps).map(|it| &it.ty);
        let fixtures = sketches
            .flat_map(|it| &it.host.declaring.fixtures)
            .map(|it| &it.ty);
        let types: BTreeSet<&Type> = held.chain(fixtures).collect();
        let ways_in = aims.iter().flat_map(|it| &it.ways_in);
        let aimed: BTreeSet<&str> = ways_in.map(|(_, method)| method.class.as_str()).collect();
        let project = self.lab.catalog().class_names();
        let outlines =
            compiler.outline(&Vec::from_iter(types), &Vec::from_iter(aimed), &project)?;
        self.supplies.index.extend(outlines);
        Ok(())
    }

    /// Keeps one for each site. Those that take a null come last.
    fn add_suspects(&mut self, mut crashes: Vec<(Crash, Finding)>, baseline: &Baseline) {
        crashes.sort_by_cached_key(|(_, it)| (it.sketch.passes_null(), it.burden()));
        for (crash, finding) in crashes {
            let has_enough = finding.sketch.passes_null()
                && self.suspects.len() >= self.suspects_without_null + MOST_NULL_SUSPECTS;
            if has_enough || self.suspects.iter().any(|it| it.site == crash.site) {
                continue;
            }
            let place = match finding.sketch.passes_null() {
                true => self.suspects.len(),
                false => {
                    self.suspects_without_null += 1;
                    self.suspects_without_null - 1
                }
            };
            let candidate = self.writer.write(
                &finding,
                &Purpose::default(),
                Suite {
                    hosts: &self.hosts,
                    baseline,
                },
            );
            let suspect = candidate.map(|candidate| Suspect {
                candidate,
                exception: crash.exception.text().to_owned(),
                site: crash.site,
            });
            let place = place.min(self.suspects.len());
            self.suspects.splice(place..place, suspect);
        }
    }
}
