//! The runners and the verdicts: frameworks, mutants that run away, static state, unreliable tests.

use std::collections::BTreeMap;
use std::net::TcpListener;
use std::process::Command;

use serde_json::Value;

use crate::support::{Fixture, Library, copy_folder, run};

/// The mutants of the latest run.
pub struct Verdicts(Vec<Value>);

impl Verdicts {
    pub fn of(fixture: &Fixture) -> Self {
        Self(
            fixture.report()["mutants"]["items"]
                .as_array()
                .unwrap()
                .clone(),
        )
    }

    #[track_caller]
    fn mutant(&self, method: &str, operator: &str) -> &Value {
        let found = (self.0.iter()).find(|it| it["method"] == method && it["operator"] == operator);
        found.unwrap_or_else(|| panic!("{method} has no {operator} mutant"))
    }

    /// The killing test's method, or else the verdict.
    #[track_caller]
    pub fn fate(&self, method: &str, operator: &str) -> &str {
        let mutant = self.mutant(method, operator);
        (mutant["killed_by"]["method"].as_str()).unwrap_or(mutant["verdict"].as_str().unwrap())
    }

    /// For fixtures whose methods each hold one addition.
    #[track_caller]
    pub fn expect(&self, fates: &[(&str, &str)]) {
        let actual = fates
            .iter()
            .map(|(method, _)| (*method, self.fate(method, "MATH")));
        assert_eq!(actual.collect::<Vec<_>>(), fates);
    }
}

/// By `Class#method`, why tests were set aside.
pub fn set_aside(fixture: &Fixture) -> BTreeMap<String, String> {
    let report = fixture.report();
    let text = |test: &Value, field: &str| test[field].as_str().unwrap().replace("shop.", "");
    (report["tests"]["set_aside"].as_array().unwrap().iter())
        .map(|it| {
            (
                format!("{}#{}", text(it, "class"), text(it, "method")),
                text(it, "reason"),
            )
        })
        .collect()
}

fn check_every_framework(fixture: &Fixture) {
    fixture.run(&["mutate"]).succeeds();

    assert_eq!(set_aside(fixture), BTreeMap::new());
    let verdicts = Verdicts::of(fixture);
    verdicts.expect(&[
        ("junit3", "testStep"),
        ("junit4", "step"),
        ("expected", "stepsOutOfBounds"),
        ("rule", "failsOnlyThroughItsRule"),
        ("junit4Row", "step"),
        ("junit4SetUp", "isPrepared"),
        ("inherited", "stepsToTwo"),
        ("category", "slowStep"),
        ("jupiter", "step"),
        ("nested", "innerStep"),
        ("jupiterRow", "lastRowSteps"),
        ("csvRow", "convertedRowSteps"),
        ("handedOn", "rowsShareAnArgument"),
        ("exoticRow", "onlyJupiterReadsThisRow"),
        ("provider", "providerSteps"),
        ("extension", "failsOnlyThroughItsExtension"),
        ("factory", "madeSteps"),
        ("jupiterSetUp", "isPrepared"),
        ("tagged", "slowStep"),
        ("disabled", "uncovered"),
        ("unchecked", "survived"),
    ]);
    for one_row_of_three in ["junit4Row", "jupiterRow"] {
        assert_eq!(
            verdicts.mutant(one_row_of_three, "MATH")["tests_covering"],
            1
        );
    }
    // The suite class lists two tests again, and they count once.
    let tests = &fixture.report()["tests"];
    assert_eq!((&tests["found"], &tests["ran"]), (&27.into(), &26.into()));
}

#[test]
fn junit_3_4_and_5_run_side_by_side_and_tags_leave_tests_out() {
    let fixture = Fixture::new("every-framework", &[Library::Junit4, Library::Junit5]);
    check_every_framework(&fixture);

    let tags = [
        "--exclude-tag",
        "slow",
        "--exclude-tag",
        "shop.Junit4Test$Slow",
    ];
    let tests = [
        "--exclude-test",
        "JupiterTest#step",
        "--exclude-test",
        "Junit4Test#step",
    ];
    fixture
        .run(&[&["mutate"], &tags[..], &tests[..]].concat())
        .succeeds();

    Verdicts::of(&fixture).expect(&[
        ("tagged", "uncovered"),
        ("category", "uncovered"),
        ("jupiter", "uncovered"),
        ("junit4", "uncovered"),
        ("expected", "stepsOutOfBounds"),
        ("nested", "innerStep"),
    ]);
}

#[test]
fn junit_6_runs_like_junit_5() {
    check_every_framework(&Fixture::new(
        "every-framework",
        &[Library::Junit4, Library::Junit6],
    ));
}

#[test]
fn junit_3_needs_no_later_junit() {
    let fixture = Fixture::new("junit3-only", &[Library::Junit3]);

    fixture.run(&["mutate"]).succeeds();

    Verdicts::of(&fixture).expect(&[
        ("plain", "testStep"),
        ("decorated", "testIsPrepared"),
        ("firstSubject", "testSubject"),
        ("secondSubject", "testSubject"),
        ("unchecked", "survived"),
    ]);
}

