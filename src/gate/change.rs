//! The rule of the selector `change`: a test that passes on one version fails on the other, and
//! shows a difference that no simpler test does.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::kills::is_proof;
use super::{CUT_SHORT, Candidate, Entrant, Objections, Rule, describe};
use crate::lab::{Base, Lab, Outcome, Variant};
use crate::oracle::{Contrast, Symptom, is_linkage_failure};
use crate::stop::Stop;

const FRESH_RUNS: usize = 3;
/// The gate may refuse the simplest test of a difference, so it is offered some more.
const CANDIDATES_PER_DIFFERENCE: usize = 3;
/// Differences that come to no place of the change cannot be told apart, and are mostly one.
const MOST_STRAYS: usize = 2;

/// The differences that some test shows.
#[derive(Clone, Default)]
pub struct Shown {
    at_places: BTreeSet<(Symptom, String)>,
    /// For those with no place, the methods that show them.
    strays: BTreeSet<String>,
}

impl Shown {
    /// Returns whether the contrast involves a place that has not shown its symptom before.
    fn add(&mut self, contrast: &Contrast) -> bool {
        if contrast.places.is_empty() {
            return self.strays.len() < MOST_STRAYS && self.strays.insert(contrast.source.clone());
        }
        let before = self.at_places.len();
        let places = contrast.places.iter().cloned();
        self.at_places
            .extend(places.map(|place| (contrast.symptom, place)));
        self.at_places.len() > before
    }

    /// Takes note of what the suite shows, and returns the candidates that are worth the gate's
    /// time, the most pointed first.
    pub fn shortlist(&mut self, mut candidates: Vec<Candidate>) -> Vec<Candidate> {
        candidates.sort_by_key(rank);
        let contrasts = candidates.iter().filter_map(|it| it.contrast.as_ref());
        for contrast in contrasts.filter(|it| it.is_in_suite) {
            self.add(contrast);
        }
        let mut alike = BTreeMap::new();
        candidates.retain(|candidate| {
            candidate.contrast.as_ref().is_some_and(|contrast| {
                let kind = (contrast.symptom, contrast.places.clone());
                let count: &mut usize = alike.entry(kind).or_default();
                *count += 1;
                *count <= CANDIDATES_PER_DIFFERENCE && self.clone().add(contrast)
            })
        });
        candidates
    }
}

/// A test that names more of a changed line, or runs less of the change, says better where a difference comes from.
fn rank(candidate: &Candidate) -> impl Ord + use<> {
    let pointedness = |it: &Contrast| {
        (
            !it.passes_here,
            it.places.is_empty(),
            Reverse(it.mentions),
            it.places.len(),
        )
    };
    (
        candidate.contrast.as_ref().map(pointedness),
        candidate.addition.text.len(),
    )
}

/// For a gate whose lab holds the version on which its entrants pass.
pub struct FailsOnOpposite<'a> {
    pub opposite: &'a Lab,
    pub shown: &'a mut Shown,
}

impl Rule for FailsOnOpposite<'_> {
    fn check(&mut self, _: &Lab, entrants: &mut [Entrant], stop: &Stop) -> Result<Objections> {
        let trials: Vec<CompiledTest> = entrants.iter().map(CompiledTest::of).collect();
        let outcomes = self.opposite.run(&trials, stop, |runner, test| {
            runner.load(&test.variant)?;
            Ok(runner.run_method(&test.class, &test.method, false)?.outcome)
        })?;
        let judged = entrants.iter_mut().zip(outcomes).map(|(entrant, outcome)| {
            let failure = match outcome.as_ref().map(failure_of) {
                Some(Ok(failure)) => failure,
                Some(Err(reason)) => return Some(reason.to_owned()),
                None => return Some(CUT_SHORT.to_owned()),
            };
            let contrast = entrant.candidate.contrast.clone();
            let Some(contrast) = contrast.filter(|it| self.shown.add(it)) else {
                return Some("a simpler test shows the same difference".to_owned());
            };
            entrant.contrast = Some(Contrast {
                failure,
                ..contrast
            });
            None
        });
        Ok(judged.collect())
    }

    fn confirm(&mut self, _: &Lab, entrants: &mut [Entrant], stop: &Stop) -> Result<Objections> {
        let trials: Vec<CompiledTest> = entrants.iter().map(CompiledTest::of).collect();
        let Some(outcomes) = in_fresh_jvms(self.opposite, &trials, stop)? else {
            return Ok(vec![Some(CUT_SHORT.to_owned()); entrants.len()]);
        };
        let objection = |outcomes: Vec<Outcome>| {
            let reason = outcomes.iter().find_map(|it| failure_of(it).err());
            reason.map(|reason| format!("it is flaky: in a fresh JVM {reason}"))
        };
        Ok(outcomes.into_iter().map(objection).collect())
    }
}

