//! The flags of `compare`, which is `amplify` under the selector `change`.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::flags::Place;
use super::run_flags::GeneratorFlags;
use crate::failure::Failure;
use crate::gate::Selector;
use crate::pipeline::{Comparing, Settings};

#[derive(Args)]
pub struct CompareFlags {
    /// The other version's folder; or name its commit with --since
    #[arg(value_name = "DIR", conflicts_with = "since")]
    other: Option<PathBuf>,
    #[command(flatten)]
    pub generator: GeneratorFlags,
    /// Name the tests that run the change, and look for no difference
    #[arg(long, help_heading = "Scope", conflicts_with_all = ["apply", "fail_on"])]
    list: bool,
    /// Exit with 1 if this is found
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ',',
        help_heading = "Judging"
    )]
    #[arg(conflicts_with = "dry_run")]
    fail_on: Vec<Offence>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Offence {
    /// A test, old or new, that passes on one version and fails on the other
    Change,
}

impl CompareFlags {
    pub fn settings(&self, place: &Place) -> Result<Settings> {
        if self
            .generator
            .selector
            .is_some_and(|it| it != Selector::Change)
        {
            return Err(Failure::usage(
                "compare keeps a test only for telling the versions apart, so its selector is change",
                "Leave out --selector, or use `amplify`.",
            ));
        }
        Ok(Settings {
            selector: Selector::Change,
            comparing: Comparing {
                folder: self.other.clone(),
                only_list: self.list,
                fail_on_change: self.fail_on.contains(&Offence::Change),
            },
            ..self.generator.settings(place)?
        })
    }
}
