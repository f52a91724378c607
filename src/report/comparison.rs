//! What `compare` adds to a report, its bar, and DSpot's list of the tests that run a change.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Bar, BarOutcome, Proposal, Report};
use crate::oracle::Contrast;

pub const TESTS_OF_CHANGE_FILE: &str = "testsThatExecuteTheChange.csv";
const LONGEST_VALUE: usize = 160;
const CONTEXT_BEFORE_DIFFERENCE: usize = 40;

/// How this version and another differ. The new tests that pass here are the run's `proposals`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Comparison {
    /// The other version: a commit or a folder.
    pub other: String,
    /// The methods, classes and resources whose compiled forms differ, in words that are not stable.
    pub changes: BTreeSet<String>,
    /// The methods of the suite that run the change, by the binary name of their class.
    pub tests: BTreeMap<String, BTreeSet<String>>,
    /// False with `--list`, which looks for no difference.
    pub searched: bool,
    /// The tests of the suite that pass on one version and fail on the other.
    pub existing: Vec<DifferingTest>,
    /// New tests that pass only on the other version. They are in no patch.
    pub failing_here: Vec<Proposal>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct DifferingTest {
    pub class: String,
    pub method: String,
    pub passes_here: bool,
    /// How it fails on the version on which it does.
    pub failure: String,
}

/// What a new test shows of each version. Long values are cut short.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Difference {
    /// The call or the chain of getters that it looks at.
    pub observed: String,
    pub here: String,
    pub there: String,
    /// Whether the test expects this version's value, and not the other's.
    pub passes_here: bool,
    /// How it fails on the version on which it does.
    pub failure: String,
    /// The places of the change that it runs, in words that are not stable.
    pub places: Vec<String>,
}

impl From<Contrast> for Difference {
    fn from(contrast: Contrast) -> Self {
        let [here, there] = excerpts([&contrast.here, &contrast.there]);
        Self {
            observed: contrast.observed,
            here,
            there,
            passes_here: contrast.passes_here,
            failure: contrast.failure,
            places: contrast.places.into_iter().collect(),
        }
    }
}

/// Cuts long values, and keeps in view the place where they part.
fn excerpts(values: [&str; 2]) -> [String; 2] {
    let pairs = values[0].chars().zip(values[1].chars());
    let same = pairs.take_while(|(one, other)| one == other).count();
    let start = match same + CONTEXT_BEFORE_DIFFERENCE > LONGEST_VALUE {
        true => same - CONTEXT_BEFORE_DIFFERENCE,
        false => 0,
    };
    values.map(|value| {
        let (length, dots) = (value.chars().count(), if start > 0 { "…" } else { "" });
        let part: String = value.chars().skip(start).take(LONGEST_VALUE).collect();
        match length > start + LONGEST_VALUE {
            true => format!("{dots}{part}… ({length} characters)"),
            false => format!("{dots}{part}"),
        }
    })
}

impl Comparison {
    pub fn add_test(&mut self, class: &str, method: &str) {
        self.tests
            .entry(class.to_owned())
            .or_default()
            .insert(method.to_owned());
    }
    /// One line for each class: its name and its methods, with semicolons between.
    pub fn tests_as_csv(&self) -> Vec<u8> {
        let mut writer = csv::WriterBuilder::new()
            .delimiter(b';')
            .flexible(true)
            .from_writer(Vec::new());
        for (class, methods) in &self.tests {
            let written = writer.write_record([class].into_iter().chain(methods));
            written.expect("memory can be written to");
        }
        writer.into_inner().expect("memory can be written to")
    }
}

impl Proposal {
    /// Whether it passes only on the version that this one was compared with.
    pub fn fails_here(&self) -> bool {
        self.difference.as_ref().is_some_and(|it| !it.passes_here)
    }
}

impl Report {
    /// How many tests, old and new, tell the versions apart. One that the team or a style check refused
    /// does so no less.
    pub fn differences(&self) -> usize {
        self.comparison.as_ref().map_or(0, |it| {
            it.existing.len()
                + it.failing_here.len()
                + self.proposals.len()
                + self.proposals_waiting
                + self.rejected.tests
                + self
                    .dropped
                    .iter()
                    .filter(|it| it.stage != "stable")
                    .count()
        })
    }

    /// `--fail-on change`. One difference decides it, however the run ended.
    pub(super) fn bar_on_change(&self) -> Option<Bar> {
        let outcome = match self.why_bars_cannot_be_judged() {
            _ if self.differences() > 0 => BarOutcome::Missed,
            Some(_) => BarOutcome::Undecided,
            None => BarOutcome::Met,
        };
        self.settings.fail_on_change.then(|| Bar {
            name: "fail-on".to_owned(),
            limit: 0.0,
            outcome,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_values_are_cut_around_the_place_where_they_part() {
        let [one, other] = ["1", "2"].map(|it| format!("{0}{it}{0}", "é".repeat(500)));
        let [one, other] = excerpts([&one, &other]);
        assert!(one.contains("é1é") && other.contains("é2é"));
        assert!(one.starts_with('…') && one.ends_with("(1001 characters)"));
        assert_eq!(excerpts(["300", "900"]), ["300", "900"]);
    }
}
