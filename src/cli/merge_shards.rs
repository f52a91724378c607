//! `merge-shards`: one run from the folders of its shards.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::exit::Status;
use super::flags::Place;
use super::keeping::{self, Clock};
use super::map_of_a_run;
use super::run_flags::{Limit, limit, percentage};
use super::suite_flags::SuiteFlags;
use super::summary::{self, Delivery};
use super::terminal::Terminal;
use super::views::NextCommand;
use super::workplace::Workplace;
use crate::failure::Failure;
use crate::gate::Selector;
use crate::mutants::OperatorSet;
use crate::patterns::Patterns;
use crate::pipeline::{self, Generators, Scope, Settings};
use crate::project;
use crate::report::{Changes, Decisions, Merged, Report, ShardEntry, merge_shards};
use crate::store::{self, Editor};

#[derive(Args)]
#[command(mut_args = |it| match OF_THE_SHARDS.contains(&it.get_id().as_str()) { true => it.hide(true), false => it })]
pub struct MergeFlags {
    /// The folder that each shard's --out wrote
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// Exit with 1 if the score is below this percentage [default: as the shards were told]
    #[arg(long, value_name = "0..100", value_parser = percentage, help_heading = "Judging")]
    min_score: Option<f64>,
    /// Exit with 1 if more mutants than this survive or are uncovered [default: as the shards were told]
    #[arg(long, value_name = "N", help_heading = "Judging")]
    max_survivors: Option<usize>,
    /// How many proposals to deliver, best first [default: as the shards were told]
    #[arg(long, value_name = "N|all", value_parser = limit, help_heading = "Budget")]
    max_proposals: Option<Limit>,
    /// Write the proposals into the test sources
    #[arg(long, help_heading = "Writing")]
    apply: bool,
    /// Skip the closing run of the project's own build
    #[arg(long, help_heading = "Writing")]
    no_build_check: bool,
    /// Also write the run's files to this folder
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    out: Option<PathBuf>,
    #[command(flatten)]
    pub suite: SuiteFlags,
}

/// The shards' reports say which tests make up the suite.
const OF_THE_SHARDS: [&str; 4] = ["module", "baseline_test", "exclude_test", "exclude_tag"];

pub fn run(flags: &MergeFlags, place: &Place, terminal: &Terminal) -> Result<Status> {
    let clock = Clock::start()?;
    let Merged { mut report, first } = merge_shards(&flags.folders)?;
    let (command, out) = (report.run.command.clone(), flags.out.as_deref());
    let is_generator = command != "mutate";
    let recorded = &mut report.settings;
    if is_generator {
        recorded.max_proposals = flags
            .max_proposals
            .map_or(recorded.max_proposals, |it| it.0);
        recorded.build_check = !flags.no_build_check;
    } else {
        recorded.min_score = flags.min_score.or(recorded.min_score);
        recorded.max_survivors = flags.max_survivors.or(recorded.max_survivors);
    }
    let real = |folder: &Path| dunce::canonicalize(folder).ok();
    if let Some(shard) = flags
        .folders
        .iter()
        .find(|it| real(it) == out.and_then(real))
    {
        return Err(Failure::usage(
            format!("--out would replace the shard in {}", shard.display()),
            "Name a folder of its own.",
        ));
    }
    out.iter().try_for_each(|it| store::write_files(it, &[]))?;

    let project = flags.suite.project.settings(place);
    // Verdicts can be joined anywhere.
    let needs_none = report.proposals.is_empty()
        && place.project.is_none()
        && project::find_root(&project).is_err();
    let workplace = (!needs_none)
        .then(|| Workplace::open(&project, None, terminal))
        .transpose()?;
    let mut changes = Changes::default();
    if let Some(workplace) = workplace.as_ref().filter(|_| !report.proposals.is_empty()) {
        report = sifted(report, &first, flags.suite.settings(place)?, workplace)?;
        changes = keeping::place_proposals(&workplace.root, &mut report, &workplace.events);
    }
    clock.seal(&mut report, &command);
    let store = workplace.as_ref().map(|it| &it.store);
    keeping::save(&mut report, is_generator.then_some(&changes), store, out)?;

    let status = workplace
        .as_ref()
        .map_or(Status::Done, |it| Status::after(&it.stop));
    let applied = flags.apply && status != Status::Interrupted;
    if let Some(Workplace {
        root,
        store,
        events,
        ..
    }) = &workplace
    {
        map_of_a_run::record(&mut report, store, events);
        if applied {
            changes.write(&Editor::open(root, events)?)?;
        }
    }
    if terminal.wants_json() {
        terminal.print_json(&report)?;
    } else {
        let root = workplace.as_ref().map_or(Path::new(""), |it| &it.root);
        let folder = out.filter(|_| store.is_none()).map(Path::to_string_lossy);
        let delivery = Delivery {
            folder: out.map(Path::to_owned).or(store.map(|it| it.latest_dir())),
            applied: applied.then_some(&changes),
            example: None,
            next: NextCommand::new(place, root, folder.as_deref()),
        };
        terminal.print(&summary::of(&report, is_generator, &delivery))?;
    }
    Ok(status.with_bars(&report.bars))
}

