//! `mcp`: gaps, verdicts and edits, as an assistant sees them.

use std::fs::File;

use serde_json::{Value, json};

use crate::support::{Assistant, Fixture, Library};

const HOST: &str = "test/bank/AccountTest.java";
const SUBMITTED: &str = r#"import java.util.Nowhere;
import java.util.Random;

@Test
public void doesNotBuild() {
    Nowhere none = null;
    five().deposit(1);
}

@Test public void fails() { assertEquals("café", 4, five().getBalance()); }
@Test public void byChance() { assertFalse(new Random().nextInt(1000000) == 7); }
@Test public void onlyOnce() { assertEquals(1, ++runs); }
@Test public void assertsNothing() { five().getBalance(); }
@Test public void overlooks() { five().withdraw(5); assertEquals(5, five().getBalance()); }
@Test public void elsewhere() { assertEquals(5, five().getBalance()); }
@Test public void withdrawReducesBalance() { assertEquals(true, five().withdraw(5)); }
@Test public void writes() throws Exception {
    new java.io.File("test/bank/New.java").createNewFile();
}

private static int runs;

private static Account five() {
    return new Account(5);
}
"#;

fn each(list: &Value, field: &str) -> Value {
    let items = list.as_array().unwrap().iter();
    items.map(|it| it[field].clone()).collect()
}

#[track_caller]
fn assert_says(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "no {part:?} in {text}");
}

