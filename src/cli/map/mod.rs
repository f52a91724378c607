//! `map`: builds the call graph, and prints the ranked gaps or a part of the graph.

mod blocked;
mod dot;
mod summary;
mod tree;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use clap::{Args, ValueEnum};
use serde::Serialize;

use super::exit::Status;
use super::flags::Place;
use super::program::ProgramFlags;
use super::terminal::Terminal;
use super::views::NextCommand;
use crate::coverage::View;
use crate::failure::Failure;
use crate::map::{
    self, Algorithm, AnalysisSettings, Basis, Direction, EntryPoints, GapQuery, Gaps, Level, Query,
};
use crate::patterns::Patterns;
use crate::pipeline::{self, MapSettings};
use crate::project::Program;
use crate::stop::Stop;
use crate::store::Store;

const GAPS_SHOWN: usize = 10;

/// What `map` and `serve` share.
#[derive(Args)]
pub struct MapFlags {
    /// Class folders, jars, wars or Spring Boot jars [default: the project's classes]
    #[arg(value_name = "PATH")]
    pub inputs: Vec<PathBuf>,
    /// Which classes can receive a virtual call
    #[arg(
        long,
        value_name = "KIND",
        default_value = "rta",
        ignore_case = true,
        help_heading = "Map"
    )]
    #[arg(alias = "algorithm")]
    analysis: Algorithm,
    /// What counts as an entry point
    #[arg(
        long,
        value_name = "KIND",
        default_value = "auto",
        help_heading = "Map"
    )]
    entry_points: EntryPoints,
    /// Rank first the gaps that these classes or methods reach
    #[arg(long, value_name = "GLOB", help_heading = "Map")]
    critical: Vec<String>,
    #[command(flatten)]
    pub program: ProgramFlags,
}

#[derive(Args)]
pub struct QueryFlags {
    /// Print the graph around this Class or Class#method
    #[arg(long, value_name = "NAME", help_heading = "Query")]
    root: Vec<String>,
    /// List the code behind a digest, a signature, a network call or a file
    #[arg(long, help_heading = "Query")]
    blocked: bool,
    /// How many calls to follow, or `all`
    #[arg(long, value_name = "N", default_value = "2", value_parser = depth, help_heading = "Query")]
    depth: u32,
    /// Which way to follow them
    #[arg(
        long,
        value_name = "WAY",
        default_value = "callees",
        help_heading = "Query"
    )]
    direction: Direction,
    /// What a node is
    #[arg(
        long,
        value_name = "LEVEL",
        default_value = "method",
        help_heading = "Query"
    )]
    level: Level,
    /// Show the coverage of this origin alone [default: all of them combined]
    #[arg(long, value_name = "NAME", help_heading = "Query")]
    origin: Option<String>,
    /// The most nodes or gaps to print [default: all nodes, 10 gaps]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), help_heading = "Query")]
    limit: Option<u32>,
    /// With no root, json and dot give the whole graph
    #[arg(
        long,
        value_name = "F",
        default_value = "text",
        ignore_case = true,
        help_heading = "Query"
    )]
    format: Format,
    #[command(flatten)]
    pub map: MapFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
    /// For Graphviz
    Dot,
}

#[derive(Serialize)]
struct Overview {
    #[serde(flatten)]
    summary: Arc<map::Summary>,
    #[serde(flatten)]
    gaps: Gaps,
}

impl MapFlags {
    /// Once the inputs have proved usable.
    pub fn remember(&self, program: &Program, store: &Store, place: &Place) -> Result<()> {
        program.remember(&self.program.settings(&self.inputs, place), store.dir())
    }

    pub fn settings(&self) -> Result<MapSettings> {
        Ok(MapSettings {
            analysis: AnalysisSettings {
                algorithm: self.analysis,
                entry_points: self.entry_points,
            },
            critical: Patterns::parse("--critical", &self.critical)?,
        })
    }
}

fn depth(text: &str) -> Result<u32, &'static str> {
    match text {
        "all" => Ok(u32::MAX),
        _ => text.parse().map_err(|_| "give a whole number, or `all`"),
    }
}

pub fn run(flags: &QueryFlags, place: &Place, terminal: &Terminal) -> Result<Status> {
    if flags.blocked && (!flags.root.is_empty() || flags.format == Format::Dot) {
        return Err(Failure::usage(
            "--blocked gives a list, and --root and --format dot are for a graph",
            "Leave one of them out.",
        ));
    }
    let (settings, events) = (flags.map.settings()?, terminal.events());
    let (program, store) =
        flags
            .map
            .program
            .open(&flags.map.inputs, place, &events, &Stop::default())?;
    let map = pipeline::open_map(Arc::new(program), &store, &settings, &events)?;
    flags.map.remember(&map.program, &store, place)?;
    let view = flags.origin.clone().map_or(View::Combined, View::Origin);
    map.figures.require(&view)?;
    let limit = flags.limit.map(|it| it as usize);

    if flags.blocked {
        let list = map.blocked(&GapQuery {
            view,
            limit: limit.unwrap_or(usize::MAX),
            ..GapQuery::default()
        })?;
        if terminal.wants_json() || flags.format == Format::Json {
            terminal.print_json(&list)?;
        } else {
            let next = NextCommand::new(place, &map.program.root, None);
            terminal.print(&blocked::list(&list, &next))?;
        }
        return Ok(Status::Done);
    }
    if flags.root.is_empty() && flags.format == Format::Text {
        // With nothing measured, a ranking would only list the largest methods.
        let gaps = match map.basis() {
            Basis::Nothing => Gaps::none(),
            _ => map.gaps(&GapQuery {
                view,
                limit: limit.unwrap_or(GAPS_SHOWN),
                ..GapQuery::default()
            })?,
        };
        let summary = map.summary()?;
        match terminal.wants_json() {
            true => terminal.print_json(&Overview { summary, gaps })?,
            false => {
                let next = NextCommand::new(place, &map.program.root, None);
                terminal.print(&summary::of(&summary, &gaps, map.program.has_tests, &next))?;
            }
        }
        return Ok(Status::Done);
    }

    let query = Query {
        roots: flags.root.clone(),
        depth: flags.depth,
        direction: flags.direction,
        level: flags.level,
        view,
        limit: limit.unwrap_or(usize::MAX),
        ..Query::default()
    };
    let graph = match flags.root.is_empty() {
        true => map.whole(&query)?,
        false => map.query(&query)?,
    };
    graph.truncated.iter().for_each(|it| events.warn(it));
    match flags.format {
        Format::Dot => terminal.print_document(&dot::of(&graph))?,
        Format::Text if !terminal.wants_json() => terminal.print(&tree::of(&graph))?,
        Format::Text | Format::Json => terminal.print_json(&graph)?,
    }
    Ok(Status::Done)
}
