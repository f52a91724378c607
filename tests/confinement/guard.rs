//! Who is refused and who is not, what `--allow` changes, and what stands behind the guard.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use serde_json::json;

use super::outside::Outside;
use super::ways;
use crate::engine::{Verdicts, set_aside};
use crate::support::{Fixture, run};

#[test]
fn the_guard_alone_closes_every_way_and_names_what_would_open_it() {
    let fixture = ways::fixture(None);

    ways::check_that_the_guard_alone_closes_every_way(&fixture, None);

    assert_eq!(
        set_aside(&fixture)["NeedsTest#program"],
        "tries to run sh -c exit 0"
    );
    Verdicts::of(&fixture).expect(&[
        ("counted", "counts"),
        ("saved", "unjudged"),
        ("helper", "unjudged"),
        ("applyAsInt", "unjudged"),
        ("forgotten", "uncovered"),
    ]);
}

#[test]
fn what_is_allowed_is_admitted_and_no_more() {
    let (fixture, outside) = (ways::fixture(None), Outside::new());
    let mutate = |flags: &[String]| {
        let mut command = outside.command(&fixture, "mutate", "");
        command.args(["--baseline-test=NeedsTest", "--baseline-test=HarmlessTest"]);
        run(command
            .args(["--baseline-test=ServersTest#udpSocket"])
            .args(flags))
        .succeeds()
    };
    mutate(&[]);
    let mut wishes = ways::wishes(&fixture);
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

/// Whatever this kernel offers, the run must say truly what it enforced.
#[test]
fn a_program_gets_as_far_as_the_report_says() {
    let fixture = ways::fixture(None);
    for kernel in ["", "off"] {
        let outside = Outside::new();

        run((outside.command(&fixture, "mutate", kernel))
            .args(["--allow=exec", "--baseline-test=ProgramsTest"]))
        .succeeds();

        let report = fixture.report();
        let claims =
            |means: &str| (report["confined_by"].as_array().unwrap()).contains(&json!(means));
        assert_eq!(!outside.folder.join("new").exists(), claims("landlock"));
        assert_eq!(
            outside.servers_reached().is_empty(),
            claims("network-namespace")
        );
    }
}

#[test]
#[ignore = "slow: scripts/test-full runs it"]
fn damaged_patches_are_made_again_and_a_jdk_that_lacks_a_method_is_refused() {
    let (fixture, outside) = (ways::fixture(None), Outside::new());
    let mutate = |flag: &str| {
        run((outside.command(&fixture, "mutate", ""))
            .args(["--baseline-test=HarmlessTest#counts", flag]))
    };
    mutate("--no-cache").succeeds();
    let mut kept = fs::read_dir(fixture.path(".caseharden/jars"))
        .unwrap()
        .flatten();
    let patches = kept.find(|it| it.file_name().to_string_lossy().starts_with("guarded-jdk"));

    fs::write(patches.unwrap().path(), [0; 64]).unwrap();
    mutate("--no-cache").succeeds().prints("1 ran");

    // Java 8 and its successors each have methods to guard that the other has not.
    let claimed = if ways::release_of(None) == 8 {
        "17"
    } else {
        "1.8"
    };
    fixture.write("jdk/release", format!("JAVA_VERSION=\"{claimed}\""));
    fs::create_dir(fixture.path("jdk/bin")).unwrap();
    let home = std::env::var_os("JAVA_HOME").map(|it| PathBuf::from(it).join("bin"));
    let path = std::env::var_os("PATH").unwrap();
    let mut folders = home.into_iter().chain(std::env::split_paths(&path));
    let real = folders.find(|it| it.join("javac").exists()).unwrap();
    for program in ["java", "javac"] {
        symlink(real.join(program), fixture.path("jdk/bin").join(program)).unwrap();
    }
    (mutate("--java-home=jdk").exits(3))
        .says("cannot be guarded")
        .says("it lacks java.");
}
