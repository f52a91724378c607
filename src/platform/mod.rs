//! Everything that depends on the operating system, behind one interface.

#[cfg(not(unix))]
mod portable;
#[cfg(unix)]
mod unix;

#[cfg(not(unix))]
use portable as system;
#[cfg(unix)]
use unix as system;

pub use system::{kill_process_tree, open_channel, start_own_process_tree};

use std::io::{PipeReader, PipeWriter};

/// Our ends of the pipes to a child process.
pub struct Channel {
    pub requests: PipeWriter,
    pub replies: PipeReader,
    /// The paths by which the child opens its ends: requests, then replies. Without them it uses
    /// its standard input and output.
    pub child_paths: Option<(String, String)>,
}
