//! `--since`: which mutants a change selects.

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::support::{Fixture, Library, mutants, run};

/// The ledger, committed to `main` in a repository that starts one folder above it.
fn committed(prepare: impl Fn(&Fixture)) -> Fixture {
    let project = Fixture::uncompiled("ledger", &[Library::Junit4]);
    project.write(".gitignore", "out/\n");
    prepare(&project);
    project.compile().succeeds();
    git(&project, &["init", "-q", "-b", "main", ".."]);
    commit(&project);
    git(&project, &["checkout", "-q", "-b", "topic"]);
    project
}

fn git(project: &Fixture, words: &[&str]) {
    let mut git = Command::new("git");
    git.args([
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.invalid",
    ]);
    git.args(["-c", "commit.gpgsign=false"]);
    run(git.args(words).current_dir(project.root())).succeeds();
}

fn commit(project: &Fixture) {
    git(project, &["add", "-A"]);
    git(project, &["commit", "-q", "-m", "Change"]);
}

#[track_caller]
fn edit(project: &Fixture, file: &str, old: &str, new: &str) {
    let text = project.read(file);
    assert!(text.contains(old), "{text}");
    project.write(file, text.replace(old, new));
}

/// Compiles the project afresh, and gives the methods and lines that have a mutant in scope.
#[track_caller]
fn selected(project: &Fixture, flags: &[&str]) -> Vec<String> {
    fs::remove_dir_all(project.path("out")).unwrap();
    project.compile().succeeds();
    let run = project.run(&[&["mutate", "--since=main", "--json"], flags].concat());
    let report = run.succeeds().json();
    let place = |it: &Value| format!("{}:{}", it["method"].as_str().unwrap(), it["line"]);
    let mut places: Vec<_> = mutants(&report).iter().map(place).collect();
    places.dedup();
    places
}

#[test]
fn committed_uncommitted_and_untracked_lines_select_their_mutants() {
    let project = committed(|_| {});
    for (key, value) in [
        ("diff.noprefix", "true"),
        ("diff.external", "false"),
        ("diff.relative", "true"),
        ("color.ui", "always"),
    ] {
        git(&project, &["config", key, value]);
    }
    // What happens on the other branch after the merge base is not this branch's change.
    git(&project, &["checkout", "-q", "main"]);
    edit(&project, "main/bank/Fees.java", "* 5", "* 6");
    commit(&project);
    git(&project, &["checkout", "-q", "topic"]);

    edit(&project, "main/bank/Fees.java", "/ 100", "/ 50");
    commit(&project);
    edit(
        &project,
        "main/bank/Account.java",
        "balance - amount",
        "-amount + balance",
    );
    edit(&project, "main/bank/Account.java", "\n", "\r\n");
    let stray = "package bank;\nclass Rate { int twice(int x) { return 2 * x; } }\n";
    project.write("main/a folder's name/Rate.java", stray);
    assert_eq!(
        selected(&project, &[]),
        ["withdraw:14", "forTransfer:5", "twice:2"]
    );
    let whole_methods = selected(&project, &["--operators=DESCARTES"]);
    assert_eq!(whole_methods, ["withdraw:11", "forTransfer:5", "twice:2"]);

    let improved = project.run(&["improve", "--since=main", "--class=Fees", "--json"]);
    let improved = improved.succeeds().json();
    assert_eq!(improved["mutants"]["total"], 2);
    assert_eq!(improved["mutants"]["killed_after"], 2);
}

#[test]
fn a_deletion_selects_its_neighbours_and_a_move_only_what_it_edits() {
    let project = committed(|project| {
        project.write("main/old/Rate.java", "package old;\nclass Rate {\nint twice(int x) { return 2 * x; }\nint half(int x) { return x / 2; }\n}\n");
    });
    edit(
        &project,
        "main/bank/Account.java",
        "        balance = balance - amount;\n",
        "",
    );
    fs::rename(project.path("main/old"), project.path("main/né")).unwrap();
    edit(
        &project,
        "main/né/Rate.java",
        "package old",
        "package fresh",
    );
    edit(&project, "main/né/Rate.java", "x / 2", "x >> 1");
    let expected = ["withdraw:14", "half:4"];
    assert_eq!(selected(&project, &[]), expected);
    commit(&project);
    assert_eq!(selected(&project, &[]), expected);
}

