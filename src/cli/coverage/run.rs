//! `coverage run`: the project's suite, or any command.

use std::ffi::OsString;

use anyhow::Result;
use clap::Args;

use super::program_if_known;
use super::receipt::{Receipt, Tests};
use crate::cli::exit::{self, Status};
use crate::cli::flags::Place;
use crate::cli::map_of_a_run::SUITES_ORIGIN;
use crate::cli::screen::Screen;
use crate::cli::suite_flags::SuiteFlags;
use crate::cli::terminal::Terminal;
use crate::coverage::{self, Checked};
use crate::failure::Failure;
use crate::pipeline::{self, SuiteCoverage};
use crate::project::{self, ProgramSettings};
use crate::stop::Stop;
use crate::store::Store;

#[derive(Args)]
pub struct RunFlags {
    /// A command to measure instead of the suite. It is not confined
    #[arg(last = true, value_name = "COMMAND", requires = "origin")]
    command: Vec<OsString>,
    /// The kind of testing that this is [default for the suite: manual]
    #[arg(long, value_name = "NAME")]
    origin: Option<String>,
    /// Count these jars inside a war or a Spring Boot jar as the program's own
    #[arg(long, value_name = "GLOB", help_heading = "Project")]
    include_jar: Vec<String>,
    #[command(flatten)]
    pub suite: SuiteFlags,
}

struct Job<'a> {
    origin: &'a str,
    settings: ProgramSettings,
    store: Store,
    stop: Stop,
    place: &'a Place,
    terminal: &'a Terminal,
}

pub fn run(flags: &RunFlags, place: &Place, terminal: &Terminal) -> Result<Status> {
    let origin = flags.origin.as_deref().unwrap_or(SUITES_ORIGIN);
    coverage::require_origin_name(origin)?;
    let settings = ProgramSettings {
        project: flags.suite.project.settings(place),
        inputs: Vec::new(),
        included_jars: flags.include_jar.clone(),
    };
    let root = match flags.command.is_empty() {
        true => project::find_root(&settings.project)?,
        false => settings.root()?,
    };
    let job = Job {
        origin,
        settings,
        store: Store::open(&root)?,
        stop: exit::stop_on_interrupt(None, terminal.events())?,
        place,
        terminal,
    };
    coverage::require_room_for(&job.store, origin)?;
    match flags.command.as_slice() {
        [] => job.suite(&flags.suite),
        words => job.command(words),
    }
}

impl Job<'_> {
    fn suite(&self, flags: &SuiteFlags) -> Result<Status> {
        let (settings, events) = (flags.settings(self.place)?, self.terminal.events());
        let root = self.settings.root()?;
        let measured =
            pipeline::measure_suite(&settings, &root, self.store.dir(), &self.stop, &events)?;
        let Some(SuiteCoverage {
            data,
            tests: ran,
            set_aside,
        }) = measured
        else {
            events.warn("the suite did not finish, so the stored coverage is as it was");
            return Ok(Status::Interrupted);
        };
        self.keep(data, Some(Tests { ran, set_aside }))?;
        Ok(Status::Done)
    }

    fn command(&self, words: &[OsString]) -> Result<Status> {
        let events = self.terminal.events();
        let program = program_if_known(&self.settings, &self.store, &self.stop, &events)?;
        if self.stop.reason().is_some() {
            return Ok(Status::Interrupted);
        }
        // The progress bar makes way for the command's own output.
        self.terminal.print(&Screen::default())?;
        let wants_json = self.terminal.wants_json();
        let measured =
            coverage::measure_command(words, program.as_ref(), wants_json, &self.stop, &events)?;
        let (has_data, status) = (measured.data.is_some(), measured.status);
        if let Some(data) = measured.data {
            self.keep(data, None)?;
        }
        match (has_data, status.success()) {
            (true, _) if self.stop.reason().is_some() => Ok(Status::Interrupted),
            (true, true) => Ok(Status::Done),
            (true, false) => Err(Failure::project(
                format!("the command failed ({status}); its coverage was kept"),
                "See its output above. If it starts JaCoCo's agent too, switch that one off.",
            )),
            (false, false) => Err(Failure::project(
                format!("the command failed ({status}), and left no coverage"),
                "See its output above.",
            )),
            (false, true) => Err(Failure::usage(
                "the command left no coverage: no JVM of its ended while it ran",
                "It must start a JVM on this machine, pass JAVA_TOOL_OPTIONS on, and wait for that \
                 JVM. For one that stays up, see `caseharden coverage add --help`.",
            )),
        }
    }

    /// The classes are looked at anew, since a command may have built them again.
    fn keep(&self, data: Checked, tests: Option<Tests>) -> Result<()> {
        let (uploads, events) = ([data], self.terminal.events());
        let added = coverage::add_uploads(&self.store, self.origin, &uploads)?;
        let program = program_if_known(&self.settings, &self.store, &Stop::default(), &events)?;
        let mut receipt =
            Receipt::of(self.origin, &uploads, &added, program, &self.store, &events)?;
        receipt.tests = tests;
        receipt.print(self.place, &self.settings, self.terminal)
    }
}
