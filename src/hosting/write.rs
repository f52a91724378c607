//! Turns findings into candidates: chooses their classes, names them and has them printed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::hosts::Hosts;
use super::siblings;
use crate::baseline::Baseline;
use crate::gate::Candidate;
use crate::polish::{self, Finding, Purpose};
use crate::sketch::{Op, Page, Step, Subject};
use crate::syntax::{Addition, HouseStyle, Naming, Source};

const OBJECT_METHODS: [&str; 8] = [
    "clone",
    "finalize",
    "getClass",
    "hashCode",
    "notify",
    "notifyAll",
    "toString",
    "wait",
];

pub struct Writer {
    release: u32,
    delta: f64,
    pages: BTreeMap<PathBuf, Page>,
    styles: BTreeMap<String, HouseStyle>,
    /// The names given so far, with each class that will run their tests.
    names: BTreeSet<(String, String)>,
}

/// The suite, as far as writing needs it.
#[derive(Clone, Copy)]
pub struct Suite<'a> {
    pub hosts: &'a Hosts<'a>,
    pub baseline: &'a Baseline,
    /// Who has found the tests.
    pub generator: &'static str,
}

pub type Namer<'a> = &'a dyn Fn(&Naming, &dyn Fn(&str) -> bool) -> String;

impl Writer {
    pub fn new(release: u32, delta: f64) -> Self {
        Self {
            release,
            delta,
            pages: BTreeMap::new(),
            styles: BTreeMap::new(),
            names: BTreeSet::new(),
        }
    }

    pub fn write(
        &mut self,
        finding: &Finding,
        purpose: &Purpose,
        suite: Suite,
    ) -> Option<Candidate> {
        let namer: Namer = &|naming, is_free| polish::name(finding, purpose, naming, is_free);
        self.write_as_one(&[finding], namer, suite)
    }

    /// One test for findings that are siblings, if each comes out as one statement.
    pub fn write_together(
        &mut self,
        findings: &[&Finding],
        purpose: &Purpose,
        suite: Suite,
    ) -> Option<Candidate> {
        let namer: Namer =
            &|naming, is_free| polish::name_for_siblings(findings[0], purpose, naming, is_free);
        self.write_as_one(findings, namer, suite)
    }

    fn write_as_one(
        &mut self,
        findings: &[&Finding],
        namer: Namer,
        suite: Suite,
    ) -> Option<Candidate> {
        let (first, hosts) = (findings[0], suite.hosts);
        let host = &first.sketch.host;
        // An inherited test was observed in one subclass, and the others may rightly differ.
        let subclass = hosts
            .get(&host.runs_in)
            .filter(|(_, file)| !needs_declaring_class(first, &file.source));
        let (target, file) = subclass.or(hosts.get(&host.declaring.class))?;
        let model = if target.scripts.is_empty() {
            &host.declaring
        } else {
            target
        };
        let name = self.name_in(&target.class, &model.class, namer, suite)?;

        let (page, style) = (self.pages.get_mut(&file.path)?, &self.styles[&model.class]);
        let printed = findings
            .iter()
            .map(|it| page.print(&it.sketch, &it.proof.checks, &name, target, style));
        let (texts, imports): (Vec<_>, Vec<_>) = printed.map(|it| (it.text, it.imports)).unzip();
        let imports: BTreeSet<_> = imports.into_iter().flatten().collect();
        let parent = first.sketch.parent.to_string();
        let text = siblings::joined(texts)?;
        let addition = Addition {
            host: target.class.clone(),
            name,
            after: neighbour(first, &file.source.method_names(&target.class), style),
            needs: file.source.members_used_by(&text),
            text,
            imports: imports.into_iter().collect(),
            ..Addition::default()
        };
        let varied = findings.iter().filter(|it| !it.sketch.is_from_nothing());
        Some(Candidate {
            file: file.path.clone(),
            addition: match &file.new {
                Some(new) => new.placed(&addition, &file.source).ok()?,
                None => addition,
            },
            from: Some(parent).filter(|it| !it.is_empty()),
            generator: suite.generator,
            changes: varied.flat_map(|it| it.changes()).collect(),
            contrast: first.proof.contrast.clone(),
        })
    }

    /// Gives out a name for a test of `class`, in the habit of the class `model`.
    pub fn name_in(
        &mut self,
        class: &String,
        model: &str,
        namer: Namer,
        suite: Suite,
    ) -> Option<String> {
        let ((_, file), (_, model_file)) = (suite.hosts.get(class)?, suite.hosts.get(model)?);
        let style = self.styles.entry(model.to_owned());
        let style = style.or_insert_with(|| match &model_file.new {
            Some(new) => new.style.clone(),
            None => model_file.source.style(model),
        });
        let page = self.pages.entry(file.path.clone());
        let page = page.or_insert_with(|| Page::new(&file.source, self.release, self.delta));
        // The classes that will run the new test. Any test of theirs could override it, or it them.
        let tests = suite.baseline.tests();
        let heirs = tests
            .iter()
            .filter(|test| test.declared_in == *class)
            .map(|test| &test.class);
        let family: BTreeSet<&String> = heirs.chain([class]).collect();
        let is_free = |name: &str| {
            let is_given =
                |class: &&String| self.names.contains(&(class.to_string(), name.to_owned()));
            !OBJECT_METHODS.contains(&name)
                && !page.uses(name)
                && !family.iter().any(is_given)
                && !tests
                    .iter()
                    .any(|test| test.method == name && family.contains(&test.class))
        };
        let name = namer(&style.naming, &is_free);
        self.names.extend(
            family
                .into_iter()
                .map(|class| (class.clone(), name.clone())),
        );
        Some(name)
    }
}

/// The test to follow: the one that it came from, or else the last that is named after its call.
fn neighbour(finding: &Finding, methods: &[String], style: &HouseStyle) -> Option<String> {
    let parent = methods.iter().find(|it| **it == *finding.sketch.parent);
    let called = finding.sketch.last_step().member()?.name.to_lowercase();
    let is_about_it =
        |name: &&String| methods.contains(name) && name.to_lowercase().contains(&called);
    parent
        .or_else(|| style.test_names.iter().rfind(is_about_it))
        .cloned()
}

/// Whether the test uses something that only the declaring class's own file can name.
fn needs_declaring_class(finding: &Finding, subclass: &Source) -> bool {
    let mut parameters = finding
        .sketch
        .steps
        .iter()
        .filter(|it| it.op != Op::Host)
        .flat_map(|step| step.ty.parameters());
    if parameters.any(|name| !subclass.unqualified_names().contains(name)) {
        return true;
    }
    let is_bound = |step: &Step| match &step.op {
        Op::Verbatim(verbatim) => verbatim.captures,
        _ => step.member().is_some_and(|member| member.is_private),
    };
    let checks_private_field =
        |subject: &Subject| matches!(subject, Subject::Fixture(it) if it.member.is_private);
    finding.sketch.steps.iter().any(is_bound)
        || finding
            .proof
            .checks
            .iter()
            .any(|it| checks_private_field(&it.subject))
}
