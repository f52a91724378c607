//! The test class that a test goes into: the likeliest for a gap, or the one that a name means.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::baseline::is_namesake;
use crate::bytecode::package_of;
use crate::failure::Failure;
use crate::patterns::nearest_names;
use crate::pipeline::filters::classes_in;
use crate::project::{Module, Project, has_extension};
use crate::report::{MutantEntry, Report, relative_path};
use crate::syntax::{Source, find_source};

const NEW_CLASS: &str = "A new test class has to be saved first, with one test that passes.";

#[derive(Clone)]
pub struct Host {
    pub module: String,
    /// The binary name.
    pub class: String,
    pub file: PathBuf,
}

/// The namesake of the gap's class, unless only other classes reach the gap. Else the class with
/// the most tests that reach the gap, or failing that the rest of its class.
pub fn likeliest_test_class<'a>(report: &'a Report, gap: &MutantEntry) -> Option<&'a str> {
    let best = |classes: &mut dyn Iterator<Item = &'a str>| {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        classes.for_each(|class| *counts.entry(class).or_default() += 1);
        let ranked = counts.into_iter().rev().max_by_key(|(class, tests)| {
            let is_beside = package_of(class) == package_of(&gap.class);
            (is_namesake(class, &gap.class), is_beside, *tests)
        });
        ranked.map(|(class, _)| class)
    };
    let reach = report.reach.module_of(gap)?;
    let covering = |id: &str| reach.covering(id).map(|it| reach.tests[it].class.as_str());
    let all = reach.tests.iter().map(|it| it.class.as_str());
    let neighbours = (report.mutants.items.iter()).filter(|it| it.class == gap.class);
    best(&mut covering(&gap.id))
        .or_else(|| best(&mut all.filter(|it| is_namesake(it, &gap.class))))
        .or_else(|| best(&mut neighbours.flat_map(|it| covering(&it.id))))
}

impl Host {
    /// `name` is a class's simple or qualified name, or its file. Of several classes, one in the
    /// `preferred` module is taken.
    pub fn find(project: &Project, name: &str, preferred: Option<&str>) -> Result<Self> {
        let path = Path::new(name);
        if has_extension(path, "java") || has_extension(path, "kt") {
            return Self::of_file(project, name);
        }
        // Most are among those that the build runs, which saves a look at every class file.
        let mut found = named(project, name, |it| it.tests.classes.clone());
        if found.is_empty() {
            found = named(project, name, |it| classes_in(&it.test_classes));
        }
        let is_preferred = |it: &Self| Some(it.module.as_str()) == preferred;
        if found.iter().any(is_preferred) {
            found.retain(is_preferred);
        }
        if found.len() > 1 {
            let files = found
                .iter()
                .map(|it| relative_path(&project.root, &it.file));
            return Err(Failure::usage(
                format!("{} test classes are called {name}", found.len()),
                format!("Give its file: {}.", Vec::from_iter(files).join(", ")),
            ));
        }
        found.pop().ok_or_else(|| {
            let classes = project.modules.iter().flat_map(|it| &it.tests.classes);
            let near = nearest_names(name, classes.map(String::as_str)).join(", ");
            Failure::usage(
                format!("no test class with a source is called {name}"),
                format!("The nearest are: {near}. {NEW_CLASS}"),
            )
        })
    }

    fn of_file(project: &Project, name: &str) -> Result<Self> {
        let refuse = |why: &str| {
            let next_step = format!("Give its path from the project's root. {NEW_CLASS}");
            Failure::usage(format!("{name} {why}"), next_step)
        };
        let real = dunce::canonicalize(project.root.join(name)).ok();
        let place = project.modules.iter().find_map(|module| {
            module.test_sources.iter().find_map(|folder| {
                let inside = real
                    .as_ref()?
                    .strip_prefix(dunce::canonicalize(folder).ok()?);
                Some((module, folder.join(inside.ok()?)))
            })
        });
        let (module, file) = place.ok_or_else(|| refuse("is not among the test sources"))?;
        let mut classes = Source::read(&file, &module.encoding)?.declared_types();
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        classes.sort_by_key(|it| (!is_called(it, &stem), !module.tests.classes.contains(it)));
        Ok(Self {
            module: module.name.clone(),
            class: (classes.into_iter().next()).ok_or_else(|| refuse("declares no class"))?,
            file,
        })
    }
}

fn named(project: &Project, name: &str, classes: fn(&Module) -> Vec<String>) -> Vec<Host> {
    let mut found = Vec::new();
    for module in &project.modules {
        for class in classes(module).into_iter().filter(|it| is_called(it, name)) {
            let file = find_source(&module.test_sources, &class, &module.encoding);
            let module = module.name.clone();
            found.extend(file.map(|file| Host {
                module,
                class,
                file,
            }));
        }
    }
    if found.iter().any(|it| it.class == name) {
        found.retain(|it| it.class == name);
    }
    found
}

/// A nested class may be spelt with `$` or with a dot.
fn is_called(class: &str, name: &str) -> bool {
    let (class, name) = (class.replace('$', "."), name.replace('$', "."));
    (class.strip_suffix(&name)).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}
