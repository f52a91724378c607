//! `mutate` beside PIT: what each costs, and who is right where they disagree.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use crate::agreement::{Agreement, Dispute, Wrong};
use crate::figures::{self, Spread, cell, share};
use crate::measure::Cost;
use crate::pit::{Pit, Score};
use crate::run::{Mutate, Run};
use crate::subject::{self, Setup, Subject};
use crate::verdicts::{self, Mutants};

#[derive(Args)]
pub struct Options {
    #[arg(required = true)]
    projects: Vec<PathBuf>,
    #[command(flatten)]
    setup: Setup,
    /// Operators or groups by PIT's names, for both tools. By default, PIT's unconfigured set.
    #[arg(long, value_name = "LIST")]
    operators: Option<String>,
    /// How often to time caseharden.
    #[arg(long, value_name = "N", default_value = "3")]
    runs: NonZeroUsize,
    /// Keep PIT's score and time from an earlier run in the same folder, if its operators and cores were the same.
    #[arg(long)]
    reuse_pit: bool,
}

struct Measurements {
    pit: Score,
    cold: Vec<Run>,
    floor: Spread,
    unchanged: Vec<Run>,
}

pub fn compare(options: &Options) -> Result<()> {
    let (mut columns, mut ratios) = (Vec::new(), Vec::new());
    let mut names = BTreeSet::new();
    for project in &options.projects {
        let subject = options.setup.prepare(project)?;
        ensure!(
            names.insert(subject.name.clone()),
            "two projects are named {}",
            subject.name
        );
        println!("{}, on {} cores", subject.name, subject::cores());
        let (cells, ratio) = compare_on(&subject, options)?;
        columns.push((subject.name, cells));
        ratios.push(ratio);
        println!("\n{}", figures::table(&columns[columns.len() - 1..]));
    }
    if columns.len() > 1 {
        println!("{}", figures::table(&columns));
        let mean = figures::geometric_mean(&ratios);
        println!("Geometric mean of PIT's time over ours: {mean:.1}");
    }
    Ok(())
}

/// Returns the subject's column of the table, and PIT's time over ours.
fn compare_on(subject: &Subject, options: &Options) -> Result<(Vec<(String, String)>, f64)> {
    let operators = options.operators.as_deref();
    let arguments = Vec::from_iter(operators.map(|it| format!("--operators={it}")));
    let mutate = Mutate {
        subject,
        arguments: &arguments,
    };
    let pit = Pit::resolve(subject)?.score(subject, operators, options.reuse_pit)?;
    let measured = Measurements::take(&mutate, pit, options.runs.get())?;
    let cells = [measured.cost_cells(), measured.verdict_cells(&mutate)?];
    Ok((cells.concat(), measured.ratio()))
}

impl Measurements {
    fn take(mutate: &Mutate, pit: Score, runs: usize) -> Result<Self> {
        println!("PIT: {}{}", pit.cost, pit.note());
        let (mut cold, mut floors) = (Vec::new(), Vec::new());
        for number in 1..=runs {
            let run = mutate.cold(&format!("mutate-{number}"))?;
            let phases = run
                .phases
                .iter()
                .map(|(name, seconds)| format!("{name} {seconds:.2}"));
            println!(
                "Run {number}: {} ({})",
                run.cost,
                Vec::from_iter(phases).join(", ")
            );
            floors.push(mutate.floor_seconds(&run)?);
            cold.push(run);
        }
        mutate.with_cache("fill-cache")?;
        let unchanged = (1..=runs).map(|number| mutate.with_cache(&format!("unchanged-{number}")));
        Ok(Self {
            pit,
            cold,
            floor: Spread::of(floors),
            unchanged: unchanged.collect::<Result<_>>()?,
        })
    }

    fn ours(&self, figure: fn(&Cost) -> f64) -> Spread {
        Spread::of(self.cold.iter().map(|run| figure(&run.cost)))
    }

    fn ratio(&self) -> f64 {
        self.pit.cost.seconds / self.ours(|it| it.seconds).median
    }

