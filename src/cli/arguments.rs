//! The commands, their help, and the parsing of a whole command line.

use std::ffi::OsString;
use std::fmt::Write;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use super::api_flags::ApiFlags;
use super::apply::ApplyFlags;
use super::asking_flags::{ConcernFlags, ExtendFlags};
use super::check::CheckFlags;
use super::compare::CompareFlags;
use super::completions::CompletionsFlags;
use super::configuration;
use super::coverage::CoverageFlags;
use super::doctor::DoctorFlags;
use super::dspot::DspotFlags;
use super::flags::{OutputFlags, Place};
use super::list::ListFlags;
use super::lsp::LspFlags;
use super::map::QueryFlags;
use super::mcp::McpFlags;
use super::merge_shards::MergeFlags;
use super::reject::RejectFlags;
use super::report::ReportFlags;
use super::run_flags::{GeneratorFlags, MutateFlags};
use super::search_flags::{GenerateFlags, ImproveFlags};
use super::serve::ServeFlags;
use super::show::ShowFlags;
use super::stats::StatsFlags;

/// The headings of `--help`. clap itself would list all commands under one.
pub const GROUPS: [(&str, &[&str]); 5] = [
    (
        "Every day",
        &["improve", "mutate", "check", "apply", "serve", "doctor"],
    ),
    (
        "One generator",
        &["amplify", "generate", "api", "extend", "concern", "compare"],
    ),
    ("Review", &["list", "show", "reject", "report", "stats"]),
    ("Coverage", &["coverage", "map"]),
    (
        "Tools",
        &["merge-shards", "mcp", "lsp", "dspot", "completions"],
    ),
];

/// `api` takes these as every generator does, but has no use for them.
const UNUSED_BY_API: [&str; 9] = [
    "amplifier",
    "iterations",
    "distributor",
    "max_sketches",
    "keep_assertions",
    "delta",
    "assert_paths",
    "placement",
    "runner",
];

#[derive(Parser)]
#[command(name = "caseharden", version, about, propagate_version = true)]
#[command(args_override_self = true, max_term_width = 100)]
#[command(after_help = "To see it work: caseharden improve --example")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub place: Place,
    #[command(flatten)]
    pub output: OutputFlags,
}

#[derive(Subcommand)]
pub enum Command {
    /// Find the faults that the suite misses, and propose tests that catch them
    Improve(Box<ImproveFlags>),
    /// Score the suite, and list the faults that it misses
    Mutate(MutateFlags),
    /// Judge the tests that a change adds or edits, and name the kills that it loses
    Check(CheckFlags),
    /// Write proposals into the test sources
    Apply(ApplyFlags),
    /// Open the page: gaps, call graph, sources, coverage and review
    Serve(ServeFlags),
    /// Show what was found out about the project, and what stands in the way of a run
    Doctor(DoctorFlags),
    /// Propose tests made from the suite's own, with new inputs and assertions
    Amplify(GeneratorFlags),
    /// Propose tests found by a search from nothing, also for classes that have none
    Generate(GenerateFlags),
    /// Propose system tests for a REST service, from its OpenAPI description
    Api(ApiFlags),
    /// Have a language model extend test classes, and keep the tests that catch a new fault
    Extend(ExtendFlags),
    /// Have a language model write faults about a concern, and propose tests that catch them
    Concern(ConcernFlags),
    /// Propose tests that tell this version apart from a commit or a second folder
    Compare(CompareFlags),
    /// List a run's proposals, suspects, mutants or methods
    List(ListFlags),
    /// Show one proposal with its proof, one suspect or one mutant
    Show(ShowFlags),
    /// Turn proposals down, so that nobody on the team is offered them again
    Reject(RejectFlags),
    /// Write a run for a pull request, a CI server or another tool, or as a page
    Report(ReportFlags),
    /// Sum up runs: the funnel, the cost of a kept test, and acceptance by team
    Stats(StatsFlags),
    /// Collect JaCoCo's coverage by origin, and show what each kind of testing adds
    Coverage(CoverageFlags),
    /// Build the call graph, and print the worst gaps or the calls around a method
    Map(QueryFlags),
    /// Let a coding assistant page through gaps and have its tests judged, over MCP
    Mcp(McpFlags),
    /// Show missed faults in an editor, and make and add tests from there, over LSP
    Lsp(LspFlags),
    /// Join the folders of a run's shards into one run
    MergeShards(MergeFlags),
    /// Take DSpot's options, and write DSpot's output folder
    Dspot(Box<DspotFlags>),
    /// Print a script that completes commands and flags in a shell
    Completions(CompletionsFlags),
}

