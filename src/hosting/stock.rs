//! All that the generators of one module have learnt and handed out so far. They share it, so that
//! no test class is read twice and no two of their tests get one name.

use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::Result;

use super::write::{Suite, Writer};
use super::{Hosts, Searched, Seeds, siblings};
use crate::baseline::{Baseline, Digest, Digester, Test};
use crate::events::Events;
use crate::gate::{Candidate, Suspect, Tally};
use crate::jvm::Compiler;
use crate::lab::Lab;
use crate::mutants::Differ;
use crate::oracle::{Crash, OracleSettings, has_platform_line_ends};
use crate::polish::{Finding, Purpose};
use crate::sketch::Type;
use crate::stop::Stop;
use crate::values::Supplies;

/// Most code crashes on a null, and nobody wants to hear of every place.
const MOST_NULL_SUSPECTS: usize = 5;

pub struct Stock<'a> {
    lab: &'a Lab,
    events: &'a Events,
    /// Indexes in the baseline of the tests that a generator may start from.
    starting_tests: Vec<usize>,
    pub oracle: OracleSettings,
    pub hosts: Hosts<'a>,
    pub seeds: Seeds,
    pub supplies: Supplies,
    pub writer: Writer,
    /// The gaps that were aimed at, and why no test was found for those that are left.
    pub aims: Tally,
    /// One for each place at which an input made the code crash.
    pub suspects: Vec<Suspect>,
    suspects_without_null: usize,
}

/// What one search gave, and what it cost.
#[derive(Default)]
pub struct Haul {
    pub candidates: Vec<Candidate>,
    pub trials: usize,
}

impl<'a> Stock<'a> {
    /// `release` is the language level of the test sources.
    pub fn new(
        lab: &'a Lab,
        starting_tests: Vec<usize>,
        oracle: OracleSettings,
        release: u32,
        events: &'a Events,
    ) -> Self {
        Self {
            lab,
            events,
            starting_tests,
            hosts: Hosts::new(lab.module(), events),
            seeds: Seeds::default(),
            supplies: Supplies::default(),
            writer: Writer::new(release, oracle.delta),
            oracle,
            aims: Tally::default(),
            suspects: Vec::new(),
            suspects_without_null: 0,
        }
    }

    /// Those that can be read and run again, of the baseline's and some `more`.
    pub fn tests_to_start_from<'t>(
        &mut self,
        baseline: &'t Baseline,
        more: &'t [Test],
    ) -> Vec<&'t Test> {
        let own = self.starting_tests.iter().map(|it| &baseline.tests()[*it]);
        let mut tests = Vec::from_iter(own.chain(more).filter(|it| it.repeatable));
        self.hosts.keep_readable(&mut tests);
        tests
    }

    /// Makes seeds of tests whose hosts have been read. Learns their objects and types, and the `aimed` classes.
    pub fn learn(
        &mut self,
        tests: &[&Test],
        aimed: BTreeSet<&str>,
        compiler: &mut Compiler,
        stop: &Stop,
    ) -> Result<()> {
        let (started, known) = (Instant::now(), self.seeds.all.len());
        (self.seeds).gather(tests, &self.hosts, self.lab, &self.oracle, stop)?;
        let sketches = self.seeds.all[known..].iter().map(|it| &it.sketch);
        sketches.clone().for_each(|it| self.supplies.donors.add(it));
        let held = sketches.clone().flat_map(|it| &it.steps).map(|it| &it.ty);
        let fixtures = sketches
            .flat_map(|it| &it.host.declaring.fixtures)
            .map(|it| &it.ty);
        let types: BTreeSet<&Type> = held.chain(fixtures).collect();
        let project = self.lab.catalog().class_names();
        let outlines =
            compiler.outline(&Vec::from_iter(types), &Vec::from_iter(aimed), &project)?;
        self.supplies.index.extend(outlines);
        let (seeds, seconds) = (self.seeds.all.len(), started.elapsed().as_secs_f64());
        (self.events).detail(format!(
            "Ran the tests' sketches in {seconds:.1} s; {seeds} seeds so far"
        ));
        Ok(())
    }

    /// Stands for these tests with their sources, and for how much has been learnt.
    pub fn digest(&self, tests: &[&Test]) -> Digest {
        let mut digester = Digester::default();
        digester.part(format!(
            "{} {}",
            self.seeds.all.len(),
            self.supplies.index.size()
        ));
        for test in tests {
            digester.part(&test.id).part([u8::from(test.one_at_a_time)]);
        }
        let classes = tests.iter().flat_map(|it| [&it.class, &it.declared_in]);
        for class in classes.collect::<BTreeSet<_>>() {
            digester.part(
                self.hosts
                    .get(class)
                    .map_or("", |(_, file)| file.source.text()),
            );
        }
        digester.finish()
    }

    /// Writes what a generator's units have found, and counts what they have not.
    pub fn take_in(
        &mut self,
        results: Vec<Searched>,
        baseline: &Baseline,
        generator: &'static str,
    ) -> Haul {
        let (mut findings, mut crashes, mut trials) = (Vec::new(), Vec::new(), 0);
        for result in results {
            findings.extend(result.findings);
            crashes.extend(result.crashes);
            trials += result.trials;
            self.aims.pass(result.caught);
            result.missed.iter().for_each(|it| self.aims.fail(it));
        }
        self.add_suspects(crashes, baseline, generator);
        let candidates = self.write(findings, baseline, generator);
        Haul { candidates, trials }
    }

    fn write(
        &mut self,
        mut findings: Vec<Finding>,
        baseline: &Baseline,
        generator: &'static str,
    ) -> Vec<Candidate> {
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
            generator,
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

    /// Keeps one for each site. Those that take a null come last.
    fn add_suspects(
        &mut self,
        mut crashes: Vec<(Crash, Finding)>,
        baseline: &Baseline,
        generator: &'static str,
    ) {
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
            let suite = Suite {
                hosts: &self.hosts,
                baseline,
                generator,
            };
            let candidate = self.writer.write(&finding, &Purpose::default(), suite);
            let suspect = candidate.map(|candidate| Suspect {
                curl: Vec::new(),
                candidate,
                exception: crash.exception.text().to_owned(),
                site: crash.site,
            });
            let place = place.min(self.suspects.len());
            self.suspects.splice(place..place, suspect);
        }
    }
}
