//! `--baseline-report`: takes from a report of PIT's the verdicts that can be placed and trusted.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;

use super::targets::Targets;
use crate::baseline::Baseline;
use crate::events::Events;
use crate::mutants::{Mutant, MutantNo};
use crate::report::{MutantVerdict, PitMutation, read_pit_report};

pub struct PitBaseline {
    /// By class.
    mutations: BTreeMap<String, Vec<PitMutation>>,
    /// A generator claims that the suite misses a mutant, and must have seen that for itself. A
    /// wrong "killed" only costs it a proposal.
    trusts_only_detections: bool,
}

/// What a module's mutants got from the report.
#[derive(Default)]
pub struct Adoptions {
    /// Each with its killer's index in the baseline.
    pub verdicts: BTreeMap<MutantNo, (MutantVerdict, Option<usize>)>,
    /// With those whose verdicts were not trusted.
    pub matched: usize,
}

impl PitBaseline {
    pub fn read(path: &Path, trusts_only_detections: bool) -> Result<Self> {
        let mut mutations: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for mutation in read_pit_report(path)? {
            mutations
                .entry(mutation.class.clone())
                .or_default()
                .push(mutation);
        }
        Ok(Self {
            mutations,
            trusts_only_detections,
        })
    }

    /// Takes the mutants that get PIT's verdict out of those to be judged.
    pub fn adopt(&self, targets: &mut Targets, baseline: &Baseline, events: &Events) -> Adoptions {
        let tests = baseline.tests().iter().enumerate();
        let tests: BTreeMap<String, usize> = tests.map(|(at, it)| (it.pit_name(), at)).collect();
        let open: BTreeSet<MutantNo> = targets.open.iter().copied().collect();
        let (mut adoptions, mut in_shared_classes, mut placed) = (Adoptions::default(), 0, 0);
        for mutants in targets
            .catalog
            .mutants()
            .chunk_by(|a, b| a.class == b.class)
        {
            let Some(mutations) = self.mutations.get(&mutants[0].class) else {
                continue;
            };
            for mutant in mutants.iter().filter(|it| open.contains(&it.no)) {
                let mut fitting = mutations.iter().filter(|it| fits(it, mutant));
                let mutation = fitting.next();
                in_shared_classes += usize::from(
                    mutations
                        .iter()
                        .any(|it| it.mutator == mutant.operator.pit_class()),
                );
                placed += usize::from(mutation.is_some());
                let is_unambiguous = |it: &&PitMutation| {
                    fitting.next().is_none()
                        && mutants.iter().filter(|other| fits(it, other)).count() == 1
                };
                if let Some(mutation) = mutation.filter(is_unambiguous) {
                    adoptions.matched += 1;
                    let is_covered = !baseline.covering(mutant.no).is_empty();
                    let verdict = self.trusted(mutation, is_covered, &tests);
                    adoptions.verdicts.extend(verdict.map(|it| (mutant.no, it)));
                }
            }
        }
        let module = &targets.module.name;
        if !open.is_empty() && in_shared_classes == 0 {
            events.warn(format!("--baseline-report has none of the mutants of {module}: is it about other classes or operators?"));
        } else if placed * 2 < in_shared_classes {
            events.warn(format!("--baseline-report fits only {placed} of {in_shared_classes} mutants in the classes that it names: is it about another version of {module}?"));
        }
        targets
            .open
            .retain(|no| !adoptions.verdicts.contains_key(no));
        adoptions
    }

    /// The suite has just run, which shows some verdicts to be out of date.
    fn trusted(
        &self,
        mutation: &PitMutation,
        is_covered: bool,
        tests: &BTreeMap<String, usize>,
    ) -> Option<(MutantVerdict, Option<usize>)> {
        let verdict = mutation.verdict?;
        if is_covered == (verdict == MutantVerdict::Uncovered)
            || (self.trusts_only_detections && verdict.is_detected() != Some(true))
        {
            return None;
        }
        let killer = mutation.killing_test.as_ref();
        let Some(killer) = killer.filter(|_| verdict == MutantVerdict::Killed) else {
            return Some((verdict, None));
        };
        // PIT may name a whole class or a parameterised method, which begins the names of its tests.
        let (name, index) = tests.range(killer.clone()..).next()?;
        let rest = name.strip_prefix(killer)?;
        (!rest.starts_with(char::is_alphanumeric))
            .then_some((verdict, rest.is_empty().then_some(*index)))
    }
}

/// The line is no part of PIT's identity, but if it differs, the class has been edited since.
fn fits(mutation: &PitMutation, mutant: &Mutant) -> bool {
    let is_same_place = |descriptor: &String| {
        // Older versions of PIT give only the first index of a mutant in a `finally` block.
        *descriptor == mutant.descriptor
            && mutation
                .indexes
                .iter()
                .any(|it| mutant.indexes.contains(it))
    };
    mutation.line == mutant.line
        && mutation.method == mutant.method
        && mutation.mutator == mutant.operator.pit_class()
        && mutation.descriptor.as_ref().is_none_or(is_same_place)
}
