//! `doctor`: says what was found out about the project, and downloads all that a run needs.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::screen::{BOLD, DIM, GOOD, PLAIN, Screen};
use super::terminal::Terminal;
use crate::failure::Failure;
use crate::jvm::{Allowances, Confinement};
use crate::platform::Protection;
use crate::project::{
    self, CopyBuild, Installation, Jdk, Module, Project, ProjectSettings, TestLibrary,
};
use crate::stop::Stop;
use crate::store::Store;

const LABEL_WIDTH: usize = 16;

#[derive(Serialize)]
struct Findings<'a> {
    root: &'a Path,
    jdk: &'a Jdk,
    build_tool: Option<Installation>,
    modules: Vec<ModuleFindings>,
    confinement: Vec<String>,
    /// What would stop a run, if anything.
    obstacle: Option<String>,
}

#[derive(Serialize)]
struct ModuleFindings {
    #[serde(flatten)]
    module: Module,
    test_libraries: Vec<FoundLibrary>,
}

#[derive(Serialize)]
struct FoundLibrary {
    name: TestLibrary,
    path: PathBuf,
}

pub fn run(settings: &ProjectSettings, stop: &Stop, terminal: &Terminal) -> Result<()> {
    let events = terminal.events();
    let root = project::find_root(settings)?;
    let store = Store::open(&root)?;
    let project = project::load(settings, &root, store.dir(), stop, &events)?;
    let modules: Vec<_> = project.modules.iter().map(ModuleFindings::of).collect();
    let build_tool = project::build_tool_of(&root, settings, store.dir())?;

    let mut obstacle = lack_of_tests(&modules);
    if obstacle.is_none() && build_tool.is_some() {
        events.phase("Fetching what the build needs to run tests");
        obstacle = rehearsal_obstacle(&project, settings, store.dir(), stop)?;
    }
    let findings = Findings {
        root: &root,
        jdk: &project.jdk,
        build_tool,
        modules,
        confinement: Confinement::new(Protection::probe(), &Allowances::default()).describe(),
        obstacle: obstacle.as_ref().map(ToString::to_string),
    };
    if terminal.wants_json() {
        terminal.print_json(&findings)?;
    } else {
        terminal.print(&findings.screen())?;
    }
    obstacle.map_or(Ok(()), Err)
}

fn lack_of_tests(modules: &[ModuleFindings]) -> Option<anyhow::Error> {
    let has_tests = |it: &&ModuleFindings| !it.module.tests.classes.is_empty();
    let tested: Vec<_> = modules.iter().filter(has_tests).collect();
    if tested.is_empty() {
        return Some(Failure::project(
            "there are no tests to start from",
            "Write a JUnit or TestNG test in a class that the build would run, such as one named …Test.",
        ));
    }
    let lacks_framework = tested.iter().all(|it| it.test_libraries.is_empty());
    lacks_framework.then(|| {
        Failure::project(
            "no module has JUnit or TestNG on its test classpath",
            "Add JUnit (3, 4, 5 or 6) or TestNG, and a test that uses it; other frameworks are not run.",
        )
    })
}

fn rehearsal_obstacle(
    project: &Project,
    settings: &ProjectSettings,
    state_dir: &Path,
    stop: &Stop,
) -> Result<Option<anyhow::Error>> {
    match project::rehearse_closing_build(project, settings, state_dir, stop)? {
        CopyBuild::NoBuildTool | CopyBuild::Ran { .. } => Ok(None),
        CopyBuild::Stopped => Err(Failure::project(
            "the run was stopped before the build had finished",
            "Run `caseharden doctor` again.",
        )),
        CopyBuild::Refused(project::Refusal { log_tail, .. }) => Ok(Some(Failure::project(
            format!("the build cannot run tests on a copy of the project:\n{log_tail}"),
            "Check that `mvn test` works. If only the copy fails, give improve --no-build-check.",
        ))),
    }
}

/// A property whose name holds one of these is not shown.
const SECRET_WORDS: [&str; 7] = [
    "pass",
    "pwd",
    "secret",
    "token",
    "key",
    "credential",
    "auth",
];

