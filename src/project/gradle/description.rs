//! A build as our init script reports it, before any interpretation.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::project::Kotlin;
use crate::project::building::inputs::Resources;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Description {
    pub gradle_version: String,
    pub gradle_home: Option<PathBuf>,
    pub user_home: PathBuf,
    /// That of the root project, which may lie above ours.
    pub top_folder: PathBuf,
    pub included_builds: Vec<PathBuf>,
    /// The user's own, from `--build-arg`.
    pub init_scripts: Vec<PathBuf>,
    pub projects: Vec<GradleProject>,
    /// What was started: a wrapper, or an installed Gradle.
    #[serde(default)]
    pub program: PathBuf,
    #[serde(default)]
    pub mentions: Mentions,
}

/// What the text of a build's scripts shows that it depends on.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Mentions {
    /// Files and folders.
    pub places: BTreeSet<PathBuf>,
    pub variables: BTreeSet<String>,
    /// Those of the properties that Gradle gives every test JVM which the build sets itself.
    pub pinned_properties: BTreeSet<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct GradleProject {
    /// Such as `:libs:core`.
    pub path: String,
    pub name: String,
    pub dir: PathBuf,
    pub build_dir: PathBuf,
    pub build_file: PathBuf,
    pub why_left_out: Option<String>,
    pub source_sets: Vec<GradleSourceSet>,
    /// The files that its tasks other than the compilers read. They are not stored.
    #[serde(default, skip_serializing)]
    pub task_inputs: Vec<PathBuf>,
    /// The task `test`, for a project that is one of our modules.
    pub tests: Option<TestTask>,
    pub other_tests: Vec<Selection>,
    /// The name of the task that formats its Java tests.
    pub formatter: Option<String>,
}

impl GradleProject {
    /// The path of one of its tasks.
    pub fn task(&self, name: &str) -> String {
        format!("{}:{name}", self.path.trim_end_matches(':'))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct GradleSourceSet {
    pub name: String,
    /// Whether it is compiled on the way to a module's task `test`.
    pub is_needed: bool,
    pub compilers: Vec<Compiler>,
    pub resources: Vec<Resources>,
    /// Its class folders, its folder of resources, and any that the build adds.
    pub outputs: Vec<PathBuf>,
    /// Where annotation processors put their sources.
    pub generated: Vec<PathBuf>,
    pub jar: Option<PathBuf>,
}

impl GradleSourceSet {
    pub fn roots(&self) -> impl Iterator<Item = &PathBuf> {
        self.compilers.iter().flat_map(|it| &it.roots)
    }
}

/// The task that compiles one language of a source set.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Compiler {
    pub language: String,
    pub task: String,
    pub roots: Vec<PathBuf>,
    pub output: PathBuf,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TestTask {
    pub is_enabled: bool,
    pub selection: Selection,
    /// The class files that it left out when it was described, by rules that may be code.
    pub refused_files: BTreeSet<PathBuf>,
    /// Tags, categories or groups.
    pub included_tags: Vec<String>,
    pub excluded_tags: Vec<String>,
    pub classpath: Vec<PathBuf>,
    /// With the system properties among them.
    pub jvm_arguments: Vec<String>,
    /// The names of those that have the same value in Gradle's own JVM.
    pub inherited_properties: BTreeSet<String>,
    /// What the build sets, without what tests inherit.
    pub environment: BTreeMap<String, String>,
    pub working_dir: PathBuf,
    pub jdk: PathBuf,
    pub compiler: TestCompiler,
    pub kotlin: Option<Kotlin>,
    /// What a `doFirst` of the task threw.
    pub failed_preparation: Option<String>,
}

/// How a task chooses its tests.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Selection {
    /// The task's name.
    pub task: String,
    pub folders: Vec<PathBuf>,
    pub frameworks: BTreeSet<Framework>,
    /// Globs for class files.
    pub includes: Vec<String>,
    pub excludes: Vec<String>,
    /// The patterns of its `filter`, for classes and methods.
    pub included_names: Vec<String>,
    pub excluded_names: Vec<String>,
    pub suite_files: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Framework {
    /// JUnit 3 as well.
    Junit4,
    Jupiter,
    Testng,
    /// Any other engine of the JUnit Platform.
    Other,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TestCompiler {
    pub level: String,
    pub encoding: String,
    pub arguments: Vec<String>,
    pub processor_path: Vec<PathBuf>,
    /// The part of its classpath that the tests do not run with.
    pub compile_only: Vec<PathBuf>,
}
