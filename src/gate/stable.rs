//! The stage `stable`: a candidate passes in fresh JVMs under other circumstances, shuffled among its
//! class's other tests, draws on no chance, and neither breaks the tests around it nor is broken by them.

pub(super) mod chance;
mod leftovers;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

pub use self::chance::UNSEEDED;
use super::{CUT_SHORT, Entrant, Objections, describe, standing};
use crate::baseline::Baseline;
use crate::jvm::{Circumstances, Departure};
use crate::lab::{Base, Lab, Outcome, Runner, Variant};
use crate::stop::Stop;

/// How many of the suite's tests that failed are looked into: here, and under other circumstances,
/// where most fail by themselves.
const MOST_VICTIMS: usize = 100;
const MOST_VICTIMS_ELSEWHERE: usize = 10;

/// A test by its class and method.
type TestName = (String, String);

/// One fresh JVM's work.
enum Run<'a> {
    /// The candidates before and after their neighbours.
    AroundNeighbours,
    Shuffled,
    Elsewhere(&'a Circumstances, Departure),
}

#[derive(Default)]
struct Seen {
    outcomes: Vec<(TestName, Outcome)>,
    /// By position among the entrants.
    objections: Vec<(usize, String)>,
}

struct Stage<'a> {
    lab: &'a Lab,
    variant: Variant,
    /// Each candidate in each class that runs it, with its position among the entrants.
    ours: BTreeMap<TestName, usize>,
    /// Whether a test that draws on chance is repeated. Nearly every request to a server does.
    repeats: bool,
}

pub fn check(
    lab: &Lab,
    baseline: &Baseline,
    circumstances: &[Circumstances],
    entrants: &[Entrant],
    objections: &mut Objections,
    stop: &Stop,
) -> Result<()> {
    let standing = standing(entrants, objections);
    let tests_of = |(at, entrant): &(usize, &Entrant)| -> Vec<(TestName, usize)> {
        let test = |class: &String| ((class.clone(), entrant.name().to_owned()), *at);
        entrant.runs_in.iter().map(test).collect()
    };
    let stage = Stage {
        lab,
        variant: variant_with(&standing),
        ours: standing.iter().flat_map(tests_of).collect(),
        repeats: entrants.iter().all(|it| it.shared.is_none()),
    };
    let neighbours = leftovers::neighbours(baseline, &standing, &stage.touched());

    let mut runs = vec![(0, Run::AroundNeighbours), (1, Run::Shuffled)];
    // Each run would start an application, and those elsewhere are shuffled too.
    if !stage.repeats {
        runs.truncate(usize::from(neighbours != stage.touched()));
    }
    for it in circumstances {
        let departure = it.departure(lab.jdk(), lab.state_dir())?;
        runs.push((runs.len(), Run::Elsewhere(it, departure)));
    }
    let results = lab.run_fresh(&runs, stop, |runner, (seed, run)| {
        stage.run(
            runner,
            run,
            *seed as u64,
            &neighbours,
            *seed + 1 == runs.len(),
        )
    })?;
    let Some(results) = results.into_iter().collect::<Option<Vec<Seen>>>() else {
        return cut_short(objections);
    };

    let is_set_aside = |(class, method): &TestName| {
        let mut set_aside = baseline.set_aside().iter();
        set_aside.any(|it| it.class == *class && it.method == *method)
    };
    let (mut victims, mut victims_elsewhere) = (BTreeSet::new(), BTreeSet::new());
    for ((_, run), seen) in runs.iter().zip(results) {
        for (at, reason) in seen.objections {
            objections[at].get_or_insert(reason);
        }
        let failed = (seen.outcomes.into_iter())
            .filter(|(test, outcome)| {
                outcome.is_failure() && !stage.ours.contains_key(test) && !is_set_aside(test)
            })
            .map(|(test, _)| test);
        match run {
            Run::Elsewhere(..) => victims_elsewhere.extend(failed),
            _ => victims.extend(failed),
        }
    }
    let elsewhere = victims_elsewhere
        .difference(&victims)
        .take(MOST_VICTIMS_ELSEWHERE);
    let victims: Vec<&TestName> = victims.iter().take(MOST_VICTIMS).chain(elsewhere).collect();
    stage.blame_for(&victims, objections, stop)
}

impl Stage<'_> {
    fn touched(&self) -> BTreeSet<&str> {
        self.ours.keys().map(|(class, _)| class.as_str()).collect()
    }

    fn run(
        &self,
        runner: &mut Runner,
        run: &Run,
        seed: u64,
        neighbours: &BTreeSet<&str>,
        watches_chance: bool,
    ) -> Result<Seen> {
        let mut seen = Seen::default();
        if let Run::Elsewhere(_, departure) = run {
            runner.depart(departure.clone());
        }
        runner.load(&self.variant)?;
        for (test, at) in self.ours.iter().filter(|_| watches_chance) {
            let objection = chance::objection(runner, self.lab.module(), test, self.repeats)?;
            seen.objections.extend(objection.map(|it| (*at, it)));
        }
        if let Run::AroundNeighbours = run {
            seen.outcomes = run_each(runner, self.ours.keys())?;
            seen.outcomes.extend(run_classes(runner, neighbours, seed)?);
            seen.outcomes.extend(run_each(runner, self.ours.keys())?);
        } else {
            seen.outcomes = run_classes(runner, &self.touched(), seed)?;
        }

        let ran: BTreeSet<&TestName> = seen.outcomes.iter().map(|(test, _)| test).collect();
        let missing: Vec<&TestName> = self.ours.keys().filter(|it| !ran.contains(it)).collect();
        match run {
            // An old test may well hang there, and take the JVM with it.
            Run::Elsewhere(..) => seen.outcomes.extend(run_each(runner, missing.into_iter())?),
            _ => (seen.objections).extend(missing.iter().map(|it| {
                (
                    self.ours[*it],
                    "it did not run with the rest of its class".to_owned(),
                )
            })),
        }
        for (test, outcome) in &seen.outcomes {
            let Some((at, reason)) = self.ours.get(test).zip(describe(outcome)) else {
                continue;
            };
            let objection = match run {
                Run::Elsewhere(it, _) if it.is_moved() && fails_whole(&test.0, &seen.outcomes) => {
                    continue;
                }
                Run::Elsewhere(it, _) => {
                    format!("it depends on its circumstances: with {it}, {reason}")
                }
                _ => format!("it is flaky: {reason}"),
            };
            seen.objections.push((*at, objection));
        }
        Ok(seen)
    }

    fn blame_for(
        &self,
        victims: &[&TestName],
        objections: &mut Objections,
        stop: &Stop,
    ) -> Result<()> {
        let tests: Vec<&TestName> = self.ours.keys().collect();
        let culprits = self.lab.run(victims, stop, |runner, victim| {
            leftovers::culprits(runner, &self.variant, &tests, victim)
        })?;
        for ((class, method), culprits) in victims.iter().zip(culprits) {
            let Some(culprits) = culprits else {
                return cut_short(objections);
            };
            for culprit in culprits {
                objections[self.ours[culprit]].get_or_insert(format!(
                    "it leaves state behind that breaks another test: {class}.{method}"
                ));
            }
        }
        Ok(())
    }
}

/// In a copy of the module, such a class most likely sets itself up from files that were not copied.
fn fails_whole(class: &str, outcomes: &[(TestName, Outcome)]) -> bool {
    let mut of_class = outcomes.iter().filter(|(test, _)| test.0 == class);
    of_class.all(|(_, outcome)| matches!(outcome, Outcome::Failed { exception, .. } if !exception.contains("Assertion") && !exception.contains("Comparison")))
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
