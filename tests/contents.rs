//! What tests and their code do in real projects: they use the console, run in parallel, mock
//! static methods, and sometimes do not run at all.

use std::collections::BTreeMap;

use crate::amplify::{amplify, assert_claims_hold_in, assert_has, assert_lacks};
use crate::engine::{Verdicts, set_aside};
use crate::support::{Fixture, Library, mutants};

/// One runner, so that each mutant meets what the earlier ones left behind.
const ADDITIONS_IN_ORDER: [&str; 4] = ["--jobs", "1", "--operators", "MATH"];

fn mutate(fixture: &Fixture) {
    (fixture.run(&[&["mutate"], &ADDITIONS_IN_ORDER[..]].concat())).succeeds();
    assert_eq!(set_aside(fixture), BTreeMap::new());
}

#[test]
fn tests_may_print_read_and_replace_the_console_but_a_new_one_reads_none() {
    let fixture = Fixture::new("console", &[Library::Junit5]);

    let added = amplify(&fixture, &ADDITIONS_IN_ORDER);

    assert_eq!(set_aside(&fixture), BTreeMap::new());
    Verdicts::of(&fixture).expect(&[
        ("printed", "prints"),
        ("read", "reads"),
        ("amidNoise", "floodsAndCloses"),
        ("printedAndUnchecked", "survived"),
        ("withoutInput", "survived"),
    ]);
    assert_has(
        &added,
        &["Prompt.printedAndUnchecked(", "output.toString()"],
    );
    assert_lacks(&added, &["withoutInput("]);
    assert_claims_hold_in(&fixture, &ADDITIONS_IN_ORDER);
}

#[test]
fn junits_parallel_mode_does_not_mix_up_what_tests_reach() {
    let fixture = Fixture::new("junit-parallel", &[Library::Junit5]);

    mutate(&fixture);

    Verdicts::of(&fixture).expect(&[
        ("first", "checksFirst"),
        ("second", "checksSecond"),
        ("unchecked", "survived"),
    ]);
    for mutant in mutants(&fixture.report()) {
        assert_eq!(mutant["tests_covering"], 1, "{mutant}");
    }
}

#[test]
fn no_mutant_survives_because_a_closed_loader_or_an_earlier_mutant_kept_its_test_from_running() {
    let fixture = Fixture::new("tests-that-vanish", &[Library::Junit5]);

    mutate(&fixture);

    Verdicts::of(&fixture).expect(&[
        ("aJams", "survived"),
        ("bAfterTheJam", "runsUnlessJammed"),
        ("cClosesItsLoaders", "closes"),
        ("dAfterTheClosing", "stillRuns"),
        // Here the mutant itself has the test skipped, which leaves a build green.
        ("eOnlyAssumed", "survived"),
    ]);
}

#[test]
fn static_and_inline_mocks_change_no_verdict_and_carry_over_to_new_tests() {
    let fixture = Fixture::new("static-mocks", &[Library::Junit5, Library::Mockito]);

    let added = amplify(&fixture, &ADDITIONS_IN_ORDER);

    assert_eq!(set_aside(&fixture), BTreeMap::new());
    Verdicts::of(&fixture).expect(&[
        ("aLeavesAMockOpen", "closesItsMockOnlyIfItPasses"),
        ("bAfterTheOpenMock", "mocksTheRate"),
        ("ofAFinalClass", "mocksAFinalClass"),
        ("fixed", "runsTheRealCodeOfAMockedClass"),
        ("unchecked", "survived"),
    ]);
    assert_has(&added, &["try (MockedStatic<Rates> ", ".unchecked("]);
    assert_claims_hold_in(&fixture, &ADDITIONS_IN_ORDER);
}
