//! `mcp` under the protocol's own TypeScript client, and on Maven modules that are being edited.

use std::fs;
use std::process::Command;

use serde_json::json;

use crate::support::{Assistant, Fixture, Library, run};

#[test]
fn the_official_client_pages_through_gaps_and_gets_verdicts() {
    let project = Fixture::new("ledger", &[Library::Junit4]);
    let code = "@Test public void all() { assertEquals(true, new Account(5).withdraw(5)); }\n\
                @Test public void broken() { nothing(); }";
    project.write("submitted.txt", code);
    let client = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/mcp-client");
    let seen = run(Command::new(client)
        .current_dir(project.root())
        .env("XDG_CONFIG_HOME", project.path("user"))
        .args(["AccountTest", "submitted.txt"])
        .args([env!("CARGO_BIN_EXE_caseharden"), "mcp", "--verbose"]));
    let seen = seen.succeeds().json();
    let tools = json!(["list_gaps", "show_gap", "submit_test", "status"]);
    assert_eq!((&seen["tools"], &seen["gaps"]), (&tools, &json!(6)));
    assert_eq!(seen["worst"]["after"], "if (amount >= balance) {");
    assert_eq!(seen["verdicts"], json!(vec!["catches,does-not-build"; 10]));
    assert_eq!(seen["protocolErrors"], json!([]));
}

#[test]
fn modules_take_turns_and_edits_are_compiled_by_whoever_comes_first() {
    let project = Fixture::uncompiled("tests-in-other-modules", &[]);
    fs::remove_file(project.path("caseharden.toml")).unwrap();
    let mut assistant = Assistant::start(&project);
    let heavy = assistant.gap("Weights", "grams >= 2000");
    assert_eq!(heavy["test_class"], "checks.WeightsTest");
    let bulk = assistant.gap("Rate", "pieces > 10");

    let at_limit = "@Test public void atLimit() { assertFalse(Weights.isHeavy(2000)); }";
    let ten = "@Test public void ten() { assertEquals(3, new Rate(4).bulk(10)); }";
    for (gap, code, module) in [(&heavy, at_limit, "checks"), (&bulk, ten, "rates")] {
        let answer = assistant.submit(json!({"code": code, "gaps": [gap["id"]]}));
        assert_eq!(
            answer["tests"][0]["catches"][0]["id"], gap["id"],
            "{answer}"
        );
        assert_eq!(answer["status"]["warm_module"], module);
    }

    let file = "rates/src/test/java/rates/RateTest.java";
    let before = project.read(file);
    let with = |code| before.replace("RateTest {", &format!("RateTest {{\n{code}"));
    project.write(file, with("int broken = \"\";"));
    let status = assistant.settled()["status"].take();
    let error = status["error"].as_str().unwrap();
    assert!(error.contains("RateTest.java:8"), "{status}");

    project.write(file, with(""));
    assert_eq!(assistant.settled()["status"]["state"], "ready");
    // This run has to compile, and would wait for ever if the idle server kept its turn.
    project.write(file, with(ten));
    project.run(&["mutate", "--list"]).succeeds();
    let status = assistant.settled()["status"].take();
    assert_eq!(status["reloaded_for"][0], file);
    let refusal = assistant.refusal("show_gap", json!({"id": bulk["id"]}));
    assert!(refusal.contains("the suite catches it"), "{refusal}");
    assistant.leave();
}
