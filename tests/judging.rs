//! What `mutate` judges and how it ends: operators, silence, bars, and questioning one result.

use serde_json::Value;

use crate::reports::assert_fits_the_schema;
use crate::support::{Fixture, Library, mutants};

fn ledger() -> Fixture {
    Fixture::new("ledger", &[Library::Junit4])
}

#[track_caller]
fn id_of(report: &Value, method: &str, operator: &str) -> String {
    let is_it = |it: &&Value| it["method"] == method && it["operator"] == operator;
    let found = mutants(report).iter().find(is_it).unwrap();
    found["id"].as_str().unwrap().to_owned()
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn a_missed_bar_exits_1_and_an_unfinished_run_4() {
    let project = ledger();
    let mutate = |flags: &[&str]| project.run(&[&["mutate"], flags].concat());
    mutate(&["--min-score=40", "--max-survivors=6"])
        .succeeds()
        .prints("--min-score 40: met");
    mutate(&["--min-score=40.001"]).exits(1).prints("missed");
    mutate(&["--max-survivors=5"]).exits(1);
    assert_eq!(project.report()["bars"][0]["outcome"], "missed");
    assert_fits_the_schema(&project.report());
    mutate(&["--min-score=0", "--time=1ms"])
        .exits(4)
        .prints("did not finish");
    for bad in ["--min-score=101", "--min-score=NaN", "--max-survivors=-1"] {
        mutate(&[bad]).exits(2);
    }

    project.configure("min-score = 90");
    mutate(&[]).exits(1);
    mutate(&["--list"]).succeeds();
    mutate(&["--dry-run"]).succeeds();
    // A pull request cannot get past the bar of its CI by asking for a dry run.
    project.configure("dry-run = true");
    mutate(&["--min-score=0"]).exits(4);
}

#[test]
fn silenced_mutants_are_not_run_and_leave_the_score() {
    let project = Fixture::uncompiled("ledger", &[Library::Junit4]);
    let fees = project.read("main/bank/Fees.java");
    project.write(
        "main/bank/Fees.java",
        fees.replace("* 5;", "* 5; // caseharden:ignore to be dropped"),
    );
    project.compile().succeeds();
    project.configure("silence = ['Fees.java:5 MATH rounding is open', 'Gone.java:3 old']");
    let rule = "--silence=Account.java:11 CONDITIONALS_BOUNDARY undecided";
    let run = project.run(&["mutate", rule]).succeeds();
    let run = run
        .prints("4 silenced")
        .prints("66.6%")
        .says("\"Gone.java:3 old\" matches no mutant");
    assert_eq!(run.stderr.matches("matches no mutant").count(), 1, "{run}");

    let report = project.report();
    assert_fits_the_schema(&report);
    let silenced = mutants(&report)
        .iter()
        .filter(|it| it["verdict"] == "silenced");
    assert!(silenced.clone().all(|it| it["tests_run"] == 0));
    let reasons: Vec<_> = silenced.map(|it| &it["silence_reason"]).collect();
    assert_eq!(
        reasons,
        [
            "undecided",
            "to be dropped",
            "to be dropped",
            "rounding is open"
        ]
    );
    let xml = project.read(".caseharden/latest/mutations.xml");
    assert_eq!(xml.matches("<mutation ").count(), 6);

    let improved = project
        .run(&["improve", "--class=Account", "--json", rule])
        .succeeds()
        .json();
    let boundary = id_of(&report, "withdraw", "CONDITIONALS_BOUNDARY");
    let proofs = improved["proposals"].to_string();
    assert!(
        proofs.contains(&id_of(&report, "withdraw", "FALSE_RETURNS"))
            && !proofs.contains(&boundary),
        "{proofs}"
    );
    project
        .run(&["mutate", "--silence=Fees.java:5"])
        .exits(2)
        .says("gives no reason");
}

#[test]
fn the_summary_counts_the_verdicts_that_were_reused() {
    let project = ledger();
    let reused = |flags: &[&str]| {
        let run = project.run(&[&["mutate", "--json"], flags].concat());
        run.succeeds().json()["mutants"]["reused"].as_u64().unwrap()
    };
    assert_eq!(reused(&[]), 0);
    project
        .run(&["mutate"])
        .succeeds()
        .prints("verdicts from the cache");
    assert_eq!(reused(&["--no-cache"]), 0);

    let elsewhere = tempfile::tempdir().unwrap();
    let flag = format!("--cache-dir={}", elsewhere.path().join("é cache").display());
    assert_eq!(reused(&[&flag]), 0);
    assert!(reused(&[&flag]) >= 8);
}

#[test]
fn one_result_can_be_shown_and_rerun_alone() {
    let project = ledger();
    project.run(&["mutate", "--operators=STRONGER"]).succeeds();
    let report = project.report();
    let killed = id_of(&report, "withdraw", "MATH");
    let stronger = id_of(&report, "withdraw", "REMOVE_CONDITIONALS_ORDER_IF");
    project
        .run(&["show", &killed])
        .succeeds()
        .prints("+ balance = balance + amount;")
        .prints("Killed by AccountTest.withdrawReducesBalance")
        .prints("java.lang.AssertionError: expected:<70> but was:<130>")
        .prints("AccountTest.java:13")
        .prints("Covered by 1 test\n")
        .prints(&format!("mutate --mutant {killed}"));
    let shown = project
        .run(&["show", &stronger, "--json"])
        .succeeds()
        .json();
    assert_eq!(shown["covering_tests"].as_array().unwrap().len(), 2);

    // The configuration's scope and bars are about whole runs.
    project.configure("class = 'Fees'\nmin-score = 100");
    let rerun = project.run(&[
        "mutate",
        "--json",
        "--mutant",
        &killed[..5],
        "--mutant",
        &stronger,
    ]);
    let rerun = rerun.succeeds().json();
    assert_fits_the_schema(&rerun);
    let agreements: Vec<_> = mutants(&rerun)
        .iter()
        .map(|it| &it["earlier"]["agrees"])
        .collect();
    assert_eq!(agreements, [true, true]);
    assert_eq!(rerun["mutants"]["reused"], 0);

    let test = project.read("test/bank/AccountTest.java");
    project.write(
        "test/bank/AccountTest.java",
        test.replace("assertEquals(70, ", "assertEquals(0, 0 * "),
    );
    project.compile().succeeds();
    let rerun = project.run(&["mutate", "--mutant", &killed]).succeeds();
    rerun.prints("Alone: survived. This disagrees with run 1 (killed).");
    assert_eq!(project.report(), report);
    project
        .run(&["mutate", "--mutant=zz"])
        .exits(2)
        .says("no mutant has the id zz");
}

#[test]
fn a_list_runs_no_test_and_keeps_no_run() {
    let project = ledger();
    // No JVM starts with this option.
    let list = |flag| project.run(&["mutate", "--list", "--jvm-arg=-XX:+NoSuchOption", flag]);
    list("--class=Fees")
        .succeeds()
        .prints("Fees.java:5")
        .prints("4 mutants to judge");
    assert_eq!(
        list("--json").succeeds().json().as_array().unwrap().len(),
        10
    );
    list("--operators=-MATH")
        .succeeds()
        .prints("7 mutants to judge");
    list("--operators=STRONG").exits(2).says("STRONGER");
    project.run(&["list"]).exits(2).says("there is no run");
}

#[test]
fn whole_method_operators_give_each_method_a_verdict() {
    let project = Fixture::new("hollow-tests", &[Library::Junit4]);
    let verdicts = |operators: &str| {
        project
            .run(&["mutate", "--operators", operators])
            .succeeds()
            .prints("1 pseudo-tested");
        assert_fits_the_schema(&project.report());
        let methods = project.run(&["list", "methods", "--all", "--json"]).json();
        let methods = methods.as_array().unwrap().iter();
        Vec::from_iter(
            methods.map(|it| format!("{} {}", it["method"], it["verdict"]).replace('"', "")),
        )
    };
    assert_eq!(
        verdicts("DESCARTES,MATH,-0"),
        [
            "add pseudo-tested",
            "isHeavy partially-tested",
            "halve not-covered",
            "total tested"
        ]
    );
    project
        .run(&["list", "methods"])
        .succeeds()
        .prints("pseudo-tested     Basket.add(int)");
    project.run(&["list"]).succeeds().prints("partially-tested");
}

#[test]
fn a_mistyped_silence_or_bar_is_named_and_changes_nothing() {
    let project = Fixture::uncompiled("ledger", &[Library::Junit4]);
    let fees = (project.read("main/bank/Fees.java"))
        .replace("* 5;", "* 5; // caseharden:ignore PRIMITIVE_RETURN typo")
        .replace("/ 100;", "/ 100; /* caseharden:ignore wrong kind */");
    project.write("main/bank/Fees.java", fees);
    project.compile().succeeds();

    let silences_none = |list: &serde_json::Value| {
        let mutants = list.as_array().unwrap();
        !mutants.is_empty() && mutants.iter().all(|it| it["verdict"] == "not_run")
    };
    let listed = (project.run(&["mutate", "--list", "--json"]).succeeds())
        .says("Fees.java:5: the comment silences nothing")
        .says("Fees.java:9: the comment silences nothing");
    assert!(silences_none(&listed.json()));
    (project.run(&["mutate", "--silence=Fees.java:5 PRIMITIVE_RETURN typo"]))
        .exits(2)
        .says("The nearest name is PRIMITIVE_RETURNS");
    (project.run(&["mutate", "--min-score=0.8"]).exits(2)).says("80 for 0.8");

    let line = "--silence=Fees.java:5 only about this line";
    let whole_methods = project.run(&["mutate", "--list", "--json", "--operators=DESCARTES", line]);
    assert!(silences_none(&whole_methods.succeeds().json()));
}

#[test]
fn a_mutant_is_still_found_after_a_narrower_run() {
    let project = Fixture::new("ledger", &[Library::Junit4]);
    project.run(&["mutate"]).succeeds();
    let report = project.report();
    let id = mutants(&report)[0]["id"].as_str().unwrap();

    project.run(&["mutate", "--class=Fees"]).succeeds();

    project.run(&["show", id]).succeeds().prints("Account");
    (project.run(&["mutate", "--mutant", id]).succeeds()).prints("agrees with run 1");
}
