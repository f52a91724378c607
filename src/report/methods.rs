//! Descartes' verdict on a method, from those on the mutants that replace its body.

use super::MutantVerdict::{Killed, Silenced, Survived, TimedOut, Uncovered};
use super::{MethodEntry, MethodVerdict, MutantEntry};

/// `mutants` come method by method.
pub fn classify(mutants: &[MutantEntry]) -> Vec<MethodEntry> {
    let counted = |it: &&MutantEntry| it.replaces_the_body && it.verdict != Silenced;
    let mutants: Vec<&MutantEntry> = mutants.iter().filter(counted).collect();
    let methods = mutants.chunk_by(|one, next| one.method_key() == next.method_key());
    methods
        .map(|mutants| MethodEntry {
            module: mutants[0].module.clone(),
            class: mutants[0].class.clone(),
            method: mutants[0].method.clone(),
            descriptor: mutants[0].descriptor.clone(),
            file: mutants[0].file.clone(),
            line: mutants[0].line,
            verdict: verdict(mutants),
            mutants: mutants.iter().map(|it| it.id.clone()).collect(),
        })
        .collect()
}

fn verdict(mutants: &[&MutantEntry]) -> MethodVerdict {
    let count = |verdict| mutants.iter().filter(|it| it.verdict == verdict).count();
    let (detected, survived) = (count(Killed) + count(TimedOut), count(Survived));
    match mutants.len() {
        all if detected == all => MethodVerdict::Tested,
        all if survived == all => MethodVerdict::PseudoTested,
        all if count(Uncovered) == all => MethodVerdict::NotCovered,
        _ if detected > 0 && survived > 0 => MethodVerdict::PartiallyTested,
        _ => MethodVerdict::Unjudged,
    }
}

impl MethodVerdict {
    pub const WORST_FIRST: [Self; 5] = [
        Self::PseudoTested,
        Self::PartiallyTested,
        Self::NotCovered,
        Self::Unjudged,
        Self::Tested,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Tested => "tested",
            Self::PseudoTested => "pseudo-tested",
            Self::PartiallyTested => "partially-tested",
            Self::NotCovered => "not-covered",
            Self::Unjudged => "unjudged",
        }
    }
}
