//! The classes on whose content a result rests.
//!
//! A test class ran in a loader of its own, so the classes that it loaded are all that it used. A
//! mutant can lead its tests elsewhere, in a loader that others have filled. There, the classes
//! that were entered are known, and the rest follows from their code and from the baseline.

use super::classes::{ClassSet, Classes};
use crate::baseline::suite::Root;
use crate::baseline::usage::Usage;

pub struct Dependencies<'a> {
    classes: &'a Classes,
    /// By root.
    relied_on: Vec<ClassSet>,
    /// By class: the code that its initialiser may run. Unknown if no test class initialised it.
    behind_initialiser: Vec<Option<ClassSet>>,
    /// By class: the code that may fill a cache which it holds.
    behind_caches: Vec<Option<ClassSet>>,
}

/// What a test class's run in the baseline rests on.
pub fn relied_on(usage: &Usage, classes: &Classes) -> ClassSet {
    let loaded = classes.set_of(&usage.loaded);
    if usage.lists_classes || loaded.ones().any(|it| classes.get(it).evades_the_loader) {
        return classes.all();
    }
    loaded
}

impl<'a> Dependencies<'a> {
    pub fn new(classes: &'a Classes, roots: &[Root]) -> Self {
        let unknown = vec![None; classes.names().count()];
        let (mut behind_initialiser, mut behind_caches) = (unknown.clone(), unknown);
        for usage in roots.iter().map(|root| &root.usage) {
            let once_only = classes.set_of(&usage.once_only);
            for index in classes.set_of(&usage.entered).ones() {
                let class = classes.get(index);
                // An initialiser runs the same code under every test class that sets it off.
                if class.has_initialiser {
                    *behind_initialiser[index].get_or_insert_with(|| once_only.clone()) &=
                        &once_only;
                }
                if class.can_cache && usage.fills_caches {
                    *behind_caches[index].get_or_insert_with(|| classes.none()) |= &once_only;
                }
            }
        }
        Self {
            classes,
            relied_on: (roots.iter().map(|root| relied_on(&root.usage, classes))).collect(),
            behind_initialiser,
            behind_caches,
        }
    }

    /// What a run of these roots' tests that entered these classes rests on, apart from what the
    /// roots rest on anyway.
    pub fn beyond(&self, roots: impl Iterator<Item = usize>, entered: &ClassSet) -> ClassSet {
        let classes = self.classes;
        let mut known = classes.none();
        roots.for_each(|root| known |= &self.relied_on[root]);
        let is_test = |index: &usize| classes.get(*index).is_test;
        let mut pending: Vec<usize> = entered.ones().chain(known.ones().filter(is_test)).collect();
        let (mut used, mut reachable) = (classes.none(), classes.none());
        while let Some(index) = pending.pop() {
            if used.put(index) {
                continue;
            }
            let class = classes.get(index);
            if class.evades_the_loader && !known.contains(index) && entered.contains(index) {
                return classes.all();
            }
            pending.extend(&class.used_without_a_call);
            if class.is_test {
                // Test classes do not report their entries.
                pending.extend(class.named.iter().copied().filter(is_test));
            }
            match &self.behind_initialiser[index] {
                Some(behind) => pending.extend(behind.difference(&used)),
                None if class.has_initialiser && !(class.is_test && known.contains(index)) => {
                    self.add_all_that_it_names(index, &mut reachable);
                }
                None => {}
            }
            if let Some(behind) = &self.behind_caches[index] {
                pending.extend(behind.difference(&used));
            }
        }
        used |= &reachable;
        used.difference_with(&known);
        used
    }

    fn add_all_that_it_names(&self, index: usize, reachable: &mut ClassSet) {
        let mut pending = vec![index];
        while let Some(index) = pending.pop() {
            if !reachable.put(index) {
                pending.extend(&self.classes.get(index).named);
            }
        }
    }
}
