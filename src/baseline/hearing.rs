//! One class of the suite while it is being measured: a round, and more if a test failed in it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::set_aside::reason_and_allowances;
use super::standing::History;
use super::survey::{Lost, Round, Scope};
use super::usage::Usage;
use super::{SetAside, SuiteFilter};
use crate::jvm::Reply;
use crate::lab::{Lab, Outcome, Runner};
use crate::stop::Stop;

/// For one test, while we know nothing about it.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);
/// On top of the user's limit: the first test in a JVM waits for its framework to load.
const START_UP_ALLOWANCE: Duration = Duration::from_secs(5);
/// A test that has failed must behave alike in this many rounds alone to be trusted.
const ROUNDS_ALONE: usize = 3;

pub struct Hearing<'a> {
    lab: &'a Lab,
    pub scope: Scope<'a>,
    /// As `class#method`: the part of what is skipped that nobody may run later either.
    pub never_run: BTreeSet<String>,
    needs_framework: BTreeSet<String>,
    /// The tests that end or hang the JVM.
    pub fatal: Vec<SetAside>,
    pub record: Record,
    /// Whether the record is an earlier run's.
    pub is_reused: bool,
}

/// What running a class showed.
#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    /// By class, the methods that might be tests: those of the class and of its inner classes.
    methods: BTreeMap<String, Vec<String>>,
    /// As `class#method`, those that the filter left out.
    left_out: BTreeSet<String>,
    /// The latest; none if the class has nothing that can run.
    pub round: Option<Round>,
    pub history: History,
    pub usage: Usage,
}

impl<'a> Hearing<'a> {
    /// An `earlier` record stands in for the first round if the same tests are asked for.
    pub fn open(
        lab: &'a Lab,
        runner: &mut Runner,
        scope: Scope<'a>,
        filter: &SuiteFilter,
        earlier: Option<Record>,
    ) -> Result<Self> {
        let methods = match &earlier {
            Some(earlier) => earlier.methods.clone(),
            None => methods_of(scope.class, runner)?,
        };
        let mut hearing = Self {
            lab,
            scope,
            never_run: BTreeSet::new(),
            needs_framework: BTreeSet::new(),
            fatal: Vec::new(),
            record: Record {
                methods,
                ..Record::default()
            },
            is_reused: false,
        };
        if !hearing.apply(filter) {
            // Only its methods are known, and which classes declare them is not.
            hearing.record.usage.lists_classes = true;
            hearing.is_reused = earlier.is_some();
            return Ok(hearing);
        }
        match earlier.filter(|it| it.round.is_some() && it.left_out == hearing.record.left_out) {
            Some(earlier) => (hearing.record, hearing.is_reused) = (earlier, true),
            None => hearing.run_round(runner)?,
        }
        Ok(hearing)
    }

    pub fn needs_rounds_alone(&self) -> bool {
        !self.is_reused && self.record.round.as_ref().is_some_and(Round::has_failure)
    }

    /// A test that fails may do so for a reason outside the project, so it gets a new chance.
    pub fn is_worth_keeping(&self) -> bool {
        !self.is_reused && self.fatal.is_empty() && self.record.history.trusts_all()
    }

    /// Runs further rounds while every other runner is idle. Returns whether they all ended.
    pub fn resume_alone(&mut self, stop: &Stop) -> Result<bool> {
        let lab = self.lab;
        // A test that is let down only by its own second run gains nothing from a new JVM.
        let earlier = Some(self.record.history.clone()).filter(History::has_only_late_failures);
        let unit = [Mutex::new(self)];
        let rounds = |runner: &mut Runner, hearing: &Mutex<&mut Self>| {
            let mut hearing = hearing.lock().unwrap_or_else(PoisonError::into_inner);
            hearing.run_rounds_alone(runner)
        };
        if let Some(earlier) = earlier {
            let ended = lab.run(&unit, stop, rounds)?[0].is_some();
            let mut hearing = unit[0].lock().unwrap_or_else(PoisonError::into_inner);
            if !ended || hearing.record.history.trusts_all() {
                return Ok(ended);
            }
            hearing.record.history = earlier;
        }
        Ok(lab.run_fresh(&unit, stop, rounds)?[0].is_some())
    }

    fn run_rounds_alone(&mut self, runner: &mut Runner) -> Result<()> {
        for _ in 0..ROUNDS_ALONE {
            self.run_round(runner)?;
            if self.record.round.is_none() || !self.record.history.has_doubts() {
                break;
            }
        }
        Ok(())
    }

    /// Returns whether anything is left to run.
    fn apply(&mut self, filter: &SuiteFilter) -> bool {
        let methods = &self.record.methods;
        // A suite class has no methods of its own.
        let mut any_admitted =
            methods.values().all(Vec::is_empty) && filter.admits(self.scope.class, "");
        for (class, names) in methods {
            for method in names {
                if filter.admits(class, method) {
                    any_admitted = true;
                    continue;
                }
                self.scope.skipped.insert(format!("{class}#{method}"));
                if (filter.excluded)(class, method) {
                    self.never_run.insert(format!("{class}#{method}"));
                }
            }
        }
        self.record.left_out = self.scope.skipped.clone();
        any_admitted
    }

    /// Leaves out the tests that end or hang the JVM, one by one, until the rest get through.
    fn run_round(&mut self, runner: &mut Runner) -> Result<()> {
        // In a used JVM, a thread that an earlier class left behind may be what ends it.
        let mut may_be_innocent = true;
        let is_suspect = !self.record.history.is_empty();
        let timeout =
            (self.lab.test_timeout()).map_or(DEFAULT_TIMEOUT, |it| it + START_UP_ALLOWANCE);
        self.record.round = loop {
            match Round::run(
                runner,
                &self.scope,
                &self.needs_framework,
                is_suspect,
                timeout,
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
        let Some(round) = &self.record.round else {
            return Ok(());
        };
        if !round.trips_beyond(&round.usual_notes()).is_empty() {
            // A library may remember the refusal, or go on trying, at the cost of the next class.
            runner.retire();
        }
        let mismatches: Vec<String> = round.mismatches().cloned().collect();
        let is_incomplete = !mismatches.is_empty() && !round.has_failure();
        self.needs_framework.extend(mismatches);
        self.record.usage.add(round, self.lab.catalog());
        if is_incomplete {
            return self.run_round(runner);
        }
        self.record.history.add(round);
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
        let (reason, allow) = reason_and_allowances(&Vec::from_iter(&lost.trip))
            .map(|(tries, allow)| (format!("{} after it {tries}", lost.outcome), allow))
            .unwrap_or_else(|| (lost.outcome.to_string(), Vec::new()));
        self.fatal.push(SetAside {
            class,
            name: method.clone(),
            method,
            reason,
            allow,
        });
        has_chance
    }
}

fn methods_of(class: &str, runner: &mut Runner) -> Result<BTreeMap<String, Vec<String>>> {
    let request = json!({ "class": class });
    let mut reply = runner.request("methods", &request, DEFAULT_TIMEOUT)?;
    if matches!(reply, Reply::Died(_)) {
        // This request runs none of the class's code, so an earlier class is to blame.
        reply = runner.request("methods", &request, DEFAULT_TIMEOUT)?;
    }
    Ok(match reply {
        Reply::Answer(methods) => methods,
        Reply::Died(_) | Reply::TimedOut => BTreeMap::new(),
    })
}