fn sifted(
    mut report: Report,
    first: &ShardEntry,
    own: Settings,
    workplace: &Workplace,
) -> Result<Report> {
    // A folder may come from anywhere, so no proposal is read that could not be applied.
    keeping::place_proposals(&workplace.root, &mut report, &workplace.events);
    // Its name here is known only once the project is loaded.
    report.rename_module(first.root_module.as_deref(), Some("."));
    let mut settings = as_the_shards_had(&report, own)?;
    settings.decisions = Decisions::read(&workplace.root)?;
    if report.run.command != "amplify" {
        settings.recording = map_of_a_run::recording(&workplace.store)?;
    }
    let merge_base = report.merge_base.clone();
    let sifted = workplace.investigate(&settings, true, |context| {
        if pipeline::digest_of_classes(context.project)? != first.classes {
            return Err(Failure::usage(
                "the shards ran on other classes than this project has",
                "Merge in a checkout of the same commit, with the same JDK and --build-arg.",
            ));
        }
        report.rename_module(Some("."), context.project.root_module());
        pipeline::sift_proposals(context, report)
    })?;
    Ok(Report {
        merge_base,
        ..sifted
    })
}

/// What may start a program or widen the confinement comes from `own`, and never from a report.
fn as_the_shards_had(report: &Report, own: Settings) -> Result<Settings> {
    let recorded = &report.settings;
    let killed = report.proposals.iter().flat_map(|it| report.proof(it));
    let modules = killed
        .map(|it| &it.module)
        .chain(report.proposals.iter().map(|it| &it.module));
    let modules = Vec::from_iter(BTreeSet::from_iter(modules).into_iter().cloned());
    let is_one_of_many = report
        .mutants
        .items
        .iter()
        .any(|it| !modules.contains(&it.module));
    Ok(Settings {
        scope: Scope {
            modules: if is_one_of_many {
                modules
            } else {
                recorded.module.clone()
            },
            // One that names a class of another module would now match nothing.
            classes: Patterns::parse(
                "--class",
                if is_one_of_many { &[] } else { &recorded.class },
            )?,
            baseline_tests: Patterns::parse("--baseline-test", &recorded.baseline_test)?,
            excluded_classes: Patterns::parse("--exclude-class", &recorded.exclude_class)?,
            excluded_tests: Patterns::parse("--exclude-test", &recorded.exclude_test)?,
            excluded_tags: recorded.exclude_tag.clone(),
            ..Scope::default()
        },
        operators: OperatorSet::parse(&recorded.operators)?,
        selector: Selector::from_str(&recorded.selector, false).unwrap_or_default(),
        generators: match &*report.run.command {
            "generate" => Generators::Generate,
            _ => Generators::Amplify,
        },
        max_proposals: recorded.max_proposals,
        assert_paths: recorded.assert_paths,
        build_check: recorded.build_check,
        ..own
    })
}
