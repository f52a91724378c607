//! The tool `submit_test`.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::gaps::Fault;
use super::tools::{Call, Wait};
use crate::failure::Failure;
use crate::pipeline::desk::{Desk, Judged, Status, Submission, TestVerdict};
use crate::report::relative_path;

const MOST_CODE_BYTES: usize = 64 * 1024;
const MOST_GAPS: usize = 50;
const LONGEST_NAME: usize = 1000;
const CATCHES_SHOWN: usize = 20;
const NOT_CHECKED: [&str; 4] = [
    "fresh JVMs under other locales, time zones and charsets",
    "its effect on the other tests, and their order",
    "the project's own build, with its style checks",
    "coverage: `caseharden check` may call a test that catches nothing `adds-coverage`",
];

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SubmitTest {
    /// One to ten test methods with their annotations, in the test class's language and framework.
    /// Import lines may stand before them, and helper methods and fields among them. The class's
    /// own imports, fields and helpers can be used. At most 64 KB.
    code: String,
    /// The existing test class that they would go into: its simple or qualified name, or its file
    /// from the project's root. By default the test_class of the first of `gaps`.
    test_class: Option<String>,
    /// The ids of up to 50 gaps that they aim at. The answer says why each still survives.
    #[serde(default)]
    gaps: Vec<String>,
    #[serde(default)]
    wait_seconds: Wait,
}

#[derive(Serialize, JsonSchema)]
pub struct Verdicts {
    status: Status,
    /// False if the server was not ready, so that there is no verdict.
    judged: bool,
    test_class: Option<String>,
    test_file: Option<String>,
    tests: Vec<Test>,
    /// What a verdict from warm workers leaves out.
    not_checked: Vec<&'static str>,
    next_step: &'static str,
}

#[derive(Serialize, JsonSchema)]
struct Test {
    name: String,
    /// Another name, if the class has a method of that one. Save it under this.
    #[serde(skip_serializing_if = "Option::is_none")]
    judged_as: Option<String>,
    verdict: TestVerdict,
    reason: String,
    /// For `does-not-build`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<CompilerError>,
    /// For `fails`: the exception and its message.
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<String>,
    /// Up to 20 of the gaps that it is proven to catch, with those aimed at first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    catches: Vec<Fault>,
    /// The gaps that it aimed at in vain, then a few others that it runs into and does not notice.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    survivors: Vec<Survivor>,
}

#[derive(Serialize, JsonSchema)]
struct CompilerError {
    /// In the submitted code, from 1. Null if the compiler points at the rest of the class.
    line: Option<usize>,
    message: String,
}

#[derive(Serialize, JsonSchema)]
struct Survivor {
    #[serde(flatten)]
    fault: Fault,
    why: &'static str,
}

impl Call for SubmitTest {
    const NAME: &str = "submit_test";
    const DESCRIPTION: &str = "Compiles and runs test methods as if they were in an existing test \
        class, and judges each alone. Nothing is written to the sources. The verdicts: \
        `does-not-build` (with the compiler's errors, by line of your code), `fails` on the code as \
        it is (with the failure), `flaky`, `asserts-nothing`, `adds-nothing` (with the faults that \
        still survive, and why) and `catches` (with the gaps that it is proven to close).";
    type Answer = Verdicts;

    fn answer(self, desk: &Desk) -> Result<Verdicts> {
        let name = self.test_class.as_ref().map_or(0, String::len);
        for (what, size, most) in [
            ("bytes in `code`", self.code.len(), MOST_CODE_BYTES),
            ("ids in `gaps`", self.gaps.len(), MOST_GAPS),
            ("bytes in `test_class`", name, LONGEST_NAME),
        ] {
            if size > most {
                let next_step = format!("Give at most {most}.");
                return Err(Failure::usage(
                    format!("there are {size} {what}"),
                    next_step,
                ));
            }
        }
        let submission = Submission {
            code: self.code,
            test_class: self.test_class,
            gaps: self.gaps,
        };
        let (outlook, judgement) = desk.submit(submission, self.wait_seconds.into())?;
        let Some(judgement) = judgement else {
            return Ok(Verdicts {
                next_step: match outlook.status.error {
                    Some(_) => "Mend what status.error names, and submit again.",
                    None => "The server is not ready. Submit again with wait_seconds.",
                },
                status: outlook.status,
                judged: false,
                test_class: None,
                test_file: None,
                tests: Vec::new(),
                not_checked: Vec::new(),
            });
        };
        let has_caught = (judgement.tests.iter()).any(|it| it.verdict == TestVerdict::Catches);
        Ok(Verdicts {
            status: outlook.status,
            judged: true,
            test_file: Some(relative_path(desk.root(), &judgement.host.file)),
            test_class: Some(judgement.host.class),
            tests: judgement.tests.into_iter().map(Test::of).collect(),
            not_checked: NOT_CHECKED.into(),
            next_step: match has_caught {
                true => {
                    "Save the tests that catch a fault in test_file. `caseharden check --since \
                     HEAD` then puts them through the whole gate."
                }
                false => "Revise the test, and submit it again.",
            },
        })
    }
}

impl Test {
    fn of(judged: Judged) -> Self {
        let errors = judged.errors.into_iter();
        let survivors = judged.survivors.iter().map(|(gap, why)| Survivor {
            fault: Fault::of(gap),
            why,
        });
        Self {
            judged_as: Some(judged.judged_as).filter(|it| *it != judged.name),
            name: judged.name,
            verdict: judged.verdict,
            reason: judged.reason,
            errors: (errors.map(|(line, message)| CompilerError { line, message })).collect(),
            failure: judged.failure,
            catches: (judged.catches.iter().take(CATCHES_SHOWN).map(Fault::of)).collect(),
            survivors: survivors.collect(),
        }
    }
}
