//! Maven projects and plain classpaths as one model.

mod example;
mod files;
mod jdk;
mod libraries;
mod maven;
mod model;
mod patterns;
mod plain;
mod root;
mod settings;
mod text_file;

use std::path::Path;

use anyhow::Result;

pub use example::unpack_example;
pub use files::{decode_leniently, existing_folder, files_below, has_extension, slashed};
pub use libraries::{TestLibrary, test_libraries};
pub use maven::{
    BuildOrder, CopyBuild, FormatCommand, Formatter, Maven, Refusal, TestClassFilter, TestFailure,
    build_copy, maven_of, rehearse_closing_build,
};
pub use model::{Jdk, Module, Project, TestSettings};
pub use root::find_root;
pub use settings::{BuildTool, ProjectSettings};
pub use text_file::read_text_file;

use crate::events::Events;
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
    let mut modules = match settings.tool() {
        BuildTool::None => vec![plain::module(settings, root, &jdk)?],
        BuildTool::Maven => maven::Loader {
            settings,
            root,
            state_dir,
            jdk: &jdk,
            stop,
            events,
        }
        .modules()?,
    };
    for module in &mut modules {
        add_user_settings(module, settings)?;
    }
    if settings.tool() == BuildTool::None {
        modules.iter().try_for_each(plain::require_test_framework)?;
    }
    Ok(Project {
        root: root.to_path_buf(),
        jdk,
        modules,
    })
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
