//! Stored results: they are reused while nothing that they rest on changes, and no longer.

use serde_json::Value;

use crate::engine::Verdicts;
use crate::support::{Fixture, Library, caseharden, copy_folder, run};

const MUTATE: [&str; 3] = ["mutate", "--operators", "MATH,NEGATE_CONDITIONALS"];
const MUTANTS: u64 = 7;

fn project() -> Fixture {
    Fixture::new("changing-project", &[Library::Junit4])
}

/// Returns how many verdicts were reused.
#[track_caller]
fn mutate(fixture: &Fixture, flags: &[&str]) -> u64 {
    fixture.run(&[&MUTATE, flags].concat()).succeeds();
    reused(&fixture.report())
}

fn reused(report: &Value) -> u64 {
    report["mutants"]["reused"].as_u64().unwrap()
}

#[track_caller]
fn edit(fixture: &Fixture, file: &str, old: &str, new: &str) {
    let text = fixture.read(file);
    assert!(text.contains(old), "{file} has no {old}");
    fixture.write(file, text.replacen(old, new, 1));
    fixture.compile().succeeds();
}

#[test]
fn an_unchanged_project_gets_the_same_report_from_no_test_run() {
    let fixture = project();
    assert_eq!(
        mutate(
            &fixture,
            &["--out", "deliveries/results", "--cache-dir", "deliveries"]
        ),
        0
    );
    let first = fixture.report();

    fixture.write("NOTES.md", "Nothing reads this.");
    fixture.write("run.log", "Nor this.");
    (fixture
        .run(&[&MUTATE[..], &["-v", "--cache-dir", "deliveries"]].concat())
        .succeeds())
    .says("3 of 3 test classes need not run again");

    let second = fixture.report();
    assert_eq!(reused(&second), MUTANTS);
    assert_eq!(second["mutants"]["items"], first["mutants"]["items"]);
    assert_eq!(second["tests"], first["tests"]);
    assert_eq!(mutate(&fixture, &["--no-cache"]), 0);
}

