//! Runs the suite class by class, and gives each class with a failure a second hearing alone.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::Result;

use super::cache::StoredReach;
use super::hearing::Hearing;
use super::suite::{Measured, Suite};
use super::survey::{Run, Scope};
use super::{SetAside, SuiteFilter};
use crate::events::{Event, Events};
use crate::failure::Failure;
use crate::lab::{Lab, SuiteRules};
use crate::stop::Stop;

/// The report names the rest.
const MOST_WARNINGS: usize = 10;

pub fn measure(
    lab: &Lab,
    filter: &SuiteFilter,
    stored: Option<&StoredReach>,
    stop: &Stop,
    events: &Events,
) -> Result<Suite> {
    let settings = &lab.module().tests;
    let excluded_tags = [settings.exclude_tags.as_slice(), &filter.excluded_tags].concat();
    // Runners hear of the tags as they start, which is before the other rules are known.
    lab.follow(SuiteRules {
        excluded_tags: excluded_tags.clone(),
        ..SuiteRules::default()
    });
    let classes = largest_first(lab);
    let (done, total) = (AtomicU64::new(0), classes.len() as u64);
    let progress = |done| events.emit(Event::Progress { done, total });
    progress(0);
    let keep = |hearing: &Hearing| {
        if let Some(stored) = stored.filter(|_| hearing.is_worth_keeping()) {
            stored.keep(hearing.scope.class, &hearing.record);
        }
    };
    let hearings = lab.run(&classes, stop, |runner, class| {
        let scope = Scope {
            class,
            skipped: BTreeSet::new(),
            included_tags: &settings.include_tags,
            excluded_tags: &excluded_tags,
        };
        let earlier = stored.and_then(|stored| stored.recall(class));
        let hearing = Hearing::open(lab, runner, scope, filter, earlier)?;
        progress(done.fetch_add(1, Ordering::Relaxed) + 1);
        if !hearing.needs_rounds_alone() {
            keep(&hearing);
        }
        Ok(hearing)
    })?;
    let mut is_complete = hearings.iter().all(Option::is_some);
    let mut hearings: Vec<Hearing> = hearings.into_iter().flatten().collect();
    hearings.sort_by_key(|hearing| hearing.scope.class);
    for hearing in hearings.iter_mut().filter(|it| it.needs_rounds_alone()) {
        match hearing.resume_alone(stop)? {
            true => keep(hearing),
            false => is_complete = false,
        }
    }
    let reused = hearings.iter().filter(|it| it.is_reused).count();
    if reused > 0 {
        events.detail(format!(
            "{reused} of {total} test classes need not run again"
        ));
    }

    let runs = (hearings.iter().flat_map(|it| &it.record.round)).map(|round| &round.second);
    let sum = |micros: fn(&Run) -> u64| Duration::from_micros(runs.clone().map(micros).sum());
    lab.allow_for_waiting(
        sum(|run| run.idle_micros),
        sum(|run| run.total(|span| span.micros)),
        events,
    );

    let mut never_run: BTreeSet<String> = (hearings.iter())
        .flat_map(|hearing| hearing.never_run.iter().cloned())
        .collect();
    let measured = hearings.into_iter().map(|hearing| Measured {
        root: hearing.scope.class.to_owned(),
        record: hearing.record,
        fatal: hearing.fatal,
        is_reused: hearing.is_reused,
    });
    let suite = Suite::assemble(measured.collect(), lab, filter, is_complete);
    never_run.extend(suite.refused_methods());
    lab.follow(SuiteRules {
        never_run,
        usual: suite.usual.clone(),
        one_at_a_time: (suite.tests.iter().filter(|test| test.one_at_a_time))
            .map(|test| test.class.clone())
            .collect(),
        slowest_test: (suite
            .tests
            .iter()
            .map(|test| test.duration + test.set_up_duration)
            .max())
        .unwrap_or_default(),
        excluded_tags,
    });
    report(&suite, events);
    let is_rightly_empty = filter.may_be_empty && suite.set_aside.is_empty();
    if is_complete && suite.tests.is_empty() && !is_rightly_empty {
        return Err(nothing_passes(&suite, lab, filter));
    }
    Ok(suite)
}

/// The size of a class file is the best guess there is of how long its tests take.
fn largest_first(lab: &Lab) -> Vec<&str> {
    let module = lab.module();
    let mut classes: Vec<&str> = module.tests.classes.iter().map(String::as_str).collect();
    classes.sort_by_cached_key(|class| {
        let file = format!("{}.class", class.replace('.', "/"));
        let found = (module.test_classes.iter()).find_map(|dir| dir.join(&file).metadata().ok());
        Reverse(found.map(|metadata| metadata.len()))
    });
    classes
}

fn report(suite: &Suite, events: &Events) {
    let mut methods: Vec<&SetAside> = suite.set_aside.iter().collect();
    methods.dedup_by_key(|test| (&test.class, &test.method));
    for test in methods.iter().take(MOST_WARNINGS) {
        events.warn(format!("Set aside: {test}"));
    }
    if methods.len() > MOST_WARNINGS {
        let rest = methods.len() - MOST_WARNINGS;
        events.warn(format!("Set aside: {rest} more, which report.json names"));
    }
    let mut tests: Vec<_> = suite.tests.iter().collect();
    tests.dedup_by_key(|test| (&test.class, &test.method));
    for test in tests {
        let name = format!("{}#{}", test.class, test.method);
        if !test.repeatable {
            events.warn(format!(
                "{name} fails when it runs a second time, so it gets a fresh loader each time"
            ));
        } else if test.one_at_a_time {
            events.detail(format!("{name} runs while no other test does"));
        }
    }
    let bypassed = suite.tests.iter().filter(|test| test.bypass).count();
    events.detail(format!(
        "{} of {} tests pass; {bypassed} of them can run without their framework",
        suite.tests.len(),
        suite.found
    ));
}

fn nothing_passes(suite: &Suite, lab: &Lab, filter: &SuiteFilter) -> anyhow::Error {
    let module = &lab.module().name;
    match suite.set_aside.first() {
        Some(test) => Failure::project(
            format!("no test of {module} passes; for example, {test}"),
            "Make the suite pass under the project's own build first. If it does, \
             compare the classpath and JVM options that `caseharden doctor` shows.",
        ),
        None if filter.only.is_some() && suite.found == 0 => Failure::usage(
            format!("--baseline-test matches no test of {module}"),
            "Give `Class` or `Class#method`, by simple or qualified name.",
        ),
        None if suite.found > 0 => Failure::project(
            format!("every test of {module} is disabled or skipped"),
            "Enable at least one test.",
        ),
        None => Failure::project(
            format!("found no JUnit test to run in {module}"),
            "Write a test to start from, or check the excluded tests and tags. \
             JUnit 5 and 6 need their engine and launcher on the classpath.",
        ),
    }
}
