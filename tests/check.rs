//! `check`: the verdict on each test of a change, the kills that it loses, and the exit status.

use crate::support::{Fixture, Library, checked_test, lost_kills, verdicts};

fn committed() -> Fixture {
    let project = Fixture::new(
        "judged-tests",
        &[Library::Junit5, Library::AssertJ, Library::Hamcrest],
    );
    project.commit_as_main();
    project
}

fn replace(project: &Fixture, file: &str, old: &str, new: &str) {
    let text = project.read(file);
    assert!(text.contains(old), "{text}");
    project.write(file, text.replace(old, new));
}

#[test]
fn good_and_bad_tests_get_their_verdicts_and_lost_kills_are_named() {
    let project = committed();
    project.make_the_change("test");
    let report = project
        .run(&["check", "--since=main", "--json"])
        .exits(1)
        .json();

    let mut expected = project.marked_verdicts();
    expected.insert("sharesEvenly".into(), "catches".into());
    assert!(expected.len() > 30);
    assert_eq!(verdicts(&report), expected, "{:#}", report["check"]);
    for (test, cause) in [
        ("callsWhatIsNotThere", "thrice"),
        ("needsAMissingImport", "Drawer"),
        ("usesTheHelper", "its file fails at line 9"),
        ("everyOrderPaysAFee", "expected: <5> but was: <0>"),
        ("startsAProgram", "trips a guard"),
        ("needsTheLocale", "tr_TR"),
        ("needsTheZone", "Pacific/Chatham"),
        ("passesOnce", "run again"),
        ("leavesTheTillOpen", "shop.TillTest.startsClosed"),
    ] {
        let reason = checked_test(&report, test)["reason"].as_str().unwrap();
        assert!(reason.contains(cause), "{test}: {reason}");
    }
    let limit = checked_test(&report, "theLimitPaysAFee");
    assert_eq!(
        limit["catches"][0]["diff"]["after"],
        "return total >= 100 ? 0 : 5;"
    );
    assert_eq!(
        limit["overlaps"][0],
        "shop.TillTest#ordersUpToTheLimitPayAFee"
    );
    assert_eq!(
        checked_test(&report, "sharesEvenly")["class"],
        "shop.ThreePeopleTest"
    );
    assert_eq!(
        checked_test(&report, "inAnAnonymousClass")["covers"][0]["code"],
        "printer.accept(amount);"
    );
    assert_eq!(
        lost_kills(&report),
        [
            "shop.TillTest#givesChange: return 0;",
            "shop.TillTest#givesChange: return paid + price;",
            "shop.TillTest#givesPoints: return 0;",
            "shop.TillTest#givesPoints: return total * 10;",
            "shop.TillTest#taxes: return amount * 5;",
        ]
    );
    assert_eq!(
        project.read("test/shop/TillTest.java"),
        project.read("change/shop/TillTest.java")
    );
}

#[test]
fn a_change_that_touches_no_source_passes_and_bad_input_is_refused() {
    let project = committed();
    project.write("notes.txt", "Nothing here is code.");
    project
        .run(&["check", "--since=main"])
        .succeeds()
        .prints("no test was added or changed");
    project.run(&["check"]).exits(2).says("--since REF");
    project
        .run(&["check", "--since=main", "--fail-on=typo"])
        .exits(2)
        .says("lost-kills");
    project
        .run(&["check", "--since=main", "--fail-on=none,flaky"])
        .exits(2);
    project
        .run(&["check", "--test=TillTest#doubls"])
        .exits(2)
        .says("TillTest#doubles");
    project
        .run(&["check", "--test=TillTest", "--time=1ms"])
        .exits(4)
        .prints("undecided");
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn survivors_fail_only_when_asked_and_a_check_hides_no_other_run() {
    let project = committed();
    project.run(&["mutate"]).succeeds();
    replace(
        &project,
        "main/shop/Till.java",
        "total > 100",
        "total > 200",
    );
    project.compile().succeeds();

    (project.run(&["check", "--since=main"]).succeeds()).prints("+ return total >= 200 ? 0 : 5;");
    let strict = project.run(&["check", "--since=main", "--fail-on=survivors", "--out=kept"]);
    strict.exits(1).prints("The check fails on: survivors.");
    assert_eq!(
        project.read("kept/report.json"),
        project.read(".caseharden/runs/3/report.json")
    );
    assert_eq!(project.report()["run"]["command"], "mutate");
    assert_eq!(
        project.run(&["report", "--format=json"]).json()["run"]["id"],
        "1"
    );
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn named_tests_are_judged_even_if_no_suite_is_left_without_them() {
    let project = committed();
    let report = project
        .run(&["check", "--test=TillTest", "--json"])
        .succeeds()
        .json();
    let verdicts = verdicts(&report);
    assert_eq!(report["tests"]["ran"], 0);
    assert_eq!(
        [&verdicts["doubles"], &verdicts["startsClosed"]],
        ["catches", "adds-coverage"]
    );
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn under_maven_only_a_judged_test_may_fail_to_build() {
    let project = Fixture::empty("mavén shop", &[]);
    let example = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("example");
    crate::support::copy_folder(&example.join("src"), &project.path("src"));
    project.write("pom.xml", std::fs::read(example.join("pom.xml")).unwrap());
    project.write("caseharden.toml", "");
    project.commit_as_main();
    let file = "src/test/java/shop/NewTest.java";
    let tests = "package shop;\r\nimport org.junit.jupiter.api.Test;\r\nclass NewTest {\r\n\
        @Test void broken() { missing(); }\r\n\
        @Test void wrong() { org.junit.jupiter.api.Assertions.fail(); }\r\n}\r\n";
    project.write(file, tests);

    let report = project
        .run(&["check", "--since=main", "--json"])
        .exits(1)
        .json();
    assert_eq!(
        Vec::from_iter(verdicts(&report).values()),
        ["does-not-build", "fails"]
    );
    assert_eq!(checked_test(&report, "broken")["file"], file);
    assert_eq!(project.read(file), tests);

    project
        .run(&["check", "--test=ShippingTest"])
        .exits(3)
        .says("NewTest.java:4");
    replace(
        &project,
        "src/main/java/shop/Shipping.java",
        "class Shipping",
        "klass Shipping",
    );
    project
        .run(&["check", "--since=main"])
        .exits(3)
        .says("Shipping.java");
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn a_fault_that_another_modules_suite_catches_is_not_a_new_tests() {
    let project = Fixture::uncompiled("tests-in-other-modules", &[]);
    project.write("caseharden.toml", "");
    project.commit_as_main();
    for (file, test) in [
        (
            "rates/src/test/java/rates/RateTest.java",
            "expressIsTriple() { assertEquals(12, new Rate(4).express()); }",
        ),
        (
            "checks/src/test/java/checks/WeightsTest.java",
            "theLimitIsLight() { assertFalse(Weights.isHeavy(2000)); }",
        ),
    ] {
        replace(
            &project,
            file,
            "Test {",
            &format!("Test {{\n@Test public void {test}"),
        );
    }
    let report = project
        .run(&["check", "--since=main", "--json"])
        .succeeds()
        .json();
    assert_eq!(
        Vec::from_iter(verdicts(&report).values()),
        ["adds-nothing", "catches"]
    );
}
