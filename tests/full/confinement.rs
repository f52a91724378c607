//! The guard on the oldest and the newest JDK, and tests set aside in a project that Maven builds.
#![cfg(unix)]

#[path = "../confinement/outside.rs"]
mod outside;
#[path = "../confinement/ways.rs"]
mod ways;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{caseharden, copy_folder, mutants, run};

fn check_the_guard_on(variable: &str) {
    let jdk = std::env::var_os(variable).map(PathBuf::from);
    let jdk =
        jdk.unwrap_or_else(|| panic!("{variable} must name a JDK; scripts/test-full sets it"));

    ways::check_that_the_guard_alone_closes_every_way(&ways::fixture(Some(&jdk)), Some(&jdk));
}

#[test]
fn the_guard_closes_every_way_on_the_oldest_jdk() {
    check_the_guard_on("CASEHARDEN_OLDEST_JDK");
}

#[test]
fn the_guard_closes_every_way_on_the_newest_jdk() {
    check_the_guard_on("CASEHARDEN_NEWEST_JDK");
}

fn verdicts(report: &Value) -> [&Value; 3] {
    ["exported", "integrated", "forgotten"].map(|method| {
        let mut mutants = mutants(report).iter();
        &mutants.find(|it| it["method"] == method).unwrap()["verdict"]
    })
}

#[test]
fn no_build_runs_a_test_that_is_set_aside_and_its_allowance_admits_it() {
    let (project, outside) = (tempfile::tempdir().unwrap(), outside::Outside::new());
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    copy_folder(&fixtures.join("tests-set-aside"), project.path());
    let report_of = |command: &str, flags: &[String]| {
        run(caseharden(project.path())
            .args([command, "--json"])
            .arg(format!(
                "--build-arg=-Doutside={}",
                outside.folder.display()
            ))
            .args(flags))
        .succeeds()
        .json()
    };

    let report = report_of("improve", &[]);

    assert_eq!(report["proposals"][0]["passed_project_build"], true);
    assert!(!outside.folder.join("export").exists());
    assert_eq!(verdicts(&report), ["unjudged", "unjudged", "uncovered"]);
    let set_aside = report["tests"]["set_aside"].as_array().unwrap().iter();
    let wishes = set_aside.map(|it| format!("--allow={}", it["allow"][0].as_str().unwrap()));

    let report = report_of("mutate", &wishes.collect::<Vec<_>>());

    assert_eq!(report["tests"]["set_aside"], json!([]));
    assert_eq!(verdicts(&report), ["killed", "killed", "uncovered"]);
    assert!(outside.folder.join("export").exists());
}
