//! The flags that say which classes `map`, `coverage` and `serve` are about.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::flags::{Place, ProjectFlags};
use crate::events::Events;
use crate::failure::Failure;
use crate::project::{Program, ProgramSettings};
use crate::stop::Stop;
use crate::store::Store;

#[derive(Args)]
pub struct ProgramFlags {
    #[command(flatten)]
    pub project: ProjectFlags,
    /// Count these jars inside a war or a Spring Boot jar as the program's own
    #[arg(long, value_name = "GLOB", help_heading = "Project")]
    include_jar: Vec<String>,
}

impl ProgramFlags {
    pub fn settings(&self, inputs: &[PathBuf], place: &Place) -> ProgramSettings {
        ProgramSettings {
            project: self.project.settings(place),
            inputs: inputs.to_vec(),
            included_jars: self.include_jar.clone(),
        }
    }

    /// The folder that holds the store.
    pub fn root(&self, place: &Place) -> Result<PathBuf> {
        self.settings(&[], place).root()
    }

    /// `inputs` are class folders and archives. With none, the program is the project.
    pub fn open(
        &self,
        inputs: &[PathBuf],
        place: &Place,
        events: &Events,
        stop: &Stop,
    ) -> Result<(Program, Store)> {
        let settings = self.settings(inputs, place);
        settings.require_code()?;
        let store = Store::open(&settings.root()?).map_err(|error| match inputs {
            [] => error,
            _ => Failure::usage(
                format!("{error:#}"),
                "Name another folder for the store with -C.",
            ),
        })?;
        Ok((Program::load(&settings, store.dir(), stop, events)?, store))
    }
}
