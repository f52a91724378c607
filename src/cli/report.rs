//! `report`: a run in another format.

use std::path::{Path, PathBuf};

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
use crate::report::{
    GITHUB_FILE, GITLAB_FILE, JUNIT_FILE, MARKDOWN_FILE, PIT_CSV_FILE, PIT_XML_FILE, REPORT_FILE,
    SARIF_FILE, STRYKER_FILE, relative_path,
};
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
    /// A summary for a pull request, with the proofs
    #[value(alias = "md")]
    Markdown,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    #[value(alias = "github-annotations")]
    Github,
    /// GitLab's code quality report
    #[value(alias = "gitlab-code-quality")]
    Gitlab,
    /// JUnit's XML, with a case for each mutant
    #[value(alias = "junit-xml")]
    Junit,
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
        Format::Markdown => (MARKDOWN_FILE, of_the_run()?.1.to_markdown()),
        Format::Junit => (JUNIT_FILE, of_the_run()?.1.to_junit_xml()),
        Format::Sarif | Format::Github | Format::Gitlab => {
            let (review, report) = of_the_run()?;
            let prefix = path_in_the_repository(&review.root);
            match flags.format {
                Format::Sarif => (SARIF_FILE, report.to_sarif(&prefix)?),
                Format::Github => (GITHUB_FILE, report.to_github_annotations(&prefix)),
                _ => (GITLAB_FILE, report.to_gitlab_code_quality(&prefix)?),
            }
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

/// With a slash at its end, unless it is empty. A server knows files by their paths from the repository's root.
fn path_in_the_repository(root: &Path) -> String {
    let top = root.ancestors().find(|it| it.join(".git").exists());
    let path = top
        .map(|top| relative_path(top, root))
        .filter(|it| !it.is_empty());
    path.map(|it| it + "/").unwrap_or_default()
}
