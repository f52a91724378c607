//! `stats`: funnels, cost and acceptance over many runs.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::exit::Status;
use super::flags::Place;
use super::stats_summary;
use super::terminal::Terminal;
use super::views::NextCommand;
use crate::failure::Failure;
use crate::project::{self, Owners, TeamRule};
use crate::report::{Runs, Stats};
use crate::store::{RunKind, Store};

#[derive(Args)]
pub struct StatsFlags {
    /// Folders that --out wrote, or folders of those [default: the project's stored runs]
    #[arg(value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// A run's number, or a folder that --out wrote
    #[arg(long, value_name = "ID|DIR")]
    run: Vec<String>,
    /// The team that owns some test files, such as billing=/billing/; it wins over CODEOWNERS
    #[arg(long, value_name = "NAME=GLOB", value_parser = TeamRule::parse)]
    team: Vec<TeamRule>,
    /// The file that names the owners [default: where GitHub or GitLab looks for it]
    #[arg(long, value_name = "FILE")]
    codeowners: Option<PathBuf>,
}

pub fn run(flags: &StatsFlags, place: &Place, terminal: &Terminal) -> Result<Status> {
    let names_runs = !flags.folders.is_empty() || !flags.run.is_empty();
    let root = match project::find_root(&place.settings()) {
        // Runs' folders can be read without their project.
        Err(_) if names_runs && place.project.is_none() => {
            dunce::canonicalize(std::env::current_dir()?)?
        }
        found => found?,
    };
    let (store, events) = (Store::open_existing(&root)?, terminal.events());
    let mut folders = flags.folders.clone();
    folders.extend(flags.run.iter().map(|chosen| {
        let numbered = store.as_ref().zip(chosen.parse().ok());
        let folder = numbered.map(|(store, id)| store.run_dir(id));
        folder.filter(|it| it.is_dir()).unwrap_or(chosen.into())
    }));
    match &store {
        _ if names_runs => {}
        Some(store) if store.latest_run(RunKind::Any)?.is_some() => folders.push(store.runs_dir()),
        _ => {
            let improve = NextCommand::new(place, &root, None).with("improve");
            return Err(Failure::usage(
                format!("there is no run in {} yet", root.display()),
                format!("Run `{improve}` first, or name folders that --out wrote."),
            ));
        }
    }
    let owners = Owners::read(&root, &flags.team, flags.codeowners.as_deref(), &events)?;
    let mut runs = Runs::default();
    for folder in &folders {
        runs.add(folder, &events)?;
    }
    let stats = Stats::of(runs, &root, &owners)?;
    match terminal.wants_json() {
        true => terminal.print_json(&stats)?,
        false => terminal.print(&stats_summary::of(&stats))?,
    }
    Ok(Status::Done)
}
