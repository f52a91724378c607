//! A built copy of the project under measurement.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::measure::{self, Cost};

pub const STATE: &str = ".caseharden";
/// The folder in [`STATE`] that holds the project model.
const MODEL: &str = "maven";

#[derive(Args)]
pub struct Setup {
    /// Gets a folder for each project, with its copy, the logs and PIT's reports. The project itself is never changed.
    #[arg(long, value_name = "DIR")]
    work: PathBuf,
    /// The binary to measure, in place of the one that Cargo built with this benchmark.
    #[arg(long, value_name = "FILE", default_value = env!("CARGO_BIN_EXE_caseharden"), hide_default_value = true)]
    caseharden: PathBuf,
    /// One more argument for each run of Maven on the project, as in `--build-arg=-o`.
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    build_arg: Vec<String>,
}

pub struct Subject {
    pub name: String,
    pub work: PathBuf,
    pub dir: PathBuf,
    pub modules: Vec<Module>,
    pub build_args: Vec<String>,
    pub binary: PathBuf,
}

/// As `doctor` describes it, so that both tools get the same classes and tests.
#[derive(Deserialize)]
pub struct Module {
    pub name: String,
    pub dir: PathBuf,
    pub sources: Vec<PathBuf>,
    pub test_sources: Vec<PathBuf>,
    pub classes: Vec<PathBuf>,
    pub test_classes: Vec<PathBuf>,
    pub libraries: Vec<PathBuf>,
    pub tests: Tests,
}

#[derive(Deserialize)]
pub struct Tests {
    pub classes: Vec<String>,
    pub jvm_args: Vec<String>,
    pub properties: BTreeMap<String, String>,
    pub environment: BTreeMap<String, String>,
    pub working_dir: PathBuf,
}

#[derive(Deserialize)]
struct Findings {
    modules: Vec<Module>,
}

impl Setup {
    pub fn prepare(&self, project: &Path) -> Result<Subject> {
        let mut subject = self.copy(project)?;
        subject.compile()?;
        Ok(subject)
    }

    /// It has no modules until it is compiled.
    pub fn copy(&self, project: &Path) -> Result<Subject> {
        let find = |path: &Path| {
            dunce::canonicalize(path).with_context(|| format!("cannot find {}", path.display()))
        };
        let (project, binary) = (find(project)?, find(&self.caseharden)?);

        let name = project.file_name().unwrap_or_default();
        fs::create_dir_all(&self.work)?;
        let work = find(&self.work)?.join(name);
        ensure!(
            !work.starts_with(&project) && !project.starts_with(&work),
            "{} would overlap the project: name another --work folder",
            work.display()
        );
        let subject = Subject {
            name: name.to_string_lossy().into_owned(),
            dir: work.join("project"),
            work,
            modules: Vec::new(),
            build_args: self.build_arg.clone(),
            binary,
        };
        copy_afresh(&project, &subject.dir)?;
        Ok(subject)
    }
}

fn copy_afresh(project: &Path, dir: &Path) -> Result<()> {
    if dir.exists() {
        fs::remove_dir_all(dir)?;
    }
    let entries = walkdir::WalkDir::new(project)
        .follow_links(true)
        .into_iter();
    for entry in entries.filter_entry(|it| it.file_name() != STATE) {
        let entry = entry?;
        let copy = dir.join(entry.path().strip_prefix(project)?);
        match entry.file_type().is_dir() {
            true => fs::create_dir_all(copy)?,
            false => _ = fs::copy(entry.path(), copy)?,
        }
    }
    Ok(())
}

impl Subject {
    /// Brings the classes and the description of the modules up to date.
    pub fn compile(&mut self) -> Result<()> {
        let doctor = self
            .caseharden("doctor")
            .args(["--json", "--no-tests"])
            .output()?;
        ensure!(
            doctor.status.success(),
            "{}",
            String::from_utf8_lossy(&doctor.stderr)
        );
        self.modules = serde_json::from_slice::<Findings>(&doctor.stdout)?.modules;
        Ok(())
    }

    /// Removes the tests' sources and classes, and all that caseharden has learnt of the project.
    pub fn remove_tests(&mut self) -> Result<()> {
        self.remove_compiled_tests()?;
        for folder in self.modules.iter().flat_map(|it| &it.test_sources) {
            self.remove(folder)?;
        }
        for module in &mut self.modules {
            module.tests.classes.clear();
        }
        self.remove(&self.dir.join(STATE))
    }

