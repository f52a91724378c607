//! Holds the verdicts with the cache against those without, after each of a series of edits.

mod draw;
mod java;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::Args;

use self::draw::{Drawer, Folders};
pub use self::java::JavaEdit;
use crate::figures::share;
use crate::run::{Mutate, Run, SeededOptions};
use crate::subject::{Module, Subject};
use crate::verdicts::differences;

const MOST_DRAWS_PER_EDIT: usize = 15;
const LEAST_SHARE_OF_PASSING_TESTS: f64 = 0.75;

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    common: SeededOptions,
    /// How many edits to make, each on top of the last.
    #[arg(long, value_name = "N", default_value = "20")]
    edits: NonZeroUsize,
}

pub fn compare(options: &Options) -> Result<()> {
    let subject = options.common.prepare()?;
    let mutate = Mutate {
        subject: &subject,
        arguments: &options.common.mutate.arguments,
    };
    let mut drawer = Drawer::new(folders(&subject), options.common.seed);
    let mut previous = mutate.with_cache("edit-0")?;
    println!(
        "{}: {} mutants in {:.1} s",
        subject.name,
        previous.mutants.len(),
        previous.cost.seconds
    );

    let (mut compared, mut reused, mut changed, mut different) = (0, 0, 0, 0);
    for number in 1..=options.edits.get() {
        let cached = edit_and_run(&mutate, &mut drawer, number)?;
        let uncached = mutate.without_cache(&format!("edit-{number}-no-cache"))?;
        let effects = differences(&[&previous.mutants, &uncached.mutants]);
        let came_or_went = effects
            .iter()
            .filter(|it| it.verdicts.contains(&"absent"))
            .count();
        println!(
            "    {} verdicts changed, {came_or_went} mutants came or went, {} reused; \
             {:.1} s with the cache after {:.1} s of building, {:.1} s without",
            effects.len() - came_or_went,
            share(cached.reused, cached.mutants.len()),
            cached.cost.seconds - cached.project_seconds(),
            cached.project_seconds(),
            uncached.cost.seconds,
        );
        for difference in differences(&[&cached.mutants, &uncached.mutants]) {
            println!("    DIFFERS with and without the cache: {difference}");
            different += 1;
        }
        compared += uncached.mutants.len();
        reused += cached.reused;
        changed += effects.len() - came_or_went;
        previous = uncached;
    }
    println!(
        "\nAfter {} edits, which changed {changed} verdicts: {} verdicts reused, {different} different",
        options.edits,
        share(reused, compared)
    );
    ensure!(
        different == 0,
        "verdicts with the cache differ from those without"
    );
    ensure!(
        reused > 0,
        "no verdict was reused, so these edits say nothing about the cache"
    );
    Ok(())
}

/// Draws until an edit can stay, and returns the run with the cache that followed it. That run
/// does the only compiling.
fn edit_and_run(mutate: &Mutate, drawer: &mut Drawer, number: usize) -> Result<Run> {
    for draw in 1..=MOST_DRAWS_PER_EDIT {
        let edit = drawer.draw()?;
        let file = edit.file.strip_prefix(&mutate.subject.dir)?;
        println!(
            "{number:2}. {:?} at {}:{}",
            edit.kind,
            file.display(),
            edit.line
        );
        edit.apply()?;
        let log = format!("edit-{number}-draw-{draw}");
        match mutate.with_cache_if_it_builds(&log)? {
            Some(run) if mostly_passes(&run) => return Ok(run),
            Some(run) => println!(
                "    undone: {} tests pass",
                share(run.tests.ran, run.tests.found)
            ),
            None => println!("    undone: it does not build or run ({log}.log)"),
        }
        edit.undo()?;
    }
    bail!("{MOST_DRAWS_PER_EDIT} edits in a row had to be undone")
}

fn mostly_passes(run: &Run) -> bool {
    run.tests.ran as f64 >= LEAST_SHARE_OF_PASSING_TESTS * run.tests.found as f64
}

fn folders(subject: &Subject) -> Folders {
    // The build overwrites generated sources, and what lies outside the copy is not ours to edit.
    let editable = |folders_of: fn(&Module) -> Vec<PathBuf>| {
        let of_module = |module: &Module| {
            let mut folders = folders_of(module);
            folders.retain(|it| {
                it.starts_with(&subject.dir) && !it.starts_with(module.dir.join("target"))
            });
            folders
        };
        subject.modules.iter().flat_map(of_module).collect()
    };
    Folders {
        main: editable(|it| it.sources.clone()),
        tests: editable(|it| it.test_sources.clone()),
        resources: editable(|it| {
            vec![
                it.dir.join("src/main/resources"),
                it.dir.join("src/test/resources"),
            ]
        }),
    }
}
