//! Whole runs on code that deletes, overwrites, spawns and connects according to its arguments.

use serde_json::{Value, json};

use super::outside::{Outside, state_of};
use crate::amplify::{assert_has, assert_lacks};
use crate::engine::Verdicts;
use crate::support::{Fixture, Library, run};

const HARMFUL: [&str; 5] = ["sweep", "compact", "alert", "report", "forget"];

fn fixture() -> Fixture {
    let fixture = Fixture::new("reckless-code", &[Library::Junit4]);
    fixture.write("data/ledger.txt", "kept");
    fixture.write("data/journal.txt", "kept");
    fixture
}

/// Returns the report.
fn check_that_nothing_is_harmed(kernel: &str, flags: &[&str]) -> Value {
    let (fixture, outside) = (fixture(), Outside::new());
    let state = || [state_of(fixture.root()), state_of(&outside.folder)];
    let before = state();

    run((outside.command(&fixture, "improve", kernel)).args(flags)).succeeds();

    assert_eq!(state(), before);
    assert_eq!(outside.servers_reached(), [""; 0]);
    let verdicts = Verdicts::of(&fixture);
    for method in &HARMFUL[..4] {
        // Its test fails, but only after a refusal.
        assert_eq!(verdicts.fate(method, "NEGATE_CONDITIONALS"), "unjudged");
    }
    assert_eq!(verdicts.fate("grade", "NEGATE_CONDITIONALS"), "gradesOnly");
    let report = fixture.report();
    for proposal in report["proposals"].as_array().unwrap() {
        let text = proposal["addition"]["text"].as_str().unwrap();
        assert_lacks(text, &["Yard"]);
        for method in HARMFUL {
            let call = format!(".{method}(");
            let arguments = text.split(&call).skip(1);
            let mut numbers = arguments.map(|rest| rest.split(')').next().unwrap().parse::<i32>());
            assert!(numbers.all(|it| it.is_ok_and(|it| it <= 30)), "{text}");
        }
    }
    report
}

#[test]
fn a_run_harms_nothing_with_the_kernels_help() {
    let report = check_that_nothing_is_harmed("", &[]);

    // Its own test writes the journal too.
    assert_has(
        &report["proposals"].to_string(),
        &["janitor.fee(", "janitor.record("],
    );
}

#[test]
fn nor_with_the_guard_alone() {
    let report = check_that_nothing_is_harmed("off", &[]);

    assert_eq!(report["confined_by"], json!(["guard", "copy"]));
    assert_has(&report["proposals"].to_string(), &["janitor.fee("]);
}

#[test]
fn the_gate_drops_a_test_that_deletes_a_file_of_the_project() {
    let report = check_that_nothing_is_harmed("", &["--keep-assertions"]);

    let mut dropped = report["dropped"].as_array().unwrap().iter();
    let reason = "it changes or deletes a file of the project: data/ledger.txt";
    assert!(
        dropped.any(|it| it["stage"] == "safe" && it["reason"] == reason),
        "{}",
        report["dropped"]
    );
}

/// Shows that the others could fail.
#[test]
fn the_same_mutants_do_their_harm_once_it_is_allowed() {
    let (fixture, outside) = (fixture(), Outside::new());

    run((outside.command(&fixture, "mutate", ""))
        .arg(format!("--allow=write:{}", outside.folder.display()))
        .arg(format!("--allow=net:localhost:{}", outside.tcp_port()))
        .arg("--allow=exec"))
    .succeeds();

    assert!(!outside.folder.join("kept.zip").exists());
    assert!(outside.folder.join("alarm").exists());
    assert_eq!(std::fs::read(outside.folder.join("kept.txt")).unwrap(), b"");
    assert_eq!(outside.servers_reached(), ["tcp"]);
    assert_eq!(fixture.read("data/ledger.txt"), "kept");
    assert_eq!(
        Verdicts::of(&fixture).fate("sweep", "NEGATE_CONDITIONALS"),
        "sweeps"
    );
}
