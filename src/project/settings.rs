//! What the user says about the project, by flag or in the configuration file.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum BuildTool {
    Maven,
    /// A plain classpath.
    None,
}

/// Relative paths start at the current folder.
#[derive(Clone, Debug, Default)]
pub struct ProjectSettings {
    pub dir: Option<PathBuf>,
    pub build_tool: Option<BuildTool>,
    pub build_args: Vec<String>,
    pub java_home: Option<PathBuf>,
    pub no_build: bool,
    pub jvm_args: Vec<String>,
    pub properties: Vec<(String, String)>,
    pub extra_classpath: Vec<PathBuf>,
    pub classpath: Vec<PathBuf>,
    pub classes: Vec<PathBuf>,
    pub sources: Vec<PathBuf>,
    pub test_classes: Vec<PathBuf>,
    pub test_sources: Vec<PathBuf>,
    pub working_dir: Option<PathBuf>,
}

impl ProjectSettings {
    /// The tool that the user named, or else the one that the other settings imply.
    pub fn tool(&self) -> BuildTool {
        match (self.build_tool, self.plain_classpath_flag()) {
            (Some(tool), _) => tool,
            (None, Some(_)) => BuildTool::None,
            (None, None) => BuildTool::Maven,
        }
    }

    /// The first flag in use that only a project with no build tool takes.
    pub(super) fn plain_classpath_flag(&self) -> Option<&'static str> {
        [
            ("--classes", &self.classes),
            ("--test-classes", &self.test_classes),
            ("--classpath", &self.classpath),
            ("--sources", &self.sources),
            ("--test-sources", &self.test_sources),
        ]
        .into_iter()
        .find(|(_, paths)| !paths.is_empty())
        .map(|(flag, _)| flag)
    }
}
