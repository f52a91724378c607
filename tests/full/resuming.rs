//! Runs that are killed at random, run out of disk, or meet another run's compiler.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, io};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{
    Fixture, Library, Run, Running, caseharden, comes_true, copy_folder, processes_in, run,
};

const KILLED_RUNS: usize = 20;
/// Set for the copy of a test that runs in a namespace of its own.
const NAMESPACE_VARIABLE: &str = "CASEHARDEN_TEST_NAMESPACE";

fn ledger() -> Fixture {
    Fixture::new("ledger", &[Library::Junit4])
}

/// The name and content of each file.
fn files_in(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name();
    let paths = entries.into_iter().map(|entry| entry.unwrap().into_path());
    (paths.filter_map(|path| Some((path.clone(), fs::read(path).ok()?)))).collect()
}

#[track_caller]
fn assert_no_process_is_left(root: &Path) {
    let is_clear = comes_true(|| processes_in(root).is_empty());
    assert!(is_clear, "{:#?}", processes_in(root));
}

#[test]
fn twenty_runs_that_are_killed_at_random_resume_to_the_same_patch() {
    let project = ledger();
    let sources = files_in(&project.path("test"));
    let started = Instant::now();
    project.run(&["improve", "--no-cache"]).succeeds();
    let (mut duration, patch) = (started.elapsed(), project.patch());
    assert!(patch.contains("@Test"));

    let mut chance = ChaCha8Rng::seed_from_u64(1);
    let (mut killed, mut with_units) = (0, 0);
    while killed < KILLED_RUNS {
        fs::remove_dir_all(project.path(".caseharden")).unwrap();
        let doomed = Running::start(caseharden(project.root()).arg("improve"));
        // One moment in each twentieth of a run, so that no phase is left out.
        let share = (killed as f64 + chance.random::<f64>()) / KILLED_RUNS as f64;
        std::thread::sleep(duration.mul_f64(share));
        if doomed.end_with(libc::SIGKILL).status.is_some() {
            duration = duration.mul_f64(0.9);
            continue;
        }
        killed += 1;
        assert_no_process_is_left(project.root());

        let resumed = project.run(&["improve", "-v"]).succeeds();
        assert_eq!(
            project.patch(),
            patch,
            "killed at {share:.3}, then {resumed}"
        );
        assert_eq!(files_in(&project.path("test")), sources);
        println!("killed at {share:.3} of a run, and resumed");
        with_units += usize::from(resumed.stderr.contains("need not be searched again"));
    }
    assert!(with_units > 0, "no run had a unit to go on from");
}

#[test]
fn ctrl_c_ends_every_jvm_first_and_the_next_run_goes_on_under_any_selector() {
    for selector in ["--selector=coverage", "--selector=all"] {
        let project = ledger();
        let improve = ["improve", "-v", "--jobs=1", selector];
        project
            .run(&[&improve[..], &["--no-cache"]].concat())
            .succeeds();
        let patch = project.patch();
        assert!(patch.contains("@Test"));

        let stopped = Running::start(caseharden(project.root()).args(improve));
        stopped
            .until_it_says(" trials, ")
            .end_with(libc::SIGINT)
            .exits(130);
        assert_eq!(processes_in(project.root()), [""; 0]);

        project
            .run(&improve)
            .succeeds()
            .says("need not be searched again");
        assert_eq!(project.patch(), patch);
    }
}

#[test]
fn verdicts_are_stored_before_the_last_is_known() {
    let project = Fixture::new("stalling-mutants", &[Library::Junit4]);
    let has_verdicts = || -> rusqlite::Result<bool> {
        let cache = rusqlite::Connection::open(project.path(".caseharden/cache-1.sqlite"))?;
        let query = "SELECT count(*) > 0 FROM entries JOIN shelves ON shelf = key \
                     WHERE owner LIKE 'verdicts%'";
        cache.query_row(query, (), |row| row.get(0))
    };
    let doomed = Running::start(caseharden(project.root()).args(["mutate", "--jobs=1"]));
    let doomed = doomed.until(|_| has_verdicts().unwrap_or(false));
    assert_eq!(doomed.end_with(libc::SIGKILL).status, None);

    let resumed = project.run(&["mutate", "-v", "--json"]);
    let mutants = &resumed.succeeds().says("need not run again").json()["mutants"];
    let [reused, total] = ["reused", "total"].map(|it| mutants[it].as_u64().unwrap());
    assert!(0 < reused && reused < total, "{reused} of {total}");
}

