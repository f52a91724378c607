//! `reject`, the decisions file, and what later commands make of it.

use std::fs;

use serde_json::json;

use super::{ACCOUNT_TEST, ledger, review, states};
use crate::support::{Fixture, Library};

const DECISIONS: &str = "caseharden-decisions.toml";

#[test]
fn a_rejected_proposal_is_not_applied_until_that_is_undone() {
    let project = ledger();
    let untouched = project.read(ACCOUNT_TEST);
    let reason = "see \"docs\"\n[[rejected]] é";
    review(&project, &["reject", "pa", "--reason", reason])
        .succeeds()
        .prints(DECISIONS);
    assert_eq!(states(&project), ["rejected", "open"]);
    let shown = review(&project, &["show", "pa", "--json"])
        .succeeds()
        .json();
    assert_eq!(shown["proposal"]["reason"], reason);
    review(&project, &["reject", "pa"])
        .succeeds()
        .prints("rejected already");

    review(&project, &["apply", "pa"])
        .exits(2)
        .says("reject --undo pa11111");
    review(&project, &["apply", "--all"])
        .succeeds()
        .prints("Left out 1 proposal");
    assert_eq!(project.read(ACCOUNT_TEST), untouched);

    // A colleague has the file, and no run.
    project.run(&["reject", "--undo", "pa"]).succeeds();
    project
        .run(&["reject", "--undo", "pa"])
        .exits(2)
        .says("nothing rejected");
    assert_eq!(states(&project), ["open", "applied"]);
}

#[test]
fn the_decisions_lose_nothing_however_they_were_saved() {
    let text =
        "# Café rules\r\nversion = 1\r\n[[rejected]]\r\nmutants = ['zz'] # later\r\nby = 'Zoë'";
    let utf_16 = format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let latin_1 = text.chars().map(|it| it as u8).collect();
    for bytes in [format!("\u{feff}{text}").into_bytes(), utf_16, latin_1] {
        let project = ledger();
        project.write(DECISIONS, bytes);
        review(&project, &["reject", "pb", "pa"]).succeeds();
        let written = project.read(DECISIONS);
        let ids: Vec<_> = ["pa11111", "pb22222", "'zz'"]
            .map(|it| written.find(it).unwrap())
            .into();
        assert!(ids.is_sorted(), "{written}");

        review(&project, &["reject", "--undo", "pb", "pa"]).succeeds();
        let restored = project.read(DECISIONS);
        assert_eq!(restored.replace("\r\n\r\n", "\r\n").trim_end(), text);
    }
}

#[test]
fn a_conflict_in_the_decisions_stops_every_command_that_needs_them() {
    let project = ledger();
    let text = "version = 1\n[[rejected]]\n<<<<<<< HEAD\nmutants = ['a']\n=======\nmutants = ['b']\n>>>>>>> b\n";
    project.write(DECISIONS, text);
    let cause = "toml:3: a merge has left a conflict";
    for words in [&["reject", "pa"][..], &["apply", "--all"], &["list"]] {
        review(&project, words).exits(2).says(cause);
    }
    project.run(&["amplify"]).exits(2).says(cause);
    assert_eq!(project.read(DECISIONS), text);
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn what_was_rejected_is_not_offered_again_with_or_without_mutants() {
    let project = Fixture::new("ledger", &[Library::Junit4]);
    for selector in ["--selector=kills", "--selector=all"] {
        let words = [
            "amplify",
            "--class=Fees#forTransfer",
            "--effort=0",
            selector,
        ];
        project.run(&words).succeeds();
        let report = project.report();
        let proposals = report["proposals"].as_array().unwrap().iter();
        let ids: Vec<&str> = proposals.map(|it| it["id"].as_str().unwrap()).collect();
        project.run(&[&["reject"], &ids[..]].concat()).succeeds();

        // A comment changes the text, and with it the id.
        let again = project.run(&[&words[..], &["--comments=change"]].concat());
        again
            .succeeds()
            .prints("left out, as caseharden-decisions.toml says")
            .prints("has been rejected");
        assert_eq!(project.report()["proposals"], json!([]));
        fs::remove_file(project.path(DECISIONS)).unwrap();
    }
}
