//! The mutants by which a search finds its way to lines that are not covered.

use std::collections::BTreeSet;

use crate::coverage::{Class, Ledger, Line};
use crate::mutants::{Catalog, Mutant, MutantNo};

/// How many of the nearest methods stand in for one that has no mutant.
const STAND_INS: usize = 2;

/// Sorted.
pub fn waypoints(ledger: &Ledger, catalog: &Catalog) -> Vec<MutantNo> {
    let missed: Vec<(&Class, &Line)> = (ledger.missed())
        .map(|(class, line, _)| (class, line))
        .collect();
    let mut waypoints = BTreeSet::new();
    for lines in missed.chunk_by(|a, b| a.0.name == b.0.name) {
        let class = &lines[0].0.name;
        let outermost = class.split('$').next().unwrap_or(class);
        let kin: Vec<&Mutant> = (catalog.mutants().iter())
            .filter(|it| it.outermost_class() == outermost && !catalog.changes_a_declaration(it.no))
            .collect();
        for (_, line) in lines {
            waypoints.extend(nearest(&kin, class, line));
        }
    }
    waypoints.into_iter().collect()
}

/// The first mutant on the line, or else the last before it, which is often the decision that leads
/// there. A method with none at all, such as one that only throws, has its neighbours stand in.
fn nearest(kin: &[&Mutant], class: &str, line: &Line) -> Vec<MutantNo> {
    let own = kin.iter().filter(|it| {
        it.class == class && it.method == line.method && it.descriptor == line.descriptor
    });
    let on_the_line = own.clone().find(|it| it.line == line.number);
    let before = own.clone().filter(|it| it.line < line.number);
    let found = on_the_line.or_else(|| before.max_by_key(|it| it.line));
    if let Some(mutant) = found.or_else(|| own.clone().next()) {
        return vec![mutant.no];
    }
    let mut methods = kin.to_vec();
    methods.dedup_by_key(|it| (&it.class, &it.method, &it.descriptor));
    methods.sort_by_key(|it| (it.class != class, it.line.abs_diff(line.number)));
    methods.iter().take(STAND_INS).map(|it| it.no).collect()
}
