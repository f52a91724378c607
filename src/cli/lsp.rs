//! `lsp`: the server for editors. Standard output is the protocol's alone.

use anyhow::Result;
use clap::Args;

use super::exit::Status;
use super::flags::{Place, ProjectFlags};
use super::terminal::Terminal;
use crate::serve::serve_lsp;

#[derive(Args)]
pub struct LspFlags {
    /// Some editors add this. There is no other transport
    #[arg(long, hide = true)]
    stdio: bool,
    #[command(flatten)]
    project: ProjectFlags,
}

pub fn run(flags: &LspFlags, place: &Place, terminal: &Terminal) -> Result<Status> {
    let project = &flags.project;
    serve_lsp(
        &project.settings(place),
        project.as_words(place),
        &terminal.warnings(),
    )?;
    Ok(Status::Done)
}
