//! `mcp`: the gaps and the gate for a coding assistant. Standard output is the protocol's alone.

use anyhow::Result;
use clap::Args;

use super::exit::{self, Status};
use super::flags::Place;
use super::suite_flags::SuiteFlags;
use super::terminal::Terminal;
use super::workplace::require_a_path_for_java;
use crate::events::Events;
use crate::mutants::{OperatorSet, SilenceRule};
use crate::patterns::Patterns;
use crate::pipeline::desk::Desk;
use crate::project;
use crate::serve::serve_mcp;

#[derive(Args)]
pub struct McpFlags {
    /// Look for gaps only in this Class or Class#method
    #[arg(long, value_name = "GLOB", help_heading = "Scope")]
    class: Vec<String>,
    /// Do not look for gaps in this Class or Class#method
    #[arg(long, value_name = "GLOB", help_heading = "Scope")]
    exclude_class: Vec<String>,
    /// Operators and groups, such as STRONGER, DESCARTES or -MATH [default: default-1]
    #[arg(long, value_name = "LIST", help_heading = "Judging")]
    #[arg(allow_hyphen_values = true)]
    operators: Vec<String>,
    /// Leave mutants out of the gaps: "ID REASON" or "FILE:LINE [OPERATOR] REASON"
    #[arg(long, value_name = "RULE", help_heading = "Judging")]
    silence: Vec<String>,
    #[command(flatten)]
    pub suite: SuiteFlags,
}

pub fn run(flags: &McpFlags, place: &Place, terminal: &Terminal) -> Result<Status> {
    let mut settings = flags.suite.settings(place)?;
    settings.scope.classes = Patterns::parse("--class", &flags.class)?;
    settings.scope.excluded_classes = Patterns::parse("--exclude-class", &flags.exclude_class)?;
    settings.operators = OperatorSet::parse(&flags.operators)?;
    let rules = flags.silence.iter().map(|text| SilenceRule::parse(text));
    settings.silence = rules.collect::<Result<_>>()?;
    let root = project::find_root(&settings.project)?;
    require_a_path_for_java(&root)?;
    let stop = exit::stop_on_interrupt(None, Events::new(drop))?;
    serve_mcp(Desk::open(settings, &root, terminal.warnings())?, &stop)?;
    Ok(Status::after(&stop))
}
