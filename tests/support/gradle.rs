//! A throwaway project that a real Gradle builds.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use serde_json::Value;
use tempfile::TempDir;

use super::{Run, caseharden, copy_folder, run};

pub struct GradleProject {
    pub root: PathBuf,
    pub gradle_home: PathBuf,
    _folder: TempDir,
}

impl GradleProject {
    /// The fixtures, one laid over the other, at a path that needs quoting. `age` is what
    /// `scripts/gradle` takes.
    pub fn new(situations: &[&str], age: &str) -> Self {
        static INSTALLING: Mutex<()> = Mutex::new(());
        let repository = Path::new(env!("CARGO_MANIFEST_DIR"));
        let folder = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(folder.path())
            .unwrap()
            .join("café + shop");
        for situation in situations {
            copy_folder(&repository.join("tests/fixtures").join(situation), &root);
        }
        let _alone = INSTALLING.lock();
        let found = run(Command::new("sh")
            .arg(repository.join("scripts/gradle"))
            .arg(age));
        Self {
            root,
            gradle_home: found.succeeds().stdout.trim().into(),
            _folder: folder,
        }
    }

    /// The binary, set to start in a folder of the project.
    pub fn command_in(&self, folder: &str) -> Command {
        let mut command = caseharden(&self.root.join(folder));
        command.env("GRADLE_HOME", &self.gradle_home);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        run(self.command_in("").args(arguments))
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.root.join(name))
            .unwrap_or_else(|error| panic!("cannot read {name}: {error}"))
    }

    #[track_caller]
    pub fn replace(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "no {old:?} in {name}");
        fs::write(self.root.join(name), text.replace(old, new)).unwrap();
    }

    /// The latest run's report, once it is known to hold proposals that all passed the build.
    #[track_caller]
    pub fn accepted_report(&self) -> Value {
        let report: Value =
            serde_json::from_str(&self.read(".caseharden/latest/report.json")).unwrap();
        let proposals = report["proposals"].as_array().unwrap();
        let passed = proposals
            .iter()
            .all(|it| it["passed_project_build"] == true);
        assert!(passed && !proposals.is_empty(), "{report:#}");
        report
    }
}