#[test]
fn an_assistant_pages_through_gaps_and_gets_every_verdict() {
    let project = Fixture::new("ledger", &[Library::Junit4]);
    let before = project.read(HOST);
    let mut assistant = Assistant::start(&project);
    let gap = assistant.gap("Account#withdraw", "amount >= balance");
    assert_eq!(
        (&gap["line"], &gap["test_file"]),
        (&json!(11), &json!(HOST))
    );
    assert_says(&gap["covering_tests"], "AccountTest#withdrawReducesBalance");
    let shown = assistant.call("show_gap", json!({"id": gap["id"], "context_lines": 1}));
    let source = Vec::from_iter(shown["source"].as_str().unwrap().lines());
    assert_eq!(
        source[1..],
        [
            ">   11          if (amount > balance) {",
            "    12              return false;"
        ]
    );

    let first = assistant.call("list_gaps", json!({"limit": 4}));
    let cursor = &first["next_cursor"];
    let rest = assistant.call("list_gaps", json!({ "cursor": cursor }));
    assert_eq!(each(&first["gaps"], "verdict"), json!(vec!["survived"; 4]));
    assert_eq!(each(&rest["gaps"], "verdict"), json!(vec!["uncovered"; 2]));
    assert_eq!(rest["gaps"][0]["test_class"], "bank.FeesTest");
    assert_eq!(
        (&rest["total"], &rest["next_cursor"]),
        (&json!(6), &json!(null))
    );

    let code = SUBMITTED.replace('\n', "\r\n");
    let answer = assistant.submit(json!({"code": code, "gaps": [gap["id"]]}));
    let tests = &answer["tests"];
    let verdicts = json!([
        "does-not-build",
        "fails",
        "flaky",
        "flaky",
        "asserts-nothing",
        "adds-nothing",
        "adds-nothing",
        "catches",
        "fails",
    ]);
    assert_eq!(each(tests, "verdict"), verdicts, "{answer}");
    assert_eq!(tests[0]["errors"][0]["line"], 1);
    assert_says(&tests[1]["failure"], "café expected:<4> but was:<5>");
    assert_says(&tests[2]["reason"], "draws on chance");
    assert_eq!(tests[5]["survivors"][0]["id"], gap["id"]);
    assert_says(&tests[5]["survivors"][0]["why"], "takes effect");
    assert_says(&tests[6]["survivors"][0]["why"], "does not run this code");
    assert_eq!(tests[7]["catches"][0]["id"], gap["id"]);
    assert_eq!(tests[7]["judged_as"], "withdrawReducesBalance2");
    assert_says(&tests[8]["reason"], "creates a file");
    assert_says(&answer["not_checked"], "the project's own build");

    let code = "int helper() {\n  return \"\";\n}\n\n@Test public void a() {\n  missing();\n}";
    let answer = assistant.submit(json!({"code": code, "test_class": HOST}));
    assert_eq!(each(&answer["tests"][0]["errors"], "line"), json!([6, 2]));
    let cut_off = json!({"code": "@Test public void a() {\n  int b = 1", "test_class": HOST});
    assert_eq!(
        assistant.submit(cut_off)["tests"][0]["verdict"],
        "does-not-build"
    );

    let submission = |code: &str, class: &str| json!({"code": code, "test_class": class});
    for (tool, arguments, cause) in [
        (
            "submit_test",
            submission("Here you are!", HOST),
            "0 test methods",
        ),
        (
            "submit_test",
            submission(&"x".repeat(70_000), HOST),
            "70000 bytes",
        ),
        (
            "submit_test",
            submission(code, "AcountTest"),
            "bank.AccountTest",
        ),
        (
            "submit_test",
            submission(code, "main/bank/Fees.java"),
            "not among the test sources",
        ),
        ("submit_test", json!({ "code": code }), "Give test_class"),
        ("show_gap", json!({"id": "nothing"}), "no gap has the id"),
        (
            "list_gaps",
            json!({"class": "Nothing"}),
            "matches no main code",
        ),
        (
            "list_gaps",
            json!({"class": "Fees", "cursor": cursor}),
            "without a cursor",
        ),
        ("list_gaps", json!({"page": 2}), "unknown field `page`"),
    ] {
        assert_says(assistant.refusal(tool, arguments), cause);
    }
    assistant.send("not JSON");
    let huge = json!({"name": "submit_test", "arguments": submission(&"x".repeat(2 << 20), HOST)});
    assert!(assistant.request("tools/call", huge)["error"].is_object());
    assert_eq!(assistant.settled()["status"]["reloads"], 0);

    assistant.leave();
    assert_eq!(project.read(HOST), before);
    assert!(!project.path("test/bank/New.java").exists());
    #[cfg(target_os = "linux")]
    assert!(crate::support::comes_true(|| {
        crate::support::processes_in(project.root()).is_empty()
    }));
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn it_answers_from_a_stored_run_when_cold_and_then_follows_edits() {
    let project = Fixture::new("ledger", &[Library::Junit4]);
    project.run(&["mutate", "--jobs=1"]).succeeds();
    // As another run does while it compiles, so that the server cannot get past loading.
    let turn = File::create(project.path(".caseharden/classes.lock")).unwrap();
    turn.lock().unwrap();
    let mut assistant = Assistant::start(&project);
    let cold = assistant.call("list_gaps", json!({}));
    assert_eq!(
        (&cold["status"]["state"], &cold["total"]),
        (&json!("loading"), &json!(6))
    );
    assert_says(&cold["caveat"], "stored run 1");
    let code = "@Test public void all() { assertEquals(true, new Account(5).withdraw(5)); }";
    let submission = json!({"code": code, "test_class": "AccountTest"});
    assert_eq!(
        assistant.call("submit_test", submission.clone())["judged"],
        false
    );
    turn.unlock().unwrap();
    let answer = assistant.submit(submission.clone());
    assert_eq!(answer["tests"][0]["verdict"], "catches");
    assert!(turn.try_lock().is_ok() && turn.unlock().is_ok());

    let edited = (project.read(HOST)).replace("AccountTest {", &format!("AccountTest {{\n{code}"));
    project.write(HOST, edited);
    let stale = assistant.submit(submission.clone());
    assert_eq!(stale["status"]["reloaded_for"], json!([HOST]));
    assert_says(&stale["status"]["error"], "the classes are stale");
    assert_says(
        &assistant.call("list_gaps", json!({}))["caveat"],
        "from before",
    );

    project.compile().succeeds();
    let answer = assistant.submit(submission);
    assert_eq!(answer["tests"][0]["verdict"], "adds-nothing");
    let suite = assistant.settled()["suite"].take();
    assert_eq!(suite["gaps"], 4);
    assert_ne!(suite["reused"], 0);
    let reloaded = assistant.call("status", json!({"reload": true}));
    assert_eq!(reloaded["status"]["reloads"], 3);
    assistant.leave();
}
