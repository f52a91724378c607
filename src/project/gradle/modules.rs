//! Turns Gradle's description of a build into the modules of our model.

use std::collections::BTreeSet;
use std::env;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::description::{Description, GradleProject, GradleSourceSet, TestCompiler, TestTask};
use super::launch::TOOL_OPTIONS;
use super::{test_classes, test_jvm};
use crate::events::Events;
use crate::project::arg_line::javac_options;
use crate::project::files::{existing, files_below, has_classes, missing};
use crate::project::jdk::{feature_release, jdk_at};
use crate::project::suite_files::Suites;
use crate::project::{ClassRunElsewhere, Jdk, Kotlin, LeftOutModule, Module, TestSettings};

/// The modules that have any classes, each after those that it depends on.
pub fn modules_of(build: &Description, jdk: &Jdk, events: &Events) -> Result<Vec<Module>> {
    let mut modules = Vec::new();
    for project in &build.projects {
        let main = project.source_sets.iter().find(|set| set.name == "main");
        if let (Some(main), Some(task)) = (main, &project.tests)
            && main
                .outputs
                .iter()
                .chain(&task.selection.folders)
                .any(|it| has_classes(it))
        {
            let name = name_of(build, project);
            let reading = Reading {
                build,
                project,
                task,
                name: &name,
                events,
            };
            modules.push(reading.module(main, jdk)?);
        }
    }
    Ok(in_build_order(modules))
}

pub fn left_out(build: &Description) -> Vec<LeftOutModule> {
    let with_reason = |project: &GradleProject| {
        Some(LeftOutModule {
            name: name_of(build, project),
            reason: project.why_left_out.clone()?,
        })
    };
    build.projects.iter().filter_map(with_reason).collect()
}

/// The project's name, or its path where two projects share the name.
pub fn name_of(build: &Description, project: &GradleProject) -> String {
    let namesakes = build.projects.iter().filter(|it| it.name == project.name);
    match namesakes.count() {
        1 => project.name.clone(),
        _ => project.path.clone(),
    }
}

struct Reading<'a> {
    build: &'a Description,
    project: &'a GradleProject,
    task: &'a TestTask,
    name: &'a str,
    events: &'a Events,
}

