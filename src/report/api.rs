//! What a run did with a service. Its names are stable, and its comments are the published schema's.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::coverage::{Total, Totals};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ApiRun {
    /// Those of the search. The gate's are not counted.
    pub requests: usize,
    pub operations: Vec<OperationEntry>,
    pub skipped: Vec<SkippedOperation>,
    /// Only `improve --api` has any.
    pub contributions: Vec<Contribution>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct OperationEntry {
    /// Such as `GET /orders/{id}`.
    pub operation: String,
    /// All that it was seen to give, sorted.
    pub statuses: Vec<u16>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SkippedOperation {
    pub operation: String,
    pub reason: String,
}

/// What one kind of test covers by itself, as JaCoCo counts it. Tests that wait behind `--max-proposals` count too.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Contribution {
    /// `manual`, `system`, `unit` or `combined`.
    pub origin: String,
    pub tests: usize,
    /// How long it took to make them, or for `manual` to run them.
    pub seconds: f64,
    pub classes: Total,
    pub methods: Total,
    pub branches: Total,
    pub lines: Total,
}

impl ApiRun {
    pub fn new(
        requests: usize,
        operations: Vec<(String, Vec<u16>)>,
        skipped: Vec<(String, String)>,
    ) -> Self {
        Self {
            requests,
            operations: operations
                .into_iter()
                .map(|(operation, statuses)| OperationEntry {
                    operation,
                    statuses,
                })
                .collect(),
            skipped: skipped
                .into_iter()
                .map(|(operation, reason)| SkippedOperation { operation, reason })
                .collect(),
            contributions: Vec::new(),
        }
    }
}

impl Contribution {
    pub fn new(origin: &str, totals: Totals, tests: usize, time: Duration) -> Self {
        let Totals {
            classes,
            methods,
            branches,
            lines,
            ..
        } = totals;
        Self {
            origin: origin.to_owned(),
            tests,
            seconds: time.as_millis() as f64 / 1000.0,
            classes,
            methods,
            branches,
            lines,
        }
    }
}
