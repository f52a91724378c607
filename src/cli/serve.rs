//! `serve`: the page, on loopback.

use std::io::IsTerminal;

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::exit::{self, Status};
use super::flags::Place;
use super::map::MapFlags;
use super::screen::{BOLD, DIM, Screen};
use super::terminal::Terminal;
use crate::events::Events;
use crate::platform;
use crate::serve::{Server, Site};
use crate::stop::Stop;

#[derive(Args)]
pub struct ServeFlags {
    /// The port on 127.0.0.1, or 0 for any [default: 7347, or any if that is taken]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the address, and open no browser
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    pub map: MapFlags,
}

pub fn run(flags: &ServeFlags, place: &Place, terminal: &Terminal) -> Result<Status> {
    let server = Server::bind(flags.port)?;
    let site = open_site(&flags.map, place, terminal)?;
    let stop = exit::stop_on_interrupt(None, Events::new(drop))?;
    let url = server.url();
    if terminal.wants_json() {
        terminal.print_document(&format!(
            "{}\n",
            json!({ "url": url, "port": server.port, "token": server.token })
        ))?;
    } else {
        let mut screen = Screen::default();
        screen.text("The page is at ").line(BOLD, &url);
        terminal.print(screen.line(
            DIM,
            "Whoever has this address can apply proposals. Ctrl-C ends the server.",
        ))?;
    }
    if !flags.no_open && std::io::stdout().is_terminal() {
        platform::open_in_browser(&url);
    }
    server.run(site, &stop)?;
    Ok(Status::after(&stop))
}

pub fn open_site(flags: &MapFlags, place: &Place, terminal: &Terminal) -> Result<Site> {
    let (settings, events) = (flags.settings()?, terminal.events());
    let (program, store) = flags
        .program
        .open(&flags.inputs, place, &events, &Stop::default())?;
    let run_flags = flags.program.project.as_words(place);
    let site = Site::open(
        program.clone(),
        &store,
        settings,
        run_flags,
        terminal.warnings(),
    )?;
    flags.remember(&program, &store, place)?;
    Ok(site)
}
