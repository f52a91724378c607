//! One of several equal parts of a run. The parts follow from the compiled code alone, so machines
//! that never talk to each other agree on them.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fs;

use anyhow::Result;

use crate::mutants::{Catalog, MutantNo};
use crate::project::{Project, files_below, has_extension, slashed};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// From 1.
    pub number: usize,
    pub count: usize,
    /// A generator searches a class's gaps together, and finds less if they are parted. Verdicts need no company.
    pub searches: bool,
}

impl Shard {
    /// Its own among a module's `mutants`, which are sorted. The module's `folder` is from the root.
    pub fn part_of(
        self,
        mutants: &[MutantNo],
        catalog: &Catalog,
        folder: &str,
    ) -> BTreeSet<MutantNo> {
        let of = |no: &MutantNo| catalog.get(*no);
        let classes = mutants.chunk_by(|a, b| of(a).outermost_class() == of(b).outermost_class());
        let groups = classes.flat_map(|class| {
            let is_too_large = class.len() > mutants.len().div_ceil(self.count);
            class.chunk_by(move |a, b| {
                self.searches && (!is_too_large || of(a).method_ref() == of(b).method_ref())
            })
        });
        // Otherwise the first shard would get the largest class of every module.
        let first = crc32fast::hash(folder.as_bytes()) as usize;
        self.dealt(groups.collect(), first)
    }

    /// The largest group goes first, and each to the shard that has least.
    fn dealt<T: Copy + Ord>(self, mut groups: Vec<&[T]>, first: usize) -> BTreeSet<T> {
        groups.sort_by_key(|it| Reverse(it.len()));
        let mut loads = BTreeSet::from_iter((0..self.count).map(|hand| (0, hand)));
        let mut own = BTreeSet::new();
        for group in groups {
            let (load, hand) = loads.pop_first().unwrap_or_default();
            if (hand + first % self.count) % self.count + 1 == self.number {
                own.extend(group);
            }
            loads.insert((load + group.len(), hand));
        }
        own
    }
}

/// The same for two checkouts only if their main and test classes are.
pub fn digest_of_classes(project: &Project) -> Result<String> {
    let mut hasher = blake3::Hasher::new();
    for module in &project.modules {
        for folder in module.classes.iter().chain(&module.test_classes) {
            let classes = files_below(folder).filter(|it| has_extension(it, "class"));
            for (name, file) in BTreeSet::from_iter(classes.map(|it| (slashed(folder, &it), it))) {
                hasher.update(name.as_bytes());
                hasher.update(blake3::hash(&fs::read(file)?).as_bytes());
            }
        }
    }
    Ok(hasher.finalize().to_hex()[..32].to_owned())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(11), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn each_item_is_in_one_part_and_parts_differ_by_at_most_a_group(
            sizes in prop::collection::vec(1..20usize, 0..40), count in 1..9usize, first in 0..99usize,
        ) {
            let items = Vec::from_iter(sizes.iter().enumerate().flat_map(|(at, size)| (0..*size).map(move |it| (at, it))));
            let part = |number| Shard { number, count, searches: true }
                .dealt(items.chunk_by(|a, b| a.0 == b.0).collect(), first);
            let parts = Vec::from_iter((1..=count).map(part));
            let mut all = Vec::from_iter(parts.iter().flatten().copied());
            all.sort_unstable();
            prop_assert_eq!(all, items);
            let lengths = parts.iter().map(BTreeSet::len);
            prop_assert!(lengths.clone().max().unwrap() - lengths.min().unwrap() <= *sizes.iter().max().unwrap_or(&0));
        }
    }
}
