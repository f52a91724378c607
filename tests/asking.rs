//! `extend` and `concern`, on model-written replies that a script plays back.
#![cfg(unix)]

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Fixture, Library, Run};

const MODEL: &str = "--model-command=sh replies/ask.sh";

fn project() -> Fixture {
    Fixture::new("model-replies", &[Library::Junit4])
}

fn ask(project: &Fixture, words: &[&str]) -> Run {
    let outside = project.root().with_file_name("outside.txt");
    let run = project.run(
        &[
            words,
            &["--class=Purse", &format!("-Doutside={}", outside.display())],
        ]
        .concat(),
    );
    assert!(!outside.exists());
    run
}

fn names(report: &Value) -> BTreeSet<&str> {
    let proposals = report["proposals"].as_array().unwrap().iter();
    proposals
        .map(|it| it["addition"]["name"].as_str().unwrap())
        .collect()
}

/// Each stage with how many entered and passed.
fn counts(funnel: &Value) -> Vec<String> {
    let stages = funnel.as_array().unwrap().iter();
    stages
        .map(|it| {
            format!(
                "{} {}/{}",
                it["stage"].as_str().unwrap(),
                it["passed"],
                it["entered"]
            )
        })
        .collect()
}

#[test]
fn extend_keeps_what_catches_a_new_fault_and_counts_all_the_rest() {
    let project = project();
    let (main, tests) = (
        project.read("main/purse/Purse.java"),
        project.read("test/purse/PurseTest.java"),
    );
    ask(&project, &["extend"]).exits(2).says("--model-command");
    (ask(&project, &["extend", "--dry-run"]).succeeds())
        .prints("+ if (amount >= cents) {")
        .prints("class purse.Card\n  new Card(String)\n  String number()")
        .prints("public void payingTakesTheAmount()");
    assert!(!project.path("prompts.txt").exists());

    ask(&project, &["extend", MODEL, "--record=recorded"]).succeeds();
    let report = project.report();
    let kept = [
        "payingTakesTheAmount2",
        "receiptShowsOnlyTheLastFourDigits",
        "splitGivesEqualShares",
    ];
    assert_eq!(names(&report), BTreeSet::from(kept));
    let funnel = [
        "replies 2/3",
        "new-tests 8/10",
        "builds 7/8",
        "passes 6/7",
        "safe 5/6",
        "adds 3/5",
        "stable 3/3",
    ];
    assert_eq!(counts(&report["funnel"]), funnel);
    let attempts = &report["model_use"]["attempts"];
    let first = ["calls", "tests", "built", "passed", "kept"].map(|it| &attempts[0][it]);
    assert_eq!(json!(first), json!([2, 5, 4, 4, 3]));
    assert_eq!(attempts[1]["failing"][0]["name"], "shortNumberIsKept");
    assert_eq!(attempts[2]["flaw"], "the reply edits the main code");
    assert!(
        project
            .read("prompts.txt")
            .contains("symbol: method receipt(")
    );
    for proposal in report["proposals"].as_array().unwrap() {
        assert_eq!(
            proposal["adds_coverage"],
            proposal["addition"]["name"] == "splitGivesEqualShares"
        );
    }
    assert_eq!(
        (
            project.read("main/purse/Purse.java"),
            project.read("test/purse/PurseTest.java")
        ),
        (main, tests)
    );

    let patch = project.patch();
    assert!(
        patch.contains("+        List<Integer> shares =")
            && patch.contains("+import java.util.Arrays;"),
        "{patch}"
    );
    ask(&project, &["extend", "--replay=recorded", "--apply"]).succeeds();
    assert_eq!(project.patch(), patch);
    project.compile().succeeds();
    let scored = project
        .run(&["mutate", "--class=Purse", "--json"])
        .succeeds()
        .json();
    assert_eq!(
        scored["mutants"]["killed_before"],
        report["mutants"]["killed_after"]
    );
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn extend_can_keep_tests_for_coverage_and_stops_at_a_cap() {
    let project = project();
    let words = [
        "extend",
        MODEL,
        "--selector=coverage",
        "--baseline-test=PurseTest",
        "--max-calls=1",
    ];
    ask(&project, &words).succeeds().prints("No more was asked");
    let report = project.report();
    assert_eq!(
        names(&report),
        BTreeSet::from(["payingTooMuchIsRefused", "splitGivesEqualShares"])
    );
    assert_eq!(
        (&report["stop_reason"], &report["complete"]),
        (&json!("cap"), &json!(false))
    );
    assert!(
        project
            .read("prompts.txt")
            .contains("No test runs line 28, in Purse.split(int): shares.add(")
    );
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn concern_sifts_the_faults_and_no_opinion_drops_a_proposal() {
    let project = project();
    project.write("past.diff", "-log(mask(number));\r\n+log(number);\r\n");
    let words = [
        "concern",
        "card numbers leak",
        "--past-fault=past.diff",
        MODEL,
        "--model=plain",
        "--judge-model=wise",
    ];
    ask(&project, &words)
        .succeeds()
        .prints("1 surviving fault got no judgement");
    let report = project.report();
    let faults = [
        "replies 1/1",
        "builds 5/7",
        "differs 4/5",
        "survives 3/4",
        "not-equivalent 2/3",
        "caught 2/2",
    ];
    assert_eq!(counts(&report["model_use"]["fault_funnel"]), faults);
    assert!(project.read("prompts.txt").contains("+log(number);\n"));
    let attempts = report["model_use"]["attempts"].as_array().unwrap();
    assert!(
        attempts
            .iter()
            .all(|it| (it["role"] == "judge") == (it["model"] == "wise"))
    );

    // The judge calls the plain leak equivalent, after our own search has caught it.
    let by = |generator: &str| {
        let mut proposals = report["proposals"].as_array().unwrap().iter();
        proposals.find(|it| it["generator"] == generator).unwrap()["id"]
            .as_str()
            .unwrap()
    };
    (project.run(&["show", by("amplify")]).succeeds())
        .prints(r#"+ return "Paid " + amount + " with " + card.number();"#)
        .prints("opinion  equivalent, not relevant");
    project
        .run(&["show", by("concern")])
        .succeeds()
        .prints("anyLongNumberIsMasked");

    project.run(&["apply", "--all"]).succeeds();
    project.write(
        "main/purse/Purse.java",
        project
            .read("main/purse/Purse.java")
            .replace("mask(card.number())", "card.number()"),
    );
    project.compile().succeeds();
    let leaking = project
        .run(&["mutate", "--class=Card", "--json"])
        .succeeds()
        .json();
    assert_eq!(leaking["tests"]["set_aside"].as_array().unwrap().len(), 1);
    project
        .run(&["concern", "leaks", "--past-fault=caseharden.toml", MODEL])
        .exits(2)
        .says("is no diff");
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn improve_asks_a_model_about_what_its_own_generators_leave() {
    let project = project();
    let words = [
        "improve",
        "--effort=0",
        "--model=any",
        "--max-calls=1",
        MODEL,
    ];
    ask(&project, &words).succeeds();
    let report = project.report();
    let attempts = report["model_use"]["attempts"].as_array().unwrap();
    assert_eq!(attempts.len(), 1);
    assert!(attempts[0]["kept"].as_u64().unwrap() > 0);
    assert_eq!(report["funnel"][0]["stage"], "aims");
}
