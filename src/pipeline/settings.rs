//! Every flag that shapes a run, after the configuration file and the defaults are applied.

use std::path::PathBuf;
use std::time::Duration;

use clap::ValueEnum;

use super::{Asking, Comparing, Generators, Recording, RunnerKind, Scope};
use crate::gate::{Selector, Writing};
use crate::generators::amplify::Amplifying;
use crate::generators::api::ApiSettings;
use crate::generators::search::Generating;
use crate::jvm::Allowances;
use crate::mutants::{OperatorSet, SilenceRule};
use crate::project::ProjectSettings;
use crate::report::{Decisions, RunSettings};

#[derive(Clone, Debug)]
pub struct Settings {
    pub project: ProjectSettings,
    pub scope: Scope,
    pub operators: OperatorSet,
    pub silence: Vec<SilenceRule>,
    /// A commit, as git names it.
    pub since: Option<String>,
    pub baseline_report: Option<PathBuf>,
    pub min_score: Option<f64>,
    pub max_survivors: Option<usize>,
    pub allow: Allowances,
    pub runner: RunnerKind,
    pub no_cache: bool,
    /// Where verdicts are stored, if not with the rest of the state.
    pub cache_dir: Option<PathBuf>,
    /// Trials per gap. Without it, a generator stops when progress does.
    pub effort: Option<u32>,
    pub time: Option<Duration>,
    /// `None` means all.
    pub max_proposals: Option<usize>,
    pub jobs: Option<usize>,
    pub seed: u64,
    pub test_timeout: Option<Duration>,
    /// The tolerance of assertions on floating-point values.
    pub delta: f64,
    pub assert_paths: bool,
    /// Whether the project's own build runs the proposals at the end.
    pub build_check: bool,
    pub selector: Selector,
    pub generators: Generators,
    pub amplifying: Amplifying,
    pub generating: Generating,
    /// For a run that makes system tests.
    pub api: Option<ApiSettings>,
    pub writing: Writing,
    pub recording: Recording,
    /// Whether a run that measures coverage also keeps it line by line.
    pub counts_lines: bool,
    pub comparing: Comparing,
    pub asking: Asking,
    /// They are read once the project is found.
    pub decisions: Decisions,
}

impl Settings {
    pub fn recorded(&self) -> RunSettings {
        RunSettings {
            module: self.scope.modules.clone(),
            class: self.scope.classes.texts(),
            test: self.scope.tests.typed_texts(),
            tests_from: (self.scope.test_lists.iter())
                .map(|it| it.display().to_string())
                .collect(),
            baseline_test: self.scope.baseline_tests.texts(),
            exclude_class: self.scope.excluded_classes.texts(),
            exclude_test: self.scope.excluded_tests.texts(),
            exclude_tag: self.scope.excluded_tags.clone(),
            since: self.since.clone(),
            baseline_report: self
                .baseline_report
                .as_ref()
                .map(|it| it.display().to_string()),
            mutant: self.scope.mutants.clone(),
            operators: self.operators.names(),
            silence: self.silence.iter().map(|it| it.text().to_owned()).collect(),
            min_score: self.min_score,
            max_survivors: self.max_survivors,
            fail_on_change: self.comparing.fail_on_change,
            allow: self.allow.texts(),
            runner: name_of(&self.runner),
            no_cache: self.no_cache,
            effort: self.effort,
            time_seconds: self.time.map(|time| time.as_secs_f64()),
            max_proposals: self.max_proposals,
            jobs: self.jobs,
            seed: self.seed,
            test_timeout_seconds: self.test_timeout.map(|time| time.as_secs_f64()),
            delta: self.delta,
            assert_paths: self.assert_paths,
            build_check: self.build_check,
            selector: self.selector.name(),
            amplifier: self.amplifying.amplifiers.iter().map(name_of).collect(),
            iterations: self.amplifying.iterations,
            distributor: name_of(&self.amplifying.distributor),
            max_sketches: self.amplifying.max_sketches,
            keep_assertions: self.amplifying.keep_assertions,
            max_assertions: self.amplifying.max_assertions,
            time_per_class_seconds: self.generating.time_per_class.map(|it| it.as_secs_f64()),
            hint: self.generating.hints.iter().map(|it| it.text()).collect(),
            placement: name_of(&self.writing.placement),
            comments: name_of(&self.writing.comments),
        }
    }
}

/// As the command line spells it.
fn name_of(value: &impl ValueEnum) -> String {
    let value = value.to_possible_value();
    value.map(|it| it.get_name().to_owned()).unwrap_or_default()
}
