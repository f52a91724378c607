//! `--shard` and `merge-shards`.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::reports::assert_fits_the_schema;
use crate::support::{Fixture, Library, caseharden, copy_folder, mutants, run};

/// Runs every shard, and returns the command that merges them.
fn shards(project: &Fixture, words: &[&str], count: usize) -> Vec<String> {
    let mut merge = vec!["merge-shards".to_owned()];
    for number in 1..=count {
        let mut command = caseharden(&checkout(project, number));
        command
            .env("CI_NODE_INDEX", number.to_string())
            .env("CI_NODE_TOTAL", count.to_string());
        merge.push(
            project
                .path(&format!("shard {number}"))
                .display()
                .to_string(),
        );
        run(command
            .args(words)
            .args(["--shard=auto", "--out", &merge[number]]))
        .succeeds();
    }
    merge
}

fn kills(report: &Value) -> Vec<String> {
    let proposals = report["proposals"].as_array().unwrap().iter();
    let mut kills = Vec::from_iter(
        proposals
            .flat_map(|it| it["kills"].as_array().unwrap())
            .map(Value::to_string),
    );
    kills.sort();
    kills
}

#[test]
fn merged_verdicts_are_those_of_a_single_run_and_a_wrong_set_of_shards_is_named() {
    let project = Fixture::new("ledger", &[Library::Junit4]);
    let whole = project
        .run(&["mutate", "--json", "--out=whole"])
        .succeeds()
        .json();
    let merge = shards(&project, &["mutate", "--min-score=99"], 3);
    let sizes = [1, 2, 3].map(|it| {
        project
            .read(&format!("shard {it}/mutations.xml"))
            .lines()
            .count()
    });
    assert!(
        sizes.iter().max().unwrap() - sizes.iter().min().unwrap() <= 1,
        "{sizes:?}"
    );

    let elsewhere = tempfile::tempdir().unwrap();
    let merged = run(caseharden(elsewhere.path())
        .args(&merge)
        .args(["--out=.", "--json"]))
    .exits(1)
    .json();
    assert_fits_the_schema(&merged);
    let merged: Value =
        serde_json::from_str(&merged.to_string().replace("checkout 1", "ledger")).unwrap();
    assert_eq!(
        (mutants(&merged), &merged["score"], &merged["tests"]),
        (mutants(&whole), &whole["score"], &whole["tests"])
    );
    assert_eq!(
        fs::read_to_string(elsewhere.path().join("mutations.xml")).unwrap(),
        project.read("whole/mutations.xml")
    );
    run(caseharden(project.root())
        .args(&merge)
        .arg("--min-score=10"))
    .succeeds()
    .prints("Shards     3");
    let survivor = mutants(&whole)
        .iter()
        .rfind(|it| it["verdict"] == "survived")
        .unwrap()["id"]
        .as_str()
        .unwrap();
    project
        .run(&["show", survivor])
        .succeeds()
        .prints("transferHasFee");

    let refused = |folders: &[&str], message: &str| {
        project
            .run(&[&["merge-shards", "shard 1"], folders].concat())
            .exits(2)
            .says(message)
    };
    refused(&["shard 3"], "no folder holds shard 2/3");
    refused(&["shard 2", "shard 2"], "are both shard 2");
    refused(&["whole"], "whole holds a run that is no shard");
    refused(&["gone"], "gone is no folder");
    let shard_two = |flag| {
        project
            .run(&["mutate", "--min-score=99", "--shard=2/3", "--out=odd", flag])
            .succeeds()
    };
    shard_two("--class=Fees");
    refused(
        &["odd"],
        "shard 1 and odd are not shards of one run. They differ in the setting class",
    );
    project.write(
        "main/bank/Fees.java",
        project.read("main/bank/Fees.java").replace("100", "50"),
    );
    project.compile().succeeds();
    shard_two("--jobs=1");
    refused(&["odd"], "They differ in the compiled classes");
    project.write(
        "odd/report.json",
        project
            .read("shard 2/report.json")
            .replace("\"finished\"", "\"interrupted\""),
    );
    refused(&["odd"], "holds shard 2/3, which was interrupted");
    refused(&["odd/report.json"], "report.json is no folder");
    refused(&["."], "holds folders of runs");
    refused(
        &["shard 2", "shard 3", "--out=./shard 2"],
        "would replace the shard",
    );
    project
        .run(&["mutate", "--shard=0/3"])
        .exits(2)
        .says("from 1 to N");
    project
        .run(&["api", "--shard=1/3"])
        .exits(2)
        .says("cannot split");
}

#[test]
fn a_proposal_that_another_shards_makes_up_for_is_dropped() {
    let project = Fixture::new("shared-gaps", &[Library::Junit4]);
    let merge = shards(&project, &["amplify", "--effort=50"], 2);
    let parts = [1, 2].map(|it| {
        serde_json::from_str::<Value>(&project.read(&format!("shard {it}/report.json"))).unwrap()
    });
    let merged = run(caseharden(project.root())
        .args(&merge)
        .args(["--json", "--apply"]))
    .succeeds()
    .json();

    let count = |report: &Value| report["proposals"].as_array().unwrap().len();
    assert!(
        count(&merged) < count(&parts[0]) + count(&parts[1]),
        "{}",
        project.patch()
    );
    assert_eq!(
        kills(&merged),
        Vec::from_iter(BTreeSet::from_iter(parts.iter().flat_map(kills)))
    );
    project.compile().succeeds();
    let after = project.run(&["mutate", "--json"]).succeeds().json();
    assert_eq!(
        after["mutants"]["killed_before"],
        merged["mutants"]["killed_after"]
    );
    run(caseharden(project.root()).args(&merge))
        .exits(2)
        .says("other classes than this project has");
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn coverage_and_borrowed_mutants_merge_to_what_a_single_run_gives() {
    let project = Fixture::new("ledger", &[Library::Junit4]);
    let words = ["generate", "--selector=coverage", "--effort=50"];
    let whole = project
        .run(&[&words[..], &["--json"]].concat())
        .succeeds()
        .json();
    let merge = shards(&project, &words, 2);
    let merged = run(caseharden(project.root()).args(merge).arg("--json"))
        .succeeds()
        .json();
    assert_eq!(merged["coverage"], whole["coverage"]);

    let project = Fixture::uncompiled("tests-in-other-modules", &[]);
    fs::remove_file(project.path("caseharden.toml")).unwrap();
    let words = ["amplify", "--effort=100", "--no-build-check"];
    let whole = project
        .run(&[&words[..], &["--json"]].concat())
        .succeeds()
        .json();
    let merge = shards(&project, &words, 2);
    let merged = run(caseharden(project.root())
        .args(merge)
        .args(["--json", "--no-build-check"]))
    .succeeds()
    .json();
    assert_eq!(
        (mutants(&merged), kills(&merged)),
        (mutants(&whole), kills(&whole))
    );
}

/// On a plain classpath the module is named after its folder, which differs between machines.
fn checkout(project: &Fixture, number: usize) -> PathBuf {
    if !project.path("caseharden.toml").exists() {
        return project.root().to_owned();
    }
    let copy = project.root().with_file_name(format!("checkout {number}"));
    for part in ["main", "test", "out"] {
        copy_folder(&project.path(part), &copy.join(part));
    }
    fs::copy(
        project.path("caseharden.toml"),
        copy.join("caseharden.toml"),
    )
    .unwrap();
    copy
}
