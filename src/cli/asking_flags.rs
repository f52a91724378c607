//! The flags of `extend` and `concern`.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, value_parser};

use super::flags::Place;
use super::model_flags::ModelFlags;
use super::run_flags::GeneratorFlags;
use crate::failure::Failure;
use crate::gate::Selector;
use crate::generators::model::{Concern, Ensemble, PromptKind};
use crate::pipeline::{Asking, Concerning, RunnerKind, Settings};
use crate::project::read_text_file;

const LONGEST_CONCERN: usize = 4000;

#[derive(Args)]
#[command(next_help_heading = "Models")]
pub struct AskingFlags {
    /// Ask at each of these temperatures [default: the provider's own]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = temperature)]
    temperature: Vec<f64>,
    /// How often a model may mend tests that do not compile
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u32).range(..=10))]
    repairs: u32,
    /// The most classes to ask about
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u32).range(1..))]
    max_classes: u32,
    #[command(flatten)]
    pub provider: ModelFlags,
    #[command(flatten)]
    pub generator: GeneratorFlags,
}

#[derive(Args)]
pub struct ExtendFlags {
    /// The prompts, each of which has a round
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ',',
        help_heading = "Models"
    )]
    #[arg(default_value = "targets,corner-cases,extend-test")]
    prompt: Vec<PromptKind>,
    #[command(flatten)]
    pub asking: AskingFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Models")]
pub struct ConcernFlags {
    /// What the team worries about, in plain words
    #[arg(value_name = "TEXT", value_parser = concern, help_heading = None::<&str>)]
    concern: String,
    /// A file with the diff of a real fault of that kind
    #[arg(long, value_name = "DIFF")]
    past_fault: Option<PathBuf>,
    /// How many faults to ask for in each class
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u32).range(1..=30))]
    faults: u32,
    /// The model that writes the faults [default: each --model]
    #[arg(long, value_name = "NAME")]
    fault_model: Option<String>,
    /// The model that judges whether a fault is equivalent [default: the first --model]
    #[arg(long, value_name = "NAME")]
    judge_model: Option<String>,
    /// The model that writes the tests [default: each --model]
    #[arg(long, value_name = "NAME")]
    test_model: Option<String>,
    #[command(flatten)]
    pub asking: AskingFlags,
}

impl AskingFlags {
    /// `roles` are the models that other flags name.
    pub fn settings(
        &self,
        place: &Place,
        selectors: &[Selector],
        roles: &[&String],
    ) -> Result<Settings> {
        let (settings, is_dry) = (self.generator.settings(place)?, self.generator.run.dry_run);
        if !selectors.contains(&settings.selector) {
            let names = Vec::from_iter(selectors.iter().map(|it| it.name())).join(" or ");
            let cause = format!(
                "--selector {} is not for this command",
                settings.selector.name()
            );
            return Err(Failure::usage(cause, format!("Give {names}.")));
        }
        if settings.runner == RunnerKind::Build {
            let cause = "a model's tests are judged by our own runners, and not by --runner build";
            return Err(Failure::usage(cause, "Leave out --runner."));
        }
        let mut provider = self.provider.settings()?;
        // A role that no flag fills goes to the first model that is named for another.
        let models = match roles.first().filter(|_| provider.names.is_empty()) {
            Some(named) => vec![named.to_string()],
            None => provider.models(),
        };
        provider.names.extend(roles.iter().map(|it| it.to_string()));
        provider.check_limits()?;
        if !is_dry {
            provider.require_a_provider()?;
        }
        Ok(Settings {
            asking: Asking {
                ensemble: Ensemble {
                    models,
                    temperatures: self.temperature.clone(),
                    repairs: self.repairs,
                },
                provider,
                max_classes: self.max_classes as usize,
                is_dry,
                ..Asking::default()
            },
            ..settings
        })
    }
}

impl ExtendFlags {
    pub fn settings(&self, place: &Place) -> Result<Settings> {
        let selectors = [Selector::Kills, Selector::Coverage, Selector::Lines];
        let mut settings = self.asking.settings(place, &selectors, &[])?;
        settings.asking.prompts.clone_from(&self.prompt);
        Ok(settings)
    }
}

impl ConcernFlags {
    pub fn settings(&self, place: &Place) -> Result<Settings> {
        let roles = Vec::from_iter(
            [&self.fault_model, &self.judge_model, &self.test_model]
                .into_iter()
                .flatten(),
        );
        let mut settings = self.asking.settings(place, &[Selector::Kills], &roles)?;
        let all = settings.asking.ensemble.clone();
        let or_all = |named: &Option<String>| Ensemble {
            models: named
                .clone()
                .map_or_else(|| all.models.clone(), |it| vec![it]),
            ..all.clone()
        };
        settings.asking.ensemble = or_all(&self.test_model);
        settings.asking.concern = Some(Concerning {
            concern: Concern {
                text: self.concern.clone(),
                past_fault: self.past_fault.as_deref().map(past_fault).transpose()?,
            },
            fault_writers: or_all(&self.fault_model),
            faults_per_class: self.faults as usize,
            judge: or_all(&self.judge_model).models.swap_remove(0),
        });
        Ok(settings)
    }
}

fn past_fault(file: &std::path::Path) -> Result<String> {
    let text = read_text_file(file)?
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    match text.lines().any(|line| line.starts_with(['+', '-'])) {
        true => Ok(text),
        false => Err(Failure::usage(
            format!(
                "--past-fault {} is no diff: no line starts with + or -",
                file.display()
            ),
            "Write one with `git show COMMIT > FILE`.",
        )),
    }
}

fn concern(text: &str) -> Result<String, String> {
    match text.trim().chars().count() {
        1..=LONGEST_CONCERN => Ok(text.trim().to_owned()),
        _ => Err(format!("say it in 1 to {LONGEST_CONCERN} characters")),
    }
}

fn temperature(text: &str) -> Result<f64, &'static str> {
    let number = text.trim().parse().ok();
    number
        .filter(|it| (0.0..=2.0).contains(it))
        .ok_or("give numbers from 0 to 2, such as 0,0.7")
}
