//! What `amplify` writes: its assertions, its inputs and its style.

use crate::support::{Fixture, Library};

/// Applies the latest run, and has the recompiled suite show that it now kills what was claimed.
pub fn assert_claims_hold(fixture: &Fixture) {
    assert_claims_hold_in(fixture, &[]);
}

/// The same for a run that the flags of `scope` narrowed.
pub fn assert_claims_hold_in(fixture: &Fixture, scope: &[&str]) {
    let claimed = fixture.report();
    fixture.run(&["apply", "--all"]).succeeds();
    fixture.compile().succeeds();
    fixture.run(&[&["mutate"], scope].concat()).succeeds();
    let after = fixture.report();
    assert_eq!(after["tests"]["set_aside"], claimed["tests"]["set_aside"]);
    assert_eq!(
        after["mutants"]["killed_before"],
        claimed["mutants"]["killed_after"]
    );
}

/// Runs `amplify` and returns the lines that its patch adds.
pub fn amplify(fixture: &Fixture, flags: &[&str]) -> String {
    fixture
        .run(&[&["amplify", "--max-proposals", "all"], flags].concat())
        .succeeds();
    let patch = fixture.read(".caseharden/latest/tests.patch");
    let changes = patch
        .lines()
        .filter(|line| !line.starts_with("--- ") && !line.starts_with("+++ "));
    assert!(
        !changes.clone().any(|line| line.starts_with('-')),
        "{patch}"
    );
    let added: Vec<&str> = changes.filter_map(|line| line.strip_prefix('+')).collect();
    added.join("\n")
}

#[track_caller]
pub fn assert_has(added: &str, wanted: &[&str]) {
    for text in wanted {
        assert!(added.contains(text), "no {text:?} in:\n{added}");
    }
}

#[track_caller]
pub fn assert_lacks(added: &str, unwanted: &[&str]) {
    for text in unwanted {
        assert!(!added.contains(text), "{text:?} in:\n{added}");
    }
}

