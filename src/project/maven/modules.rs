//! Turns Maven's description of a build into the modules of our model.

use std::env;
use std::path::PathBuf;

use anyhow::Result;

use super::classpath::scanned;
use super::description::{Description, Execution, MavenModule};
use super::kotlin::kotlin_of;
use super::surefire::{TestRun, test_run};
use crate::events::Events;
use crate::project::arg_line::{javac_options, split_words};
use crate::project::building::loader::Loader;
use crate::project::files::{existing, has_classes, missing};
use crate::project::jdk::{feature_release, jdk_at};
use crate::project::services::add_declared_services;
use crate::project::{Jdk, LeftOutModule, Module};

const ANDROID_PACKAGINGS: [&str; 3] = ["aar", "apk", "apklib"];

/// The modules that have any classes, and those that are left out.
pub fn modules_of(
    build: &Description,
    loader: &Loader,
) -> Result<(Vec<Module>, Vec<LeftOutModule>)> {
    let (mut modules, mut left_out) = (Vec::new(), Vec::new());
    for described in build.modules.iter().filter(|it| it.may_have_code()) {
        if ANDROID_PACKAGINGS.contains(&described.packaging.as_str()) {
            left_out.push(LeftOutModule {
                name: name_of(build, described),
                reason: "it is an Android module".to_owned(),
            });
            continue;
        }
        let module = module_of(build, described, loader)?;
        if (module.classes.iter().chain(&module.test_classes)).any(|it| has_classes(it)) {
            modules.push(module);
        }
    }
    Ok((modules, left_out))
}

fn module_of(build: &Description, described: &MavenModule, loader: &Loader) -> Result<Module> {
    let run = test_run(build, described, loader.events)?;
    warn_of_differences(described, &run, loader.events);
    let compiler = described.compiler.clone().unwrap_or_default();
    let level = ["testRelease", "release", "testSource", "source"]
        .iter()
        .find_map(|name| compiler.parameters.text(name));
    let encoding = compiler.parameters.text("encoding");
    let roots = run.classpath.classes.iter();
    let roots = roots.filter_map(|folder| described.roots_by_output.get(folder));
    let sources = existing(&Vec::from_iter(roots.flatten().cloned()));
    let is_generated = |root: &PathBuf| {
        root.starts_with(&described.build_dir) && !described.dir.starts_with(&described.build_dir)
    };
    let mut test_sources = existing(&described.test.roots);
    test_sources.retain(|root| !is_generated(root));
    let surefire = run.execution.filter(|_| !run.settings.classes.is_empty());
    let mut module = Module {
        name: name_of(build, described),
        dir: described.dir.clone(),
        jdk: surefire.and_then(|it| own_jdk(described, it, loader)),
        generated_sources: sources
            .iter()
            .filter(|it| is_generated(it))
            .cloned()
            .collect(),
        sources,
        test_sources,
        missing_test_sources: (missing(&described.test.roots).into_iter())
            .filter(|it| !is_generated(it))
            .collect(),
        classes: run.classpath.classes,
        test_classes: run.classpath.test_classes,
        libraries: run.classpath.libraries,
        compile_only: Vec::new(),
        release: level.and_then(feature_release),
        encoding: encoding.unwrap_or(&build.platform_encoding).to_string(),
        javac_args: javac_args(&compiler)?,
        kotlin: (described.kotlin.as_ref())
            .map_or_else(Default::default, |it| kotlin_of(it, loader.jdk)),
        tests: run.settings,
    };
    if surefire.is_some_and(|it| it.parameters.text("useModulePath") != Some("false")) {
        add_declared_services(&mut module, loader.state_dir)?;
    }
    Ok(module)
}

/// Surefire's `jvm` wins over any toolchain, and tests that get no JVM of their own run in Maven's.
fn own_jdk(module: &MavenModule, surefire: &Execution, loader: &Loader) -> Option<Jdk> {
    let parameters = &surefire.parameters;
    let named = parameters.text("jvm").map(|it| loader.root.join(it));
    let java = named.or_else(|| surefire.java.clone());
    let java = java.filter(|_| parameters.text("forkCount") != Some("0"))?;
    let real = dunce::canonicalize(&java).unwrap_or(java);
    match jdk_at(real.ancestors().nth(2).unwrap_or(&real)) {
        Ok(jdk) => (jdk.home != loader.jdk.home).then_some(jdk),
        Err(why) => {
            loader.events.warn(format!(
                "{}: its tests run on Java {}, since the build's own choice cannot be used: {why}",
                module.artifact, loader.jdk.release
            ));
            None
        }
    }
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
    for jar in scanned(module, surefire).filter(|it| it.path.is_file()) {
        events.warn(format!(
            "{name}: the tests that Surefire takes from the jar of {} are not run; \
             a fault that only they catch counts as missed",
            jar.key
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
