//! The time that the tests themselves need, however little a tool adds to it.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::verdicts::Mutants;

/// A run's `reach.json`.
#[derive(Deserialize)]
pub struct Reach {
    modules: Vec<Module>,
}

#[derive(Deserialize)]
struct Module {
    tests: Vec<Test>,
    /// Sets of tests, each as inclusive ranges of places in `tests`.
    groups: Vec<Vec<(usize, usize)>>,
    /// For each mutant's id, the group that covers it.
    mutants: BTreeMap<String, usize>,
}

#[derive(Deserialize)]
struct Test {
    warm_seconds: f64,
}

impl Reach {
    /// Two runs of the suite and every survivor's covering tests, warm, divided by the cores.
    pub fn floor_seconds(&self, mutants: &Mutants, cores: usize) -> Result<f64> {
        let suite: f64 = self.modules.iter().map(|it| warm_seconds(&it.tests)).sum();
        let mut seconds = 2.0 * suite;
        for survivor in mutants.values().filter(|it| it.verdict == "survived") {
            let covering = self
                .modules
                .iter()
                .find_map(|it| it.covering_seconds(&survivor.id));
            seconds +=
                covering.with_context(|| format!("reach.json lacks the tests of {survivor}"))?;
        }
        Ok(seconds / cores as f64)
    }
}

impl Module {
    fn covering_seconds(&self, mutant: &str) -> Option<f64> {
        let ranges = self.groups.get(*self.mutants.get(mutant)?)?;
        ranges
            .iter()
            .map(|&(first, last)| self.tests.get(first..=last).map(warm_seconds))
            .sum()
    }
}

fn warm_seconds(tests: &[Test]) -> f64 {
    tests.iter().map(|it| it.warm_seconds).sum()
}
