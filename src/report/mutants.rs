//! The part of `report.json` that describes one mutant or one method.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One small fault in main code, with the suite's verdict on it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct MutantEntry {
    /// Stable: made from class, method, descriptor, operator and ordinal.
    pub id: String,
    pub module: String,
    /// The binary name.
    pub class: String,
    pub method: String,
    /// The method's JVM descriptor.
    pub descriptor: String,
    /// The source file from the project's root, or its bare name if it was not found.
    pub file: String,
    pub line: u32,
    /// Such as `CONDITIONALS_BOUNDARY`.
    pub operator: String,
    /// Whether the operator is one of Descartes', which replace a method's whole body.
    #[serde(skip)]
    pub replaces_the_body: bool,
    pub description: String,
    /// Null if the source was not found or the fault cannot be written on one line.
    pub diff: Option<Diff>,
    pub verdict: MutantVerdict,
    /// There, and true, if the verdict was taken from `--baseline-report`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub adopted: bool,
    /// Only a silenced mutant has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub silence_reason: Option<String>,
    /// Only `mutate --mutant` gives it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub earlier: Option<EarlierVerdict>,
    /// The test of the suite that killed it.
    pub killed_by: Option<Killer>,
    /// How many of the suite's tests reach it.
    pub tests_covering: usize,
    /// How many of those ran before the verdict was known.
    pub tests_run: u32,
    pub pit: PitIdentity,
    /// Only in a shard: its place among its module's mutants.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum MutantVerdict {
    /// A test failed, exited or ran out of memory.
    Killed,
    TimedOut,
    /// Tests reach it, and all of them pass.
    Survived,
    /// No test reaches it.
    Uncovered,
    /// Only tests that were set aside may reach it, or it makes a test trip a guard and no other
    /// kills it.
    Unjudged,
    /// A comment or a rule keeps it from being run.
    Silenced,
    /// The run ended before its turn.
    #[default]
    NotRun,
}

/// A trimmed source line, and the same line with the fault written in.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Diff {
    /// In a statement of several lines, this may differ from the line that the compiler recorded.
    pub line: u32,
    pub before: String,
    pub after: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Killer {
    pub class: String,
    pub method: String,
    /// What PIT calls it, which also tells parameter rows apart.
    pub pit_name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<KillerFailure>,
}

/// With class, method and descriptor, what PIT knows the same mutant by.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct PitIdentity {
    pub mutator: String,
    pub indexes: Vec<u32>,
    pub blocks: Vec<u32>,
}

/// What the killing test threw. `exception` is empty if it ended the JVM. A long message is cut.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct KillerFailure {
    pub exception: String,
    pub message: String,
    /// The innermost frames first.
    pub trace: Vec<String>,
}

/// The verdict that the latest run with this mutant gave it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct EarlierVerdict {
    pub run: String,
    pub verdict: MutantVerdict,
    /// Whether both runs detect it, or both miss it. Null if either did not judge it.
    pub agrees: Option<bool>,
}

/// A method whose whole body was replaced, with what the suite made of that.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct MethodEntry {
    pub module: String,
    pub class: String,
    pub method: String,
    pub descriptor: String,
    pub file: String,
    pub line: u32,
    pub verdict: MethodVerdict,
    /// The ids of the mutants that the verdict rests on.
    pub mutants: Vec<String>,
}

/// Spelt as Descartes spells them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum MethodVerdict {
    /// Every replacement is detected.
    Tested,
    /// Tests run the method, and detect no replacement.
    PseudoTested,
    /// Some replacements are detected, and some survive.
    PartiallyTested,
    NotCovered,
    /// Too few of its mutants have a verdict.
    Unjudged,
}
