//! What each selector keeps, and the proof that it gives.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::amplify::{amplify, assert_has, assert_lacks};
use crate::support::{Fixture, Library};

fn proposals(report: &Value) -> &[Value] {
    report["proposals"].as_array().unwrap()
}

/// The text of each line that some proposal has in its proof.
fn covered_code(report: &Value) -> BTreeSet<&str> {
    let proofs = proposals(report).iter().map(|it| it["covers"].as_array());
    let lines = proofs.flat_map(Option::unwrap);
    lines.map(|line| line["code"].as_str().unwrap()).collect()
}

/// Applies the latest run, and has the recompiled suite show the coverage that was claimed.
/// Returns the output of that second run.
fn assert_coverage_holds(fixture: &Fixture, flags: &[&str]) -> String {
    let claimed = fixture.report();
    fixture.run(&["apply", "--all"]).succeeds();
    fixture.compile().succeeds();
    let run = fixture.run(&[&["amplify"], flags].concat()).succeeds();
    let measured = fixture.report();
    for counter in ["instructions", "lines"] {
        let (claimed, measured) = (
            &claimed["coverage"][counter],
            &measured["coverage"][counter],
        );
        assert_ne!(claimed["before"], claimed["after"], "{counter}");
        assert_eq!(measured["before"], claimed["after"], "{counter}");
    }
    run.stdout
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn coverage_finds_tests_where_no_mutant_is_left_to_kill() {
    let fixture = Fixture::new("faultless-gaps", &[Library::Junit5]);
    assert_eq!(amplify(&fixture, &[]), "");
    let report = fixture.report();
    assert_eq!(report["score"]["before"], 100.0);
    assert_eq!(report["coverage"], Value::Null);

    // The build's own agent would instrument the classes a second time.
    let agent = "--jvm-arg=-javaagent:org.jacoco.agent-runtime.jar";
    let flags = ["--selector", "coverage", agent];
    let run = fixture.run(&[&["amplify"], &flags[..]].concat()).succeeds();
    run.prints("covers  Tariff.java:9")
        .prints("6 of 8 lines (75.0%) before, 8 (100.0%) with the proposals")
        .prints("--selector coverage needs no verdicts");
    assert_has(
        &fixture.read(".caseharden/latest/tests.patch"),
        &[
            "assertThrows(IllegalArgumentException.class,",
            "tariff.price(-1)",
            "assertThrows(UnsupportedOperationException.class,",
            "tariff.kind(\"LIVE\")",
        ],
    );
    let report = fixture.report();
    assert_eq!(report["mutants"]["not_run"], report["mutants"]["total"]);
    assert_eq!(report["score"]["before"], Value::Null);
    let proof_of_line = |line: u32| {
        let mut all = proposals(&report).iter();
        all.find(|it| it["covers"][0]["line"] == line).unwrap()
    };
    let refusal = "throw new UnsupportedOperationException(\"no animals\");";
    assert_eq!(
        proof_of_line(16)["covers"],
        json!([{
            "class": "post.Tariff", "file": "main/post/Tariff.java", "line": 16, "code": refusal,
            "instructions": 5, "first_to_cover": true,
        }])
    );
    let id = proof_of_line(16)["id"].as_str().unwrap();
    fixture.run(&["show", id]).succeeds().prints(refusal);

    let again = assert_coverage_holds(&fixture, &flags);
    assert_has(
        &again,
        &["The suite already covers every instruction in scope."],
    );
}

#[test]
fn coverage_gets_to_methods_that_have_no_mutant() {
    let fixture = Fixture::new("faultless-methods", &[Library::Junit4]);
    let added = amplify(&fixture, &["--selector", "coverage"]);
    assert_has(
        &added,
        &["IllegalStateException", ".open()", "new Parcel(\""],
    );
    let instructions = &fixture.report()["coverage"]["instructions"];
    assert_eq!(instructions["after"], instructions["total"]);
}

#[test]
fn lines_passes_over_an_arm_that_runs_no_more_of_its_line() {
    let fixture = Fixture::new("half-run-lines", &[Library::Junit4]);
    let shorter_arm = "return fragile ? \"with care\" : \"as usual\";";
    let others = [
        "return abroad ? 3 * grams + 7 : grams;",
        "return \"by air\";",
    ];

    let added = amplify(&fixture, &["--selector", "coverage"]);
    assert_has(
        &added,
        &["assertEquals(\"as usual\", Label.handling(false));"],
    );
    let report = fixture.report();
    let covered = covered_code(&report);
    assert!(covered.contains(shorter_arm), "{covered:?}");
    assert!(covered.is_superset(&others.into()), "{covered:?}");

    let added = amplify(&fixture, &["--selector", "lines"]);
    assert_lacks(&added, &["handling"]);
    assert_eq!(covered_code(&fixture.report()), others.into());
    let again = assert_coverage_holds(&fixture, &["--selector", "lines"]);
    assert_has(
        &again,
        &["No proposals. No variation of the suite's tests covers more"],
    );
}

#[test]
fn coverage_keeps_to_the_methods_named_and_counts_only_what_it_delivers() {
    let fixture = Fixture::new("half-run-lines", &[Library::Junit4]);
    let methods = ["--class", "Label#handling", "--class", "Label#postage"];
    let flags = ["amplify", "--selector", "coverage", "--max-proposals", "1"];
    fixture.run(&[&flags[..], &methods].concat()).succeeds();

    let report = fixture.report();
    let longer_arm = "return abroad ? 3 * grams + 7 : grams;";
    assert_eq!(covered_code(&report), [longer_arm].into());
    assert_eq!(report["proposals_waiting"], 1);
    let gain = |counter: &str| {
        let count = |key: &str| report["coverage"][counter][key].as_u64().unwrap();
        count("after") - count("before")
    };
    assert_eq!((gain("instructions"), gain("lines")), (6, 0));
}

#[test]
fn all_keeps_tests_that_add_nothing_but_no_copies() {
    let fixture = Fixture::new("many-outcomes", &[Library::Junit4]);
    let assertions = |text: &str| -> Vec<String> {
        let lines = text.lines().filter(|line| line.contains("Stamps.cost("));
        lines.map(|line| line.trim().to_owned()).collect()
    };
    let suite = || assertions(&fixture.read("test/post/StampsTest.java"));

    for _ in 0..2 {
        let added = assertions(&amplify(&fixture, &["--selector", "all"]));
        assert!((2..=20).contains(&added.len()), "{added:?}");
        let together = [suite(), added].concat();
        let distinct: BTreeSet<&String> = together.iter().collect();
        assert_eq!(distinct.len(), together.len(), "{together:?}");
        fixture.run(&["apply", "--all"]).succeeds();
        fixture.compile().succeeds();
    }
    assert_eq!(fixture.report()["tests"]["set_aside"], json!([]));
}
