//! The files and variables that a Gradle build is made from.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::BUILD_FILES;
use super::description::{Description, GradleProject, GradleSourceSet};
use super::launch::TOOL_OPTIONS;
use crate::project::BuildTool;
use crate::project::building::Described;
use crate::project::building::inputs::{FOREIGN_FOLDERS, Half, SourceSet, is_left_by_a_tool};

/// The variables that Gradle's start script and its JVM read.
const GRADLE_VARIABLES: [&str; 4] = ["GRADLE_OPTS", "GRADLE_USER_HOME", "JAVA_OPTS", TOOL_OPTIONS];
/// How the names end of the files beside a build script that may configure the build.
const CONFIGURATION_ENDINGS: [&str; 5] = [
    ".gradle",
    ".gradle.kts",
    ".properties",
    ".lockfile",
    "lombok.config",
];
/// What counts in Gradle's own folder and in the user's.
const HOME_ENTRIES: [&str; 4] = [
    "gradle.properties",
    "init.gradle",
    "init.gradle.kts",
    "init.d",
];

impl Described for Description {
    const TOOL: BuildTool = BuildTool::Gradle;
    const REMOVES_OUTDATED: bool = true;
    const HOW_TO_COMPILE: &str =
        "run `gradle testClasses` first (`gradle clean testClasses` if that finds nothing to do)";

    fn halves(&self) -> Vec<Half> {
        let of_project = |project: &GradleProject| -> Vec<Half> {
            let needed = project.source_sets.iter().filter(|set| set.is_needed);
            needed.flat_map(|set| halves_of(project, set)).collect()
        };
        self.projects.iter().flat_map(of_project).collect()
    }

    fn build_files(&self, _root: &Path) -> BTreeSet<PathBuf> {
        let sets = self.projects.iter().flat_map(|it| &it.source_sets);
        let made: BTreeSet<_> = sets
            .flat_map(|it| it.outputs.iter().chain(&it.jar))
            .collect();
        let tasks = self.projects.iter().filter_map(|it| it.tests.as_ref());
        let libraries = tasks.flat_map(|task| {
            let compiler = &task.compiler;
            let for_javac = compiler.processor_path.iter().chain(&compiler.compile_only);
            task.classpath.iter().chain(for_javac)
        });
        let libraries = libraries.filter(|it| !made.contains(it)).cloned();
        libraries.chain(self.edited_files()).collect()
    }

    fn edited_files(&self) -> Vec<PathBuf> {
        let mentioned = self.mentions.places.iter();
        let mut files = self.configuration_files();
        files.extend(mentioned.flat_map(|it| self.written_files_below(it)));
        files
    }

    fn variables_read(&self) -> BTreeSet<String> {
        let own = GRADLE_VARIABLES.map(String::from);
        self.mentions.variables.iter().cloned().chain(own).collect()
    }
}

impl Description {
    /// Those that Gradle reads by convention, in this build and in those that it includes.
    pub(super) fn configuration_files(&self) -> Vec<PathBuf> {
        let dirs: BTreeSet<&Path> = self.projects.iter().map(|it| &*it.dir).collect();
        let mut files: Vec<_> = self
            .projects
            .iter()
            .map(|it| it.build_file.clone())
            .collect();
        files.extend(
            dirs.iter()
                .flat_map(|dir| entries_of(dir))
                .filter(|it| is_configuration(it)),
        );
        // Settings may take every folder that has a build script for a project.
        let parents = dirs.iter().filter_map(|it| it.parent());
        let parents: BTreeSet<_> = parents
            .filter(|it| it.starts_with(&self.top_folder))
            .collect();
        let neighbours = parents.into_iter().flat_map(entries_of);
        files.extend(neighbours.flat_map(|dir| BUILD_FILES.map(|name| dir.join(name))));

        let homes = self.gradle_home.iter().chain([&self.user_home]);
        let places = (homes.flat_map(|home| HOME_ENTRIES.map(|name| home.join(name))))
            .chain([self.top_folder.join("gradle")])
            .chain(
                self.init_scripts
                    .iter()
                    .chain(&self.included_builds)
                    .cloned(),
            );
        files.extend(places.flat_map(|it| self.written_files_below(&it)));
        files
    }

    /// Without what builds and editors leave there. A file counts as lying below itself.
    fn written_files_below(&self, place: &Path) -> Vec<PathBuf> {
        let entries = WalkDir::new(place).follow_links(true).into_iter();
        let entries = entries.filter_entry(|entry| {
            let path = entry.path();
            let is_made = || {
                is_build_folder(path)
                    || path == self.user_home
                    || self.projects.iter().any(|it| it.build_dir == path)
                    || FOREIGN_FOLDERS.iter().any(|name| path.ends_with(name))
            };
            entry.depth() == 0
                || !(is_left_by_a_tool(path) || (entry.file_type().is_dir() && is_made()))
        });
        let files = entries.flatten().filter(|it| it.file_type().is_file());
        files.map(walkdir::DirEntry::into_path).collect()
    }
}

/// Whether Gradle made this folder, as far as its name and its neighbours tell.
pub fn is_build_folder(folder: &Path) -> bool {
    let has_neighbour = |name: &&str| folder.with_file_name(name).exists();
    folder.ends_with("build")
        && (BUILD_FILES.iter().any(has_neighbour)
            || (has_neighbour(&"src") && folder.join("tmp").is_dir()))
}

fn entries_of(dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(dir)
        .into_iter()
        .flatten()
        .flatten()
        .map(|it| it.path())
}

fn is_configuration(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    CONFIGURATION_ENDINGS.iter().any(|it| name.ends_with(it)) && !is_left_by_a_tool(file)
}

/// Gradle gives each language a class folder, and the resources a folder of their own.
fn halves_of(project: &GradleProject, set: &GradleSourceSet) -> Vec<Half> {
    let half = |made, extensions| Half {
        set: made,
        extensions,
        build_dir: project.build_dir.clone(),
        siblings: set.outputs.clone(),
        ..Half::default()
    };
    let compiled = set.compilers.iter().map(|compiler| {
        let made = SourceSet {
            roots: compiler.roots.clone(),
            resources: Vec::new(),
            output: compiler.output.clone(),
        };
        let extensions: &[&str] = match &*compiler.language {
            "kotlin" => &["kt"],
            "groovy" => &["groovy", "java"],
            "scala" => &["scala", "java"],
            _ => &["java"],
        };
        half(made, extensions)
    });
    let mut halves: Vec<_> = compiled.collect();
    if let Some(first) = halves.first_mut() {
        first.usual = Some(project.dir.join("src").join(&set.name));
    }
    if let Some(resources) = set.resources.first() {
        let copied = SourceSet {
            roots: Vec::new(),
            resources: set.resources.clone(),
            output: resources.target.clone(),
        };
        // Some builds send classes and resources to one folder.
        match halves.iter_mut().find(|it| it.set.output == copied.output) {
            Some(shared) => shared.set.resources = copied.resources,
            None => halves.push(half(copied, &[])),
        }
    }
    halves
}
