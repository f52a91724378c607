//! Which modules take a turn in a run, and whose code each one's suite judges.
//!
//! Code is often tested from another module. So a suite judges its own module's mutants, and then
//! *borrows* those of the modules that it depends on which no earlier suite has detected.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;

use super::{Context, Scope, filters};
use crate::gate::Selector;
use crate::project::{Module, Project};

pub struct Turn<'a> {
    pub module: &'a Module,
    /// The module as its runners see it: if it borrows, its siblings' classes count as its own.
    pub widened: Module,
    /// Whether the run aims at its own code.
    pub is_aimed_at: bool,
    /// The modules whose mutants it borrows.
    pub lenders: Vec<&'a Module>,
    /// The modules that borrow its mutants.
    pub borrowers: Vec<&'a Module>,
}

impl Turn<'_> {
    /// Whether only other modules' suites judge its code.
    pub fn only_lends(&self, scope: &Scope) -> bool {
        !self.borrowers.is_empty() && !has_a_say(self.module, scope)
    }

    /// The classes that get mutants, each with the name of the module that holds it.
    pub fn aimed_classes(&self, scope: &Scope) -> BTreeMap<String, &str> {
        let mut owners = BTreeMap::new();
        let own = self.is_aimed_at.then_some(self.module);
        // Of two classes with one name, the tests load the first.
        for module in own.iter().chain(&self.lenders).rev() {
            let classes = aimed_classes_of(module, scope).into_iter();
            owners.extend(classes.map(|class| (class, module.name.as_str())));
        }
        if !self.is_aimed_at {
            for class in filters::classes_in(&self.module.classes) {
                owners.remove(&class);
            }
        }
        owners
    }
}

/// Modules that only lend come first, and the others in build order.
pub fn turns(context: Context<'_>) -> Result<Vec<Turn<'_>>> {
    let (scope, project) = (&context.settings.scope, context.project);
    // Under the other selectors no mutant is judged, so there is nothing to borrow.
    // A test from nothing belongs in the module of its class.
    let borrows =
        context.settings.selector == Selector::Kills && context.settings.generators.amplifies();
    let aimed = filters::aimed_modules(scope, project, borrows, context.events)?;
    let is_aimed_at = |module: &Module| aimed.iter().any(|it| it.name == module.name);
    let mut modules = Vec::from_iter(&project.modules);
    modules.sort_by_key(|module| borrows && has_a_say(module, scope));
    let lends = |lender: &Module, borrower: &Module| {
        borrows && is_aimed_at(lender) && has_a_say(borrower, scope) && borrower.depends_on(lender)
    };

    let mut turns = Vec::new();
    for (position, &module) in modules.iter().enumerate() {
        let (earlier, later) = (&modules[..position], &modules[position + 1..]);
        let lenders = Vec::from_iter(earlier.iter().copied().filter(|it| lends(it, module)));
        if is_aimed_at(module) || !lenders.is_empty() {
            turns.push(Turn {
                module,
                widened: match lenders.is_empty() {
                    true => module.clone(),
                    false => widened(module, project),
                },
                is_aimed_at: is_aimed_at(module),
                lenders,
                borrowers: Vec::from_iter(later.iter().copied().filter(|it| lends(module, it))),
            });
        }
    }
    Ok(turns)
}

fn has_a_say(module: &Module, scope: &Scope) -> bool {
    filters::has_suite(module, scope) || filters::has_only_tests_run_elsewhere(module, scope)
}

/// It takes in every sibling's folders, test helpers too. One that stayed among the libraries and
/// used a borrowed class would need new libraries for each fresh loader.
fn widened(module: &Module, project: &Project) -> Module {
    let siblings = || project.modules.iter().filter(|it| it.name != module.name);
    let folders: BTreeSet<&PathBuf> = siblings()
        .flat_map(|it| it.classes.iter().chain(&it.test_classes))
        .collect();
    let mut widened = module.clone();
    let borrowed = widened.libraries.extract_if(.., |it| folders.contains(it));
    widened.classes.extend(borrowed);
    for sibling in siblings().filter(|it| module.depends_on(it)) {
        widened.sources.extend_from_slice(&sibling.sources);
    }
    widened
}

/// A fault in generated code is the generator's, so such code counts only if there is no other.
fn aimed_classes_of(module: &Module, scope: &Scope) -> Vec<String> {
    let mut classes = filters::classes_in(&module.classes);
    classes.retain(|class| scope.aims_at_class(class));
    let (generated, written): (Vec<_>, Vec<_>) =
        (classes.into_iter()).partition(|class| module.generates(class));
    if written.is_empty() {
        generated
    } else {
        written
    }
}
