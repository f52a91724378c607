//! Turns a finding into a candidate: chooses its class, names it and has it printed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::hosts::Hosts;
use crate::baseline::{Baseline, Test};
use crate::gate::Candidate;
use crate::mutants::Mutant;
use crate::polish::{self, Finding};
use crate::sketch::{Op, Page, Step, Subject};
use crate::syntax::{Addition, HouseStyle, Source};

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
        aimed_at: Option<&Mutant>,
        hosts: &Hosts,
        baseline: &Baseline,
    ) -> Option<Candidate> {
        let host = &finding.sketch.host;
        let (_, declaring_file) = hosts.get(&host.declaring.class)?;
        // An inherited test was observed in one subclass, and the others may rightly differ.
        let subclass = hosts
            .get(&host.runs_in)
            .filter(|(_, file)| !needs_declaring_class(finding, &file.source));
        let (target, file) = subclass.or(hosts.get(&host.declaring.class))?;
        let style = self.styles.entry(target.class.clone()).or_insert_with(|| {
            match target.scripts.is_empty() {
                true => declaring_file.source.style(&host.declaring.class),
                false => file.source.style(&target.class),
            }
        });

        let own_methods = file.source.method_names(&target.class);
        let page = self.pages.entry(file.path.clone());
        let page = page.or_insert_with(|| Page::new(&file.source, self.release, self.delta));
        // The classes that will run the new test. Any test of theirs could override it, or it them.
        let inherits = |test: &&Test| test.declared_in == target.class;
        let heirs = baseline
            .tests()
            .iter()
            .filter(inherits)
            .map(|test| &test.class);
        let family: BTreeSet<&String> = heirs.chain([&target.class]).collect();
        let is_free = |name: &str| {
            let is_given =
                |class: &&String| self.names.contains(&(class.to_string(), name.to_owned()));
            !OBJECT_METHODS.contains(&name)
                && !page.uses(name)
                && !family.iter().any(is_given)
                && !baseline
                    .tests()
                    .iter()
                    .any(|test| test.method == name && family.contains(&test.class))
        };
        let name = polish::name(finding, aimed_at, &style.naming, is_free);
        self.names.extend(
            family
                .into_iter()
                .map(|class| (class.clone(), name.clone())),
        );

        let printed = page.print(&finding.sketch, &finding.proof.checks, &name, target, style);
        let parent = finding.sketch.parent.to_string();
        Some(Candidate {
            file: file.path.clone(),
            addition: Addition {
                host: target.class.clone(),
                name,
                after: own_methods.contains(&parent).then(|| parent.clone()),
                text: printed.text,
                imports: printed.imports,
                ..Addition::default()
            },
            from: Some(parent),
            generator: "amplify",
            changes: finding.changes(),
            contrast: finding.proof.contrast.clone(),
        })
    }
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
