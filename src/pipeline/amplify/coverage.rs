//! The selectors `coverage` and `lines`: JaCoCo measures the suite, and the search goes where it
//! finds instructions missed. No mutant is judged.

use std::collections::BTreeSet;

use anyhow::Result;

use super::quarries;
use super::waves::{class_names, waves_in_order};
use super::workshop::timed;
use super::{Generation, Workshop};
use crate::coverage::{
    Class, Jacoco, Ledger, Line, LineCounts, Measure, Missed, Probes, probes_of_suite,
};
use crate::gate::{NewCoverage, Tally};
use crate::generators::amplify::{CoveragePursuit, Errand};
use crate::generators::search::Chase;
use crate::lab::SpareRunners;
use crate::pipeline::Context;
use crate::pipeline::progress::Progress;
use crate::pipeline::session::Session;
use crate::pipeline::suite_coverage::test_classes;
use crate::report::Report;
use crate::stop::Stop;

pub fn amplify(
    context: Context,
    measure: Measure,
    generation: &mut Generation,
    session: &Session,
    report: &mut Report,
) -> Result<()> {
    match measure_coverage(context, session, context.stop, report)? {
        Some((jacoco, known)) => {
            let start = HeadStart {
                known,
                order: Vec::new(),
            };
            cover(
                context,
                measure,
                generation,
                session,
                (&jacoco, start),
                report,
            )
        }
        None => Ok(()),
    }
}

/// What is covered before a search for more begins.
pub struct HeadStart {
    pub known: Probes,
    /// The top-level classes to take first, in this order.
    pub order: Vec<String>,
}

/// Of the suite. None if `stop` came first.
pub fn measure_coverage(
    context: Context,
    session: &Session,
    stop: &Stop,
    report: &mut Report,
) -> Result<Option<(Jacoco, Probes)>> {
    let (lab, scope, events) = (&session.lab, &context.settings.scope, context.events);
    events.phase("Measuring the suite's coverage");
    let (jacoco, suite) = timed(&mut report.timings, "coverage", || {
        let is_wanted = |class: &str| scope.aims_at_class(class);
        let jacoco = Jacoco::start(lab, &is_wanted, context.state_dir, events)?;
        let classes = test_classes(&session.baseline, scope.narrows_the_suite());
        anyhow::Ok((jacoco, probes_of_suite(lab, &classes, stop, events)?))
    })?;
    let Some(suite) = suite.filter(|_| stop.reason().is_none()) else {
        report.stop_reason = stop.reason().map_or(report.stop_reason, Into::into);
        return Ok(None);
    };
    if context.settings.counts_lines {
        report.line_counts = LineCounts::of_suite(&jacoco, &suite)?;
    }
    let figures = report.coverage.get_or_insert_default();
    figures.add_module(jacoco.count(&suite)?);
    Ok(Some((jacoco, suite)))
}

pub fn cover(
    context: Context,
    measure: Measure,
    generation: &mut Generation,
    session: &Session,
    (jacoco, start): (&Jacoco, HeadStart),
    report: &mut Report,
) -> Result<()> {
    let (lab, baseline, catalog) = (&session.lab, &session.baseline, session.lab.catalog());
    let (events, starting_tests) = (context.events, session.starting_tests());
    let mut workshop = Workshop::open(context, lab, baseline, starting_tests, session.suite_time)?;
    generation.keep_to(session.share, session.suite_time, &mut workshop);
    let stop = workshop.search_stop.clone();
    let is_wanted = wanted_lines(context, session);
    let suite = Ledger::new(jacoco, measure, &is_wanted, start.known)?;
    let mut rule = NewCoverage::new(suite.clone());

    let spares = SpareRunners::default();
    let waypoints = CoveragePursuit::new(lab, suite.clone(), &spares).waypoints();
    let progress = Progress::of_search(waypoints.len(), events);
    for mut wave in waves_in_order(&waypoints, &start.order, catalog, baseline) {
        let pursuit = CoveragePursuit::new(lab, rule.ledger().clone(), &spares);
        // Tests for earlier classes may have covered some of these in passing.
        let (planned, left) = (wave.len(), pursuit.waypoints());
        wave.retain(|no| left.binary_search(no).is_ok());
        progress.searched(planned - wave.len());
        let generators = context.settings.generators;
        if !wave.is_empty() && generators.amplifies() {
            let names = class_names(&wave, catalog);
            events.phase(format!("Amplifying the tests of {names}"));
            let errand = Errand {
                gaps: &wave,
                pursuit: Some(&pursuit),
                on_gaps: &|count| progress.searched(count),
            };
            workshop.amplify(&errand, &mut rule, baseline, &mut report.timings)?;
        }
        if !wave.is_empty() && generators.generates() && stop.reason().is_none() {
            events.phase(format!(
                "Generating tests for {}",
                class_names(&wave, catalog)
            ));
            let chase = Chase {
                quarries: &quarries::for_coverage(&wave, rule.ledger(), catalog),
                zeal: 100,
                on_gaps: &|_| (),
            };
            workshop.generate(&chase, &mut rule, baseline, &mut report.timings)?;
            progress.searched(if generators.amplifies() {
                0
            } else {
                wave.len()
            });
        }
        if let Some(reason) = stop.reason() {
            report.stop_reason = reason.into();
            break;
        }
    }
    drop(spares);
    workshop.stock.aims = aims(&suite, rule.ledger());
    generation.close_with(Some(jacoco), workshop, &mut rule, baseline, report)
}

/// `--since`, `--test` and `--shard` choose mutants, and with them the methods that those stand in.
pub fn wanted_lines(context: Context, session: &Session) -> impl Fn(&Class, &Line) -> bool + Sync {
    let (scope, catalog) = (&context.settings.scope, session.lab.catalog());
    let is_narrowed = context.change.is_some() || !scope.tests.is_empty() || scope.shard.is_some();
    let targets = session.targets.open.iter().map(|no| catalog.get(*no));
    let methods: BTreeSet<[&str; 3]> = targets
        .map(|it| [it.class.as_str(), &it.method, &it.descriptor])
        .collect();
    let unjudged =
        (catalog.mutants().iter()).filter(|it| session.baseline.is_left_to_set_aside(it.no));
    let unjudged: BTreeSet<(&str, u32)> = unjudged.map(|it| (it.class.as_str(), it.line)).collect();
    move |class, line| {
        scope.aims_at(&class.name, &line.method)
            && !unjudged.contains(&(&class.name, line.number))
            && (!is_narrowed || methods.contains(&[&*class.name, &line.method, &line.descriptor]))
    }
}

/// The lines with instructions that the suite misses, and how many of them a test was found for.
fn aims(suite: &Ledger, with_candidates: &Ledger) -> Tally {
    let mut tally = Tally::default();
    for Missed { place, .. } in suite.missed() {
        match with_candidates.instructions_missed_at(place) < suite.instructions_missed_at(place) {
            true => tally.pass(1),
            false => tally.fail("no test that is fit to offer was found to run more of it"),
        }
    }
    tally
}
