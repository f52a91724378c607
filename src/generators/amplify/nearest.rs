//! Chooses the tests of the suite that are worth reading for some gaps.

use std::collections::{BTreeMap, BTreeSet};

use super::aim::Aim;
use crate::baseline::{Test, is_namesake};
use crate::mutants::Catalog;

const MOST_CLASSES_PER_GAP: usize = 4;

/// The tests that reach each gap's class, in the few test classes that come nearest to the gap.
pub fn nearest_tests<'t>(tests: &[&'t Test], aims: &[Aim], catalog: &Catalog) -> Vec<&'t Test> {
    let mut chosen = BTreeSet::new();
    for aim in aims {
        let mut classes: BTreeMap<&str, (u32, Vec<usize>)> = BTreeMap::new();
        for (index, test) in tests.iter().enumerate() {
            if let Some(remoteness) = aim.remoteness(&test.reached, &[]) {
                let (nearest, members) = classes
                    .entry(&test.class)
                    .or_insert((remoteness, Vec::new()));
                *nearest = remoteness.min(*nearest);
                members.push(index);
            }
        }
        let subject = &catalog.get(aim.gap).class;
        let mut ranked: Vec<_> = classes.into_iter().collect();
        ranked.sort_by_key(|(class, (nearest, members))| {
            (
                *nearest,
                !is_namesake(class, subject),
                usize::MAX - members.len(),
            )
        });
        for (position, (class, (_, members))) in ranked.into_iter().enumerate() {
            if position < MOST_CLASSES_PER_GAP || is_namesake(class, subject) {
                chosen.extend(members);
            }
        }
    }
    chosen.into_iter().map(|index| tests[index]).collect()
}
