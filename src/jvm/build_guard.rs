//! The guard for a JVM that is not ours: the one in which a build tool runs tests, on a copy.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::Path;

use anyhow::Result;

use super::options::{agent, mocking_agent, option};
use super::scratch::Scratch;
use super::view::View;
use super::{Allowances, Guard, Note, NoteFile, runtime_jar};
use crate::failure::Failure;
use crate::project::{Module, Project};

pub struct BuildGuard {
    tool_options: String,
    notes: NoteFile,
    _scratch: Scratch,
}

impl BuildGuard {
    /// `copy` is where the project's root lies in the copy.
    pub fn prepare(
        project: &Project,
        module: &Module,
        copy: &Path,
        state_dir: &Path,
        allowances: &Allowances,
    ) -> Result<Self> {
        let scratch = Scratch::for_run()?;
        let temp_dir = scratch.path().join("tmp");
        fs::create_dir(&temp_dir)?;
        let guard = Guard::prepare(project.jdk_of(module), state_dir, allowances)?;
        let view = View::of_a_copy(&project.root, copy);
        let (mut options, notes) = guard.arm(module, &view, scratch.path(), &temp_dir)?;
        options.push(option("-Xbootclasspath/a:", &runtime_jar(state_dir)?));
        options.push(option("-Djava.io.tmpdir=", &temp_dir));
        options.push("-Dcaseharden.in.build=true".into());
        if let Some(jar) = mocking_agent(&module.libraries) {
            options.push(agent(jar, scratch.path())?);
        }
        let quoted: Vec<String> = options.iter().map(quoted).collect::<Result<_>>()?;
        Ok(Self {
            tool_options: quoted.join(" "),
            notes,
            _scratch: scratch,
        })
    }

    /// The value of `JAVA_TOOL_OPTIONS` for that JVM.
    pub fn tool_options(&self) -> &str {
        &self.tool_options
    }

    pub fn take_notes(&mut self) -> Result<BTreeSet<Note>> {
        Ok(self.notes.take()?.into_iter().collect())
    }
}

/// The JVM knows two kinds of quotes there, and no escapes.
fn quoted(option: &OsString) -> Result<String> {
    let text = option.to_string_lossy();
    match ['"', '\''].into_iter().find(|it| !text.contains(*it)) {
        Some(quote) => Ok(format!("{quote}{text}{quote}")),
        None => Err(Failure::project(
            format!("the build's JVM cannot be given {text}, which has both kinds of quotes"),
            "Point TMPDIR at a folder with a plainer name.",
        )),
    }
}
