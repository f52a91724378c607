//! What a run leaves behind, one file per format.

mod bars;
mod changes;
mod comparison;
mod coverage;
mod decisions;
mod decisions_file;
mod figures;
mod json;
mod methods;
mod model;
mod mutants;
mod patch;
mod pit_csv;
mod pit_reader;
mod pit_xml;
mod ranking;
mod reach;
mod stryker;
mod suspects;

pub use changes::Changes;
pub use comparison::*;
pub use coverage::{Coverage, CoverageCounter, CoveredLine, covered_lines};
pub use decisions::{Decisions, Rejection};
pub use decisions_file::{DECISIONS_FILE, DecisionsFile};
pub use figures::{proposal_id, relative_path, simple_name};
pub use json::REPORT_FILE;
pub use model::*;
pub use mutants::*;
pub use patch::PATCH_FILE;
pub use pit_csv::PIT_CSV_FILE;
pub use pit_reader::{PitMutation, read_pit_report};
pub use pit_xml::PIT_XML_FILE;
pub use reach::{ModuleReach, REACH_FILE, Reach, ReachTest};
pub use stryker::STRYKER_FILE;
pub use suspects::SuspectEntry;
