//! `apply`, `reject`, `list` and `show` on a fixed report of schema version 1, which must stay readable.

mod rejecting;

use std::fs;

use serde_json::json;

use crate::support::{Fixture, Library, Run};

const ACCOUNT_TEST: &str = "test/bank/AccountTest.java";
const FEES_TEST: &str = "test/bank/FeesTest.java";

fn ledger() -> Fixture {
    Fixture::uncompiled("ledger", &[Library::Junit4])
}

fn review(project: &Fixture, words: &[&str]) -> Run {
    project.run(&[words, &["--run", "review"]].concat())
}

fn edit(project: &Fixture, file: &str, from: &str, to: &str) {
    let text = project.read(file);
    assert!(text.contains(from), "{from} is not in {text}");
    project.write(file, text.replace(from, to));
}

#[test]
fn applied_tests_land_in_edited_files_and_kill_what_they_claim() {
    let project = ledger();
    edit(
        &project,
        ACCOUNT_TEST,
        "withdrawReducesBalance",
        "renamedSince",
    );
    edit(&project, FEES_TEST, "\n", "\r\n");
    review(&project, &["apply", "--all"])
        .succeeds()
        .prints("Applied 2 proposals");

    assert!(!project.read(FEES_TEST).replace("\r\n", "").contains('\n'));
    project.compile().succeeds();
    let report = project.run(&["mutate", "--json"]).succeeds().json();
    assert_eq!(report["tests"]["ran"], 5);
    assert_eq!(report["mutants"]["survived"], 0);
}

#[test]
fn applying_again_changes_nothing_even_after_a_formatter() {
    let project = ledger();
    review(&project, &["apply", "PB", "pb2"])
        .succeeds()
        .prints("Applied 1 proposal ");
    edit(&project, FEES_TEST, "(3, ", "(\n3,");
    let formatted = project.read(FEES_TEST);

    let result = review(&project, &["apply", "--all", "--json"])
        .succeeds()
        .json();
    let expected = json!({"applied": ["pa11111"], "already_applied": ["pb22222"], "rejected": [], "files": [ACCOUNT_TEST]});
    assert_eq!(result, expected);
    assert_eq!(project.read(FEES_TEST), formatted);
    review(&project, &["list"])
        .succeeds()
        .prints("transferCostsOnePercent  applied");
}

#[test]
fn one_conflict_stops_them_all_and_is_named() {
    let one_line = "package bank;\nimport org.junit.Test;\nclass FeesTest { void a() {} }\n";
    let taken = ledger()
        .read(FEES_TEST)
        .replace("transferHasFee", "transferCostsOnePercent");
    for (content, reason) in [
        (Some(one_line), "closing brace of bank.FeesTest"),
        (Some(&taken), "has its name"),
        (Some("package bank; class Other {\n}"), "does not declare"),
        (None, "cannot open"),
    ] {
        let project = ledger();
        let untouched = project.read(ACCOUNT_TEST);
        match content {
            Some(content) => project.write(FEES_TEST, content),
            None => fs::remove_file(project.path(FEES_TEST)).unwrap(),
        }
        let refused = review(&project, &["apply", "--all"]).exits(2);
        refused
            .says("pb22222  FeesTest.transferCostsOnePercent")
            .says(reason);
        assert_eq!(project.read(ACCOUNT_TEST), untouched);
    }
}

#[test]
fn a_read_only_file_stops_them_all() {
    let project = ledger();
    let untouched = project.read(ACCOUNT_TEST);
    let mut permissions = fs::metadata(project.path(FEES_TEST)).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(project.path(FEES_TEST), permissions).unwrap();

    review(&project, &["apply", "--all"])
        .exits(2)
        .says("read-only");
    assert_eq!(project.read(ACCOUNT_TEST), untouched);
    assert_eq!(fs::read_dir(project.path("test/bank")).unwrap().count(), 2);
}

#[test]
fn a_report_cannot_reach_outside_the_project() {
    let project = ledger();
    let original = project.read(FEES_TEST);
    project.write("../FeesTest.java", &original);
    edit(
        &project,
        "review/report.json",
        FEES_TEST,
        "../FeesTest.java",
    );

    review(&project, &["apply", "pb"])
        .exits(2)
        .says("inside the project");
    assert_eq!(project.read("../FeesTest.java"), original);
}

#[test]
fn show_gives_a_proposal_with_its_proof_and_a_mutant_with_its_catcher() {
    let project = ledger();
    review(&project, &["show", "pa"])
        .succeeds()
        .prints("pa11111  AccountTest.withdrawAllowsWholeBalance   from withdrawReducesBalance\n")
        .prints("        assertTrue(new Account(100).withdraw(100));\n")
        .prints(concat!(
            "  catches  Account.java:11   - if (amount > balance) {\n",
            "                             + if (amount >= balance) {\n"
        ));
    review(&project, &["show", "m2"])
        .succeeds()
        .prints("Caught by the proposal pb22222");
    let shown = review(&project, &["show", "m2", "--json"])
        .succeeds()
        .json();
    assert_eq!(shown["mutant"]["method"], "forTransfer");
}

