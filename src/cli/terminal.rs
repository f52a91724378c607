//! Where output goes: results to standard output, progress and warnings to standard error.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use super::flags::{Color, OutputFlags};
use super::progress::{Progress, Verbosity};
use super::screen::{self, Screen};
use crate::events::{Event, Events};
use crate::serve::EVENTS_VARIABLE;

pub struct Terminal {
    wants_json: bool,
    progress: Arc<Progress>,
}

impl Terminal {
    pub fn new(flags: &OutputFlags) -> Self {
        let choice = match flags.color {
            Color::Auto => anstream::ColorChoice::Auto,
            Color::Always => anstream::ColorChoice::Always,
            Color::Never => anstream::ColorChoice::Never,
        };
        choice.write_global();
        let verbosity = match (flags.quiet, flags.verbose) {
            (true, _) => Verbosity::Quiet,
            (_, true) => Verbosity::Verbose,
            _ => Verbosity::Normal,
        };
        Self {
            wants_json: flags.json,
            progress: Arc::new(Progress::new(verbosity)),
        }
    }

    pub fn events(&self) -> Events {
        if std::env::var_os(EVENTS_VARIABLE).is_some() {
            return Events::new(|event| {
                let line = serde_json::to_string(&event).unwrap_or_default() + "\n";
                // If the server is gone, there is nobody left to tell.
                let _ = io::stderr().write_all(line.as_bytes());
            });
        }
        let progress = Arc::clone(&self.progress);
        Events::new(move |event| progress.show(event))
    }

    /// For work that goes on with no end, where a bar would only stand still.
    pub fn warnings(&self) -> Events {
        let events = self.events();
        Events::new(move |event| {
            if let Event::Warning(_) | Event::Detail(_) = event {
                events.emit(event);
            }
        })
    }

    pub fn wants_json(&self) -> bool {
        self.wants_json
    }

    pub fn print(&self, screen: &Screen) -> Result<()> {
        self.progress.clear();
        screen.to_stdout()
    }

    /// A file's content, unchanged unless a terminal is to show it.
    pub fn print_document(&self, text: &str) -> Result<()> {
        self.progress.clear();
        match io::stdout().is_terminal() {
            true => self.print(Screen::default().lines(screen::PLAIN, "", text)),
            false => screen::write_all(io::stdout().lock(), text),
        }
    }

    pub fn print_json(&self, value: &impl Serialize) -> Result<()> {
        self.progress.clear();
        let json = serde_json::to_string_pretty(value)?;
        let lines = json.lines().map(|line| screen::disarm(line) + "\n");
        screen::write_stdout(&lines.collect::<String>())
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.progress.clear();
    }
}
