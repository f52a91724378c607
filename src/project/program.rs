//! The code that a map or a coverage figure is about: a project's, or bare class folders and archives.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::classes::{self, ClassSet, Libraries};
use super::files::{existing, existing_folder, has_classes, has_extension};
use super::libraries::{expand_classpath, jars_in};
use super::{BuildTool, Jdk, Project, ProjectSettings, jdk, plain};
use crate::events::Events;
use crate::failure::Failure;
use crate::stop::Stop;

/// In the state folder of a folder with no build.
const REMEMBERED: &str = "inputs.json";
const USUAL_SOURCES: [&str; 2] = ["src/main/java", "src/main/kotlin"];

#[derive(Clone, Default)]
pub struct ProgramSettings {
    pub project: ProjectSettings,
    /// Class folders and archives that stand in for the project's classes.
    pub inputs: Vec<PathBuf>,
    pub included_jars: Vec<String>,
}

#[derive(Clone)]
pub struct Program {
    pub root: PathBuf,
    pub name: String,
    pub classes: ClassSet,
    /// The folders of the main sources, in groups that share an encoding, with its name.
    pub sources: Vec<(Vec<PathBuf>, String)>,
    /// None for bare classes, and for a plain classpath whose tests cannot run as they are.
    pub project: Option<Project>,
    /// Whether tests are known, whether or not they can run.
    pub has_tests: bool,
    pub loaded_at: SystemTime,
    classpath: Vec<PathBuf>,
    java_home: Option<PathBuf>,
}

/// What describes a program that has no build.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Bare {
    inputs: Vec<PathBuf>,
    included_jars: Vec<String>,
    classpath: Vec<PathBuf>,
    sources: Vec<PathBuf>,
}

impl ProgramSettings {
    /// The project's root, or else the folder that the user is in or has named.
    pub fn root(&self) -> Result<PathBuf> {
        super::find_root(&self.project).or_else(|_| match &self.project.dir {
            Some(dir) => existing_folder("--project", dir),
            None => existing_folder("the current folder", Path::new(".")),
        })
    }

    /// Whether there is anything to load, so that a mere mistake leaves no state folder behind.
    pub fn require_code(&self) -> Result<()> {
        match self.named_inputs() {
            [] => super::find_root(&self.project)
                .map(drop)
                .map_err(|_| nothing_named()),
            named => read_inputs(named).map(drop),
        }
    }

    fn named_inputs(&self) -> &[PathBuf] {
        match self.inputs.is_empty() {
            true => &self.project.classes,
            false => &self.inputs,
        }
    }
}

impl Program {
    /// A build's classes are compiled first if they are stale.
    pub fn load(
        settings: &ProgramSettings,
        state_dir: &Path,
        stop: &Stop,
        events: &Events,
    ) -> Result<Self> {
        let (root, given) = (settings.root()?, &settings.project);
        let load = || super::load(given, &root, state_dir, stop, events);
        let has_build = [BuildTool::Maven, BuildTool::Gradle].map(|it| it.has_build_in(&root));
        let has_build = has_build.contains(&true);
        let remembered = state_dir.join(REMEMBERED);
        if settings.named_inputs().is_empty() {
            if has_build {
                return Self::of_project(load()?, settings);
            }
            let bare = fs::read(&remembered).ok();
            let bare = bare.and_then(|it| serde_json::from_slice(&it).ok());
            let mut bare: Bare = bare.ok_or_else(nothing_named)?;
            bare.inputs = read_inputs(&bare.inputs)?;
            return Self::of_bare(bare.with(settings)?, root, settings);
        }

        let bare = Bare {
            inputs: read_inputs(settings.named_inputs())?,
            ..Bare::default()
        };
        let bare = bare.with(settings)?;
        let has_tests = settings.inputs.is_empty() && !given.test_classes.is_empty();
        if has_tests && let Ok(project) = load() {
            return Self::of_project(project, settings);
        }
        if bare.inputs.iter().all(|input| input.is_dir()) {
            plain::refuse_stale(&bare.sources, &bare.inputs)?;
        }
        Ok(Self {
            has_tests,
            ..Self::of_bare(bare, root, settings)?
        })
    }

