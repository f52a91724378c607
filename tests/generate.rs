//! `generate` and `improve` on code that no test comes near.

use serde_json::Value;

use crate::support::{Fixture, Library};

fn has_a_test_with(report: &Value, parts: &[&str]) -> bool {
    let proposals = report["proposals"].as_array().unwrap().iter();
    let mut texts = proposals.map(|it| it["addition"]["text"].as_str().unwrap());
    texts.any(|text| parts.iter().all(|it| text.contains(it)))
}

/// What `mutate` says once the proposals are in the sources and javac has compiled them.
fn killed_after_applying(project: &Fixture, class: &str) -> Value {
    project.run(&["apply", "--all"]).succeeds();
    project.compile().succeeds();
    let scored = project
        .run(&["mutate", "--json", "--class", class])
        .succeeds()
        .json();
    assert_eq!(scored["tests"]["ran"], scored["tests"]["found"]);
    scored["mutants"]["killed_before"].clone()
}

#[test]
fn an_untested_class_gets_tests_past_each_kind_of_guard() {
    let project = Fixture::new("untested", &[Library::Junit4]);
    (project.run(&["amplify"]).exits(3)).says("caseharden generate");
    project
        .run(&["generate", "--class=Turnstile*", "--max-proposals=all"])
        .succeeds();

    let report = project.report();
    assert!(
        report["score"]["after"].as_f64().unwrap() >= 90.0,
        "{}",
        project.patch()
    );
    for guard in [
        &["access(\"STAFF-", "assertEquals(2,"][..],
        &["change(", "assertEquals(-1,"],
        &["pay(", "push();", "assertTrue(turnstile.push())"],
        &["total(", "Fare("],
    ] {
        assert!(
            has_a_test_with(&report, guard),
            "{guard:?} in {}",
            project.patch()
        );
    }
    let proposals = report["proposals"].as_array().unwrap();
    assert!(
        proposals
            .iter()
            .all(|it| it["generator"] == "generate" && it["kills"][0].is_string())
    );
    let origins = project.run(&["coverage", "list"]).succeeds();
    origins.prints("unit").prints("the proposals of run");

    assert_eq!(
        killed_after_applying(&project, "Turnstile*"),
        report["mutants"]["killed_after"]
    );
    let made = project.read("test/depot/TurnstileTest.java");
    assert!(
        made.starts_with("/*\n * Copyright the depot authors."),
        "{made}"
    );
    assert!(made.contains("\npublic class TurnstileTest {\n") && !made.contains("placeholder"));
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn files_lambdas_and_hints_are_passed_and_a_run_repeats() {
    let project = Fixture::new("untested", &[Library::Junit5]);
    (project.run(&["generate", "--hint", "cron"]).exits(2)).says("names no parameter");
    (project.run(&["generate", "--top", "1"]).exits(2)).says("coverage run");
    project.configure("hint = ['cron=00 30 * MON']");
    let generate = |jobs| {
        project
            .run(&["generate", "--class=Timetable", "--no-cache", jobs])
            .succeeds();
        project.patch()
    };
    assert_eq!(generate("--jobs=1"), generate("--jobs=2"));

    let report = project.report();
    for parts in [
        &["tempDir.resolve(", "Files.write("][..],
        &["next(", " -> "],
        &["\"00 30 * MON\""],
    ] {
        assert!(
            has_a_test_with(&report, parts),
            "{parts:?} in {}",
            project.patch()
        );
    }
    assert_eq!(
        killed_after_applying(&project, "Timetable"),
        report["mutants"]["killed_after"]
    );
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn the_worst_gap_gets_tests_for_coverage_in_its_own_test_class() {
    let project = Fixture::new("untested", &[Library::Junit4]);
    let test = "package depot;\n\nimport org.junit.Test;\n\npublic class TurnstileTest {\n    @Test\n    public void makes() {\n        new Turnstile();\n    }\n}\n";
    project.write("test/depot/TurnstileTest.java", test);
    project.compile().succeeds();
    project.run(&["coverage", "run"]).succeeds();
    project
        .run(&["generate", "--top=1", "--selector=coverage"])
        .succeeds();

    let report = project.report();
    assert_eq!(report["settings"]["class"][0], "depot.Turnstile");
    let proposals = report["proposals"].as_array().unwrap();
    assert!(proposals.len() > 5);
    assert!(
        proposals
            .iter()
            .all(|it| it["covers"][0].is_object() && it["addition"]["place"]["kind"] == "beside")
    );
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn improve_mocks_an_injected_field_in_a_new_class_of_the_projects_style() {
    let libraries = [Library::Junit5, Library::AssertJ, Library::Mockito];
    let project = Fixture::new("injected", &libraries);
    (project
        .run(&["improve", "--model=any", "--model-command=cat"])
        .exits(2))
    .says("--max-cost");
    project.run(&["improve"]).succeeds();

    let report = project.report();
    let parts = [
        "when(accounts.findById(",
        "assertThat(",
        "teller.deposit(",
        "void should",
    ];
    assert!(has_a_test_with(&report, &parts), "{}", project.patch());
    assert_eq!(
        report["mutants"]["killed_after"],
        report["mutants"]["total"],
        "{}",
        project.patch()
    );
    project
        .run(&["coverage", "list"])
        .succeeds()
        .prints("manual")
        .prints("unit");

    assert_eq!(
        killed_after_applying(&project, "*"),
        report["mutants"]["total"]
    );
    let made = project.read("test/bank/TestTeller.java");
    assert!(
        made.starts_with("// The bank's tests are under the MIT licence.\n"),
        "{made}"
    );
    assert!(
        made.contains("\n  @InjectMocks\n  private Teller teller;\n"),
        "{made}"
    );
    let imports = Vec::from_iter(made.lines().filter(|it| it.starts_with("import ")));
    assert!(
        imports.is_sorted_by_key(|it| !it.starts_with("import static")),
        "{made}"
    );
}
