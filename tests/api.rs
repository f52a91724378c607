//! `api` on a small service that a command starts, and on one that runs already.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Fixture, Library, Run, Running, caseharden, processes_in, run};

const PASSWORD: &str = "open \"sesame\" &";
const LOGIN: [&str; 2] = ["--user=ada:${NOTES_PASSWORD}", "--login=POST /login"];

fn api(project: &Fixture, flags: &[&str]) -> Run {
    let mut command = caseharden(project.root());
    command
        .env("NOTES_PASSWORD", PASSWORD)
        .args(["api", "--max-proposals=all"]);
    run(command.args(LOGIN).args(flags))
}

fn started(project: &Fixture, flaw: &str, flags: &[&str]) -> Run {
    let command = format!("--start-command=java -cp out/main notes.NotesApp {flaw}");
    api(
        project,
        &[
            &[&*command, "--reset=POST /reset", "--login-token=token"],
            flags,
        ]
        .concat(),
    )
}

fn suspect<'a>(report: &'a Value, site: &str) -> &'a Value {
    let mut suspects = report["suspects"].as_array().unwrap().iter();
    suspects
        .find(|it| it["site"].as_str().unwrap().starts_with(site))
        .unwrap_or_else(|| panic!("{site}: {}", report["suspects"]))
}

#[test]
fn a_started_service_gets_sequences_and_its_faults_are_suspects() {
    let project = Fixture::new("notes-service", &[Library::Junit4]);
    started(&project, "sound", &[])
        .succeeds()
        .says("GET /legacy is skipped")
        .says("--allow net:notes.example.invalid:443");

    let (report, patch) = (project.report(), project.patch());
    for part in [
        "\"/notes/\" + field(newNote, \"id\")",
        "\"weight\": 4107",
        "\"vault\"",
        "ReportsTitleIsTaken",
        "stubPort()",
        "assertEquals(\"week\", field(reply, \"every\"))",
        "assertTrue(reply.statusCode() < 400);",
        "System.getenv(\"NOTES_PASSWORD\")",
    ] {
        assert!(patch.contains(part), "{part} in {patch}");
    }
    for part in ["sesame", "hooks.example", "\"made\"", "(500,", "some"] {
        assert!(!patch.contains(part), "{part} in {patch}");
    }
    assert!(
        report["proposals"]
            .as_array()
            .unwrap()
            .iter()
            .all(|it| it["covers"][0].is_object())
    );
    let crash = suspect(
        &report,
        "POST /notes/{number}/exports, in notes.NotesApp.handleNote",
    );
    assert_eq!(crash["exception"], "java.lang.ArithmeticException");
    let curl = crash["curl"].as_array().unwrap();
    assert!(
        curl.len() == 2
            && curl[1]
                .as_str()
                .unwrap()
                .contains("/exports?style=parchment"),
        "{crash}"
    );
    suspect(&report, "GET /count, status 200: count has another type");
    suspect(&report, "POST /archives, by way of NotesApp.route:");
    let refusal = suspect(&report, "GET /count, in notes.NotesApp.route");
    assert!(
        refusal["curl"]
            .to_string()
            .contains("Accept: text/x-unknown")
    );
    project.coverage("list").succeeds().prints("system");
    assert_eq!(processes_in(project.root()), [""; 0]);

    project.run(&["apply", "--all"]).succeeds();
    project.compile().succeeds();
    let mut junit = project.java();
    junit
        .env("NOTES_PASSWORD", PASSWORD)
        .arg("-cp")
        .arg(std::env::join_paths(project.classpath()).unwrap());
    let count = report["proposals"].as_array().unwrap().len();
    run(junit.args(["org.junit.runner.JUnitCore", "notes.NotesApiTest"]))
        .succeeds()
        .prints(&format!("OK ({count} tests)"));
}

