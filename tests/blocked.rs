//! What `generate` offers for blocked code.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Fixture, Library, Run, run};

fn git_apply(project: &Fixture, words: &[&str]) -> Run {
    run(Command::new("git")
        .current_dir(project.root())
        .arg("apply")
        .args(words))
}

fn entry<'a>(report: &'a Value, class: &str) -> &'a Value {
    let mut entries = report["blocked"].as_array().unwrap().iter();
    let found = entries.find(|it| it["class"] == format!("depot.{class}"));
    found.unwrap_or_else(|| panic!("no {class} in {}", report["blocked"]))
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn code_behind_a_digest_or_a_download_gets_tests_in_a_patch_that_is_never_applied() {
    let project = Fixture::new("behind-barriers", &[Library::Junit4, Library::Mockito]);
    let sources = ["main/depot/Vouchers.java", "main/depot/Stock.java"];
    let before = sources.map(|it| project.read(it));
    let arguments = [
        "generate",
        "--jobs=1",
        "--max-proposals=all",
        "--out=files",
        "--apply",
    ];
    let run_of_ours = project.run(&arguments).succeeds();
    run_of_ours
        .prints("Vouchers:16 (digest) has ")
        .prints("refactoring.patch  changes main code");
    assert_eq!(sources.map(|it| project.read(it)), before);

    let report = project.report();
    let mut hosts = Vec::new();
    for (class, kind, method) in [
        ("Vouchers", "digest", "priceAfterCheck"),
        ("Stock", "network", "adviceAfterResponse"),
    ] {
        let entry = entry(&report, class);
        assert_eq!(
            json!([entry["kind"], entry["fate"], entry["extracted_method"]]),
            json!([kind, "extracted", method]),
            "{entry}"
        );
        let tests = entry["tests"].as_array().unwrap();
        let kills = tests.iter().flat_map(|it| it["kills"].as_array().unwrap());
        assert!(kills.count() >= 4, "{entry}");
        hosts.push(tests[0]["host"].as_str().unwrap());
        assert!(!report["proposals"].to_string().contains(method));
    }
    assert!(!report["suspects"].to_string().contains("UnknownHost"));
    let mocked = entry(&report, "Tax");
    assert_eq!(
        json!([mocked["collaborator"], mocked["fate"]]),
        json!(["depot.Rates", "passed_by_search"])
    );
    let patch = project.read("files/refactoring.patch");
    assert_eq!(patch, project.read(".caseharden/latest/refactoring.patch"));
    assert!(patch.starts_with("THIS PATCH CHANGES MAIN CODE") && !patch.contains("Tax"));

    // After the proposals, which `--apply` has written, and then without them.
    git_apply(&project, &["--check", "files/refactoring.patch"]).succeeds();
    git_apply(&project, &["--reverse", "files/tests.patch"]).succeeds();
    git_apply(&project, &["files/refactoring.patch"]).succeeds();
    project.compile().succeeds();
    assert!(
        project
            .read(sources[0])
            .contains("price = priceAfterCheck(amount, price);")
    );
    // The new tests call only the extracted methods, and so try no download.
    run(Command::new("java")
        .arg("-cp")
        .arg(std::env::join_paths(project.classpath()).unwrap())
        .args(["org.junit.runner.JUnitCore", "depot.VouchersTest"])
        .args(hosts))
    .succeeds()
    .prints("OK (");
}
