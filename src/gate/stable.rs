//! The fourth stage: a candidate passes in fresh JVMs, shuffled among its class's other tests, and
//! neither breaks the tests around it nor is broken by them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::{CUT_SHORT, Entrant, Objections, describe, standing};
use crate::baseline::Baseline;
use crate::lab::{Base, Lab, Outcome, Runner, Variant};
use crate::stop::Stop;

const FRESH_RUNS: u64 = 5;
/// How many of the suite's tests outside the touched classes are run after the candidates.
const MOST_NEIGHBOURS: usize = 5000;
/// How many of the suite's tests that failed are looked into.
const MOST_VICTIMS: usize = 100;

/// A test by its class and method.
type TestName = (String, String);

/// One fresh JVM's work: the shuffled classes, or the candidates before and after their neighbours.
enum Run {
    Shuffled(u64),
    AroundNeighbours,
}

pub fn check(
    lab: &Lab,
    baseline: &Baseline,
    entrants: &[Entrant],
    objections: &mut Objections,
    stop: &Stop,
) -> Result<()> {
    let standing = standing(entrants, objections);
    let variant = variant_with(&standing);
    let ours: BTreeMap<TestName, usize> = (standing.iter())
        .flat_map(|(at, entrant)| {
            entrant
                .runs_in
                .iter()
                .map(|class| ((class.clone(), entrant.name().to_owned()), *at))
        })
        .collect();
    let touched: BTreeSet<&str> = ours.keys().map(|(class, _)| class.as_str()).collect();
    let neighbours = neighbours(baseline, &standing, &touched);

    let runs: Vec<Run> = [Run::AroundNeighbours]
        .into_iter()
        .chain((1..=FRESH_RUNS).map(Run::Shuffled))
        .collect();
    let results = lab.run_fresh(&runs, stop, |runner, run| {
        runner.load(&variant)?;
        match run {
            Run::Shuffled(seed) => run_classes(runner, &touched, *seed),
            Run::AroundNeighbours => {
                let mut outcomes = run_each(runner, ours.keys())?;
                outcomes.extend(run_classes(runner, &neighbours, 0)?);
                outcomes.extend(run_each(runner, ours.keys())?);
                Ok(outcomes)
            }
        }
    })?;

    let mut victims = BTreeSet::new();
    for outcomes in results {
        let Some(outcomes) = outcomes else {
            return cut_short(objections);
        };
        let ran: BTreeSet<&TestName> = outcomes.iter().map(|(test, _)| test).collect();
        for (_, at) in ours.iter().filter(|(test, _)| !ran.contains(test)) {
            objections[*at].get_or_insert("it did not run with the rest of its class".to_owned());
        }
        for (test, outcome) in &outcomes {
            match (ours.get(test), describe(outcome)) {
                (Some(at), Some(reason)) => {
                    _ = objections[*at].get_or_insert(format!("it is flaky: {reason}"))
                }
                (None, Some(_)) if *outcome != Outcome::Skipped => _ = victims.insert(test.clone()),
                _ => {}
            }
        }
    }
    victims.retain(|(class, method)| {
        !baseline
            .set_aside()
            .iter()
            .any(|it| it.class == *class && it.method == *method)
    });
    let victims: Vec<TestName> = victims.into_iter().take(MOST_VICTIMS).collect();
    let tests: Vec<&TestName> = ours.keys().collect();
    let culprits = lab.run(&victims, stop, |runner, victim| {
        culprits(runner, &variant, &tests, victim)
    })?;
    for ((class, method), culprits) in victims.iter().zip(culprits) {
        let Some(culprits) = culprits else {
            return cut_short(objections);
        };
        for culprit in culprits {
            objections[ours[culprit]].get_or_insert(format!(
                "it leaves state behind that breaks another test: {class}.{method}"
            ));
        }
    }
    Ok(())
}

fn cut_short(objections: &mut Objections) -> Result<()> {
    objections
        .iter_mut()
        .for_each(|it| _ = it.get_or_insert(CUT_SHORT.to_owned()));
    Ok(())
}

fn variant_with(entrants: &[(usize, &Entrant)]) -> Variant {
    let classes = entrants
        .iter()
        .flat_map(|(_, entrant)| entrant.built.0.iter());
    let by_name: BTreeMap<_, _> = classes.map(|class| (&class.name, class.clone())).collect();
    Variant {
        base: Base::Original,
        replacements: by_name.into_values().collect(),
    }
}

/// The touched classes, and those whose tests share code with a candidate.
fn neighbours<'a>(
    baseline: &'a Baseline,
    entrants: &[(usize, &Entrant)],
    touched: &BTreeSet<&'a str>,
) -> BTreeSet<&'a str> {
    let infected: BTreeSet<_> = entrants
        .iter()
        .flat_map(|(_, entrant)| entrant.infected.iter().flatten())
        .collect();
    let others = baseline
        .tests()
        .iter()
        .filter(|test| !touched.contains(test.class.as_str()));
    let sharing = others.filter(|test| test.reached.iter().any(|it| infected.contains(it)));
    sharing
        .take(MOST_NEIGHBOURS)
        .map(|test| test.class.as_str())
        .chain(touched.iter().copied())
        .collect()
}

fn run_classes(
    runner: &mut Runner,
    classes: &BTreeSet<&str>,
    seed: u64,
) -> Result<Vec<(TestName, Outcome)>> {
    let mut outcomes = Vec::new();
    for class in classes {
        let shuffled = runner.run_shuffled(class, seed)?.into_iter();
        outcomes.extend(shuffled.map(|(method, outcome)| (((*class).to_owned(), method), outcome)));
    }
    Ok(outcomes)
}

fn run_each<'t>(
    runner: &mut Runner,
    tests: impl Iterator<Item = &'t TestName>,
) -> Result<Vec<(TestName, Outcome)>> {
    tests
        .map(|test| {
            Ok((
                test.clone(),
                runner.run_method(&test.0, &test.1, false)?.outcome,
            ))
        })
        .collect()
}

/// The candidates after which a test of the suite fails, found by halving. None if it fails alone
/// too, or passes after all of them: the suite then depends on its own order.
fn culprits<'t>(
    runner: &mut Runner,
    variant: &Variant,
    tests: &[&'t TestName],
    victim: &TestName,
) -> Result<Vec<&'t TestName>> {
    let mut breaks = |tests: &[&TestName]| -> Result<bool> {
        runner.load(variant)?;
        run_each(runner, tests.iter().copied())?;
        let (class, method) = victim;
        // A class that fails as a whole names no method.
        Ok(match method.is_empty() {
            true => runner
                .run_shuffled(class, 0)?
                .iter()
                .any(|(it, outcome)| it.is_empty() && outcome.is_failure()),
            false => runner.run_method(class, method, false)?.outcome != Outcome::Passed,
        })
    };
    let mut culprits = Vec::new();
    let mut suspects = if breaks(&[])? || !breaks(tests)? {
        Vec::new()
    } else {
        vec![tests]
    };
    while let Some(group) = suspects.pop() {
        let (first, second) = group.split_at(group.len() / 2);
        let before = suspects.len();
        for half in [first, second] {
            if group.len() > 1 && breaks(half)? {
                suspects.push(half);
            }
        }
        // One test, or several that do it only together.
        if suspects.len() == before {
            culprits.extend(group);
        }
    }
    Ok(culprits)
}
