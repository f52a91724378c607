//! Holds the scope against the project, so that a filter that matches nothing is refused.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;

use super::Scope;
use crate::events::Events;
use crate::failure::Failure;
use crate::patterns::{Patterns, nearest_names};
use crate::project::{Module, Project};
use crate::report::relative_path;

/// The modules that have something in scope for their own suites.
pub fn modules_in_scope<'a>(
    scope: &Scope,
    project: &'a Project,
    events: &Events,
) -> Result<Vec<&'a Module>> {
    aimed_modules(scope, project, false, events)
}

/// The modules whose code is aimed at, after the checks that need no JVM. With `borrows`, the
/// tests of the modules that depend on one count for it.
pub fn aimed_modules<'a>(
    scope: &Scope,
    project: &'a Project,
    borrows: bool,
    events: &Events,
) -> Result<Vec<&'a Module>> {
    let modules = named_modules(scope, project)?;
    let judges = Vec::from_iter(project.modules.iter().filter(|judge| {
        let mut named = modules.iter();
        named.any(|it| it.name == judge.name || (borrows && judge.depends_on(it)))
    }));
    let main_classes: Vec<Vec<String>> = modules.iter().map(|it| classes_in(&it.classes)).collect();
    let all_main = || main_classes.iter().flatten().map(String::as_str);
    let test_classes: Vec<Vec<String>> = judges.iter().map(|it| test_classes_of(it)).collect();
    let all_tests = || test_classes.iter().flatten().map(String::as_str);

    for pattern in scope.classes.iter() {
        if !all_main().any(|class| pattern.matches_class(class)) {
            return Err(pattern.no_class("class", all_main()));
        }
    }
    for pattern in scope.tests.iter().chain(scope.baseline_tests.iter()) {
        if !all_tests().any(|class| pattern.matches_class(class)) {
            return Err(pattern.no_class("test class", all_tests()));
        }
    }
    // A shared configuration may exclude what this part of the project does not have.
    for pattern in scope.excluded_classes.iter() {
        if !all_main().any(|class| pattern.matches_class(class)) {
            events.warn(pattern.no_class("class", all_main()).to_string());
        }
    }
    for pattern in scope.excluded_tests.iter() {
        if !all_tests().any(|class| pattern.matches_class(class)) {
            events.warn(pattern.no_class("test class", all_tests()).to_string());
        }
    }
    if all_main().next().is_some() && !all_main().any(|class| scope.aims_at_class(class)) {
        return Err(Failure::usage(
            "--exclude-class leaves no class to aim at",
            "Exclude less, here or in caseharden.toml.",
        ));
    }

    let is_offered = |it: &Module| has_named_tests(it, scope) && offers(it, &scope.baseline_tests);
    // Naming a test alone does not aim at all the tested modules that it happens to run through.
    let names_code = !(scope.classes.is_empty() && scope.modules.is_empty());
    let is_offered_elsewhere = |module: &Module| {
        let mut borrowers = judges.iter().filter(|it| borrows && it.depends_on(module));
        (names_code || module.tests.classes.is_empty()) && borrowers.any(|it| is_offered(it))
    };
    let mut in_scope = Vec::new();
    for (&module, main) in modules.iter().zip(&main_classes) {
        if main.iter().any(|class| scope.aims_at_class(class))
            && (is_offered(module) || is_offered_elsewhere(module))
        {
            in_scope.push(module);
        }
    }
    if in_scope.is_empty() {
        return Err(match all_main().next() {
            Some(_) => Failure::usage(
                "the filters name no test that can reach a class that they name",
                "Name tests from the class's own module, or from one that depends on it.",
            ),
            None if !scope.modules.is_empty() => Failure::usage(
                format!(
                    "--module {} has no main classes to put faults in",
                    scope.modules[0]
                ),
                "Name the module that holds the code. The tests of those that depend on it count too.",
            ),
            None => Failure::project(
                "the project has no main classes to put faults in",
                "Run `caseharden doctor` to see where they were looked for.",
            ),
        });
    }
    Ok(in_scope)
}

/// Whether any of its tests is left to judge a mutant.
pub fn has_suite(module: &Module, scope: &Scope) -> bool {
    !module.tests.classes.is_empty() && offers(module, &scope.baseline_tests)
}

/// Whether all its tests are kept for another phase or task. They leave what they may reach unjudged.
pub fn has_only_tests_run_elsewhere(module: &Module, scope: &Scope) -> bool {
    let tests = &module.tests;
    tests.classes.is_empty() && !tests.run_elsewhere.is_empty() && scope.baseline_tests.is_empty()
}

/// True of every module if `--test` is not given.
pub fn has_named_tests(module: &Module, scope: &Scope) -> bool {
    offers(module, &scope.tests)
}

fn offers(module: &Module, patterns: &Patterns) -> bool {
    let is_named = |class: &String| patterns.iter().any(|it| it.matches_class(class));
    patterns.is_empty() || test_classes_of(module).iter().any(is_named)
}

/// A module goes by its name, or by its folder from the project's root.
pub fn named_modules<'a>(scope: &Scope, project: &'a Project) -> Result<Vec<&'a Module>> {
    let is_called = |module: &Module, name: &str| {
        let folder = name.trim_start_matches("./").trim_end_matches('/');
        let folder = if folder == "." { "" } else { folder };
        module.name == name.trim_start_matches(':')
            || relative_path(&project.root, &module.dir) == folder
    };
    for name in &scope.modules {
        if !project.modules.iter().any(|module| is_called(module, name)) {
            let near = nearest_names(name, project.modules.iter().map(|it| it.name.as_str()));
            return Err(Failure::usage(
                format!("--module {name} matches no module"),
                format!("The nearest names are: {}.", near.join(", ")),
            ));
        }
    }
    let is_named = |module: &&Module| {
        scope.modules.is_empty() || scope.modules.iter().any(|name| is_called(module, name))
    };
    Ok(project.modules.iter().filter(is_named).collect())
}

/// Methods are known only once a module is open, and a later module may still hold the one that
/// a pattern names. `seen` are the classes and methods of the modules so far.
pub fn require_methods(
    patterns: &Patterns,
    what: &str,
    seen: &BTreeSet<(String, String)>,
    later_classes: impl FnOnce() -> Vec<String>,
) -> Result<()> {
    let seen = || seen.iter().map(|(class, name)| (&**class, &**name));
    let mut unmatched = patterns
        .iter()
        .filter(|pattern| !seen().any(|(class, method)| pattern.matches(class, method)))
        .peekable();
    if unmatched.peek().is_none() {
        return Ok(());
    }
    let later = later_classes();
    match unmatched.find(|pattern| !later.iter().any(|class| pattern.matches_class(class))) {
        Some(pattern) => Err(pattern.no_method(what, seen())),
        None => Ok(()),
    }
}

/// Nested classes and base classes are named in filters, though the build does not offer them.
pub fn test_classes_of(module: &Module) -> Vec<String> {
    classes_in(&module.test_classes)
}

pub fn classes_in(folders: &[PathBuf]) -> Vec<String> {
    let names = folders.iter().flat_map(|folder| {
        let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
        entries.filter_map(move |entry| {
            let path = relative_path(folder, entry.path());
            Some(path.strip_suffix(".class")?.replace('/', "."))
        })
    });
    names.collect()
}
