//! The documented ways from other generators' tests to an origin on the map.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use crate::support::{Fixture, Library, Running, caseharden, run};

const FARES: &str = "package fares;
public class Fare {
    public int cents(int age) {
        return age < 18 ? 100 : 250;
    }
}";

fn generators() -> PathBuf {
    static INSTALLING: Mutex<()> = Mutex::new(());
    let _turn = INSTALLING.lock();
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts/generators");
    run(&mut Command::new(script))
        .succeeds()
        .stdout
        .trim()
        .into()
}

fn covered(project: &Fixture, origin: &str, counter: &str) -> u64 {
    let table = project.coverage_table(&format!("origin:{origin}"));
    table["total"]["counters"][counter]["covered"]
        .as_u64()
        .unwrap()
}

#[test]
fn evosuites_tests_count_on_classes_that_were_instrumented_beforehand() {
    let jdk = PathBuf::from(
        std::env::var_os("CASEHARDEN_OLDEST_JDK").expect("scripts/test-full sets it"),
    );
    let (project, evosuite) = (
        Fixture::empty("fares", &[Library::Junit4]),
        generators().join("evosuite.jar"),
    );
    let tool = |name: &str| {
        let mut command = Command::new(jdk.join("bin").join(name));
        command.current_dir(project.root()).env("JAVA_HOME", &jdk);
        command
    };
    project.write("main/fares/Fare.java", FARES);
    project.compile().succeeds();
    run(tool("javac").args(["-g", "-d", "out/main", "main/fares/Fare.java"])).succeeds();
    let search = [
        "-class",
        "fares.Fare",
        "-projectCP",
        "out/main",
        "-criterion",
        "branch",
        "-Dsearch_budget=20",
    ];
    run(tool("java").arg("-jar").arg(&evosuite).args(search)).succeeds();

    project
        .coverage("instrument out/main --out measured")
        .succeeds();
    let classpath = [PathBuf::from("measured"), "evosuite-tests".into(), evosuite];
    let classpath =
        std::env::join_paths(classpath.into_iter().chain(Library::Junit4.jars())).unwrap();
    run(tool("javac")
        .arg("-cp")
        .arg(&classpath)
        .arg("evosuite-tests/fares/Fare_ESTest.java"))
    .succeeds();
    let junit = [
        "-Djacoco-agent.destfile=evosuite.exec",
        "org.junit.runner.JUnitCore",
        "fares.Fare_ESTest",
    ];
    run(tool("java").arg("-cp").arg(&classpath).args(junit)).succeeds();
    project
        .coverage("add evosuite.exec --origin evosuite")
        .succeeds();
    assert_eq!(covered(&project, "evosuite", "branch"), 2);
}

#[test]
fn what_schemathesis_reaches_in_a_running_service_is_an_origin() {
    let project = Fixture::new("notes-service", &[Library::Junit4]);
    let mut command = caseharden(project.root());
    command.env("PORT", "0").args([
        "coverage",
        "run",
        "--origin=fuzzer",
        "--",
        "java",
        "-cp",
        "out/main",
        "notes.NotesApp",
        "sound",
    ]);
    let service = Running::start(&mut command).until(|it| it.so_far().stdout.contains("Listening"));
    let port = service
        .so_far()
        .stdout
        .rsplit(' ')
        .next()
        .unwrap()
        .trim()
        .to_owned();
    // Only this part of the description, whose other operations refer to another host.
    let description = "{openapi: 3.0.3, info: {title: N, version: '1'}, paths: {/count: {get: {responses: {'200': {description: C}}}}}}";
    project.write("count.yaml", description);
    let mut fuzzer = Command::new(generators().join("bin/schemathesis"));
    fuzzer.current_dir(project.root()).args([
        "run",
        "count.yaml",
        "--checks=not_a_server_error",
        "--max-examples=5",
    ]);
    run(fuzzer
        .arg(format!("--url=http://127.0.0.1:{port}"))
        .args(["-H", "Authorization: Bearer ticket"]))
    .succeeds();
    service.end_with(libc::SIGINT).exits(130);
    // The constructor, the initialiser, `main`, `serve`, `route` and `reply`.
    assert_eq!(covered(&project, "fuzzer", "method"), 6);
}