pub struct CompiledTest {
    variant: Variant,
    pub class: String,
    pub method: String,
}

impl CompiledTest {
    pub fn of_the_suite(class: &str, method: &str) -> Self {
        Self {
            variant: Variant {
                base: Base::Original,
                replacements: Vec::new(),
            },
            class: class.to_owned(),
            method: method.to_owned(),
        }
    }

    /// One class in which it fails is enough to fail a build.
    fn of(entrant: &Entrant) -> Self {
        let host = &entrant.candidate.addition.host;
        Self {
            variant: entrant.built.on(Base::Original),
            class: entrant.runs_in.first().unwrap_or(host).clone(),
            method: entrant.name().to_owned(),
        }
    }
}

/// For each test, how it fails on `failing`, if it always does and always passes on `passing`.
/// None if `stop` came first.
pub fn tell_apart(
    passing: &Lab,
    failing: &Lab,
    tests: &[CompiledTest],
    stop: &Stop,
) -> Result<Option<Vec<Option<String>>>> {
    let Some(failures) = in_fresh_jvms(failing, tests, stop)? else {
        return Ok(None);
    };
    let judged = |(passes, failures): (Vec<Outcome>, Vec<Outcome>)| {
        let failures: Result<Vec<_>, _> = failures.iter().map(failure_of).collect();
        let first = failures.ok()?.into_iter().next();
        first.filter(|_| passes.iter().all(|it| *it == Outcome::Passed))
    };
    let passes = in_fresh_jvms(passing, tests, stop)?;
    Ok(passes.map(|passes| passes.into_iter().zip(failures).map(judged).collect()))
}

/// Each test's outcomes, each from a loader of its own. None if `stop` came first.
fn in_fresh_jvms(
    lab: &Lab,
    tests: &[CompiledTest],
    stop: &Stop,
) -> Result<Option<Vec<Vec<Outcome>>>> {
    let runs = vec![(); if tests.is_empty() { 0 } else { FRESH_RUNS }];
    let runs = lab.run_fresh(&runs, stop, |runner, ()| {
        let outcomes = tests.iter().map(|test| {
            runner.load(&test.variant)?;
            Ok(runner.run_method(&test.class, &test.method, false)?.outcome)
        });
        outcomes.collect::<Result<Vec<Outcome>>>()
    })?;
    let runs: Option<Vec<Vec<Outcome>>> = runs.into_iter().collect();
    Ok(runs.map(|runs| {
        let of_test = |at: usize| runs.iter().map(|run| run[at].clone()).collect();
        (0..tests.len()).map(of_test).collect()
    }))
}

/// The failure in one line, or why the outcome shows no difference in behaviour.
fn failure_of(outcome: &Outcome) -> Result<String, &'static str> {
    match outcome {
        Outcome::Passed => Err("it passes on both versions"),
        Outcome::Failed { exception, message }
            if is_linkage_failure(exception) || is_linkage_failure(message) =>
        {
            Err("it uses something that only one version has")
        }
        _ if is_proof(outcome) => {
            let sentence = describe(outcome).unwrap_or_default();
            Ok(sentence
                .trim_start_matches("it fails with ")
                .trim_end_matches([':', ' '])
                .to_owned())
        }
        _ => Err("it does not run to its end on both versions"),
    }
}
