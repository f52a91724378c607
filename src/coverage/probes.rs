//! What one or more runs left in JaCoCo's probes.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use crate::lab::Runner;

/// Taking the probes runs none of the project's code.
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct Probe {
    /// A position among [`super::Jacoco::classes`].
    class: usize,
    number: u32,
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Probes(BTreeSet<Probe>);

impl Probes {
    /// Those that were set in a runner since they were last taken. A JVM that was lost leaves none.
    pub fn take(runner: &mut Runner) -> Result<Self> {
        let answer = runner.run_code("probes", &json!({}), PATIENCE)?;
        Ok(answer.unwrap_or_default())
    }

    pub fn add(&mut self, other: &Self) {
        self.0.extend(&other.0);
    }

    pub fn shared_with(&self, other: &Self) -> Self {
        Self(&self.0 & &other.0)
    }

    pub fn beyond(&self, other: &Self) -> Self {
        Self(&self.0 - &other.0)
    }

    pub fn iter(&self) -> impl Iterator<Item = Probe> {
        self.0.iter().copied()
    }

    pub(super) fn classes(&self) -> BTreeSet<usize> {
        self.iter().map(|probe| probe.class).collect()
    }

    pub(super) fn numbers_in(&self, class: usize) -> impl Iterator<Item = u32> {
        let first = |class| Probe { class, number: 0 };
        let own = self.0.range(first(class)..first(class + 1));
        own.map(|probe| probe.number)
    }
}