    /// Lets later commands in this folder do without the names of bare classes.
    pub fn remember(&self, settings: &ProgramSettings, state_dir: &Path) -> Result<()> {
        if self.has_tests || settings.named_inputs().is_empty() {
            return Ok(());
        }
        let bare = Bare {
            inputs: self.classes.inputs().to_vec(),
            ..Bare::default()
        };
        // A path that is not UTF-8 has to be named each time.
        let Ok(text) = serde_json::to_vec(&bare.with(settings)?) else {
            return Ok(());
        };
        let path = state_dir.join(REMEMBERED);
        fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn of_project(project: Project, settings: &ProgramSettings) -> Result<Self> {
        let modules = || project.modules.iter();
        let classes = existing(&Vec::from_iter(modules().flat_map(|it| it.classes.clone())));
        let mut classpath = Vec::new();
        for library in modules().flat_map(|it| it.libraries.iter().chain(&it.compile_only)) {
            if !classpath.contains(library) && !classes.contains(library) {
                classpath.push(library.clone());
            }
        }
        let sources = modules().map(|it| (it.sources.clone(), it.encoding.clone()));
        Ok(Self {
            root: project.root.clone(),
            name: file_name(&project.root),
            classes: ClassSet::new(classes, &settings.included_jars, Some(project.jdk.release))?,
            sources: sources.collect(),
            has_tests: true,
            loaded_at: SystemTime::now(),
            classpath,
            java_home: settings.project.java_home.clone(),
            project: Some(project),
        })
    }

    fn of_bare(mut bare: Bare, root: PathBuf, settings: &ProgramSettings) -> Result<Self> {
        let java_home = settings.project.java_home.clone();
        let release = match jdk::find_jdk(java_home.as_deref()) {
            Err(error) if java_home.is_some() => return Err(error),
            found => found.ok().map(|jdk| jdk.release),
        };
        if bare.sources.is_empty() {
            bare.sources = existing(&USUAL_SOURCES.map(|folder| root.join(folder)));
        }
        let encoding = plain::likely_encoding(bare.sources.iter()).to_owned();
        Ok(Self {
            name: match bare.inputs.as_slice() {
                [archive] if archive.is_file() => file_name(archive),
                _ => file_name(&root),
            },
            root,
            classes: ClassSet::new(bare.inputs, &bare.included_jars, release)?,
            sources: vec![(bare.sources, encoding)],
            project: None,
            has_tests: false,
            loaded_at: SystemTime::now(),
            classpath: bare.classpath,
            java_home,
        })
    }

    /// The program as it is now, if its class files have changed. No build tool is asked.
    pub fn if_rebuilt(&self) -> Option<Self> {
        Some(Self {
            classes: self.classes.if_changed()?,
            loaded_at: SystemTime::now(),
            ..self.clone()
        })
    }

    /// Whether the build writes the source of a class, given by its binary name.
    pub fn generates(&self, class: &str) -> bool {
        let mut modules = self.project.iter().flat_map(|it| &it.modules);
        modules.any(|module| module.generates(class))
    }

    pub fn jdk(&self) -> Result<Jdk> {
        match &self.project {
            Some(project) => Ok(project.jdk.clone()),
            None => jdk::find_jdk(self.java_home.as_deref()),
        }
    }

    pub fn libraries(&self) -> Libraries {
        Libraries::open(&self.classes, &self.classpath, self.jdk().ok().as_ref())
    }

    /// Differs whenever the classes, the libraries or the JDK may.
    pub fn fingerprint(&self) -> String {
        let rest = format!(
            "{} {:?} {}",
            self.classes.fingerprint(),
            self.jdk().ok(),
            self.project.is_some()
        );
        classes::fingerprint(&self.classpath, &rest)
    }
}

impl Bare {
    /// What the user says now replaces what was said before.
    fn with(mut self, settings: &ProgramSettings) -> Result<Self> {
        let given = &settings.project;
        if !settings.included_jars.is_empty() {
            self.included_jars.clone_from(&settings.included_jars);
        }
        if !given.sources.is_empty() {
            self.sources = plain::folders("--sources", &given.sources)?;
        }
        if !given.classpath.is_empty() {
            self.classpath = expand_classpath("--classpath", &given.classpath)?;
        }
        let extra = expand_classpath("--extra-classpath", &given.extra_classpath)?;
        self.classpath.extend(extra);
        Ok(self)
    }
}

/// Their real paths. A folder with no classes stands for the jars in it.
fn read_inputs(named: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut inputs = Vec::new();
    for path in named {
        let real = dunce::canonicalize(path).map_err(|error| {
            Failure::usage(
                format!("cannot read {}: {error}", path.display()),
                "Name a jar, a war or a folder of classes that exists.",
            )
        })?;
        if has_extension(&real, "exec") || has_extension(&real, "xml") {
            return Err(Failure::usage(
                format!("{} holds no classes", path.display()),
                "Name a jar, a war or a class folder. Coverage goes to `caseharden coverage add`.",
            ));
        }
        match jars_in(&real) {
            jars if !jars.is_empty() && !has_classes(&real) => inputs.extend(jars),
            _ => inputs.push(real),
        }
    }
    Ok(inputs)
}

fn nothing_named() -> anyhow::Error {
    Failure::usage(
        "there is no project here, and no classes were named",
        "Run this in a Maven or Gradle project, or name a jar, a war or a class folder: \
         `caseharden map app.jar` also lets later commands in this folder find it.",
    )
}

fn file_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or(path.as_os_str());
    name.to_string_lossy().into_owned()
}
