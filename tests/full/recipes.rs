//! The action, on a real repository and a stand-in for GitHub's API, and the other recipes under their checkers.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

use crate::support::{
    Fixture, Library, Run, copy_folder, git, neighbour, path_with_the_binary, repository, run,
};

#[test]
fn workflows_and_manifests_pass_their_checkers() {
    let folder = tempfile::tempdir().unwrap();
    copy_folder(
        &repository().join(".github"),
        &folder.path().join(".github"),
    );
    fs::copy(
        repository().join("action.yml"),
        folder.path().join("action.yml"),
    )
    .unwrap();
    // actionlint reads the inputs of an action only if it is local.
    let workflow = fs::read_to_string(repository().join("recipes/github/workflow.yml")).unwrap();
    let local = workflow.replace(
        concat!("OWNER/caseharden@v", env!("CARGO_PKG_VERSION")),
        "./",
    );
    fs::write(folder.path().join(".github/workflows/use.yml"), local).unwrap();
    git(folder.path(), &["init", "-q"]);
    run(neighbour("bin/actionlint").current_dir(folder.path())).succeeds();

    for (schema, file) in [
        ("github-actions", "action.yml"),
        ("gitlab-ci", "recipes/gitlab-ci.yml"),
    ] {
        run(neighbour("python/bin/check-jsonschema")
            .args(["--builtin-schema", schema, file])
            .current_dir(repository()))
        .succeeds();
    }
    run(neighbour("python/bin/kubernetes-validate")
        .args(["--strict", "shards.yaml", "merge.yaml"])
        .current_dir(repository().join("recipes/kubernetes")))
    .succeeds();
}

/// Keeps one list of comments or pull requests, as an app's token would see it.
fn github(items: Arc<Mutex<Vec<Value>>>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for stream in listener.incoming() {
            let mut stream = BufReader::new(stream.unwrap());
            let head = Vec::from_iter(
                (&mut stream)
                    .lines()
                    .map(Result::unwrap)
                    .take_while(|it| !it.is_empty()),
            );
            let length = head
                .iter()
                .find_map(|it| it.strip_prefix("Content-Length: ")?.parse().ok());
            let mut body = vec![0; length.unwrap_or(0)];
            stream.read_exact(&mut body).unwrap();
            let mut body: Value = serde_json::from_slice(&body).unwrap_or_default();
            let (words, mut items) = (Vec::from_iter(head[0].split(' ')), items.lock().unwrap());
            let is_refused =
                words[1] == "/user" || !head.iter().any(|it| it == "Authorization: Bearer ticket");
            match words[0] {
                "POST" if !is_refused => {
                    (body["id"], body["number"], body["user"]) = (
                        items.len().into(),
                        items.len().into(),
                        json!({ "type": "Bot" }),
                    );
                    items.push(body);
                }
                "PATCH" if !is_refused => {
                    items[words[1]
                        .rsplit('/')
                        .next()
                        .unwrap()
                        .parse::<usize>()
                        .unwrap()]["body"] = body["body"].take()
                }
                _ => {}
            }
            let status = if is_refused { 403 } else { 200 };
            let reply = format!(
                "HTTP/1.1 {status} \r\nConnection: close\r\n\r\n{}",
                json!(*items)
            );
            stream.get_mut().write_all(reply.as_bytes()).unwrap();
        }
    });
    address
}

fn step(script: &str, project: &Fixture, temp: &Path, variables: &[(&str, &str)]) -> Run {
    let mut command = Command::new(repository().join("recipes/github").join(script));
    command
        .current_dir(project.root())
        .env("XDG_CONFIG_HOME", temp)
        .env("RUNNER_TEMP", temp);
    command
        .env("GITHUB_OUTPUT", temp.join("output"))
        .env("GITHUB_STEP_SUMMARY", temp.join("summary"));
    command.envs([
        ("BINARY", env!("CARGO_BIN_EXE_caseharden")),
        ("TOKEN", "ticket"),
        ("GITHUB_REPOSITORY", "a/b"),
        ("GITHUB_REF_NAME", "main"),
    ]);
    run(command.envs(variables.iter().copied()))
}

