//! The content of `report.json`. Its names are stable, and its comments are the published schema's.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    ApiRun, BlockedEntry, Check, Comparison, Coverage, CoveredLine, Difference, MethodEntry,
    ModelUse, MutantEntry, Reach, ShardEntry, SuspectEntry,
};
use crate::coverage::{Execution, LineCounts};
use crate::stop::StopReason;
use crate::syntax::Addition;

pub const SCHEMA_VERSION: u32 = 1;

/// What one run of caseharden found. Fields may be added without a new `schema_version`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    /// Changes only when a field is removed or changes its meaning.
    pub schema_version: u32,
    pub run: Run,
    pub settings: RunSettings,
    /// False if the run was cut short or was a dry run, so that its figures are partial.
    pub complete: bool,
    pub stop_reason: Ending,
    /// Modules in scope whose suites could not run, or whose turn never came.
    /// Their mutants are in no figure.
    #[serde(default)]
    pub skipped_modules: Vec<SkippedModule>,
    /// What kept the tests from changing the machine, in sentences that are not stable.
    #[serde(default)]
    pub confinement: Vec<String>,
    /// What was enforced: `guard`, then `overlay` or `copy`, then `landlock` and `network-namespace`
    /// where they were. Empty if no test ran.
    #[serde(default)]
    pub confined_by: Vec<String>,
    /// The commit that `--since` compared with.
    #[serde(default)]
    pub merge_base: Option<String>,
    /// Only a run with `--shard` has it.
    #[serde(default)]
    pub shard: Option<ShardEntry>,
    /// Only `merge-shards` gives any: how long each shard took, in seconds. A generator's merged
    /// proposals may differ from those of a single run.
    #[serde(default)]
    pub shard_seconds: Vec<f64>,
    pub tests: Tests,
    pub mutants: Mutants,
    pub score: Score,
    /// Only the selectors `coverage` and `lines` measure it.
    #[serde(default)]
    pub coverage: Option<Coverage>,
    #[serde(default)]
    pub bars: Vec<Bar>,
    /// The methods whose bodies were replaced. Empty unless whole-method operators ran.
    #[serde(default)]
    pub methods: Vec<MethodEntry>,
    /// A generator's stages in order. Empty for `mutate`.
    pub funnel: Vec<Stage>,
    /// Best first.
    pub proposals: Vec<Proposal>,
    /// How many more were found than `--max-proposals` allows.
    pub proposals_waiting: usize,
    /// The ids of the mutants that those kill.
    #[serde(skip)]
    pub kills_waiting: Vec<String>,
    /// Tests that were not safe, or that proved a kill and then failed a closing stage of the gate.
    pub dropped: Vec<Dropped>,
    /// Inputs that crash the code in a way that it does not declare, one for each place.
    pub suspects: Vec<SuspectEntry>,
    /// What `caseharden-decisions.toml` kept a generator from offering.
    #[serde(default)]
    pub rejected: Rejected,
    /// What the run would cost. Only a dry run has it.
    pub estimate: Option<Estimate>,
    /// Only a run that compares two versions has it.
    #[serde(default)]
    pub comparison: Option<Comparison>,
    /// Only `check` has it. `mutants` is then empty, and `tests` is the suite without the judged tests.
    #[serde(default)]
    pub check: Option<Check>,
    /// Only a run that asked a language model has it.
    #[serde(default)]
    pub model_use: Option<ModelUse>,
    /// Only `generate` has any: the blocked code in scope, and what became of it.
    #[serde(default)]
    pub blocked: Vec<BlockedEntry>,
    /// Only `api` and `improve --api` have it.
    #[serde(default)]
    pub api: Option<ApiRun>,
    /// The content of `refactoring.patch`.
    #[serde(skip)]
    pub refactoring: Vec<u8>,
    pub timings: Timings,
    /// The peak resident memory of caseharden's own process, where the system tells it.
    pub peak_memory_bytes: Option<u64>,
    /// It has a file of its own.
    #[serde(skip)]
    pub reach: Reach,
    #[serde(skip)]
    pub recorded: Option<Recorded>,
    #[serde(skip)]
    pub line_counts: LineCounts,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Run {
    /// The name of its folder in `.caseharden/runs/`. Empty for a run that is not stored: a dry
    /// run, one with `--mutant`, or one that ended before any test had run.
    pub id: String,
    /// Such as `improve` or `mutate`.
    pub command: String,
    pub caseharden_version: String,
    /// Seconds since 1970 in UTC.
    pub started_at: u64,
}

