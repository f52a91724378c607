//! A class that a model is asked about, the test class that it is to extend, and its gaps in words.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::baseline::{Verdict, is_namesake};
use crate::bytecode::{package_of, signature_label};
use crate::generators::model::{Errand, Subject, Target};
use crate::mutants::{Differ, Mutant, MutantNo, Sources};
use crate::pipeline::Context;
use crate::pipeline::session::Session;
use crate::syntax::find_source;

/// More make a reply that is cut off, or careless.
const TARGETS_PER_PROMPT: usize = 12;

pub struct Pair {
    pub subject: Subject,
    host: String,
    file: PathBuf,
    /// How many targets earlier prompts have shown.
    shown: usize,
}

impl Pair {
    /// `mutant` is any of the class's. None if it has no source, or no test comes near it.
    pub fn of(mutant: MutantNo, session: &Session) -> Option<Self> {
        let (catalog, module) = (session.lab.catalog(), session.lab.module());
        let (file, text) =
            Sources::new(&module.sources, &module.encoding).read(catalog.get(mutant))?;
        let class = catalog.get(mutant).outermost_class();
        let own = catalog
            .mutants()
            .iter()
            .filter(|it| it.outermost_class() == class);
        let own = Vec::from_iter(own.map(|it| it.no));
        let mut reach = BTreeMap::<&str, usize>::new();
        for test in session
            .starting_tests()
            .into_iter()
            .map(|it| &session.baseline.tests()[it])
        {
            let reached = own
                .iter()
                .filter(|it| test.reached.binary_search(it).is_ok());
            *reach.entry(&test.declared_in).or_default() += reached.count();
        }
        let mut hosts = Vec::from_iter(
            reach
                .into_iter()
                .filter(|(host, reached)| *reached > 0 || is_namesake(host, class)),
        );
        hosts.sort_by_key(|(host, reached)| {
            let is_near = package_of(host) == package_of(class);
            Reverse((
                is_namesake(host, class),
                !host.contains('$'),
                is_near,
                *reached,
            ))
        });
        let with_source = |(host, _): (&str, _)| {
            Some((
                host.to_owned(),
                find_source(&module.test_sources, host, &module.encoding)?,
            ))
        };
        let (host, host_file) = hosts.into_iter().find_map(with_source)?;
        Some(Self {
            subject: Subject {
                class: class.to_owned(),
                file,
                text,
            },
            host,
            file: host_file,
            shown: 0,
        })
    }

    /// The next few of its targets, so that each prompt shows others. None if there are none.
    pub fn errand(&mut self, mut targets: Vec<Target>) -> Option<Errand<'_>> {
        let count = Some(targets.len()).filter(|it| *it > 0)?;
        targets.rotate_left(if count > TARGETS_PER_PROMPT {
            self.shown % count
        } else {
            0
        });
        targets.truncate(TARGETS_PER_PROMPT);
        targets.sort_by_key(|it| it.line);
        self.shown += targets.len();
        Some(Errand {
            subject: &self.subject,
            host: &self.host,
            file: &self.file,
            targets,
        })
    }
}

pub fn target_of(gap: MutantNo, session: &Session, differ: &mut Differ) -> Target {
    let (catalog, baseline) = (session.lab.catalog(), &session.baseline);
    let mutant = catalog.get(gap);
    let method = signature_label(&mutant.class, &mutant.method, &mutant.descriptor);
    // The test that is most about this code: one of its own class, and named after its method.
    let covering = baseline.covering(gap).iter();
    let nearest = covering.map(|it| &baseline.tests()[*it]).min_by_key(|it| {
        let is_own = is_namesake(&it.declared_in, mutant.outermost_class());
        let is_about_it = (it.method.to_lowercase()).contains(&mutant.method.to_lowercase());
        (!is_own, !is_about_it, it.method.len())
    });
    let fate = match (baseline.verdict(gap), nearest) {
        (Some(Verdict::Survived), Some(test)) => {
            format!("Tests such as {} run it, and still pass", test.method)
        }
        _ => "No test runs it".to_owned(),
    };
    let (line, change) = match differ.diff(catalog, gap) {
        Some(diff) => (
            diff.line,
            format!("\n   - {:.600}\n   + {:.600}", diff.before, diff.after),
        ),
        None => (mutant.line, format!(" {}", mutant.description)),
    };
    Target {
        line,
        words: format!("A fault in {method}, line {line}. {fate}:{change}"),
    }
}

/// The judged ones of `mutants` that the suite misses and the team has not turned down, the most telling first.
pub fn gaps_among(mutants: &[MutantNo], session: &Session, context: Context) -> Vec<MutantNo> {
    let (catalog, baseline) = (session.lab.catalog(), &session.baseline);
    let is_missed = |no: &MutantNo| {
        matches!(
            baseline.verdict(*no),
            Some(Verdict::Survived | Verdict::Uncovered)
        )
    };
    let is_wanted = |no: &MutantNo| {
        let is_caught = session.loans.get(no).is_some_and(|it| it.is_caught);
        !is_caught
            && !context
                .settings
                .decisions
                .rejects_mutant(&catalog.get(*no).id)
    };
    let mut gaps = Vec::from_iter(mutants.iter().copied().filter(is_missed).filter(is_wanted));
    gaps.sort_by_key(|no| (is_dull(catalog.get(*no)), baseline.covering(*no).is_empty()));
    gaps
}

/// A test for it would pin a hash code, or the wording of a refused null.
fn is_dull(mutant: &Mutant) -> bool {
    let description = mutant.description.to_lowercase();
    mutant.method == "hashCode"
        || ["notnull", "nonnull"]
            .iter()
            .any(|it| description.contains(it))
}

pub fn by_class(gaps: &[MutantNo], session: &Session) -> Vec<Vec<MutantNo>> {
    let mut classes = BTreeMap::<_, Vec<_>>::new();
    for gap in gaps {
        classes
            .entry(session.lab.catalog().get(*gap).outermost_class())
            .or_default()
            .push(*gap);
    }
    classes.into_values().collect()
}