impl Arguments {
    /// The command line says where the configuration is. Its keys then join the command line as
    /// flags, so that one definition checks both.
    pub fn with_configuration(mut words: Vec<OsString>) -> Result<Self> {
        let given = definition().try_get_matches_from(&words)?;
        let mut arguments = Self::from_arg_matches(&given)?;
        if let (Some(file), Some((command, given))) =
            (arguments.configuration()?, given.subcommand())
        {
            let (command, given) = match given.subcommand() {
                Some((inner, given)) => (format!("{command} {inner}"), given),
                None => (command.to_owned(), given),
            };
            let flags = configuration::flags_from(&file, &command, given)?;
            let end_of_flags = words.iter().position(|word| word == "--");
            let at = end_of_flags.unwrap_or(words.len());
            words.splice(at..at, flags);
            arguments = Self::from_arg_matches(&definition().try_get_matches_from(&words)?)?;
        }
        Ok(arguments)
    }

    fn configuration(&self) -> Result<Option<std::path::PathBuf>> {
        self.place.prepare_example()?;
        // An editor's runs read it themselves, and DSpot's defaults are its own.
        if matches!(
            self.command,
            Command::Lsp(_) | Command::Dspot(_) | Command::Completions(_)
        ) {
            return Ok(None);
        }
        if self.place.config.is_some() {
            return Ok(self.place.config.clone());
        }
        let settings = match &self.command {
            Command::Amplify(flags) => flags.run.suite.project.settings(&self.place),
            Command::Api(flags) => flags.generator.run.suite.project.settings(&self.place),
            Command::Generate(flags) => flags.generator.run.suite.project.settings(&self.place),
            Command::Compare(flags) => flags.generator.run.suite.project.settings(&self.place),
            Command::Improve(flags) => flags
                .asking
                .generator
                .run
                .suite
                .project
                .settings(&self.place),
            Command::Extend(ExtendFlags { asking, .. })
            | Command::Concern(ConcernFlags { asking, .. }) => {
                asking.generator.run.suite.project.settings(&self.place)
            }
            Command::Mutate(flags) => flags.run.suite.project.settings(&self.place),
            Command::Check(flags) => flags.suite.project.settings(&self.place),
            Command::Doctor(flags) => flags.suite.project.settings(&self.place),
            Command::Mcp(flags) => flags.suite.project.settings(&self.place),
            Command::MergeShards(flags) => flags.suite.project.settings(&self.place),
            Command::Coverage(flags) => flags.project_settings(&self.place),
            Command::Map(QueryFlags { map, .. })
            | Command::Serve(ServeFlags { map, .. })
            | Command::Report(ReportFlags { map, .. }) => map.program.project.settings(&self.place),
            _ => self.place.settings(),
        };
        // A missing project is for the command to report.
        let root = crate::project::find_root(&settings).ok();
        let file = root.map(|root| root.join(configuration::FILE_NAME));
        Ok(file.filter(|file| file.exists()))
    }
}

pub fn definition() -> clap::Command {
    let definition = Arguments::command().mut_subcommand("api", |api| {
        api.mut_args(|it| match UNUSED_BY_API.contains(&it.get_id().as_str()) {
            true => it.hide(true),
            false => it,
        })
    });
    let unsplit = ["api", "extend", "concern", "compare"].into_iter();
    let definition = unsplit.fold(definition, |definition, name| {
        definition.mut_subcommand(name, |command| {
            command.mut_args(|it| match it.get_id() == "shard" {
                true => it.hide(true),
                false => it,
            })
        })
    });
    let heading = *definition.get_styles().get_header();
    let literal = *definition.get_styles().get_literal();
    let mut template = String::from("{about}\n\n{usage-heading} {usage}\n");
    for (group, names) in GROUPS {
        let _ = writeln!(template, "\n{heading}{group}:{heading:#}");
        for command in names.iter().filter_map(|it| definition.find_subcommand(it)) {
            let (name, about) = (command.get_name(), command.get_about().unwrap_or_default());
            let _ = writeln!(template, "  {literal}{name:14}{literal:#}{about}");
        }
    }
    let _ = write!(
        template,
        "\n{heading}Options:{heading:#}\n{{options}}{{after-help}}"
    );
    definition.help_template(template)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_definition_is_consistent_and_every_command_has_a_group() {
        definition().debug_assert();
        for command in definition().get_subcommands() {
            let name = command.get_name();
            assert!(GROUPS.iter().any(|(_, it)| it.contains(&name)), "{name}");
        }
    }
}
