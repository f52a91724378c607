//! Whether the build would run a test class that does not exist yet.

use std::path::Path;

use anyhow::Result;

use super::modules::name_of;
use super::stored_description;
use super::surefire::{class_filter, test_run};
use crate::events::Events;
use crate::project::patterns::PathFilter;
use crate::project::{BuildTool, Module, Project, ProjectSettings};

pub struct TestClassFilter(PathFilter);

impl TestClassFilter {
    pub fn of(
        project: &Project,
        settings: &ProjectSettings,
        state_dir: &Path,
        module: &Module,
    ) -> Result<Self> {
        if settings.tool() == BuildTool::Maven {
            let build = stored_description(&project.root, state_dir)?;
            let mut modules = build.modules.iter();
            // Its warnings were given when the project was loaded.
            let unheard = Events::new(drop);
            if let Some(described) = modules.find(|it| name_of(&build, it) == module.name)
                && let Some(execution) = test_run(&build, described, &unheard)?.execution
            {
                return class_filter(described, &execution.parameters).map(Self);
            }
        }
        PathFilter::of_test_patterns(&[], &[]).map(Self)
    }

    /// By its binary name.
    pub fn accepts(&self, class: &str) -> bool {
        self.0
            .accepts(&format!("{}.class", class.replace('.', "/")))
    }
}
