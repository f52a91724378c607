//! The ways in which people write tests: each is run, read, and followed by the proposals.

use crate::amplify::{amplify, assert_claims_hold, assert_has, assert_lacks};
use crate::support::{Fixture, Library, mutants};

/// With the inputs left as they are, each proposal comes from the test that is there for it.
const AS_WRITTEN: [&str; 2] = ["--effort", "0"];

/// The oracle and the printer must agree, so that the gate has nothing to refuse.
#[track_caller]
fn assert_none_was_dropped(fixture: &Fixture) {
    assert_eq!(fixture.report()["dropped"], serde_json::json!([]));
}

fn assert_testng_lifecycle_is_followed(testng: Library) {
    let fixture = Fixture::new("testng-lifecycle", &[testng]);
    fixture.run(&["mutate", "--exclude-tag", "slow"]).succeeds();
    let report = fixture.report();
    assert_eq!(report["tests"]["set_aside"], serde_json::json!([]));
    let mut missed: Vec<[&str; 2]> = (mutants(&report).iter())
        .map(|it| ["method", "verdict"].map(|field| it[field].as_str().unwrap()))
        .filter(|[_, verdict]| *verdict != "killed")
        .collect();
    missed.sort_unstable();
    missed.dedup();
    assert_eq!(
        missed,
        [
            ["disabled", "uncovered"],
            ["refuse", "survived"],
            ["skipped", "uncovered"],
            ["slow", "uncovered"]
        ]
    );
    assert_eq!(
        [&report["tests"]["found"], &report["tests"]["ran"]],
        [14, 12]
    );
    assert!(!fixture.path("test-output").exists());
}

#[test]
fn a_parameterised_class_is_amplified() {
    let fixture = Fixture::new("parameterised-class", &[Library::Junit5]);
    let added = amplify(&fixture, &AS_WRITTEN);
    assert_has(&added, &["assertEquals(12, ", "area(3, 4)"]);
    assert_none_was_dropped(&fixture);
}

#[test]
fn testng_7_runs_with_its_set_up_rows_groups_and_dependencies() {
    assert_testng_lifecycle_is_followed(Library::Testng7);
}

#[test]
fn testng_6_runs_with_its_set_up_rows_groups_and_dependencies() {
    assert_testng_lifecycle_is_followed(Library::Testng6);
}

#[test]
fn testng_classes_gain_testng_tests() {
    let fixture = Fixture::new("testng", &[Library::Testng7]);
    let added = amplify(&fixture, &AS_WRITTEN);
    assert_has(
        &added,
        &[
            "@Test(groups = \"fast\")",
            "assertEquals(parcel.postage(2.5), 10.0, 1e-9);",
            "assertEquals(parcel.halves(12), new int[] {6, 12});",
            "assertEquals(parcel.girth(30, 12), 42);",
            "exception = expectThrows(IllegalArgumentException.class,",
            "@Test(expectedExceptions = UnsupportedOperationException.class)",
            "\n    Assert.assertEquals(Zone.of(70), 7);\n  }",
        ],
    );
    assert_lacks(&added, &["junit"]);
    assert_none_was_dropped(&fixture);
    assert_claims_hold(&fixture);
    assert_eq!(
        fixture
            .read("test/post/ZoneTest.java")
            .matches("@Test")
            .count(),
        1
    );
}

#[test]
fn calls_on_mocks_are_verified() {
    let fixture = Fixture::new("mocks", &[Library::Junit5, Library::MockitoExtension]);
    let added = amplify(&fixture, &AS_WRITTEN);
    assert_has(
        &added,
        &[
            "verify(mailer).send(\"ann\", 1);",
            "verify(mailer, times(2)).flush();",
            "verify(shelf).put(book);",
            "verify(shelf).note(eq(\"Emma\"), any(Desk.Receipt.class));",
            "(@Mock Desk.Shelf archive) {",
            "verify(archive).reorder(\"Emma\");",
            "when(shelf.stock(\"Emma\")).thenReturn(3);",
            "verify(shelf, never()).reorder(any());",
            "then(listener).should().accept(\"open\");",
            "then(bell).shouldHaveNoInteractions();",
        ],
    );
    assert_none_was_dropped(&fixture);
    assert_claims_hold(&fixture);
}

