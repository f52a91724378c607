//! `extend` against a stand-in server: what becomes of a key, and of a run whose provider dies.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::sync::{Mutex, mpsc};

use serde_json::json;

use crate::support::model_server::{ModelServer, Response};
use crate::support::{Fixture, Library, Running, caseharden, run};

const KEY: &str = "sk-made-up-0123456789abcdefghij";
const VARIABLES: [&str; 3] = ["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "TEAM_KEY"];

fn with_keys(project: &Fixture) -> Command {
    let mut command = caseharden(project.root());
    command.envs(VARIABLES.map(|name| (name, KEY)));
    command
}

fn extend(project: &Fixture, server: &ModelServer) -> Command {
    let mut command = with_keys(project);
    command.args([
        "extend",
        "--class=Purse",
        "--model=small",
        "--record=recorded",
    ]);
    command.args(["--model-url", &server.url()]);
    command
}

fn holds_key(bytes: &[u8]) -> bool {
    String::from_utf8_lossy(bytes).contains(&KEY[8..20])
}

#[test]
fn the_key_reaches_the_server_and_nothing_else() {
    let project = Fixture::new("model-replies", &[Library::Junit4]);
    let reply = project.read("replies/targets.md");
    let (release, released) = mpsc::channel::<()>();
    let released = Mutex::new(released);
    let server = ModelServer::start(move |request| {
        let sent = &request.headers["authorization"];
        if request.number == 0 {
            let echoed = reply.replace("  List<Integer>", &format!("  // {sent}\n  List<Integer>"));
            return Response::chat(&echoed);
        }
        let _ = released.lock().unwrap().recv();
        Response::error(401, json!({ "message": format!("{sent} has expired") }))
    });
    let proxy = ModelServer::start(|_| Response::HangUp);
    let mut command = extend(&project, &server);
    command.args(["--model-key-env=TEAM_KEY", "-v", "--out=copy"]);
    command.envs(["ALL_PROXY", "HTTP_PROXY"].map(|name| (name, proxy.url())));
    command.env_remove("NO_PROXY").env_remove("no_proxy");

    // The second call asks for a repair, so the compiler is running by then.
    let running = Running::start(&mut command).until(|_| server.requests().len() == 2);
    let children = running.children("").into_iter();
    let environments = children.filter_map(|id| fs::read(format!("/proc/{id}/environ")).ok());
    let environments = Vec::from_iter(environments);
    assert!(environments.len() >= 2 && !environments.iter().any(|it| holds_key(it)));
    drop(release);

    let ended = running.finish().exits(2);
    let ended = ended.says("Bearer [key] has expired").says("in TEAM_KEY");
    assert!(!holds_key((ended.stdout + &ended.stderr).as_bytes()));
    assert_eq!(
        server.requests()[0].headers["authorization"],
        format!("Bearer {KEY}")
    );
    assert!(proxy.requests().is_empty());
    assert!(project.patch().contains("splitGivesEqualShares"));
    assert_eq!(fs::read_dir(project.path("recorded")).unwrap().count(), 1);
    for entry in walkdir::WalkDir::new(project.root()) {
        let path = entry.unwrap().into_path();
        assert!(
            !path.is_file() || !holds_key(&fs::read(&path).unwrap()),
            "{path:?}"
        );
    }
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn a_build_inherits_no_key() {
    let project = Fixture::empty("built", &[]);
    fs::remove_file(project.path("caseharden.toml")).unwrap();
    project.write("pom.xml", "<project/>");
    let script = "#!/bin/sh\nenv >\"$MAVEN_HOME/environment\"\nexit 1\n";
    project.write("maven/bin/mvn", script);
    let executable = fs::Permissions::from_mode(0o755);
    fs::set_permissions(project.path("maven/bin/mvn"), executable).unwrap();
    let check = |words: &[&str]| {
        let mut command = with_keys(&project);
        run(command.env("MAVEN_HOME", project.path("maven")).args(words)).exits(3);
        let environment = project.read("maven/environment");
        assert!(environment.contains("MAVEN_HOME=") && !holds_key(environment.as_bytes()));
        fs::remove_file(project.path("maven/environment")).unwrap();
    };
    check(&["extend", "--model-command=true", "--model-key-env=TEAM_KEY"]);
    project.write("user/caseharden/config.toml", "model-key-env = 'TEAM_KEY'");
    for words in [&["mutate"][..], &["map"], &["coverage", "run"]] {
        check(words);
    }
}

#[test]
fn a_project_cannot_name_a_provider() {
    let project = Fixture::empty("pull request", &[]);
    for key in [
        "provider",
        "model-url",
        "model-command",
        "model-key-env",
        "record",
        "replay",
    ] {
        project.configure(&format!("{key} = 'x'"));
        let refusal = format!("`{key}` cannot be set in a configuration file");
        project.run(&["extend"]).exits(2).says(&refusal);
    }
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn a_provider_that_dies_midway_leaves_the_finished_work_and_is_not_paid_twice() {
    let project = Fixture::new("model-replies", &[Library::Junit4]);
    let reply = project.read("replies/targets.md");
    let dying = ModelServer::start(move |request| match request.number {
        0 => Response::chat(&reply),
        _ => Response::HangUp,
    });
    let ended = run(&mut extend(&project, &dying)).exits(2);
    ended.says("does not answer").says("tried 3 times");
    let (report, patch) = (project.report(), project.patch());
    assert_eq!(report["stop_reason"], "provider");
    assert_eq!(report["complete"], false);
    assert_eq!(report["model_use"]["attempts"][0]["input_tokens"], 100);
    assert!(patch.contains("splitGivesEqualShares"), "{patch}");

    let revived = ModelServer::start(|_| Response::chat("I have nothing to add."));
    run(extend(&project, &revived).arg("--replay=recorded")).succeeds();
    assert_eq!(project.patch(), patch);
    assert_eq!(revived.requests()[0].body, dying.requests()[1].body);
}
