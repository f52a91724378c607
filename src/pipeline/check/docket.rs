//! The tests of one module that are to be judged, and the classes that run them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Request;
use super::family::Family;
use super::files::{Choice, Outline, Versions, language_of};
use super::loading::Loaded;
use crate::bytecode::{package_of, simple_name};
use crate::project::{Module, files_below};
use crate::report::{CheckedTest, Finding, relative_path};
use crate::syntax::WrittenTest;

pub struct Case {
    /// It has a reason already if the test cannot be run.
    pub entry: CheckedTest,
    pub runs_in: Vec<String>,
}

/// The test sources of a module, where the user has them.
pub struct TestSources<'a> {
    pub choice: &'a Choice<'a>,
    pub module: Module,
    pub family: Family,
}

impl<'a> TestSources<'a> {
    pub fn of(module: &Module, choice: &'a Choice, loaded: &Loaded) -> Self {
        Self {
            choice,
            family: Family::of(module, &[]),
            module: loaded.with_original_sources(module),
        }
    }

    pub fn changed(&self) -> impl Iterator<Item = &'a Versions> {
        let is_ours = |it: &&Versions| {
            (self.module.test_sources.iter()).any(|folder| it.path.starts_with(folder))
        };
        self.choice.changed.values().filter(is_ours)
    }

    /// With the tests that each declares now.
    pub fn all(&self) -> Result<Vec<(PathBuf, Vec<WrittenTest>)>> {
        let files = self
            .module
            .test_sources
            .iter()
            .flat_map(|it| files_below(it));
        let files = BTreeSet::from_iter(files.filter(|it| language_of(it).is_some()));
        let read = |path: PathBuf| {
            let tests = self
                .outline(&path, self.choice.versions_of(&path).now.as_deref())?
                .tests;
            Ok((path, tests))
        };
        files.into_iter().map(read).collect()
    }

    pub fn outline(&self, path: &Path, bytes: Option<&[u8]>) -> Result<Outline> {
        Outline::of(path, bytes, Some(&self.module.encoding))
    }

    /// Those that the file, as it is now, was compiled to.
    pub fn classes_of(&self, path: &Path, text: &str) -> Vec<String> {
        let declared = text
            .lines()
            .find_map(|it| it.trim().strip_prefix("package "));
        let package = declared
            .and_then(|it| it.split([';', '/']).next())
            .unwrap_or_default();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let classes = self.family.compiled_from(&name);
        classes
            .filter(|it| package_of(it) == package.trim().replace('`', ""))
            .cloned()
            .collect()
    }

    pub fn classes_that_run(&self, test: &WrittenTest) -> Vec<String> {
        let is_offered = |class: &str| self.module.tests.classes.iter().any(|it| it == class);
        (self.family).classes_that_run(&test.host, &test.name, &is_offered)
    }
}

pub fn cases(request: Request, sources: &TestSources, loaded: &Loaded) -> Result<Vec<Case>> {
    let (named, module) = (sources.choice.named, &sources.module);
    let mut cases: Vec<Case> = Vec::new();
    let mut add = |path: &Path, test: &WrittenTest, class: &str, mut runs_in: Vec<String>| {
        let method = sources.family.jvm_name(&test.host, &test.name);
        // Overloads are run together.
        if (cases.iter()).any(|it| it.entry.class == class && it.entry.method == method) {
            return;
        }
        let is_offered = !runs_in.is_empty();
        runs_in.retain(|class| {
            !request
                .settings
                .scope
                .excluded_tests
                .match_any(class, &test.name)
                && !module
                    .tests
                    .excluded_methods
                    .contains(&(class.clone(), method.clone()))
        });
        let complaint = loaded.refused.get(&(test.host.clone(), test.name.clone()));
        let obstacle = runs_in.is_empty().then_some(match is_offered {
            true => "it is excluded",
            false => "the build runs no class that has it with its suite",
        });
        let entry = CheckedTest {
            class: class.to_owned(),
            method,
            file: relative_path(request.root, path),
            line: *test.lines.start(),
            verdict: complaint.map(|_| Finding::DoesNotBuild),
            reason: complaint.cloned().or(obstacle.map(str::to_owned)),
            ..CheckedTest::default()
        };
        cases.push(Case { entry, runs_in });
    };

    let mut heirs = BTreeSet::new();
    for file in sources.changed().filter(|_| named.is_empty()) {
        for test in sources.choice.judged_in(file, Some(&module.encoding))? {
            add(
                &file.path,
                &test,
                &test.host,
                sources.classes_that_run(&test),
            );
        }
        heirs.extend(new_heirs(request, sources, file)?);
    }
    if named.is_empty() && heirs.is_empty() {
        return Ok(cases);
    }
    let inherited = BTreeSet::from_iter(heirs.iter().flat_map(|it| sources.family.ancestry(it)));
    for (path, tests) in sources.all()? {
        for test in tests
            .iter()
            .filter(|it| !named.is_empty() || inherited.contains(&it.host))
        {
            let runs_in = sources.classes_that_run(test);
            let file = sources
                .choice
                .changed
                .get(&path)
                .filter(|_| named.is_empty());
            let then = file.map(|it| sources.outline(&path, it.then.as_deref()));
            if then.transpose()?.is_some_and(|it| !it.has(test)) {
                // It is judged already, in all its classes.
            } else if named.match_any(&test.host, &test.name) {
                add(&path, test, &test.host, runs_in);
            } else {
                let is_chosen =
                    |it: &&String| heirs.contains(*it) || named.match_any(it, &test.name);
                for heir in runs_in.iter().filter(is_chosen) {
                    add(&path, test, heir, vec![heir.clone()]);
                }
            }
        }
    }
    Ok(cases)
}

/// The new classes of a file that extend another of the tests, and so may inherit some.
fn new_heirs(request: Request, sources: &TestSources, file: &Versions) -> Result<Vec<String>> {
    let now = sources.outline(&file.path, file.now.as_deref())?;
    let then = sources.outline(&file.path, file.then.as_deref())?;
    let old_words = BTreeSet::from_iter(
        then.text
            .split(|it: char| !it.is_alphanumeric() && it != '_'),
    );
    let mut classes = sources.classes_of(&file.path, &now.text);
    let is_an_heir = |class: &String| sources.family.ancestry(class).len() > 1;
    let is_offered = |class: &String| sources.module.tests.classes.contains(class);
    if now.tests.is_empty() && classes.iter().any(is_offered) && !classes.iter().any(is_an_heir) {
        request.events.warn(format!(
            "{} has changed, but has no test method to judge",
            relative_path(request.root, &file.path)
        ));
    }
    classes.retain(|class| {
        let name = simple_name(class).rsplit('$').next().unwrap_or_default();
        is_an_heir(class) && !old_words.contains(name)
    });
    Ok(classes)
}
