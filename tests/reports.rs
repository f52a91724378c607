//! What `mutate` prints, the files that a run keeps, and the store.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::{Fixture, Library, caseharden, run};

fn ledger() -> Fixture {
    Fixture::new("ledger", &[Library::Junit4])
}

#[track_caller]
pub fn assert_fits_the_schema(report: &Value) {
    let schema = serde_json::from_str(include_str!("../docs/report.schema.json")).unwrap();
    jsonschema::validate(&schema, report).unwrap();
}

fn methods(report: &Value) -> Vec<&str> {
    let items = report["mutants"]["items"].as_array().unwrap().iter();
    let mut methods: Vec<_> = items.map(|it| it["method"].as_str().unwrap()).collect();
    methods.dedup();
    methods
}

#[test]
fn mutate_shows_the_missed_faults_worst_first() {
    let project = ledger();
    let shown = project
        .run(&["mutate"])
        .succeeds()
        .prints("Account.java:11  survived 2 tests")
        .prints("    - if (amount > balance) {\n    + if (amount >= balance) {\n")
        .prints("3 ran, of 3 found")
        .says("Running the suite")
        .stdout;
    let order = [
        "Account.withdraw(int)\n",
        "Fees.forTransfer(int)\n",
        "Fees.forOverdraft(int)\n",
    ];
    assert!(
        order.map(|it| shown.find(it).expect(it)).is_sorted(),
        "{shown}"
    );

    let gaps = project.run(&["list", "--json"]).succeeds().json();
    assert_eq!(gaps.as_array().unwrap().len(), 6);
    let id = gaps[0]["id"].as_str().unwrap();
    let mutant = project.run(&["show", &id[..4]]).succeeds();
    mutant
        .prints("main/bank/Account.java:11")
        .prints("CONDITIONALS_BOUNDARY");
    project.run(&["list", "--all"]).succeeds().prints("killed");
}

