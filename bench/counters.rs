//! Holds every coverage counter against the report of JaCoCo's own command line.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::Value;

use crate::jacoco::{Jacoco, VERSION};
use crate::jacoco_report::{self, Counts, differences, differences_of_table};
use crate::subject::{Setup, Subject};

const DIFFERENCES_SHOWN: usize = 10;

#[derive(Args)]
pub struct Options {
    project: PathBuf,
    #[command(flatten)]
    setup: Setup,
    /// The tests of one exec file, as Surefire's `-Dtest` takes them. By default there are two files,
    /// each with every other test class.
    #[arg(long, value_name = "TESTS")]
    tests: Vec<String>,
}

struct Trial {
    subject: Subject,
    referee: Jacoco,
    differences: usize,
}

pub fn compare(options: &Options) -> Result<()> {
    let subject = options.setup.prepare(&options.project)?;
    let selections = match options.tests.as_slice() {
        [] => halves(&subject)?,
        named => named.to_vec(),
    };
    let mut trial = Trial {
        referee: Jacoco::resolve(&subject)?,
        subject,
        differences: 0,
    };
    let files = trial.measure(&selections)?;
    println!("{}: against JaCoCo {VERSION}", trial.subject.name);

    let mut reports = Vec::new();
    for (index, file) in files.iter().enumerate() {
        let (origin, report) = (format!("exec-{index}"), file.with_extension("xml"));
        let truth = trial.referee_report(std::slice::from_ref(file), &report)?;
        trial.add(&origin, file)?;
        trial.hold_view(&format!("exec file {index}"), Some(&origin), &truth)?;
        reports.push((report, truth));
    }
    let merged = trial.referee_report(&files, &trial.subject.work.join("merged.xml"))?;
    trial.hold_view("merged exec files", None, &merged)?;

    let exported = trial.subject.work.join("exported.exec");
    trial.run(trial.coverage("export").arg("--exec").arg(&exported))?;
    let again = trial.referee_report(&[exported], &trial.subject.work.join("exported.xml"))?;
    trial.record("exported exec file", &merged, differences(&again, &merged));

    for (index, (report, truth)) in reports.iter().enumerate() {
        trial.add("xml", report)?;
        if index == 0 {
            trial.hold_view("one XML report", Some("xml"), truth)?;
        }
    }
    trial.hold_merged_reports(&merged)?;
    ensure!(trial.differences == 0, "some counters differ");
    Ok(())
}

fn halves(subject: &Subject) -> Result<Vec<String>> {
    let classes = subject.modules.iter().flat_map(|it| &it.tests.classes);
    let classes = Vec::from_iter(classes.map(String::as_str));
    ensure!(
        classes.len() > 1,
        "the build runs one test class at most: name two sets of tests with --tests"
    );
    let half = |first| Vec::from_iter(classes.iter().copied().skip(first).step_by(2)).join(",");
    Ok(vec![half(0), half(1)])
}

impl Trial {
    /// The data comes from the project's own build and JaCoCo's own agent.
    fn measure(&self, selections: &[String]) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for (index, tests) in selections.iter().enumerate() {
            let file = self.subject.work.join(format!("tests-{index}.exec"));
            let mut maven = self.referee.maven_test(&self.subject, &file)?;
            maven.args([
                &format!("-Dtest={tests}"),
                "-Dmaven.test.failure.ignore=true",
                "-Dsurefire.failIfNoSpecifiedTests=false",
            ]);
            self.subject
                .measure(&mut maven, &format!("tests-{index}"))?;
            files.push(file);
        }
        Ok(files)
    }

    fn referee_report(&self, data: &[PathBuf], report: &Path) -> Result<Counts> {
        self.referee.report(&self.subject, data, report)
    }

    fn coverage(&self, subcommand: &str) -> Command {
        let mut command = self.subject.reviewing("coverage");
        let build_args = self.subject.build_args.iter();
        command.arg(subcommand);
        command.args(build_args.map(|it| format!("--build-arg={it}")));
        command
    }

    fn run(&self, command: &mut Command) -> Result<Vec<u8>> {
        let output = command.output()?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "{complaint}");
        Ok(output.stdout)
    }

    fn add(&self, origin: &str, file: &Path) -> Result<()> {
        (self.run(self.coverage("add").arg(file).args(["--origin", origin]))).map(drop)
    }

    /// The exported report, and the table.
    fn view(&self, origin: Option<&str>) -> Result<(Counts, Value)> {
        let origin = origin.map(|name| format!("--origin={name}"));
        let report = self.subject.work.join("ours.xml");
        self.run(
            self.coverage("export")
                .args(&origin)
                .arg("--xml")
                .arg(&report),
        )?;
        let tables = self.run(self.coverage("table").args(&origin).arg("--json"))?;
        let tables: Value = serde_json::from_slice(&tables)?;
        let table = tables["tables"].get(0).context("there is no table")?;
        Ok((jacoco_report::read(&report)?, table.clone()))
    }

    fn hold_view(&mut self, what: &str, origin: Option<&str>, truth: &Counts) -> Result<()> {
        let (ours, table) = self.view(origin)?;
        let found = [
            differences(&ours, truth),
            differences_of_table(&table, truth),
        ];
        self.record(what, truth, found.concat());
        Ok(())
    }

    /// Lines, methods and classes must be exact from the source file upwards. No other lower end may
    /// be too high, and the table's ranges must hold the truth.
    fn hold_merged_reports(&mut self, truth: &Counts) -> Result<()> {
        let (mut ours, table) = self.view(Some("xml"))?;
        let mut open = 0;
        for (key @ (place, kind), own) in &mut ours {
            let is_exact = match kind.as_str() {
                "line" => !place.contains(" > class "),
                other => other == "method" || other == "class",
            };
            let holds = |it: &&(u64, u64)| it.0 + it.1 == own.0 + own.1 && own.1 < it.1;
            if let Some(truth) = truth.get(key).filter(holds).filter(|_| !is_exact) {
                *own = *truth;
                open += 1;
            }
        }
        let found = [
            differences(&ours, truth),
            differences_of_table(&table, truth),
        ];
        self.record("merged XML reports", truth, found.concat());
        println!("    {open} of them are ranges whose lower end is below the truth");
        Ok(())
    }

    fn record(&mut self, what: &str, truth: &Counts, differences: Vec<String>) {
        let places = BTreeSet::from_iter(truth.keys().map(|(place, _)| place));
        let count = |tag: &str| {
            let own = places.iter().filter_map(|it| it.rsplit(" > ").next());
            own.filter(|it| it.starts_with(tag)).count()
        };
        println!(
            "  {what}: {} of {} counters differ ({} packages, {} classes, {} methods, {} lines)",
            differences.len(),
            truth.len(),
            count("package "),
            count("class "),
            count("method "),
            count("line "),
        );
        for difference in differences.iter().take(DIFFERENCES_SHOWN) {
            println!("    {difference}");
        }
        self.differences += differences.len();
    }
}
