//! Whole runs, from settings to a report.

mod scope;
mod settings;

pub use scope::{Patterns, Scope, nearest_names};
pub use settings::Settings;
