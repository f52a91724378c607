//! What this machine can do to keep a runner away from the user's files.

use std::path::{Path, PathBuf};

use super::kernel;

/// Set to `copy`, it turns overlays off.
const VIEW_VARIABLE: &str = "CASEHARDEN_VIEW";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Protection {
    /// A runner sees the project through an overlay, at its real path. Otherwise it gets a copy.
    pub overlay: bool,
    /// The kernel refuses a runner's writes outside its own folders.
    pub writes_restricted: bool,
}

impl Protection {
    /// Tries each mechanism on an empty folder.
    pub fn probe() -> Self {
        match (tempfile::tempdir(), tempfile::tempdir()) {
            (Ok(folder), Ok(layers)) => {
                let protection = Self::probe_on(&[folder.path().to_owned()], layers.path());
                super::make_removable(layers.path());
                protection
            }
            _ => Self {
                overlay: false,
                writes_restricted: kernel::can_restrict_writes(),
            },
        }
    }

    /// Tries each mechanism on the real folders, since not every file system takes an overlay.
    pub fn probe_on(folders: &[PathBuf], layers: &Path) -> Self {
        let wants_copy = std::env::var_os(VIEW_VARIABLE).is_some_and(|view| view == "copy");
        Self {
            overlay: !wants_copy && kernel::can_overlay(folders, layers),
            writes_restricted: kernel::can_restrict_writes(),
        }
    }

    /// What is enforced and what is not, one line each.
    pub fn describe(self) -> Vec<String> {
        let view = if self.overlay {
            "tests see the project through a throwaway overlay"
        } else {
            "tests run in a throwaway copy of their working folder"
        };
        let writes = if self.writes_restricted {
            "Landlock refuses writes outside that and a private temp folder"
        } else {
            "writes to absolute paths are not blocked: this system has no Landlock"
        };
        let environment = "the environment holds only basic variables and the build's own";
        let network = "reading files and using the network are not restricted";
        [view, writes, environment, network]
            .map(String::from)
            .into()
    }
}
