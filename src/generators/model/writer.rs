//! Has models write tests for test classes, and takes each test to the gate by itself.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;

use super::context::{Subject, Target, language_name};
use super::imports::ImportIndex;
use super::prompts::{Broken, PromptKind, TestPrompt, repair_prompt};
use super::repair::mend_imports;
use super::reply::{flaw_of, harvest};
use crate::bytecode::simple_name;
use crate::gate::{Candidate, Gate, Rule, Stage, Tally};
use crate::jvm::Compiler;
use crate::lab::Lab;
use crate::models::{Call, Models, Reply};
use crate::stop::Stop;
use crate::syntax::{Addition, Source};

/// Every model is asked at every temperature.
#[derive(Clone, Debug, Default)]
pub struct Ensemble {
    pub models: Vec<String>,
    /// With none, the provider's own.
    pub temperatures: Vec<f64>,
    /// How often a model may mend tests that do not compile.
    pub repairs: u32,
}

/// A test class to extend, and what for.
pub struct Errand<'a> {
    pub subject: &'a Subject,
    pub host: &'a str,
    pub file: &'a PathBuf,
    pub targets: Vec<Target>,
}

pub struct Gateway<'a, 'lab> {
    pub gate: &'a mut Gate<'lab>,
    pub rule: &'a mut dyn Rule,
    pub compiler: &'a mut Compiler,
    /// For the models, and a later one for the gate.
    pub stops: (&'a Stop, &'a Stop),
}

/// One attempt.
pub struct Record {
    pub role: &'static str,
    pub prompt: String,
    pub class: String,
    pub file: Option<PathBuf>,
    pub call: Call,
    /// The first, and those of the repairs.
    pub replies: Vec<Reply>,
    pub flaw: Option<&'static str>,
    /// The hosts and names of its candidates.
    pub candidates: Vec<(String, String)>,
    pub tests: usize,
    pub built: usize,
    pub passed: usize,
    /// Each with the reason for which it did not pass.
    pub failing: Vec<(Addition, String)>,
}

#[derive(Default)]
pub struct Log {
    pub attempts: Vec<Record>,
    /// Whether an attempt's reply held a test, and whether each test was whole and new.
    pub replies: Tally,
    pub tests: Tally,
}

pub struct Writer<'a> {
    lab: &'a Lab,
    ensemble: &'a Ensemble,
    generator: &'static str,
    imports: ImportIndex,
    hosts: BTreeMap<PathBuf, Host>,
}

struct Host {
    source: Source,
    /// The fingerprints of its own tests.
    own: BTreeSet<String>,
    /// Of the candidates that compile.
    fingerprints: BTreeSet<String>,
    names: BTreeSet<String>,
}

impl Ensemble {
    pub fn members(&self) -> Vec<(&str, Option<f64>)> {
        let mut temperatures = Vec::from_iter(self.temperatures.iter().copied().map(Some));
        temperatures.extend(temperatures.is_empty().then_some(None));
        let of_model = |model| temperatures.iter().map(move |it| (model, *it));
        self.models
            .iter()
            .map(String::as_str)
            .flat_map(of_model)
            .collect()
    }
}

impl Record {
    pub fn new(role: &'static str, prompt: &str, class: &str, call: Call) -> Self {
        Self {
            role,
            prompt: prompt.to_owned(),
            class: class.to_owned(),
            file: None,
            call,
            replies: Vec::new(),
            flaw: None,
            candidates: Vec::new(),
            tests: 0,
            built: 0,
            passed: 0,
            failing: Vec::new(),
        }
    }
}

impl Log {
    /// Makes the calls, and keeps the attempts that were answered. Returns the place of each that was.
    pub fn ask(
        &mut self,
        records: Vec<Record>,
        models: &Models,
        stop: &Stop,
    ) -> Vec<Option<usize>> {
        let replies = models.ask_all(
            &Vec::from_iter(records.iter().map(|it| it.call.clone())),
            stop,
        );
        let places = records.into_iter().zip(replies).map(|(mut record, reply)| {
            record.replies.push(reply?);
            self.attempts.push(record);
            Some(self.attempts.len() - 1)
        });
        places.collect()
    }
}

impl<'a> Writer<'a> {
    pub fn new(lab: &'a Lab, ensemble: &'a Ensemble, generator: &'static str) -> Self {
        Self {
            imports: ImportIndex::of(lab.module(), &lab.catalog().class_names()),
            lab,
            ensemble,
            generator,
            hosts: BTreeMap::new(),
        }
    }

    /// The attempts that the ensemble would make, errand by errand. `budget` is in characters.
    pub fn plan(
        &mut self,
        errands: &[Errand],
        kind: PromptKind,
        budget: usize,
    ) -> Result<Vec<Record>> {
        let mut records = Vec::new();
        for errand in errands {
            if let Entry::Vacant(free) = self.hosts.entry(errand.file.clone()) {
                let source = Source::read(errand.file, &self.lab.module().encoding)?;
                free.insert(Host {
                    own: source
                        .written_tests()
                        .into_iter()
                        .map(|it| it.fingerprint)
                        .collect(),
                    fingerprints: BTreeSet::new(),
                    names: BTreeSet::new(),
                    source,
                });
            }
            let prompt = TestPrompt {
                kind,
                subject: errand.subject,
                host: errand.host,
                source: &self.hosts[errand.file].source,
                targets: &errand.targets,
                module: self.lab.module(),
            };
            for (model, temperature) in self.ensemble.members() {
                let call = prompt.call(model, temperature, budget);
                records.push(Record {
                    file: Some(errand.file.clone()),
                    ..Record::new("test", &kind.name(), &errand.subject.class, call)
                });
            }
        }
        Ok(records)
    }