    pub fn remove_compiled_tests(&self) -> Result<()> {
        let mut folders = self.modules.iter().flat_map(|it| &it.test_classes);
        folders.try_for_each(|it| self.remove(it))
    }

    fn remove(&self, folder: &Path) -> Result<()> {
        let Ok(folder) = dunce::canonicalize(folder) else {
            return Ok(());
        };
        let mut main = (self.modules.iter()).flat_map(|it| it.sources.iter().chain(&it.classes));
        ensure!(
            folder.starts_with(&self.dir) && !main.any(|it| it.starts_with(&folder)),
            "cannot remove the tests: {} is outside the project, or holds its code too",
            folder.display()
        );
        Ok(fs::remove_dir_all(folder)?)
    }

    /// Tells PIT of test classes that a patch may have added, with no further run of `doctor`.
    pub fn add_test_classes<'a>(&mut self, names: impl Iterator<Item = &'a str>) {
        if let [module] = &mut self.modules[..] {
            module.tests.classes.extend(names.map(str::to_owned));
        }
    }

    pub fn class_folders(&self) -> impl Iterator<Item = &PathBuf> {
        let folders = self.modules.iter().flat_map(|it| &it.classes);
        folders.filter(|it| it.exists())
    }

    pub fn top_level_classes(&self) -> BTreeSet<String> {
        let names = self.class_folders().flat_map(|folder| {
            let files = walkdir::WalkDir::new(folder).into_iter().flatten();
            files.filter_map(move |file| {
                let relative = file.path().strip_prefix(folder).ok()?.to_str()?;
                Some(relative.strip_suffix(".class")?.replace(['/', '\\'], "."))
            })
        });
        names.filter(|name| !name.contains(['$', '-'])).collect()
    }

    pub fn only_module(&self) -> Result<&Module> {
        match &self.modules[..] {
            [module] => Ok(module),
            _ => bail!("PIT's command line takes one module: name that module's folder"),
        }
    }

    pub fn caseharden(&self, subcommand: &str) -> Command {
        let mut command = self.reviewing(subcommand);
        command.args(self.build_args.iter().map(|it| format!("--build-arg={it}")));
        command
    }

    /// For a command that starts no build.
    pub fn reviewing(&self, subcommand: &str) -> Command {
        let mut command = self.command(&self.binary);
        command.arg(subcommand).arg("--project").arg(&self.dir);
        command
    }

    pub fn maven(&self) -> Command {
        let mut maven = self.command("mvn");
        maven.arg("-B").args(&self.build_args);
        maven
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.dir);
        command
    }

    pub fn log(&self, name: &str) -> PathBuf {
        self.work.join(format!("{name}.log"))
    }

    /// Runs a command that must succeed.
    pub fn measure(&self, command: &mut Command, log: &str) -> Result<Cost> {
        let log = self.log(log);
        let (status, cost) = measure::run(command, &log)?;
        ensure!(
            status.success(),
            "{:?} failed: see {}",
            command.get_program(),
            log.display()
        );
        Ok(cost)
    }

    /// Leaves nothing of earlier runs but the project model, which stands for PIT's ready classpath.
    pub fn forget_runs(&self) -> Result<()> {
        for entry in fs::read_dir(self.dir.join(STATE))? {
            let entry = entry?;
            match entry.file_type()?.is_dir() {
                true if entry.file_name() == MODEL => {}
                true => fs::remove_dir_all(entry.path())?,
                false => fs::remove_file(entry.path())?,
            }
        }
        Ok(())
    }

    pub fn latest(&self, file: &str) -> PathBuf {
        self.dir.join(STATE).join("latest").join(file)
    }
}

pub fn read_json<T: DeserializeOwned>(file: &Path) -> Result<T> {
    let unreadable = || format!("cannot read {}", file.display());
    serde_json::from_slice(&fs::read(file).with_context(unreadable)?).with_context(unreadable)
}

/// The top-level class of a binary name.
pub fn outermost(class: &str) -> &str {
    class.split('$').next().unwrap_or(class)
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
