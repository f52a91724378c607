//! Runs the suite class by class, and gives each class with a failure a second hearing alone.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::Result;
use serde_json::json;

use super::standing::History;
use super::suite::{Measured, Suite};
use super::survey::{Lost, Round, Scope};
use super::{SetAside, SuiteFilter};
use crate::events::{Event, Events};
use crate::failure::Failure;
use crate::jvm::Reply;
use crate::lab::{Lab, Outcome, Runner, SuiteRules};
use crate::stop::Stop;

/// For one test, while we know nothing about it.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);
/// On top of the user's limit: the first test in a JVM waits for its framework to load.
const START_UP_ALLOWANCE: Duration = Duration::from_secs(5);
/// A test that has failed must behave alike in this many rounds alone to be trusted.
const ROUNDS_ALONE: usize = 3;
/// The report names the rest.
const MOST_WARNINGS: usize = 10;

/// One class of the suite while it is being measured.
struct Hearing<'a> {
    scope: Scope<'a>,
    timeout: Duration,
    /// As `class#method`: the part of what is skipped that nobody may run later either.
    never_run: BTreeSet<String>,
    needs_framework: BTreeSet<String>,
    fatal: Vec<SetAside>,
    history: History,
    /// The latest; none if the class has nothing that can run.
    round: Option<Round>,
}

pub fn measure(lab: &Lab, filter: &SuiteFilter, stop: &Stop, events: &Events) -> Result<Suite> {
    let settings = &lab.module().tests;
    let excluded_tags = [settings.exclude_tags.as_slice(), &filter.excluded_tags].concat();
    let timeout = (lab.test_timeout()).map_or(DEFAULT_TIMEOUT, |it| it + START_UP_ALLOWANCE);
    let classes = largest_first(lab);
    let (done, total) = (AtomicU64::new(0), classes.len() as u64);
    let progress = |done| events.emit(Event::Progress { done, total });
    progress(0);
    let hearings = lab.run(&classes, stop, |runner, class| {
        let scope = Scope {
            class,
            skipped: BTreeSet::new(),
            included_tags: &settings.include_tags,
            excluded_tags: &excluded_tags,
        };
        let hearing = Hearing::open(runner, scope, filter, timeout);
        progress(done.fetch_add(1, Ordering::Relaxed) + 1);
        hearing
    })?;
    let mut is_complete = hearings.iter().all(Option::is_some);
    let mut hearings: Vec<Hearing> = hearings.into_iter().flatten().collect();
    hearings.sort_by_key(|hearing| hearing.scope.class);
    for hearing in &mut hearings {
        if hearing.round.as_ref().is_some_and(Round::has_failure) {
            is_complete &= hearing.resume_alone(lab, stop)?;
        }
    }

    let never_run = (hearings.iter())
        .flat_map(|hearing| hearing.never_run.iter().cloned())
        .collect();
    let measured: Vec<Measured> = hearings.into_iter().map(Hearing::close).collect();
    let suite = Suite::assemble(measured, lab.catalog().mutants().len(), filter, is_complete);
    lab.follow(SuiteRules {
        never_run,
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
    if is_complete && suite.tests.is_empty() {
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

impl<'a> Hearing<'a> {
    fn open(
        runner: &mut Runner,
        scope: Scope<'a>,
        filter: &SuiteFilter,
        timeout: Duration,
    ) -> Result<Self> {
        let mut hearing = Self {
            scope,
            timeout,
            never_run: BTreeSet::new(),
            needs_framework: BTreeSet::new(),
            fatal: Vec::new(),
            history: History::default(),
            round: None,
        };
        if hearing.apply(filter, runner)? {
            hearing.run_round(runner)?;
        }
        Ok(hearing)
    }

    /// Returns whether anything is left to run.
    fn apply(&mut self, filter: &SuiteFilter, runner: &mut Runner) -> Result<bool> {
        let request = json!({ "class": self.scope.class });
        let mut reply = runner.request("methods", &request, DEFAULT_TIMEOUT)?;
        if matches!(reply, Reply::Died(_)) {
            // This request runs none of the class's code, so an earlier class is to blame.
            reply = runner.request("methods", &request, DEFAULT_TIMEOUT)?;
        }
        let methods: BTreeMap<String, Vec<String>> = match reply {
            Reply::Answer(methods) => methods,
            Reply::Died(_) | Reply::TimedOut => BTreeMap::new(),
        };
        let mut any_admitted = methods.is_empty() && filter.admits(self.scope.class, "");
        for (class, names) in &methods {
            for method in names {
                if filter.admits(class, method) {
                    any_admitted = true;
                } else {
                    self.scope.skipped.insert(format!("{class}#{method}"));
                }
                if (filter.excluded)(class, method) {
                    self.never_run.insert(format!("{class}#{method}"));
                }
            }
        }
        Ok(any_admitted)
    }

    /// Leaves out the tests that end or hang the JVM, one by one, until the rest get through.
    fn run_round(&mut self, runner: &mut Runner) -> Result<()> {
        // In a used JVM, a thread that an earlier class left behind may be what ends it.
        let mut may_be_innocent = true;
        let is_suspect = !self.history.is_empty();
        self.round = loop {
            match Round::run(
                runner,
                &self.scope,
                &self.needs_framework,
                is_suspect,
                self.timeout,
            )? {
                Ok(round) => break Some(round),
                Err(lost) if may_be_innocent && lost.outcome != Outcome::TimedOut => {}
                Err(lost) => {
                    if !self.leave_out(lost) {
                        break None;
                    }
                }
            }
            may_be_innocent = false;
        };
        let Some(round) = &self.round else {
            return Ok(());
        };
        let mismatches: Vec<String> = round.mismatches().cloned().collect();
        let is_incomplete = !mismatches.is_empty() && !round.has_failure();
        self.needs_framework.extend(mismatches);
        if is_incomplete {
            return self.run_round(runner);
        }
        self.history.add(round);
        Ok(())
    }

    /// Returns whether the class has a chance without the culprit.
    fn leave_out(&mut self, lost: Lost) -> bool {
        let culprit = lost.test.filter(|(class, method)| {
            self.never_run.insert(format!("{class}#{method}"));
            self.scope.skipped.insert(format!("{class}#{method}"))
        });
        let has_chance = culprit.is_some();
        let (class, method) = culprit.unwrap_or((self.scope.class.to_owned(), String::new()));
        self.fatal.push(SetAside {
            class,
            name: method.clone(),
            method,
            reason: lost.outcome.to_string(),
        });
        has_chance
    }

    /// Runs further rounds in a new JVM while every other is idle. Returns whether they all ended.
    fn resume_alone(&mut self, lab: &Lab, stop: &Stop) -> Result<bool> {
        let unit = [Mutex::new(self)];
        let ended = lab.run_fresh(&unit, stop, |runner, hearing| {
            let mut hearing = (hearing.lock()).unwrap_or_else(PoisonError::into_inner);
            for _ in 0..ROUNDS_ALONE {
                hearing.run_round(runner)?;
                if hearing.round.is_none() || !hearing.history.has_doubts() {
                    break;
                }
            }
            Ok(())
        })?;
        Ok(ended[0].is_some())
    }

    fn close(self) -> Measured {
        Measured {
            root: self.scope.class.to_owned(),
            round: self.round,
            history: self.history,
            fatal: self.fatal,
        }
    }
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
