//! Runs that are killed, lose their workers or meet other runs, and what `apply` leaves of a file.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::support::{Fixture, Library, Running, caseharden, comes_true, processes_in};

const ACCOUNT_TEST: &str = "test/bank/AccountTest.java";
const FEES_TEST: &str = "test/bank/FeesTest.java";
/// What `-v` says of a unit that has been searched, and of those that were stored.
const SEARCHED: &str = " trials, ";
const REUSED: &str = "units need not be searched again";

fn ledger() -> Fixture {
    Fixture::new("ledger", &[Library::Junit4])
}

fn start(project: &Fixture, words: &[&str]) -> Running {
    Running::start(caseharden(project.root()).args(words))
}

#[test]
fn a_killed_run_goes_on_from_its_units_and_one_that_loses_its_runners_makes_up_for_them() {
    let project = ledger();
    let improve = ["improve", "-v", "--jobs=1"];
    let undisturbed = project.run(&[&improve[..], &["--no-cache"]].concat());
    undisturbed.succeeds().says(SEARCHED);
    let patch = project.patch();
    assert!(patch.contains("@Test"));

    let killed = start(&project, &improve).until_it_says(SEARCHED);
    assert_eq!(killed.end_with(libc::SIGKILL).status, None);
    assert!(comes_true(|| processes_in(project.root()).is_empty()));
    project.run(&improve).succeeds().says(REUSED);
    assert_eq!(project.patch(), patch);

    let anew = start(&project, &[&improve[..], &["--no-cache"]].concat());
    let anew = anew.until_it_says("seeds so far");
    assert!(anew.kill_children("caseharden.runner.Main") > 0);
    assert!(!anew.finish().succeeds().stderr.contains(REUSED));
    assert_eq!(project.patch(), patch);
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn a_unit_is_searched_again_after_a_change_to_its_settings_its_code_or_its_tests_text() {
    let project = ledger();
    let is_reused = |flags: &[&str]| {
        let run = project.run(&[&["improve", "-v", "--class=Fees"], flags].concat());
        run.succeeds().stderr.contains(REUSED)
    };
    let edit = |file: &str, old: &str, new: &str| {
        project.write(file, project.read(file).replace(old, new));
        project.compile().succeeds();
    };
    assert!(!is_reused(&[]));
    assert!(!is_reused(&["--seed=5"]));
    assert!(is_reused(&[]));

    edit("main/bank/Fees.java", "days * 5", "days * 7");
    assert!(!is_reused(&[]));
    // The class file stays the same.
    edit(FEES_TEST, "Fees.forTransfer", "bank.Fees.forTransfer");
    assert!(!is_reused(&[]));
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn two_runs_at_once_agree_and_a_daemon_ends_with_the_run_that_started_it() {
    let project = ledger();
    project.write(
        "format.sh",
        "setsid sh -c 'touch \"$0\"; exec sleep 600' \"$(dirname \"$0\")/started\" & wait",
    );
    let script = project.path("format.sh");
    let formatter = format!("--format-command=sh {}", script.display());
    let held = start(&project, &["improve", &formatter]);
    let [first, second] = ["--out=a", "--out=b"].map(|out| start(&project, &["improve", out]));
    first.finish().succeeds();
    second.finish().succeeds();
    assert!(project.read("a/tests.patch").contains("@Test"));
    assert_eq!(project.read("a/tests.patch"), project.read("b/tests.patch"));

    let held = held.until(|_| project.path("started").exists());
    held.end_with(libc::SIGKILL);
    assert!(comes_true(|| processes_in(project.root()).is_empty()));
    project.run(&["list"]).succeeds().prints("FeesTest");
}

#[test]
fn apply_keeps_modes_and_links_and_leaves_nothing_beside_them() {
    let project = Fixture::uncompiled("ledger", &[Library::Junit4]);
    let real = project.path("FeesTest.java");
    fs::rename(project.path(FEES_TEST), &real).unwrap();
    symlink(&real, project.path(FEES_TEST)).unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o750)).unwrap();
    fs::hard_link(project.path(ACCOUNT_TEST), project.path("twin")).unwrap();

    let both = ["pa", "pb"].map(|id| start(&project, &["apply", id, "--run=review"]));
    for apply in both {
        apply.finish().succeeds().prints("Applied 1 proposal");
    }

    assert!(project.path(FEES_TEST).is_symlink());
    assert!(project.read(FEES_TEST).contains("transferCostsOnePercent"));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o750);
    assert_eq!(project.read("twin").matches("@Test").count(), 3);
    assert_eq!(project.read("twin"), project.read(ACCOUNT_TEST));
    assert_eq!(fs::read_dir(project.path("test/bank")).unwrap().count(), 2);
}
