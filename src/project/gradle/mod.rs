//! Gradle projects, through init scripts that leave the build's own files as they are.

mod closing_build;
mod description;
mod inputs;
mod launch;
mod loader;
mod log;
mod mentions;
mod modules;
mod name_filter;
mod test_classes;
mod test_jvm;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub use description::Description;
pub use inputs::is_build_folder;
pub use loader::load;
pub use log::source_problems;

use self::description::GradleProject;
use super::building::closing_build::{Job, Refusal};
use super::building::copy::Layout;
use super::building::log::Locate;
use super::building::process::Finished;
use super::building::{Builder, Installation, Workplace};
use super::{BuildTool, Module, TestClassFilter};
use crate::stop::Stop;

pub const SETTINGS_FILES: [&str; 2] = ["settings.gradle", "settings.gradle.kts"];
pub const BUILD_FILES: [&str; 2] = ["build.gradle", "build.gradle.kts"];

impl Description {
    fn described(&self, module: &Module) -> Result<&GradleProject> {
        let mut projects = self.projects.iter();
        projects
            .find(|it| it.tests.is_some() && modules::name_of(self, it) == module.name)
            .with_context(|| format!("the build has no project {}", module.name))
    }
}

impl Builder for Description {
    fn installation(&self, _root: &Path) -> Result<Installation> {
        Ok(Installation {
            name: BuildTool::Gradle,
            version: self.gradle_version.clone(),
            program: self.program.clone(),
            repository: self.user_home.clone(),
        })
    }

    fn layout(&self) -> Layout {
        closing_build::layout(self)
    }

    fn class_filter(&self, module: &Module) -> Result<Option<TestClassFilter>> {
        let tests = self.described(module)?.tests.as_ref();
        tests
            .map(|it| test_classes::filter_for_new_classes(&it.selection))
            .transpose()
    }

    fn style_checks(&self) -> &'static [&'static str] {
        &launch::STYLE_CHECKS
    }

    fn run_tests(&self, place: &Workplace, job: &Job, stop: &Stop) -> Result<Option<Finished>> {
        closing_build::run_tests(self, place, job, stop)
    }

    fn refusal(&self, log: &str, locate: Locate) -> Refusal {
        Refusal {
            problems: log::source_problems(log, locate),
            style_check: log::failed_task(log).and_then(launch::style_check_of),
            log_tail: log::tail(log),
        }
    }

    fn has_formatter(&self, module: &Module) -> bool {
        self.described(module)
            .is_ok_and(|it| it.formatter.is_some())
    }

    fn format(
        &self,
        place: &Workplace,
        module: &Module,
        files: &[PathBuf],
        stop: &Stop,
    ) -> Result<Option<Finished>> {
        closing_build::format(self, self.described(module)?, place, files, stop)
    }
}
