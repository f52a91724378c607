//! How Surefire would run a module's tests: which classes, on what classpath, in what JVM.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::Result;

use super::classpath::Classpath;
use super::description::{Description, Execution, MavenModule, Parameter};
use super::later_tests::run_elsewhere;
use super::launch::EXTENSION_PROPERTY;
use super::properties_file::parse_properties;
use crate::events::Events;
use crate::project::TestSettings;
use crate::project::arg_line::{for_class_path, split_words};
use crate::project::files::decode_leniently;

use crate::project::patterns::PathFilter;
use crate::project::suite_files::Suites;

const FAILSAFE_INCLUDES: &str = "**/IT*.java, **/*IT.java, **/*ITCase.java";

/// A module's tests, as its leading Surefire execution runs them.
pub struct TestRun<'a> {
    /// `None` when the build runs no test of this module.
    pub execution: Option<&'a Execution>,
    /// The others whose classes are in the suite.
    pub joined: Vec<&'a Execution>,
    pub settings: TestSettings,
    pub classpath: Classpath,
}

/// A module has one set of runners, so the execution with the most test classes leads. Others join
/// it if they differ only in their classes, and otherwise count as running elsewhere.
pub fn test_run<'a>(
    build: &Description,
    module: &'a MavenModule,
    events: &Events,
) -> Result<TestRun<'a>> {
    let mut runs = Vec::new();
    for execution in module.surefire.iter().filter(|it| !is_skipped(it)) {
        let mut run = run_of(build, module, Some(execution));
        let classes = class_filter(module, execution)?.classes_in(&run.classpath.test_classes);
        if let Some(suites) = suites(module, &execution.parameters)? {
            suites.apply_to(&mut run.settings, &module.artifact, events);
        }
        runs.push((run, classes));
    }
    if runs.is_empty() && module.test.output.is_dir() && !module.surefire.is_empty() {
        events.warn(format!(
            "{}: the build skips its tests; --build-arg=-DskipTests=false may turn them on",
            module.artifact
        ));
    }
    runs.sort_by_key(|(_, classes)| std::cmp::Reverse(classes.len()));
    let mut runs = runs.into_iter();
    let (mut leader, mut classes) =
        (runs.next()).unwrap_or_else(|| (run_of(build, module, None), BTreeSet::new()));
    let mut apart = Vec::new();
    for (run, others) in runs {
        if run.settings == leader.settings && run.classpath == leader.classpath {
            classes.extend(others);
            leader.joined.extend(run.execution);
        } else {
            apart.extend(run.execution);
        }
    }
    let settings = &mut leader.settings;
    settings.classes = classes.into_iter().collect();
    let later = apart.into_iter().chain(&module.later_tests);
    settings.run_elsewhere = run_elsewhere(module, later, &settings.classes)?;
    Ok(leader)
}

/// None unless the execution runs TestNG's suite files, which the `test` parameter sets aside.
fn suites(module: &MavenModule, parameters: &Parameter) -> Result<Option<Suites>> {
    let names = parameters.comma_list("suiteXmlFiles");
    if names.is_empty() || parameters.text("test").is_some() {
        return Ok(None);
    }
    Suites::read(names.iter().map(|name| module.dir.join(name)).collect()).map(Some)
}

fn is_skipped(execution: &Execution) -> bool {
    let switches = ["skip", "skipTests", "skipExec"];
    switches.iter().any(|it| execution.parameters.is_true(it))
}

/// Accepts the class files that an execution offers to the test framework.
pub fn class_filter(module: &MavenModule, execution: &Execution) -> Result<PathFilter> {
    let parameters = &execution.parameters;
    if let Some(suites) = suites(module, parameters)? {
        return suites.class_filter();
    }
    let patterns = |list: &str, file: &str| {
        let mut patterns = parameters.list(list);
        let text = text_of_file(module, parameters.text(file));
        let lines = text.lines().map(str::trim);
        let lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
        patterns.extend(lines.map(String::from));
        patterns
    };
    let mut includes = patterns("includes", "includesFile");
    if includes.is_empty() && execution.is_failsafe() {
        includes.push(FAILSAFE_INCLUDES.to_owned());
    }
    match parameters.text("test") {
        // This parameter sets every exclusion aside, the default one too.
        Some(test) => PathFilter::of_test_patterns(&[test.to_string()], &[String::new()]),
        None => PathFilter::of_test_patterns(&includes, &patterns("excludes", "excludesFile")),
    }
}

