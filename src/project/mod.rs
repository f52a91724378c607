//! Maven builds, Gradle builds and plain classpaths as one model.

mod arg_line;
mod broken;
mod building;
mod classes;
mod example;
mod files;
mod git;
mod gradle;
mod jdk;
mod kotlin;
mod libraries;
mod maven;
mod model;
mod owners;
mod patterns;
mod plain;
mod program;
mod root;
mod services;
mod settings;
mod suite_files;
mod text_file;
mod tools;
mod turns;
mod user_command;

use std::path::Path;

use anyhow::Result;

pub use arg_line::split_words;
pub use broken::{compile_problems, copy_of_sources, scratch_folder};
pub use building::Installation;
pub use building::closing_build::{
    BuildCopy, BuildOrder, CopyBuild, Refusal, build_copy, rehearse_closing_build,
};
pub use building::formatter::{FormatCommand, Formatter};
pub use building::log::SourceProblem;
pub use building::reports::{TestFailure, as_reported};
pub use building::scratch::Scratch;
pub use classes::{Body, ClassSet, Libraries};
pub use example::unpack_example;
pub use files::{
    decode_leniently, existing_folder, files_below, has_extension, real_folder, slashed,
};
pub use git::git_in;
pub use gradle::is_build_folder as is_gradle_output;
#[cfg(test)]
pub use jdk::find_jdk;
pub use kotlin::Kotlin;
pub use libraries::{TestLibrary, test_libraries};
pub use maven::use_maven_in;
pub use model::{ClassRunElsewhere, Jdk, LeftOutModule, Module, Project, TestSettings};
pub use owners::{Owners, TeamRule};
pub use plain::refuse_stale;
pub use program::{Program, ProgramSettings};
pub use root::find_root;
pub use settings::{BuildTool, ProjectSettings};
pub use text_file::read_text_file;
pub use tools::{TestClassFilter, build_tool_of};
pub use turns::use_classes;
pub use user_command::UserCommand;

use self::building::loader::Loader;
use crate::events::Events;
use crate::failure::Failure;
use crate::stop::Stop;

/// Describes the project at `root`, with classes that match its sources.
pub fn load(
    settings: &ProjectSettings,
    root: &Path,
    state_dir: &Path,
    stop: &Stop,
    events: &Events,
) -> Result<Project> {
    let jdk = jdk::find_jdk(settings.java_home.as_deref())?;
    let tool = settings.tool(root);
    require_build(tool, settings, root)?;
    let loader = Loader {
        settings,
        root,
        state_dir,
        jdk: &jdk,
        stop,
        events,
    };
    let (mut modules, left_out) = match tool {
        BuildTool::None => (vec![plain::module(settings, root, &jdk)?], Vec::new()),
        BuildTool::Maven => maven::load(&loader)?,
        BuildTool::Gradle => gradle::load(&loader)?,
    };
    for module in &mut modules {
        add_user_settings(module, settings)?;
    }
    if tool == BuildTool::None {
        modules.iter().try_for_each(plain::require_test_framework)?;
    }
    Ok(Project {
        root: root.to_path_buf(),
        jdk,
        modules,
        left_out,
    })
}

/// For a plain classpath whose test classes the caller will hold against their sources itself.
pub fn load_with_stale_tests(
    settings: &ProjectSettings,
    root: &Path,
    state_dir: &Path,
    stop: &Stop,
    events: &Events,
) -> Result<Project> {
    let unchecked = ProjectSettings {
        test_sources: Vec::new(),
        ..settings.clone()
    };
    let mut project = load(&unchecked, root, state_dir, stop, events)?;
    for module in &mut project.modules {
        module.test_sources = plain::folders("--test-sources", &settings.test_sources)?;
        module.encoding =
            plain::likely_encoding(module.sources.iter().chain(&module.test_sources)).to_owned();
    }
    Ok(project)
}

fn require_build(tool: BuildTool, settings: &ProjectSettings, root: &Path) -> Result<()> {
    if tool == BuildTool::None {
        return Ok(());
    }
    if let Some(flag) = settings.plain_classpath_flag() {
        return Err(Failure::usage(
            format!("{flag} is for a project with no build tool, but the build tool is {tool}"),
            format!("Leave out {flag} or --build-tool."),
        ));
    }
    match tool.has_build_in(root) {
        true => Ok(()),
        false => Err(root::no_project(root, settings, false)),
    }
}

/// The user's settings come after the build's, so that they win.
fn add_user_settings(module: &mut Module, settings: &ProjectSettings) -> Result<()> {
    let extra = libraries::expand_classpath("--extra-classpath", &settings.extra_classpath)?;
    module.libraries.extend(extra);
    let tests = &mut module.tests;
    tests.jvm_args.extend(settings.jvm_args.iter().cloned());
    tests.properties.extend(settings.properties.iter().cloned());
    if let Some(dir) = &settings.working_dir {
        tests.working_dir = files::existing_folder("--working-dir", dir)?;
    }
    Ok(())
}
