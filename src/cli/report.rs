//! `report`: a run in another format.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::exit::Status;
use super::flags::Place;
use super::map::MapFlags;
use super::review::{Review, RunChoice};
use super::screen::{PLAIN, Screen};
use super::serve::open_site;
use super::terminal::Terminal;
use super::views;
use crate::failure::Failure;
use crate::report::{PIT_CSV_FILE, PIT_XML_FILE, REPORT_FILE, STRYKER_FILE};
use crate::serve::HTML_FILE;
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
    #[command(flatten)]
    pub map: MapFlags,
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
    /// The page as one read-only file, with the map and the sources
    Html,
}

pub fn run(flags: &ReportFlags, place: &Place, terminal: &Terminal) -> Result<Status> {
    let of_the_run = || {
        let review = Review::open(&flags.run, place)?;
        let report = review.report(RunKind::Any)?;
        if !report.complete || !report.skipped_modules.is_empty() {
            (terminal.events())
                .warn("this run did not judge all of its mutants, so its report is partial");
        }
        anyhow::Ok((review, report))
    };
    if let (Some(input), false) = (
        flags.map.inputs.first(),
        matches!(flags.format, Format::Html),
    ) {
        return Err(Failure::usage(
            format!(
                "only --format html is about classes, such as {}",
                input.display()
            ),
            "To name a run's folder, use --run.",
        ));
    }
    let (name, content) = match flags.format {
        Format::Json => (REPORT_FILE, of_the_run()?.1.to_json()?),
        Format::PitXml => (PIT_XML_FILE, of_the_run()?.1.to_pit_xml()),
        Format::PitCsv => (PIT_CSV_FILE, of_the_run()?.1.to_pit_csv()?),
        Format::Stryker => {
            let (review, report) = of_the_run()?;
            let report = review.with_reach(report)?;
            (
                STRYKER_FILE,
                report.to_stryker(&review.root, &terminal.events())?,
            )
        }
        Format::Html => {
            let chosen = flags.run.is_given().then(of_the_run).transpose()?;
            let site = open_site(&flags.map, place, terminal)?;
            (
                HTML_FILE,
                site.to_html(chosen.as_ref().map(|it| &it.1))?.into_bytes(),
            )
        }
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
