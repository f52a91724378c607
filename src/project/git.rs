//! Starting git.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::platform;

pub fn git_in(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command
        .current_dir(folder)
        // A hook is given these, perhaps relative to a folder that we are not in.
        .env_remove("GIT_DIR")
        .env_remove("GIT_WORK_TREE")
        .env_remove("GIT_INDEX_FILE")
        .stdin(Stdio::null());
    platform::withhold_keys(&mut command);
    command
}
