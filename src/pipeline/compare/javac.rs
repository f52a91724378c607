//! Compiles a commit of a project that has no build tool.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::folder;
use crate::failure::Failure;
use crate::jvm::{Compiler, SourceText};
use crate::pipeline::Context;
use crate::project::{BuildTool, Module, files_below, has_extension};
use crate::syntax::decode;

/// Returns the project's root, which is `exported`, and its module.
pub fn compile(
    context: Context,
    exported: &Path,
    state_dir: &Path,
) -> Result<(PathBuf, Vec<Module>)> {
    let project = context.project;
    let ours = &project.modules[0];
    if ours.sources.is_empty() {
        return Err(Failure::usage(
            "with no build tool, the commit is compiled from its main sources, and none are named",
            "Name their folder with --sources, or compare with a second folder that is compiled.",
        ));
    }
    let sources = folder::counterparts(&ours.sources, &project.root, exported)?;
    let test_sources = folder::counterparts(&ours.test_sources, &project.root, exported)?;
    let mut files = Vec::new();
    for file in sources.iter().flat_map(|it| files_below(it)) {
        let is_test = test_sources
            .iter()
            .any(|it| file.starts_with(it) && !sources.iter().any(|main| main.starts_with(it)));
        if has_extension(&file, "java") && !file.ends_with("module-info.java") && !is_test {
            files.push((decode(&fs::read(&file)?, &ours.encoding)?, file));
        }
    }
    if files.is_empty() {
        return Err(Failure::project(
            "it has no Java source where this version has",
            "Compare with a later commit, or with a second folder.",
        ));
    }

    let classes = state_dir.join("classes");
    let theirs = Module {
        dir: exported.to_owned(),
        classes: Vec::new(),
        test_classes: Vec::new(),
        ..ours.clone()
    };
    let texts = Vec::from_iter(files.iter().map(|(text, file)| SourceText::new(file, text)));
    let compiled = Compiler::start(&project.jdk, &theirs, context.state_dir)?.compile(&texts)?;
    if let Some(error) = compiled.errors.first() {
        let file = error.source.map_or(exported, |it| &files[it].1);
        let file = file.strip_prefix(exported).unwrap_or(file).display();
        return Err(Failure::project(
            format!(
                "it does not compile: {file}:{}: {}",
                error.line, error.message
            ),
            "Compile it yourself in a second folder, and name that instead of --since.",
        ));
    }
    for source in 0..files.len() {
        for class in compiled.classes_of(source)? {
            let file = classes.join(class.name.replace('.', "/") + ".class");
            fs::create_dir_all(file.parent().unwrap_or(&classes))?;
            fs::write(file, &class.bytes)?;
        }
    }
    copy_resources(ours, &sources, &classes)?;
    let classes = vec![classes];
    Ok((exported.to_owned(), vec![Module { classes, ..theirs }]))
}

/// Nothing says how a resource got among our classes. One that was copied from among the sources is
/// taken from the commit's sources, and any other counts as unchanged.
fn copy_resources(ours: &Module, their_sources: &[PathBuf], into: &Path) -> Result<()> {
    for classes in ours.classes.iter().rev() {
        for file in files_below(classes).filter(|it| !has_extension(it, "class")) {
            let relative = file.strip_prefix(classes)?;
            let origin = ours
                .sources
                .iter()
                .position(|it| it.join(relative).is_file());
            let from = origin.map_or(classes, |at| &their_sources[at]);
            if from.join(relative).is_file() {
                folder::copy(from, &[from.join(relative)], into)?;
            }
        }
    }
    Ok(())
}

/// A commit's id, and on a plain classpath the digests of our resources, which its build may copy.
pub fn with_resources(id: &str, tool: BuildTool, context: Context) -> Result<String> {
    let modules = context
        .project
        .modules
        .iter()
        .filter(|_| tool == BuildTool::None);
    let digests = modules.flat_map(|it| &it.classes).map(|classes| {
        let resources: Vec<PathBuf> = files_below(classes)
            .filter(|it| !has_extension(it, "class"))
            .collect();
        folder::digest(classes, &resources)
    });
    [Ok(id.to_owned())].into_iter().chain(digests).collect()
}
