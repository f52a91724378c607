//! Whole runs, from settings to a report.

mod amplify;
mod dry_run;
mod filters;
mod mutate;
mod progress;
mod scope;
mod session;
mod settings;

pub use amplify::amplify;
pub use dry_run::dry_run;
pub use mutate::mutate;
pub use scope::{Patterns, Scope, nearest_names};
pub use settings::Settings;
