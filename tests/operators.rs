//! The operators beyond the default set, under `mutate` and under the generators.

use std::process::Command;

use crate::amplify::{amplify, assert_has};
use crate::support::{Fixture, Library};

/// Each mutant of the latest run as its line, its `field` and its verdict.
fn verdicts(fixture: &Fixture, field: &str) -> Vec<String> {
    let report = fixture.report();
    let items = report["mutants"]["items"].as_array().unwrap().iter();
    let mut listed: Vec<_> = items
        .map(|it| {
            format!(
                "{:02} {}: {}",
                it["line"].as_u64().unwrap(),
                it[field].as_str().unwrap(),
                it["verdict"].as_str().unwrap()
            )
        })
        .collect();
    listed.sort();
    listed
}

/// Applies the proposals, and returns the mutants that the suite still misses.
fn missed_after_applying(fixture: &Fixture, operators: &str) -> Vec<String> {
    let claimed = fixture.report()["mutants"]["killed_after"].clone();
    fixture.run(&["apply", "--all"]).succeeds();
    fixture.compile().succeeds();
    fixture
        .run(&["mutate", "--operators", operators])
        .succeeds();
    assert_eq!(fixture.report()["mutants"]["killed_before"], claimed);
    let mut missed = verdicts(fixture, "operator");
    missed.retain(|it| !it.ends_with("killed"));
    missed
}

#[test]
fn replaced_bodies_are_judged_and_then_caught_by_amplify() {
    let fixture = Fixture::new("weak-checks", &[Library::Junit4]);
    fixture
        .run(&["mutate", "--operators", "DESCARTES"])
        .succeeds();
    assert_eq!(
        verdicts(&fixture, "operator"),
        [
            "07 void: survived",
            "11 false: survived",
            "11 true: killed",
            "15 0: survived",
            "15 1: survived",
            "26 \"\": survived",
            "26 \"A\": survived",
            "26 null: survived",
        ]
    );
    let added = amplify(&fixture, &["--operators", "DESCARTES"]);
    assert_has(&added, &["assertTrue(", "postage(", "label("]);
    assert_eq!(missed_after_applying(&fixture, "DESCARTES"), [""; 0]);
}

#[test]
fn amplify_catches_removed_conditions_and_swapped_switches() {
    let fixture = Fixture::new("weak-checks", &[Library::Junit4]);
    let added = amplify(&fixture, &["--operators", "STRONGER"]);
    assert_has(&added, &["\"no address\""]);
    assert_eq!(missed_after_applying(&fixture, "STRONGER"), [""; 0]);
}

#[test]
fn a_real_validator_misses_the_removed_annotations() {
    let fixture = Fixture::new("annotated", &[Library::Junit4, Library::Validator]);
    fixture
        .run(&["amplify", "--operators", "ANNOTATIONS"])
        .succeeds();
    assert_eq!(
        verdicts(&fixture, "description"),
        [
            "10 removed @NotBlank from component guest: killed",
            "11 removed @Max from component beds: survived",
            "12 removed @NotBlank from a type argument of component wishes: killed",
            "14 removed @RolesAllowed from method cancel: killed",
            "15 removed @Transactional from method cancel: survived",
        ]
    );
    assert_has(
        &fixture.report().to_string(),
        &["which amplify does not aim at"],
    );
}

#[test]
fn lombok_gives_no_junk_whether_or_not_it_marks_its_code() {
    let fixture = Fixture::uncompiled("lombok", &[Library::Junit4, Library::Lombok]);
    let javac = |arguments: &[&str]| {
        let mut javac = Command::new("javac");
        javac.args(["-J-XX:TieredStopAtLevel=1", "-g", "-processorpath"]);
        fixture.compile_with(javac.args(Library::Lombok.jars()), arguments);
    };
    for is_marked in [true, false] {
        fixture.write(
            "lombok.config",
            format!("lombok.addLombokGeneratedAnnotation = {is_marked}"),
        );
        javac(&["-d", "out/main", "main/shop/Order.java"]);
        javac(&["-d", "out/test", "test/shop/OrderTest.java"]);
        let class = std::fs::read(fixture.path("out/main/shop/Order.class")).unwrap();
        assert_eq!(
            String::from_utf8_lossy(&class).contains("lombok/Generated"),
            is_marked
        );
        fixture.assert_mutants_are_as_marked("main/shop/Order.java", &[]);
    }
}
