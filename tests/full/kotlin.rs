//! Kotlin tests through the gate, with the compiler of each kind of project.
#![cfg(unix)]

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::compilers::compile_kotlin;
use crate::support::{Fixture, GradleProject, Library, caseharden, run, verdicts};

const MODEL: &str = "--model-command=sh replies/ask.sh";
const EXTEND: [&str; 4] = ["extend", MODEL, "--prompt=targets", "--repairs=0"];
const TESTS: &str = "src/test/kotlin/Tills.kt";
const KEPT: [&str; 2] = ["a receipt (in euros), with no cents", "adds up 2"];

#[track_caller]
fn assert_kept(report: &Value, passed_project_build: bool) {
    let proposals = report["proposals"].as_array().unwrap().iter();
    let names = proposals.map(|it| {
        assert_eq!(it["passed_project_build"], passed_project_build, "{it}");
        it["addition"]["name"].as_str().unwrap()
    });
    assert_eq!(BTreeSet::from_iter(names), KEPT.into(), "{report:#}");
}

#[track_caller]
fn assert_both_faults_are_caught(report: &Value) {
    let stages = report["model_use"]["fault_funnel"].as_array().unwrap();
    let passed = Vec::from_iter(stages.iter().map(|it| it["passed"].as_u64().unwrap()));
    assert_eq!(passed, [1, 3, 2, 2, 2, 2], "{stages:#?}");
}

#[test]
fn maven_builds_the_kotlin_tests_that_were_applied_and_check_judges_others() {
    let project = Fixture::uncompiled("kotlin-tests", &[]);
    fs::remove_file(project.path("caseharden.toml")).unwrap();
    let before = format!("\u{feff}{}", project.read(TESTS).replace('\n', "\r\n"));
    project.write(TESTS, &before);

    let style = ["--comments=proof", "--placement=new-class"];
    (project.run(&[&EXTEND[..], &style].concat()).succeeds()).says("--placement is for Java");
    let report = project.report();
    assert_kept(&report, true);
    assert!(report["funnel"].to_string().contains("kotlinc refuses it"));

    project.run(&["apply", "--all"]).succeeds();
    let after = project.read(TESTS);
    let mut lines = after.split_inclusive('\n');
    assert!((before.split_inclusive('\n')).all(|old| lines.any(|new| new == old)));
    assert!(after.contains("Assertions.assertTrue\r\n") && after.contains("  // Catches a fault"));
    assert!(after.contains("    val expected = \"\"\"total\r\n  12\"\"\"\r\n"));
    project.run(&["apply", "--all"]).succeeds();
    assert_eq!(project.read(TESTS), after);

    let mut maven = Command::new("mvn");
    (run(maven.current_dir(project.root()).args(["-B", "test"])).succeeds())
        .prints("Tests run: 4, Failures: 0");

    project.write(TESTS, &before);
    project.commit_as_main();
    let added = "  @Test internal fun hidden() = assertEquals(1, euros(100))\n\
        \n  @Test fun broken() = missing()\n\n  @Nested";
    project.write(TESTS, before.replace("  @Nested", added));
    let check = project.run(&["check", "--since=main", "--json"]);
    let found = verdicts(&check.exits(1).json());
    assert_eq!(
        (&*found["hidden$till"], &*found["broken"]),
        ("catches", "does-not-build")
    );
}

#[test]
fn gradle_gives_its_kotlin_compiler_for_faults_and_for_tests() {
    let project = GradleProject::new(&["kotlin-tests", "gradle-kotlin-tests"], "newest");
    fs::remove_file(project.root.join("pom.xml")).unwrap();

    let concern = ["concern", "too little is paid", MODEL, "--repairs=0"];
    project.run(&concern).succeeds();

    let report = project.accepted_report();
    assert_both_faults_are_caught(&report);
    assert_kept(&report, true);
}

#[test]
fn a_plain_classpath_takes_the_compiler_of_its_standard_library() {
    Library::KotlinCompiler.jars();
    let project = Fixture::uncompiled("kotlin-tests", &[Library::Junit5, Library::Kotlin]);
    fs::remove_file(project.path("pom.xml")).unwrap();
    let main = project.read("src/main/kotlin/shop/Till.kt");
    project.write("main/Till.kt", main.replace("@Open\n", "open "));
    project.write("test/Tills.kt", project.read(TESTS));
    compile_kotlin(&project, "out/main", "main");
    project.write("arguments", "-Xfriend-paths=out/main test");
    compile_kotlin(&project, "out/test", "@arguments");

    project.run(&EXTEND).succeeds();
    assert_kept(&project.report(), false);

    let standard = Library::Kotlin.jars().remove(0);
    let elsewhere = project.path("kotlin-stdlib-0.1.jar");
    fs::copy(&standard, &elsewhere).unwrap();
    let settings = project.read("caseharden.toml");
    let settings = settings.replace(standard.to_str().unwrap(), elsewhere.to_str().unwrap());
    project.write("caseharden.toml", settings);
    run(caseharden(project.root())
        .env_remove("KOTLIN_HOME")
        .args(EXTEND))
    .says("no Kotlin compiler was found")
    .says("kotlin-compiler-embeddable:0.1");
}
