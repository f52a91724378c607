//! The files and variables that a Maven build is made from.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::description::{Description, MavenModule};
use crate::project::BuildTool;
use crate::project::building::Described;
use crate::project::building::inputs::{Half, SOURCE_EXTENSIONS, SourceSet};
use crate::project::files::files_below;

/// The variables that Maven's start script reads.
const MAVEN_VARIABLES: [&str; 3] = ["MAVEN_OPTS", "MAVEN_ARGS", "MAVEN_CONFIG"];

impl Described for Description {
    const TOOL: BuildTool = BuildTool::Maven;
    const REMOVES_OUTDATED: bool = false;
    const HOW_TO_COMPILE: &str =
        "run `mvn test-compile` first (`mvn clean test-compile` after deleting a file)";

    fn halves(&self) -> Vec<Half> {
        let compiled = self.modules.iter().filter(|it| it.may_have_code());
        compiled
            .flat_map(|it| [half(it, &it.main, "main"), half(it, &it.test, "test")])
            .collect()
    }

    fn build_files(&self, root: &Path) -> BTreeSet<PathBuf> {
        build_files(root, self)
    }

    fn edited_files(&self) -> Vec<PathBuf> {
        self.poms.clone()
    }

    fn variables_read(&self) -> BTreeSet<String> {
        variables_read(self)
    }
}

fn half(module: &MavenModule, set: &SourceSet, name: &str) -> Half {
    let libraries = module.libraries.iter().map(|library| &library.path);
    Half {
        set: set.clone(),
        extensions: &SOURCE_EXTENSIONS,
        usual: Some(module.dir.join("src").join(name)),
        build_dir: module.build_dir.clone(),
        siblings: vec![module.main.output.clone(), module.test.output.clone()],
        upstream: libraries.chain([&module.main.output]).cloned().collect(),
    }
}

fn build_files(root: &Path, build: &Description) -> BTreeSet<PathBuf> {
    let mut files = BTreeSet::from_iter(configuration_files(root, build));
    let class_folders: BTreeSet<_> = build
        .modules
        .iter()
        .flat_map(|module| [&module.main.output, &module.test.output])
        .collect();
    for module in &build.modules {
        let executions = module.surefire.iter().chain(&module.compiler);
        let libraries = executions
            .flat_map(|it| &it.libraries)
            .chain(&module.libraries);
        let paths = libraries.map(|library| &library.path);
        files.extend(paths.filter(|path| !class_folders.contains(path)).cloned());
        files.insert(module.dir.join("lombok.config"));
    }
    files
}

fn configuration_files(root: &Path, build: &Description) -> Vec<PathBuf> {
    let listed = build.poms.iter().chain(&build.other_build_files).cloned();
    let options = [root, &build.top_folder].map(|folder| files_below(&folder.join(".mvn")));
    // A project may keep its local repository there.
    let options = options.into_iter().flatten();
    let options = options.filter(|file| !file.starts_with(&build.local_repository));
    listed.chain(options).collect()
}

/// The names behind `env.` in the POMs and settings, whether in a value or a profile's condition.
fn variables_read(build: &Description) -> BTreeSet<String> {
    let mut names = BTreeSet::from(MAVEN_VARIABLES.map(String::from));
    for file in configuration_files(&build.top_folder, build) {
        let bytes = fs::read(file).unwrap_or_default();
        for after in String::from_utf8_lossy(&bytes).split("env.").skip(1) {
            let mut words = after.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
            names.extend(words.next().filter(|it| !it.is_empty()).map(String::from));
        }
    }
    names
}
