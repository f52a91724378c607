//! A build as our Maven extension reports it, before any interpretation.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::project::building::inputs::SourceSet;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Description(Description),
    /// Why Maven, although it compiled the project, cannot say how its tests are run.
    Obstacle(String),
    /// The build failed, perhaps only because a module needs the jar of a sibling.
    NeedsPackaging,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Description {
    pub maven_version: String,
    pub platform_encoding: String,
    pub local_repository: PathBuf,
    /// The folder that holds `.mvn`, or else the project's own.
    pub top_folder: PathBuf,
    /// Those given with `-D`.
    pub user_properties: BTreeMap<String, String>,
    /// The POMs that do not come from a repository.
    pub poms: Vec<PathBuf>,
    /// Other files whose content or absence shaped the model.
    pub other_build_files: Vec<PathBuf>,
    /// In build order.
    pub modules: Vec<MavenModule>,
    /// Those that ran before the tests were compiled. The loader fills this in, and the next.
    #[serde(default)]
    pub first_goals: Vec<String>,
    /// Whether the project's wrapper started no Maven, so that an installed one stood in.
    #[serde(default)]
    pub wrapper_failed: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct MavenModule {
    pub group: String,
    pub artifact: String,
    pub packaging: String,
    pub dir: PathBuf,
    pub build_dir: PathBuf,
    pub main: SourceSet,
    pub test: SourceSet,
    /// The source roots of each folder that javac writes to, those for later releases among them.
    pub roots_by_output: BTreeMap<PathBuf, Vec<PathBuf>>,
    pub libraries: Vec<Library>,
    /// The execution that compiles the tests. Its libraries are the annotation processors.
    pub compiler: Option<Execution>,
    pub surefire: Vec<Execution>,
    /// Those of Failsafe and Surefire that `mvn test` does not reach, with only their choice of classes.
    pub later_tests: Vec<Execution>,
    /// The goal that formats its Java sources.
    pub formatter: Option<String>,
    pub kotlin: Option<KotlinPlugin>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KotlinPlugin {
    /// Its classpath, with the compiler and the compiler's plugins.
    pub jars: Vec<PathBuf>,
    pub main: Option<Execution>,
    pub test: Option<Execution>,
}

impl MavenModule {
    pub fn key(&self) -> String {
        format!("{}:{}", self.group, self.artifact)
    }

    pub fn may_have_code(&self) -> bool {
        self.packaging != "pom" || !self.surefire.is_empty()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Library {
    /// `group:artifact`.
    pub key: String,
    pub scope: String,
    pub path: PathBuf,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Execution {
    /// Its artifact id.
    pub plugin: String,
    pub id: String,
    /// The plugin's version.
    pub version: String,
    pub parameters: Parameter,
    /// The jars that its own parameters name by their coordinates.
    pub libraries: Vec<Library>,
    /// The program of the toolchain that an execution of Surefire is given.
    #[serde(default)]
    pub java: Option<PathBuf>,
}

impl Execution {
    pub fn is_failsafe(&self) -> bool {
        self.plugin == "maven-failsafe-plugin"
    }
}

/// An element of a plugin's configuration, with defaults and properties filled in.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub value: Option<String>,
    pub children: Vec<Parameter>,
}

impl Parameter {
    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    /// The value of a child, unless it is blank.
    pub fn text(&self, name: &str) -> Option<&str> {
        let value = self.child(name)?.value.as_deref()?.trim();
        (!value.is_empty()).then_some(value)
    }

    pub fn is_true(&self, name: &str) -> bool {
        self.text(name)
            .is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    /// The items of a list, which a POM writes as elements and a property as one value.
    pub fn list(&self, name: &str) -> Vec<String> {
        let Some(list) = self.child(name) else {
            return Vec::new();
        };
        let items = if list.children.is_empty() {
            std::slice::from_ref(list)
        } else {
            &list.children
        };
        items
            .iter()
            .filter_map(|item| Some(item.value.as_deref()?.trim().to_string()))
            .filter(|item| !item.is_empty())
            .collect()
    }

    /// The items of a list in which commas separate items too.
    pub fn comma_list(&self, name: &str) -> Vec<String> {
        let items = self.list(name);
        let parts = items.iter().flat_map(|item| item.split(',')).map(str::trim);
        parts
            .filter(|part| !part.is_empty())
            .map(String::from)
            .collect()
    }

    /// The entries of a map, each written as `<key>value</key>` or as a `<property>`.
    pub fn map(&self, name: &str) -> BTreeMap<String, String> {
        let entries = self.child(name).map_or(&[][..], |map| &map.children);
        let pair = |entry: &Self| match entry.text("name") {
            Some(key) => (key.into(), entry.text("value").unwrap_or("").into()),
            None => (entry.name.clone(), entry.value.clone().unwrap_or_default()),
        };
        entries.iter().map(pair).collect()
    }
}

#[cfg(test)]
impl Execution {
    /// An execution with the parameters of this `<configuration>` body.
    pub fn configured(xml: &str) -> Self {
        fn parameter(node: roxmltree::Node) -> Parameter {
            let elements = node.children().filter(roxmltree::Node::is_element);
            Parameter {
                name: node.tag_name().name().to_string(),
                value: node.text().map(String::from),
                children: elements.map(parameter).collect(),
            }
        }
        let xml = format!("<configuration>{xml}</configuration>");
        Self {
            parameters: parameter(roxmltree::Document::parse(&xml).unwrap().root_element()),
            ..Self::default()
        }
    }
}