#[test]
fn a_service_that_does_not_start_gives_its_cause_and_its_log() {
    let project = Fixture::new("notes-service", &[Library::Junit4]);
    started(&project, "broken", &[])
        .exits(3)
        .says("ended with status 1")
        .says("the notebook is locked");
    started(&project, "silent", &["--start-timeout=2s"])
        .exits(3)
        .says("did not listen")
        .says("Opening the notebook");
    assert_eq!(processes_in(project.root()), [""; 0]);
    api(&project, &[]).exits(2).says("--start-command");
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn a_service_that_dies_or_hangs_midway_costs_only_that_operation() {
    for (flaw, cause, log) in [
        ("dies", "ended with status 7", "has jammed"),
        ("hangs", "no reply within 2 s", "Waiting for the shredder"),
    ] {
        let project = Fixture::new("notes-service", &[Library::Junit5]);
        started(&project, flaw, &["--test-timeout=2s"])
            .succeeds()
            .says(cause)
            .says(log)
            .says("curl -X DELETE");
        assert!(project.patch().contains("readNote"), "{}", project.patch());
        assert_eq!(processes_in(project.root()), [""; 0]);
    }
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn a_running_service_is_tested_from_outside_and_never_sent_elsewhere() {
    let project = Fixture::new("notes-service", &[Library::Junit5, Library::RestAssured]);
    let mut java = Command::new("java");
    java.current_dir(project.root()).env("PORT", "0").args([
        "-cp",
        "out/main",
        "notes.NotesApp",
        "sound",
    ]);
    let service = Running::start(&mut java).until(|it| it.so_far().stdout.contains("Listening"));
    let base = format!(
        "--base-url=http://127.0.0.1:{}",
        service.so_far().stdout.rsplit(' ').next().unwrap().trim()
    );

    api(&project, &[&base, "--endpoint=/nots*"])
        .exits(2)
        .says("no operation matches /nots*");
    project.write("schema.graphqls", "type Query { notes: [String] }");
    api(&project, &[&base, "--description=schema.graphqls"])
        .exits(2)
        .says("GraphQL")
        .says("EvoMaster");
    let flags = [
        &base,
        "--login-body=name={user}&word={password}",
        "--exclude-endpoint=DELETE *",
        "--effort=10",
        "--rate=200",
    ];
    api(&project, &flags).succeeds();

    let patch = project.patch();
    for part in [
        "unique()",
        "field(newNote, \"id\")",
        ".statusCode(201)",
        "spareTheServer();",
        "headers.put(\"Cookie\"",
    ] {
        assert!(patch.contains(part), "{part} in {patch}");
    }
    assert!(
        !patch.contains(".delete(") && !patch.contains("(409)"),
        "{patch}"
    );
    let log = service.so_far().stdout;
    let callbacks = Vec::from_iter(log.lines().filter(|it| it.contains("http")));
    assert!(
        !callbacks.is_empty() && callbacks.iter().all(|it| it.contains("%2F127.0.0.1%3A")),
        "{log}"
    );

    project.run(&["apply", "--all"]).succeeds();
    project.compile().succeeds();
    api(&project, &flags)
        .succeeds()
        .prints("the class has that test already");
    assert_eq!(project.patch(), "");
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn rows_that_no_endpoint_makes_are_seeded_in_a_spring_application() {
    let project = Fixture::new("archive-service", &[Library::SpringBoot]);
    project
        .run(&[
            "api",
            "--endpoint=/scrolls*",
            "--selector=kills",
            "--class=ArchiveApplication#{read,lend}",
        ])
        .succeeds();
    assert!(
        !project.patch().contains("INSERT INTO LOAN"),
        "a request makes loans"
    );
    // Its only crash is on a title that we made up.
    assert_eq!(project.report()["suspects"], json!([]));
    let patch = project.patch();
    for part in [
        "MockMvc",
        "INSERT INTO SHELF",
        "INSERT INTO SCROLL",
        "jsonPath(\"$.days\")",
        "restoreRows",
    ] {
        assert!(patch.contains(part), "{part} in {patch}");
    }
    assert!(
        project.report()["score"]["after"].as_f64().unwrap() >= 75.0,
        "{patch}"
    );

    project.run(&["api", "--endpoint=/copies"]).succeeds();
    for part in [
        "HttpClient",
        "\"/archive\"",
        "multipart/form-data",
        "assertEquals(\"5\", field(reply, \"size\"))",
    ] {
        assert!(
            project.patch().contains(part),
            "{part} in {}",
            project.patch()
        );
    }
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn a_spring_application_that_goes_wrong_gives_its_cause_and_its_log() {
    let project = Fixture::new("archive-service", &[Library::SpringBoot]);
    let with = |flaw: &str, flag: &str| {
        let flaw = format!("--app-property=archive.flaw={flaw}");
        let run = project.run(&["api", "--effort=2", &flaw, flag]);
        assert_eq!(processes_in(project.root()), [""; 0]);
        run
    };
    with("broken", "--seed=0")
        .exits(3)
        .says("does not start")
        .says("the archive is flooded");
    with("silent", "--start-timeout=30s")
        .exits(3)
        .says("not up within 30 s")
        .says("Waiting for the keeper");
    for (flaw, log) in [
        ("dies", "The gas has escaped"),
        ("hangs", "Waiting for the keeper"),
    ] {
        with(flaw, "--exclude-endpoint=/copies")
            .succeeds()
            .says(log)
            .says("/fumigations");
        assert!(
            project.patch().contains("lendScroll"),
            "{}",
            project.patch()
        );
    }
}
