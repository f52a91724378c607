//! Which classes and methods a test task runs.
//!
//! Gradle does not go by the names of classes, as Surefire does, but by what they hold.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::description::{Framework, Selection};
use super::name_filter::NameFilter;
use crate::bytecode::ClassFile;
use crate::project::TestClassFilter;
use crate::project::files::{files_below, has_extension, slashed};
use crate::project::patterns::PathFilter;
use crate::project::suite_files::Suites;

/// How the descriptors start of the annotations that make a test of a class or a method.
const MARKS: [(&str, Framework); 8] = [
    ("Lorg/junit/Test;", Framework::Junit4),
    (RUN_WITH, Framework::Junit4),
    ("Lorg/junit/jupiter/api/Test", Framework::Jupiter),
    ("Lorg/junit/jupiter/api/RepeatedTest;", Framework::Jupiter),
    (
        "Lorg/junit/jupiter/params/ParameterizedTest;",
        Framework::Jupiter,
    ),
    ("Lorg/testng/annotations/Test;", Framework::Testng),
    ("Lorg/testng/annotations/Factory;", Framework::Testng),
    ("Lorg/junit/platform/suite/api/Suite;", Framework::Other),
];
const RUN_WITH: &str = "Lorg/junit/runner/RunWith;";

#[derive(Default)]
pub struct Chosen {
    /// By binary name, with the folder that holds each.
    pub classes: BTreeMap<String, PathBuf>,
    pub excluded_methods: BTreeSet<(String, String)>,
}

pub fn choose(selection: &Selection, refused_files: &BTreeSet<PathBuf>) -> Result<Chosen> {
    let (admits_file, names) = (file_filter(selection)?, NameFilter::of(selection));
    let all = Classes::read(&selection.folders);
    let mut chosen = Chosen::default();
    for (name, class) in &all.0 {
        let file = format!("{name}.class");
        if !admits_file(&file)
            || refused_files.contains(&class.folder.join(&file))
            || !all.runs_alone(name, &selection.frameworks)
        {
            continue;
        }
        let binary_name = name.replace('/', ".");
        let (admitted, excluded): (Vec<_>, Vec<_>) = (all.test_methods(name).into_iter())
            .partition(|(class, method)| names.admits(class, Some(method)));
        if !admitted.is_empty() || (excluded.is_empty() && names.admits(&binary_name, None)) {
            chosen.classes.insert(binary_name, class.folder.clone());
            chosen.excluded_methods.extend(excluded);
        }
    }
    Ok(chosen)
}

pub fn filter_for_new_classes(selection: &Selection) -> Result<TestClassFilter> {
    let (admits_file, names) = (file_filter(selection)?, NameFilter::of(selection));
    Ok(TestClassFilter::new(move |class| {
        admits_file(&format!("{}.class", class.replace('.', "/"))) && names.admits(class, None)
    }))
}

/// TestNG's suite files take the place of the task's globs.
fn file_filter(selection: &Selection) -> Result<impl Fn(&str) -> bool + use<>> {
    let filter = match selection.suite_files.is_empty() {
        true => PathFilter::of_globs(&selection.includes, &selection.excludes)?,
        false => Suites::read(selection.suite_files.clone())?.class_filter()?,
    };
    Ok(move |file: &str| filter.accepts(file))
}

/// What a class file shows of whether it is a test.
#[derive(Default)]
struct Outline {
    folder: PathBuf,
    superclass: Option<String>,
    interfaces: Vec<String>,
    outer: Option<String>,
    /// A nested class that needs no instance of its outer one.
    is_static_member: bool,
    has_runner: bool,
    frameworks: BTreeSet<Framework>,
    /// Those that have any annotation, or JUnit 3's kind of name.
    methods: Vec<String>,
}

