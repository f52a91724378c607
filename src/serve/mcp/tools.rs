//! The tools on offer, their schemas, and `status`. The comments on fields are the schemas' own.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::gaps::{ListGaps, ShowGap};
use super::verdicts::SubmitTest;
use crate::failure::Failure;
use crate::pipeline::desk::{Basis, Desk, Status};

/// Clients commonly give up on a call after a minute.
const MOST_WAIT_SECONDS: u64 = 50;

/// A tool, by its arguments.
pub trait Call: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const DESCRIPTION: &str;
    type Answer: Serialize + JsonSchema;

    fn answer(self, desk: &Desk) -> Result<Self::Answer>;
}

pub struct Offered {
    pub description: Tool,
    pub call: fn(&Desk, Value) -> Result<Value>,
}

pub fn all() -> [Offered; 4] {
    [
        offer::<ListGaps>(),
        offer::<ShowGap>(),
        offer::<SubmitTest>(),
        offer::<GetStatus>(),
    ]
}

fn offer<C: Call>() -> Offered {
    let input = schema::<C>(SchemaSettings::draft2020_12());
    let output = schema::<C::Answer>(SchemaSettings::draft2020_12().for_serialize());
    Offered {
        description: Tool::new(C::NAME, C::DESCRIPTION, input)
            .with_raw_output_schema(output)
            .with_annotations(ToolAnnotations::new().read_only(true).open_world(false)),
        call: |desk, arguments| {
            let call: C = serde_json::from_value(arguments).map_err(|error| {
                let cause = format!("the arguments do not fit: {:.300}", error.to_string());
                Failure::usage(cause, format!("See the input schema of {}.", C::NAME))
            })?;
            Ok(serde_json::to_value(call.answer(desk)?)?)
        },
    }
}

/// With no references and none of Rust's number formats, which some clients refuse.
fn schema<T: JsonSchema>(settings: SchemaSettings) -> Arc<JsonObject> {
    let settings = settings
        .with(|it| (it.inline_subschemas, it.meta_schema) = (true, None))
        .with_transform(RecursiveTransform(|it: &mut Schema| {
            it.remove("format");
            it.remove("title");
        }));
    let schema = settings.into_generator().into_root_schema_for::<T>();
    Arc::new(schema.as_object().cloned().unwrap_or_default())
}

/// How many seconds to wait, at most 50, if the server is not ready. By default it answers at once.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
pub struct Wait(u64);

impl From<Wait> for Duration {
    fn from(wait: Wait) -> Self {
        Self::from_secs(wait.0.min(MOST_WAIT_SECONDS))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct GetStatus {
    #[serde(default)]
    wait_seconds: Wait,
    /// Load the project again although no file has changed, such as after a failed download.
    #[serde(default)]
    reload: bool,
}

#[derive(Serialize, JsonSchema)]
struct StatusAnswer {
    status: Status,
    root: String,
    modules: Vec<String>,
    /// Null until the sources as they are now have been judged.
    suite: Option<Suite>,
    /// Such as tests of the suite that fail, and modules that were skipped.
    warnings: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Suite {
    tests: usize,
    faults: usize,
    gaps: usize,
    /// The percentage of the faults that the suite catches.
    score: Option<f64>,
    /// How many verdicts came from the cache.
    reused: usize,
}

impl Call for GetStatus {
    const NAME: &str = "status";
    const DESCRIPTION: &str = "Says whether the server is loading the project, judging its suite, \
        warming its workers, ready or failed, with the progress or the error. Once judged, it gives \
        the suite's mutation score and the number of gaps. Pass wait_seconds to wait for `ready`.";
    type Answer = StatusAnswer;

    fn answer(self, desk: &Desk) -> Result<StatusAnswer> {
        if self.reload {
            desk.reload();
        }
        let outlook = desk.outlook(self.wait_seconds.into());
        let modules = outlook.project.iter().flat_map(|it| &it.modules);
        let report = outlook.report.filter(|_| outlook.basis == Basis::Current);
        Ok(StatusAnswer {
            root: desk.root().display().to_string(),
            modules: modules.map(|it| it.name.clone()).collect(),
            suite: report.map(|it| Suite {
                tests: it.tests.ran,
                faults: it.mutants.total,
                gaps: it.mutants.survived + it.mutants.uncovered,
                score: it.score.before,
                reused: it.mutants.reused,
            }),
            warnings: outlook.status.warnings.clone(),
            status: outlook.status,
        })
    }
}
