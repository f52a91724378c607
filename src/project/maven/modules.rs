//! Turns Maven's description of a build into the modules of our model.

use std::env;

use anyhow::Result;

use super::description::{Description, Execution, MavenModule};
use super::surefire::{TestRun, test_run};
use crate::events::Events;
use crate::project::Module;
use crate::project::arg_line::{javac_options, split_words};
use crate::project::files::{existing, has_classes};
use crate::project::jdk::feature_release;

/// The modules that have any classes.
pub fn modules_of(build: &Description, events: &Events) -> Result<Vec<Module>> {
    let mut modules = Vec::new();
    for described in &build.modules {
        let is_empty = !has_classes(&described.main.output) && !has_classes(&described.test.output);
        if described.surefire.is_empty() || is_empty {
            continue;
        }
        let run = test_run(build, described, events)?;
        warn_of_differences(described, &run, events);
        let compiler = described.compiler.clone().unwrap_or_default();
        let level = ["testRelease", "release", "testSource", "source"]
            .iter()
            .find_map(|name| compiler.parameters.text(name));
        let encoding = compiler.parameters.text("encoding");
        modules.push(Module {
            name: name_of(build, described),
            dir: described.dir.clone(),
            jdk: None,
            sources: existing(&described.main.roots),
            generated_sources: Vec::new(),
            test_sources: existing(&described.test.roots),
            classes: existing(std::slice::from_ref(&described.main.output)),
            test_classes: existing(std::slice::from_ref(&described.test.output)),
            libraries: run.libraries,
            release: level.and_then(feature_release),
            encoding: encoding.unwrap_or(&build.platform_encoding).to_string(),
            javac_args: javac_args(&compiler)?,
            tests: run.settings,
        });
    }
    Ok(modules)
}

/// The artifact's id, with the group's where two modules share it.
pub fn name_of(build: &Description, module: &MavenModule) -> String {
    let namesakes = build.modules.iter();
    match namesakes
        .filter(|it| it.artifact == module.artifact)
        .count()
    {
        1 => module.artifact.clone(),
        _ => module.key(),
    }
}

/// Says where our runners and the build's own would not run the same tests in the same way.
fn warn_of_differences(module: &MavenModule, run: &TestRun, events: &Events) {
    let Some(surefire) = run.execution.filter(|_| !run.settings.classes.is_empty()) else {
        return;
    };
    let name = &module.artifact;
    let mut numbers = surefire.version.split('.').map(str::parse::<u32>);
    let predates_jupiter = matches!(
        (numbers.next(), numbers.next()),
        (Some(Ok(2)), Some(Ok(..19)))
    );
    let mut keys = module.libraries.iter().map(|library| &library.key);
    if predates_jupiter && keys.any(|key| key == "org.junit.jupiter:junit-jupiter-api") {
        events.warn(format!(
            "{name}: Surefire {} runs no JUnit Jupiter test, so the build cannot confirm new ones; \
             set maven-surefire-plugin to 2.22 or later in the POM",
            surefire.version
        ));
    }
    let parameters = &surefire.parameters;
    if parameters.text("jvm").is_some() || !parameters.map("jdkToolchain").is_empty() {
        events.warn(format!(
            "{name}: the build runs its tests on a JDK of its own choice; \
             if they need that one, name it with --java-home"
        ));
    }
}

fn javac_args(compiler: &Execution) -> Result<Vec<String>> {
    let parameters = &compiler.parameters;
    let mut written = parameters.list("compilerArgs");
    let line = parameters.text("testCompilerArgument");
    let line = line.or(parameters.text("compilerArgument"));
    written.extend(split_words(line.unwrap_or_default()));
    for (parameter, option) in [
        ("parameters", "-parameters"),
        ("enablePreview", "--enable-preview"),
    ] {
        if parameters.is_true(parameter) {
            written.push(option.to_string());
        }
    }
    written.extend(parameters.text("proc").map(|mode| format!("-proc:{mode}")));

    let mut args = javac_options(written);
    if !compiler.libraries.is_empty() {
        let path = env::join_paths(compiler.libraries.iter().map(|library| &library.path))?;
        args.extend(["-processorpath".into(), path.to_string_lossy().into_owned()]);
    }
    let processors = parameters.comma_list("annotationProcessors");
    if !processors.is_empty() {
        args.extend(["-processor".into(), processors.join(",")]);
    }
    Ok(args)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_options_that_change_the_classes_are_kept_for_javac() {
        let compiler = Execution::configured(
            "<parameters>true</parameters><proc>none</proc><compilerArgs>\
             <arg>-Xlint:all</arg><arg>-Werror</arg><arg>-parameters</arg><arg>-Akey=a b</arg>\
             <arg>--add-exports</arg><arg>java.base/sun.nio.ch=app</arg></compilerArgs>",
        );
        assert_eq!(
            javac_args(&compiler).unwrap(),
            [
                "-parameters",
                "-Akey=a b",
                "--add-exports=java.base/sun.nio.ch=ALL-UNNAMED",
                "-proc:none"
            ]
        );
    }
}
