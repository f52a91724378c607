//! What every step of one run is given.

use std::path::Path;

use super::{Change, PitBaseline, Settings};
use crate::events::Events;
use crate::project::Project;
use crate::stop::Stop;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub settings: &'a Settings,
    pub project: &'a Project,
    /// From `--since`.
    pub change: Option<&'a Change>,
    /// From `--baseline-report`.
    pub pit_baseline: Option<&'a PitBaseline>,
    pub state_dir: &'a Path,
    pub stop: &'a Stop,
    pub events: &'a Events,
}
