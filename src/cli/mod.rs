//! One file per command, the configuration, and terminal output.

mod amplify_flags;
mod api_flags;
mod api_views;
mod apply;
mod arguments;
mod asking_flags;
mod blocked_views;
mod check;
mod check_summary;
mod compare;
mod compare_summary;
mod completions;
mod configuration;
mod confinement_views;
mod coverage;
mod coverage_views;
mod doctor;
mod dspot;
mod empty_result;
mod exit;
mod flags;
mod keeping;
mod list;
mod lsp;
mod map;
mod map_of_a_run;
mod mcp;
mod merge_shards;
mod model_flags;
mod model_views;
mod mutate_summary;
mod program;
mod progress;
#[cfg(test)]
mod reference;
mod reject;
mod report;
mod rerun;
mod review;
mod run;
mod run_flags;
mod screen;
mod search_flags;
mod serve;
mod shard_flag;
mod show;
mod state;
mod stats;
mod stats_summary;
mod stepping;
mod suite_flags;
mod summary;
mod suspect_views;
mod terminal;
mod user_configuration;
mod views;
mod workplace;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;

use arguments::{Arguments, Command};
use exit::Status;
use run::Job;
use terminal::Terminal;
use user_configuration::UserConfiguration;

pub fn main() -> ExitCode {
    exit::guard(|| execute(std::env::args_os().collect()))
}

fn execute(words: Vec<OsString>) -> Result<Status> {
    let arguments = Arguments::with_configuration(words)?;
    UserConfiguration::withhold_its_key();
    let terminal = Terminal::new(&arguments.output);
    let place = &arguments.place;
    match &arguments.command {
        Command::Improve(flags) => run::run(Job::Improve(flags), place, &terminal),
        Command::Generate(flags) => run::run(Job::Generate(flags), place, &terminal),
        Command::Api(flags) => run::run(Job::Api(flags), place, &terminal),
        Command::Amplify(flags) => run::run(Job::Amplify(flags), place, &terminal),
        Command::Compare(flags) => run::run(Job::Compare(flags), place, &terminal),
        Command::Extend(flags) => run::run(Job::Extend(flags), place, &terminal),
        Command::Concern(flags) => run::run(Job::Concern(flags), place, &terminal),
        Command::Mutate(flags) => run::run(Job::Mutate(flags), place, &terminal),
        Command::Check(flags) => check::run(flags, place, &terminal),
        Command::Apply(flags) => apply::run(flags, place, &terminal),
        Command::List(flags) => list::run(flags, place, &terminal),
        Command::Show(flags) => show::run(flags, place, &terminal),
        Command::Reject(flags) => reject::run(flags, place, &terminal),
        Command::Report(flags) => report::run(flags, place, &terminal),
        Command::Stats(flags) => stats::run(flags, place, &terminal),
        Command::Mcp(flags) => mcp::run(flags, place, &terminal),
        Command::Lsp(flags) => lsp::run(flags, place, &terminal),
        Command::MergeShards(flags) => merge_shards::run(flags, place, &terminal),
        Command::Dspot(flags) => dspot::run(flags, place, &terminal),
        Command::Completions(flags) => completions::run(flags, &terminal),
        Command::Coverage(flags) => coverage::run(flags, place, &terminal),
        Command::Map(flags) => map::run(flags, place, &terminal),
        Command::Serve(flags) => serve::run(flags, place, &terminal),
        Command::Doctor(flags) => {
            let stop = exit::stop_on_interrupt(None, terminal.events())?;
            doctor::run(flags, place, &stop, &terminal)?;
            Ok(Status::after(&stop))
        }
    }
}
