//! The coverage worker: JaCoCo's own library, which instruments a module's classes and reads their probes.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Probes;
use super::formats::{ClassData, Execution, class_id};
use crate::bytecode::ClassFile;
use crate::events::Events;
use crate::jvm::{Reply, Worker};
use crate::lab::Lab;
use crate::mutants::ClassBytes;
use crate::project::Module;

const PATIENCE: Duration = Duration::from_secs(600);
const MOST_REMEMBERED_ANALYSES: usize = 2000;

pub struct Jacoco {
    classes: Vec<Class>,
    analyst: Mutex<Analyst>,
}

/// A search asks about the same few paths over and over, so the answers are kept.
struct Analyst {
    worker: Worker,
    answers: HashMap<(usize, BTreeSet<u32>), Arc<[u32]>>,
}

pub struct Class {
    /// The binary name.
    pub name: String,
    /// The bare file name that the compiler recorded, if it did.
    pub source_file: String,
    /// By method, and then in order. Code that JaCoCo filters out has none.
    pub lines: Vec<Line>,
    id: u64,
    probe_count: u32,
}

/// The part of one source line that lies in one method.
#[derive(Deserialize)]
pub struct Line {
    pub method: String,
    pub descriptor: String,
    /// 0 for code without line numbers.
    pub number: u32,
    pub instructions: u32,
}

#[derive(Deserialize)]
struct Instrumented {
    bytes: String,
    probe_count: u32,
    lines: Vec<Line>,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Totals {
    pub instructions: Total,
    pub lines: Total,
    pub branches: Total,
    pub methods: Total,
    pub classes: Total,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Total {
    pub covered: usize,
    pub total: usize,
}

impl Jacoco {
    /// Instruments the wanted classes, after which the lab can load [`crate::lab::Base::Jacoco`].
    pub fn start(
        lab: &Lab,
        is_wanted: &dyn Fn(&str) -> bool,
        state_dir: &Path,
        events: &Events,
    ) -> Result<Self> {
        let mut worker = Worker::coverage(lab.jdk(), state_dir)?;
        let (mut classes, mut variant) = (Vec::new(), Vec::new());
        let names = lab.catalog().schemata().iter().map(|class| &class.name);
        for name in names.filter(|name| is_wanted(name)) {
            let original = original_bytes(lab.module(), name)?;
            let request = json!({ "bytes": BASE64_STANDARD.encode(&original) });
            match ask::<Result<Instrumented, String>>(&mut worker, "instrument", &request)? {
                Ok(Instrumented {
                    bytes,
                    probe_count,
                    lines,
                }) => {
                    let source_file = ClassFile::parse(&original)?.source_file;
                    classes.push(Class {
                        name: name.clone(),
                        source_file: source_file.as_deref().unwrap_or_default().to_owned(),
                        lines,
                        id: class_id(&original),
                        probe_count,
                    });
                    variant.push(ClassBytes {
                        name: name.clone(),
                        bytes: BASE64_STANDARD.decode(bytes)?,
                    });
                }
                Err(reason) => events.warn(format!(
                    "{name} is left out of the coverage, since JaCoCo refuses it: {reason}"
                )),
            }
        }
        lab.provide_jacoco_variant(&variant)?;
        let answers = HashMap::new();
        Ok(Self {
            classes,
            analyst: Mutex::new(Analyst { worker, answers }),
        })
    }

    /// Sorted by name.
    pub fn classes(&self) -> &[Class] {
        &self.classes
    }

    /// The totals that JaCoCo's report on these classes would show.
    pub fn count(&self, probes: &Probes) -> Result<Totals> {
        let by_class: Vec<Vec<u32>> = (0..self.classes.len())
            .map(|class| probes.numbers_in(class).collect())
            .collect();
        let mut analyst = self.analyst.lock().unwrap_or_else(PoisonError::into_inner);
        ask(&mut analyst.worker, "count", &json!({ "probes": by_class }))
    }

    /// Adds the probes as JaCoCo's agent would have recorded them.
    pub fn add_to(&self, execution: &mut Execution, probes: &Probes) -> Result<()> {
        for at in probes.classes() {
            let class = &self.classes[at];
            let name = class.name.replace('.', "/");
            let data = ClassData::new(name, class.probe_count, probes.numbers_in(at));
            (execution.add(class.id, data)).map_err(|flaw| flaw.of("the suite's data"))?;
        }
        Ok(())
    }

    /// For each of a class's lines, how many of its instructions these runs cover together.
    pub(super) fn covered(&self, class: usize, runs: &[&Probes]) -> Result<Arc<[u32]>> {
        let numbers = runs.iter().flat_map(|probes| probes.numbers_in(class));
        let key = (class, numbers.collect::<BTreeSet<u32>>());
        if key.1.is_empty() {
            return Ok(vec![0; self.classes[class].lines.len()].into());
        }
        let mut analyst = self.analyst.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = analyst.answers.get(&key) {
            return Ok(Arc::clone(known));
        }
        let request = json!({ "class": class, "probes": key.1 });
        let covered: Arc<[u32]> = ask(&mut analyst.worker, "analyse", &request)?;
        if analyst.answers.len() >= MOST_REMEMBERED_ANALYSES {
            analyst.answers.clear();
        }
        analyst.answers.insert(key, Arc::clone(&covered));
        Ok(covered)
    }
}

impl Class {
    pub(super) fn shares_its_file_with(&self, other: &Self) -> bool {
        self.source_file == other.source_file && self.package() == other.package()
    }

    fn package(&self) -> &str {
        self.name
            .rsplit_once('.')
            .map_or("", |(package, _)| package)
    }
}

fn original_bytes(module: &Module, class: &str) -> Result<Vec<u8>> {
    let file = format!("{}.class", class.replace('.', "/"));
    let mut folders = module.classes.iter();
    let found = folders.find_map(|folder| fs::read(folder.join(&file)).ok());
    found.with_context(|| format!("cannot read {file} again; is a build running?"))
}

pub(super) fn ask<A: DeserializeOwned>(
    worker: &mut Worker,
    op: &str,
    request: &Value,
) -> Result<A> {
    match worker.request(op, request, PATIENCE)? {
        Reply::Answer(answer) => Ok(answer),
        Reply::Died(cause) => bail!("the coverage worker failed: {cause}"),
        Reply::TimedOut => bail!("JaCoCo gave no answer in {} seconds", PATIENCE.as_secs()),
    }
}
