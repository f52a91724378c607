//! `completions`: a script that teaches a shell our commands and flags.

use anyhow::Result;
use clap::Args;
use clap_complete::Shell;

use super::arguments::definition;
use super::exit::Status;
use super::terminal::Terminal;

#[derive(Args)]
pub struct CompletionsFlags {
    /// The shell that is to read it
    #[arg(value_name = "SHELL")]
    shell: Shell,
}

pub fn run(flags: &CompletionsFlags, terminal: &Terminal) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(flags.shell, &mut definition(), "caseharden", &mut script);
    terminal.print_document(&String::from_utf8(script)?)?;
    Ok(Status::Done)
}
