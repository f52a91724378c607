//! Reads test reports in JUnit's XML form.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::Result;
use quick_xml::events::{BytesStart, Event};

use crate::project::files::{files_below, has_extension};

/// What stands for the method where a class fails outside its tests.
const WHOLE_CLASS_NAMES: [&str; 3] = ["initializationError", "executionError", "classMethod"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestFailure {
    pub class: String,
    /// Empty when the class failed as a whole.
    pub method: String,
    pub message: String,
}

#[derive(Debug, Default)]
pub struct Results {
    /// Class and method of each test that was not skipped.
    pub ran: BTreeSet<(String, String)>,
    pub failures: Vec<TestFailure>,
}

pub fn read_reports(folder: &Path) -> Result<Results> {
    let mut results = Results::default();
    for report in files_below(folder).filter(|file| has_extension(file, "xml")) {
        results.add(BufReader::new(File::open(report)?));
    }
    Ok(results)
}

impl Results {
    /// A report holds all that its tests printed, so it is streamed. One that a dying JVM cut
    /// short counts as far as it goes.
    fn add(&mut self, report: impl BufRead) {
        let mut reader = quick_xml::Reader::from_reader(report);
        reader.config_mut().expand_empty_elements = true;
        let mut buffer = Vec::new();
        let mut test = None;
        loop {
            buffer.clear();
            match reader.read_event_into(&mut buffer) {
                Ok(Event::Start(tag)) => match (tag.name().as_ref(), &test) {
                    ("testcase", _) => test = Some(class_and_method(&tag)),
                    ("skipped", _) => test = None,
                    // A test that passed only when it was run again is no test to ship.
                    (
                        "failure" | "error" | "flakyFailure" | "flakyError",
                        Some((class, method)),
                    ) => {
                        let message = attribute(&tag, "message").or(attribute(&tag, "type"));
                        self.failures.push(TestFailure {
                            class: class.clone(),
                            method: method.clone(),
                            message: message.unwrap_or_default(),
                        });
                    }
                    _ => {}
                },
                Ok(Event::End(tag)) if tag.name().as_ref() == "testcase" => {
                    self.ran
                        .extend(test.take().filter(|(_, method)| !method.is_empty()));
                }
                Ok(Event::Eof) | Err(_) => return,
                Ok(_) => {}
            }
        }
    }
}

/// What is left of a name once the brackets that a provider may append are cut off. Kotlin's names
/// have spaces, and may have brackets of their own.
pub fn as_reported(name: &str) -> &str {
    let mut pieces = name.split(['(', '[', '{']);
    pieces.next().unwrap_or_default().trim_end()
}

/// Providers append parameter types and row numbers to a method's name, each in its own way.
fn class_and_method(testcase: &BytesStart) -> (String, String) {
    let bare = |name: &str| {
        let text = attribute(testcase, name).unwrap_or_default();
        as_reported(&text).to_owned()
    };
    let first_word = |text: &str| text.split(' ').next().unwrap_or_default().to_owned();
    let (class, method) = (first_word(&bare("classname")), bare("name"));
    let start = first_word(&method);
    let is_whole_class =
        start.contains('.') || start == class || WHOLE_CLASS_NAMES.contains(&&*start);
    (
        class,
        if is_whole_class {
            String::new()
        } else {
            method
        },
    )
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let raw = tag.try_get_attribute(name).ok()??.value;
    let unescaped = quick_xml::escape::unescape(&raw).map(|text| text.into_owned());
    Some(unescaped.unwrap_or_else(|_| raw.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_fold_into_their_method_and_skipped_tests_did_not_run() {
        let report = r#"<testsuite>
            <testcase name="adds(int)[1]" classname="a.T"/>
            <testcase name="adds(int)[2]" classname="a.T">
              <failure message="expected: &lt;1&gt;" type="E">trace</failure>
              <system-out><![CDATA[<error/>]]></system-out>
            </testcase>
            <testcase name="later" classname="a.T"><skipped/></testcase>
            <testcase name="a.U" classname="a.U"><error type="java.lang.Error"/></testcase>
            <testcase name="cut"#;
        let mut results = Results::default();
        results.add(report.as_bytes());

        assert_eq!(Vec::from_iter(results.ran), [("a.T".into(), "adds".into())]);
        let failures = results.failures.iter();
        let failures: Vec<_> = failures
            .map(|it| [&it.class, &it.method, &it.message])
            .collect();
        assert_eq!(
            failures,
            [
                ["a.T", "adds", "expected: <1>"],
                ["a.U", "", "java.lang.Error"]
            ]
        );
    }
}
