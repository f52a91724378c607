//! What a run leaves behind, one file per format.

mod api;
mod bars;
mod blocked;
mod changes;
mod check;
mod comparison;
mod coverage;
mod decisions;
mod decisions_file;
mod figures;
mod json;
mod methods;
mod model;
mod model_use;
mod mutants;
mod offers;
mod patch;
mod pit_csv;
mod pit_reader;
mod pit_xml;
mod ranking;
mod reach;
mod stats;
mod stryker;
mod suspects;

pub use api::{ApiRun, Contribution};
pub use blocked::*;
pub use changes::Changes;
pub use check::*;
pub use comparison::*;
pub use coverage::{Coverage, CoverageCounter, CoveredLine, covered_lines};
pub use decisions::{Decisions, Rejection};
pub use decisions_file::{DECISIONS_FILE, DecisionsFile};
pub use figures::{proposal_id, relative_path};
pub use json::REPORT_FILE;
pub use model::*;
pub use model_use::*;
pub use mutants::*;
pub use offers::{Offer, Reviewed, State, review, review_one};
pub use patch::PATCH_FILE;
pub use pit_csv::PIT_CSV_FILE;
pub use pit_reader::{PitMutation, read_pit_report};
pub use pit_xml::PIT_XML_FILE;
pub use reach::{ModuleReach, REACH_FILE, Reach, ReachTest};
pub use stats::{
    AttemptFunnel, Attempts, Opinions, Passage, Runs, Spending, StageSum, Stats, Team,
};
pub use stryker::STRYKER_FILE;
pub use suspects::SuspectEntry;
