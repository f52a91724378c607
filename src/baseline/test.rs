//! One test of the suite, as the baseline knows it.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::mutants::MutantNo;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Framework {
    Junit3,
    Junit4,
    Jupiter,
    Testng,
    Other,
}

/// A test that passes, or one parameter row of it.
#[derive(Clone, Debug)]
pub struct Test {
    /// The binary name of the class that ran it.
    pub class: String,
    pub declared_in: String,
    pub method: String,
    pub id: String,
    pub framework: Framework,
    /// Sorted. It includes what the set-up and the argument providers around the test reach.
    pub reached: Vec<MutantNo>,
    /// Whether other runners must wait while it runs.
    pub one_at_a_time: bool,
    /// False if it passes only the first time in a loader.
    pub repeatable: bool,
    /// Of its first run. Fit for timeouts, not for choices.
    pub duration: Duration,
    /// Of its quickest run, with its share of the set-up around it.
    pub warm_time: Duration,
    /// Like `duration`, for the set-up around it, which it shares with other tests.
    pub(super) set_up_duration: Duration,
    /// What it burns on the unmutated schemata, with the set-up around it.
    pub fuel: u64,
    pub(super) fuel_limit: u64,
    pub(super) key: u32,
    /// An index into the suite's roots.
    pub(super) root: usize,
    /// The index of its method's first row; its own if it has no rows.
    pub(super) first_row: usize,
    pub(super) bypass: bool,
    /// Whether its first run in a loader does more work than later ones.
    pub(super) fills_caches: bool,
    pub(super) has_slow_set_up: bool,
    /// Whether it writes static state. An earlier run may then have written what a mutant fails to.
    pub(super) changes_statics: bool,
}

#[derive(Clone, Debug)]
pub struct SetAside {
    pub class: String,
    /// Empty where the class as a whole cannot run.
    pub method: String,
    /// What the framework calls it, which tells parameter rows apart.
    pub name: String,
    /// Completes a sentence that starts with the test's name.
    pub reason: String,
    /// The entries of `--allow` that would admit it, as far as it got.
    pub allow: Vec<String>,
}

impl Test {
    /// As PIT names a killing test.
    pub fn pit_name(&self) -> String {
        if self.id.starts_with("[engine:") {
            format!("{}.{}", self.class, self.id)
        } else {
            self.id.clone()
        }
    }
}

impl fmt::Display for SetAside {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let separator = if self.method.is_empty() { "" } else { "#" };
        write!(out, "{}{separator}{}", self.class, self.method)?;
        if self.name.trim_end_matches("()") != self.method {
            write!(out, " ({})", self.name.escape_debug())?;
        }
        write!(out, " {}", self.reason)?;
        match self.allow.as_slice() {
            [] => Ok(()),
            allow => write!(out, "; --allow {} would admit it", allow.join(" --allow ")),
        }
    }
}
