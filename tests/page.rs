//! The page in real Chromium. Each test here prepares a project, on which a file of `web/tests`
//! starts the server and drives the browser.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::support::{Fixture, Library, run};

/// `web`, with its packages installed.
static WEB: LazyLock<PathBuf> = LazyLock::new(|| {
    let web = Path::new(env!("CARGO_MANIFEST_DIR")).join("web");
    if !web.join("node_modules/playwright-core").exists() {
        let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
        run(npm.current_dir(&web).args(["ci", "--include=dev"])).succeeds();
    }
    web
});

#[track_caller]
fn browse(project: &Fixture, topic: &str) {
    run(Command::new("node")
        .args(["--test", "--test-reporter=spec"])
        .arg(WEB.join(format!("tests/{topic}.test.js")))
        .current_dir(project.root())
        .env("XDG_CONFIG_HOME", project.path("user"))
        .env("CASEHARDEN_BINARY", env!("CARGO_BIN_EXE_caseharden")))
    .succeeds();
}

fn till() -> Fixture {
    Fixture::new("browsed", &[Library::Junit4])
}

/// Measures one sale, as the origin `system`.
fn sell(project: &Fixture) {
    let measure = ["coverage", "run", "--origin", "system", "--"];
    let sale = ["java", "-cp", "out/main", "till.Main", "sell", "10"];
    project.run(&[&measure[..], &sale].concat()).succeeds();
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn coverage_is_measured_uploaded_compared_by_origin_and_removed() {
    let project = till();
    sell(&project);
    (project.run(&["coverage", "export", "--exec", "sale.exec"])).succeeds();
    (project.run(&["coverage", "remove", "system"])).succeeds();

    browse(&project, "coverage");
}

#[test]
fn gaps_graph_and_source_are_explored() {
    let project = Fixture::uncompiled("browsed", &[Library::Junit4]);
    let method = |it| format!("    int m{it}() {{\n        return {it};\n    }}\n\n");
    let methods: String = (0..1250).map(method).collect();
    let long = format!("package till;\nclass Tall {{\n{methods}}}\n");
    project.write("main/till/Tall.java", long);
    project.compile().succeeds();
    sell(&project);

    browse(&project, "exploring");
}

#[test]
fn a_run_is_watched_and_its_proposals_are_reviewed() {
    browse(&till(), "reviewing");
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn a_saved_report_answers_as_the_server_does() {
    let project = till();
    sell(&project);
    project.run(&["coverage", "run"]).succeeds();
    (project.run(&["improve", "--class", "till.Checkout"])).succeeds();

    browse(&project, "saved");
}

#[test]
fn bare_classes_with_markup_for_a_name_are_shown_as_text() {
    // javac takes no such name, so it replaces one of the same length in the class file.
    let markup = "<img src=x onerror=alert(1)>";
    let name = "X".repeat(markup.len());
    let project = Fixture::empty("bare", &[]);
    let source = format!("class {name} {{ public static void main(String[] all) {{}} }}");
    project.write("main/Odd.java", source);
    project.compile().succeeds();
    let mut class = fs::read(project.path(&format!("out/main/{name}.class"))).unwrap();
    while let Some(at) = class
        .windows(name.len())
        .position(|it| it == name.as_bytes())
    {
        class[at..at + name.len()].copy_from_slice(markup.as_bytes());
    }
    project.write("classes/Odd.class", class);
    fs::remove_file(project.path("caseharden.toml")).unwrap();

    browse(&project, "bare");
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn blocked_code_is_marked() {
    browse(
        &Fixture::new("behind-barriers", &[Library::Junit4]),
        "blocked",
    );
}
