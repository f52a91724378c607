//! Times `generate` on a project without its tests, then has JaCoCo and PIT measure the new suite.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use clap::Args;

use crate::agreement::{Statuses, is_detected_by_pit};
use crate::figures::share;
use crate::jacoco::Jacoco;
use crate::jacoco_report::{Counts, covered_in_classes};
use crate::pit::Pit;
use crate::proposals::{self, Report, RunArguments};
use crate::subject::{Setup, Subject, outermost};

/// In place of the default cap on the whole command, which a large project would meet.
pub const NO_CAP: &str = "--time=1440m";

#[derive(Args)]
pub struct Options {
    project: PathBuf,
    #[command(flatten)]
    setup: Setup,
    #[command(flatten)]
    search: Search,
    /// Aim at and measure only these classes.
    #[arg(long, value_name = "GLOB", num_args = 1..)]
    class: Vec<String>,
    /// Measure only coverage.
    #[arg(long)]
    no_pit: bool,
}

#[derive(Args)]
pub struct Search {
    #[arg(long, value_name = "TIME", default_value = "10s")]
    pub time_per_class: String,
    /// The core that a search is pinned to, where there is `taskset`.
    #[arg(long, value_name = "N", default_value_t = 0)]
    core: usize,
    #[command(flatten)]
    run: RunArguments,
}

impl Search {
    pub fn generate(&self, subject: &Subject, classes: &[String]) -> Command {
        let mut command = subject.caseharden("generate");
        command
            .args(["--max-proposals", "all", "--jobs", "1", "-v", NO_CAP])
            .args(["--time-per-class", &self.time_per_class])
            .args(classes.iter().map(|it| format!("--class={it}")))
            .args(&self.run.arguments);
        self.on_one_core(command)
    }

    /// Keeps the program, its arguments and its folder.
    pub fn on_one_core(&self, command: Command) -> Command {
        if Command::new("taskset").arg("--version").output().is_err() {
            eprintln!("warning: there is no `taskset`, so the search may use every core");
            return command;
        }
        let mut pinned = Command::new("taskset");
        pinned.args(["-c", &self.core.to_string()]);
        pinned.arg(command.get_program()).args(command.get_args());
        if let Some(folder) = command.get_current_dir() {
            pinned.current_dir(folder);
        }
        pinned
    }
}

pub fn compare(options: &Options) -> Result<()> {
    let mut subject = options.setup.prepare(&options.project)?;
    let jacoco = Jacoco::resolve(&subject)?;
    let pit = (!options.no_pit).then(|| Pit::resolve(&subject));
    let pit = pit.transpose()?;
    subject.remove_tests()?;
    let mut command = options.search.generate(&subject, &options.class);
    let cost = subject.measure(&mut command, "generate")?;
    let report = Report::latest(&subject)?;
    let mut classes = subject.top_level_classes();
    if !options.class.is_empty() {
        let aimed_at = report.mutants.items.iter().map(|it| outermost(&it.class));
        let aimed_at = BTreeSet::from_iter(aimed_at);
        classes.retain(|it| aimed_at.contains(it.as_str()));
    }
    println!("generate, with its gate {cost}");
    println!("Top-level classes       {}", classes.len());
    report.describe()?;

    let counts = coverage_of_patch(&subject, &jacoco, "generated")?;
    println!("The patch               only adds lines, applies, and `mvn test` is green");
    let coverage = |kind: &str, is_counted: &dyn Fn(&str) -> bool| {
        let (covered, all) = covered_in_classes(&counts, kind, |it| is_counted(outermost(it)));
        share(covered, all)
    };
    let in_scope = |class: &str| classes.contains(class);
    println!("Branches, by JaCoCo     {}", coverage("branch", &in_scope));
    println!("Lines, by JaCoCo        {}", coverage("line", &in_scope));

    let statuses = pit.map(|pit| score(&pit, &mut subject, &report, &classes));
    let statuses = statuses.transpose()?;
    println!("\n| Class, with its nested ones | Branches | Lines | Mutants |\n|---|---|---|---|");
    for class in &classes {
        let is_it = |it: &str| it == class;
        println!(
            "| {class} | {} | {} | {} |",
            coverage("branch", &is_it),
            coverage("line", &is_it),
            (statuses.as_ref()).map_or(String::new(), |it| detected(it, &is_it))
        );
    }
    Ok(())
}

/// Runs `mvn test` with the latest run's patch, and then leaves the sources as they were.
pub fn coverage_of_patch(subject: &Subject, jacoco: &Jacoco, name: &str) -> Result<Counts> {
    proposals::apply(subject)?;
    let data = subject.work.join(format!("{name}.exec"));
    let log = format!("mvn-test-{name}");
    subject.measure(&mut jacoco.maven_test(subject, &data)?, &log)?;
    proposals::take_back(subject)?;
    let report = data.with_extension("xml");
    jacoco.report(subject, &[data], &report)
}

fn score(
    pit: &Pit,
    subject: &mut Subject,
    report: &Report,
    classes: &BTreeSet<String>,
) -> Result<Statuses> {
    subject.add_test_classes(report.hosts());
    let statuses = pit.judge(subject, classes)?;
    println!("Mutation score, by PIT  {}", detected(&statuses, &|_| true));
    let claimed = report.claimed();
    let status = |mutant| statuses.get(mutant).map_or("absent", String::as_str);
    let disputed = Vec::from_iter(claimed.iter().filter(|it| status(*it) != "KILLED"));
    let confirmed = claimed.len() - disputed.len();
    println!(
        "Claims killed under PIT {}",
        share(confirmed, claimed.len())
    );
    for mutant in disputed {
        println!("Not confirmed: {}: {}", mutant.join(" "), status(mutant));
    }
    Ok(statuses)
}

fn detected(statuses: &Statuses, is_counted: &dyn Fn(&str) -> bool) -> String {
    let counted = (statuses.iter()).filter(|(mutant, _)| is_counted(outermost(&mutant[0])));
    let detected = (counted.clone()).filter(|(_, it)| is_detected_by_pit(it) == Some(true));
    share(detected.count(), counted.count())
}
