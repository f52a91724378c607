//! Runs the project's formatter, or the user's, on edited files in a copy of the project.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Result;

use super::arg_line::split_words;
use super::copy::{ProjectCopy, TooLarge};
use super::description::{Description, MavenModule};
use super::launch::{self, Finished, Launch, Request};
use super::modules::name_of;
use super::scratch::Scratch;
use super::{log, own_folder, stored_description};
use crate::failure::Failure;
use crate::platform;
use crate::project::files::on_path;
use crate::project::{BuildTool, Module, Project, ProjectSettings};
use crate::stop::Stop;

const SPOTLESS: &str = ":spotless-maven-plugin:";

/// From `--format-command`: a program that rewrites the files named after its own arguments.
#[derive(Clone, Debug)]
pub struct FormatCommand {
    program: PathBuf,
    arguments: Vec<String>,
}

impl FormatCommand {
    /// No shell reads the line. Quotes keep spaces in a word, and nothing else is special.
    pub fn parse(line: &str) -> Result<Self> {
        let mut words = split_words(line).into_iter();
        let name = words.next().unwrap_or_default();
        let program = match name.contains(std::path::is_separator) {
            true => std::path::absolute(&name).ok().filter(|it| it.is_file()),
            false => [
                platform::script_name(&name),
                format!("{name}{}", std::env::consts::EXE_SUFFIX),
            ]
            .iter()
            .find_map(|name| on_path(name)),
        };
        let program = program.ok_or_else(|| {
            Failure::usage(
                format!("--format-command: there is no program \"{name:.200}\""),
                "Name a program on the PATH, or give its path, and put quotes around one with spaces.",
            )
        })?;
        Ok(Self {
            program: std::path::absolute(program)?,
            arguments: words.collect(),
        })
    }

    fn run(
        &self,
        dir: &Path,
        files: &[PathBuf],
        log: &Path,
        stop: &Stop,
    ) -> Result<Option<Finished>> {
        let output = File::create(log)?;
        let mut command = Command::new(&self.program);
        command
            .current_dir(dir)
            .args(&self.arguments)
            .args(files)
            .stdin(Stdio::null())
            .stdout(output.try_clone()?)
            .stderr(output);
        platform::start_own_process_tree(&mut command);
        match command.spawn() {
            Ok(child) => launch::wait(child, log, stop),
            Err(error) => Ok(Some(Finished {
                succeeded: false,
                log: format!("{} does not start: {error}", self.program.display()),
            })),
        }
    }
}

pub struct Formatter<'a> {
    project: &'a Project,
    settings: &'a ProjectSettings,
    state_dir: &'a Path,
    build: Description,
    tool: Tool<'a>,
}

enum Tool<'a> {
    Command(&'a FormatCommand),
    Maven { goal: String, module: String },
}

impl<'a> Formatter<'a> {
    /// The user's `command` comes before the build's own formatter. `None` if there is neither.
    pub fn of(
        project: &'a Project,
        settings: &'a ProjectSettings,
        state_dir: &'a Path,
        module: &Module,
        command: Option<&'a FormatCommand>,
    ) -> Result<Option<Self>> {
        let build = match settings.tool() {
            BuildTool::Maven => stored_description(&project.root, state_dir)?,
            BuildTool::None => Description {
                top_folder: project.root.clone(),
                ..Description::default()
            },
        };
        let described = (build.modules.iter()).find(|it| name_of(&build, it) == module.name);
        let own = described.and_then(|it| {
            Some(Tool::Maven {
                goal: it.formatter.clone()?,
                module: it.key(),
            })
        });
        Ok(command.map(Tool::Command).or(own).map(|tool| Self {
            project,
            settings,
            state_dir,
            build,
            tool,
        }))
    }

    /// What it makes of each edited file, or why it made nothing.
    pub fn format(
        &self,
        edits: &[(PathBuf, Vec<u8>)],
        stop: &Stop,
    ) -> Result<Result<Vec<Vec<u8>>, String>> {
        let scratch = Scratch::new(&own_folder(self.state_dir)?)?;
        let (root, into) = (&self.project.root, scratch.path().join("copy"));
        let copy = match ProjectCopy::make(root, &self.build, self.state_dir, &into) {
            Err(error) if error.is::<TooLarge>() => return Ok(Err(error.root_cause().to_string())),
            copy => copy?,
        };
        for (file, bytes) in edits {
            copy.write(file, bytes)?;
        }
        let files: Vec<PathBuf> = edits.iter().map(|(file, _)| copy.of(file)).collect();
        let (dir, log) = (copy.of(root), scratch.path().join("log"));
        let finished = match &self.tool {
            Tool::Command(command) => command.run(&dir, &files, &log, stop)?,
            Tool::Maven { goal, module } => {
                let only_ours = only_these_files(goal, &files);
                let launch = Launch {
                    jdk: &self.project.jdk,
                    dir: &dir,
                    build_args: &self.settings.build_args,
                    goals: &[goal, "--projects", module, &only_ours],
                    request: Request::Format {
                        scratch: scratch.path(),
                    },
                    scratch: scratch.path(),
                    log: &log,
                };
                launch::run(&launch::find_maven(&dir)?, &launch, stop)?
            }
        };
        Ok(match finished {
            None => Err("the run ended first".to_owned()),
            Some(Finished {
                succeeded: false,
                log,
            }) if log.trim().is_empty() => Err("it failed and printed nothing".to_owned()),
            Some(Finished {
                succeeded: false,
                log,
            }) => Err(log::tail(&copy.with_original_paths(&log))),
            Some(_) => (files.iter().map(fs::read).collect::<Result<_, _>>())
                .map_err(|error| format!("it left a file that cannot be read: {error}")),
        })
    }
}

/// The option that keeps Spotless's check to these files, whose report is otherwise cut short by
/// complaints about others.
pub(super) fn narrowed_check(module: &MavenModule, files: &[PathBuf]) -> Option<String> {
    let goal = module.formatter.as_ref()?;
    (goal.contains(SPOTLESS) && !files.is_empty()).then(|| only_these_files(goal, files))
}

/// Spotless takes regular expressions for whole paths, and spring-javaformat globs. Both split their
/// list at commas, so every character that could mean something is left to a wildcard.
fn only_these_files(goal: &str, files: &[PathBuf]) -> String {
    let spelt = |path: &Path, wildcard: &str| -> String {
        let text = path.to_string_lossy();
        let words = text.split(|it: char| !it.is_ascii_alphanumeric());
        words.collect::<Vec<_>>().join(wildcard)
    };
    let (property, patterns): (_, Vec<String>) = if goal.contains(SPOTLESS) {
        let pattern = |file: &PathBuf| spelt(file, "[^a-zA-Z0-9]*");
        ("spotlessFiles", files.iter().map(pattern).collect())
    } else {
        let names = files.iter().filter_map(|file| file.file_name());
        let pattern = |name: &std::ffi::OsStr| format!("**/{}", spelt(name.as_ref(), "*"));
        ("spring-javaformat.includes", names.map(pattern).collect())
    };
    format!("-D{property}={}", patterns.join(","))
}
