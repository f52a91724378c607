//! `coverage`: JaCoCo's data by origin. One file per subcommand.

mod add;
mod export;
mod instrument;
mod origins;
mod receipt;
mod run;
mod table;

use anyhow::Result;
use clap::{Args, Subcommand};

use super::exit::Status;
use super::flags::Place;
use super::program::ProgramFlags;
use super::terminal::Terminal;
use crate::coverage::Figures;
use crate::events::Events;
use crate::failure::{Failure, FailureKind};
use crate::project::{Program, ProgramSettings, ProjectSettings};
use crate::stop::Stop;
use crate::store::Store;

const NO_DATA: &str = "There is no coverage yet. Measure the suite with `caseharden coverage run`, \
                       or add JaCoCo's data\nwith `caseharden coverage add FILE --origin NAME`.";

#[derive(Args)]
#[command(disable_help_subcommand = true)]
pub struct CoverageFlags {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Add JaCoCo's exec files or XML reports, or the data of a running agent
    Add(add::AddFlags),
    /// Measure the project's suite, or any command after `--`
    Run(run::RunFlags),
    /// Copy a jar, a war or a class folder so that it records its coverage, with no agent
    Instrument(instrument::InstrumentFlags),
    /// List the origins and their uploads
    List(ProgramFlags),
    /// Drop an origin with all its data
    Remove(origins::RemoveFlags),
    /// Show JaCoCo's six counters by package, for each origin and combined
    Table(table::TableFlags),
    /// Write the merged data as an exec file or an XML report
    Export(export::ExportFlags),
}

impl CoverageFlags {
    pub fn project_settings(&self, place: &Place) -> ProjectSettings {
        let program = match &self.command {
            Command::Add(flags) => &flags.program,
            Command::List(flags) => flags,
            Command::Table(flags) => &flags.program,
            Command::Export(flags) => &flags.program,
            Command::Run(flags) => return flags.suite.project.settings(place),
            Command::Instrument(_) | Command::Remove(_) => return place.settings(),
        };
        program.project.settings(place)
    }
}

pub fn run(flags: &CoverageFlags, place: &Place, terminal: &Terminal) -> Result<Status> {
    match &flags.command {
        Command::Add(flags) => add::run(flags, place, terminal),
        Command::Run(flags) => return run::run(flags, place, terminal),
        Command::Instrument(flags) => instrument::run(flags, place, terminal),
        Command::List(flags) => origins::list(flags, place, terminal),
        Command::Remove(flags) => origins::remove(flags, place, terminal),
        Command::Table(flags) => table::run(flags, place, terminal),
        Command::Export(flags) => export::run(flags, place, terminal),
    }?;
    Ok(Status::Done)
}

/// The store, if it has any coverage. A command that only looks leaves no state folder behind.
fn store_with_data(flags: &ProgramFlags, place: &Place) -> Result<Option<Store>> {
    match Store::open_existing(&flags.root(place)?)? {
        Some(store) if !store.uploads()?.is_empty() => Ok(Some(store)),
        _ => Ok(None),
    }
}

/// For the commands that can do without classes. Only a mistake in naming them is an error.
fn program_if_known(
    settings: &ProgramSettings,
    store: &Store,
    stop: &Stop,
    events: &Events,
) -> Result<Option<Program>> {
    let error = match Program::load(settings, store.dir(), stop, events) {
        Ok(program) => return Ok(Some(program)),
        Err(error) => error,
    };
    let are_named = !settings.project.classes.is_empty();
    match error.downcast_ref::<Failure>() {
        Some(failure) if !(are_named && failure.kind == FailureKind::Usage) => {
            warn_of_unknown_classes(failure, events);
            Ok(None)
        }
        _ => Err(error),
    }
}

fn figures_if_known(
    program: Option<&Program>,
    store: &Store,
    events: &Events,
) -> Result<Option<Figures>> {
    let figures = program.map(|program| Figures::of(program, store, events));
    figures.transpose().or_else(|error| {
        let failure = error.downcast::<Failure>()?;
        warn_of_unknown_classes(&failure, events);
        Ok(None)
    })
}

fn warn_of_unknown_classes(failure: &Failure, events: &Events) {
    let Failure {
        cause, next_step, ..
    } = failure;
    events.warn(format!("the classes are not known: {cause}\n{next_step}"));
}
