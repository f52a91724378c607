//! Which of the module's classes a test class used when it ran in a loader of its own.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::survey::Round;
use crate::jvm::Note;
use crate::mutants::Catalog;

/// Classes go by their binary names.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Usage {
    /// Main and test classes, with those that were only read as a resource.
    pub loaded: BTreeSet<String>,
    /// The main classes whose code ran.
    pub entered: BTreeSet<String>,
    /// Those of which more ran the first time than the second.
    pub once_only: BTreeSet<String>,
    /// Whether some of that was outside an initialiser.
    pub fills_caches: bool,
    /// Whether it asked for the folder of a package, as a scan for annotated classes does.
    pub lists_classes: bool,
    /// The static fields that its tests changed, and the threads that they left, as runners name them.
    pub restless: BTreeSet<String>,
    /// What the guard notes of its tests as a matter of course.
    pub usual: BTreeSet<Note>,
}

impl Usage {
    pub fn add(&mut self, round: &Round, catalog: &Catalog) {
        let name = |class_no: usize| catalog.schemata()[class_no].name.clone();
        let second: BTreeMap<_, _> = round.second.entries.iter().copied().collect();
        for &(class_no, count) in &round.first.entries {
            if second.get(&class_no).is_none_or(|again| *again < count) {
                self.once_only.insert(name(class_no));
            }
        }
        let entries = round.first.entries.iter().chain(&round.second.entries);
        (self.entered).extend(entries.map(|(class_no, _)| name(*class_no)));
        self.loaded.extend(round.second.loaded.iter().cloned());
        self.fills_caches |= round.caching_fuel > 0;
        self.lists_classes |= round.second.lists_classes;
        let changed = round.first.restless.iter().chain(&round.second.restless);
        self.restless.extend(changed.cloned());
        self.usual.extend(round.usual_notes());
    }
}
