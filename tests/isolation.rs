//! What a warm JVM must not change: mutants that stall, that leave state, or that have no switch.

use crate::engine::Verdicts;
use crate::support::{Fixture, Library};

#[test]
fn a_mutant_that_stalls_times_out_and_one_that_is_only_slower_does_not() {
    let fixture = Fixture::new("stalling-mutants", &[Library::Junit4]);

    let operators = "MATH,NEGATE_CONDITIONALS";
    (fixture.run(&["mutate", "--operators", operators])).succeeds();

    let verdicts = Verdicts::of(&fixture);
    verdicts.expect(&[
        ("inALibrary", "timed_out"),
        ("everLonger", "timed_out"),
        ("slower", "survived"),
    ]);
    assert_eq!(
        verdicts.fate("deadlock", "NEGATE_CONDITIONALS"),
        "timed_out"
    );
}

#[test]
fn state_that_a_mutant_leaves_counts_for_it_and_for_no_other() {
    let fixture = Fixture::new("hidden-by-another", &[Library::Junit4]);

    (fixture.run(&["mutate", "--jobs", "1", "--operators", "MATH"])).succeeds();

    Verdicts::of(&fixture).expect(&[
        ("aLeavesAFloor", "survived"),
        ("bHiddenByTheFloor", "staysAtTheFloor"),
        ("cLeavesOneOpen", "secondFindsNoneOpen"),
        ("dLeavesAProperty", "secondFindsNoneOpen"),
        ("onlyThroughASuite", "steps"),
    ]);
    let report = fixture.report();
    let mutants = report["mutants"]["items"].as_array().unwrap().iter();
    let of_index: Vec<_> = mutants
        .filter(|it| it["class"] == "shop.Index")
        .map(|it| &it["verdict"])
        .collect();
    assert_eq!(of_index, ["killed"; 6]);
}

#[test]
fn keeping_a_slow_set_up_changes_no_verdict() {
    let fixture = Fixture::new("slow-set-up", &[Library::Junit4]);

    (fixture.run(&["mutate", "--jobs", "1", "--operators", "MATH"])).succeeds();

    Verdicts::of(&fixture).expect(&[
        ("aChecked", "steps"),
        ("bInSetUp", "steps"),
        ("cSeenByTearDown", "steps"),
        ("dUnchecked", "survived"),
        ("eInASuite", "checks"),
        ("fOncePerInstance", "survived"),
        ("gOncePerInstance", "survived"),
        ("hBusy", "survived"),
    ]);
}

#[test]
fn a_method_too_large_for_switches_still_gets_true_verdicts() {
    let fixture = Fixture::uncompiled("changing-project", &[Library::Junit4]);
    // Each of these statements takes 4 bytes, and holds no mutant.
    let filler = "filler = 1000;\n".repeat(16_375);
    let large = format!(
        "package shop; public class Large {{ public static int count(int n) {{ int filler;\n\
         {filler} int unseen = n * 2;\n long left = n;\n while (left > 0) left = left - 1;\n\
         return n + 1; }} }}"
    );
    fixture.write("main/shop/Large.java", large);
    fixture.write(
        "test/shop/LargeTest.java",
        "package shop; public class LargeTest { @org.junit.Test public void counts() {\
         org.junit.Assert.assertEquals(4, Large.count(3)); } }",
    );
    fixture.compile().succeeds();

    (fixture.run(&["mutate", "-v", "--class", "Large", "--operators", "MATH"]))
        .succeeds()
        .says("shop.Large.count gets no switches");

    let report = fixture.report();
    let mutants = report["mutants"]["items"].as_array().unwrap();
    let verdicts: Vec<_> = mutants.iter().map(|it| &it["verdict"]).collect();
    assert_eq!(verdicts, ["survived", "timed_out", "killed"]);
}
