//! A program and its arguments, as the user gave them in one line.

use std::fmt;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use super::arg_line::split_words;
use super::files::on_path;
use crate::failure::Failure;
use crate::platform;

#[derive(Clone, Debug)]
pub struct UserCommand {
    program: PathBuf,
    arguments: Vec<String>,
}

impl UserCommand {
    /// No shell reads the line. Quotes keep spaces in a word, and nothing else is special.
    pub fn parse(flag: &str, line: &str) -> Result<Self> {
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
                format!("{flag}: there is no program \"{name:.200}\""),
                "Name a program on the PATH, or give its path, and put quotes around one with spaces.",
            )
        })?;
        Ok(Self {
            program: std::path::absolute(program)?,
            arguments: words.collect(),
        })
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments);
        command
    }
}

/// The program alone, as an argument may be a secret.
impl fmt::Display for UserCommand {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.program.display().fmt(formatter)
    }
}
