//! This version's suite on both versions: the tests that run the change, and those that show it.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::other_version::hushed;
use super::pair::Pair;
use crate::baseline::{Baseline, Test};
use crate::failure::{Failure, FailureKind};
use crate::gate::{CompiledTest, tell_apart};
use crate::generators::amplify::Place;
use crate::lab::Lab;
use crate::mutants::MutantNo;
use crate::pipeline::suite::Suites;
use crate::pipeline::targets::catalog_of;
use crate::pipeline::{Context, Settings};
use crate::project::Module;
use crate::report::DifferingTest;

/// Each is run alone in several JVMs, and a change that breaks more has been shown well enough.
const MOST_TESTS_CONFIRMED: usize = 100;

pub struct Side {
    pub lab: Lab,
    /// A change may break every test.
    pub baseline: Result<Baseline>,
}

pub struct BothSuites {
    pub here: Side,
    pub there: Side,
    /// Of this version's.
    pub suite_time: Duration,
}

impl Side {
    fn run(context: Context, module: &Module, later: &[&Module]) -> Result<Self> {
        let catalog = catalog_of(
            module,
            &context.settings.operators,
            &|_| true,
            context.events,
        )?;
        let suites = Suites::new(context);
        let lab = suites.lab(module, Arc::new(catalog))?;
        let baseline = match suites.baseline(&lab, later) {
            Err(error) if !is_project_failure(&error) => return Err(error),
            measured => measured,
        };
        Ok(Self { lab, baseline })
    }

    /// Those that pass.
    pub fn tests(&self) -> &[Test] {
        self.baseline.as_ref().map_or(&[], Baseline::tests)
    }

    fn has_set_aside(&self, test: &Test) -> bool {
        self.baseline.as_ref().map_or(true, |baseline| {
            let mut set_aside = baseline.set_aside().iter();
            set_aside.any(|it| {
                it.class == test.class && (it.method.is_empty() || it.method == test.method)
            })
        })
    }

    fn reaching<'s>(
        &'s self,
        sites: impl Iterator<Item = &'s MutantNo>,
    ) -> impl Iterator<Item = &'s Test> {
        let sites = BTreeSet::from_iter(sites);
        let tests = self.tests().iter();
        tests.filter(move |test| test.reached.iter().any(|no| sites.contains(no)))
    }
}

pub fn is_project_failure(error: &anyhow::Error) -> bool {
    let failure = error.downcast_ref::<Failure>();
    failure.is_some_and(|failure| failure.kind == FailureKind::Project)
}

impl BothSuites {
    pub fn run(context: Context, pair: &Pair, later: &[&Module]) -> Result<Self> {
        // The cache holds what is known of this version's own classes.
        let uncached = Settings {
            no_cache: true,
            ..context.settings.clone()
        };
        let settings = if pair.is_widened {
            &uncached
        } else {
            context.settings
        };
        let started = Instant::now();
        let here = Side::run(
            Context {
                settings,
                ..context
            },
            &pair.here,
            later,
        )?;
        let suite_time = started.elapsed();
        context
            .events
            .phase("Running the suite on the other version");
        let aside = Context {
            settings: &uncached,
            events: &hushed(context.events),
            ..context
        };
        let there = Side::run(aside, &pair.there, later)?;
        Ok(Self {
            here,
            there,
            suite_time,
        })
    }

    /// Those that come to a place of the change in either version.
    pub fn tests_that_run<'s>(&'s self, places: &'s [Place]) -> impl Iterator<Item = &'s Test> {
        let here = self.here.reaching(places.iter().flat_map(|it| &it.here));
        let there = self.there.reaching(places.iter().flat_map(|it| &it.there));
        here.chain(there).chain(self.broken_tests())
    }

    /// Those that pass on the other version and are set aside on this one.
    pub fn broken_tests(&self) -> impl Iterator<Item = &Test> {
        self.there
            .tests()
            .iter()
            .filter(|it| self.here.has_set_aside(it))
    }

    /// The tests that always pass on one version and always fail on the other.
    pub fn differing_tests(&self, context: Context) -> Result<Vec<DifferingTest>> {
        let mut differing = Vec::new();
        for (passing, failing, passes_here) in [
            (&self.there, &self.here, false),
            (&self.here, &self.there, true),
        ] {
            let suspects = passing
                .tests()
                .iter()
                .filter(|it| failing.has_set_aside(it));
            let suspects =
                suspects.filter(|it| context.settings.scope.starts_from(&it.class, &it.method));
            let names = BTreeSet::from_iter(suspects.map(|it| (&it.class, &it.method)));
            if names.len() > MOST_TESTS_CONFIRMED {
                context.events.warn(format!(
                    "{} tests pass on only one version; the first {MOST_TESTS_CONFIRMED} are looked into",
                    names.len()
                ));
            }
            let tests = names.into_iter().take(MOST_TESTS_CONFIRMED);
            let tests = Vec::from_iter(
                tests.map(|(class, method)| CompiledTest::of_the_suite(class, method)),
            );
            let failures = tell_apart(&passing.lab, &failing.lab, &tests, context.stop)?;
            let confirmed = tests.into_iter().zip(failures.unwrap_or_default());
            differing.extend(confirmed.filter_map(|(test, failure)| {
                Some(DifferingTest {
                    class: test.class,
                    method: test.method,
                    passes_here,
                    failure: failure?,
                })
            }));
        }
        Ok(differing)
    }
}
