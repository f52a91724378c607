//! `report`: a run in another format.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::exit::Status;
use super::flags::Place;
use super::review::{Review, RunChoice};
use super::screen::{PLAIN, Screen};
use super::terminal::Terminal;
use super::views;
use crate::report::{PIT_CSV_FILE, PIT_XML_FILE, REPORT_FILE, STRYKER_FILE};
use crate::store::{self, RunFile, RunKind};

#[derive(Args)]
pub struct ReportFlags {
    /// What to write
    #[arg(long, value_name = "F", default_value = "json", ignore_case = true)]
    format: Format,
    /// Write the file into this folder [default: print it]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    run: RunChoice,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// Our own report.json
    Json,
    /// PIT's mutations.xml
    #[value(alias = "xml")]
    PitXml,
    /// PIT's mutations.csv
    #[value(alias = "csv")]
    PitCsv,
    /// Stryker's mutation-report.json, with the sources
    Stryker,
}

pub fn run(flags: &ReportFlags, place: &Place, terminal: &Terminal) -> Result<Status> {
    let review = Review::open(&flags.run, place)?;
    let (report, events) = (review.report(RunKind::Any)?, terminal.events());
    if !report.complete || !report.skipped_modules.is_empty() {
        events.warn("this run did not judge all of its mutants, so its report is partial");
    }
    let (name, content) = match flags.format {
        Format::Json => (REPORT_FILE, report.to_json()?),
        Format::PitXml => (PIT_XML_FILE, report.to_pit_xml()),
        Format::PitCsv => (PIT_CSV_FILE, report.to_pit_csv()?),
        Format::Stryker => (
            STRYKER_FILE,
            review
                .with_reach(report)?
                .to_stryker(&review.root, &events)?,
        ),
    };
    match &flags.out {
        Some(folder) => {
            store::write_files(folder, &[RunFile { name, content }])?;
            let path = views::from_here(&folder.join(name));
            match terminal.wants_json() {
                true => terminal.print_json(&serde_json::json!({ "file": path }))?,
                false => terminal.print(Screen::default().line(PLAIN, path))?,
            }
        }
        None => terminal.print_document(&String::from_utf8(content)?)?,
    }
    Ok(Status::Done)
}
