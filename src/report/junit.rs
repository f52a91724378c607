//! JUnit's XML, in which a mutant is a case that passes if the suite detects it.

use std::collections::BTreeMap;

use super::pit_xml::escaped;
use super::remarks::{Remark, of_a_test};
use super::{MutantEntry, Report};

pub const JUNIT_FILE: &str = "junit.xml";

struct Case {
    name: String,
    outcome: Outcome,
}

enum Outcome {
    Passed,
    Failed(Remark),
    Skipped(String),
}

impl Report {
    pub fn to_junit_xml(&self) -> Vec<u8> {
        let mut suites: BTreeMap<&str, Vec<Case>> = BTreeMap::new();
        let check = || self.check.iter();
        let lost = check().flat_map(|it| &it.lost_kills).map(|it| &it.mutant);
        let mut mutants = Vec::from_iter(self.mutants.items.iter().chain(lost));
        for survivor in check().flat_map(|it| &it.survivors) {
            if mutants.iter().all(|it| it.id != survivor.id) {
                mutants.push(survivor);
            }
        }
        for mutant in mutants {
            suites
                .entry(&mutant.class)
                .or_default()
                .push(self.case_of(mutant));
        }
        for test in check().flat_map(|it| &it.tests) {
            let outcome = match (test.verdict, of_a_test(test)) {
                (None, _) => Outcome::Skipped(test.reason.clone().unwrap_or_default()),
                (_, Some(remark)) => Outcome::Failed(remark),
                _ => Outcome::Passed,
            };
            let name = test.method.clone();
            suites
                .entry(&test.class)
                .or_default()
                .push(Case { name, outcome });
        }
        let suites = String::from_iter(suites.iter().map(|(class, cases)| suite(class, cases)));
        format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"caseharden\">\n{suites}</testsuites>\n").into_bytes()
    }

    /// Its name holds no line, so that a server's history follows it through edits.
    fn case_of(&self, mutant: &MutantEntry) -> Case {
        Case {
            name: format!("{}: {} {}", mutant.method, mutant.operator, mutant.id),
            outcome: match mutant.verdict.is_detected() {
                Some(true) => Outcome::Passed,
                Some(false) => Outcome::Failed(self.of_a_gap(mutant)),
                None => Outcome::Skipped(mutant.verdict.name().to_owned()),
            },
        }
    }
}

fn suite(class: &str, cases: &[Case]) -> String {
    let class = escaped(class);
    let (mut failures, mut skipped, mut xml) = (0, 0, String::new());
    for case in cases {
        let content = match &case.outcome {
            Outcome::Passed => String::new(),
            Outcome::Skipped(why) => {
                skipped += 1;
                format!("<skipped message=\"{}\"/>", escaped(why))
            }
            Outcome::Failed(Remark {
                rule,
                file,
                line,
                text,
                ..
            }) => {
                failures += 1;
                let lines = Vec::from_iter(format!("{file}:{line}\n{text}").lines().map(escaped));
                format!(
                    "<failure type=\"{}\" message=\"{}\">{}</failure>",
                    rule.id,
                    rule.title,
                    lines.join("\n")
                )
            }
        };
        let name = escaped(&case.name);
        xml += &format!(
            "<testcase classname=\"{class}\" name=\"{name}\" time=\"0\">{content}</testcase>\n"
        );
    }
    let counts = format!(
        "tests=\"{}\" failures=\"{failures}\" errors=\"0\" skipped=\"{skipped}\"",
        cases.len()
    );
    format!("<testsuite name=\"{class}\" {counts} time=\"0\">\n{xml}</testsuite>\n")
}
