//! A throwaway project on a plain classpath.
//!
//! A fixture is `tests/fixtures/<situation>/`, with sources under `main/` and `test/`. Files there
//! that are not Java are resources. The copy gets a `caseharden.toml` that describes it, so that
//! bare commands work.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Library, Run, caseharden, run};

pub struct Fixture {
    root: PathBuf,
    jars: Vec<PathBuf>,
    _folder: TempDir,
}

impl Fixture {
    /// A compiled copy of the fixture.
    pub fn new(situation: &str, libraries: &[Library]) -> Self {
        let fixture = Self::uncompiled(situation, libraries);
        fixture.compile().succeeds();
        fixture
    }

    pub fn uncompiled(situation: &str, libraries: &[Library]) -> Self {
        let fixture = Self::empty(situation, libraries);
        let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
        copy_folder(&fixtures.join(situation), &fixture.root);
        fixture.configure("");
        fixture
    }

    /// A project with no source yet, in a folder of this name.
    pub fn empty(name: &str, libraries: &[Library]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let fixture = Self {
            root: dunce::canonicalize(folder.path()).unwrap().join(name),
            jars: libraries.iter().flat_map(|it| it.jars()).collect(),
            _folder: folder,
        };
        fixture.configure("");
        fixture
    }

    /// Writes `caseharden.toml` with the project's description and `more` lines.
    pub fn configure(&self, more: &str) {
        let description = format!(
            "sources = 'main'\ntest-sources = 'test'\nclasses = 'out/main'\n\
             test-classes = 'out/test'\nclasspath = {}\n{more}",
            json!(self.jars)
        );
        self.write("caseharden.toml", description);
    }

    /// Runs javac on the sources as they are now, and stops at the first part that fails.
    pub fn compile(&self) -> Run {
        self.compile_from("UTF-8")
    }

    pub fn compile_from(&self, encoding: &str) -> Run {
        let main = self.compile_part("main", encoding);
        match main.status {
            Some(0) => self.compile_part("test", encoding),
            _ => main,
        }
    }

    fn compile_part(&self, part: &str, encoding: &str) -> Run {
        let (sources, classes) = (self.path(part), self.path("out").join(part));
        fs::create_dir_all(&sources).unwrap();
        copy_folder(&sources, &classes);
        for source in java_files(&classes) {
            fs::remove_file(source).unwrap();
        }
        let files = java_files(&sources);
        // The binary prefers JAVA_HOME too, and must be able to load what is compiled here.
        let javac = std::env::var_os("JAVA_HOME")
            .map_or("javac".into(), |it| Path::new(&it).join("bin/javac"));
        run(Command::new(javac)
            .env("LC_ALL", "C.UTF-8")
            .args(["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"])
            .args(["-g", "-proc:none", "-encoding", encoding, "-d"])
            .arg(classes)
            .arg("-cp")
            .arg(std::env::join_paths(self.classpath()).unwrap())
            .args(files.is_empty().then_some("-version"))
            .args(files))
    }

    /// The compiled classes, the compiled tests and the libraries.
    pub fn classpath(&self) -> Vec<PathBuf> {
        let folders = [self.path("out/main"), self.path("out/test")];
        folders.into_iter().chain(self.jars.clone()).collect()
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.join(relative)
    }

    #[track_caller]
    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative))
            .unwrap_or_else(|error| panic!("cannot read {relative}: {error}"))
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Runs the binary at the project's root.
    pub fn run(&self, arguments: &[&str]) -> Run {
        run(caseharden(&self.root).args(arguments))
    }

    /// The latest run's `tests.patch`.
    #[track_caller]
    pub fn patch(&self) -> String {
        self.read(".caseharden/latest/tests.patch")
    }

    /// The latest run's `report.json`.
    #[track_caller]
    pub fn report(&self) -> Value {
        serde_json::from_str(&self.read(".caseharden/latest/report.json")).unwrap()
    }
}

pub fn copy_folder(from: &Path, to: &Path) {
    for entry in walkdir::WalkDir::new(from) {
        let entry = entry.unwrap();
        let target = to.join(entry.path().strip_prefix(from).unwrap());
        if entry.file_type().is_dir() {
            fs::create_dir_all(target).unwrap();
        } else {
            fs::copy(entry.path(), target).unwrap();
        }
    }
}

fn java_files(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name();
    entries
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.extension().is_some_and(|ending| ending == "java"))
        .collect()
}
