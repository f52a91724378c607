//! The user's web browser.

use std::process::{Command, Stdio};
use std::thread;

/// Where there is none, the user has the address anyway.
pub fn open_in_browser(url: &str) {
    let (program, arguments) = match std::env::consts::OS {
        "macos" => ("open", &[][..]),
        "windows" => ("rundll32", &["url.dll,FileProtocolHandler"][..]),
        // Without a display it would start a browser in the terminal.
        _ if ["DISPLAY", "WAYLAND_DISPLAY"]
            .iter()
            .all(|it| std::env::var_os(it).is_none()) =>
        {
            return;
        }
        _ => ("xdg-open", &[][..]),
    };
    let mut opener = Command::new(program);
    opener.args(arguments).arg(url);
    opener
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    // Ctrl-C is meant for the server, and not for the browser.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut opener, 0);
    thread::spawn(move || opener.status());
}
