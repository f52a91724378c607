//! Fixtures for `check`: `change/` holds the tests as a change leaves them, each with its verdict in a
//! comment on its first line.

use std::collections::BTreeMap;
use std::process::Command;

use serde_json::Value;

use super::{Fixture, copy_folder, run};

impl Fixture {
    /// Makes the project as it is the only commit of a branch `main`.
    pub fn commit_as_main(&self) {
        self.write(".gitignore", "out/\ntarget/\nchange/\n");
        for words in ["init -q -b main", "add -A", "commit -q -m Base"] {
            let mut git = Command::new("git");
            git.args([
                "-c",
                "user.name=Test",
                "-c",
                "user.email=test@example.invalid",
            ]);
            git.args(["-c", "commit.gpgsign=false"])
                .args(words.split(' '));
            run(git.current_dir(self.root())).succeeds();
        }
    }

    pub fn make_the_change(&self, tests: &str) {
        copy_folder(&self.path("change"), &self.path(tests));
    }

    /// By method.
    pub fn marked_verdicts(&self) -> BTreeMap<String, String> {
        let files = walkdir::WalkDir::new(self.path("change"))
            .into_iter()
            .flatten();
        let text =
            String::from_iter(files.filter_map(|it| std::fs::read_to_string(it.path()).ok()));
        let marked = text.lines().filter_map(|line| {
            let (head, verdict) = line.split_once("{ // ")?;
            let (_, name) = head.split_once("void ").or(head.split_once("fun "))?;
            Some((name.split('(').next()?.replace('`', ""), verdict.to_owned()))
        });
        marked.collect()
    }
}

/// By method.
pub fn verdicts(report: &Value) -> BTreeMap<String, String> {
    let tests = report["check"]["tests"].as_array().unwrap().iter();
    let verdict = |it: &Value| it["verdict"].as_str().unwrap_or("not-judged").to_owned();
    tests
        .map(|it| (it["method"].as_str().unwrap().to_owned(), verdict(it)))
        .collect()
}

#[track_caller]
pub fn checked_test<'a>(report: &'a Value, method: &str) -> &'a Value {
    let mut tests = report["check"]["tests"].as_array().unwrap().iter();
    tests.find(|it| it["method"] == method).unwrap()
}

/// Each as the old test and the faulty line.
pub fn lost_kills(report: &Value) -> Vec<String> {
    let lost = report["check"]["lost_kills"].as_array().unwrap().iter();
    let text = |it: &Value| it.as_str().unwrap().to_owned();
    let lost =
        lost.map(|it| text(&it["killed_by"][0]) + ": " + &text(&it["mutant"]["diff"]["after"]));
    let mut lost = Vec::from_iter(lost);
    lost.sort();
    lost
}
