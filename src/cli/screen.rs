//! Styled text for a terminal. All of it is built here, where control characters are disarmed.

use std::fmt::{Display, Write as _};
use std::io::{self, Write as _};

use anstyle::{AnsiColor, Style};
use anyhow::Result;

use crate::failure::Failure;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const CAUTION: Style = AnsiColor::Yellow.on_default();
pub const ID: Style = AnsiColor::Cyan.on_default();

#[derive(Default)]
pub struct Screen(String);

impl Screen {
    /// Continues the line. Even a line break in `text` is escaped.
    pub fn put(&mut self, style: Style, text: impl Display) -> &mut Self {
        let _ = write!(self.0, "{style}{}{style:#}", disarm(&text.to_string()));
        self
    }

    pub fn text(&mut self, text: impl Display) -> &mut Self {
        self.put(PLAIN, text)
    }

    pub fn end(&mut self) -> &mut Self {
        self.0.push('\n');
        self
    }

    pub fn line(&mut self, style: Style, text: impl Display) -> &mut Self {
        self.put(style, text).end()
    }

    /// Text that is meant to have several lines, each set in by `margin`.
    pub fn lines(&mut self, style: Style, margin: &str, text: impl Display) -> &mut Self {
        for line in text.to_string().lines() {
            if !line.is_empty() {
                self.text(margin).put(style, line);
            }
            self.end();
        }
        self
    }

    pub fn to_stdout(&self) -> Result<()> {
        write_stdout(&self.0)
    }

    /// If standard error is gone, there is nowhere left to say so.
    pub fn to_stderr(&self) {
        let _ = anstream::stderr().write_all(self.0.as_bytes());
    }
}

pub fn write_stdout(text: &str) -> Result<()> {
    write_all(anstream::stdout().lock(), text)
}

/// A reader that has closed the pipe has seen enough, which is no failure.
pub fn write_all(mut stdout: impl io::Write, text: &str) -> Result<()> {
    let written = stdout.write_all(text.as_bytes());
    match written.and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Failure::usage(
            format!("cannot write to standard output: {error}"),
            "Check where it is redirected to.",
        )),
        _ => Ok(()),
    }
}

/// Writes out, as Java and JSON would, each character that could move the cursor, start an escape
/// sequence or reorder the line.
pub fn disarm(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || (character.is_control() && character != '\t') {
            let _ = write!(safe, "\\u{:04x}", u32::from(character));
        } else {
            safe.push(character);
        }
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_written_out() {
        let mut screen = Screen::default();
        screen.text("\u{1b}[2J\r\n\u{9b}\u{202e}\té");
        assert_eq!(screen.0, "\\u001b[2J\\u000d\\u000a\\u009b\\u202e\té");
    }
}
