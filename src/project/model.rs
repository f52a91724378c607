//! A project as its build tool describes it. Every path is absolute.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Kotlin;
use super::{files_below, has_extension};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Project {
    pub root: PathBuf,
    /// The one that runs the build tool, and the tests of each module that has none of its own.
    pub jdk: Jdk,
    /// In build order, without the modules that only aggregate others.
    pub modules: Vec<Module>,
    pub left_out: Vec<LeftOutModule>,
}

impl Project {
    pub fn root_module(&self) -> Option<&str> {
        let module = self.modules.iter().find(|it| it.dir == self.root)?;
        Some(&module.name)
    }

    /// The JDK that runs a module's tests.
    pub fn jdk_of<'a>(&'a self, module: &'a Module) -> &'a Jdk {
        module.jdk.as_ref().unwrap_or(&self.jdk)
    }
}

/// A module of the build that has code, and is of a kind that we cannot work on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LeftOutModule {
    pub name: String,
    /// A clause, such as "it is an Android module".
    pub reason: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Jdk {
    pub home: PathBuf,
    /// The feature release: 8, 17, 25.
    pub release: u32,
    pub version: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Module {
    pub name: String,
    pub dir: PathBuf,
    /// Where the build runs this module's tests on a JDK of its own choice.
    pub jdk: Option<Jdk>,
    pub sources: Vec<PathBuf>,
    /// Those of `sources` that the build writes.
    pub generated_sources: Vec<PathBuf>,
    /// Without the folders that the build writes, where a new test would be lost.
    pub test_sources: Vec<PathBuf>,
    /// Those that the build would compile tests from, if they were there.
    #[serde(default)]
    pub missing_test_sources: Vec<PathBuf>,
    pub classes: Vec<PathBuf>,
    pub test_classes: Vec<PathBuf>,
    /// The rest of the test classpath in order, with the JUnit launcher that fits the project.
    pub libraries: Vec<PathBuf>,
    /// What the tests are compiled against and do not run with, such as Lombok under Gradle.
    pub compile_only: Vec<PathBuf>,
    /// The language level of the test sources, where the build sets one.
    pub release: Option<u32>,
    /// The name of the sources' encoding, as Java knows it.
    pub encoding: String,
    /// Options that the build gives javac for the tests and that change what it makes of them.
    pub javac_args: Vec<String>,
    pub kotlin: Kotlin,
    pub tests: TestSettings,
}

impl Module {
    /// Whether the other's code is on its tests' classpath.
    pub fn depends_on(&self, other: &Module) -> bool {
        other.classes.iter().any(|it| self.libraries.contains(it))
    }

    pub fn has_java_tests(&self) -> bool {
        let mut files = self.test_sources.iter().flat_map(|it| files_below(it));
        files.any(|it| has_extension(&it, "java"))
    }

    /// Whether the build writes the source of a main class, given by its binary name.
    pub fn generates(&self, class: &str) -> bool {
        let outermost = class.split('$').next().unwrap_or(class).replace('.', "/");
        let mut folders = self.generated_sources.iter();
        folders.any(|folder| {
            let mut files = ["java", "kt"].iter().map(|it| format!("{outermost}.{it}"));
            files.any(|file| folder.join(file).is_file())
        })
    }
}

/// How the build runs a module's tests.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestSettings {
    /// Binary names of the classes that the build offers to the test framework, sorted.
    pub classes: Vec<String>,
    /// Test classes that are not among `classes`, sorted.
    pub run_elsewhere: Vec<ClassRunElsewhere>,
    /// Class and name of each method in `classes` that the build's filters leave out.
    pub excluded_methods: BTreeSet<(String, String)>,
    pub include_tags: Vec<String>,
    pub exclude_tags: Vec<String>,
    pub jvm_args: Vec<String>,
    pub properties: BTreeMap<String, String>,
    pub environment: BTreeMap<String, String>,
    pub working_dir: PathBuf,
}

/// A test class that the build runs only in another phase or task, as it does integration tests.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ClassRunElsewhere {
    /// The binary name.
    pub class: String,
    /// Such as "Failsafe" or "the task integrationTest".
    pub run_by: String,
    /// The class folder that holds it.
    pub folder: PathBuf,
}
