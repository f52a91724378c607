//! `--runner build`: tests that only the build can run judge the mutants too, under the guard.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;
use tempfile::NamedTempFile;

use crate::support::{Fixture, GradleProject, mutants};

/// The one file that the fixture can delete, and the flag that tells it where that is.
fn log_outside_the_project() -> (NamedTempFile, String) {
    let log = NamedTempFile::new().unwrap();
    let flag = format!("--build-arg=-Dmeter.log={}", log.path().display());
    (log, flag)
}

fn maven_project() -> Fixture {
    let project = Fixture::uncompiled("build-only-tests", &[]);
    fs::remove_file(project.path("caseharden.toml")).unwrap();
    project
}

#[track_caller]
fn assert_judged_by_the_build(report: &Value, log: &NamedTempFile) {
    let verdict = |it: &Value| {
        format!(
            "{} {} {}",
            it["method"], it["verdict"], it["killed_by"]["method"]
        )
        .replace('"', "")
    };
    let verdicts: BTreeSet<String> = mutants(report).iter().map(verdict).collect();
    assert_eq!(
        Vec::from_iter(verdicts),
        [
            "doubled killed doubles",
            "price survived null",
            "reset unjudged null"
        ]
    );
    assert!(log.path().exists());
}

#[test]
fn maven_kills_what_our_runners_cannot_and_no_mutant_gets_past_the_guard() {
    let ((log, flag), project) = (log_outside_the_project(), maven_project());
    let alone = project.run(&["mutate", "--json", &flag]).succeeds().json();
    assert_eq!(alone["mutants"]["killed_before"], 0);

    let run = project.run(&["mutate", "--runner=build", "--json", &flag]);

    assert_judged_by_the_build(&run.succeeds().json(), &log);
}

#[test]
fn gradle_does_the_same() {
    let (log, flag) = log_outside_the_project();
    let project = GradleProject::new(&["build-only-tests"], "newest");

    let run = project.run(&[
        "mutate",
        "--build-tool=gradle",
        "--runner=build",
        "--json",
        &flag,
    ]);

    assert_judged_by_the_build(&run.succeeds().json(), &log);
}

#[test]
fn the_build_judges_alone_where_our_runners_can_run_no_test() {
    let ((_log, flag), project) = (log_outside_the_project(), maven_project());
    fs::remove_file(project.path("src/test/java/meter/MeterTest.java")).unwrap();

    let run = project.run(&[
        "mutate",
        "--class=Meter#{doubled,price}",
        "--runner=build",
        "--json",
        &flag,
    ]);

    let report = run.succeeds().says("only the build will judge").json();
    assert_eq!(report["tests"]["ran"], 2);
    assert_eq!(report["mutants"]["killed_before"], 2);
    assert_eq!(report["mutants"]["survived"], 1);
}

#[test]
fn no_test_is_proposed_for_what_the_build_catches_already() {
    let ((_log, flag), project) = (log_outside_the_project(), maven_project());

    let flags = [
        "amplify",
        "--class=Meter#{doubled,price}",
        "--runner=build",
        "--no-build-check",
        &flag,
    ];
    project.run(&flags).succeeds();

    let patch = project.patch();
    assert!(
        patch.contains("assertEquals(3, new Meter().price());"),
        "{patch}"
    );
    assert!(
        !patch
            .lines()
            .any(|it| it.starts_with('+') && it.contains("doubled")),
        "{patch}"
    );
}
