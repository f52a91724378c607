//! Start scripts, as each system has them.

use std::path::Path;
use std::process::Command;

/// The file name of a start script such as `mvn`.
pub fn script_name(stem: &str) -> String {
    let suffix = if cfg!(windows) { ".cmd" } else { "" };
    format!("{stem}{suffix}")
}

/// The same for one that is a batch file on Windows, such as `gradlew`.
pub fn batch_name(stem: &str) -> String {
    let suffix = if cfg!(windows) { ".bat" } else { "" };
    format!("{stem}{suffix}")
}

/// Also runs a script that has lost its permission to execute, as in a project from a zip file.
pub fn script_command(script: &Path) -> Command {
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        if script
            .metadata()
            .is_ok_and(|it| it.permissions().mode() & 0o111 == 0)
        {
            let mut shell = Command::new("/bin/sh");
            shell.arg(script);
            return shell;
        }
    }
    Command::new(script)
}
