//! What real projects contain, where that needs large libraries, other compilers or other JDKs.

use std::env;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::compilers::{compile_kotlin, compiler};
use crate::support::{Fixture, Library, Run, mutants};

/// One runner, so that each mutant meets what the earlier ones left behind.
const ADDITIONS_IN_ORDER: [&str; 4] = ["--jobs", "1", "--operators", "MATH"];

fn run(fixture: &Fixture, arguments: &[&str]) -> Run {
    let run = fixture.run(&[arguments, &ADDITIONS_IN_ORDER].concat());
    let run = run.succeeds();
    assert_eq!(
        fixture.report()["tests"]["set_aside"],
        Value::Array(Vec::new()),
        "{run}"
    );
    run
}

/// The methods whose mutant the suite does not kill.
fn missed(report: &Value) -> Vec<&str> {
    let missed = mutants(report)
        .iter()
        .filter(|it| it["verdict"] != "killed");
    let mut methods: Vec<&str> = missed.map(|it| it["method"].as_str().unwrap()).collect();
    methods.sort_unstable();
    methods
}

#[test]
fn spring_boot_tests_judge_what_runs_as_the_context_starts_and_are_amplified() {
    let fixture = Fixture::new("spring-boot", &[Library::SpringBoot]);

    run(&fixture, &["amplify"]);

    assert_eq!(
        missed(&fixture.report()),
        ["aFirst", "onlyItsStatus", "rolledBack", "uncheckedAtStart"]
    );
    let patch = fixture.read(".caseharden/latest/tests.patch");
    assert!(patch.contains("+    @Transactional"), "{patch}");
    fixture.run(&["apply", "--all"]).succeeds();
    fixture.compile().succeeds();
    run(&fixture, &["mutate"]);
    assert_eq!(missed(&fixture.report()), ["uncheckedAtStart"]);
}

#[test]
fn kotest_and_spock_judge_mutants_test_by_test_and_are_named_as_not_amplified() {
    let fixture = Fixture::new("other-engines", &[Library::KotestAndSpock]);
    compile_kotlin(&fixture, "out/test", "test/shop/KotestTest.kt");
    let mut groovy = compiler(
        Library::KotestAndSpock,
        "org.codehaus.groovy.tools.FileSystemCompiler",
    );
    fixture.compile_with(
        &mut groovy,
        &["-d", "out/test", "test/shop/SpockTest.groovy"],
    );

    run(&fixture, &["amplify"])
        .says("in Kotlin judge mutants, but are not amplified: shop.KotestTest")
        .says("in Groovy judge mutants, but are not amplified: shop.SpockTest");

    let report = fixture.report();
    assert_eq!(missed(&report), ["unchecked"]);
    for mutant in mutants(&report) {
        let rows = if mutant["method"] == "byTheLastRow" {
            2
        } else {
            1
        };
        assert_eq!(mutant["tests_covering"], rows, "{mutant}");
    }
    assert_eq!(report["score"]["after"], 100.0);
}

#[test]
fn tests_that_use_annotation_processors_are_amplified_on_the_oldest_jdk() {
    amplify_with_processors("CASEHARDEN_OLDEST_JDK");
}

#[test]
fn tests_that_use_annotation_processors_are_amplified_on_the_newest_jdk() {
    amplify_with_processors("CASEHARDEN_NEWEST_JDK");
}

fn amplify_with_processors(variable: &str) {
    let jdk = env::var(variable).unwrap_or_else(|_| {
        panic!("set {variable} to the home of a JDK, as scripts/test-full does")
    });
    let processors = [Library::Lombok.jars(), Library::AutoValue.jars()].concat();
    let libraries = [Library::Junit5, Library::Lombok, Library::AutoValue];
    let fixture = Fixture::uncompiled("processors", &libraries);
    let javac = |arguments: &[&str]| {
        let mut javac = Command::new(Path::new(&jdk).join("bin/javac"));
        javac.args([
            "-J-XX:TieredStopAtLevel=1",
            "-g",
            "-s",
            "out",
            "-processorpath",
        ]);
        fixture.compile_with(javac.arg(env::join_paths(&processors).unwrap()), arguments);
    };
    let compile_tests = || {
        javac(&[
            "-d",
            "out/test",
            "test/shop/ParcelTest.java",
            "test/shop/InsuranceTest.java",
        ]);
    };
    javac(&["-d", "out/main", "main/shop/Parcel.java"]);
    compile_tests();

    let amplified = run(&fixture, &["amplify", "--java-home", &jdk]);

    assert!(!amplified.stderr.contains("not amplified"), "{amplified}");
    assert_eq!(missed(&fixture.report()), ["insurance", "postage"]);
    fixture.run(&["apply", "--all"]).succeeds();
    compile_tests();
    run(&fixture, &["mutate", "--java-home", &jdk]);
    assert_eq!(missed(&fixture.report()), [""; 0]);
}