/// The settings that decide what a run finds. JVM options and properties may hold secrets and are
/// left out, as is `--format-command`. `effort`, `max_proposals`, and `delta` and all after it mean
/// something only for a generator.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RunSettings {
    pub module: Vec<String>,
    pub class: Vec<String>,
    pub test: Vec<String>,
    pub tests_from: Vec<String>,
    pub baseline_test: Vec<String>,
    pub exclude_class: Vec<String>,
    pub exclude_test: Vec<String>,
    pub exclude_tag: Vec<String>,
    pub since: Option<String>,
    pub baseline_report: Option<String>,
    pub mutant: Vec<String>,
    /// With groups spelt out.
    pub operators: Vec<String>,
    pub silence: Vec<String>,
    pub min_score: Option<f64>,
    pub max_survivors: Option<usize>,
    pub fail_on_change: bool,
    /// With paths made absolute, and with those of the user's own configuration.
    pub allow: Vec<String>,
    #[serde(default)]
    pub runner: String,
    pub no_cache: bool,
    pub effort: Option<u32>,
    pub time_seconds: Option<f64>,
    /// Null means all.
    pub max_proposals: Option<usize>,
    pub jobs: Option<usize>,
    pub seed: u64,
    pub test_timeout_seconds: Option<f64>,
    pub delta: f64,
    pub assert_paths: bool,
    pub build_check: bool,
    /// Under `coverage`, `lines` and `all`, no mutant is run.
    pub selector: String,
    /// With groups spelt out.
    pub amplifier: Vec<String>,
    pub iterations: Option<u32>,
    pub distributor: String,
    pub max_sketches: Option<usize>,
    pub keep_assertions: bool,
    pub max_assertions: Option<usize>,
    #[serde(default)]
    pub time_per_class_seconds: Option<f64>,
    #[serde(default)]
    pub hint: Vec<String>,
    pub placement: String,
    pub comments: String,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Rejected {
    /// Missed faults that were not aimed at. They still count against the score.
    pub mutants: usize,
    /// Proposals and suspects that were found again, and left out.
    pub tests: usize,
}

/// Why the run ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// There was nothing left to do.
    #[default]
    Finished,

    /// `--time` ran out.
    Time,
    Interrupted,
    DryRun,
    /// A cap on a model's calls, tokens or cost was reached.
    Cap,
    /// The model's provider failed, or refused.
    Provider,
}

impl From<StopReason> for Ending {
    fn from(reason: StopReason) -> Self {
        match reason {
            StopReason::Time => Self::Time,
            StopReason::Interrupted => Self::Interrupted,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SkippedModule {
    pub module: String,
    pub reason: String,
}

/// The suite. Each parameter row counts as a test.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Tests {
    pub found: usize,
    /// Those that ran and passed, and so judge the mutants.
    pub ran: usize,
    pub set_aside: Vec<SetAsideTest>,
}

/// A test that fails, is flaky or trips a guard on the unmodified code, or that the build keeps for
/// another phase or task.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SetAsideTest {
    pub class: String,
    /// Empty for a whole class.
    pub method: String,
    pub reason: String,
    /// The entries of `--allow` that would admit it, as far as it got.
    #[serde(default)]
    pub allow: Vec<String>,
}

/// The mutants in scope. `total` is the sum of `killed_before`, `survived`, `uncovered`,
/// `unjudged`, `silenced` and `not_run`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Mutants {
    pub total: usize,
    /// Killed or timed out by the suite.
    pub killed_before: usize,
    /// `killed_before` and those that the proposals kill.
    pub killed_after: usize,
    /// The part of `killed_before` that timed out.
    pub timed_out: usize,
    pub survived: usize,
    pub uncovered: usize,
    pub unjudged: usize,
    #[serde(default)]
    pub silenced: usize,
    pub not_run: usize,
    /// How many verdicts were stored by earlier runs and still hold.
    #[serde(default)]
    pub reused: usize,
    /// How many were found in `--baseline-report`.
    #[serde(default)]
    pub matched: usize,
    /// The part of `matched` that has PIT's verdict instead of ours.
    #[serde(default)]
    pub adopted: usize,
    /// All of them, by module, class, method and position.
    pub items: Vec<MutantEntry>,
}

