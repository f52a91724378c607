//! What a run leaves behind, one file per format.

mod changes;
mod figures;
mod json;
mod model;
mod patch;
mod pit_xml;

pub use changes::Changes;
pub use figures::{proposal_id, relative_path, simple_name};
pub use json::REPORT_FILE;
pub use model::*;
pub use patch::PATCH_FILE;
pub use pit_xml::PIT_XML_FILE;
