//! Projects that Gradle builds, with an old and with the newest version.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{GradleProject, run};

const COMPILING: &str = "Compiling with Gradle";
const TAX: &str = "core/src/main/java/core/Tax.java";

fn jdk(release: &str) -> String {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/jdk");
    let found = run(Command::new("sh").args([script, release]));
    found.succeeds().stdout.trim().to_owned()
}

fn gradle(project: &GradleProject) -> Command {
    let mut gradle = Command::new(project.gradle_home.join("bin/gradle"));
    gradle.current_dir(&project.root).arg("--no-daemon");
    gradle
}

#[test]
fn gradle_7_builds_every_project_and_never_leaves_a_class_stale() {
    let project = GradleProject::new(&["gradle-projects"], "oldest");
    // It runs on no later JDK.
    let java_home = format!("--java-home={}", jdk("17"));
    let with = |words: &[&str]| project.run(&[words, &[&java_home]].concat());
    project.replace("core/build.gradle", "\n", "\r\n");

    with(&["improve"]).succeeds().says("phone").says("Android");
    let report = project.accepted_report();
    let set_aside = report["tests"]["set_aside"].as_array().unwrap();
    let classes: Vec<_> = set_aside.iter().map(|it| &it["class"]).collect();
    assert_eq!(classes, ["core.LedgerJourney"], "{set_aside:#?}");
    let patch = project.read(".caseharden/latest/tests.patch");
    assert!(
        patch.contains("TaxChecks.java") && patch.contains("ParcelTest.java"),
        "{patch}"
    );

    // Only a script names this file, and it goes into a generated source.
    project.replace("core/percent.txt", "20", "25");
    with(&["mutate", "--dry-run", "-v"])
        .succeeds()
        .says("percent.txt")
        .says(COMPILING);
    assert!(
        project
            .read("core/build/generated/rates/Rates.java")
            .contains("25")
    );

    project.replace(TAX, "return 0;", "return nothing;");
    with(&["mutate"])
        .exits(3)
        .says("Tax.java:6: cannot find symbol");
}

#[test]
fn kotlin_sources_and_scripts_a_toolchain_and_a_processor_are_followed() {
    let project = GradleProject::new(&["gradle-kotlin"], "newest");
    let toolchains = format!(
        "--build-arg=-Porg.gradle.java.installations.paths={}",
        jdk("25")
    );

    project.run(&["improve", &toolchains]).succeeds();

    let report = project.accepted_report();
    assert_eq!(
        [&report["tests"]["ran"], &report["tests"]["set_aside"]],
        [&json!(2), &json!([])]
    );
    assert!(
        project
            .read(".caseharden/latest/tests.patch")
            .contains("holds(500)")
    );
}

#[test]
fn new_tests_are_formatted_and_held_to_the_style_checks_but_not_to_a_coverage_bar() {
    let project = GradleProject::new(&["styled-build", "gradle-styled"], "newest");

    project
        .run(&[
            "amplify",
            "--build-tool=gradle",
            "--apply",
            "--comments=all",
        ])
        .succeeds()
        .prints("Discounts are not to be pinned.");

    project.accepted_report();
    assert!(
        project
            .read("src/test/java/shop/PricesTest.java")
            .contains("a second label")
    );
    run(gradle(&project).args(["spotlessCheck", "checkstyleTest"])).succeeds();
}

#[test]
fn a_second_folder_is_built_without_its_tests_and_compared() {
    let project = GradleProject::new(&["gradle-projects"], "newest");
    let other = GradleProject::new(&["gradle-projects"], "newest");
    other.replace(TAX, "< 100", "< 200");
    other.replace(
        "core/src/test/java/core/TaxChecks.java",
        "class TaxChecks",
        "no longer Java",
    );

    let mut compare = project.command_in("");
    run(compare.args(["compare", "--module=core"]).arg(&other.root)).succeeds();

    let report: Value = project.accepted_report();
    assert_eq!(report["comparison"]["changes"], json!(["Tax.on(int)"]));
    assert!(!other.root.join("core/build").exists());
}

/// The wrapper is a real one, and the archive that it is to unpack does not exist.
#[test]
fn the_wrapper_comes_first_and_an_installed_gradle_stands_in_where_it_cannot_download() {
    let project = GradleProject::new(&["gradle-projects"], "newest");
    let nowhere = "--gradle-distribution-url=file:///nowhere/gradle-bin.zip";
    run(gradle(&project).args([":wrapper", nowhere, "--no-validate-url"])).succeeds();
    let load = || {
        let mut command = project.command_in("");
        command.args(["mutate", "--dry-run"]);
        command
    };

    run(load().env("GRADLE_HOME", project.root.join("none")))
        .exits(3)
        .says("gradle-bin.zip")
        .says("Run the wrapper once with the network up");
    run(&mut load())
        .succeeds()
        .says("the wrapper cannot download its Gradle");

    fs::remove_file(project.root.join("gradle/wrapper/gradle-wrapper.jar")).unwrap();
    run(load().env("GRADLE_HOME", project.root.join("none")))
        .exits(3)
        .says("no Gradle in GRADLE_HOME");
}

#[test]
fn a_project_with_no_test_folder_gets_its_first_tests() {
    let project = GradleProject::new(&["gradle-projects"], "newest");
    let tests = project.root.join("post/src/test");
    fs::remove_dir_all(&tests).unwrap();

    project.run(&["generate", "--class=Parcel"]).succeeds();

    let report = project.accepted_report();
    let file = "post/src/test/java/post/ParcelTest.java";
    assert!(report["proposals"][0]["file"] == file && !tests.exists());
}
