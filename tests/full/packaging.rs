//! The release archive, the crate and the demo site, each away from the checkout.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::dspot::example;
use crate::support::{Running, repository, run};

const BINARY: &str = env!("CARGO_BIN_EXE_caseharden");

fn amplifies_and_serves(binary: &Path) {
    let project = example();
    let command = || {
        let mut command = Command::new(binary);
        command
            .current_dir(project.root())
            .env("XDG_CONFIG_HOME", project.path("user"));
        command
    };
    run(command().args(["amplify", "--no-build-check"])).succeeds();
    assert!(project.patch().contains("@Test"));
    let server = Running::start(command().args(["serve", "--port=0", "--no-open"]));
    let server = server.until(|it| it.so_far().stdout.contains("http://"));
    let printed = server.so_far().stdout;
    let address = printed
        .split_whitespace()
        .find(|it| it.starts_with("http://"))
        .unwrap();
    let page = run(Command::new("curl").args(["-fsSL", "--cookie", "", address])).succeeds();
    page.prints("<script");
}

#[test]
fn the_action_installs_the_archive_by_its_checksum_and_that_binary_works() {
    let temp = tempfile::tempdir().unwrap();
    let releases = temp.path().join(concat!(
        "a/b/releases/download/v",
        env!("CARGO_PKG_VERSION")
    ));
    let archive = run(Command::new(repository().join("scripts/package"))
        .arg(BINARY)
        .arg(&releases))
    .succeeds()
    .stdout;
    let install = || {
        let mut command = Command::new(repository().join("recipes/github/install.sh"));
        let processor = if cfg!(target_arch = "x86_64") {
            "X64"
        } else {
            "ARM64"
        };
        command.envs([
            ("RUNNER_OS", "Linux"),
            ("RUNNER_ARCH", processor),
            ("ACTION_REPOSITORY", "a/b"),
        ]);
        command
            .env(
                "GITHUB_SERVER_URL",
                format!("file://{}", temp.path().display()),
            )
            .env("GITHUB_ACTION_PATH", repository());
        run(command
            .env("RUNNER_TEMP", temp.path())
            .env("GITHUB_OUTPUT", temp.path().join("output")))
    };
    install().succeeds();
    let output = fs::read_to_string(temp.path().join("output")).unwrap();
    amplifies_and_serves(Path::new(output.trim().strip_prefix("binary=").unwrap()));
    fs::write(archive.trim(), "damaged").unwrap();
    install().exits(1).prints("FAILED");
}

#[test]
fn the_demo_site_holds_the_examples_proposals() {
    let site = tempfile::tempdir().unwrap();
    run(Command::new(repository().join("scripts/demo"))
        .arg(BINARY)
        .arg(site.path()))
    .succeeds();
    assert!(
        fs::read_to_string(site.path().join("index.html"))
            .unwrap()
            .contains("AccountTest.withdraw")
    );
}

/// It installs the commit that is checked out. Both builds take their libraries from the tests' own.
#[test]
#[ignore = "it replaces the binary that the other tests use, so scripts/test-full runs it last"]
fn cargo_installs_it_from_git_and_packages_it() {
    let root = tempfile::tempdir().unwrap();
    let cargo = |words: &[&str]| {
        forget_our_own_build();
        let mut command = Command::new(env!("CARGO"));
        command
            .current_dir(root.path())
            .args(words)
            .args(["--locked", "--target-dir"])
            .arg(Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap());
        run(&mut command).succeeds()
    };
    cargo(&[
        "install",
        "--debug",
        "--root=.",
        "--git",
        &format!("file://{}", repository().display()),
    ]);
    amplifies_and_serves(&root.path().join("bin/caseharden"));
    cargo(&[
        "package",
        "--allow-dirty",
        "--manifest-path",
        repository().join("Cargo.toml").to_str().unwrap(),
    ]);
    forget_our_own_build();
}

/// Cargo would take a build of any copy of the sources for one of any other.
fn forget_our_own_build() {
    run(Command::new(env!("CARGO"))
        .args(["clean", "--package=caseharden"])
        .current_dir(repository()))
    .succeeds();
}
