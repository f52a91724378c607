//! The last word on new tests: the project's own build runs them, on a copy.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::copy::{ProjectCopy, TooLarge};
use super::description::{Description, MavenModule};
use super::formatter::narrowed_check;
use super::inputs::halves;
use super::launch::{self, Launch, Request};
use super::log::{self, SourceProblem};
use super::modules::name_of;
use super::reports::{TestFailure, read_reports};
use super::scratch::Scratch;
use super::surefire::test_run;
use super::{own_folder, stored_description};
use crate::events::Events;
use crate::project::{BuildTool, Module, Project, ProjectSettings};
use crate::stop::Stop;

/// The plugins that the extension's `StyleTools` knows.
const STYLE_CHECKS: [&str; 3] = [
    "spotless-maven-plugin",
    "spring-javaformat-maven-plugin",
    "maven-checkstyle-plugin",
];

#[derive(Debug)]
pub enum CopyBuild {
    NoBuildTool,
    Stopped,
    Ran {
        failures: Vec<TestFailure>,
        /// Class and method of each test that was not skipped, sorted.
        ran: Vec<(String, String)>,
    },
    /// The build failed, and not because a test did.
    Refused(Refusal),
}

#[derive(Debug, Default)]
pub struct Refusal {
    /// By their paths in the real project, and their lines in the edited text.
    pub problems: Vec<SourceProblem>,
    /// The plugin that failed, if it checks style.
    pub style_check: Option<String>,
    pub log_tail: String,
}

impl Refusal {
    pub fn about(&self, file: &Path) -> impl Iterator<Item = &SourceProblem> {
        self.problems.iter().filter(move |it| it.file == file)
    }
}

pub struct BuildOrder<'a> {
    pub module: &'a Module,
    /// They replace or add files.
    pub edits: &'a [(PathBuf, Vec<u8>)],
    pub test_classes: &'a [String],
    /// Style checks that are not to run, as refusals name them.
    pub waived_checks: &'a [String],
}

/// Builds an edited copy of the project, with its style checks, and runs some test classes.
pub fn build_copy(
    project: &Project,
    settings: &ProjectSettings,
    state_dir: &Path,
    order: &BuildOrder,
    stop: &Stop,
) -> Result<CopyBuild> {
    let job = Job {
        module: Some(order.module),
        edits: order.edits,
        tests: (!order.test_classes.is_empty()).then(|| surefire_patterns(order.test_classes)),
        waived_checks: order.waived_checks,
    };
    job.run(project, settings, state_dir, stop)
}

/// Goes through the closing build of every module with no test at all, so that Maven downloads
/// what that build needs.
pub fn rehearse_closing_build(
    project: &Project,
    settings: &ProjectSettings,
    state_dir: &Path,
    stop: &Stop,
) -> Result<CopyBuild> {
    let mut waived = Vec::new();
    loop {
        let job = Job {
            module: None,
            edits: &[],
            tests: None,
            waived_checks: &waived,
        };
        match job.run(project, settings, state_dir, stop)? {
            // A real closing build goes on without a check that the old lines fail, too.
            CopyBuild::Refused(Refusal {
                style_check: Some(check),
                ..
            }) if !waived.contains(&check) => waived.push(check),
            outcome => return Ok(outcome),
        }
    }
}

struct Job<'a> {
    /// `None` for all.
    module: Option<&'a Module>,
    edits: &'a [(PathBuf, Vec<u8>)],
    tests: Option<String>,
    waived_checks: &'a [String],
}

