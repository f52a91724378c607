//! How near a run came to a gap, judged by the mutants that it reached.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::mutants::{Catalog, MethodRef, Mutant, MutantNo};

const DEEPEST_CALLER: u32 = 3;
const MOST_CALLERS: usize = 40;

/// Remoteness grows in these bands, from a run that infects the gap outwards.
const REACHED: u32 = 1;
const IN_METHOD: u32 = 2;
pub const PER_CALL: u32 = 100;
const IN_CLASS: u32 = 1000;

/// A gap, and the runs of mutant numbers that lie on the way to it.
#[derive(Clone, Debug)]
pub struct Aim {
    pub gap: MutantNo,
    pub method: Range<u32>,
    /// With its nested classes.
    pub class: Range<u32>,
    /// Methods that call its method, with the number of calls between; the nearest first.
    pub callers: Vec<(u32, Range<u32>)>,
    /// Its method, and then all those that call it, with mutants or without.
    pub ways_in: Vec<(u32, MethodRef)>,
}

/// Those of the sorted `mutants` that lie in a range.
pub fn within<'a>(mutants: &'a [MutantNo], range: &Range<u32>) -> &'a [MutantNo] {
    let from = |number: u32| mutants.partition_point(|it| it.0 < number);
    &mutants[from(range.start)..from(range.end)]
}

impl Aim {
    /// Lower is nearer. None for a run that came nowhere near.
    pub fn remoteness(&self, reached: &[MutantNo], infected: &[MutantNo]) -> Option<u32> {
        if infected.binary_search(&self.gap).is_ok() {
            return Some(0);
        }
        let apart = |other: &MutantNo| match other.0.cmp(&self.gap.0) {
            std::cmp::Ordering::Equal => REACHED,
            // A run that came to just before the gap is one decision away from it.
            std::cmp::Ordering::Less => IN_METHOD + self.gap.0 - other.0,
            std::cmp::Ordering::Greater => IN_METHOD + 2 * (other.0 - self.gap.0),
        };
        if let Some(nearest) = within(reached, &self.method).iter().map(apart).min() {
            return Some(nearest.min(PER_CALL - 1));
        }
        let caller = self
            .callers
            .iter()
            .find(|(_, method)| !within(reached, method).is_empty());
        let in_class = (!within(reached, &self.class).is_empty()).then_some(IN_CLASS);
        caller.map(|(calls, _)| calls * PER_CALL).or(in_class)
    }
}

/// Who calls what. A call goes by name and descriptor alone, so it leads to every override.
pub struct Callers {
    by_signature: BTreeMap<(String, String), Vec<MethodRef>>,
    mutants: BTreeMap<MethodRef, Range<u32>>,
}

fn signature(method: &MethodRef) -> (String, String) {
    let name = if method.method == "<init>" {
        &method.class
    } else {
        &method.method
    };
    (name.clone(), method.descriptor.clone())
}

pub fn outermost(class: &str) -> &str {
    class.split('$').next().unwrap_or(class)
}

impl Callers {
    pub fn of(catalog: &Catalog) -> Self {
        let mut mutants: BTreeMap<MethodRef, Range<u32>> = BTreeMap::new();
        for mutant in catalog.mutants() {
            mutants
                .entry(mutant.method_ref())
                .or_insert(mutant.no.0..0)
                .end = mutant.no.0 + 1;
        }
        let mut by_signature: BTreeMap<_, Vec<MethodRef>> = BTreeMap::new();
        let mut known: BTreeSet<MethodRef> = mutants.keys().cloned().collect();
        let mut pending: Vec<MethodRef> = known.iter().cloned().collect();
        while let Some(caller) = pending.pop() {
            for callee in catalog.callees(&caller.class, &caller.method, &caller.descriptor) {
                by_signature
                    .entry(signature(&callee))
                    .or_default()
                    .push(caller.clone());
                if known.insert(callee.clone()) {
                    pending.push(callee);
                }
            }
        }
        Self {
            by_signature,
            mutants,
        }
    }

    pub fn aim_at(&self, gap: MutantNo, catalog: &Catalog) -> Aim {
        let mutant = catalog.get(gap);
        let method = mutant.method_ref();
        let is_kin = |other: &&Mutant| outermost(&other.class) == outermost(&mutant.class);
        let (before, after) = catalog.mutants().split_at(gap.0 as usize);
        let first = gap.0 - before.iter().rev().take_while(is_kin).count() as u32;
        let end = gap.0 + after.iter().take_while(is_kin).count() as u32;

        let (mut callers, mut ways_in) = (Vec::new(), vec![(0, method.clone())]);
        let mut seen = BTreeSet::from([&method]);
        let mut ring = vec![&method];
        for calls in 1..=DEEPEST_CALLER {
            let next = ring
                .iter()
                .filter_map(|it| self.by_signature.get(&signature(it)))
                .flatten();
            ring = next
                .filter(|it| seen.insert(it))
                .take(MOST_CALLERS)
                .collect();
            ways_in.extend(ring.iter().map(|it| (calls, MethodRef::clone(it))));
            callers.extend(
                ring.iter()
                    .filter_map(|it| Some((calls, self.mutants.get(it)?.clone()))),
            );
        }
        Aim {
            gap,
            method: self.mutants[&method].clone(),
            class: first..end,
            callers,
            ways_in,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn remoteness_grows_from_infection_to_the_class() {
        let aim = Aim {
            gap: MutantNo(15),
            method: 10..20,
            class: 0..40,
            callers: vec![(1, 50..55)],
            ways_in: Vec::new(),
        };
        let reaching = |no: u32| aim.remoteness(&[MutantNo(no)], &[]);
        let ranks = [aim.remoteness(&[MutantNo(15)], &[MutantNo(15)])]
            .into_iter()
            .chain([15, 14, 16, 10, 52, 30].map(reaching));
        let ranks: Vec<u32> = ranks.flatten().collect();
        assert_eq!(ranks.len(), 7);
        assert!(ranks.is_sorted_by(|a, b| a < b), "{ranks:?}");
        assert_eq!(reaching(45), None);
    }
}
