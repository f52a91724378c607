//! What a run leaves behind, one file per format.

mod figures;
mod model;

pub use figures::{proposal_id, relative_path};
pub use model::*;
