//! Each way to a file, a program or a server: who is refused, who is not, and what `--allow` changes.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use super::outside::{Outside, state_of};
use crate::engine::{Verdicts, set_aside};
use crate::support::{Fixture, Library, run};

const LIBRARY: &str = "--extra-classpath=out/library";

fn javac() -> Command {
    let home = std::env::var_os("JAVA_HOME");
    Command::new(home.map_or("javac".into(), |it| Path::new(&it).join("bin/javac")))
}

/// Java 8 prints its version to standard error, and as 1.8.
fn java_release() -> u32 {
    let version = run(javac().arg("-version")).stdout;
    let mut numbers = version.split(|it: char| !it.is_ascii_digit());
    numbers.find_map(|it| it.parse().ok()).unwrap_or(8)
}

fn fixture() -> Fixture {
    let fixture = Fixture::new("guarded-ways", &[Library::Junit4]);
    fs::create_dir(fixture.path("out/library")).unwrap();
    run(javac()
        .current_dir(fixture.root())
        .args(["-d", "out/library"])
        .arg("library/org/testcontainers/DockerClientFactory.java"))
    .succeeds();
    fixture
}

/// By `Class#method`, what would admit each test that was set aside.
fn wishes(fixture: &Fixture) -> BTreeMap<String, Vec<String>> {
    let report = fixture.report();
    let tests = report["tests"]["set_aside"].as_array().unwrap().iter();
    tests
        .map(|it| {
            let name = format!("{}#{}", it["class"], it["method"]).replace('"', "");
            let allow = serde_json::from_value(it["allow"].clone()).unwrap();
            (name.replace("shop.", ""), allow)
        })
        .collect()
}

fn tests_of(fixture: &Fixture, class: &str) -> Vec<String> {
    let source = fixture.read(&format!("test/shop/{class}.java"));
    let methods = source.split("public void ").skip(1);
    (methods.map(|rest| format!("{class}#{}", rest.split('(').next().unwrap()))).collect()
}

/// The JVM also verifies its own classes here, and so the patched ones.
#[test]
fn the_guard_alone_closes_every_way_and_names_what_would_open_it() {
    let (fixture, outside) = (fixture(), Outside::new());
    let before = state_of(&outside.folder);

    run((outside.command(&fixture, "mutate", "off")).args([LIBRARY, "--jvm-arg=-Xverify:all"]))
        .succeeds()
        .prints("by guard, copy\n")
        .prints(&format!("--allow net:localhost:{}", outside.tcp_port()));

    assert_eq!(state_of(&outside.folder), before);
    assert_eq!(outside.servers_reached(), [""; 0]);
    let (mut wishes, folder) = (wishes(&fixture), outside.folder.display());
    for test in tests_of(&fixture, "FilesTest") {
        let allow = wishes
            .remove(&test)
            .unwrap_or_else(|| panic!("{test} got through"));
        assert!(
            allow[0].starts_with(&format!("write:{folder}")),
            "{test}: {allow:?}"
        );
    }
    let tcp = format!("net:localhost:{}", outside.tcp_port());
    let mut expected = BTreeMap::from([
        ("NeedsTest#database".to_owned(), vec![tcp.clone()]),
        ("NeedsTest#databaseIfItIsUp".into(), vec![tcp.clone()]),
        ("NeedsTest#program".into(), vec!["exec".into()]),
        (
            "NeedsTest#file".into(),
            vec![format!("write:{folder}/kept.txt")],
        ),
        (
            "ContainersTest#container".into(),
            Vec::from(["exec", "net:/var/run/docker.sock", "net:localhost"].map(String::from)),
        ),
    ]);
    let release = java_release();
    for test in tests_of(&fixture, "ServersTest") {
        let allow = match &test["ServersTest#".len()..][..3] {
            "tcp" => tcp.clone(),
            "udp" => format!("net:localhost:{}", outside.udp_port()),
            "uni" if release >= 16 => format!("net:{folder}/db.sock"),
            "loo" if release >= 9 => "net:db.test".to_owned(),
            _ => continue,
        };
        expected.insert(test, vec![allow]);
    }
    assert_eq!(wishes, expected);
    assert_eq!(set_aside(&fixture)["NeedsTest#program"], "tries to run sh");

    let verdicts = Verdicts::of(&fixture);
    verdicts.expect(&[
        ("counted", "counts"),
        ("saved", "unjudged"),
        ("helper", "unjudged"),
        ("applyAsInt", "unjudged"),
        ("forgotten", "uncovered"),
    ]);
}

#[test]
fn what_is_allowed_is_admitted_and_no_more() {
    let (fixture, outside) = (fixture(), Outside::new());
    let mutate = |flags: &[String]| {
        let mut command = outside.command(&fixture, "mutate", "");
        command.args(["--baseline-test=NeedsTest", "--baseline-test=HarmlessTest"]);
        run(command
            .args(["--baseline-test=ServersTest#udpSocket"])
            .args(flags))
        .succeeds()
    };
    mutate(&[]);
    let mut wishes = wishes(&fixture);
    wishes.remove("ServersTest#udpSocket").unwrap();
    wishes.remove("NeedsTest#program").unwrap();
    let flags = wishes.values().flatten().map(|it| format!("--allow={it}"));
    fixture.write("user/caseharden/config.toml", "allow = ['exec']");

    mutate(&flags.collect::<Vec<_>>()).prints("widened by --allow write:");

    let still = Vec::from_iter(set_aside(&fixture).into_keys());
    assert_eq!(still, ["ServersTest#udpSocket"]);
    Verdicts::of(&fixture).expect(&[("saved", "database")]);
    assert_eq!(outside.servers_reached(), ["tcp"]);
    assert_eq!(
        fs::read(outside.folder.join("kept.txt")).unwrap(),
        b"changed"
    );
    assert!(!outside.folder.join("app.log").exists());
    assert_eq!(fixture.report()["mutants"]["reused"], json!(0));
}

#[test]
fn only_the_user_can_widen_the_confinement() {
    let fixture = Fixture::uncompiled("guarded-ways", &[]);

    (fixture.run(&["mutate", "--allow", "net:*"]).exits(2)).says("give one host");
    fixture.write(
        "user/caseharden/config.toml",
        "\u{feff}\r\nallow = ['write:data']\r\n",
    );
    (fixture.run(&["mutate"]).exits(2)).says("config.toml:2: `write:data`: give an absolute path");
    fixture.configure("allow = ['exec']");
    (fixture.run(&["mutate"]).exits(2)).says("`allow` cannot be set in a configuration file");
}
