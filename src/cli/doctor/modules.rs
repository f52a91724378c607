//! What `doctor` says about one module.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::cli::screen::{BOLD, DIM, PLAIN, Screen};
use crate::pipeline::Agreement;
use crate::project::{self, Module, TestLibrary};
use crate::report::Tests;

const LABEL_WIDTH: usize = 16;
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

#[derive(Serialize)]
pub struct ModuleFindings {
    #[serde(flatten)]
    pub module: Module,
    test_libraries: Vec<FoundLibrary>,
    /// What our runners made of its tests, if they were run.
    pub suite: Option<Tests>,
    /// The same tests in the project's own build.
    pub build: Option<Agreement>,
}

#[derive(Serialize)]
struct FoundLibrary {
    name: TestLibrary,
    path: PathBuf,
}

impl ModuleFindings {
    pub fn of(module: &Module) -> Self {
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
            suite: None,
            build: None,
        }
    }

    pub fn add_to(&self, screen: &mut Screen, root: &Path) {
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
            ("  Generated", &module.generated_sources),
            ("  Test sources", &module.test_sources),
            ("  Classes", &module.classes),
            ("  Test classes", &module.test_classes),
        ] {
            rows(screen, label, folders.iter().map(folder));
        }
        let jdk = module.jdk.iter();
        rows(
            screen,
            "  JDK",
            jdk.map(|it| format!("{} at {}", it.version, it.home.display())),
        );
        let level = module.release.map(|release| format!("Java {release}"));
        rows(screen, "  Level", [level.unwrap_or("the JDK's".into())]);
        rows(screen, "  Encoding", [&module.encoding]);
        rows(screen, "  Libraries", [module.libraries.len()]);
        rows(screen, "  Frameworks", self.frameworks());
        rows(screen, "  Suite", [classes(tests.classes.len())]);
        let mut elsewhere: BTreeMap<&str, usize> = BTreeMap::new();
        for class in &tests.run_elsewhere {
            *elsewhere.entry(&class.run_by).or_default() += 1;
        }
        let elsewhere = elsewhere
            .iter()
            .map(|(by, count)| format!("{} by {by}", classes(*count)));
        rows(screen, "  Run elsewhere", elsewhere);
        rows(screen, "  Included tags", &tests.include_tags);
        rows(screen, "  Excluded tags", &tests.exclude_tags);
        rows(screen, "  JVM options", &tests.jvm_args);
        rows(screen, "  Properties", entries(&tests.properties));
        rows(screen, "  Environment", tests.environment.keys());
        rows(screen, "  Runs in", [folder(&tests.working_dir)]);
        let suite = self.suite.iter();
        rows(
            screen,
            "  Tests",
            suite.map(|it| format!("{} pass, of {} found", it.ran, it.found)),
        );
        rows(screen, "  In the build", self.build.iter().map(summary));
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

fn classes(count: usize) -> String {
    format!("{count} {}", if count == 1 { "class" } else { "classes" })
}

fn summary(build: &Agreement) -> String {
    let is_same = build.only_in_the_build.is_empty() && build.only_here.is_empty();
    let which = if is_same { "the same" } else { "other" };
    let mut summary = format!("{which} tests run; methods: {}", build.methods_run);
    if !build.classes_not_compared.is_empty() {
        summary.push_str(&format!(
            "; {} not compared",
            classes(build.classes_not_compared.len())
        ));
    }
    summary
}

/// A line for each value, with the label on the first.
pub fn rows(screen: &mut Screen, mut label: &str, values: impl IntoIterator<Item = impl Display>) {
    for value in values {
        screen
            .put(DIM, format!("{label:LABEL_WIDTH$}"))
            .line(PLAIN, value);
        label = "";
    }
}
