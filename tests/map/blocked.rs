//! Blocked code on the map.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::{Fixture, Library};

#[test]
fn barriers_and_the_lines_behind_them_are_those_that_the_sources_mark() {
    let project = Fixture::new("barriers", &[]);
    let list = project.map("out/main --blocked --json").succeeds().json();
    let all = list["blocked"].as_array().unwrap();
    for class in ["Secrets", "World"] {
        let text = project.read(&format!("main/walls/{class}.java"));
        let marks = (1..).zip(text.lines());
        let marks = marks.filter_map(|(at, it)| Some((at, it.split_once(" // ")?.1.to_owned())));
        let mut found = BTreeMap::new();
        for blocked in all
            .iter()
            .filter(|it| it["class"].as_str().unwrap().contains(class))
        {
            let mock = if blocked["collaborator"].is_null() {
                ""
            } else {
                " mock"
            };
            let mark = format!("{}{mock}", blocked["kind"].as_str().unwrap());
            found.insert(blocked["line"].as_u64().unwrap(), mark);
            let lines = blocked["lines"].as_array().unwrap().iter();
            found.extend(lines.map(|it| (it.as_u64().unwrap(), "behind".to_owned())));
        }
        assert_eq!(found, BTreeMap::from_iter(marks), "in {class}");
    }
    let injected = all
        .iter()
        .find(|it| it["label"] == "World.injected()")
        .unwrap();
    let fields = [
        "call",
        "through",
        "collaborator",
        "is_call",
        "complexity",
        "passed",
    ];
    assert_eq!(
        Value::from_iter(fields.map(|it| injected[it].clone())),
        json!([
            "URL.openStream",
            "World.ask",
            "walls.World$Feed",
            true,
            2,
            null
        ])
    );
    project
        .map("out/main")
        .succeeds()
        .prints("blocked code in 8 places");
    project
        .map("out/main --blocked --root World")
        .exits(2)
        .says("--blocked gives a list");
}

#[test]
fn a_gap_says_that_its_code_is_blocked() {
    let project = Fixture::new("behind-barriers", &[Library::Junit4]);
    project.coverage("run").succeeds();
    let map = project.map("--json").succeeds().json();
    let gaps = map["gaps"].as_array().unwrap();
    let gap = |method: &str| {
        gaps.iter()
            .find(|it| it["node"]["method"] == method)
            .unwrap()
    };
    let (blocker, blocked) = (&gap("price")["blocker"], &gap("price")["blocked"]);
    assert_eq!(
        json!([
            blocker["kind"],
            blocker["line"],
            blocked["kind"],
            blocked["lines"],
            blocked["passed"]
        ]),
        json!(["blocked", 16, "digest", [18, 19, 21], false])
    );
    assert_eq!(gap("advice")["blocked"]["kind"], "network");
    assert_eq!(gap("on")["blocked"]["collaborator"], "depot.Rates");
    assert_eq!(gap("percent")["blocked"], Value::Null);
    for words in ["", "--blocked"] {
        (project.map(words).succeeds())
            .prints("blocked by the digest condition at Vouchers:16  if (sha256(code)")
            .prints(
                "MessageDigest.digest through Vouchers.sha256; behind it lines 18-21, complexity 2",
            )
            .prints("a test can mock the Rates");
    }
}
