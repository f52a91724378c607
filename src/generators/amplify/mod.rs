//! New tests from the suite's own: new assertions on their calls, and other inputs and calls.

mod aim;
mod amplifiers;
mod distributors;
mod doors;
mod gap;
mod harvest;
mod hazards;
mod hosts;
mod pursuit;
mod search;
mod seeds;
mod settings;
mod unit;
mod write;

use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::Result;

use self::aim::{Aim, Callers};
use self::hosts::Hosts;
pub use self::pursuit::{AnyPursuit, CoveragePursuit, Pursuit, SpareRunners};
use self::seeds::Seeds;
pub use self::settings::{Amplifying, Distributor, Kind};
use self::unit::{Context, Unit};
use self::write::Writer;
use crate::baseline::{Baseline, Test};
use crate::events::Events;
use crate::gate::{Candidate, Suspect, Tally};
use crate::jvm::Compiler;
use crate::lab::Lab;
use crate::mutants::MutantNo;
use crate::oracle::{Crash, OracleSettings};
use crate::polish::Finding;
use crate::sketch::Type;
use crate::stop::Stop;
use crate::values::Supplies;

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
            .map(|gap| self.callers.aim_at(*gap, catalog))
            .collect();
        let tests: Vec<&Test> = self
            .starting_tests
            .iter()
            .map(|it| &baseline.tests()[*it])
            .chain(pursuit.iter().flat_map(|it| it.more_tests()))
            .filter(|it| it.repeatable)
            .collect();
        let nearest = hosts::nearest_tests(&tests, &aims, catalog);
        let started = Instant::now();
        self.hosts.read(&nearest, compiler)?;
        let reading = started.elapsed().as_secs_f64();
        let known = self.seeds.all.len();
        self.seeds
            .gather(&nearest, &self.hosts, self.lab, &self.oracle, stop)?;
        self.stock_up(known, &aims, compiler)?;

        let (seeds, seconds) = (
            self.seeds.all.len(),
            started.elapsed().as_secs_f64() - reading,
        );
        self.events.detail(format!("Read tests in {reading:.1} s and ran their sketches in {seconds:.1} s; {seeds} seeds so far"));

        let units = Unit::divide(aims);
        let context = Context {
            seeds: &self.seeds,
            hosts: &self.hosts,
            supplies: &self.supplies,
            catalog,
            oracle: &self.oracle,
            settings: &self.settings,
            pursuit,
            stop,
        };
        let results = self.lab.run(&units, stop, |runner, unit| {
            let started = Instant::now();
            let searched = unit.search(runner, &context)?;
            let (trials, seconds) = (searched.trials, started.elapsed().as_secs_f64());
            self.events.detail(format!(
                "{}: {trials} trials, {} of them fatal, in {seconds:.1} s",
                unit.describe(catalog),
                searched.fatal
            ));
            on_gaps(unit.gaps());
            Ok(searched)
        })?;

        let (mut findings, mut crashes) = (Vec::new(), Vec::new());
        for result in results.into_iter().flatten() {
            findings.extend(result.findings);
            crashes.extend(result.crashes);
            self.tally.pass(result.caught);
            result
                .missed
                .into_iter()
                .for_each(|reason| self.tally.fail(reason));
        }
        self.add_suspects(crashes, baseline);
        findings.sort_by_key(|finding| finding.proof.kills.first().copied());
        let written = findings.iter().filter_map(|finding| {
            let aimed_at = finding.proof.kills.first().map(|no| catalog.get(*no));
            self.writer.write(finding, aimed_at, &self.hosts, baseline)
        });
        Ok(written.collect())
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

    /// Keeps one for each site. Those that take a null come last, since most code crashes on one.
    fn add_suspects(&mut self, mut crashes: Vec<(Crash, Finding)>, baseline: &Baseline) {
        crashes.sort_by_cached_key(|(_, it)| (it.sketch.passes_null(), it.burden()));
        for (crash, finding) in crashes {
            if self.suspects.iter().any(|it| it.site == crash.site) {
                continue;
            }
            let place = match finding.sketch.passes_null() {
                true => self.suspects.len(),
                false => {
                    self.suspects_without_null += 1;
                    self.suspects_without_null - 1
                }
            };
            let candidate = self.writer.write(&finding, None, &self.hosts, baseline);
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
