//! What a runner can touch, and that none outlives the run.

#[cfg(unix)]
mod guard;
#[cfg(unix)]
mod outside;
#[cfg(unix)]
mod reckless;
#[cfg(unix)]
mod ways;

use std::fs;

use crate::engine::{Verdicts, set_aside};
use crate::support::{Fixture, Library, caseharden, run};

/// `view` is the value of `CASEHARDEN_VIEW`.
fn check_confinement(view: &str) {
    let fixture = Fixture::new("prying-tests", &[Library::Junit4]);
    for file in ["notes", "data/doomed", "data/kept"] {
        fixture.write(&format!("{file}.txt"), "kept");
    }
    let (outside, temp) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());

    run(caseharden(fixture.root())
        .args(["mutate"])
        .arg(format!("-Dbasedir={}", fixture.root().display()))
        .arg(format!("-Doutside={}", outside.path().display()))
        .arg(format!("-Dshared.temp={}", temp.path().display()))
        .env("CASEHARDEN_VIEW", view)
        .env("TMPDIR", temp.path())
        .env("SHOP_PASSPHRASE", "made up for this test"))
    .succeeds();

    assert_eq!(
        Verdicts::of(&fixture).fate("step", "MATH"),
        "changesItsWorkingFolder"
    );
    assert_eq!(fixture.read("notes.txt"), "kept");
    assert_eq!(fixture.read("data/doomed.txt"), "kept");
    assert!(!fixture.path("new.txt").exists());
    assert!(!fixture.path("out/test/dropped.txt").exists());
    assert_eq!(fs::read_dir(temp.path()).unwrap().count(), 0);
    assert!(!outside.path().join("escaped.txt").exists());
    let refused: Vec<String> = set_aside(&fixture).into_keys().collect();
    assert_eq!(refused, ["PryingTest#writesOutside"]);
}

#[test]
fn tests_change_none_of_the_users_files() {
    check_confinement("");
}

#[test]
fn nor_do_they_where_there_is_no_overlay() {
    check_confinement("copy");
}

#[cfg(target_os = "linux")]
mod killed_run {
    use std::path::PathBuf;
    use std::process::Stdio;
    use std::thread::sleep;
    use std::time::{Duration, Instant};

    use super::*;

    fn threads(process: u32) -> Vec<PathBuf> {
        let entries = fs::read_dir(format!("/proc/{process}/task"))
            .into_iter()
            .flatten();
        entries.flatten().map(|entry| entry.path()).collect()
    }

    fn of_each_thread(process: u32, file: &str) -> String {
        let read = |thread: PathBuf| fs::read_to_string(thread.join(file)).unwrap_or_default();
        threads(process).into_iter().map(read).collect()
    }

    fn children(process: u32) -> Vec<u32> {
        let ids = of_each_thread(process, "children");
        ids.split_whitespace()
            .map(|id| id.parse().unwrap())
            .collect()
    }

    /// A process that has ended has no command line, even before anyone has waited for it.
    fn is_running(process: u32) -> bool {
        !of_each_thread(process, "cmdline").is_empty()
    }

    fn comes_true(condition: impl Fn() -> bool) -> bool {
        let deadline = Instant::now() + Duration::from_secs(60);
        while !condition() && Instant::now() < deadline {
            sleep(Duration::from_millis(50));
        }
        condition()
    }

    #[test]
    fn leaves_no_jvm_and_the_next_run_clears_its_folders() {
        let fixture = Fixture::new("unreliable-suite", &[Library::Junit4]);
        let temp = tempfile::tempdir().unwrap();
        let mutate = |test: &str| {
            let mut command = caseharden(fixture.root());
            command
                .args(["mutate", "--baseline-test", test])
                .env("TMPDIR", temp.path());
            command
        };
        let mut doomed = mutate("HangingTest").stderr(Stdio::null()).spawn().unwrap();
        let hangs = |jvm: &u32| of_each_thread(*jvm, "comm").contains("hanging-test");
        let has_hung = comes_true(|| children(doomed.id()).iter().any(hangs));
        let jvms = children(doomed.id());

        doomed.kill().unwrap();
        doomed.wait().unwrap();

        assert!(has_hung, "the hanging test never started");
        assert!(comes_true(|| !jvms.iter().any(|&jvm| is_running(jvm))));
        assert_eq!(fs::read_dir(temp.path()).unwrap().count(), 1);
        run(&mut mutate("MixedTest#green")).succeeds();
        assert_eq!(fs::read_dir(temp.path()).unwrap().count(), 0);
    }
}