#[test]
fn what_cannot_be_found_is_refused_with_a_next_step() {
    let project = ledger();
    review(&project, &["apply", "p"])
        .exits(2)
        .says("pa11111, pb22222");
    review(&project, &["show", "é"])
        .exits(2)
        .says("list --run review");
    review(&project, &["apply", ""])
        .exits(2)
        .says("no proposal");
    review(&project, &["apply"])
        .exits(2)
        .says("needs a terminal");
    project.run(&["apply", "--all"]).exits(2).says("improve");
    edit(
        &project,
        "review/report.json",
        "_version\": 1",
        "_version\": 2",
    );
    review(&project, &["list"]).exits(2).says("Upgrade");
}

#[test]
fn control_characters_in_a_report_are_written_out() {
    let project = ledger();
    edit(
        &project,
        "review/report.json",
        "withdraw(100)",
        "\\u001b[2J\\u009b",
    );
    for words in [&["show", "pa", "--color=always"][..], &["list", "--json"]] {
        review(&project, words)
            .succeeds()
            .prints("\\u001b[2J\\u009b");
    }
}

#[cfg(unix)]
#[test]
fn stepping_through_on_a_terminal_applies_what_is_accepted_and_records_what_is_rejected() {
    use std::io::Write;
    use std::os::fd::FromRawFd;
    use std::ptr::null_mut;

    let project = ledger();
    let untouched = project.read(ACCOUNT_TEST);
    let (mut ours, mut theirs) = (0, 0);
    // SAFETY: openpty fills in two new descriptors, which nothing else owns.
    let (mut keyboard, terminal) = unsafe {
        let opened = libc::openpty(&mut ours, &mut theirs, null_mut(), null_mut(), null_mut());
        assert_eq!(opened, 0);
        (fs::File::from_raw_fd(ours), fs::File::from_raw_fd(theirs))
    };
    keyboard.write_all(b"what?\nr\ntoo plain\nY\n").unwrap();

    let mut command = crate::support::caseharden(project.root());
    command.args(["apply", "--run", "review"]);
    command
        .stdin(terminal.try_clone().unwrap())
        .stderr(terminal);
    crate::support::run(&mut command)
        .succeeds()
        .prints("Applied 1 proposal ");
    assert_eq!(project.read(ACCOUNT_TEST), untouched);
    assert!(project.read(FEES_TEST).contains("transferCostsOnePercent"));
    review(&project, &["list"])
        .succeeds()
        .prints("withdrawAllowsWholeBalance  rejected: too plain");
}

#[test]
fn the_commands_that_improve_offers_work_and_agree_with_its_patch() {
    let project = Fixture::new("ledger", &[Library::Junit4]);
    let sources = || [ACCOUNT_TEST, FEES_TEST].map(|file| project.read(file));
    let before = sources();
    let summary = project.run(&["improve"]).succeeds();
    summary
        .prints("  catches  ")
        .prints("40.0% before")
        .prints("Funnel")
        .prints("apply --all");
    assert_eq!(sources(), before);
    let report = project.report();
    crate::reports::assert_fits_the_schema(&report);

    // A later `mutate` does not hide the proposals.
    project.run(&["mutate"]).succeeds();
    let id = report["proposals"][0]["id"].as_str().unwrap();
    project.run(&["show", id]).succeeds().prints("@Test");
    project.run(&["list", "proposals"]).succeeds().prints(id);
    project.run(&["apply", "--all"]).succeeds();
    assert_ne!(sources(), before);

    let mut undo = std::process::Command::new("git");
    undo.args(["apply", "--reverse", ".caseharden/runs/1/tests.patch"]);
    crate::support::run(undo.current_dir(project.root())).succeeds();
    assert_eq!(sources(), before);
}

#[test]
fn a_run_applies_its_own_proposals_on_request_and_then_explains_an_empty_result() {
    let project = Fixture::new("ledger", &[Library::Junit4]);
    let words = ["amplify", "--class=Fees#forTransfer", "--apply"];
    project
        .run(&words)
        .succeeds()
        .prints("Applied    1 test to 1 file");
    project.compile().succeeds();

    let again = project.run(&words).succeeds();
    again.prints("No proposals. The suite already catches every fault");
    assert_eq!(project.read(".caseharden/latest/tests.patch"), "");
}

fn states(project: &Fixture) -> Vec<String> {
    let listed = review(project, &["list", "--json"]).succeeds().json();
    let proposals = listed.as_array().unwrap().iter();
    proposals
        .map(|it| it["state"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_proposal_counts_as_applied_after_it_is_renamed() {
    let project = ledger();
    review(&project, &["apply", "pb"]).succeeds();
    edit(
        &project,
        FEES_TEST,
        "transferCostsOnePercent",
        "aBetterName",
    );
    assert_eq!(states(&project), ["open", "applied"]);
    edit(&project, FEES_TEST, "(3, ", "(4, ");
    assert_eq!(states(&project), ["open", "open"]);
}
