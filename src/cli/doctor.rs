//! `doctor`: what was found out about the project.

use anyhow::Result;

use super::terminal::Terminal;
use crate::project::{self, ProjectSettings};
use crate::stop::Stop;
use crate::store::Store;

pub fn run(settings: &ProjectSettings, stop: &Stop, terminal: &Terminal) -> Result<()> {
    let root = project::find_root(settings)?;
    let store = Store::open(&root)?;
    let project = project::load(settings, &root, store.dir(), stop, &terminal.events())?;
    terminal.print_json(&project)
}
