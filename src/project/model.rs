//! A project as its build tool describes it. Every path is absolute.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Project {
    pub root: PathBuf,
    pub jdk: Jdk,
    /// In build order, without the modules that only aggregate others.
    pub modules: Vec<Module>,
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
    pub sources: Vec<PathBuf>,
    pub test_sources: Vec<PathBuf>,
    pub classes: Vec<PathBuf>,
    pub test_classes: Vec<PathBuf>,
    /// The rest of the test classpath in order, with the JUnit launcher that fits the project.
    pub libraries: Vec<PathBuf>,
    /// The language level of the test sources, where the build sets one.
    pub release: Option<u32>,
    /// The name of the sources' encoding, as Java knows it.
    pub encoding: String,
    /// Options that the build gives javac for the tests and that change what it makes of them.
    pub javac_args: Vec<String>,
    pub tests: TestSettings,
}

/// How the build runs a module's tests.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestSettings {
    /// Binary names of the classes that the build offers to the test framework, sorted.
    pub classes: Vec<String>,
    pub include_tags: Vec<String>,
    pub exclude_tags: Vec<String>,
    pub jvm_args: Vec<String>,
    pub properties: BTreeMap<String, String>,
    pub environment: BTreeMap<String, String>,
    pub working_dir: PathBuf,
}
