//! Finds the candidates that leave state behind which breaks a test of the suite.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{TestName, run_each};
use crate::baseline::Baseline;
use crate::gate::Entrant;
use crate::lab::{Outcome, Runner, Variant};

/// How many of the suite's tests outside the touched classes are run after the candidates.
const MOST_NEIGHBOURS: usize = 5000;

/// The touched classes and the rest of the suite, or of a large suite those that share code with a
/// candidate first. A setter has no mutant, so sharing none does not make two tests independent.
pub fn neighbours<'a>(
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
    let (sharing, rest): (Vec<_>, Vec<_>) =
        others.partition(|test| test.reached.iter().any(|it| infected.contains(it)));
    (sharing.into_iter().chain(rest))
        .take(MOST_NEIGHBOURS)
        .map(|test| test.class.as_str())
        .chain(touched.iter().copied())
        .collect()
}

/// The candidates after which a test of the suite fails, found by halving. None if it fails alone
/// too, or passes after all of them: the suite then depends on its own order.
pub fn culprits<'t>(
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
