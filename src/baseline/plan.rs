//! Which tests are tried on a mutant, in which order and where.

use super::order;
use super::suite::Suite;
use crate::mutants::{Catalog, MutantNo};

/// Batches of tests, by their indexes in the suite.
#[derive(Default)]
pub struct Plan {
    /// Tried first, in the loader that all mutants share.
    pub warm: Vec<Vec<usize>>,
    /// Tried in a fresh loader.
    pub cold: Vec<Vec<usize>>,
    /// Whole classes, tried in a new JVM.
    pub alone: Vec<Vec<usize>>,
}

impl Plan {
    /// Only tests that could notice the mutant. `killers` killed its neighbours, the latest last.
    pub fn quickest(suite: &Suite, catalog: &Catalog, no: MutantNo, killers: &[usize]) -> Self {
        if catalog.changes_a_declaration(no) {
            // Libraries remember annotations, and what they made of them, beyond any loader.
            return Self::alone(suite, catalog, no);
        }
        let coverage = suite.coverage(no);
        let is_switched = !catalog.needs_own_class(no);
        let (warm, mut cold): (Vec<usize>, Vec<usize>) =
            coverage.infecting.iter().partition(|&&index| {
                let test = &suite.tests[index];
                is_switched && test.repeatable && !coverage.once_only.contains(&test.root)
            });
        for &root in coverage.once_only.iter().chain(&coverage.perhaps_once_only) {
            cold.extend(suite.roots[root].tests.clone());
        }
        cold.extend(
            warm.iter()
                .filter(|&&test| suite.tests[test].changes_statics),
        );
        cold.sort_unstable();
        cold.dedup();
        let class = &catalog.get(no).class;
        let batches = |tests: &[usize]| {
            order::batches(suite, &order::likeliest_first(suite, tests, class, killers))
        };
        Self {
            warm: batches(&warm),
            cold: batches(&cold),
            alone: Vec::new(),
        }
    }

    /// Every test class that loads the mutant's class, so that nothing rests on recorded reach. It
    /// only decides which come first.
    pub fn alone(suite: &Suite, catalog: &Catalog, no: MutantNo) -> Self {
        let class = &catalog.get(no).class;
        let reaching = &suite.coverage(no).reaching;
        let mut roots: Vec<_> = (suite.roots.iter())
            .filter(|root| root.usage.lists_classes || root.usage.loaded.contains(class))
            .collect();
        roots.sort_by_cached_key(|root| {
            let reaches = reaching.iter().any(|test| root.tests.contains(test));
            (!reaches, !order::is_namesake(&root.class, class))
        });
        Self {
            alone: roots.iter().map(|it| it.tests.clone().collect()).collect(),
            ..Self::default()
        }
    }

    pub fn batches(&self) -> impl Iterator<Item = &[usize]> {
        (self.warm.iter().chain(&self.cold).chain(&self.alone)).map(Vec::as_slice)
    }
}
