//! Holds the verdicts from warm JVMs against those of each mutant alone in a fresh one.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use anyhow::{Result, ensure};
use clap::Args;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::figures::share;
use crate::run::{Mutate, SeededOptions};

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    common: SeededOptions,
    /// How many mutants to draw.
    #[arg(long, value_name = "N", default_value = "100")]
    sample: NonZeroUsize,
    /// Take every mutant.
    #[arg(long, conflicts_with = "sample")]
    all: bool,
}

pub fn compare(options: &Options) -> Result<()> {
    let subject = options.common.prepare()?;
    let mutate = Mutate {
        subject: &subject,
        arguments: &options.common.mutate.arguments,
    };
    let ordinary = mutate.cold("ordinary")?.mutants;
    let mut ids: Vec<&str> = ordinary.keys().map(String::as_str).collect();
    ensure!(!ids.is_empty(), "the project has no mutants");
    if !options.all {
        ids.shuffle(&mut ChaCha8Rng::seed_from_u64(options.common.seed));
        ids.truncate(options.sample.get());
    }
    println!(
        "{}: {} mutants, each alone",
        subject.name,
        share(ids.len(), ordinary.len())
    );
    let alone = mutate.alone(&ids, "alone")?;

    let mut pairs: BTreeMap<(&str, &str), usize> = BTreeMap::new();
    let mut wrong = 0;
    for id in &ids {
        let (ordinary, alone) = (&ordinary[*id], &alone[*id]);
        *pairs
            .entry((&ordinary.verdict, &alone.verdict))
            .or_default() += 1;
        wrong += usize::from(ordinary.is_detected() != alone.is_detected());
        if ordinary.verdict != alone.verdict {
            println!(
                "{ordinary}: {}, but {} alone",
                ordinary.verdict, alone.verdict
            );
        }
    }
    println!("\n| Ordinary run | Alone | Mutants |\n|---|---|---|");
    for ((ordinary, alone), count) in pairs {
        println!("| {ordinary} | {alone} | {count} |");
    }
    println!(
        "\nWrong on detected or undetected: {}",
        share(wrong, ids.len())
    );
    ensure!(wrong == 0, "some verdicts do not hold in a fresh JVM");
    Ok(())
}
