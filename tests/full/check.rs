//! `check` on Kotlin tests.

use crate::compilers::compile_kotlin;
use crate::support::{Fixture, Library, checked_test, lost_kills, verdicts};

#[test]
fn good_and_bad_kotlin_tests_get_their_verdicts_and_lost_kills_are_named() {
    let project = Fixture::uncompiled("judged-kotlin-tests", &[Library::KotestAndSpock]);
    compile_kotlin(&project, "out/main", "main");
    compile_kotlin(&project, "out/test", "test");
    project.commit_as_main();
    project.make_the_change("test");

    let report = project
        .run(&["check", "--since=main", "--json"])
        .exits(1)
        .json();
    assert_eq!(
        verdicts(&report),
        project.marked_verdicts(),
        "{:#}",
        report["check"]
    );
    let broken = checked_test(&report, "calls what is not there");
    assert!(
        broken["reason"].as_str().unwrap().contains("thrice"),
        "{broken}"
    );
    assert_eq!(
        lost_kills(&report),
        ["shop.TillTest#taxes: fun tax(amount: Int): Int = amount / 5 // one / becomes *"]
    );
}
