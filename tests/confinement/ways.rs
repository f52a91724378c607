//! The fixture that takes each way to a file, a program or a server, on any JDK.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::outside::{Outside, state_of};
use crate::support::{Fixture, Library, run};

/// Without a JDK, that which the binary would choose.
fn javac(jdk: Option<&Path>) -> Command {
    let home = (jdk.map(Path::to_owned)).or(std::env::var_os("JAVA_HOME").map(PathBuf::from));
    Command::new(home.map_or("javac".into(), |it| it.join("bin/javac")))
}

/// Java 8 prints its version to standard error, and as 1.8.
pub fn release_of(jdk: Option<&Path>) -> u32 {
    let version = run(javac(jdk).arg("-version")).stdout;
    let mut numbers = version.split(|it: char| !it.is_ascii_digit());
    numbers.find_map(|it| it.parse().ok()).unwrap_or(8)
}

pub fn fixture(jdk: Option<&Path>) -> Fixture {
    let fixture = Fixture::uncompiled("guarded-ways", &[Library::Junit4]);
    for part in ["library", "main", "test"] {
        let classes = fixture.path("out").join(part);
        fs::create_dir_all(&classes).unwrap();
        let sources = walkdir::WalkDir::new(fixture.path(part))
            .into_iter()
            .flatten();
        run(javac(jdk)
            .args(["-J-XX:TieredStopAtLevel=1", "-source", "8", "-target", "8"])
            .args(["-g", "-d"])
            .arg(classes)
            .arg("-cp")
            .arg(std::env::join_paths(fixture.classpath()).unwrap())
            .args(
                sources
                    .filter(|it| it.file_type().is_file())
                    .map(|it| it.into_path()),
            ))
        .succeeds();
    }
    fixture
}

/// By `Class#method`, what would admit each test that was set aside.
pub fn wishes(fixture: &Fixture) -> BTreeMap<String, Vec<String>> {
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
pub fn check_that_the_guard_alone_closes_every_way(fixture: &Fixture, jdk: Option<&Path>) {
    let outside = Outside::new();
    let before = state_of(&outside.folder);

    run((outside.command(fixture, "mutate", "off"))
        .args(["--extra-classpath=out/library", "--jvm-arg=-Xverify:all"])
        .args(jdk.map(|it| format!("--java-home={}", it.display()))))
    .succeeds()
    .prints("by guard, copy\n")
    .prints(&format!("--allow net:localhost:{}", outside.tcp_port()));

    assert_eq!(state_of(&outside.folder), before);
    assert_eq!(outside.servers_reached(), [""; 0]);
    let (mut wishes, folder) = (wishes(fixture), outside.folder.display());
    for test in tests_of(fixture, "FilesTest") {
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
        ("ProgramsTest#writesAndConnects".into(), vec!["exec".into()]),
        (
            "NeedsTest#file".into(),
            vec![format!("write:{folder}/kept.txt")],
        ),
        (
            "ContainersTest#container".into(),
            Vec::from(["exec", "net:/var/run/docker.sock", "net:localhost"].map(String::from)),
        ),
    ]);
    let release = release_of(jdk);
    for test in tests_of(fixture, "ServersTest") {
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
}
