//! The mutants by which a search finds its way to lines that are not covered.

use std::collections::BTreeMap;

use crate::coverage::{Ledger, Missed, Place};
use crate::mutants::{Catalog, MethodRef, Mutant, MutantNo};

/// What a mutant stands for.
#[derive(Default)]
pub struct Waypoint {
    pub lines: Vec<Place>,
    /// Those of the lines' methods that have no mutant of their own.
    pub methods: Vec<MethodRef>,
}

pub fn waypoints(ledger: &Ledger, catalog: &Catalog) -> BTreeMap<MutantNo, Waypoint> {
    let mut by_outermost_class: BTreeMap<&str, Vec<&Mutant>> = BTreeMap::new();
    for mutant in catalog.mutants() {
        if !catalog.changes_a_declaration(mutant.no) {
            let kin = by_outermost_class.entry(mutant.outermost_class());
            kin.or_default().push(mutant);
        }
    }
    let mut waypoints: BTreeMap<MutantNo, Waypoint> = BTreeMap::new();
    for missed in ledger.missed() {
        let outermost = missed.class.name.split('$').next().unwrap_or_default();
        let kin = by_outermost_class.get(outermost);
        let Some(mutant) = kin.and_then(|kin| nearest(kin, &missed)) else {
            continue;
        };
        let waypoint = waypoints.entry(mutant.no).or_default();
        waypoint.lines.push(missed.place);
        let method = MethodRef {
            class: missed.class.name.clone(),
            method: missed.line.method.clone(),
            descriptor: missed.line.descriptor.clone(),
        };
        if !is_in_its_method(mutant, &missed) && !waypoint.methods.contains(&method) {
            waypoint.methods.push(method);
        }
    }
    waypoints
}

/// The first mutant on the line, or else the last before it, which is often the decision that leads
/// there. For a method with none at all, such as one that only throws, the nearest of its class.
fn nearest<'m>(kin: &[&'m Mutant], missed: &Missed) -> Option<&'m Mutant> {
    let number = missed.line.number;
    kin.iter().copied().min_by_key(|mutant| {
        let is_elsewhere = !is_in_its_method(mutant, missed);
        (
            is_elsewhere,
            mutant.class != missed.class.name,
            !is_elsewhere && mutant.line > number,
            mutant.line.abs_diff(number),
        )
    })
}

fn is_in_its_method(mutant: &Mutant, missed: &Missed) -> bool {
    mutant.method == missed.line.method
        && mutant.descriptor == missed.line.descriptor
        && mutant.class == missed.class.name
}
