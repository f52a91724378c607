//! `coverage export`: the merged data, in JaCoCo's own formats.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{ArgGroup, Args};

use super::store_with_data;
use crate::cli::flags::Place;
use crate::cli::program::ProgramFlags;
use crate::cli::screen::{GOOD, PLAIN, Screen};
use crate::cli::terminal::Terminal;
use crate::cli::views::count;
use crate::coverage::{self, Figures};
use crate::events::Events;
use crate::failure::Failure;
use crate::project::{Program, has_extension};
use crate::stop::Stop;
use crate::store::Store;

#[derive(Args)]
#[command(group = ArgGroup::new("files").required(true).multiple(true))]
pub struct ExportFlags {
    /// Write an exec file, as JaCoCo's `merge` would
    #[arg(long, value_name = "FILE", group = "files")]
    exec: Option<PathBuf>,
    /// Write an XML report, as JaCoCo's `report` would
    #[arg(long, value_name = "FILE", group = "files")]
    xml: Option<PathBuf>,
    /// Only this origin [default: all, combined]
    #[arg(long, value_name = "NAME")]
    origin: Option<String>,
    #[command(flatten)]
    pub program: ProgramFlags,
}

pub fn run(flags: &ExportFlags, place: &Place, terminal: &Terminal) -> Result<()> {
    if flags.exec == flags.xml {
        let cause = "--exec and --xml name the same file";
        return Err(Failure::usage(cause, "Give each a file of its own."));
    }
    [&flags.exec, &flags.xml]
        .into_iter()
        .flatten()
        .try_for_each(|it| spare_code(it))?;
    let store = store_with_data(&flags.program, place)?.ok_or_else(|| {
        let next_step = "Get some with `caseharden coverage run` or `caseharden coverage add`.";
        Failure::usage("there is no coverage to export", next_step)
    })?;
    let (origin, events) = (flags.origin.as_deref(), terminal.events());
    let known = coverage::origins_in(&store)?;
    if let Some(name) = origin.filter(|name| !known.iter().any(|it| it == name)) {
        return Err(coverage::no_such_origin(name, &known));
    }
    let mut files = Vec::new();
    if let Some(path) = &flags.exec {
        files.push((path, exec(&store, origin, &events)?));
    }
    if let Some(path) = &flags.xml {
        let settings = flags.program.settings(&[], place);
        let program = Program::load(&settings, store.dir(), &Stop::default(), &events)?;
        files.push((path, xml(&program, &store, origin, &events)?));
    }
    let mut screen = Screen::default();
    for (path, content) in files {
        write(path, &content)?;
        screen.put(GOOD, "Wrote ").line(PLAIN, path.display());
    }
    let name = |path: &Option<PathBuf>| path.as_ref().map(|it| it.display().to_string());
    match terminal.wants_json() {
        true => terminal
            .print_json(&serde_json::json!({ "exec": name(&flags.exec), "xml": name(&flags.xml) })),
        false => terminal.print(&screen),
    }
}

fn exec(store: &Store, origin: Option<&str>, events: &Events) -> Result<Vec<u8>> {
    let merged = coverage::merged_exec(store, origin)?;
    if merged.uploads == 0 {
        return Err(Failure::usage(
            "there are only XML reports, which hold no probes for an exec file",
            "Export them with --xml alone.",
        ));
    }
    if merged.reports_left_out > 0 {
        events.warn(format!(
            "the exec file lacks {}, since a report holds no probes; --xml has everything",
            count(merged.reports_left_out, "XML report")
        ));
    }
    Ok(merged.bytes)
}

fn xml(program: &Program, store: &Store, origin: Option<&str>, events: &Events) -> Result<Vec<u8>> {
    let figures = Figures::of(program, store, events)?;
    let tables = figures.summary()?.tables;
    if let Some(table) = tables.iter().find(|it| it.view.origin() == origin) {
        match table.total.stale {
            0 => {}
            1 => events.warn("the report leaves out 1 class, whose data is stale"),
            stale => events.warn(format!(
                "the report leaves out {stale} classes, whose data is stale"
            )),
        }
        if (table.total.counters.all().iter()).any(|it| it.covered_at_most.is_some()) {
            events.warn("merged XML reports leave ranges, of which the report has the lower ends");
        }
    }
    Ok(figures.to_xml(&program.name, origin)?.into_bytes())
}

/// `--exec app.jar` is easily typed for "the exec data of app.jar".
fn spare_code(path: &Path) -> Result<()> {
    match ["jar", "war", "class"]
        .iter()
        .any(|it| has_extension(path, it))
    {
        true => Err(Failure::usage(
            format!("{} would be overwritten with coverage data", path.display()),
            "Name the file to write, such as all.exec. The classes go after --classes.",
        )),
        false => Ok(()),
    }
}

fn write(path: &Path, content: &[u8]) -> Result<()> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    folder
        .and_then(|()| fs::write(path, content))
        .map_err(|error| {
            Failure::usage(
                format!("cannot write {}: {error}", path.display()),
                "Name a file in a folder that you may write to.",
            )
        })
}
