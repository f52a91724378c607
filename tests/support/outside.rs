//! The repository's own files, and what the tests fetch from elsewhere.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use serde_json::Value;

use super::run;

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A program that `scripts/neighbours` installs, by its path there.
pub fn neighbour(path: &str) -> Command {
    static INSTALLING: Mutex<()> = Mutex::new(());
    let _alone = INSTALLING.lock();
    let prefix = run(&mut Command::new(repository().join("scripts/neighbours")))
        .succeeds()
        .stdout;
    Command::new(Path::new(prefix.trim()).join(path))
}

/// A JSON file of a package on npm, which `target/` keeps.
pub fn published_json(package: &str, file: &str) -> Value {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(package.replace('/', "-"));
    let file = folder.join("package").join(file);
    if !file.is_file() {
        fs::create_dir_all(&folder).unwrap();
        let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
        let archive = run(npm
            .args(["pack", "--ignore-scripts", package])
            .current_dir(&folder))
        .succeeds()
        .stdout;
        run(Command::new("tar")
            .args(["xzf", archive.trim()])
            .current_dir(&folder))
        .succeeds();
    }
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

/// A PATH that starts with the binary under test.
pub fn path_with_the_binary() -> std::ffi::OsString {
    let folder = PathBuf::from(env!("CARGO_BIN_EXE_caseharden"))
        .parent()
        .unwrap()
        .to_owned();
    let rest = std::env::var_os("PATH").unwrap_or_default();
    std::env::join_paths([folder].into_iter().chain(std::env::split_paths(&rest))).unwrap()
}

/// git in a folder, with an author of its own.
pub fn git(folder: &Path, arguments: &[&str]) -> String {
    let mut git = Command::new("git");
    git.args([
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.invalid",
    ]);
    run(git.args(arguments).current_dir(folder))
        .succeeds()
        .stdout
        .trim()
        .to_owned()
}
