//! One module in both versions. The other has this version's tests, and its own main classes.

use std::path::Path;

use anyhow::Result;

use super::builds::Build;
use super::delta::Delta;
use super::listing::Listing;
use crate::pipeline::Context;
use crate::project::{Module, test_libraries};

pub struct Pair {
    pub here: Module,
    pub there: Module,
    /// Whether a changed module that this one depends on counts as part of it.
    pub is_widened: bool,
}

/// A module that both versions have, and whose main code or resources differ.
pub struct ChangedModule<'a> {
    ours: &'a Module,
    their_classes: &'a [std::path::PathBuf],
    pub descriptions: Vec<String>,
}

/// A module that only this version has can differ in nothing that both could run.
pub fn changed_modules<'a>(
    context: Context<'a>,
    other: &'a Build,
) -> Result<Vec<ChangedModule<'a>>> {
    let project = context.project;
    let mut changed = Vec::new();
    for ours in &project.modules {
        let Some(theirs) = other.counterpart_of(ours, &project.root) else {
            context
                .events
                .warn(format!("the other version has no module {}", ours.name));
            continue;
        };
        let (here, there) = (
            Listing::read(&ours.classes)?,
            Listing::read(&theirs.classes)?,
        );
        let delta = Delta::between(&here, &there, &context.settings.scope);
        if !delta.is_empty() {
            changed.push(ChangedModule {
                ours,
                their_classes: &theirs.classes,
                descriptions: delta.descriptions().collect(),
            });
        }
    }
    Ok(changed)
}

impl ChangedModule<'_> {
    pub fn matters_to(&self, module: &Module) -> bool {
        self.ours.name == module.name
            || self
                .ours
                .classes
                .iter()
                .any(|it| module.libraries.contains(it))
    }
}

impl Pair {
    /// None if neither the module nor any that it depends on has changed.
    ///
    /// A module's code is often tested only through another's. So the classes of a changed module
    /// join those of each module that depends on it.
    pub fn of(
        module: &Module,
        changed: &[ChangedModule],
        other: &Build,
        root: &Path,
    ) -> Option<Self> {
        let changed = Vec::from_iter(changed.iter().filter(|it| it.matters_to(module)));
        let counterpart = other.counterpart_of(module, root);
        let (mut here, mut their_classes) = (
            module.clone(),
            counterpart
                .map_or(&module.classes, |it| &it.classes)
                .clone(),
        );
        let mut is_widened = false;
        for upstream in changed.iter().filter(|it| it.ours.name != module.name) {
            here.libraries
                .retain(|it| !upstream.ours.classes.contains(it));
            here.classes.extend_from_slice(&upstream.ours.classes);
            here.sources.extend_from_slice(&upstream.ours.sources);
            their_classes.extend_from_slice(upstream.their_classes);
            is_widened = true;
        }
        let mut there = Module {
            classes: their_classes,
            sources: Vec::new(),
            ..here.clone()
        };
        // Our tests need our libraries. The other version may also need one that has been dropped.
        let theirs = counterpart.iter().flat_map(|it| &it.libraries);
        let dropped = theirs.filter(|jar| {
            !here
                .libraries
                .iter()
                .any(|it| artifact_of(it) == artifact_of(jar))
                && test_libraries(std::slice::from_ref(jar)).is_empty()
        });
        there.libraries.extend(dropped.cloned());
        (!changed.is_empty()).then_some(Self {
            here,
            there,
            is_widened,
        })
    }
}

/// In a Maven repository or in Gradle's cache, the folder that holds all versions of a jar.
fn artifact_of(jar: &Path) -> Option<&Path> {
    // Gradle keeps each file of a version in a folder named by its hash.
    let is_gradles = jar
        .ancestors()
        .nth(5)
        .is_some_and(|it| it.ends_with("files-2.1"));
    jar.ancestors().nth(if is_gradles { 3 } else { 2 })
}
