//! The time that the tests themselves need, however little a tool adds to it.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::verdicts::Mutants;

/// A run's `reach.json`.
#[derive(Deserialize)]
pub struct Reach {
    tests: Vec<Test>,
    /// For each mutant's id, the places in `tests` of those that cover it.
    mutants: BTreeMap<String, Vec<usize>>,
}

#[derive(Deserialize)]
struct Test {
    warm_seconds: f64,
}

impl Reach {
    /// Two runs of the suite and every survivor's covering tests, warm, divided by the cores.
    pub fn floor_seconds(&self, mutants: &Mutants, cores: usize) -> Result<f64> {
        let mut seconds = 2.0 * self.tests.iter().map(|it| it.warm_seconds).sum::<f64>();
        for survivor in mutants.values().filter(|it| it.verdict == "survived") {
            let lacking = || format!("reach.json lacks the tests of the survivor {survivor}");
            for test in self.mutants.get(&survivor.id).with_context(lacking)? {
                seconds += self.tests.get(*test).with_context(lacking)?.warm_seconds;
            }
        }
        Ok(seconds / cores as f64)
    }
}
