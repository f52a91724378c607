//! What every step of one run is given.

use std::path::Path;

use super::Settings;
use crate::events::Events;
use crate::project::Project;
use crate::stop::Stop;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub settings: &'a Settings,
    pub project: &'a Project,
    pub state_dir: &'a Path,
    pub stop: &'a Stop,
    pub events: &'a Events,
}
