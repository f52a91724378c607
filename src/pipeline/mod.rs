//! Whole runs, from settings to a report.

mod adopt;
mod amplify;
mod build_runner;
mod census;
mod compare;
mod context;
mod dry_run;
mod filters;
mod loans;
mod mapping;
mod mutate;
mod named;
mod progress;
mod record;
mod scope;
mod session;
mod settings;
mod since;
mod suite;
mod suite_coverage;
mod targets;
mod time_shares;
mod turns;

pub use adopt::PitBaseline;
pub use amplify::amplify;
pub use build_runner::RunnerKind;
pub use census::{Agreement, BuildCensus, census};
pub use compare::{Comparing, OtherVersion, compare};
pub use context::Context;
pub use dry_run::dry_run;
pub use mapping::{MapSettings, mutant_of, open_map};
pub use mutate::{list_mutants, mutate};
pub use scope::{Scope, with_listed_tests};
pub use settings::Settings;
pub use since::Change;
pub use suite_coverage::{SuiteCoverage, measure_suite};
