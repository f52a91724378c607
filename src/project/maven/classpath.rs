//! The classpath that an execution of Surefire gives to a module's tests.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::description::{Description, Execution, Library, MavenModule};
use crate::project::files::existing;
use crate::project::libraries::jars_in;

#[derive(PartialEq)]
pub struct Classpath {
    /// With those of siblings whose tests are run here.
    pub test_classes: Vec<PathBuf>,
    /// A multi-release build may put the folder of a later release first.
    pub classes: Vec<PathBuf>,
    pub libraries: Vec<PathBuf>,
}

impl Classpath {
    pub fn of(
        build: &Description,
        module: &MavenModule,
        execution: &Execution,
        module_path: &[PathBuf],
    ) -> Self {
        let folder = |parameter| {
            let named = execution.parameters.text(parameter);
            named.and_then(|it| dunce::canonicalize(module.dir.join(it)).ok())
        };
        let is_other =
            |it: &PathBuf, own: &PathBuf| dunce::canonicalize(own).ok().as_ref() != Some(it);
        let (main, test) = (&module.main.output, &module.test.output);
        let own_tests = folder("testClassesDirectory").filter(|it| is_other(it, test));
        let mut test_classes = vec![own_tests.unwrap_or_else(|| test.clone())];
        let scanned = scanned(module, execution).map(|it| it.path.clone());
        test_classes.extend(scanned.filter(|it| {
            build
                .modules
                .iter()
                .any(|sibling| sibling.test.output == *it)
        }));
        let mut classes =
            Vec::from_iter(folder("classesDirectory").filter(|it| is_other(it, main)));
        classes.push(main.clone());

        let mut libraries = libraries(module, execution, module_path);
        let mut seen = BTreeSet::from_iter(classes.iter().chain(&test_classes).cloned());
        libraries.retain(|path| path.exists() && seen.insert(path.clone()));

        Self {
            test_classes: existing(&test_classes),
            classes: existing(&classes),
            libraries,
        }
    }
}

/// The dependencies in which Surefire looks for tests too.
pub fn scanned<'a>(
    module: &'a MavenModule,
    execution: &Execution,
) -> impl Iterator<Item = &'a Library> + use<'a> {
    let patterns = execution.parameters.comma_list("dependenciesToScan");
    let libraries = module.libraries.iter();
    libraries.filter(move |library| is_named(library, &patterns))
}

fn is_named(library: &Library, patterns: &[String]) -> bool {
    patterns.iter().any(|pattern| {
        let mut parts = pattern.split(':').zip(library.key.split(':'));
        parts.all(|(pattern, part)| match pattern.strip_suffix('*') {
            Some(prefix) => part.starts_with(prefix),
            None => part == pattern,
        })
    })
}

fn libraries(module: &MavenModule, execution: &Execution, module_path: &[PathBuf]) -> Vec<PathBuf> {
    let parameters = &execution.parameters;
    let excluded_keys = parameters.comma_list("classpathDependencyExcludes");
    let excluded_scopes: &[&str] = match parameters.text("classpathDependencyScopeExclude") {
        Some("compile") => &["compile", "provided", "system"],
        Some("runtime") => &["compile", "runtime"],
        Some("compile+runtime") => &["compile", "provided", "system", "runtime"],
        Some("runtime+system") => &["compile", "runtime", "system"],
        _ => &[],
    };
    let declared = module.libraries.iter().filter(|library| {
        !is_named(library, &excluded_keys) && !excluded_scopes.contains(&library.scope.as_str())
    });
    let mut paths: Vec<_> = declared.map(|library| library.path.clone()).collect();
    let elements = parameters.comma_list("additionalClasspathElements");
    paths.extend(elements.iter().map(|element| module.dir.join(element)));
    paths.extend(execution.libraries.iter().map(|it| it.path.clone()));
    for entry in module_path.iter().map(|entry| module.dir.join(entry)) {
        let jars = if entry.is_dir() {
            jars_in(&entry)
        } else {
            vec![entry]
        };
        for jar in jars {
            if !paths.iter().any(|path| path.file_name() == jar.file_name()) {
                paths.push(jar);
            }
        }
    }
    paths
}