/// What is proposed for a store that only this class tests.
fn amplify_store(class: &str, libraries: &[Library]) -> String {
    let fixture = Fixture::uncompiled("assertion-libraries", libraries);
    for other in ["FluentTest", "MatchedTest", "TruthTest"] {
        if other != class {
            std::fs::remove_file(fixture.path(&format!("test/store/{other}.java"))).unwrap();
        }
    }
    fixture.compile().succeeds();
    let added = amplify(&fixture, &AS_WRITTEN);
    assert_none_was_dropped(&fixture);
    assert_claims_hold(&fixture);
    added
}

#[test]
fn assertj_is_used_in_its_own_idiom() {
    assert_has(
        &amplify_store("FluentTest", &[Library::Junit6, Library::AssertJ]),
        &[
            "assertThat(Store.sizes(8)).containsExactly(7, 8);",
            "assertThat(Store.tax(10.0)).isCloseTo(2.5, within(1e-9));",
            ".containsEntry(\"nails\", 150);",
            ".hasValue(7);",
            ".isEqualByComparingTo(\"1.25\");",
            "assertThat(Store.change(20)).isZero();",
            ".hasMessage(\"over by ",
        ],
    );
}

#[test]
fn truth_is_used_in_its_own_idiom() {
    assert_has(
        &amplify_store("TruthTest", &[Library::Junit4, Library::Truth]),
        &[
            "assertThat(Store.sizes(8)).containsExactly(7, 8).inOrder();",
            "assertThat(Store.tax(10.0)).isWithin(1e-9).of(2.5);",
            ".containsEntry(\"nails\", 150);",
            "assertThat(Store.change(27)).isEqualTo(7);",
            "assertThat(exception).hasMessageThat().isEqualTo(\"over by ",
        ],
    );
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn hamcrest_is_used_in_its_own_idiom() {
    assert_has(
        &amplify_store("MatchedTest", &[Library::Junit5, Library::Hamcrest]),
        &[
            "import static org.hamcrest.Matchers.contains;",
            "assertThat(Store.sizes(8), contains(7, 8));",
            "assertThat(Store.tax(10.0), closeTo(2.5, 1e-9));",
            "assertThat(Store.change(27), equalTo(7));",
        ],
    );
}

#[test]
fn a_new_test_is_declared_and_set_up_as_the_one_that_it_came_from() {
    let fixture = Fixture::new("junit-habits", &[Library::Junit5, Library::OldJunit4]);
    amplify(&fixture, &AS_WRITTEN);
    assert_none_was_dropped(&fixture);
    assert_claims_hold(&fixture);
    let source = |class: &str| fixture.read(&format!("test/tank/{class}.java"));

    assert_has(
        &source("AnnotatedTest"),
        &["@Test(expected = IllegalStateException.class)\n    @Category(Quick.class)\n"],
    );
    assert_has(
        &source("RuledTest"),
        &[
            "thrown.expectMessage(\"over by ",
            "assertEquals(7, Tank.filesIn(folder.getRoot()));",
        ],
    );
    assert_has(
        &source("CaughtTest"),
        &["fail(\"Expected IllegalStateException\");\n        } catch (IllegalStateException "],
    );
    assert_has(
        &source("ConstructorRowsTest"),
        &["assertEquals(41, Tank.byConstructor(40));"],
    );
    assert_has(
        &source("FieldRowsTest"),
        &["assertEquals(42, Tank.byField(40));"],
    );
    assert_has(
        &source("InjectedTest"),
        &[
            "(@TempDir Path folder) {\n        assertEquals(8, Tank.entriesIn(folder));",
            "assertEquals(66, Tank.byFieldSource(60));",
            "assertEquals(35, Tank.byContract(30));",
        ],
    );

    let mixed = source("MixedTest");
    let declaration_of = |assertion: &str| {
        let test = mixed.split("\n\n").find(|it| it.contains(assertion));
        test.unwrap_or_else(|| panic!("no {assertion} in:\n{mixed}"))
    };
    assert_has(
        declaration_of("assertEquals(13, Tank.vintage(level));"),
        &["@org.junit.Test\n"],
    );
    assert_has(
        declaration_of("assertEquals(24, Tank.modern(level));"),
        &["@Test\n    @Tag(\"quick\")\n"],
    );
}
