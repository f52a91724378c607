//! Holds the scope against the project, so that a filter that matches nothing is refused.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;

use super::{Patterns, Scope, nearest_names};
use crate::events::Events;
use crate::failure::Failure;
use crate::project::{Module, Project};
use crate::report::relative_path;

/// The modules that have something in scope, after the checks that need no JVM.
pub fn modules_in_scope<'a>(
    scope: &Scope,
    project: &'a Project,
    events: &Events,
) -> Result<Vec<&'a Module>> {
    let modules = named_modules(scope, project)?;
    let main_classes: Vec<Vec<String>> = modules.iter().map(|it| classes_in(&it.classes)).collect();
    let all_main = || main_classes.iter().flatten().map(String::as_str);
    let test_classes: Vec<Vec<String>> = modules.iter().map(|it| test_classes_of(it)).collect();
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

    let offers = |classes: &[String], patterns: &Patterns| {
        let is_named = |class: &String| patterns.iter().any(|it| it.matches_class(class));
        patterns.is_empty() || classes.iter().any(is_named)
    };
    let mut in_scope = Vec::new();
    for ((module, main), tests) in modules.into_iter().zip(&main_classes).zip(&test_classes) {
        if main.iter().any(|class| scope.aims_at_class(class))
            && offers(tests, &scope.tests)
            && offers(tests, &scope.baseline_tests)
        {
            in_scope.push(module);
        }
    }
    if in_scope.is_empty() {
        return Err(match all_main().next() {
            Some(_) => Failure::usage(
                "no module holds both a class and a test that the filters name",
                "A class is judged by its own module's tests: name tests from that module.",
            ),
            None => Failure::project(
                "the project has no main classes to put faults in",
                "Run `caseharden doctor` to see where they were looked for.",
            ),
        });
    }
    Ok(in_scope)
}

/// A module goes by its name, or by its folder from the project's root.
fn named_modules<'a>(scope: &Scope, project: &'a Project) -> Result<Vec<&'a Module>> {
    let is_called = |module: &Module, name: &str| {
        let folder = name.trim_start_matches("./").trim_end_matches('/');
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