#[test]
fn a_run_waits_to_compile_while_another_uses_the_classes_and_mavens_forks_end_with_their_run() {
    let project = Fixture::empty("shop", &[]);
    fs::remove_file(project.path("caseharden.toml")).unwrap();
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("example");
    copy_folder(&example.join("src"), &project.path("src"));
    fs::copy(example.join("pom.xml"), project.path("pom.xml")).unwrap();
    project.write(
        "hold.sh",
        "cd \"$(dirname \"$0\")\"; touch held; until [ -e released ]; do sleep 0.1; done",
    );
    let formatter = format!("--format-command=sh {}", project.path("hold.sh").display());
    let start = |words: &[&str]| Running::start(caseharden(project.root()).args(words));
    let first = start(&["improve", "--class=Shipping", &formatter]);
    let first = first.until(|_| project.path("held").exists());

    let classes = files_in(&project.path("target/classes"));
    let source = "src/main/java/shop/Shipping.java";
    project.write(source, format!("\n{}", project.read(source)));
    let second = start(&["mutate", "--class=Shipping"]).until_it_says("Waiting for another run");
    assert_eq!(files_in(&project.path("target/classes")), classes);

    project.write("released", "");
    let is_fork = |line: &String| line.contains("surefirebooter");
    let first = first.until(|_| processes_in(project.root()).iter().any(is_fork));
    assert_eq!(first.end_with(libc::SIGKILL).status, None);
    second.finish().succeeds().says("Compiling");
    assert_no_process_is_left(project.root());
    assert_ne!(files_in(&project.path("target/classes")), classes);
}

#[test]
fn classes_that_change_under_a_run_leave_nothing_in_the_cache() {
    let project = ledger();
    let improve = Running::start(caseharden(project.root()).args(["improve", "-v"]));
    let improve = improve.until(|it| !it.children("caseharden.runner.Main").is_empty());
    let class = "out/main/bank/Fees.class";
    let file = File::options().append(true).open(project.path(class));
    file.unwrap()
        .set_modified(std::time::SystemTime::now())
        .unwrap();

    improve
        .finish()
        .succeeds()
        .says("Fees.class changed during this run");
    let next = project.run(&["improve", "-v"]).succeeds();
    assert!(!next.stderr.contains("searched again"), "{next}");
}

/// A small file system in memory, which only this process and its children see.
struct Disk(PathBuf);

impl Disk {
    fn mount(folder: PathBuf) -> Self {
        fs::create_dir_all(&folder).unwrap();
        let mut mount = Command::new("mount");
        run(mount
            .args(["-t", "tmpfs", "-o", "size=16m", "none"])
            .arg(&folder))
        .succeeds();
        Self(folder)
    }

    fn leave_free(&self, kilobytes: u64) {
        let mut filler = File::create(self.0.join("filler")).unwrap();
        let full = io::copy(&mut io::repeat(1), &mut filler).unwrap_err();
        assert_eq!(full.kind(), io::ErrorKind::StorageFull);
        let length = filler.metadata().unwrap().len();
        filler
            .set_len(length.saturating_sub(kilobytes << 10))
            .unwrap();
    }

    fn clear(&self) {
        fs::remove_file(self.0.join("filler")).unwrap();
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        let _ = Command::new("umount").arg("-l").arg(&self.0).status();
    }
}

#[track_caller]
fn assert_blames_the_disk(run: &Run) {
    let says_so = ["No space left", "disk is full"]
        .iter()
        .any(|it| run.stderr.contains(it));
    assert!(matches!(run.status, Some(2 | 3)) && says_so, "{run}");
}

#[test]
fn a_full_disk_is_named_and_costs_only_the_run_that_met_it() {
    if env::var_os(NAMESPACE_VARIABLE).is_none() {
        Library::Junit4.jars();
        let mut again = Command::new("unshare");
        again
            .args(["--map-root-user", "--mount"])
            .arg(env::current_exe().unwrap());
        again.args(["--exact", std::thread::current().name().unwrap()]);
        run(again.env(NAMESPACE_VARIABLE, "1"))
            .succeeds()
            .prints("1 passed");
        return;
    }
    let original = ledger();
    original.run(&["improve"]).succeeds();
    let [disk, temp] = ["../disk", "../temp"].map(|it| Disk::mount(original.path(it)));
    let root = disk.0.join("ledger");
    // The classes come last, and so are not stale.
    for part in ["main", "test", "out"] {
        copy_folder(&original.path(part), &root.join(part));
    }
    fs::copy(
        original.path("caseharden.toml"),
        root.join("caseharden.toml"),
    )
    .unwrap();
    let command = |words: &[&str]| run(caseharden(&root).args(words).env("TMPDIR", &temp.0));
    let patch = || fs::read_to_string(root.join(".caseharden/latest/tests.patch")).unwrap();

    // The first meets a new store, and the second the cache and the runs that are there by then.
    for full in [&disk, &disk, &temp] {
        for free in (0..).map(|step| (1 << (2 * step)) - 1) {
            full.leave_free(4 * free);
            let attempt = command(&["improve"]);
            assert_no_process_is_left(&dunce::canonicalize(&root).unwrap());
            if attempt.status == Some(0) {
                assert!(free > 0, "{attempt}");
                assert_eq!(patch(), original.patch(), "{attempt}");
                break;
            }
            assert_blames_the_disk(&attempt);
        }
        full.clear();
    }

    let sources = files_in(&root.join("test"));
    for free in (0..).step_by(4) {
        disk.leave_free(free);
        command(&["list"]).succeeds().prints("FeesTest");
        let attempt = command(&["apply", "--all"]);
        if attempt.status == Some(0) {
            assert!(free > 0, "{attempt}");
            break;
        }
        assert_blames_the_disk(&attempt);
        assert_eq!(files_in(&root.join("test")), sources);
    }
    assert!(
        sources
            .iter()
            .all(|(path, old)| fs::read(path).unwrap().len() > old.len())
    );
}