#[test]
fn a_changed_test_helper_base_class_or_resource_selects_what_its_tests_reach() {
    let project = committed(|project| {
        project.write(
            "test/bank/Base.java",
            "package bank;\npublic abstract class Base {\nint amount = Amounts.usual();\n}\n",
        );
        project.write("test/bank/Amounts.java", "package bank;\nclass Amounts {\nstatic int usual() { return Amounts.class.getResource(\"usual.txt\") == null ? 0 : 300; }\n}\n");
        project.write("test/bank/usual.txt", "300");
        edit(
            project,
            "test/bank/FeesTest.java",
            "class FeesTest",
            "class FeesTest extends Base",
        );
    });
    let after = |file: &str, old: &str, new: &str| {
        edit(&project, file, old, new);
        let places = selected(&project, &[]);
        git(&project, &["checkout", "-q", "."]);
        places
    };
    assert_eq!(
        after("test/bank/AccountTest.java", "500", "600"),
        ["withdraw:11", "withdraw:12"]
    );
    let added = "    @Test\n    public void overdraft() {\n        Fees.forOverdraft(1);\n    }\n\n    @Test";
    assert_eq!(
        after("test/bank/FeesTest.java", "    @Test", added),
        ["forOverdraft:9"]
    );
    assert_eq!(
        after("test/bank/Amounts.java", "300", "400"),
        ["forTransfer:5"]
    );
    assert_eq!(
        after("test/bank/usual.txt", "300", "400"),
        ["forTransfer:5"]
    );

    fs::remove_file(project.path("test/bank/FeesTest.java")).unwrap();
    assert_eq!(selected(&project, &[]), ["forOverdraft:9", "forTransfer:5"]);
    assert_eq!(project.report()["mutants"]["uncovered"], 4);
}

#[test]
fn a_lost_call_a_broken_test_a_constant_and_an_unsilenced_line_are_all_seen() {
    let project = committed(|project| {
        let limit = "package bank;\npublic class Limit {\nstatic final int MOST = 9;\n}\n";
        project.write("main/bank/Limit.java", limit);
        project.write("main/bank/Card.java", "package bank;\npublic class Card {\nstatic int left(int x) {\nreturn Limit.MOST - x;\n}\nstatic int fee(int x) {\nreturn x / 2; // caseharden:ignore not agreed yet\n}\n}\n");
        project.write("test/bank/CardTest.java", "package bank;\npublic class CardTest {\n@org.junit.Test public void works() {\norg.junit.Assert.assertTrue(Card.left(1) > 1);\nnew Card();\n}\n}\n");
    });
    let (test, call) = ("test/bank/CardTest.java", "Card.left(1) > 1");
    for (file, old, new, place) in [
        (test, call, "true", "left:4"),
        (test, call, "Card.left(1) > 99", "left:4"),
        ("main/bank/Limit.java", "9", "8", "left:4"),
        (
            "main/bank/Card.java",
            " // caseharden:ignore not agreed yet",
            "",
            "fee:7",
        ),
    ] {
        edit(&project, file, old, new);
        assert_eq!(selected(&project, &[]), [place], "{old} to {new}");
        git(&project, &["checkout", "-q", "."]);
    }
}

#[test]
fn nothing_relevant_passes_without_a_jvm_and_no_merge_base_is_refused() {
    let project = committed(|_| {});
    project.write("README.md", "News");
    edit(
        &project,
        "main/bank/Fees.java",
        "public class",
        "// Charged monthly.\npublic class",
    );
    let flags = [
        "mutate",
        "--since=main",
        "--min-score=100",
        "--java-home=missing",
    ];
    project
        .run(&flags)
        .succeeds()
        .prints("The changes select no mutant");
    assert_eq!(project.report()["complete"], true);

    let since = |reference: &str| project.run(&["mutate", &format!("--since={reference}")]);
    since("origin/main")
        .exits(2)
        .says("no such commit")
        .says("shallow");
    since("--all").exits(2).says("no such commit");
    git(&project, &["checkout", "-q", "--orphan", "unrelated"]);
    commit(&project);
    since("main").exits(2).says("no merge base").says("shallow");
}