#[test]
fn a_mutant_that_runs_away_costs_only_itself() {
    let fixture = Fixture::new("runaway-mutants", &[Library::Junit4]);

    fixture.run(&["mutate"]).succeeds();

    let verdicts = Verdicts::of(&fixture);
    for (method, operator, fate) in [
        ("loop", "MATH", "timed_out"),
        ("loopThatCatchesEverything", "MATH", "timed_out"),
        ("recurse", "MATH", "recurses"),
        ("exit", "NEGATE_CONDITIONALS", "staysAlive"),
        ("allocate", "MATH", "allocatesLittle"),
        ("release", "VOID_METHOD_CALLS", "timed_out"),
        ("loop", "PRIMITIVE_RETURNS", "survived"),
        ("unchecked", "MATH", "survived"),
    ] {
        assert_eq!(
            verdicts.fate(method, operator),
            fate,
            "{operator} in {method}"
        );
    }
}

#[test]
fn static_state_changes_no_verdict_whatever_the_number_of_runners() {
    let fixture = Fixture::new("static-state", &[Library::Junit4]);

    (fixture.run(&["mutate", "--jobs", "1"]).succeeds())
        .says("RegistryTest#registersOnce fails when it runs a second time");
    let alone = Verdicts::of(&fixture);
    fixture
        .run(&["mutate", "--jobs", "2", "--no-cache"])
        .succeeds();

    alone.expect(&[
        ("atStart", "startsAtTwo"),
        ("onBothSides", "survived"),
        ("lazily", "readsCaches"),
        ("lazilyAndDirectly", "readsCaches"),
        ("intoTestField", "readsCaches"),
        ("afterSibling", "second"),
        ("registered", "registersOnce"),
        ("enterAndLeave", "leavesNoDepth"),
        ("unchecked", "survived"),
    ]);
    assert_eq!(
        alone.fate("flagAndUnflag", "VOID_METHOD_CALLS"),
        "leavesNoFlag"
    );
    for (beside, alone) in Verdicts::of(&fixture).0.iter().zip(&alone.0) {
        assert_eq!(beside.to_string(), alone.to_string());
    }
}

#[test]
fn unreliable_tests_are_named_and_set_aside() {
    let fixture = Fixture::new("unreliable-suite", &[Library::Junit4]);

    (fixture.run(&["mutate", "--test-timeout", "1s"]).succeeds())
        .says("shop.MixedTest#red fails with java.lang.AssertionError: expected:<3> but was:<2>");

    let reasons = set_aside(&fixture);
    for (test, reason) in [
        ("BrokenSetUpTest#", "no database"),
        ("HangingTest#hangs", "does not finish in time"),
        ("MixedTest#exits", "ends the JVM"),
        ("MixedTest#flaky", "is flaky"),
        ("MixedTest#red", "expected:<3>"),
    ] {
        assert!(
            reasons.get(test).is_some_and(|it| it.contains(reason)),
            "{test} in {reasons:?}"
        );
    }
    Verdicts::of(&fixture).expect(&[
        ("green", "green"),
        ("red", "unjudged"),
        ("flaky", "unjudged"),
    ]);
}

#[test]
fn a_suite_that_cannot_run_is_explained() {
    let fixture = Fixture::new("unreliable-suite", &[Library::Junit4]);

    (fixture
        .run(&["mutate", "--baseline-test", "MixedTest#red"])
        .exits(3))
    .says("passes; for example, shop.MixedTest#red fails");
    (fixture
        .run(&["mutate", "--jvm-arg=-XX:+NoSuchOption"])
        .exits(3))
    .says("the JVM for the tests does not start")
    .says("NoSuchOption");
}

#[test]
fn tests_on_a_fixed_port_take_turns() {
    let fixture = Fixture::new("fixed-port", &[Library::Junit4]);
    let port = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port();

    fixture
        .run(&["mutate", "--jobs", "2", &format!("-Dport={port}")])
        .succeeds();

    assert_eq!(set_aside(&fixture), BTreeMap::new());
    Verdicts::of(&fixture).expect(&[
        ("checked", "servesOnTheFixedPort"),
        ("second", "survived"),
        ("third", "survived"),
        ("fourth", "survived"),
    ]);
}

#[test]
fn classes_load_as_under_the_build_even_from_a_long_classpath() {
    let fixture = Fixture::uncompiled("class-loading", &[Library::Junit4, Library::Mockito]);
    let library = fixture.path("bibliothèque de classes");
    let sources = ["library/plugins/Plugins.java", "library/shop/Insider.java"];
    run(Command::new("javac")
        .current_dir(fixture.root())
        .args(["-sourcepath", "main", "-implicit:none", "-d", "out/test"])
        .args(sources))
    .succeeds();
    copy_folder(&fixture.path("out/test"), &library);
    fixture.compile().succeeds();
    for source in sources {
        let class = source
            .replace("library", "out/test")
            .replace(".java", ".class");
        std::fs::remove_file(fixture.path(&class)).unwrap();
    }
    let mut arguments = vec![
        "mutate".to_owned(),
        format!("--extra-classpath={}", library.display()),
    ];
    for index in 0..100 {
        let padding = fixture.path(&format!("{index:0>100}"));
        std::fs::create_dir(&padding).unwrap();
        arguments.push(format!("--extra-classpath={}", padding.display()));
    }

    fixture
        .run(&arguments.iter().map(String::as_str).collect::<Vec<_>>())
        .succeeds();

    assert_eq!(set_aside(&fixture), BTreeMap::new());
    Verdicts::of(&fixture).expect(&[
        ("byName", "libraryLoadsProjectClassByName"),
        ("samePackage", "libraryHasPackageAccess"),
        ("mocked", "mocksAFinalClass"),
    ]);
}
