//! `coverage add`: files, and the data of running agents.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::Args;

use super::program_if_known;
use super::receipt::Receipt;
use crate::cli::flags::Place;
use crate::cli::program::ProgramFlags;
use crate::cli::run_flags::duration;
use crate::cli::terminal::Terminal;
use crate::coverage::{self, Checked};
use crate::failure::Failure;
use crate::stop::Stop;
use crate::store::Store;

const AGENT_SCHEME: &str = "tcp://";
const LONGEST_TIMEOUT: Duration = Duration::from_secs(24 * 3600);

#[derive(Args)]
pub struct AddFlags {
    /// An exec file, an XML report, or tcp://HOST:PORT for a running agent
    #[arg(value_name = "FILE", required_unless_present = "agent")]
    files: Vec<PathBuf>,
    /// The kind of testing that the data comes from, such as manual, unit or system
    #[arg(long, value_name = "NAME")]
    origin: String,
    /// A running agent, started with output=tcpserver
    #[arg(long, value_name = "HOST:PORT")]
    agent: Option<String>,
    /// Have the agent start afresh once it has answered
    #[arg(long)]
    reset: bool,
    /// How long the agent may take
    #[arg(long, value_name = "TIME", value_parser = duration, default_value = "30s")]
    timeout: Duration,
    #[command(flatten)]
    pub program: ProgramFlags,
}

pub fn run(flags: &AddFlags, place: &Place, terminal: &Terminal) -> Result<()> {
    coverage::require_origin_name(&flags.origin)?;
    let named = flags.agent.as_deref();
    let mut agents = Vec::from_iter(named.map(|it| it.trim_start_matches(AGENT_SCHEME)));
    let mut uploads = Vec::new();
    for file in &flags.files {
        match file.to_str().and_then(|it| it.strip_prefix(AGENT_SCHEME)) {
            Some(address) => agents.push(address.trim_end_matches('/')),
            None => uploads.push(Checked::of_file(file)?),
        }
    }
    if flags.reset && agents.len() != 1 {
        return Err(Failure::usage(
            "--reset is for one running agent",
            "Name it as tcp://HOST:PORT, and add each further agent by itself.",
        ));
    }
    let (settings, events) = (flags.program.settings(&[], place), terminal.events());
    let store = Store::open(&settings.root()?)?;
    coverage::require_room_for(&store, &flags.origin)?;
    let program = program_if_known(&settings, &store, &Stop::default(), &events)?;
    // An agent that is reset has its data no more, so all else that could fail comes first.
    for address in agents {
        let patience = flags.timeout.min(LONGEST_TIMEOUT);
        uploads.push(coverage::dump(address, flags.reset, patience)?);
    }
    let added = coverage::add_uploads(&store, &flags.origin, &uploads)?;
    let receipt = Receipt::of(&flags.origin, &uploads, &added, program, &store, &events)?;
    receipt.print(place, &settings, terminal)
}
