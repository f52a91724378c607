//! Runs the project's formatter, or the user's, on edited files in a copy of the project.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::copy::{Layout, ProjectCopy, TooLarge};
use super::log::tail_of;
use super::process::{self, Finished};
use super::scratch::Scratch;
use super::{Builder, Workplace, own_folder};
use crate::project::tools::stored_build;
use crate::project::{Module, Project, ProjectSettings, UserCommand};
use crate::stop::Stop;

/// From `--format-command`: a program that rewrites the files named after its own arguments.
#[derive(Clone, Debug)]
pub struct FormatCommand(UserCommand);

impl FormatCommand {
    pub fn parse(line: &str) -> Result<Self> {
        UserCommand::parse("--format-command", line).map(Self)
    }

    fn run(
        &self,
        dir: &Path,
        files: &[PathBuf],
        log: &Path,
        stop: &Stop,
    ) -> Result<Option<Finished>> {
        let mut command = self.0.command();
        command.current_dir(dir).args(files);
        match process::start(command, log)? {
            Ok(child) => process::wait(child, log, stop),
            Err(error) => Ok(Some(Finished {
                succeeded: false,
                log: format!("{} does not start: {error}", self.0),
            })),
        }
    }
}

pub struct Formatter<'a> {
    project: &'a Project,
    settings: &'a ProjectSettings,
    state_dir: &'a Path,
    layout: Layout,
    tool: Tool<'a>,
}

enum Tool<'a> {
    Command(&'a FormatCommand),
    Build(Box<dyn Builder>, &'a Module),
}

impl Tool<'_> {
    fn complaint(&self, log: &str) -> String {
        match self {
            Self::Command(_) => tail_of([], log),
            Self::Build(builder, _) => builder.refusal(log, &|_| None).log_tail,
        }
    }
}

impl<'a> Formatter<'a> {
    /// The user's `command` comes before the build's own formatter. `None` if there is neither.
    pub fn of(
        project: &'a Project,
        settings: &'a ProjectSettings,
        state_dir: &'a Path,
        module: &'a Module,
        command: Option<&'a FormatCommand>,
    ) -> Result<Option<Self>> {
        let builder = stored_build(&project.root, settings, state_dir)?;
        let layout = builder.as_ref().map(|it| it.layout()).unwrap_or_default();
        let own = builder.filter(|it| it.has_formatter(module));
        let own = own.map(|builder| Tool::Build(builder, module));
        Ok(command.map(Tool::Command).or(own).map(|tool| Self {
            project,
            settings,
            state_dir,
            layout,
            tool,
        }))
    }

    /// What it makes of each edited file, or why it made nothing.
    pub fn format(
        &self,
        edits: &[(PathBuf, Vec<u8>)],
        stop: &Stop,
    ) -> Result<Result<Vec<Vec<u8>>, String>> {
        let scratch = Scratch::new(&own_folder(
            self.state_dir,
            self.settings.tool(&self.project.root),
        )?)?;
        let (root, into) = (&self.project.root, scratch.path().join("copy"));
        let copy = match ProjectCopy::make(root, &self.layout, self.state_dir, &into) {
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
            Tool::Build(builder, module) => {
                let place = Workplace {
                    jdk: &self.project.jdk,
                    settings: self.settings,
                    copy: &copy,
                    dir: &dir,
                    scratch: scratch.path(),
                    log: &log,
                };
                builder.format(&place, module, &files, stop)?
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
            }) => Err(self.tool.complaint(&copy.with_original_paths(&log))),
            Some(_) => (files.iter().map(fs::read).collect::<Result<_, _>>())
                .map_err(|error| format!("it left a file that cannot be read: {error}")),
        })
    }
}
