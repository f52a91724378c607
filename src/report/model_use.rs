//! The part of `report.json` that says what language models were asked, and what came of it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Stage;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ModelUse {
    /// What `concern` was given.
    pub concern: Option<String>,
    /// In the order in which they were made.
    pub attempts: Vec<Attempt>,
    /// The stages of the faults that a model wrote. Empty for `extend`.
    pub fault_funnel: Vec<Stage>,
    /// Those that built and differ from the original. Each is also among the mutants.
    pub faults: Vec<FaultEntry>,
    /// Why no more was asked, if a cap or the provider ended that.
    #[serde(default)]
    pub halt: Option<Halting>,
    /// What a dry run would have asked first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub prompts: Vec<Prompt>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Halting {
    pub cause: String,
    pub next_step: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Prompt {
    pub class: String,
    pub model: String,
    pub prompt: String,
    pub temperature: Option<f64>,
    pub text: String,
}

/// One prompt to one model, with the rounds in which it was asked to repair its reply.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Attempt {
    /// `test`, `fault` or `judge`.
    pub role: String,
    pub model: String,
    /// The kind of prompt, such as `corner-cases`.
    pub prompt: String,
    pub temperature: Option<f64>,
    /// The binary name of the class under test.
    pub class: String,
    /// The file of the test class that it extends, from the project's root. Empty for other roles.
    pub file: String,
    /// Why the first reply gave nothing to judge, such as "it holds no test".
    pub flaw: Option<String>,
    /// The tests in its replies, and how many of them built, passed, and became proposals.
    pub tests: usize,
    pub built: usize,
    pub passed: usize,
    pub kept: usize,
    /// Those that built and did not pass. Each is wrong, or has found a bug.
    #[serde(default)]
    pub failing: Vec<FailingTest>,
    pub calls: usize,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// True if a provider gave no count, so that the tokens are a guess.
    pub tokens_estimated: bool,
    /// In the currency of `--price`. Null if no price was given.
    pub cost: Option<f64>,
    /// Spent waiting for the model.
    pub seconds: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct FailingTest {
    pub name: String,
    pub reason: String,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct FaultEntry {
    /// The id of its mutant.
    pub mutant: String,
    /// A place among the attempts.
    pub attempt: usize,
    pub opinion: Opinion,
}

/// What a model thinks of a fault. None of it is proven.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Opinion {
    /// Whether the fault changes no behaviour. Null if it got no judgement.
    pub equivalent: Option<bool>,
    /// Whether the fault bears on the concern. Null if it got no judgement.
    pub relevant: Option<bool>,
    pub reason: Option<String>,
}
