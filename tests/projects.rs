//! Finding the project and the JDK, and projects on a plain classpath.

use std::env::consts::EXE_SUFFIX;
use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::support::{Fixture, Library, Run, caseharden, run};

const FOLDERS: [&str; 4] = ["--classes", "out/main", "--test-classes", "out/test"];

fn ledger() -> Fixture {
    Fixture::new("ledger", &[Library::Junit4])
}

/// Runs `doctor` with the project described by flags alone.
fn doctor_with(project: &Fixture, flags: &[&str]) -> Run {
    project.write("caseharden.toml", "");
    project.run(&[&["doctor"], flags].concat())
}

fn copy_jars(library: Library, into: &Path) {
    fs::create_dir_all(into).unwrap();
    for jar in library.jars() {
        fs::copy(&jar, into.join(jar.file_name().unwrap())).unwrap();
    }
}

#[test]
fn doctor_describes_a_plain_classpath_from_a_folder_inside_it() {
    let project = ledger();
    let flags = ["doctor", "--jvm-arg=-Xss2m", "-Dmode=a b"];
    let doctor = |more: &[&str]| {
        run(caseharden(&project.path("main/bank"))
            .args(flags)
            .args(more))
    };

    doctor(&[])
        .succeeds()
        .prints("none: a plain classpath")
        .prints("JUnit 4 (junit-4.13.2.jar)")
        .prints("mode=a b")
        .prints("Ready.");

    let findings = doctor(&["--json"]).succeeds().json();
    assert_eq!(findings["root"], json!(project.root()));
    let tests = &findings["modules"][0]["tests"];
    assert_eq!(
        tests["classes"],
        json!(["bank.AccountTest", "bank.FeesTest"])
    );
    assert_eq!(tests["jvm_args"], json!(["-ea", "-Xss2m"]));
}

#[test]
fn a_star_stands_for_the_jars_of_a_folder() {
    let project = ledger();
    copy_jars(Library::Junit4, &project.path("my jars é"));
    doctor_with(
        &project,
        &[&FOLDERS[..], &["--classpath", "my jars é/*"]].concat(),
    )
    .succeeds()
    .prints("JUnit 4");
}

#[test]
fn a_classpath_that_cannot_run_the_tests_says_what_it_lacks() {
    let project = ledger();
    doctor_with(&project, &FOLDERS)
        .exits(3)
        .says("holds no JUnit");

    copy_jars(Library::Junit5, &project.path("lib"));
    fs::remove_file(project.path("lib/junit-platform-launcher-1.14.5.jar")).unwrap();
    doctor_with(
        &project,
        &[&FOLDERS[..], &["--classpath", "lib/*"]].concat(),
    )
    .exits(3)
    .says("lacks junit-platform-launcher");
}

#[test]
fn flags_that_do_not_describe_a_project_are_refused_by_name() {
    let project = ledger();
    let with = |more: &[&str]| doctor_with(&project, &[&FOLDERS[..], more].concat());
    with(&["--classpath", "gone.jar"]).exits(2).says("gone.jar");
    with(&["--sources", "gone"]).exits(2).says("--sources");
    with(&["--build-tool", "maven"])
        .exits(2)
        .says("--classes is for a project with no build tool");
    doctor_with(&project, &FOLDERS[..2])
        .exits(2)
        .says("needs --test-classes");
    doctor_with(
        &project,
        &["--classes", "main", "--test-classes", "out/test"],
    )
    .exits(3)
    .says("no class file");
}

#[test]
fn a_source_that_is_newer_than_its_class_is_refused() {
    let project = ledger();
    let class = File::options()
        .write(true)
        .open(project.path("out/main/bank/Fees.class"));
    let earlier = SystemTime::now() - Duration::from_secs(3600);
    class.unwrap().set_modified(earlier).unwrap();
    project
        .run(&["mutate"])
        .exits(3)
        .says("stale")
        .says("Fees.java");
}

#[test]
fn classes_for_a_later_java_than_the_jdk_are_refused() {
    let project = ledger();
    let mut class = fs::read(project.path("out/main/bank/Fees.class")).unwrap();
    class[7] = 143;
    project.write("out/main/bank/Fees.class", class);
    project
        .run(&["doctor"])
        .exits(3)
        .says("compiled for Java 99");
}

#[test]
fn doctor_names_the_lack_of_tests() {
    let project = ledger();
    for test in ["Account", "Fees"] {
        let class = |suffix| project.path(&format!("out/test/bank/{test}{suffix}.class"));
        fs::rename(class("Test"), class("Helper")).unwrap();
    }
    project
        .run(&["doctor"])
        .exits(3)
        .prints("0 classes")
        .says("no tests to start from");
}

#[test]
fn a_folder_with_no_project_is_refused_and_left_empty() {
    let folder = tempfile::tempdir().unwrap();
    let improve = |flags: &[&str]| run(caseharden(folder.path()).arg("improve").args(flags));
    improve(&[]).exits(2).says("no pom.xml").says("--example");
    improve(&["-C", "."]).exits(2).says("no pom.xml");
    improve(&["-C", "gone"]).exits(2).says("gone");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);

    fs::write(folder.path().join("build.gradle.kts"), "").unwrap();
    improve(&["--build-tool", "maven"])
        .exits(2)
        .says("no pom.xml");
}

#[test]
fn a_missing_jdk_and_a_mere_runtime_are_told_apart() {
    let project = Fixture::uncompiled("ledger", &[]);
    project.write(&format!("runtime/bin/java{EXE_SUFFIX}"), "");
    project.write("runtime/release", "JAVA_VERSION=\"17.0.2\"\n");
    let doctor = || {
        let mut command = caseharden(project.root());
        command
            .arg("doctor")
            .env_remove("JAVA_HOME")
            .env("PATH", project.path("main"));
        command
    };

    run(&mut doctor())
        .exits(3)
        .says("no JDK")
        .says("--java-home");
    run(doctor().env("PATH", project.path("runtime/bin")))
        .exits(3)
        .says("without a compiler");
    run(doctor().env("JAVA_HOME", project.path("runtime")))
        .exits(3)
        .says("JAVA_HOME")
        .says("without a compiler");
    run(doctor().args(["--java-home", "main"]))
        .exits(2)
        .says("is not a JDK");
}
