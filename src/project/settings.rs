//! What the user says about the project, by flag or in the configuration file.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum BuildTool {
    Maven,
    /// A plain classpath.
    None,
}

impl BuildTool {
    /// That of its folder in the state folder.
    pub fn folder_name(self) -> &'static str {
        match self {
            Self::Maven => "maven",
            Self::None => "plain",
        }
    }
}

impl fmt::Display for BuildTool {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Maven => "Maven",
            Self::None => "no build tool",
        })
    }
}

/// Relative paths start at the current folder.
#[derive(Clone, Debug, Default)]
pub struct ProjectSettings {
    pub dir: Option<PathBuf>,
    pub build_tool: Option<BuildTool>,
    pub build_args: Vec<String>,
    /// Goals or tasks that run before the project is compiled.
    pub build_goals: Vec<String>,
    /// For a version whose tests never run, and need not compile.
    pub main_only: bool,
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
    /// The tool for the project at `root`.
    pub fn tool(&self, root: &Path) -> BuildTool {
        let found = || super::root::tool_in(root);
        self.chosen_tool()
            .or_else(found)
            .unwrap_or(BuildTool::Maven)
    }

    /// The tool that the user named, or else the one that the other settings imply.
    pub(super) fn chosen_tool(&self) -> Option<BuildTool> {
        self.build_tool
            .or(self.plain_classpath_flag().map(|_| BuildTool::None))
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
