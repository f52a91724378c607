//! The tests that are set aside for what they need, each with the `--allow` that would admit it.

use std::collections::BTreeSet;

use super::SetAside;
use crate::jvm::{Allowance, Trip};
use crate::project::Module;

/// The first trip is the one to name: the others may only follow from it.
pub fn reason_and_allowances(trips: &[&Trip]) -> Option<(String, Vec<String>)> {
    let allow: BTreeSet<&String> = trips.iter().flat_map(|trip| &trip.allow).collect();
    let reason = format!("tries to {}", trips.first()?.deed);
    Some((reason, allow.into_iter().cloned().collect()))
}

/// The classes that the build keeps for another phase or task. None of their code is run.
pub fn run_elsewhere(module: &Module) -> Vec<SetAside> {
    let classes = module.tests.run_elsewhere.iter();
    classes
        .map(|it| {
            let can_join = module.test_classes.contains(&it.folder);
            let why = match can_join {
                true => "and may need a server",
                false => "on a classpath of its own",
            };
            SetAside {
                class: it.class.clone(),
                method: String::new(),
                name: String::new(),
                reason: format!("is run by {}, {why}", it.run_by),
                allow: Vec::from_iter(can_join.then(|| Allowance::for_local_servers().to_string())),
            }
        })
        .collect()
}