#[test]
fn the_action_keeps_one_comment_and_one_branch() {
    let (project, temp) = (
        Fixture::new("ledger", &[Library::Junit4]),
        tempfile::tempdir().unwrap(),
    );
    let (top, temp) = (project.root().parent().unwrap(), temp.path());
    git(temp, &["init", "-q", "--bare", "remote"]);
    git(top, &["init", "-q", "-b", "main"]);
    git(top, &["add", "ledger/main", "ledger/test"]);
    git(top, &["commit", "-qm", "start"]);
    git(
        top,
        &[
            "remote",
            "add",
            "origin",
            temp.join("remote").to_str().unwrap(),
        ],
    );
    let folder_of = |command: &str| {
        step(
            "run.sh",
            &project,
            temp,
            &[("COMMAND", command), ("PUBLISH", "none")],
        )
        .succeeds()
        .prints("::warning file=ledger/main/bank/");
        let output = fs::read_to_string(temp.join("output")).unwrap();
        output
            .lines()
            .rev()
            .find_map(|it| it.strip_prefix("folder="))
            .unwrap()
            .to_owned()
    };
    let scored = folder_of("mutate\n--class * --min-score 99");
    assert!(
        fs::read_to_string(temp.join("output"))
            .unwrap()
            .ends_with("status=1\n")
    );
    let (amplified, fewer) = (folder_of("amplify"), folder_of("amplify --class Fees"));

    let comments = Arc::new(Mutex::new(Vec::new()));
    let api = github(comments.clone());
    let comment = |folder: &str| {
        step(
            "comment.sh",
            &project,
            temp,
            &[
                ("GITHUB_API_URL", &api),
                ("FOLDER", folder),
                ("PULL_REQUEST", "7"),
                ("KEY", "job"),
            ],
        )
        .succeeds()
    };
    comment(&scored);
    // Someone else's copy of it, mark and all, is not ours to edit.
    comments.lock().unwrap()[0]["user"] = json!({ "type": "User" });
    comment(&scored);
    comment(&amplified);
    let bodies = Vec::from_iter(
        comments
            .lock()
            .unwrap()
            .iter()
            .map(|it| it["body"].to_string()),
    );
    assert!(
        bodies.len() == 2
            && bodies[0].contains("**missed**")
            && bodies[1].contains("Proposed tests"),
        "{bodies:?}"
    );

    let pulls = Arc::new(Mutex::new(Vec::new()));
    let api = github(pulls.clone());
    let publish = |folder: &str| {
        step(
            "branch.sh",
            &project,
            temp,
            &[
                ("GITHUB_API_URL", &api),
                ("FOLDER", folder),
                ("BRANCH", "tests"),
            ],
        )
        .succeeds()
    };
    let changed = || git(top, &["diff", "--name-only", "main", "origin/tests"]);
    publish(&amplified);
    assert_eq!(
        changed(),
        "ledger/test/bank/AccountTest.java\nledger/test/bank/FeesTest.java"
    );
    publish(&fewer);
    assert_eq!(
        (changed().as_str(), pulls.lock().unwrap().len()),
        ("ledger/test/bank/FeesTest.java", 1)
    );
    assert_eq!(
        git(top, &["status", "--porcelain", "--untracked-files=no"]),
        ""
    );
    git(top, &["push", "-qf", "origin", "main:tests"]);
    publish(&amplified).prints("Someone has committed to tests");
}

#[test]
fn a_slurm_array_with_a_requeued_task_merges_to_a_single_run() {
    let (project, results) = (
        Fixture::new("ledger", &[Library::Junit4]),
        tempfile::tempdir().unwrap(),
    );
    let mut command = Command::new(repository().join("scripts/slurm"));
    command
        .arg(repository().join("bench/slurm.sh"))
        .arg(results.path())
        .args(["amplify", "--effort=100", "--jvm-arg", "-Xss4m", "-Da=b"]);
    command
        .current_dir(project.root())
        .env("PATH", path_with_the_binary())
        .env("XDG_CONFIG_HOME", results.path());
    let printed = run(&mut command).succeeds().stdout;
    let figures: Value =
        serde_json::from_str(printed.strip_prefix("Restarts=1").expect(&printed)).unwrap();
    assert_eq!(
        (&figures["same_verdicts"], &figures["kills"][1]),
        (&json!(true), &figures["kills"][0])
    );
    assert!(figures["kills"][0].as_u64() > Some(2), "{figures}");
}
