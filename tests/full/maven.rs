//! Maven builds that take several runs of Maven to follow. As a rule, the right outcome is a patch
//! that the project's own build accepts.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Fixture, mutants, run};

fn maven_project(situation: &str) -> Fixture {
    let project = Fixture::uncompiled(situation, &[]);
    std::fs::remove_file(project.path("caseharden.toml")).unwrap();
    project
}

/// The files that get a proposal, each of which the closing build has passed.
#[track_caller]
fn improved_files(report: &Value) -> BTreeSet<&str> {
    assert_eq!(report["complete"], true, "{report}");
    assert_eq!(report["skipped_modules"], json!([]));
    let proposals = report["proposals"].as_array().unwrap();
    for proposal in proposals {
        assert_eq!(proposal["passed_project_build"], true, "{proposal}");
    }
    proposals
        .iter()
        .flat_map(|it| it["file"].as_str())
        .collect()
}

fn mutated_files(report: &Value) -> BTreeSet<&str> {
    mutants(report)
        .iter()
        .flat_map(|it| it["file"].as_str())
        .collect()
}

#[test]
fn a_reactor_whose_code_is_tested_from_other_modules_builds_with_the_patch() {
    let project = maven_project("tests-in-other-modules");
    let report = project
        .run(&["improve", "--apply", "--json"])
        .succeeds()
        .json();
    assert_eq!(
        improved_files(&report),
        BTreeSet::from([
            "checks/src/test/java/checks/WeightsTest.java",
            "rates/src/test/java/rates/RateTest.java"
        ])
    );

    let maven = if cfg!(windows) { "mvn.cmd" } else { "mvn" };
    run(Command::new(maven)
        .current_dir(project.root())
        .args(["-B", "-q", "test"]))
    .succeeds();
}

#[test]
fn custom_folders_generated_sources_a_named_module_and_later_releases_all_get_tests() {
    let project = maven_project("maven-layouts");
    let report = project.run(&["improve", "--json"]).succeeds().json();

    assert_eq!(report["tests"]["set_aside"], json!([]));
    assert_eq!(report["tests"]["ran"], 9);
    assert_eq!(
        improved_files(&report),
        BTreeSet::from([
            "folders/checks/folders/ShelfTest.java",
            "generated/src/test/java/generated/CrateTest.java",
            "named/src/test/java/named/VanTest.java",
            "releases/src/test/java/releases/BinTest.java",
        ])
    );
    let mutated = mutated_files(&report);
    assert!(mutated.contains("releases/src/main/java/releases/Bin.java"));
    assert!(
        !mutated.iter().any(|it| it.contains("target/")),
        "{mutated:?}"
    );

    let list = |flag| project.run(&["mutate", "--list", flag]).succeeds();
    list("--class=Limits").prints("Limits");
    let flags = [
        "mutate",
        "--json",
        "--module=releases",
        "--build-arg=-Plater-release",
    ];
    let later = project.run(&flags).succeeds().json();
    assert_eq!(
        mutated_files(&later),
        BTreeSet::from(["releases/src/main/java17/releases/Bin.java"])
    );

    // With no test to look like, a new class takes its header from its subject, unless that is generated.
    fs::remove_dir_all(project.path("generated/src/test")).unwrap();
    fs::remove_dir_all(project.path("generated/target")).unwrap();
    project
        .run(&["generate", "--class=Limits", "--no-build-check"])
        .succeeds();
    let patch = project.patch();
    assert!(
        patch.contains("Limits.room()") && !patch.contains("Do not edit"),
        "{patch}"
    );
}

#[test]
fn each_module_is_tested_on_the_jdk_that_its_build_chooses() {
    let jdk = std::env::var("CASEHARDEN_NEWEST_JDK")
        .expect("name the newest JDK in CASEHARDEN_NEWEST_JDK, as scripts/test-full does");
    let project = maven_project("maven-toolchains");
    project.write(
        "toolchains.xml",
        format!(
            "<toolchains><toolchain><type>jdk</type><provides><vendor>chosen</vendor></provides>\
             <configuration><jdkHome>{jdk}</jdkHome></configuration></toolchain></toolchains>"
        ),
    );
    let home = format!("--build-arg=-Dchosen.home={jdk}");
    let build = [
        "--json",
        "--build-arg=--toolchains=toolchains.xml",
        "--build-arg=-Dchosen.release=25",
        &home,
    ];
    let command = |words: &[&str]| project.run(&[words, &build].concat()).succeeds().json();

    // One test of each module fails on any other JDK.
    assert_eq!(command(&["mutate"])["tests"]["ran"], 9);
    let report = command(&["improve", "--module=plugin"]);
    assert_eq!(
        improved_files(&report),
        BTreeSet::from(["plugin/src/test/java/plugin/BoxTest.java"])
    );
}

#[test]
fn a_sibling_is_packaged_where_its_class_folder_will_not_do_and_no_test_runs_meanwhile() {
    let project = maven_project("maven-packaged-sibling");
    let improve = project
        .run(&["improve", "--json"])
        .succeeds()
        .says("Packaging");
    assert_eq!(
        improved_files(&improve.json()),
        BTreeSet::from(["depot/src/test/java/depot/DepotTest.java"])
    );
    assert!(!project.path("depot/target/surefire-reports").exists());

    project.write("depot/target/leftover", "");
    let mutate = project.run(&["mutate", "--build-goal=clean", "--build-goal=package"]);
    assert!(!mutate.succeeds().stderr.contains("Packaging"));
    assert!(!project.path("depot/target/leftover").exists());
    assert!(!project.path("depot/target/surefire-reports").exists());
}

#[test]
fn the_closing_build_packages_a_sibling_whose_jar_the_project_had_already() {
    let project = maven_project("maven-automatic-module");
    let mut maven = Command::new(if cfg!(windows) { "mvn.cmd" } else { "mvn" });
    run(maven.args(["-B", "package"]).current_dir(project.root())).succeeds();

    let improve = project.run(&["improve", "--json"]).succeeds();

    assert_eq!(
        improved_files(&improve.json()),
        BTreeSet::from(["depot/src/test/java/depot/DepotTest.java"])
    );
}

#[test]
fn doctor_holds_our_tests_against_the_builds_and_spares_those_that_are_set_aside() {
    let project = maven_project("maven-other-tests");
    let outside = project.root().with_file_name("outside.txt");
    let place = format!("--build-arg=-Doutside={}", outside.display());
    let doctor = |flags: &[&str]| {
        project
            .run(&[&["doctor", &place], flags].concat())
            .succeeds()
    };

    doctor(&[])
        .prints("odd.OutsideTest#writesBesideTheProject")
        .prints("--allow write:")
        .prints("the build does not run these tests:\n    odd.ShelfTest#isLeftOutByTheBuild")
        .prints("1 class not compared");
    assert!(!outside.exists());

    let findings = doctor(&["--run-set-aside", "--json"]).json();
    assert_eq!(
        findings["modules"][0]["build"]["passing_only_in_the_build"],
        json!(["odd.OutsideTest#writesBesideTheProject"])
    );
    assert!(outside.exists());
}

#[test]
fn a_module_with_no_test_folder_gets_its_first_tests() {
    let project = maven_project("maven-automatic-module");
    std::fs::remove_dir_all(project.path("depot/src/test")).unwrap();
    let words = ["improve", "--json"];
    let report = project.run(&words).succeeds().json();
    assert_eq!(
        improved_files(&report),
        BTreeSet::from(["depot/src/test/java/depot/DepotTest.java"])
    );
    assert!(!project.path("depot/src/test").exists());
}
