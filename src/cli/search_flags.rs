//! The flags of `generate` and `improve`, which search from nothing.

use std::time::Duration;

use anyhow::Result;
use clap::{Args, ValueEnum, value_parser};

use super::api_flags::ServiceFlags;
use super::asking_flags::AskingFlags;
use super::flags::Place;
use super::run_flags::{GeneratorFlags, duration};
use crate::failure::Failure;
use crate::gate::Selector;
use crate::generators::model::PromptKind;
use crate::generators::search::Generating;
use crate::pipeline::{Generators, Settings};
use crate::values::Hint;

#[derive(Args)]
struct SearchFlags {
    /// How long to search each class from nothing [default: until progress stops]
    #[arg(long, value_name = "TIME", value_parser = duration, help_heading = "Budget")]
    time_per_class: Option<Duration>,
    #[command(flatten)]
    hints: HintFlags,
}

#[derive(Args)]
pub struct HintFlags {
    /// A value to try for parameters of this name, such as 'cron=0 0 * * *'
    #[arg(long, value_name = "NAME=VALUE", help_heading = "Generating")]
    hint: Vec<String>,
}

#[derive(Args)]
pub struct GenerateFlags {
    /// Aim at the classes that hold the map's N worst gaps
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), help_heading = "Scope")]
    #[arg(conflicts_with = "class")]
    pub top: Option<u32>,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    pub generator: GeneratorFlags,
}

#[derive(Args)]
pub struct ImproveFlags {
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    pub asking: AskingFlags,
    /// Make system tests first, then unit tests for what they miss, and show what each kind covers
    #[arg(long, help_heading = "Service")]
    api: bool,
    #[command(flatten)]
    service: ServiceFlags,
}

impl HintFlags {
    pub fn parse(&self) -> Result<Vec<Hint>> {
        self.hint.iter().map(|it| Hint::parse(it)).collect()
    }
}

impl SearchFlags {
    fn settings(&self) -> Result<Generating> {
        Ok(Generating {
            time_per_class: self.time_per_class,
            hints: self.hints.parse()?,
        })
    }
}

impl GenerateFlags {
    pub fn settings(&self, place: &Place) -> Result<Settings> {
        let settings = self.generator.settings(place)?;
        if settings.amplifying.keep_assertions {
            return Err(Failure::usage(
                "--keep-assertions copies tests of the suite, and `generate` starts from none",
                "Leave it out, or use `caseharden amplify`.",
            ));
        }
        Ok(Settings {
            generators: Generators::Generate,
            generating: self.search.settings()?,
            ..settings
        })
    }
}

impl ImproveFlags {
    pub fn settings(&self, place: &Place) -> Result<Settings> {
        let settings = match self.asking.provider.are_for_improve()? {
            true => {
                let mut settings = self.asking.settings(place, &[Selector::Kills], &[])?;
                settings.asking.prompts = PromptKind::value_variants().to_vec();
                settings.asking.is_last_resort = true;
                settings
            }
            false => self.asking.generator.settings(place)?,
        };
        // Either asks for nothing but the suite's own tests with a change.
        let keeps_to_the_suite = settings.amplifying.keep_assertions || settings.effort == Some(0);
        let settings = Settings {
            generators: if keeps_to_the_suite && !self.api {
                Generators::Amplify
            } else {
                Generators::Both
            },
            generating: self.search.settings()?,
            ..settings
        };
        match self.api {
            true if settings.asking.is_last_resort => Err(Failure::usage(
                "--api keeps tests for coverage, and a model's tests are kept for kills",
                "Run `caseharden extend` afterwards.",
            )),
            true => self
                .service
                .added_to(settings, self.asking.generator.selector),
            false if self.service.name_a_service() => Err(Failure::usage(
                "a service is named, and only --api makes system tests",
                "Add --api, or use `caseharden api`.",
            )),
            false => Ok(settings),
        }
    }
}
