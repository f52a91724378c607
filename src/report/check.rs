//! The part of `report.json` that `check` writes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Bar, BarOutcome, CoveredLine, MutantEntry, Report};

/// What `check` made of a change to the tests. A run that was cut short has only what it had settled.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    /// What `--fail-on` named, or its default.
    pub fail_on: Vec<Finding>,
    /// By file and line.
    pub tests: Vec<CheckedTest>,
    /// Mutants that a test of the merge base kills, and today's suite does not.
    pub lost_kills: Vec<LostKill>,
    /// Mutants on changed lines of main code that today's suite does not kill.
    pub survivors: Vec<MutantEntry>,
    /// Tests of the merge base whose kills could not be measured on today's code.
    pub not_compared: Vec<OldTest>,
}

/// A test method, with all its parameter rows.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct CheckedTest {
    /// The binary name of the class that declares it, or of a new class that inherits it.
    pub class: String,
    pub method: String,
    /// Where it is declared: from the project's root, with forward slashes.
    pub file: String,
    pub line: u32,
    /// Null if it was not judged, as when it is disabled. `reason` then says why.
    pub verdict: Option<Finding>,
    /// Why it does not build, fails, is flaky or was not judged. The words are not stable.
    pub reason: Option<String>,
    /// The faults that it catches. Their verdicts are those of the suite without the judged tests.
    pub catches: Vec<MutantEntry>,
    /// As `class#method`, the other judged tests that catch one of these faults too.
    pub overlaps: Vec<String>,
    /// Under `adds-coverage`, the lines on which it runs instructions that the suite does not.
    pub covers: Vec<CoveredLine>,
    /// Remarks that change no verdict. The words are not stable.
    pub notes: Vec<String>,
}

/// The first seven are verdicts on a test, which gets the first that applies.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Finding {
    DoesNotBuild,
    Fails,
    Flaky,
    AssertsNothing,
    Catches,
    AddsCoverage,
    AddsNothing,
    LostKills,
    Survivors,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LostKill {
    pub mutant: MutantEntry,
    /// As `class#method`, the tests of the merge base that kill it.
    pub killed_by: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct OldTest {
    pub class: String,
    pub method: String,
    pub reason: String,
}

impl Finding {
    pub const ALL: [Self; 9] = [
        Self::DoesNotBuild,
        Self::Fails,
        Self::Flaky,
        Self::AssertsNothing,
        Self::Catches,
        Self::AddsCoverage,
        Self::AddsNothing,
        Self::LostKills,
        Self::Survivors,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::DoesNotBuild => "does-not-build",
            Self::Fails => "fails",
            Self::Flaky => "flaky",
            Self::AssertsNothing => "asserts-nothing",
            Self::Catches => "catches",
            Self::AddsCoverage => "adds-coverage",
            Self::AddsNothing => "adds-nothing",
            Self::LostKills => "lost-kills",
            Self::Survivors => "survivors",
        }
    }
}

impl Check {
    pub fn count(&self, finding: Finding) -> usize {
        match finding {
            Finding::LostKills => self.lost_kills.len(),
            Finding::Survivors => self.survivors.len(),
            _ => (self.tests.iter())
                .filter(|it| it.verdict == Some(finding))
                .count(),
        }
    }

    /// Those of `fail_on` that were found.
    pub fn offences(&self) -> impl Iterator<Item = Finding> {
        (self.fail_on.iter().copied()).filter(|it| self.count(*it) > 0)
    }
}

impl Report {
    pub(super) fn bar_on_check(&self) -> Option<Bar> {
        let outcome = match self.check.as_ref()?.offences().next() {
            _ if !self.complete => BarOutcome::Undecided,
            Some(_) => BarOutcome::Missed,
            None if !self.skipped_modules.is_empty() => BarOutcome::Undecided,
            None => BarOutcome::Met,
        };
        Some(Bar {
            name: "fail-on".to_owned(),
            limit: 0.0,
            outcome,
        })
    }
}
