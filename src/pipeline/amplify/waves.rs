//! The order in which classes are taken: a few at a time, the most thinly tested first.

use crate::baseline::Baseline;
use crate::mutants::{Catalog, MutantNo};

/// The first wave is small, so that the first proposals come soon. Later ones keep all runners busy.
const MUTANTS_IN_FIRST_WAVE: usize = 150;
const MUTANTS_IN_LATER_WAVES: usize = 700;

/// The targets in sorted groups of whole source classes. Those whose mutants the fewest tests
/// reach come first, since they are likely to have the worst gaps.
pub fn waves(targets: &[MutantNo], catalog: &Catalog, baseline: &Baseline) -> Vec<Vec<MutantNo>> {
    waves_in_order(targets, &[], catalog, baseline)
}

/// The same, but the classes in `order` come before the others.
pub fn waves_in_order(
    targets: &[MutantNo],
    order: &[String],
    catalog: &Catalog,
    baseline: &Baseline,
) -> Vec<Vec<MutantNo>> {
    let outermost = |no: &MutantNo| catalog.get(*no).outermost_class();
    let mut classes: Vec<&[MutantNo]> = targets
        .chunk_by(|a, b| outermost(a) == outermost(b))
        .collect();
    classes.sort_by_cached_key(|class| {
        let thinly_tested = class
            .iter()
            .filter(|no| baseline.covering(**no).len() <= 2)
            .count();
        let rank = order.iter().position(|it| it == outermost(&class[0]));
        (
            rank.unwrap_or(order.len()),
            usize::MAX - 1000 * thinly_tested / class.len(),
        )
    });
    let mut waves: Vec<Vec<MutantNo>> = Vec::new();
    for class in classes {
        let room = if waves.len() == 1 {
            MUTANTS_IN_FIRST_WAVE
        } else {
            MUTANTS_IN_LATER_WAVES
        };
        match waves.last_mut().filter(|wave| wave.len() < room) {
            Some(wave) => wave.extend(class),
            None => waves.push(class.to_vec()),
        }
    }
    waves.iter_mut().for_each(|wave| wave.sort_unstable());
    waves
}

pub fn class_names(wave: &[MutantNo], catalog: &Catalog) -> String {
    let mut classes: Vec<&str> = wave
        .iter()
        .map(|no| catalog.get(*no).outermost_class())
        .collect();
    classes.dedup();
    let first = classes[0].rsplit('.').next().unwrap_or_default();
    match classes.len() - 1 {
        0 => first.to_owned(),
        1 => format!("{first} and 1 more class"),
        more => format!("{first} and {more} more classes"),
    }
}
