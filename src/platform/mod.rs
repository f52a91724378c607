//! Everything that depends on the operating system, behind one interface.

mod browser;
mod keys;
#[cfg(target_os = "linux")]
mod linux;
mod protection;
mod scripts;
#[cfg(not(target_os = "linux"))]
mod unconfined;
#[cfg(unix)]
mod unix;
#[cfg(unix)]
mod warden;
#[cfg(windows)]
mod windows;

#[cfg(target_os = "linux")]
use linux as kernel;
#[cfg(not(target_os = "linux"))]
use unconfined as kernel;
#[cfg(unix)]
use unix as system;
#[cfg(unix)]
use warden as descendants;
#[cfg(windows)]
use windows as descendants;
#[cfg(windows)]
use windows as system;

pub use browser::open_in_browser;
pub use descendants::{
    any_process_has, ask_to_end, end_descendants, serve_if_warden, watch_descendants,
};
pub use kernel::{free_memory, isolate_network, mount_overlays, restrict_writes};
pub use keys::{USUAL_KEY_VARIABLES, mark_as_key, withhold_keys};
pub use protection::Protection;
pub use scripts::{batch_name, script_command, script_name};
pub use system::{
    copy_owner, has_ended, has_other_names, interrupt, kill_process_tree, link, locale_is_ascii,
    make_removable, open_channel, peak_memory_bytes, start_own_process_tree, was_killed,
};

use std::io::{PipeReader, PipeWriter};

/// Our ends of the pipes to a child process.
pub struct Channel {
    pub requests: PipeWriter,
    pub replies: PipeReader,
    /// The paths by which the child opens its ends: requests, then replies. Without them it uses
    /// its standard input and output.
    pub child_paths: Option<(String, String)>,
}
