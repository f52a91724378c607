//! The flags that say how the suite's tests are amplified.

use std::collections::BTreeSet;

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Args, ValueEnum, value_parser};

use crate::edits::Kind;
use crate::failure::Failure;
use crate::generators::amplify::{Amplifying, Distributor};

const LITERALS: [Kind; 5] = [
    Kind::String,
    Kind::Number,
    Kind::Char,
    Kind::Boolean,
    Kind::Array,
];

#[derive(Args)]
#[command(next_help_heading = "Amplifying")]
pub struct AmplifyFlags {
    /// The kinds of edit to make [default: all that can help]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = amplifier_names())]
    amplifier: Vec<String>,
    /// How many edits may build on one another, up to 100 [default: any number when aiming, else 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100))]
    iterations: Option<u32>,
    /// How trials are shared out
    #[arg(long, value_name = "NAME", default_value = "aim")]
    distributor: Distributor,
    /// The most edited tests made from one test in one round [default: no cap when aiming, else 200]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100_000))]
    max_sketches: Option<u32>,
    /// Copy whole tests with their assertions, and change only their inputs
    #[arg(long)]
    keep_assertions: bool,
    /// The most assertions in one test
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=100))]
    max_assertions: Option<u16>,
}

fn amplifier_names() -> PossibleValuesParser {
    let groups = [
        PossibleValue::new("literals").help("string, number, char, boolean and array"),
        PossibleValue::new("all").help("Every amplifier"),
        PossibleValue::new("none").help("Only add assertions"),
    ];
    let kinds = Kind::value_variants().iter();
    PossibleValuesParser::new(kinds.filter_map(Kind::to_possible_value).chain(groups))
}

impl AmplifyFlags {
    pub fn settings(&self) -> Result<Amplifying> {
        let all = Kind::value_variants();
        let named = self.amplifier.iter().flat_map(|name| match name.as_str() {
            "literals" => LITERALS.to_vec(),
            "all" => all.to_vec(),
            _ => Vec::from_iter(Kind::from_str(name, false)),
        });
        let amplifiers: BTreeSet<Kind> = match self.amplifier.is_empty() {
            true => all.iter().copied().collect(),
            false => named.collect(),
        };
        if self.keep_assertions && self.max_assertions.is_some() {
            return Err(Failure::usage(
                "--keep-assertions keeps every assertion, so --max-assertions cannot limit them",
                "Give only one of the two.",
            ));
        }
        Ok(Amplifying {
            amplifiers,
            distributor: self.distributor,
            iterations: self.iterations,
            max_sketches: self.max_sketches.map(|it| it as usize),
            keep_assertions: self.keep_assertions,
            max_assertions: self.max_assertions.map(usize::from),
            stays_in_its_class: false,
        })
    }
}
