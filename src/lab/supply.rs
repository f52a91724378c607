//! New JVMs for the runners, with a spare started so that none has to wait for one.

use std::sync::Mutex;

use anyhow::Result;

use super::lock;
use crate::jvm::{Confined, Launch};

pub struct Supply {
    // Declared first, since its folders lie inside those of the launch.
    spare: Mutex<Option<Confined>>,
    launch: Launch,
}

impl Supply {
    pub fn new(launch: Launch) -> Self {
        Self {
            spare: Mutex::default(),
            launch,
        }
    }

    pub fn launch(&self) -> &Launch {
        &self.launch
    }

    /// A JVM that has run nothing yet.
    pub fn take(&self) -> Result<Confined> {
        let spare = lock(&self.spare).take();
        spare.map_or_else(|| self.launch.start(), Ok)
    }

    pub fn restock(&self) -> Result<()> {
        let mut spare = lock(&self.spare);
        if spare.is_none() {
            *spare = Some(self.launch.start()?);
        }
        Ok(())
    }
}