#[test]
fn every_kind_of_value_is_observed() {
    let fixture = Fixture::new("observations", &[Library::Junit5]);
    let added = amplify(&fixture, &[]);
    assert_has(
        &added,
        &[
            "assertEquals(42, depot.area(6, 7));",
            "assertEquals(9, depot.getShelves());",
            "assertEquals(14, depot.padded(10).width());",
            "assertEquals(List.of(7, 8), depot.neighbours(8));",
            "assertEquals(150, depot.stock(3).get(\"nails\"));",
            "assertArrayEquals(new int[] {6, 12}, depot.halves(12));",
            "assertEquals(\"bolts\", depot.label(\" bolts \").get());",
            "assertEquals(Depot.Size.SMALL, depot.size(1));",
            "assertEquals(2.5, depot.tax(10.0), 1e-9);",
            "assertArrayEquals(new int[] {7}, bins);",
            "assertEquals(List.of(\"closed at 17\"), log);",
            "assertEquals(\"short of 3\", exception.getMessage());",
        ],
    );
    assert_eq!(fixture.report()["score"]["after"], 100.0);
    assert_claims_hold(&fixture);
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn the_delta_is_written_and_respected() {
    let fixture = Fixture::new("observations", &[Library::Junit5]);
    let added = amplify(&fixture, &["--class", "Depot#tax", "--delta", "0.5"]);
    assert_has(&added, &["assertEquals(2.5, depot.tax(10.0), 0.5);"]);
    let added = amplify(
        &fixture,
        &["--class", "Depot#tax", "--delta", "1e9", "--effort", "0"],
    );
    assert_eq!(added, "");
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn unsteady_values_are_never_asserted() {
    let fixture = Fixture::new("unsteady-values", &[Library::Junit4]);
    let added = amplify(&fixture, &[]);
    assert_has(
        &added,
        &[
            "assertEquals(42, probe.steady());",
            "assertEquals(5, probe.inbox(3).getUnread());",
        ],
    );
    assert_lacks(
        &added,
        &[
            "identity", "path()", "tagLine", "ticks", "ticket", "today", "price", "hashCode",
        ],
    );
    let report = fixture.report();
    assert_eq!(
        report["dropped"],
        serde_json::json!([]),
        "the oracle must not leave these to the gate"
    );

    let added = amplify(&fixture, &["--class", "Probe#path", "--assert-paths"]);
    assert_has(&added, &["/notes.txt\", probe.path());"]);
}

#[test]
fn each_kind_of_literal_is_amplified() {
    let fixture = Fixture::new("literals", &[Library::Junit4]);
    let added = amplify(&fixture, &[]);
    assert_has(
        &added,
        &[
            "assertEquals(15, Rules.discount(73500L));",
            "assertEquals(690, Rules.offset(689));",
            "public void testAccessWithRoleAuditor() {",
            "assertEquals(137, Rules.weight('%'));",
            "assertEquals(6, Rules.fare(3, true));",
            "Rules.third(new int[] {",
        ],
    );
    assert_lacks(&added, &["IndexOutOfBounds"]);
    let passes = &fixture.report()["funnel"][2];
    assert_eq!(
        passes["passed"], passes["entered"],
        "the text must mean what its sketch did"
    );
    assert_claims_hold(&fixture);
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn a_run_repeats_whatever_the_number_of_runners() {
    let fixture = Fixture::new("literals", &[Library::Junit4]);
    let alone = amplify(&fixture, &["--jobs", "1", "--seed", "7"]);
    assert_has(&alone, &["Rules.third("]);
    assert_eq!(
        alone,
        amplify(&fixture, &["--jobs", "3", "--seed", "7", "--no-cache"])
    );
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn the_budget_limits_what_is_found_and_offered() {
    let fixture = Fixture::new("literals", &[Library::Junit4]);
    fixture
        .run(&["amplify", "--effort", "0"])
        .succeeds()
        .prints("no input that was tried reaches it");
    assert_eq!(fixture.read(".caseharden/latest/tests.patch"), "");

    fixture.run(&["improve", "--max-proposals", "2"]).succeeds();
    let report = fixture.report();
    assert_eq!(report["proposals"].as_array().unwrap().len(), 2);
    assert!(report["proposals_waiting"].as_u64().unwrap() >= 4);
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn proposals_take_the_style_and_shape_of_their_class() {
    let libraries = [
        Library::Junit5,
        Library::Hamcrest,
        Library::Junit4,
        Library::AssertJ,
        Library::Mockito,
    ];
    let fixture = Fixture::new("house-styles", &libraries);
    let at_the_limit = amplify(&fixture, &["--class", "Sums#converted"]);
    assert_has(&at_the_limit, &["new BigDecimal(\"47.25\")"]);
    let added = amplify(&fixture, &["--amplifier", "none"]);
    assert_has(
        &added,
        &[
            "\tpublic void testOldReturns23()\n\t{\n\t\tassertEquals(23, new Sums().old(20));\n\t}",
            "  void shouldReturn24OnFluent() {\n    assertThat(new Sums().fluent(20)).isEqualTo(24);\n  }",
            "assertThat(new Sums().matched(20), is(25));",
            "            Assertions.assertEquals(26, sums.nested(20));",
            "Assertions.assertEquals(11, sums.rows(\"four\"));",
            "new BigDecimal(\"90.00\")",
            "LocalDate.parse(\"2021-03-04\")",
            "DayOfWeek.FRIDAY",
            "when(rates.rate()).thenReturn(20);",
            "Assertions.assertEquals(160, sums.mocked(rates));",
            "Assertions.assertEquals(29, sums.applied(value -> value * 20));",
            "Assertions.assertEquals(30, sums.helped(20));",
            "List<E> items = new ArrayList<>();\n        items.add((E) \"one\");",
        ],
    );
    assert_claims_hold(&fixture);
    assert_has(
        &fixture.read("test/sums/PlainTest.java"),
        &["assertEquals(31, sums().inherited(20));"],
    );
    assert_has(
        &fixture.read("test/sums/DoublingTest.java"),
        &["assertEquals(40, sums().inherited(20));"],
    );
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn each_proposal_compiles_without_the_others() {
    let fixture = Fixture::new("observations", &[Library::Junit6]);
    amplify(
        &fixture,
        &[
            "--class",
            "Depot#halves",
            "--class",
            "Depot#size",
            "--class",
            "Depot#area",
        ],
    );
    let untouched = fixture.read("test/depot/DepotTest.java");
    let proposals = fixture.report()["proposals"].as_array().unwrap().clone();
    assert_eq!(proposals.len(), 3);
    for proposal in proposals {
        fixture
            .run(&["apply", proposal["id"].as_str().unwrap()])
            .succeeds();
        fixture.compile().succeeds();
        fixture.write("test/depot/DepotTest.java", &untouched);
    }
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn strict_stubs_wired_fixtures_and_resources_stay_with_the_calls_that_need_them() {
    let fixture = Fixture::new("collaborators", &[Library::Junit4, Library::Mockito]);
    let added = amplify(&fixture, &[]);
    assert_lacks(&added, &["new File(\"backup\")"]);
    assert_has(
        &added,
        &[
            "assertEquals(3, Till.byLength().compare(\"coffee\", \"tea\"));",
            "throws IOException {\n        try (Till.Drawer drawer = new Till.Drawer()) {\n            assertEquals(-4, drawer.take(4));\n        }",
            "{\n        when(prices.of(\"tea\")).thenReturn(12);\n        assertEquals(36, till.charge(\"tea\", 3));",
            "{\n        when(prices.deposit()).thenReturn(30);\n        assertEquals(150, till.refund(5));",
            "{\n        lines.add(17);\n        assertEquals(17, roll.sum());",
        ],
    );
    let (file, before) = (
        "test/till/TillTest.java",
        fixture.read("test/till/TillTest.java"),
    );
    fixture.write(
        file,
        before
            .replace(" roll ", " paper ")
            .replace("roll.", "paper."),
    );
    fixture
        .run(&["apply", "--all"])
        .exits(2)
        .says("it uses `roll`");
    fixture.write(file, before);
    assert_claims_hold(&fixture);
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn windows_line_ends_and_accents_survive() {
    let fixture = Fixture::uncompiled("literals", &[Library::Junit4]);
    for file in ["main/rules/Rules.java", "test/rules/RulesTest.java"] {
        let text = fixture
            .read(file)
            .replace("auditor", "gérant \\\"2\\\"")
            .replace("access", "accès");
        fixture.write(file, text.replace('\n', "\r\n"));
    }
    fixture.compile().succeeds();
    assert_has(
        &amplify(&fixture, &["--class", "Rules#accès"]),
        &[r#"Rules.accès("g\u00e9rant \"2\"")"#],
    );
    fixture.run(&["apply", "--all"]).succeeds();
    assert!(
        !fixture
            .read("test/rules/RulesTest.java")
            .replace("\r\n", "")
            .contains('\n')
    );
    fixture.compile().succeeds();
}

#[test]
fn a_test_is_named_in_the_codes_words_and_goes_to_the_nested_class_of_its_call() {
    let fixture = Fixture::new("named-cases", &[Library::Junit5]);
    assert_has(&amplify(&fixture, &[]), &["void countWithOctalDigit7()"]);
    let report = fixture.report();
    let host_of = |call: &str| {
        let additions = report["proposals"].as_array().unwrap().iter();
        let mut additions = additions.map(|it| &it["addition"]);
        let found = additions.find(|it| it["text"].as_str().unwrap().contains(call));
        found.unwrap()["host"].clone()
    };
    assert_eq!(host_of("Tag.plain("), "tags.TagTest");
    assert_eq!(host_of(".clear()"), "tags.TagTest$Builder");
}