    fn cost_cells(&self) -> Vec<(String, String)> {
        let (pit, ours) = (self.pit.cost, self.ours(|it| it.seconds));
        let unchanged = Spread::of(self.unchanged.iter().map(|run| run.cost.seconds));
        let reused = self
            .unchanged
            .iter()
            .map(|run| run.reused)
            .min()
            .unwrap_or(0);
        vec![
            cell("Tests", self.cold[0].tests.ran),
            cell("Mutants", self.cold[0].mutants.len()),
            cell("PIT", format!("{:.1} s{}", pit.seconds, self.pit.note())),
            cell("`mutate --no-cache`", ours.text(2, "s")),
            cell("PIT's time over ours", format!("{:.1}", self.ratio())),
            cell("The floor", self.floor.text(2, "s")),
            cell(
                "Our time over the floor",
                format!("{:.1}", ours.median / self.floor.median),
            ),
            cell("`mutate`, unchanged", unchanged.text(2, "s")),
            cell("… verdicts reused", reused),
            cell("CPU time, PIT", format!("{:.1} s", pit.cpu_seconds)),
            cell(
                "CPU time, ours",
                self.ours(|it| it.cpu_seconds).text(1, "s"),
            ),
            cell(
                "Peak memory, PIT's process tree",
                format!("{} MB", pit.tree_megabytes),
            ),
            cell(
                "Peak memory, our process tree",
                self.ours(|it| it.tree_megabytes as f64).text(0, "MB"),
            ),
            cell(
                "Peak memory, our own process",
                self.ours(|it| it.own_megabytes as f64).text(0, "MB"),
            ),
        ]
    }

    /// Also prints each mutant that these figures count against either tool.
    fn verdict_cells(&self, mutate: &Mutate) -> Result<Vec<(String, String)>> {
        let cold: Vec<&Mutants> = self.cold.iter().map(|run| &run.mutants).collect();
        let unsteady = verdicts::differences(&cold);
        for difference in &unsteady {
            println!("Differs between our runs: {difference}");
        }
        let cached = verdicts::differences(&[cold[0], &self.unchanged[0].mutants]);
        for difference in &cached {
            println!("Differs without and with the cache: {difference}");
        }
        let agreement = Agreement::between(&self.pit.statuses, &cold);
        for identity in &agreement.only_in_pit {
            println!("Only in PIT: {}", identity.join(" "));
        }
        let wrong = settle(&agreement.disputes, mutate)?;
        let count = |kinds: &[Wrong]| wrong.iter().filter(|it| kinds.contains(it)).count();
        let shared = agreement.shared;
        Ok(vec![
            cell(
                "PIT's mutants that exist here",
                share(shared, self.pit.statuses.len()),
            ),
            cell("Mutants that only exist here", agreement.only_here),
            cell(
                "Agreement on detected or undetected",
                share(shared - wrong.len(), shared),
            ),
            cell("… PIT is wrong", count(&[Wrong::Pit, Wrong::Both])),
            cell(
                "… we are wrong",
                share(count(&[Wrong::Caseharden, Wrong::Both]), shared),
            ),
            cell("… unsettled", count(&[Wrong::Unsettled])),
            cell(
                &format!("Verdicts that differ between our {} runs", cold.len()),
                unsteady.len(),
            ),
            cell("Verdicts that differ with the cache", cached.len()),
        ])
    }
}

fn settle(disputes: &[Dispute], mutate: &Mutate) -> Result<Vec<Wrong>> {
    let ids: Vec<&str> = disputes.iter().map(|it| &it.mutant().id[..]).collect();
    let alone = mutate.alone(&ids, "settle")?;
    let settle_one = |dispute: &Dispute| {
        let alone = &alone[&dispute.mutant().id];
        let wrong = dispute.settle(alone);
        let finding = match wrong {
            Wrong::Pit => "PIT is wrong",
            Wrong::Caseharden => "We are wrong",
            Wrong::Both => "Both are wrong",
            Wrong::Unsettled => "Unsettled",
        };
        let (status, ours) = (dispute.status, dispute.our_verdicts());
        println!(
            "{finding}: {alone}: {status} in PIT, {ours} here, {} alone",
            alone.verdict
        );
        wrong
    };
    Ok(disputes.iter().map(settle_one).collect())
}