    pub fn write(
        &mut self,
        errands: &[Errand],
        kind: PromptKind,
        models: &Models,
        gateway: &mut Gateway,
        log: &mut Log,
    ) -> Result<()> {
        let (planned, stop) = (
            self.plan(errands, kind, models.prompt_budget())?,
            gateway.stops.0,
        );
        let each = self.ensemble.members().len();
        let answered = log.ask(planned, models, stop).into_iter().enumerate();
        let mut open: Vec<(usize, &Errand)> = answered
            .filter_map(|(at, it)| Some((it?, &errands[at / each])))
            .collect();
        for repairs_left in (0..=self.ensemble.repairs).rev() {
            let (mut candidates, mut authors, mut repairs) = (Vec::new(), Vec::new(), Vec::new());
            for (attempt, errand) in open {
                let (additions, broken) = self.take(attempt, errand, gateway.compiler, log)?;
                if repairs_left > 0 && !broken.is_empty() {
                    let language = language_name(self.hosts[errand.file].source.language());
                    repairs.push((
                        (attempt, errand),
                        repair_prompt(&log.attempts[attempt].call, language, &broken),
                    ));
                }
                authors.extend(additions.iter().map(|it| (attempt, it.clone())));
                candidates.extend(additions.into_iter().map(|addition| Candidate {
                    file: errand.file.clone(),
                    addition,
                    from: None,
                    generator: self.generator,
                    changes: Vec::new(),
                    contrast: None,
                }));
            }
            let refusals = (gateway.gate).admit_each(
                candidates,
                gateway.rule,
                gateway.compiler,
                gateway.stops.1,
            )?;
            for ((author, addition), refusal) in authors.into_iter().zip(refusals) {
                let got_past = |stage| usize::from(refusal.as_ref().is_none_or(|it| it.0 > stage));
                log.attempts[author].built += got_past(Stage::Builds);
                log.attempts[author].passed += got_past(Stage::Safe);
                if let Some((Stage::Passes, reason)) = refusal {
                    log.attempts[author].failing.push((addition, reason));
                }
            }
            let (asked, calls): (Vec<_>, Vec<_>) = repairs.into_iter().unzip();
            open = Vec::new();
            for (repaired, reply) in asked.into_iter().zip(models.ask_all(&calls, stop)) {
                open.extend(reply.is_some().then_some(repaired));
                log.attempts[repaired.0].replies.extend(reply);
            }
        }
        Ok(())
    }

    /// The new tests in an attempt's latest reply, and the text and errors of those that do not compile.
    fn take(
        &mut self,
        attempt: usize,
        errand: &Errand,
        compiler: &mut Compiler,
        log: &mut Log,
    ) -> Result<(Vec<Addition>, Vec<Broken>)> {
        let (record, host) = (
            &mut log.attempts[attempt],
            self.hosts.get_mut(errand.file).expect("planning read it"),
        );
        let reply = record
            .replies
            .last()
            .expect("only an answered attempt is kept");
        let found = harvest(
            &reply.text,
            host.source.language(),
            simple_name(&errand.subject.class),
        );
        if record.replies.len() == 1 {
            let flaw = flaw_of(reply).unwrap_or(match found.edits_main_code {
                true => "the reply edits the main code",
                false => "the reply holds no test",
            });
            record.flaw = Some(flaw).filter(|_| found.tests.iter().all(|it| it.is_broken));
            match record.flaw {
                Some(flaw) => log.replies.fail(flaw),
                None => log.replies.pass(1),
            }
        }
        let (mut additions, mut names, mut fingerprints) =
            (Vec::new(), host.names.clone(), Vec::new());
        for test in &found.tests {
            let is_known = host.fingerprints.contains(&test.fingerprint)
                || fingerprints.contains(&&test.fingerprint);
            let addition = match () {
                () if test.is_broken => Err("it is cut off, or has a syntax error".to_owned()),
                () if host.own.contains(&test.fingerprint) => {
                    Err("it is a copy of an old test".to_owned())
                }
                () if is_known => Err("another reply had it already".to_owned()),
                () => (host
                    .source
                    .addition_for(errand.host, test, &found.imports, &names))
                .map_err(|it| format!("it has no place in its file: {it}")),
            };
            record.tests += 1;
            match addition {
                Ok(addition) => {
                    log.tests.pass(1);
                    names.insert(addition.name.clone());
                    fingerprints.push(&test.fingerprint);
                    additions.push(addition);
                }
                Err(reason) => log.tests.fail(&reason),
            }
        }
        if additions.is_empty() {
            return Ok(Default::default());
        }
        let errors = mend_imports(
            (errand.file, &host.source),
            &mut additions,
            &self.imports,
            compiler,
        )?;
        let mut broken = Vec::new();
        for ((addition, errors), fingerprint) in additions.iter().zip(errors).zip(fingerprints) {
            if errors.is_empty() {
                host.names.insert(addition.name.clone());
                host.fingerprints.insert(fingerprint.clone());
                record
                    .candidates
                    .push((addition.host.clone(), addition.name.clone()));
            } else {
                broken.push((addition.text.clone(), errors));
            }
        }
        Ok((additions, broken))
    }
}
