//! Time and memory against the work, on nested random shares of the classes.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;

use anyhow::{Result, ensure};
use clap::Args;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::figures::{self, cell};
use crate::run::{Mutate, Run, SeededOptions};
use crate::subject;

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    common: SeededOptions,
    /// The shares to measure besides the whole, where 8 is an eighth of the classes.
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ',',
        default_value = "8,4,2"
    )]
    parts: Vec<NonZeroUsize>,
}

struct Step {
    run: Run,
    floor_seconds: f64,
}

pub fn compare(options: &Options) -> Result<()> {
    let subject = options.common.prepare()?;
    println!("{}, on {} cores", subject.name, subject::cores());
    let measure = |classes: &[&str], log: &str| -> Result<Step> {
        let mut arguments = options.common.mutate.arguments.clone();
        arguments.extend(classes.iter().map(|class| format!("--class={class}")));
        let mutate = Mutate {
            subject: &subject,
            arguments: &arguments,
        };
        let run = mutate.cold(log)?;
        println!("{} mutants: {}", run.mutants.len(), run.cost);
        Ok(Step {
            floor_seconds: mutate.floor_seconds(&run)?,
            run,
        })
    };

    // The whole comes first, since it tells which classes have mutants.
    let whole = measure(&[], "scaling-all")?;
    let mut classes = Vec::from_iter(top_level_classes(&whole.run));
    ensure!(!classes.is_empty(), "the project has no mutants");
    classes.shuffle(&mut ChaCha8Rng::seed_from_u64(options.common.seed));
    let phases: Vec<&String> = whole.run.phases.keys().collect();
    let mut columns = Vec::new();
    for parts in &options.parts {
        let share = &classes[..classes.len().div_ceil(parts.get())];
        let step = measure(share, &format!("scaling-{parts}"))?;
        columns.push((format!("1/{parts}"), step.cells(&phases)));
    }
    columns.push(("All".to_owned(), whole.cells(&phases)));
    println!("\n{}", figures::table(&columns));
    Ok(())
}

fn top_level_classes(run: &Run) -> BTreeSet<&str> {
    let classes = run.mutants.values().map(|it| it.class.as_str());
    classes
        .map(|name| name.split_once('$').map_or(name, |(outer, _)| outer))
        .collect()
}

impl Step {
    fn cells(&self, phases: &[&String]) -> Vec<(String, String)> {
        let Self { run, floor_seconds } = self;
        let seconds = |seconds: f64| format!("{seconds:.2} s");
        let each = |count: u64| match count {
            0 => "none".to_owned(),
            _ => format!("{:.2} ms", 1000.0 * run.cost.seconds / count as f64),
        };
        let test_runs: u64 = run.mutants.values().map(|it| it.tests_run).sum();
        let mut cells = vec![
            cell("Top-level classes", top_level_classes(run).len()),
            cell("Mutants", run.mutants.len()),
            cell("Test runs made for verdicts", test_runs),
            cell("The floor", seconds(*floor_seconds)),
            cell("Time", seconds(run.cost.seconds)),
        ];
        cells.extend(phases.iter().map(|name| {
            let spent = run.phases.get(*name).copied().unwrap_or(0.0);
            cell(&format!("… {name}"), seconds(spent))
        }));
        cells.extend([
            cell("CPU time", seconds(run.cost.cpu_seconds)),
            cell("Time per mutant", each(run.mutants.len() as u64)),
            cell("Time per test run", each(test_runs)),
            cell(
                "Time over the floor",
                format!("{:.1}", run.cost.seconds / floor_seconds),
            ),
            cell(
                "Peak memory, our own process",
                format!("{} MB", run.cost.own_megabytes),
            ),
            cell(
                "Peak memory, our process tree",
                format!("{} MB", run.cost.tree_megabytes),
            ),
        ]);
        cells
    }
}
