//! The compiler worker: one warm javac with a module's test classpath. Kotlin goes to a second worker.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::kotlin::Kotlinc;
use super::{Reply, Worker, runtime_jar};
use crate::mutants::ClassBytes;
use crate::project::{Jdk, Module};
use crate::sketch::{HostClass, Type};
use crate::syntax::{Extraction, Language};
use crate::types::{Offer, Outline};

pub(super) const PATIENCE: Duration = Duration::from_secs(600);

pub struct Compiler {
    worker: Worker,
    kotlin: Kotlinc,
}

#[derive(Serialize)]
pub struct SourceText<'a> {
    path: String,
    pub(super) text: &'a str,
}

impl<'a> SourceText<'a> {
    pub fn new(path: &Path, text: &'a str) -> Self {
        let path = path.to_string_lossy().into_owned();
        Self { path, text }
    }

    pub(super) fn path(&self) -> &Path {
        Path::new(&self.path)
    }
}

/// Sources go by their position in the request.
#[derive(Default, Deserialize)]
pub struct Compiled {
    classes: Vec<Output>,
    pub errors: Vec<CompileError>,
}

#[derive(Deserialize)]
struct Output {
    source: i64,
    name: String,
    bytes: String,
}

#[derive(Deserialize)]
pub struct CompileError {
    pub source: Option<usize>,
    pub line: u32,
    pub message: String,
}

#[derive(Deserialize)]
pub struct Reading {
    /// The copies of the files that could be read, and the errors in those that could not.
    pub compiled: Compiled,
    pub hosts: Vec<HostClass>,
}

impl Compiled {
    pub(super) fn add(&mut self, source: usize, class: ClassBytes) {
        self.classes.push(Output {
            source: source as i64,
            name: class.name,
            bytes: BASE64_STANDARD.encode(class.bytes),
        });
    }

    pub fn classes_of(&self, source: usize) -> Result<Vec<Arc<ClassBytes>>> {
        let own = self.classes.iter().filter(|it| it.source == source as i64);
        own.map(|output| {
            Ok(Arc::new(ClassBytes {
                name: output.name.clone(),
                bytes: BASE64_STANDARD.decode(&output.bytes)?,
            }))
        })
        .collect()
    }
}

impl Compiler {
    pub fn start(jdk: &Jdk, module: &Module, state_dir: &Path) -> Result<Self> {
        let runtime = runtime_jar(state_dir)?;
        let folders = module.test_classes.iter().chain(&module.classes);
        let libraries = module.libraries.iter().chain(&module.compile_only);
        let classpath: Vec<&PathBuf> = folders.chain(libraries).chain([&runtime]).collect();
        let mut options = module.javac_args.clone();
        // Not --release: reading the API of another release costs time on every run of javac, and
        // a sketch calls only the suite's own API and a little of the JDK's oldest.
        if let Some(release) = module.release.filter(|it| *it < jdk.release) {
            let level = release.max(oldest_level(jdk)).to_string();
            options.extend([
                "-source".to_owned(),
                level.clone(),
                "-target".to_owned(),
                level,
            ]);
        }
        let mut compiler = Self {
            worker: Worker::compiler(jdk, state_dir)?,
            kotlin: Kotlinc::new(jdk, module, state_dir),
        };
        let settings = json!({"classpath": classpath, "test_classes": module.test_classes, "options": options});
        compiler.ask::<bool>("configure", &settings)?;
        Ok(compiler)
    }

    /// Java and Kotlin sources see each other as the project's build compiled them.
    pub fn compile(&mut self, sources: &[SourceText]) -> Result<Compiled> {
        let (kotlin, java): (Vec<_>, Vec<_>) = (sources.iter().enumerate())
            .partition(|(_, it)| Language::of(it.path()) == Language::Kotlin);
        let mut compiled = Compiled::default();
        if !java.is_empty() {
            let texts: Vec<_> = java.iter().map(|(_, it)| it).collect();
            compiled = self.ask("compile", &json!({ "sources": texts }))?;
            for class in compiled.classes.iter_mut().filter(|it| it.source >= 0) {
                class.source = java[class.source as usize].0 as i64;
            }
            for error in &mut compiled.errors {
                error.source = error.source.map(|it| java[it].0);
            }
        }
        self.kotlin.compile(&kotlin, &mut compiled)?;
        Ok(compiled)
    }

    /// Reads the tests in these sources as steps, and compiles a copy of each with a driver.
    pub fn read(&mut self, sources: &[SourceText]) -> Result<Reading> {
        self.ask("read", &json!({ "sources": sources }))
    }

    /// For each barrier of a main source, how to make a method of the code behind it, or why not.
    pub fn extract(
        &mut self,
        source: SourceText,
        barriers: Vec<serde_json::Value>,
    ) -> Result<Vec<Result<Extraction, String>>> {
        self.ask(
            "extract",
            &json!({ "sources": [source], "barriers": barriers }),
        )
    }

    /// Outlines of `types`, of the `aimed` classes and of what their members mention, but for those
    /// given before. `project` names all of the module's own classes.
    pub fn outline(
        &mut self,
        types: &[&Type],
        aimed: &[&str],
        project: &[String],
    ) -> Result<Vec<Outline>> {
        self.ask(
            "outline",
            &json!({ "types": types, "aimed": aimed, "project": project }),
        )
    }

    /// For each of these outlined types, the calls on a mock of it that can be stubbed.
    pub fn stubs(&mut self, types: &[&Type]) -> Result<Vec<Vec<Offer>>> {
        self.ask("stubs", &json!({ "types": types }))
    }

    fn ask<A: DeserializeOwned>(&mut self, op: &str, request: &serde_json::Value) -> Result<A> {
        match self.worker.request(op, request, PATIENCE)? {
            Reply::Answer(answer) => Ok(answer),
            Reply::Died(cause) => bail!("the compiler worker failed: {cause}"),
            Reply::TimedOut => bail!("javac gave no answer in {} seconds", PATIENCE.as_secs()),
        }
    }
}

/// The oldest language level that a JDK's javac still takes.
fn oldest_level(jdk: &Jdk) -> u32 {
    match jdk.release {
        ..12 => 6,
        12..20 => 7,
        _ => 8,
    }
}