/// Killed and timed-out mutants as a percentage of those with a verdict other than `unjudged`,
/// `silenced` or `not_run`, rounded down to two decimals. Null when there are none.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Score {
    pub before: Option<f64>,
    pub after: Option<f64>,
}

/// A limit that the command line or the configuration set.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Bar {
    /// The flag without its dashes: `min-score`, `max-survivors` or `fail-on`.
    pub name: String,
    pub limit: f64,
    pub outcome: BarOutcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BarOutcome {
    Met,
    Missed,
    /// The run did not finish, skipped a module or could judge no mutant.
    Undecided,
}

/// One stage of the funnel.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Stage {
    pub stage: String,
    pub entered: usize,
    pub passed: usize,
    /// Why most of the others did not pass.
    pub commonest_reason: Option<String>,
}

/// A test that passed the gate.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Proposal {
    /// Stable: made from the host's name and the method's text.
    pub id: String,
    pub module: String,
    /// The test source from the project's root, with forward slashes.
    pub file: String,
    /// That file's encoding, as Java names it.
    pub encoding: String,
    pub addition: Addition,
    /// The method of the suite that it came from.
    pub from: Option<String>,
    /// Such as `amplify`.
    pub generator: String,
    /// False with a plain classpath or `--no-build-check`, or if that build gave no verdict.
    #[serde(default)]
    pub passed_project_build: bool,
    /// Its proof: the ids of the mutants that it kills and the suite does not.
    pub kills: Vec<String>,
    /// Its proof in a run that compares two versions.
    #[serde(default)]
    pub difference: Option<Difference>,
    /// Its proof under the selectors `coverage` and `lines`.
    #[serde(default)]
    pub covers: Vec<CoveredLine>,
    /// For a test that a model wrote, a place among `model_use.attempts`.
    #[serde(default)]
    pub attempt: Option<usize>,
    /// Whether it covers an instruction that the suite does not. Null if that was not measured.
    #[serde(default)]
    pub adds_coverage: Option<bool>,
    /// How many changes to its inputs lie between it and the test that it came from.
    #[serde(skip)]
    pub edits: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Dropped {
    /// The binary name of the test class.
    pub host: String,
    /// The test method.
    pub name: String,
    /// The stage of the funnel that it failed.
    pub stage: String,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Estimate {
    /// Classes with mutants in scope.
    pub classes: usize,
    /// The suite's tests that a generator would start from.
    pub starting_tests: usize,
    /// A rough guess at the run's length, from the time that the suite took.
    pub seconds: f64,
}

/// Wall-clock times.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Timings {
    pub total_seconds: f64,
    /// Seconds by phase. The phases' names are not stable.
    pub phases: BTreeMap<String, f64>,
}

/// The coverage that a run has measured for the map.
#[derive(Clone, Debug)]
pub struct Recorded {
    /// Of the unit tests among the proposals, and of the system tests.
    pub unit: Option<Execution>,
    pub system: Option<Execution>,
    pub suite: Option<Execution>,
}