#[test]
fn a_run_keeps_the_same_files_in_three_places_that_git_ignores() {
    let project = ledger();
    let printed = project
        .run(&["mutate", "--json", "--out", "é out"])
        .succeeds()
        .json();
    assert_eq!(printed, project.report());
    assert_fits_the_schema(&printed);
    assert_eq!(printed["complete"], true);
    assert_eq!(printed["score"]["before"], 40.0);
    for file in ["report.json", "reach.json", "mutations.xml"] {
        let latest = project.read(&format!(".caseharden/latest/{file}"));
        assert_eq!(latest, project.read(&format!(".caseharden/runs/1/{file}")));
        assert_eq!(latest, project.read(&format!("é out/{file}")));
    }

    let xml = project.read("é out/mutations.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let mutations = document
        .descendants()
        .filter(|it| it.has_tag_name("mutation"));
    let detected: Vec<_> = mutations
        .map(|it| it.attribute("detected") == Some("true"))
        .collect();
    assert_eq!(
        (detected.len(), detected.iter().filter(|it| **it).count()),
        (10, 4)
    );
    assert!(
        xml.contains("<killingTest>bank.AccountTest.withdrawRefusesTooMuch(bank.AccountTest)<")
    );

    let git = |words: &[&str]| run(Command::new("git").args(words).current_dir(project.root()));
    git(&["init", "-q"]).succeeds();
    let untracked = git(&["status", "--porcelain"]).succeeds().prints("main/");
    assert!(!untracked.stdout.contains(".caseharden"));
}

#[test]
fn filters_narrow_the_aim_and_only_some_narrow_the_suite() {
    let project = ledger();
    let report = |flag| project.run(&["mutate", "--json", flag]).succeeds().json();

    let from_one_test = report("--test=FeesTest");
    assert_eq!(methods(&from_one_test), ["forTransfer"]);
    assert_eq!(from_one_test["tests"]["ran"], 3);
    assert_eq!(methods(&report("--class=Account#get*")), ["getBalance"]);
    assert_eq!(methods(&report("--exclude-class=Account")).len(), 2);
    assert_eq!(
        report("--baseline-test=FeesTest")["mutants"]["killed_before"],
        0
    );
    assert_eq!(
        report("--exclude-test=*#withdrawRefuses*")["tests"]["ran"],
        2
    );

    project
        .run(&["list", "--run", "1"])
        .succeeds()
        .prints("Fees.forTransfer");
    project
        .run(&["list", "--run", "9"])
        .exits(2)
        .says("there is no such run");
}

#[test]
fn a_dry_run_gives_the_scope_and_keeps_no_run() {
    let project = ledger();
    let shown = project.run(&["mutate", "--dry-run"]).succeeds();
    shown
        .prints("10 in 2 classes, 8 reached")
        .prints("Estimate");
    let report = project
        .run(&["amplify", "--dry-run", "--json"])
        .succeeds()
        .json();
    assert_fits_the_schema(&report);
    assert_eq!(report["stop_reason"], "dry_run");
    assert_eq!(report["estimate"]["starting_tests"], 3);
    project.run(&["list"]).exits(2).says("there is no run");
}

#[test]
fn a_run_that_ends_before_any_test_says_so_and_does_not_become_the_latest() {
    let project = ledger();
    project.run(&["mutate"]).succeeds();
    project
        .run(&["mutate", "--time=1ms", "--out=partial"])
        .succeeds()
        .prints("The time ran out");
    let partial: Value = serde_json::from_str(&project.read("partial/report.json")).unwrap();
    assert_eq!(partial["stop_reason"], "time");
    assert_eq!(partial["complete"], false);
    assert_eq!(project.report()["complete"], true);
    project.run(&["list"]).succeeds().prints("Account.withdraw");
}

#[cfg(unix)]
#[test]
fn an_interrupt_exits_130_and_keeps_the_report() {
    let project = Fixture::uncompiled("ledger", &[Library::Junit4]);
    let test = project.read("test/bank/AccountTest.java").replace(
        "withdrawReducesBalance() {",
        "withdrawReducesBalance() throws Exception { Thread.sleep(700);",
    );
    project.write("test/bank/AccountTest.java", test);
    project.compile().succeeds();

    let mut command = caseharden(project.root());
    command.args(["mutate", "--jobs=1"]).stdout(Stdio::null());
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().starts_with("Judging")));
    // SAFETY: kill takes no pointers, and the child has not been waited for.
    unsafe { libc::kill(child.id().try_into().unwrap(), libc::SIGINT) };

    assert_eq!(child.wait().unwrap().code(), Some(130));
    let report = project.report();
    assert_eq!(report["stop_reason"], "interrupted");
    assert_eq!(report["tests"]["ran"], 3);
    assert_ne!(report["mutants"]["not_run"], 0);
}

#[test]
fn a_newer_store_is_left_untouched() {
    let project = Fixture::uncompiled("ledger", &[]);
    project.write(".caseharden/.gitignore", "*\n");
    project.write(".caseharden/store.sqlite", "");
    let path = project.path(".caseharden/store.sqlite");
    let newer = rusqlite::Connection::open(&path).unwrap();
    newer.pragma_update(None, "user_version", 999).unwrap();
    let before = fs::read(&path).unwrap();

    for command in ["mutate", "list"] {
        project.run(&[command]).exits(2).says("newer caseharden");
    }
    assert_eq!(fs::read(&path).unwrap(), before);
    assert_eq!(
        fs::read_dir(project.path(".caseharden")).unwrap().count(),
        2
    );
}

#[test]
fn a_damaged_store_is_named_and_its_runs_outlive_it() {
    let project = ledger();
    project.run(&["mutate"]).succeeds();
    project.write(
        ".caseharden/store.sqlite",
        "not a database, and long enough to tell",
    );
    project
        .run(&["list"])
        .exits(2)
        .says("store.sqlite")
        .says("delete it");

    fs::remove_file(project.path(".caseharden/store.sqlite")).unwrap();
    project.run(&["mutate"]).succeeds();
    assert_eq!(project.report()["run"]["id"], "2");
}
