//! Starts the confined JVMs in which one module's code runs.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

use super::options::{self, option};
use super::scratch::Scratch;
use super::view::{self, View};
use super::worker::{self, Worker};
use super::{Allowances, Confinement, Departure, Guard, NoteFile, environment, jars, pack};
use crate::failure::Failure;
use crate::platform::Protection;
use crate::project::{Jdk, Module};

/// All that a module's runners have in common.
pub struct Launch {
    jdk: Jdk,
    module: Module,
    /// What the kernel offers.
    protection: Protection,
    guard: Guard,
    runtime_jar: PathBuf,
    worker_jar: PathBuf,
    schemata: PathBuf,
    /// It is written only for a run that measures coverage.
    jacoco_variant: PathBuf,
    mutants: usize,
    scratch: Scratch,
}

/// A runner's JVM with its private folders, which go when it does.
pub struct Confined {
    pub worker: Worker,
    pub notes: NoteFile,
    _scratch: Scratch,
}

/// What `caseharden.runner.Main` reads as it starts.
#[derive(Serialize)]
struct Setup<'a> {
    classes: &'a [PathBuf],
    libraries: &'a [PathBuf],
    schemata: &'a Path,
    jacoco_variant: &'a Path,
    mutants: usize,
    properties: BTreeMap<&'a str, String>,
}

impl Launch {
    /// `schemata` are the rewritten classes by binary name, and switch on `mutants` numbers.
    pub fn prepare(
        jdk: &Jdk,
        module: &Module,
        state_dir: &Path,
        schemata: &[(&str, &[u8])],
        mutants: usize,
        allowances: &Allowances,
    ) -> Result<Self> {
        let working_dir = &module.tests.working_dir;
        if !working_dir.is_dir() {
            return Err(Failure::project(
                format!(
                    "the tests' working folder {} does not exist",
                    working_dir.display()
                ),
                "Create it, or name another with --working-dir.",
            ));
        }
        let scratch = Scratch::for_run().map_err(|error| {
            Failure::project(
                format!(
                    "cannot make a folder in {}: {error}",
                    std::env::temp_dir().display()
                ),
                "Point TMPDIR at a folder that you can write to.",
            )
        })?;
        let packed = scratch.path().join("schemata");
        pack::write(&packed, schemata).context("cannot write the schemata")?;
        let layers = scratch.inner("probe-")?;
        let mut module = module.clone();
        allowances.admit_tests_run_elsewhere(&mut module);
        Ok(Self {
            jdk: jdk.clone(),
            protection: Protection::probe_on(&view::folders_of(&module), layers.path()),
            module,
            guard: Guard::prepare(jdk, state_dir, allowances)?,
            runtime_jar: jars::runtime_jar(state_dir)?,
            worker_jar: jars::worker_jar(state_dir)?,
            schemata: packed,
            jacoco_variant: scratch.path().join("jacoco"),
            mutants,
            scratch,
        })
    }

    /// Runners read it when they first need it, so those that are running get it too.
    pub fn provide_jacoco_variant(&self, classes: &[(&str, &[u8])]) -> Result<()> {
        pack::write(&self.jacoco_variant, classes).context("cannot write the instrumented classes")
    }

    pub fn module(&self) -> &Module {
        &self.module
    }

    pub fn jdk(&self) -> &Jdk {
        &self.jdk
    }

    pub fn allowances(&self) -> &Allowances {
        self.guard.allowances()
    }

    pub fn confinement(&self) -> Confinement<'_> {
        Confinement::new(self.protection, self.allowances())
    }

    /// Does not wait for the JVM to come up.
    pub fn start(&self) -> Result<Confined> {
        self.start_with(&Departure::default())
    }

    pub fn start_with(&self, departure: &Departure) -> Result<Confined> {
        let mut protection = self.confinement().protection();
        protection.overlay &= !departure.is_moved;
        let scratch = self.scratch.inner("runner-")?;
        let temp_dir = scratch.path().join("tmp");
        fs::create_dir(&temp_dir)?;
        let mut java = worker::java(&self.jdk);
        let view = View::enter(
            &mut java,
            &self.module,
            protection,
            self.allowances(),
            scratch.path(),
        )
        .map_err(|error| {
            Failure::project(
                format!("cannot make a throwaway view of the tests' working folder: {error:#}"),
                "Free some room in the temp folder, or name another with TMPDIR.",
            )
        })?;

        let classes: Vec<PathBuf> = (self.module.test_classes.iter())
            .chain(&self.module.classes)
            .map(|folder| view.path(folder))
            .collect();
        let classpath = [classes.as_slice(), &self.module.libraries].concat();
        let setup = scratch.path().join("setup.json");
        fs::write(&setup, self.setup(&view, &classes, &classpath)?)?;
        let classpath = [vec![self.worker_jar.clone()], classpath].concat();

        environment::drop_credentials(&mut java, &temp_dir);
        environment::allow_accented_paths(&mut java, &classpath);
        for (name, value) in &self.module.tests.environment {
            java.env(name, view.setting(value));
        }
        let mut arguments = vec![
            option("-Xbootclasspath/a:", &self.runtime_jar),
            option("-Djava.io.tmpdir=", &temp_dir),
        ];
        let (guard, notes) = (self.guard).arm(&self.module, &view, scratch.path(), &temp_dir)?;
        // It comes before any other agent.
        arguments.extend(guard);
        arguments.extend(departure.options.iter().cloned());
        let mocking = options::mocking_agent(&self.module.libraries);
        for jar in departure.agent.iter().chain(mocking) {
            arguments.push(options::agent(jar, scratch.path())?);
        }
        let tuning = options::tuning(&self.module.tests.jvm_args);
        arguments.extend(tuning.iter().map(|it| OsString::from(view.setting(it))));
        arguments.extend([
            "-cp".into(),
            options::classpath(&classpath, scratch.path())?,
            "caseharden.runner.Main".into(),
            setup.into(),
        ]);
        let worker = Worker::start(java, &arguments)
            .map_err(|error| worker::cannot_start(&self.jdk, &error))?;
        Ok(Confined {
            worker,
            notes,
            _scratch: scratch,
        })
    }

    fn setup(&self, view: &View, classes: &[PathBuf], classpath: &[PathBuf]) -> Result<Vec<u8>> {
        let mut properties: BTreeMap<&str, String> = (self.module.tests.properties.iter())
            .map(|(name, value)| (name.as_str(), view.setting(value)))
            .collect();
        if let Ok(joined) = std::env::join_paths(classpath) {
            properties.insert("java.class.path", joined.to_string_lossy().into_owned());
        }
        Ok(serde_json::to_vec(&Setup {
            classes,
            libraries: &self.module.libraries,
            schemata: &self.schemata,
            jacoco_variant: &self.jacoco_variant,
            mutants: self.mutants,
            properties,
        })?)
    }
}
