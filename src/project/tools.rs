//! Questions to whichever tool described a project when it was last loaded.

use std::path::Path;

use anyhow::Result;

use super::building::record::stored_description;
use super::building::{Builder, Installation};
use super::patterns::PathFilter;
use super::{BuildTool, Module, Project, ProjectSettings, gradle, maven};

/// `None` for a plain classpath.
pub fn stored_build(
    root: &Path,
    settings: &ProjectSettings,
    state_dir: &Path,
) -> Result<Option<Box<dyn Builder>>> {
    Ok(match settings.tool(root) {
        BuildTool::Maven => Some(Box::new(stored_description::<maven::Description>(
            root, state_dir,
        )?)),
        BuildTool::Gradle => Some(Box::new(stored_description::<gradle::Description>(
            root, state_dir,
        )?)),
        BuildTool::None => None,
    })
}

/// `None` for a plain classpath.
pub fn build_tool_of(
    root: &Path,
    settings: &ProjectSettings,
    state_dir: &Path,
) -> Result<Option<Installation>> {
    let build = stored_build(root, settings, state_dir)?;
    build.map(|it| it.installation(root)).transpose()
}

/// Whether the build would run a test class that does not exist yet.
pub struct TestClassFilter(Box<dyn Fn(&str) -> bool>);

impl TestClassFilter {
    pub fn of(
        project: &Project,
        settings: &ProjectSettings,
        state_dir: &Path,
        module: &Module,
    ) -> Result<Self> {
        if let Some(build) = stored_build(&project.root, settings, state_dir)?
            && let Some(filter) = build.class_filter(module)?
        {
            return Ok(filter);
        }
        PathFilter::of_test_patterns(&[], &[]).map(Self::from)
    }

    pub(super) fn new(accepts: impl Fn(&str) -> bool + 'static) -> Self {
        Self(Box::new(accepts))
    }

    /// By its binary name.
    pub fn accepts(&self, class: &str) -> bool {
        self.0(class)
    }
}

impl From<PathFilter> for TestClassFilter {
    fn from(class_files: PathFilter) -> Self {
        Self::new(move |class| class_files.accepts(&format!("{}.class", class.replace('.', "/"))))
    }
}
