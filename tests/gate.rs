//! What the gate refuses, and what a bad candidate costs.

use std::fs;

use serde_json::Value;

use crate::amplify::{amplify, assert_claims_hold, assert_has, assert_lacks};
use crate::support::{Fixture, Library, caseharden, copy_folder, run};

pub fn dropped(report: &Value, stage: &str) -> Vec<String> {
    let all = report["dropped"].as_array().unwrap().iter();
    let at_stage = all.filter(|it| it["stage"] == stage);
    at_stage
        .map(|it| {
            format!(
                "{}: {}",
                it["name"].as_str().unwrap(),
                it["reason"].as_str().unwrap()
            )
        })
        .collect()
}

#[test]
fn an_input_that_loops_exits_or_exhausts_costs_only_itself() {
    let fixture = Fixture::new("hazardous-inputs", &[Library::Junit4]);
    let added = amplify(&fixture, &["--effort", "1500"]);
    assert_has(&added, &["assertEquals(555, new Engine().run(55));"]);
    assert_lacks(&added, &["run(11)", "run(22)", "run(33)", "run(44)"]);
}

#[test]
fn a_test_that_breaks_another_or_follows_identity_hashes_is_refused() {
    let fixture = Fixture::new("leftover-state", &[Library::Junit4]);
    let added = amplify(&fixture, &[]);
    assert_has(&added, &["assertEquals(8, Settings.twice(4));"]);
    assert_lacks(&added, &["configure(true", "stripe"]);
    let dropped = dropped(&fixture.report(), "stable").join("\n");
    assert_has(
        &dropped,
        &["breaks another test: DefaultsTest.startsLenient"],
    );
    assert_claims_hold(&fixture);
}

#[test]
fn the_example_gets_tests_that_its_own_build_accepts() {
    let folder = tempfile::tempdir().unwrap();
    let example = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("example");
    copy_folder(&example, folder.path());
    // A method that gives another result under Surefire, which only the project's build can find out.
    let class = "package shop;\n\npublic class Origin {\n    public int code() {\n        \
                 return System.getProperty(\"surefire.test.class.path\", \"\").isEmpty() ? 7 : 8;\n    }\n}\n";
    let test = "package shop;\n\nimport org.junit.jupiter.api.Test;\n\nclass OriginTest {\n    @Test\n    \
                void runs() {\n        new Origin().code();\n    }\n}\n";
    fs::write(folder.path().join("src/main/java/shop/Origin.java"), class).unwrap();
    fs::write(
        folder.path().join("src/test/java/shop/OriginTest.java"),
        test,
    )
    .unwrap();

    let report = run(caseharden(folder.path()).args(["improve", "--apply", "--json"]))
        .succeeds()
        .json();
    crate::reports::assert_fits_the_schema(&report);
    assert_has(
        &dropped(&report, "project-build").join("\n"),
        &["codeReturns7: it fails in the project's build"],
    );
    let written =
        fs::read_to_string(folder.path().join("src/test/java/shop/AccountTest.java")).unwrap();
    assert_has(
        &written,
        &[
            "void withdrawWithAmountEqualToBalance",
            "account.deposit(0)",
        ],
    );
    assert_eq!(
        fs::read_to_string(folder.path().join("src/test/java/shop/OriginTest.java")).unwrap(),
        test
    );
    run(std::process::Command::new("mvn")
        .args(["-B", "-q", "test"])
        .current_dir(folder.path()))
    .succeeds();
}

#[test]
fn an_excluded_test_does_not_run_in_the_projects_build() {
    let folder = tempfile::tempdir().unwrap();
    copy_folder(
        &std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("example"),
        folder.path(),
    );
    let file = folder.path().join("src/test/java/shop/ShippingTest.java");
    let test =
        "    @Test\n    void excluded() {\n        Runtime.getRuntime().halt(9);\n    }\n}\n";
    fs::write(
        &file,
        fs::read_to_string(&file)
            .unwrap()
            .replace("\n}\n", &format!("\n\n{test}")),
    )
    .unwrap();

    let flags = [
        "amplify",
        "--json",
        "--class",
        "Shipping",
        "--exclude-test",
        "ShippingTest#excluded",
    ];
    let report = run(caseharden(folder.path()).args(flags)).succeeds().json();
    let proposals = report["proposals"].as_array().unwrap();
    assert!(
        !proposals.is_empty()
            && proposals
                .iter()
                .all(|it| it["passed_project_build"] == true),
        "{report}"
    );
}

#[cfg(unix)]
#[test]
fn what_was_found_outlives_an_interrupt() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    let fixture = Fixture::new("literals", &[Library::Junit4]);
    let mut command = caseharden(fixture.root());
    let mut child = command
        .args(["amplify", "-v"])
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap())
        .lines()
        .map(Result::unwrap);
    assert!(lines.any(|line| line.starts_with("found ")));
    run(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())])).succeeds();
    lines.for_each(drop);

    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(fixture.report()["stop_reason"], "interrupted");
    assert_has(
        &fixture.read(".caseharden/latest/tests.patch"),
        &["Rules.discount(73500L)"],
    );
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn a_suite_too_slow_to_judge_one_class_in_time_still_gets_a_proposal() {
    let fixture = Fixture::empty("slow", &[Library::Junit5]);
    let lines = |line: fn(usize) -> String| (0..100).map(line).collect::<String>();
    let methods = lines(|it| format!("    static int plus{it}(int to) {{ return to + 7; }}\n"));
    let calls = lines(|it| format!("        Sums.plus{it}(1);\n"));
    fixture.write("main/Sums.java", format!("class Sums {{\n{methods}}}\n"));
    let test = format!(
        "class SumsTest {{\n    @org.junit.jupiter.api.Test\n    void waits() throws Exception {{\n{calls}        Thread.sleep(2000);\n    }}\n}}\n"
    );
    fixture.write("test/SumsTest.java", test);
    fixture.compile().succeeds();

    let flags = ["amplify", "--time=90s", "--jobs=1", "--effort=0"];
    fixture.run(&flags).succeeds();

    let report = fixture.report();
    assert_eq!(report["stop_reason"], "time");
    assert!(fixture.patch().contains("assertEquals(8, "), "{report:#}");
}
