//! What the kernel can do to keep a runner away from the user's files and servers.

use std::path::{Path, PathBuf};

use super::kernel;

/// Set to `copy`, it turns overlays off.
const VIEW_VARIABLE: &str = "CASEHARDEN_VIEW";
/// Set to `off`, it leaves runners to the guard alone.
const KERNEL_VARIABLE: &str = "CASEHARDEN_KERNEL";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Protection {
    /// A runner sees the project through an overlay, at its real path. Otherwise it gets a copy.
    pub overlay: bool,
    /// The kernel refuses a runner's writes outside its own folders.
    pub writes_restricted: bool,
    /// A runner has a network of its own, which leads nowhere else.
    pub network_isolated: bool,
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
            _ => Self::default(),
        }
    }

    /// Tries each mechanism on the real folders, since not every file system takes an overlay.
    pub fn probe_on(folders: &[PathBuf], layers: &Path) -> Self {
        let is_set = |name, value| std::env::var_os(name).is_some_and(|it| it == value);
        if is_set(KERNEL_VARIABLE, "off") {
            return Self::default();
        }
        let overlay = !is_set(VIEW_VARIABLE, "copy") && kernel::can_overlay(folders, layers);
        Self {
            overlay,
            writes_restricted: kernel::can_restrict_writes(),
            // The overlay has shown that the project's files can be used from a user namespace.
            network_isolated: overlay && kernel::can_isolate_network(),
        }
    }
}
