//! The ranking of gaps, and the way to each.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Fixture, Library, run};

fn ranking(map: &Value) -> Vec<(&str, u64)> {
    let gaps = map["gaps"].as_array().unwrap().iter();
    gaps.map(|it| {
        (
            it["node"]["method"].as_str().unwrap(),
            it["unlocks"].as_u64().unwrap(),
        )
    })
    .collect()
}

#[test]
fn gaps_are_ranked_by_what_they_unlock_and_lead_to_the_condition_that_blocks_the_way() {
    let project = Fixture::new("blocked-code", &[Library::Junit4]);
    project.map("").succeeds().prints("no coverage yet");
    for words in [
        "init -q",
        "add main",
        "-c user.name=t -c user.email=t@example.invalid commit -qm start",
    ] {
        run(Command::new("git")
            .current_dir(project.root())
            .args(words.split(' ')))
        .succeeds();
    }
    project.run(&["mutate"]).succeeds();
    let by_mutants = project.map("--json").succeeds().json();
    assert_eq!(
        (&by_mutants["basis"], ranking(&by_mutants)[0].0),
        (&json!("mutants"), "pay")
    );

    project.coverage("run").succeeds();
    let map = project.map("--json").succeeds().json();
    let expected = [
        ("pay", 7),
        ("refund", 5),
        ("grade", 4),
        ("approve", 3),
        ("fee", 2),
        ("audit", 1),
    ];
    assert_eq!(ranking(&map)[..6], expected);
    let (pay, approve, fee) = (&map["gaps"][0], &map["gaps"][3], &map["gaps"][4]);
    assert_eq!(
        (&pay["missed_complexity"], &pay["methods_behind"]),
        (&json!(2), &json!(2))
    );
    // The condition on line 9 is nearer to the call, and half covered too.
    for gap in [pay, approve] {
        let blocker = &gap["blocker"];
        assert_eq!(
            json!([blocker["kind"], blocker["line"], blocker["code"]]),
            json!(["condition", 8, "if (amount > 0) {"])
        );
    }
    let path = approve["path"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["label"], it["line"]]));
    let stages = json!([
        ["Till.pay(int, String)", 13],
        ["Till.refund(int)", 31],
        ["Till.approve(int)", 35]
    ]);
    assert_eq!(Value::from_iter(path), stages);
    assert_eq!(
        (&approve["crap"], &approve["change"]["commits"]),
        (&json!(12.0), &json!(1))
    );
    assert_eq!(
        (&fee["entry_points"]["count"], &fee["node"]["survivors"]),
        (&json!(2), &json!(3))
    );
    assert_eq!(map["gaps"][2]["blocker"]["kind"], "entry");
    (project.map("").succeeds()).prints("blocked by the condition at Till:8  if (amount > 0) {");

    project.configure("critical = ['Till#audit']");
    let critical = project.map("--json").succeeds().json();
    assert_eq!(
        ranking(&critical)[..3],
        [("fee", 2), ("audit", 1), ("pay", 7)]
    );
    project
        .map("--critical Nothing")
        .exits(2)
        .says("--critical Nothing matches no class");

    // Data and mutants for other bytes say nothing about these.
    project.write(
        "main/till/Till.java",
        project
            .read("main/till/Till.java")
            .replace("> 10 ?", "> 20 ?"),
    );
    project.map("").exits(3).says("stale");
    project.compile().succeeds();
    let changed = project.map("--root Till#fee --json").succeeds().json();
    let fee = &changed["nodes"][0];
    project.map("").succeeds().prints("1 of them is stale");
    project
        .coverage("export --exec app.jar")
        .exits(2)
        .says("would be overwritten");
    assert_eq!(
        (&fee["coverage"]["state"], &fee["survivors"]),
        (&json!("stale"), &json!(0))
    );
}