impl Outline {
    fn of(folder: &Path, class: &ClassFile) -> Self {
        let of_methods = class
            .methods
            .iter()
            .flat_map(|it| it.annotations.declared());
        let marks = class
            .annotations
            .declared()
            .chain(of_methods)
            .filter_map(|descriptor| {
                Some(
                    MARKS
                        .iter()
                        .find(|(start, _)| descriptor.starts_with(start))?
                        .1,
                )
            });
        let is_junit_3 = class.superclass.as_deref() == Some("junit/framework/TestCase")
            || (class.methods.iter())
                .any(|it| &*it.name == "suite" && it.descriptor.contains(")Ljunit/framework/"));
        let methods = (class.methods.iter())
            .filter(|it| it.annotations.declared().next().is_some() || it.name.starts_with("test"));
        let takes_outer = |outer: &str| {
            let constructors = class.methods.iter().filter(|it| &*it.name == "<init>");
            constructors
                .map(|it| &it.descriptor)
                .any(|it| it.starts_with(&format!("(L{outer};")))
        };
        let is_local = class
            .name
            .split('$')
            .skip(1)
            .any(|it| it.starts_with(char::is_numeric));
        Self {
            folder: folder.to_path_buf(),
            superclass: class.superclass.as_deref().map(String::from),
            interfaces: class.interfaces.iter().map(ToString::to_string).collect(),
            outer: class.enclosing_class.as_deref().map(String::from),
            is_static_member: !is_local
                && class
                    .enclosing_class
                    .as_deref()
                    .is_some_and(|it| !takes_outer(it)),
            has_runner: class.annotations.declared().any(|it| it == RUN_WITH),
            frameworks: marks
                .chain(is_junit_3.then_some(Framework::Junit4))
                .collect(),
            methods: methods.map(|it| it.name.to_string()).collect(),
        }
    }
}

/// By internal name.
struct Classes(BTreeMap<String, Outline>);

impl Classes {
    fn read(folders: &[PathBuf]) -> Self {
        let mut classes = BTreeMap::new();
        for folder in folders {
            for file in files_below(folder).filter(|it| has_extension(it, "class")) {
                let class = fs::read(&file)
                    .ok()
                    .and_then(|it| ClassFile::parse(&it).ok());
                // A class under META-INF/versions is not where its name says.
                let class =
                    class.filter(|it| format!("{}.class", it.name) == slashed(folder, &file));
                if let Some(class) = class {
                    classes
                        .entry(class.name.to_string())
                        .or_insert_with(|| Outline::of(folder, &class));
                }
            }
        }
        Self(classes)
    }

    /// The class itself, and those of its supertypes that are among these classes.
    fn lineage<'a>(&'a self, name: &'a str) -> Vec<(&'a str, &'a Outline)> {
        let (mut found, mut pending) = (Vec::<(&str, &Outline)>::new(), vec![name]);
        while let Some(name) = pending.pop() {
            if let Some(class) = self
                .0
                .get(name)
                .filter(|_| found.iter().all(|it| it.0 != name))
            {
                pending.extend(
                    class
                        .superclass
                        .iter()
                        .chain(&class.interfaces)
                        .map(String::as_str),
                );
                found.push((name, class));
            }
        }
        found
    }

    /// The class, and the inner classes that run as parts of it.
    fn parts<'a>(&'a self, name: &'a str) -> Vec<&'a str> {
        let mut parts = vec![name];
        for (owner, _) in self.lineage(name) {
            let start = format!("{owner}$");
            let members = self
                .0
                .range(start.clone()..)
                .take_while(|(it, _)| it.starts_with(&start));
            parts.extend(
                members
                    .filter(|(_, it)| !it.is_static_member)
                    .map(|(it, _)| &**it),
            );
        }
        parts
    }

    /// Where nothing shows the framework, a library's superclass or an annotation that we do not
    /// know may still make a test. Our runners find out.
    fn runs_alone(&self, name: &str, running: &BTreeSet<Framework>) -> bool {
        let class = &self.0[name];
        let all: Vec<_> = self
            .parts(name)
            .into_iter()
            .flat_map(|it| self.lineage(it))
            .collect();
        let shown: BTreeSet<_> = all
            .iter()
            .flat_map(|(_, it)| &it.frameworks)
            .copied()
            .collect();
        if let Some(outer) = &class.outer {
            let outer_runs_it = self.0.get(outer).is_some_and(|it| it.has_runner);
            return class.is_static_member && !outer_runs_it && !shown.is_disjoint(running);
        }
        if !shown.is_empty() {
            return !shown.is_disjoint(running);
        }
        let is_foreign = |it: &String| !it.starts_with("java/") && !self.0.contains_key(it);
        let mut superclasses = self
            .lineage(name)
            .into_iter()
            .filter_map(|(_, it)| it.superclass.as_ref());
        superclasses.any(is_foreign)
            || (running.contains(&Framework::Other)
                && all.iter().any(|(_, it)| !it.methods.is_empty()))
    }

    /// Each with the binary name of the class that runs it.
    fn test_methods(&self, name: &str) -> Vec<(String, String)> {
        let of_part = |part: &str| -> Vec<_> {
            let methods = self
                .lineage(part)
                .into_iter()
                .flat_map(|(_, it)| &it.methods);
            methods
                .map(|method| (part.replace('/', "."), method.clone()))
                .collect()
        };
        self.parts(name).into_iter().flat_map(of_part).collect()
    }
}