#[test]
fn an_edit_to_a_class_renews_the_verdicts_that_rest_on_it_and_no_others() {
    let fixture = project();
    mutate(&fixture, &["--jobs", "1"]);
    let negated = "NEGATE_CONDITIONALS";
    // The last three are used only with a mutant on, and Paper only through an initialiser.
    for (file, old, new, method, operator, killer, kept) in [
        (
            "test/shop/Samples.java",
            "0",
            "1",
            "fromHelper",
            "MATH",
            "addsFromAHelper",
            3,
        ),
        (
            "main/shop/Rates.java",
            "0",
            "1",
            "discounted",
            "MATH",
            "discounts",
            4,
        ),
        (
            "main/shop/Express.java",
            "5",
            "6",
            "shipping",
            negated,
            "ships",
            6,
        ),
        (
            "main/shop/Paper.java",
            "1",
            "2",
            "wrapping",
            negated,
            "wraps",
            4,
        ),
    ] {
        assert_eq!(Verdicts::of(&fixture).fate(method, operator), "survived");

        edit(&fixture, file, old, new);
        let reused = mutate(&fixture, &["--jobs", "1"]);

        assert_eq!(Verdicts::of(&fixture).fate(method, operator), killer);
        assert!((kept..MUTANTS).contains(&reused), "{reused} after {file}");
    }

    // New mutants in an earlier class give all the later ones new numbers.
    edit(
        &fixture,
        "main/shop/Prices.java",
        "price - Rates.discount()",
        "price * 1 - Rates.discount()",
    );
    assert!(mutate(&fixture, &[]) >= 4);
    let reusing = fixture.report();
    mutate(&fixture, &["--no-cache"]);
    assert_eq!(
        reusing["mutants"]["items"],
        fixture.report()["mutants"]["items"]
    );
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn resources_data_files_properties_and_filters_are_part_of_every_verdict() {
    let fixture = project();
    mutate(&fixture, &[]);
    let fate = |method| Verdicts::of(&fixture).fate(method, "MATH").to_owned();
    assert_eq!(
        ["fromResource", "fromFile", "fromProperty"].map(fate),
        ["survived"; 3]
    );

    edit(&fixture, "test/shop/more.txt", "0", "1");
    mutate(&fixture, &[]);
    assert_eq!(fate("fromResource"), "addsFromAResource");

    fixture.write("deliveries/more.txt", "1");
    mutate(&fixture, &[]);
    assert_eq!(fate("fromFile"), "addsFromAFile");

    mutate(&fixture, &["-Dmore=1"]);
    assert_eq!(fate("fromProperty"), "addsFromAProperty");

    // A folder that no class names, but an option does.
    let option = format!(
        "-Dmore.file={}",
        fixture.path("out/made/more.txt").display()
    );
    for content in ["0", "1"] {
        fixture.write("out/made/more.txt", content);
        assert_eq!(
            [mutate(&fixture, &[&option]), mutate(&fixture, &[&option])],
            [0, MUTANTS]
        );
    }

    mutate(&fixture, &["--exclude-test", "StockTest#addsFromAFile"]);
    assert_eq!(fate("fromFile"), "uncovered");

    mutate(&fixture, &[]);
    assert_eq!(
        ["fromFile", "fromProperty"].map(fate),
        ["addsFromAFile", "survived"]
    );
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn a_cache_folder_serves_a_checkout_elsewhere_and_its_loss_costs_only_time() {
    let fixture = project();
    let outside = tempfile::tempdir().unwrap();
    let (cache, checkout) = (
        outside.path().join("le caché"),
        outside.path().join("other"),
    );
    for part in ["deliveries", "main", "test", "out"] {
        copy_folder(&fixture.path(part), &checkout.join(part));
    }
    std::fs::copy(
        fixture.path("caseharden.toml"),
        checkout.join("caseharden.toml"),
    )
    .unwrap();
    let flags = ["--cache-dir", cache.to_str().unwrap()];
    mutate(&fixture, &flags);

    let elsewhere = run(caseharden(&checkout).args(MUTATE).args(flags).arg("--json"));
    assert_eq!(reused(&elsewhere.succeeds().json()), MUTANTS);

    for file in cache.read_dir().unwrap() {
        std::fs::write(file.unwrap().path(), "damaged".repeat(1000)).unwrap();
    }
    assert_eq!(
        [mutate(&fixture, &flags), mutate(&fixture, &flags)],
        [0, MUTANTS]
    );
}

#[test]
fn a_test_that_failed_gets_another_chance() {
    let fixture = project();
    let outside = tempfile::tempdir().unwrap();
    let service = outside.path().join("service");
    let needs_service = format!(
        "public void ships() {{ assertEquals(true, new java.io.File({}).exists());",
        serde_json::json!(service)
    );
    edit(
        &fixture,
        "test/shop/PricesTest.java",
        "public void ships() {",
        &needs_service,
    );
    mutate(&fixture, &[]);
    assert_eq!(fixture.report()["tests"]["set_aside"][0]["method"], "ships");

    std::fs::write(service, "up").unwrap();
    mutate(&fixture, &[]);

    assert_eq!(
        fixture.report()["tests"]["set_aside"],
        serde_json::json!([])
    );
}

#[test]
fn a_manifest_counts_without_the_time_of_its_build() {
    let fixture = project();
    let reused_with = |version: u32, time: u32| {
        let manifest = format!("Bnd-LastModified: {time}\r\nBundle-Version: {version}\r\n");
        fixture.write("out/main/META-INF/MANIFEST.MF", manifest);
        mutate(&fixture, &[])
    };

    assert_eq!(
        [reused_with(1, 1), reused_with(1, 2), reused_with(2, 2)],
        [0, MUTANTS, 0]
    );
}
