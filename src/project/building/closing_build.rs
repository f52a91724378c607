//! The last word on new tests: the project's own build runs them, on a copy.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::copy::{ProjectCopy, TooLarge};
use super::inputs::Half;
use super::log::SourceProblem;
use super::reports::{TestFailure, read_reports};
use super::scratch::Scratch;
use super::{Builder, Workplace, own_folder};
use crate::project::tools::stored_build;
use crate::project::{Module, Project, ProjectSettings};
use crate::stop::Stop;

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
    /// The tool that failed, if it checks style.
    pub style_check: Option<String>,
    pub log_tail: String,
}

impl Refusal {
    pub fn about(&self, file: &Path) -> impl Iterator<Item = &SourceProblem> {
        self.problems.iter().filter(move |it| it.file == file)
    }
}

#[derive(Clone, Copy)]
pub struct BuildOrder<'a> {
    pub module: &'a Module,
    /// They replace or add files, and stay in the copy.
    pub edits: &'a [(PathBuf, Vec<u8>)],
    /// A class may be followed by `#` and its methods, joined by `+`.
    pub test_classes: &'a [String],
    /// Whether the build chooses the tests itself, whatever `test_classes` says.
    pub whole_suite: bool,
    /// By binary name, what takes the place of main classes for this run alone.
    pub replaced_classes: &'a [(String, Vec<u8>)],
    /// `JAVA_TOOL_OPTIONS` for the tests, which then get a JVM of their own.
    pub test_jvm_options: Option<&'a str>,
    pub checks_style: bool,
    /// Style checks that are not to run, as refusals name them.
    pub waived_checks: &'a [String],
}

impl<'a> BuildOrder<'a> {
    /// An order that changes nothing and runs no test.
    pub fn of(module: &'a Module) -> Self {
        Self {
            module,
            edits: &[],
            test_classes: &[],
            whole_suite: false,
            replaced_classes: &[],
            test_jvm_options: None,
            checks_style: true,
            waived_checks: &[],
        }
    }
}

/// What a tool is to do in a copy that is ready.
pub struct Job<'a> {
    /// `None` for all.
    pub module: Option<&'a Module>,
    /// The edited files, by their paths in the copy.
    pub edited: &'a [PathBuf],
    /// The class folders that were brought along, and are not to be compiled again.
    pub carried: &'a [Half],
    /// With none, and without `whole_suite`, the test runner starts and runs no test.
    pub test_classes: &'a [String],
    pub whole_suite: bool,
    pub waived_checks: &'a [String],
    pub test_jvm_options: Option<&'a str>,
    pub reports: &'a Path,
}

/// Builds an edited copy of the project, with its style checks, and runs some test classes.
pub fn build_copy(
    project: &Project,
    settings: &ProjectSettings,
    state_dir: &Path,
    order: &BuildOrder,
    stop: &Stop,
) -> Result<CopyBuild> {
    match BuildCopy::make(project, settings, state_dir)? {
        Ok(mut copy) => copy.run(order, stop),
        Err(outcome) => Ok(outcome),
    }
}

/// Goes through the closing build of every module with no test at all, so that the tool downloads
/// what that build needs.
pub fn rehearse_closing_build(
    project: &Project,
    settings: &ProjectSettings,
    state_dir: &Path,
    stop: &Stop,
) -> Result<CopyBuild> {
    let mut copy = match BuildCopy::make(project, settings, state_dir)? {
        Ok(copy) => copy,
        Err(outcome) => return Ok(outcome),
    };
    let first = project
        .modules
        .first()
        .context("the project has no module")?;
    let mut waived = Vec::new();
    loop {
        let order = BuildOrder {
            waived_checks: &waived,
            ..BuildOrder::of(first)
        };
        match copy.run_in(None, &order, stop)? {
            // A real closing build goes on without a check that the old lines fail, too.
            CopyBuild::Refused(Refusal {
                style_check: Some(check),
                ..
            }) if !waived.contains(&check) => waived.push(check),
            outcome => return Ok(outcome),
        }
    }
}

/// A copy of a project in which its build can run again and again. It goes when it is dropped.
pub struct BuildCopy<'a> {
    project: &'a Project,
    settings: &'a ProjectSettings,
    builder: Box<dyn Builder>,
    halves: Vec<Half>,
    copy: ProjectCopy,
    /// By their real paths.
    edited: BTreeSet<PathBuf>,
    kept_log: PathBuf,
    scratch: Scratch,
}

