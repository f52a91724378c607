//! Ranks the classes that system tests leave poorly covered.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use crate::bytecode::ClassFile;
use crate::coverage::{Jacoco, Ledger};
use crate::lab::Lab;
use crate::project::{files_below, has_extension};

/// In calls from a controller, for a class that none leads to.
const FARTHEST: u32 = 8;
const ENTRANCES: [&str; 3] = ["Controller", "ws/rs/Path", "ControllerAdvice"];

/// Top-level classes, by their missed instructions over their distance from a controller.
pub fn classes(ledger: &Ledger, jacoco: &Jacoco, lab: &Lab) -> Vec<String> {
    let distances = distances(jacoco, lab);
    let mut missed = BTreeMap::<&str, u32>::new();
    for it in ledger.missed() {
        *missed.entry(outermost(&it.class.name)).or_default() +=
            ledger.instructions_missed_at(it.place);
    }
    let mut classes = Vec::from_iter(missed);
    classes.sort_by_key(|(class, missed)| {
        u32::MAX - 100 * missed / (1 + distances.get(*class).unwrap_or(&FARTHEST))
    });
    classes.into_iter().map(|it| it.0.to_owned()).collect()
}

fn outermost(class: &str) -> &str {
    class.split('$').next().unwrap_or(class)
}

fn distances(jacoco: &Jacoco, lab: &Lab) -> BTreeMap<String, u32> {
    let files = lab
        .module()
        .classes
        .iter()
        .flat_map(|it| files_below(it))
        .filter(|it| has_extension(it, "class"));
    let (mut ring, mut edges) = (BTreeSet::new(), BTreeMap::<String, BTreeSet<String>>::new());
    let mut heirs = BTreeMap::<String, Vec<String>>::new();
    for class in files.filter_map(|it| ClassFile::skim(&fs::read(it).ok()?).ok()) {
        let name = outermost(&class.binary_name()).to_owned();
        for parent in class.interfaces.iter().chain(&class.superclass) {
            heirs
                .entry(parent.replace('/', "."))
                .or_default()
                .push(name.clone());
        }
        let is_an_entrance = |it: &str| {
            ENTRANCES
                .iter()
                .any(|end| it.trim_end_matches(';').ends_with(end))
        };
        ring.extend(
            class
                .annotations
                .declared()
                .any(is_an_entrance)
                .then_some(name),
        );
    }
    for class in jacoco.classes() {
        let methods =
            BTreeSet::from_iter(class.lines.iter().map(|it| (&it.method, &it.descriptor)));
        let callees = methods
            .into_iter()
            .flat_map(|it| lab.catalog().callees(&class.name, it.0, it.1));
        let reached = edges.entry(outermost(&class.name).to_owned()).or_default();
        for callee in callees {
            reached.extend(heirs.get(&callee.class).into_iter().flatten().cloned());
            reached.insert(outermost(&callee.class).to_owned());
        }
    }
    let mut distances = BTreeMap::new();
    for distance in 0..FARTHEST {
        ring.retain(|it| !distances.contains_key(it));
        distances.extend(ring.iter().map(|it| (it.clone(), distance)));
        ring = ring
            .iter()
            .filter_map(|it| edges.get(it))
            .flatten()
            .cloned()
            .collect();
    }
    distances
}