impl Job<'_> {
    /// Writes the edits, and brings along the classes that they leave valid.
    fn prepare(&self, copy: &ProjectCopy, build: &Description) -> Result<()> {
        for (file, bytes) in self.edits {
            copy.write(file, bytes)?;
        }
        for half in halves(build) {
            let is_source = |file: &PathBuf| half.set.roots.iter().any(|it| file.starts_with(it));
            if !self.edits.iter().any(|(file, _)| is_source(file)) {
                copy.carry_over(half)?;
            }
        }
        Ok(())
    }

    fn run(
        self,
        project: &Project,
        settings: &ProjectSettings,
        state_dir: &Path,
        stop: &Stop,
    ) -> Result<CopyBuild> {
        if settings.tool() == BuildTool::None {
            return Ok(CopyBuild::NoBuildTool);
        }
        let build = stored_description(&project.root, state_dir)?;
        let folder = own_folder(state_dir)?;
        let scratch = Scratch::new(&folder)?;
        let into = scratch.path().join("copy");
        let copy = match ProjectCopy::make(&project.root, &build, state_dir, &into) {
            Err(error) if error.is::<TooLarge>() => {
                return Ok(CopyBuild::Refused(Refusal {
                    log_tail: error.root_cause().to_string(),
                    ..Refusal::default()
                }));
            }
            copy => copy?,
        };
        self.prepare(&copy, &build)?;

        let is_chosen = |it: &&MavenModule| {
            self.module
                .is_none_or(|module| module.name == name_of(&build, it))
        };
        let chosen: Vec<_> = build.modules.iter().filter(is_chosen).collect();
        let selector = match chosen[..] {
            [only] if build.modules.len() > 1 => Some(only.key()),
            _ => None,
        };
        let files: Vec<PathBuf> = self.edits.iter().map(|(file, _)| copy.of(file)).collect();
        let narrowed_check = chosen.first().and_then(|it| narrowed_check(it, &files));
        let mut goals = vec!["test"];
        goals.extend(narrowed_check.as_deref());
        goals.extend(
            selector
                .iter()
                .flat_map(|key| ["--projects", key, "--also-make"]),
        );
        let reports = scratch.path().join("reports");
        let log = scratch.path().join("log");
        let tests = (self.module.map(|it| it.tests.clone())).unwrap_or_default();
        let launch = Launch {
            jdk: &project.jdk,
            dir: &copy.of(&project.root),
            build_args: &settings.build_args,
            goals: &goals,
            request: Request::Test {
                scratch: scratch.path(),
                reports: &reports,
                executions: leading_executions(&build, &chosen)?,
                tests: self.tests,
                waived_checks: self.waived_checks,
                included_groups: &tests.include_tags,
                excluded_groups: &tests.exclude_tags,
                properties: &tests.properties,
            },
            scratch: scratch.path(),
            log: &log,
        };
        // A wrapper takes its own folder for the top of the project.
        let maven = launch::find_maven(launch.dir)?;
        let Some(finished) = launch::run(&maven, &launch, stop)? else {
            return Ok(CopyBuild::Stopped);
        };
        let text = copy.with_original_paths(&finished.log);
        std::fs::write(folder.join("closing-build.log"), &text)?;

        let mut results = read_reports(&reports)?;
        if finished.succeeded || !results.failures.is_empty() {
            for failure in &mut results.failures {
                failure.message = copy.with_original_paths(&failure.message);
            }
            return Ok(CopyBuild::Ran {
                failures: results.failures,
                ran: results.ran.into_iter().collect(),
            });
        }
        let locate = |printed: &Path| {
            let bases = chosen.iter().map(|it| &it.dir).chain([&project.root]);
            let mut files = bases.map(|base| copy.of(base).join(printed));
            files
                .find(|file| file.is_file())
                .map(|file| copy.original(&file))
        };
        let log_tail = log::tail(&text);
        let failure = log_tail.lines().next().unwrap_or_default();
        let style_check = STYLE_CHECKS.into_iter().find(|it| failure.contains(it));
        Ok(CopyBuild::Refused(Refusal {
            problems: log::source_problems(&finished.log, &locate),
            style_check: style_check.map(str::to_owned),
            log_tail,
        }))
    }
}

fn leading_executions(
    build: &Description,
    modules: &[&MavenModule],
) -> Result<BTreeMap<String, String>> {
    // Its warnings were given when the project was loaded.
    let unheard = Events::new(drop);
    let mut executions = BTreeMap::new();
    for module in modules {
        if let Some(execution) = test_run(build, module, &unheard)?.execution {
            executions.insert(module.key(), execution.id.clone());
        }
    }
    Ok(executions)
}

/// A class may be followed by `#` and its methods, joined by `+`.
fn surefire_patterns(classes: &[String]) -> String {
    let patterns: Vec<_> = classes
        .iter()
        .map(|class| class.replace('.', "/"))
        .collect();
    patterns.join(",")
}

#[cfg(test)]
mod tests;