impl<'a> BuildCopy<'a> {
    /// The inner error says why no build can run.
    pub fn make(
        project: &'a Project,
        settings: &'a ProjectSettings,
        state_dir: &Path,
    ) -> Result<Result<Self, CopyBuild>> {
        let Some(builder) = stored_build(&project.root, settings, state_dir)? else {
            return Ok(Err(CopyBuild::NoBuildTool));
        };
        let folder = own_folder(state_dir, settings.tool(&project.root))?;
        let scratch = Scratch::new(&folder)?;
        let (layout, into) = (builder.layout(), scratch.path().join("copy"));
        let copy = match ProjectCopy::make(&project.root, &layout, state_dir, &into) {
            Err(error) if error.is::<TooLarge>() => {
                return Ok(Err(CopyBuild::Refused(Refusal {
                    log_tail: error.root_cause().to_string(),
                    ..Refusal::default()
                })));
            }
            copy => copy?,
        };
        Ok(Ok(Self {
            project,
            settings,
            builder,
            halves: layout.halves,
            copy,
            edited: BTreeSet::new(),
            kept_log: folder.join("closing-build.log"),
            scratch,
        }))
    }

    /// Where the project's root lies in it.
    pub fn root(&self) -> PathBuf {
        self.copy.of(&self.project.root)
    }

    pub fn run(&mut self, order: &BuildOrder, stop: &Stop) -> Result<CopyBuild> {
        self.run_in(Some(order.module), order, stop)
    }

    /// With no `module`, the order holds for all.
    fn run_in(
        &mut self,
        module: Option<&Module>,
        order: &BuildOrder,
        stop: &Stop,
    ) -> Result<CopyBuild> {
        let carried = self.prepare(order.edits)?;
        let mut waived_checks = order.waived_checks.to_vec();
        if !order.checks_style {
            waived_checks.extend(self.builder.style_checks().iter().map(|it| it.to_string()));
        }
        let edited = order.edits.iter().map(|(file, _)| self.copy.of(file));
        let reports = tempfile::tempdir_in(self.scratch.path())?;
        let job = Job {
            module,
            edited: &edited.collect::<Vec<_>>(),
            carried: &carried,
            test_classes: order.test_classes,
            whole_suite: order.whole_suite,
            waived_checks: &waived_checks,
            test_jvm_options: order.test_jvm_options,
            reports: reports.path(),
        };
        let replaced = self.replace_classes(order, &carried)?;
        let outcome = self.build(&job, stop);
        for file in replaced {
            self.copy.write(&file, &fs::read(&file)?)?;
        }
        outcome
    }

    /// Writes the edits, and brings along the classes that they leave valid.
    fn prepare(&mut self, edits: &[(PathBuf, Vec<u8>)]) -> Result<Vec<Half>> {
        for (file, bytes) in edits {
            self.copy.write(file, bytes)?;
            self.edited.insert(file.clone());
        }
        let mut carried = Vec::new();
        for half in &self.halves {
            let is_source = |file: &PathBuf| half.set.roots.iter().any(|it| file.starts_with(it));
            if !self.edited.iter().any(is_source) && self.copy.carry_over(half)? {
                carried.push(half.clone());
            }
        }
        Ok(carried)
    }

    /// Returns the real paths of the class files whose copies now differ from them.
    fn replace_classes(&self, order: &BuildOrder, carried: &[Half]) -> Result<Vec<PathBuf>> {
        let others = self.project.modules.iter().flat_map(|it| &it.classes);
        let folders = order.module.classes.iter().chain(others);
        let folders = folders.filter(|folder| carried.iter().any(|it| it.set.output == **folder));
        let mut replaced = Vec::new();
        for (class, bytes) in order.replaced_classes {
            let name = format!("{}.class", class.replace('.', "/"));
            let file = (folders
                .clone()
                .map(|it| it.join(&name))
                .find(|it| it.is_file()))
            .with_context(|| {
                format!("the build would compile {class} again, so it cannot be replaced")
            })?;
            self.copy.write(&file, bytes)?;
            replaced.push(file);
        }
        Ok(replaced)
    }

    fn build(&self, job: &Job, stop: &Stop) -> Result<CopyBuild> {
        let Self { project, copy, .. } = self;
        let place = Workplace {
            jdk: &project.jdk,
            settings: self.settings,
            copy,
            dir: &copy.of(&project.root),
            scratch: self.scratch.path(),
            log: &self.scratch.path().join("log"),
        };
        let Some(finished) = self.builder.run_tests(&place, job, stop)? else {
            return Ok(CopyBuild::Stopped);
        };
        let log = copy.with_original_paths(&finished.log);
        fs::write(&self.kept_log, &log)?;

        let mut results = read_reports(job.reports)?;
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
            let modules = job
                .module
                .map_or(&project.modules[..], std::slice::from_ref);
            let bases = modules.iter().map(|it| &it.dir).chain([&project.root]);
            let mut files = bases.map(|base| base.join(printed));
            files.find(|file| copy.of(file).is_file())
        };
        Ok(CopyBuild::Refused(self.builder.refusal(&log, &locate)))
    }
}

#[cfg(test)]
mod tests;
