//! Each amplifier and distributor at work.

use crate::amplify::{amplify, assert_claims_hold_in, assert_has, assert_lacks};
use crate::support::{Fixture, Library};

fn yard() -> Fixture {
    Fixture::new("amplifiers", &[Library::Junit5])
}

/// Each amplifier alone writes its own fragment, and none of the others'.
fn assert_each_alone(class: &str, fragments: &[(&str, &str)]) {
    let fixture = yard();
    for (amplifier, fragment) in fragments {
        let added = amplify(&fixture, &["--class", class, "--amplifier", amplifier]);
        assert_has(&added, &[fragment]);
        let others = fragments.iter().filter(|(other, _)| other != amplifier);
        assert_lacks(&added, &others.map(|(_, it)| *it).collect::<Vec<_>>());
    }
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn each_kind_of_value_has_its_amplifier() {
    assert_each_alone(
        "Tolls",
        &[
            ("string", "assertEquals(91, Tolls.byRole(\"chief\"));"),
            ("number", "assertEquals(92, Tolls.byWeight(4711));"),
            ("char", "assertEquals(93, Tolls.byMark('%'));"),
            ("boolean", "assertEquals(94, Tolls.byNight(true));"),
            ("array", "assertEquals(95, Tolls.byLoads(new int[] {}));"),
            (
                "constant",
                "assertEquals(96, Tolls.byAxles(Tolls.Axles.SIX));",
            ),
            ("null", "assertEquals(98, Tolls.byOwner(null));"),
        ],
    );
}

#[test]
fn the_fast_amplifier_tries_only_neighbours() {
    let added = amplify(
        &yard(),
        &[
            "--class=Tolls",
            "--amplifier=fast-literal",
            "--iterations=1",
        ],
    );
    assert_has(&added, &["assertEquals(97, Tolls.byAge(40));"]);
    assert_lacks(&added, &["4711"]);
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn calls_are_repeated_removed_and_made_on_results() {
    assert_each_alone(
        "Gate",
        &[
            ("duplicate-call", "assertEquals(111, gate.answer(100));"),
            ("remove-call", "assertEquals(112, gate.push(100));"),
            ("call-on-result", ".price("),
        ],
    );
}

#[test]
fn a_local_is_replaced_by_another_implementation() {
    let added = amplify(
        &yard(),
        &["--class=Scales#ofLoad", "--amplifier=replace-local"],
    );
    assert_has(
        &added,
        &["assertEquals(21, Scales.ofLoad(new Scales.Steel()));"],
    );
}

#[test]
fn added_calls_get_records_factories_builders_and_the_suites_own_objects() {
    let fixture = yard();
    let added = amplify(
        &fixture,
        &[
            "--amplifier=add-call",
            "--class=Scales#of*",
            "--class=Gate#untested",
        ],
    );
    assert_has(
        &added,
        &[
            "gate.untested(",
            "new Scales.Crate(",
            "Scales.Pallet.of(",
            "Scales.Truck.builder().wheels(",
            "Scales.ofPermit(new Scales.Permit(\"author\"))",
        ],
    );
    assert_claims_hold_in(&fixture, &["--class=Scales#of*", "--class=Gate#untested"]);
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn every_distributor_builds_on_its_last_round() {
    let fixture = yard();
    for distributor in ["aim", "random", "textual-distance", "fair-share"] {
        let after = |rounds| {
            let flags = [
                "--class=Gate#patience",
                "--amplifier=duplicate-call",
                "--distributor",
                distributor,
                "--iterations",
                rounds,
            ];
            amplify(&fixture, &flags)
        };
        assert_eq!(after("1"), "", "{distributor}");
        assert_has(&after("2"), &["assertEquals(115, gate.patience(100));"]);
    }
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn the_cap_limits_what_a_test_gives_in_a_round() {
    let fixture = yard();
    let proposals = |cap| {
        amplify(
            &fixture,
            &[
                "--class=Tolls#by{Night,Axles}",
                "--amplifier=boolean,constant",
                "--distributor=fair-share",
                "--max-sketches",
                cap,
            ],
        );
        fixture.report()["proposals"].as_array().unwrap().len()
    };
    assert_eq!((proposals("1"), proposals("20")), (1, 2));
}

#[test]
fn kept_assertions_stay_word_for_word() {
    let fixture = yard();
    let added = amplify(&fixture, &["--class=Sign#fits", "--keep-assertions"]);
    assert_has(
        &added,
        &[
            "void narrowSignFitsWith21() {\n        // Ten would fit twice.\n        assertTrue(Sign.fits(21), \"a narrow sign\");",
        ],
    );
    assert_lacks(&added, &["assertFalse"]);
    assert_claims_hold_in(&fixture, &["--class=Sign#fits"]);
}

#[test]
fn assertions_can_be_limited_to_one() {
    let fixture = yard();
    let most_assertions = |flags: &[&str]| {
        let added = amplify(
            &fixture,
            &[&["--class=Sign#<init>", "--amplifier=none"], flags].concat(),
        );
        added
            .split("@Test")
            .map(|it| it.matches("assertEquals(").count())
            .max()
    };
    assert_eq!(most_assertions(&[]), Some(2));
    assert_eq!(most_assertions(&["--max-assertions=1"]), Some(1));
    assert_eq!(fixture.report()["score"]["after"], 100.0);
}

#[test]
fn a_crash_is_a_suspect_and_no_proposal() {
    let fixture = yard();
    let added = amplify(&fixture, &["--class=Sign#initial", "--amplifier=string"]);
    assert_lacks(&added, &["initial(\"\")"]);
    let suspects = fixture.report()["suspects"].to_string();
    assert_has(
        &suspects,
        &["StringIndexOutOfBoundsException", "Sign.initial(\\\"\\\");"],
    );
}

#[test]
fn places_are_neither_varied_nor_dropped() {
    let added = amplify(&yard(), &["--class=Logbook"]);
    assert_has(
        &added,
        &[
            "logbook.setFile(\"scratch.log\");",
            "logbook.pages(\"scratch\", 50)",
        ],
    );
    assert_lacks(&added, &["everything", "the real one", "\"a\"", "null"]);
    for test in added.split("@Test").skip(1) {
        assert_has(test, &["setFile(\"scratch.log\")"]);
    }
}
