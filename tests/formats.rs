//! `report`, and PIT's reports read as a baseline.

use std::fs;

use serde_json::Value;

use crate::reports::assert_fits_the_schema;
use crate::support::{Fixture, Library, mutants, published_json};

fn mutated_ledger() -> Fixture {
    let project = Fixture::new("ledger", &[Library::Junit4]);
    project.run(&["mutate"]).succeeds();
    project
}

/// From the package that Stryker's makers publish.
fn stryker_schema() -> Value {
    published_json(
        "mutation-testing-report-schema@3.8.4",
        "src/mutation-testing-report-schema.json",
    )
}

#[test]
fn the_stryker_report_fits_its_schema_and_points_at_the_source() {
    let project = Fixture::new("ledger", &[Library::Junit4]);
    project
        .run(&["mutate", "--silence=Fees.java:9 unused"])
        .succeeds();
    let report = project
        .run(&["report", "--format=stryker"])
        .succeeds()
        .json();
    jsonschema::validate(&stryker_schema(), &report).unwrap();

    let account = &report["files"]["main/bank/Account.java"];
    assert_eq!(account["source"], project.read("main/bank/Account.java"));
    let mut all = account["mutants"].as_array().unwrap().iter();
    let math = all.find(|it| it["mutatorName"] == "MATH").unwrap();
    assert_eq!(
        math["location"].to_string(),
        r#"{"start":{"line":14,"column":9},"end":{"line":14,"column":36}}"#
    );
    assert_eq!(math["replacement"], "balance = balance + amount;");
    assert_eq!(math["status"], "Killed");
    let mut tests = report["testFiles"]["bank.AccountTest"]["tests"]
        .as_array()
        .unwrap()
        .iter();
    let killer = tests.find(|it| it["id"] == math["killedBy"][0]).unwrap();
    assert_eq!(killer["name"], "withdrawReducesBalance");
    assert_eq!(math["coveredBy"], math["killedBy"]);
    let ignored = &report["files"]["main/bank/Fees.java"]["mutants"][0];
    assert_eq!(
        [&ignored["status"], &ignored["statusReason"]],
        ["Ignored", "unused"]
    );

    fs::remove_file(project.path("main/bank/Fees.java")).unwrap();
    let partial = project
        .run(&["report", "--format=stryker"])
        .succeeds()
        .says("Fees.java");
    jsonschema::validate(&stryker_schema(), &partial.json()).unwrap();
}

#[test]
fn a_run_is_printed_or_written_in_any_format() {
    let project = mutated_ledger();
    project.configure("out = 'reports'");
    project.run(&["mutate", "--class=Fees"]).succeeds();
    for (format, file) in [("json", "report.json"), ("pit-xml", "mutations.xml")] {
        let printed = project
            .run(&["report", "--run=1", "--format", format])
            .succeeds();
        assert_eq!(
            printed.stdout,
            project.read(&format!(".caseharden/runs/1/{file}"))
        );
    }
    project
        .run(&["report", "--format=pit-csv", "--run=1", "--out=é"])
        .succeeds()
        .prints("mutations.csv");
    let row = "Account.java,bank.Account,org.pitest.mutationtest.engine.gregor.mutators.MathMutator,\
               withdraw,14,KILLED,bank.AccountTest.withdrawReducesBalance(bank.AccountTest)";
    assert!(project.read("é/mutations.csv").lines().any(|it| it == row));
    let latest = project
        .run(&["report", "--format=csv", "--run=reports"])
        .succeeds();
    assert_eq!(latest.stdout.lines().count(), 4);
    project
        .run(&["report", "--format=pdf"])
        .exits(2)
        .says("stryker");
}

#[test]
fn matched_mutants_take_the_verdicts_of_a_baseline_report() {
    let project = mutated_ledger();
    for format in ["xml", "csv"] {
        // The suite cannot have given these verdicts.
        let report = project
            .run(&["report", "--run=1", "--format", format])
            .stdout;
        let lines = report.lines().filter(|line| !line.contains("getBalance"));
        let lines = lines.map(|line| line.replace("SURVIVED", "TIMED_OUT") + "\r\n");
        project.write(
            "pit report",
            format!("\u{feff}{}", lines.collect::<String>()),
        );
        let run = project
            .run(&["mutate", "--baseline-report=pit report"])
            .succeeds();
        run.prints("9 of 10 matched, and 9 took")
            .prints("4 killed, 4 timed out, 2 uncovered");
        let report = project.report();
        assert_fits_the_schema(&report);
        assert_eq!(
            mutants(&report)
                .iter()
                .filter(|it| it["adopted"] == true)
                .count(),
            9
        );
    }

    let csv = project.run(&["report", "--run=1", "--format=csv"]).stdout;
    let with = |content: String| {
        project.write("pit.csv", content);
        project.run(&["mutate", "--baseline-report=pit.csv"])
    };
    with(csv.repeat(2)).succeeds().prints("0 of 10 matched");
    with(csv.replace("bank.", "shop."))
        .succeeds()
        .says("other classes")
        .prints("40.0%");
    with(csv.replace(",1", ",2").replace(",5,", ",6,"))
        .succeeds()
        .says("another version");
    with(csv.replace("withdrawReducesBalance", "deleted"))
        .succeeds()
        .prints("10 of 10 matched, and 7 took");
    with("<mutations><mutation>".to_owned())
        .exits(2)
        .says("pit.csv");
}

#[test]
fn a_generator_does_not_believe_that_a_mutant_survived() {
    let project = mutated_ledger();
    let truth = project.report();
    let xml = project.read(".caseharden/latest/mutations.xml");
    project.write("stale.xml", xml.replace("'KILLED'", "'SURVIVED'"));
    let report = project
        .run(&["improve", "--baseline-report=stale.xml", "--json"])
        .succeeds()
        .json();
    assert_eq!(
        [&report["mutants"]["matched"], &report["mutants"]["adopted"]],
        [10, 0]
    );
    let proofs = report["proposals"].to_string();
    let claimed = mutants(&truth)
        .iter()
        .filter(|it| proofs.contains(it["id"].as_str().unwrap()));
    let verdicts: Vec<_> = claimed.map(|it| &it["verdict"]).collect();
    assert!(
        !verdicts.is_empty() && verdicts.iter().all(|it| *it != "killed"),
        "{verdicts:?}"
    );
}