impl Reading<'_> {
    fn module(&self, main: &GradleSourceSet, jdk: &Jdk) -> Result<Module> {
        let Self { project, task, .. } = self;
        let classpath = self.classpath();
        // Test fixtures and the like are written against the main classes, and load beside them.
        let mut test_sets: Vec<_> = (project.source_sets.iter())
            .filter(|set| {
                set.name != main.name
                    && set
                        .outputs
                        .iter()
                        .any(|it| classpath.contains(it) || task.selection.folders.contains(it))
            })
            .collect();
        test_sets.sort_by_key(|set| {
            !set.outputs
                .iter()
                .any(|it| task.selection.folders.contains(it))
        });
        let test_classes: Vec<_> = test_sets
            .iter()
            .flat_map(|set| &set.outputs)
            .cloned()
            .collect();
        let is_made = |root: &PathBuf| root.starts_with(&project.build_dir);
        let test_roots = test_sets.iter().flat_map(|set| set.roots());
        let test_roots = Vec::from_iter(test_roots.filter(|it| !is_made(it)).cloned());
        let generated = main
            .generated
            .iter()
            .filter(|it| files_below(it).next().is_some());
        let sources = existing(&main.roots().chain(generated).cloned().collect::<Vec<_>>());
        let is_library = |it: &PathBuf| !main.outputs.contains(it) && !test_classes.contains(it);
        Ok(Module {
            name: self.name.to_owned(),
            dir: project.dir.clone(),
            jdk: self.own_jdk(jdk),
            generated_sources: (sources
                .iter()
                .filter(|it| is_made(it) || main.generated.contains(it)))
            .cloned()
            .collect(),
            sources,
            test_sources: existing(&test_roots),
            missing_test_sources: missing(&test_roots),
            classes: existing(&main.outputs),
            libraries: classpath.into_iter().filter(is_library).collect(),
            compile_only: task.compiler.compile_only.clone(),
            test_classes: existing(&test_classes),
            release: feature_release(&task.compiler.level),
            encoding: task.compiler.encoding.clone(),
            javac_args: javac_args(&task.compiler)?,
            kotlin: Kotlin {
                jdk: Some(jdk.clone()),
                ..task.kotlin.clone().unwrap_or_default()
            },
            tests: self.test_settings()?,
        })
    }

    /// The jar of a source set gives way to its folders, so that its classes can be mutated.
    fn classpath(&self) -> Vec<PathBuf> {
        let mut entries = Vec::new();
        for entry in &self.task.classpath {
            let mut sets = self.build.projects.iter().flat_map(|it| &it.source_sets);
            let packed = sets.find(|set| set.jar.as_ref() == Some(entry));
            entries.extend(packed.iter().flat_map(|set| &set.outputs));
            if packed.is_none_or(|set| holds_more_than(entry, &set.outputs)) {
                entries.push(entry);
            }
        }
        let mut seen = BTreeSet::new();
        entries.retain(|it| it.exists() && seen.insert(*it));
        entries.into_iter().cloned().collect()
    }

    fn own_jdk(&self, ours: &Jdk) -> Option<Jdk> {
        match jdk_at(&self.task.jdk) {
            Ok(jdk) => (jdk.home != ours.home).then_some(jdk),
            Err(why) => {
                self.events.warn(format!(
                    "{}: its tests run on JDK {} and not on the build's choice, since {why}",
                    self.name, ours.version
                ));
                None
            }
        }
    }

    fn test_settings(&self) -> Result<TestSettings> {
        let Self {
            project,
            task,
            name,
            events,
            ..
        } = self;
        let mut chosen = test_classes::choose(&task.selection, &task.refused_files)?;
        if !task.is_enabled && !chosen.classes.is_empty() {
            events.warn(format!("{name}: the build switches its task test off"));
            chosen = test_classes::Chosen::default();
        }
        if let Some(failure) = &task.failed_preparation {
            events.warn(format!("{name}: a doFirst of its task test failed, so settings may be missing: {failure:.200}"));
        }
        let mut run_elsewhere = Vec::new();
        for other in &project.other_tests {
            let classes = test_classes::choose(other, &BTreeSet::new())?
                .classes
                .into_iter();
            let classes = classes.filter(|(class, _)| !chosen.classes.contains_key(class));
            run_elsewhere.extend(classes.map(|(class, folder)| ClassRunElsewhere {
                class,
                run_by: format!("the task {}", other.task),
                folder,
            }));
        }
        run_elsewhere.sort();
        run_elsewhere.dedup_by(|one, other| one.class == other.class);

        if task.working_dir.starts_with(&project.build_dir) {
            // If this fails, the runners say that the folder is missing.
            fs::create_dir_all(&task.working_dir).ok();
        }
        let (jvm_args, properties) =
            test_jvm::options_and_properties(task, &self.build.mentions.pinned_properties);
        let mut environment = task.environment.clone();
        environment.retain(|name, _| name != TOOL_OPTIONS && !name.starts_with("CASEHARDEN_"));
        let mut settings = TestSettings {
            classes: chosen.classes.into_keys().collect(),
            run_elsewhere,
            excluded_methods: chosen.excluded_methods,
            include_tags: task.included_tags.clone(),
            exclude_tags: task.excluded_tags.clone(),
            jvm_args,
            properties,
            environment,
            working_dir: task.working_dir.clone(),
        };
        Suites::read(task.selection.suite_files.clone())?.apply_to(&mut settings, name, events);
        Ok(settings)
    }
}

fn is_paperwork(entry: &str) -> bool {
    let starts = [
        "META-INF/MANIFEST.MF",
        "META-INF/LICEN",
        "META-INF/NOTICE",
        "LICEN",
        "NOTICE",
    ];
    starts.iter().any(|it| entry.starts_with(it))
}

/// Whether a jar has any file that code may need and that none of the folders has.
fn holds_more_than(jar: &Path, folders: &[PathBuf]) -> bool {
    let archive = File::open(jar)
        .ok()
        .and_then(|it| zip::ZipArchive::new(BufReader::new(it)).ok());
    archive.is_some_and(|archive| {
        let mut files = archive
            .file_names()
            .flatten()
            .filter(|it| !it.ends_with('/') && !is_paperwork(it));
        files.any(|name| !folders.iter().any(|folder| folder.join(&*name).is_file()))
    })
}

/// Gradle looks for annotation processors only on their own path.
fn javac_args(compiler: &TestCompiler) -> Result<Vec<String>> {
    let mut args = javac_options(compiler.arguments.clone());
    if compiler.processor_path.is_empty() {
        args.retain(|it| !it.starts_with("-proc:"));
        args.push("-proc:none".to_owned());
        return Ok(args);
    }
    let path = env::join_paths(&compiler.processor_path)?;
    args.extend(["-processorpath".into(), path.to_string_lossy().into_owned()]);
    let named = compiler
        .arguments
        .windows(2)
        .find(|pair| pair[0] == "-processor");
    args.extend(named.into_iter().flatten().cloned());
    Ok(args)
}

/// Tests may depend on a project that depends on theirs. In such a circle the first goes first.
fn in_build_order(mut pending: Vec<Module>) -> Vec<Module> {
    let mut ordered = Vec::new();
    while !pending.is_empty() {
        let awaited: BTreeSet<_> = pending.iter().flat_map(|it| &it.classes).collect();
        let is_ready = |module: &Module| !module.libraries.iter().any(|it| awaited.contains(it));
        let next = pending.iter().position(is_ready).unwrap_or(0);
        ordered.push(pending.remove(next));
    }
    ordered
}
