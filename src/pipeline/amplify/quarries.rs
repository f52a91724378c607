//! What the search from nothing is asked for in each class, under each selector.

use std::collections::BTreeSet;

use crate::baseline::Baseline;
use crate::coverage::Ledger;
use crate::generators::search::Quarry;
use crate::mutants::{Catalog, MethodRef, MutantNo};

/// `mutants` are sorted.
fn by_class<'m>(
    mutants: &'m [MutantNo],
    catalog: &'m Catalog,
) -> impl Iterator<Item = &'m [MutantNo]> {
    mutants.chunk_by(|a, b| catalog.get(*a).outermost_class() == catalog.get(*b).outermost_class())
}

fn methods<'m>(
    mutants: impl Iterator<Item = &'m MutantNo>,
    catalog: &Catalog,
) -> BTreeSet<MethodRef> {
    mutants.map(|it| catalog.get(*it).method_ref()).collect()
}

/// The gaps, and the branches of each method with a gap that no test reaches.
pub fn for_kills(gaps: &[MutantNo], baseline: &Baseline, catalog: &Catalog) -> Vec<Quarry> {
    let quarry = |gaps: &[MutantNo]| Quarry {
        first: gaps[0],
        gaps: gaps.to_vec(),
        missed: methods(
            gaps.iter().filter(|it| baseline.covering(**it).is_empty()),
            catalog,
        ),
    };
    by_class(gaps, catalog).map(quarry).collect()
}

/// In the classes of the `waypoints`, the branches of each method with an instruction that is missed.
pub fn for_coverage(waypoints: &[MutantNo], ledger: &Ledger, catalog: &Catalog) -> Vec<Quarry> {
    let quarry = |waypoints: &[MutantNo]| {
        let class = catalog.get(waypoints[0]).outermost_class();
        let own = ledger
            .missed()
            .filter(|it| it.class.name.split('$').next() == Some(class));
        let missed = BTreeSet::from_iter(own.map(|it| MethodRef {
            class: it.class.name.clone(),
            method: it.line.method.clone(),
            descriptor: it.line.descriptor.clone(),
        }));
        (!missed.is_empty()).then_some(Quarry {
            first: waypoints[0],
            gaps: Vec::new(),
            missed,
        })
    };
    by_class(waypoints, catalog).filter_map(quarry).collect()
}

/// All the branches of the methods that the `waypoints` stand in.
pub fn for_methods(waypoints: &[MutantNo], catalog: &Catalog) -> Vec<Quarry> {
    let quarry = |waypoints: &[MutantNo]| Quarry {
        first: waypoints[0],
        gaps: Vec::new(),
        missed: methods(waypoints.iter(), catalog),
    };
    by_class(waypoints, catalog).map(quarry).collect()
}
