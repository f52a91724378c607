//! The lines on which a judged test runs instructions that the suite does not.

use std::collections::BTreeSet;

use anyhow::Result;

use super::hearing::Hearing;
use crate::coverage::{Jacoco, Ledger, Measure, Probes, probes_of_suite};
use crate::gate::{self, Examinee};
use crate::pipeline::Context;
use crate::pipeline::suite_coverage::test_classes;
use crate::report::{CoveredLine, covered_lines};

/// How many of the suite's classes are run before asking whether anything is left to explain.
const FIRST_BATCH: usize = 4;

/// A test's lines, or why they are not known.
type Gain = Result<Vec<CoveredLine>, String>;

/// None if the run was stopped.
pub fn of(hearing: &Hearing, tests: &[&Examinee]) -> Result<Option<Vec<Gain>>> {
    let Context {
        stop,
        events,
        settings,
        ..
    } = hearing.context;
    let (lab, baseline) = (hearing.lab, &hearing.baseline);
    if tests.is_empty() || stop.reason().is_some() {
        return Ok(None);
    }
    events.phase("Measuring coverage");
    let is_own = |class: &str| hearing.own_classes.contains(class);
    let jacoco = Jacoco::start(lab, &is_own, hearing.context.state_dir, events)?;
    let measured = gate::try_on_probes(lab, tests, stop)?.into_iter();
    let Some(measured) = measured.collect::<Option<Vec<_>>>() else {
        return Ok(None);
    };

    // A class that has a judged test must not be run whole.
    let names = Vec::from_iter(hearing.judged.iter().map(|(class, _)| class));
    let whole = test_classes(baseline, settings.scope.narrows_the_suite());
    let classes = whole.into_iter().zip(test_classes(baseline, true));
    let mut classes = Vec::from_iter(classes.map(|(whole, by_method)| {
        match names.iter().any(|it| it.starts_with(whole.name)) {
            true => by_method,
            false => whole,
        }
    }));
    let reached = BTreeSet::from_iter(tests.iter().flat_map(|it| it.infected()));
    classes.sort_by_cached_key(|class| {
        let own = baseline.tests().iter().filter(|it| it.class == class.name);
        let shared = own
            .flat_map(|it| &it.reached)
            .filter(|no| reached.contains(no));
        std::cmp::Reverse(BTreeSet::from_iter(shared).len())
    });
    let (mut suite, mut rest, mut size) = (Probes::default(), &classes[..], FIRST_BATCH);
    let is_unexplained = |suite: &Probes| {
        let mut probes = measured.iter().flatten();
        probes.any(|it| it.beyond(suite).iter().next().is_some())
    };
    while !rest.is_empty() && is_unexplained(&suite) {
        let (batch, later) = rest.split_at(size.min(rest.len()));
        let Some(probes) = probes_of_suite(lab, batch, stop, events)? else {
            return Ok(None);
        };
        suite.add(&probes);
        (rest, size) = (later, size * 2);
    }

    let ledger = Ledger::new(&jacoco, Measure::Instructions, &|_, _| true, suite)?;
    let gain_of = |probes: Result<Probes, String>| match probes {
        Ok(probes) => {
            let added = ledger.added_lines(&ledger.gain(&probes)?);
            Ok(Ok(covered_lines(
                &added,
                lab.module(),
                &hearing.context.project.root,
            )))
        }
        Err(reason) => Ok(Err(reason)),
    };
    measured
        .into_iter()
        .map(gain_of)
        .collect::<Result<_>>()
        .map(Some)
}