impl ModuleFindings {
    fn of(module: &Module) -> Self {
        let found = project::test_libraries(&module.libraries).into_iter();
        let test_libraries = found.map(|(name, path)| FoundLibrary {
            name,
            path: path.to_path_buf(),
        });
        // This output gets pasted into bug reports, and a build may pass on credentials.
        let mut module = module.clone();
        let properties = module.tests.properties.iter_mut();
        let secrets = properties.filter(|(name, _)| {
            SECRET_WORDS
                .iter()
                .any(|it| name.to_lowercase().contains(it))
        });
        for (_, value) in module.tests.environment.iter_mut().chain(secrets) {
            *value = "(hidden)".to_string();
        }
        Self {
            module,
            test_libraries: test_libraries.collect(),
        }
    }

    fn add_to(&self, screen: &mut Screen, root: &Path) {
        let Self { module, .. } = self;
        let tests = &module.tests;
        let folder = |path: &PathBuf| match path.strip_prefix(root) {
            Ok(relative) if relative.as_os_str().is_empty() => ".".to_string(),
            Ok(relative) => relative.display().to_string(),
            Err(_) => path.display().to_string(),
        };
        let entries = |map: &BTreeMap<String, String>| -> Vec<_> {
            let pairs = map.iter();
            pairs
                .map(|(name, value)| format!("{name}={value}"))
                .collect()
        };
        screen.end().line(BOLD, format!("Module {}", module.name));
        for (label, folders) in [
            ("  Sources", &module.sources),
            ("  Test sources", &module.test_sources),
            ("  Classes", &module.classes),
            ("  Test classes", &module.test_classes),
        ] {
            rows(screen, label, folders.iter().map(folder));
        }
        let level = module.release.map(|release| format!("Java {release}"));
        rows(screen, "  Level", [level.unwrap_or("the JDK's".into())]);
        rows(screen, "  Encoding", [&module.encoding]);
        rows(screen, "  Libraries", [module.libraries.len()]);
        rows(screen, "  Frameworks", self.frameworks());
        let count = tests.classes.len();
        let classes = if count == 1 { "class" } else { "classes" };
        rows(screen, "  Suite", [format!("{count} {classes}")]);
        rows(screen, "  Included tags", &tests.include_tags);
        rows(screen, "  Excluded tags", &tests.exclude_tags);
        rows(screen, "  JVM options", &tests.jvm_args);
        rows(screen, "  Properties", entries(&tests.properties));
        rows(screen, "  Environment", tests.environment.keys());
        rows(screen, "  Runs in", [folder(&tests.working_dir)]);
    }

    fn frameworks(&self) -> impl Iterator<Item = String> {
        let has_junit_4 = self
            .test_libraries
            .iter()
            .any(|it| it.name == TestLibrary::Junit4);
        let libraries = self.test_libraries.iter();
        // JUnit 4's jar holds JUnit 3 as well.
        let libraries = libraries.filter(move |it| it.name != TestLibrary::Junit3 || !has_junit_4);
        libraries.map(|it| {
            let file = it.path.file_name().unwrap_or_default();
            format!("{} ({})", it.name.name(), file.display())
        })
    }
}

impl Findings<'_> {
    fn screen(&self) -> Screen {
        let mut screen = Screen::default();
        let installed = |version: &str, path: &Path| format!("{version} at {}", path.display());
        rows(&mut screen, "Project", [self.root.display()]);
        rows(
            &mut screen,
            "JDK",
            [installed(&self.jdk.version, &self.jdk.home)],
        );
        match &self.build_tool {
            Some(tool) => {
                rows(
                    &mut screen,
                    &tool.name.to_string(),
                    [installed(&tool.version, &tool.program)],
                );
                rows(&mut screen, "Repository", [tool.repository.display()]);
            }
            None => rows(&mut screen, "Build tool", ["none: a plain classpath"]),
        }
        rows(&mut screen, "Confinement", &self.confinement);
        for module in &self.modules {
            module.add_to(&mut screen, self.root);
        }
        if self.obstacle.is_none() {
            screen.end().put(GOOD, "Ready.");
            screen.line(PLAIN, " A run needs nothing more from the network.");
        }
        screen
    }
}

/// A line for each value, with the label on the first.
fn rows(screen: &mut Screen, mut label: &str, values: impl IntoIterator<Item = impl Display>) {
    for value in values {
        screen
            .put(DIM, format!("{label:LABEL_WIDTH$}"))
            .line(PLAIN, value);
        label = "";
    }
}