/// All but the test classes.
fn run_of<'a>(
    build: &Description,
    module: &MavenModule,
    execution: Option<&'a Execution>,
) -> TestRun<'a> {
    let idle = Execution::default();
    let configured = execution.unwrap_or(&idle);
    let parameters = &configured.parameters;
    let arg_line = for_first_fork(parameters.text("argLine").unwrap_or_default());
    let options = for_class_path(split_words(&arg_line));
    let assertions = parameters.text("enableAssertions") != Some("false");
    let assertions = assertions.then(|| "-ea".to_string());
    // Surefire makes a working folder that is missing; to tests, the module's own is the next best.
    let working_dir = parameters
        .text("workingDirectory")
        .map(|dir| module.dir.join(for_first_fork(dir)))
        .filter(|dir| dir.starts_with(&module.build_dir) || dir.is_dir())
        .filter(|dir| fs::create_dir_all(dir).is_ok());
    TestRun {
        execution,
        joined: Vec::new(),
        classpath: Classpath::of(build, module, configured, &options.module_path),
        settings: TestSettings {
            classes: Vec::new(),
            run_elsewhere: Vec::new(),
            excluded_methods: BTreeSet::new(),
            include_tags: parameters.comma_list("groups"),
            exclude_tags: parameters.comma_list("excludedGroups"),
            jvm_args: assertions.into_iter().chain(options.args).collect(),
            properties: properties(build, module, parameters),
            environment: parameters.map("environmentVariables"),
            working_dir: working_dir.unwrap_or_else(|| module.dir.clone()),
        },
    }
}

/// In Surefire's order of precedence, lowest first.
fn properties(
    build: &Description,
    module: &MavenModule,
    parameters: &Parameter,
) -> BTreeMap<String, String> {
    let shown = |path: &Path| path.to_string_lossy().into_owned();
    let mut properties = BTreeMap::from([
        ("basedir".to_string(), shown(&module.dir)),
        ("localRepository".into(), shown(&build.local_repository)),
    ]);
    properties.extend(parameters.map("systemProperties"));
    let file = text_of_file(module, parameters.text("systemPropertiesFile"));
    properties.extend(parse_properties(&file));
    properties.extend(parameters.map("systemPropertyVariables"));
    if parameters.text("promoteUserPropertiesToSystemProperties") != Some("false") {
        properties.extend(build.user_properties.clone());
    }
    // The JUnit Platform falls back on system properties for its own configuration.
    if let Some(junit) = parameters.map("properties").get("configurationParameters") {
        properties.extend(parse_properties(junit));
    }
    // Surefire sets these after the JVM has started, when they no longer have any effect.
    for ineffective in ["file.encoding", "java.library.path", EXTENSION_PROPERTY] {
        properties.remove(ineffective);
    }
    for value in properties.values_mut() {
        *value = for_first_fork(value);
    }
    properties
}

fn for_first_fork(text: &str) -> String {
    text.replace("${surefire.forkNumber}", "1")
        .replace("${surefire.threadNumber}", "1")
}

