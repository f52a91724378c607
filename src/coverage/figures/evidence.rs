//! What each origin holds, and what any set of origins says about a batch of classes.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::classes::{Class, SourceFile};
use super::reading::Reading;
use super::summary::UploadSummary;
use crate::coverage::formats::{ClassData, Data, Execution, XmlReport};
use crate::coverage::jacoco::ask;
use crate::jvm::Worker;
use crate::store::{Store, Upload};

/// All the stored data, read.
#[derive(Default)]
pub struct Evidence {
    pub origins: Vec<String>,
    /// Each origin's exec data, merged.
    executions: Vec<Execution>,
    pub uploads: Vec<ReadUpload>,
}

pub struct ReadUpload {
    pub stored: Upload,
    /// A position among the origins.
    pub origin: usize,
    pub content: Content,
}

pub enum Content {
    Exec {
        names: HashSet<String>,
        ids: HashSet<u64>,
    },
    Xml {
        report: XmlReport,
        /// For each class with code, the positions of the packages that list it.
        listings: HashMap<String, Vec<usize>>,
    },
}

impl Evidence {
    pub fn read(store: &Store) -> Result<Self> {
        let mut all = Self::default();
        store.each_upload(|stored, bytes| {
            if all.origins.last() != Some(&stored.origin) {
                all.origins.push(stored.origin.clone());
                all.executions.push(Execution::default());
            }
            let origin = all.origins.len() - 1;
            let content = match Data::read(bytes).map_err(|flaw| flaw.of(&stored.label))? {
                Data::Exec(execution) => {
                    let names = execution.classes.values().map(|it| it.name.clone());
                    let content = Content::Exec {
                        names: names.collect(),
                        ids: execution.classes.keys().copied().collect(),
                    };
                    (all.executions[origin].merge(execution)).map_err(|it| it.of(&stored.label))?;
                    content
                }
                Data::Xml(report) => Content::of_report(report),
            };
            all.uploads.push(ReadUpload {
                stored,
                origin,
                content,
            });
            Ok(())
        })?;
        Ok(all)
    }

    pub fn has_data(&self, id: u64) -> bool {
        (self.executions.iter()).any(|it| it.classes.contains_key(&id))
    }

    fn probes(&self, origins: &[usize], class: &Class) -> Option<ClassData> {
        let all = origins.iter().map(|at| &self.executions[*at].classes);
        let mut all = all.filter_map(|classes| classes.get(&class.id));
        let mut merged = all.next()?.clone();
        all.for_each(|data| merged.add(data));
        Some(merged)
    }
}

impl Content {
    fn of_report(report: XmlReport) -> Self {
        let mut listings = HashMap::<_, Vec<_>>::new();
        for (at, package) in report.packages.iter().enumerate() {
            for (name, class) in &package.classes {
                if !class.methods.is_empty() {
                    listings.entry(name.clone()).or_default().push(at);
                }
            }
        }
        Self::Xml { report, listings }
    }
}

impl ReadUpload {
    pub fn summary(&self) -> UploadSummary {
        UploadSummary::of(&self.stored, matches!(self.content, Content::Exec { .. }))
    }
}

/// What JaCoCo makes of a class, or why it refuses to.
pub type Answer = Rc<Result<Reading, String>>;

/// Has JaCoCo analyse one batch, each class once for each set of probes.
pub struct Analyst<'a> {
    worker: &'a mut Worker,
    evidence: &'a Evidence,
    classes: Vec<&'a Class>,
    /// For each class, by the bits of its probes.
    answers: Vec<HashMap<Option<Vec<u8>>, Answer>>,
}

impl<'a> Analyst<'a> {
    pub fn new(worker: &'a mut Worker, evidence: &'a Evidence, batch: &'a [SourceFile]) -> Self {
        let classes = Vec::from_iter(batch.iter().flat_map(|file| &file.classes));
        Self {
            worker,
            evidence,
            answers: vec![HashMap::new(); classes.len()],
            classes,
        }
    }

    /// Each class of the batch, with the exec data of these origins.
    pub fn analyse(&mut self, origins: &[usize]) -> Result<Vec<Answer>> {
        let probes = (self.classes.iter()).map(|class| self.evidence.probes(origins, class));
        let probes = Vec::from_iter(probes);
        let key = |at: usize| probes[at].as_ref().map(|it| it.bits.clone());
        let is_new = |at: &usize| {
            self.classes[*at].shares_code || !self.answers[*at].contains_key(&key(*at))
        };
        let asked: BTreeSet<usize> = (0..self.classes.len()).filter(is_new).collect();
        let request = asked.iter().map(|at| {
            json!({
                "bytes": BASE64_STANDARD.encode(&self.classes[*at].bytes),
                "probes": probes[*at].as_ref().map(|it| BASE64_STANDARD.encode(&it.bits)),
                "probe_count": probes[*at].as_ref().map(|it| it.probe_count),
            })
        });
        let request = json!({ "classes": Vec::from_iter(request) });
        let answers: Vec<Result<Reading, String>> = ask(self.worker, "report", &request)?;
        for (at, answer) in asked.into_iter().zip(answers) {
            self.answers[at].insert(key(at), Rc::new(answer));
        }
        let all = self.answers.iter().enumerate();
        Ok(all.map(|(at, known)| Rc::clone(&known[&key(at)])).collect())
    }
}
