//! Maven projects, through a core extension that reports Maven's model.

mod classpath;
mod closing_build;
mod description;
mod formatter;
mod goals;
mod inputs;
mod kotlin;
mod later_tests;
mod launch;
mod loader;
mod log;
mod modules;
mod properties_file;
mod surefire;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub use description::Description;
pub use launch::use_maven_in;
pub use loader::load;
pub use log::source_problems;

use self::description::MavenModule;
use super::building::closing_build::{Job, Refusal};
use super::building::copy::Layout;
use super::building::log::Locate;
use super::building::process::Finished;
use super::building::{Builder, Installation, Workplace};
use super::{BuildTool, Module, TestClassFilter};
use crate::events::Events;
use crate::stop::Stop;

impl Description {
    fn described(&self, module: &Module) -> Option<&MavenModule> {
        let mut described = self.modules.iter();
        described.find(|it| modules::name_of(self, it) == module.name)
    }
}

impl Builder for Description {
    fn installation(&self, root: &Path) -> Result<Installation> {
        Ok(Installation {
            name: BuildTool::Maven,
            version: self.maven_version.clone(),
            program: launch::maven_of(self, root)?,
            repository: self.local_repository.clone(),
        })
    }

    fn layout(&self) -> Layout {
        closing_build::layout(self)
    }

    fn class_filter(&self, module: &Module) -> Result<Option<TestClassFilter>> {
        // Its warnings were given when the project was loaded.
        let unheard = Events::new(drop);
        if let Some(described) = self.described(module)
            && let Some(execution) = surefire::test_run(self, described, &unheard)?.execution
        {
            let filter = surefire::class_filter(described, execution)?;
            return Ok(Some(filter.into()));
        }
        Ok(None)
    }

    fn style_checks(&self) -> &'static [&'static str] {
        &closing_build::STYLE_CHECKS
    }

    fn run_tests(&self, place: &Workplace, job: &Job, stop: &Stop) -> Result<Option<Finished>> {
        closing_build::run_tests(self, place, job, stop)
    }

    fn refusal(&self, log: &str, locate: Locate) -> Refusal {
        closing_build::refusal(log, locate)
    }

    fn has_formatter(&self, module: &Module) -> bool {
        self.described(module)
            .is_some_and(|it| it.formatter.is_some())
    }

    fn format(
        &self,
        place: &Workplace,
        module: &Module,
        files: &[PathBuf],
        stop: &Stop,
    ) -> Result<Option<Finished>> {
        let described = self
            .described(module)
            .context("the build has no such module")?;
        formatter::format(self, described, place, files, stop)
    }
}