/// Empty for a file that is not named or not there.
fn text_of_file(module: &MavenModule, name: Option<&str>) -> String {
    let bytes = name.and_then(|name| fs::read(module.dir.join(name)).ok());
    decode_leniently(&bytes.unwrap_or_default()).into_owned()
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;
    use std::sync::{Arc, Mutex};

    use super::super::description::Library;
    use super::*;
    use crate::events::Event;
    use crate::project::files::tests::tree;

    struct Outcome {
        settings: TestSettings,
        libraries: Vec<String>,
        warnings: Vec<String>,
    }

    fn run(executions: &[&str]) -> Outcome {
        let (_guard, dir) = tree(&[
            ("out/a/CartTest.class", ""),
            ("out/a/PriceTest.class", ""),
            ("out/a/SlowIT.class", ""),
            ("api.jar", ""),
            ("log.jar", ""),
            ("modules/api.jar", ""),
            ("modules/only-here.jar", ""),
            ("skipped.txt", "\u{FEFF}# slow\r\n**/Price*\r\n"),
            ("test.properties", "from=file\nkept=yes"),
        ]);
        let library = |key: &str, jar: &str| Library {
            key: key.to_string(),
            scope: "compile".to_string(),
            path: dir.join(jar),
        };
        let mut module = MavenModule {
            libraries: vec![library("x:api", "api.jar"), library("y:log", "log.jar")],
            surefire: executions
                .iter()
                .map(|it| Execution::configured(it))
                .collect(),
            dir: dir.clone(),
            ..MavenModule::default()
        };
        module.test.output = dir.join("out");
        let warnings = Arc::new(Mutex::new(Vec::new()));
        let heard = Arc::clone(&warnings);
        let events = Events::new(move |event| {
            if let Event::Warning(text) = event {
                heard.lock().unwrap().push(text);
            }
        });
        let run = test_run(&Description::default(), &module, &events).unwrap();
        let relative = |path: &PathBuf| crate::project::files::slashed(&dir, path);
        Outcome {
            libraries: run.classpath.libraries.iter().map(relative).collect(),
            settings: run.settings,
            warnings: warnings.lock().unwrap().clone(),
        }
    }

    #[test]
    fn patterns_come_from_files_too() {
        let outcome = run(&["<excludesFile>skipped.txt</excludesFile>"]);
        assert_eq!(outcome.settings.classes, ["a.CartTest"]);
    }

    #[test]
    fn the_test_parameter_overrides_includes_and_excludes() {
        let outcome =
            run(&["<test>Slow*</test><excludes><exclude>**/*IT.java</exclude></excludes>"]);
        assert_eq!(outcome.settings.classes, ["a.SlowIT"]);
    }

    #[test]
    fn executions_that_differ_only_in_classes_are_joined() {
        let outcome = run(&["<includes><include>*IT</include></includes>", ""]);
        assert_eq!(
            outcome.settings.classes,
            ["a.CartTest", "a.PriceTest", "a.SlowIT"]
        );
        assert_eq!(outcome.warnings, [""; 0]);
    }

    #[test]
    fn an_execution_with_its_own_jvm_runs_elsewhere() {
        let outcome = run(&["<test>*IT</test><argLine>-Xmx4g</argLine>", ""]);
        assert_eq!(outcome.settings.classes, ["a.CartTest", "a.PriceTest"]);
        assert_eq!(outcome.settings.run_elsewhere[0].class, "a.SlowIT");
    }

    #[test]
    fn a_build_that_skips_its_tests_offers_none_and_says_so() {
        let outcome = run(&["<skipTests>true</skipTests>"]);
        assert_eq!(outcome.settings.classes, [""; 0]);
        assert!(outcome.warnings[0].contains("skips its tests"));
    }

    #[test]
    fn variables_win_over_the_properties_file() {
        let outcome = run(&[
            "<systemPropertiesFile>test.properties</systemPropertiesFile>\
            <systemPropertyVariables><from>fork ${surefire.forkNumber}</from></systemPropertyVariables>\
            <properties><configurationParameters>junit.x = 1</configurationParameters></properties>",
        ]);
        let properties = outcome.settings.properties;
        let values = ["from", "kept", "junit.x"].map(|name| properties[name].as_str());
        assert_eq!(values, ["fork 1", "yes", "1"]);
    }

    #[test]
    fn the_classpath_loses_exclusions_and_gains_what_only_the_module_path_had() {
        let outcome = run(&["<argLine>-p modules</argLine>\
            <classpathDependencyExcludes><it>y:log</it></classpathDependencyExcludes>"]);
        assert_eq!(outcome.libraries, ["api.jar", "modules/only-here.jar"]);
    }
}
