//! What the user says about the project, by flag or in the configuration file.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::files::holds_any;
use super::gradle::{BUILD_FILES, SETTINGS_FILES};
use super::root::POM;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum BuildTool {
    Maven,
    Gradle,
    /// A plain classpath.
    None,
}

impl BuildTool {
    /// Whether one of its build files lies in this very folder.
    pub fn has_file_in(self, dir: &Path) -> bool {
        match self {
            Self::Maven => dir.join(POM).is_file(),
            Self::Gradle => holds_any(dir, &BUILD_FILES) || holds_any(dir, &SETTINGS_FILES),
            Self::None => true,
        }
    }

    /// Whether it can be started in this folder.
    pub fn has_build_in(self, dir: &Path) -> bool {
        // A Gradle project needs no script of its own where the settings above it list it.
        let is_listed = || dir.ancestors().any(|it| holds_any(it, &SETTINGS_FILES));
        self.has_file_in(dir) || (self == Self::Gradle && is_listed())
    }

    /// What marks a project of its kind, as messages name it.
    pub fn build_file(self) -> &'static str {
        match self {
            Self::Maven => POM,
            Self::Gradle => "build.gradle or settings.gradle",
            Self::None => "classes",
        }
    }

    /// That of its folder in the state folder.
    pub fn folder_name(self) -> &'static str {
        match self {
            Self::Maven => "maven",
            Self::Gradle => "gradle",
            Self::None => "plain",
        }
    }
}

impl fmt::Display for BuildTool {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Maven => "Maven",
            Self::Gradle => "Gradle",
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
    /// The tool for the project at `root`. Maven comes first where both could build it.
    pub fn tool(&self, root: &Path) -> BuildTool {
        let found = || {
            [BuildTool::Maven, BuildTool::Gradle]
                .into_iter()
                .find(|it| it.has_build_in(root))
        };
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
