//! The generators and `mutate`: run the pipeline, keep its files, and sum it up.

use std::path::Path;

use anyhow::Result;

use super::api_flags::ApiFlags;
use super::asking_flags::{ConcernFlags, ExtendFlags};
use super::compare::CompareFlags;
use super::exit::Status;
use super::flags::Place;
use super::keeping::{self, Clock};
use super::rerun::EarlierRuns;
use super::run_flags::{GeneratorFlags, MutateFlags, RunFlags};
use super::search_flags::{GenerateFlags, ImproveFlags};
use super::summary::{self, Delivery};
use super::terminal::Terminal;
use super::views::NextCommand;
use super::workplace::Workplace;
use super::{list, map_of_a_run};
use crate::failure::Failure;
use crate::gate::Selector;
use crate::pipeline::{self, Settings};
use crate::report::{Decisions, Ending, Offer, Report, ShardEntry};
use crate::store::{self, Editor};

#[derive(Clone, Copy)]
pub enum Job<'a> {
    Mutate(&'a MutateFlags),
    Improve(&'a ImproveFlags),
    Amplify(&'a GeneratorFlags),
    Generate(&'a GenerateFlags),
    Api(&'a ApiFlags),
    Compare(&'a CompareFlags),
    Extend(&'a ExtendFlags),
    Concern(&'a ConcernFlags),
}

impl<'a> Job<'a> {
    fn generator(self) -> Option<&'a GeneratorFlags> {
        match self {
            Self::Mutate(_) => None,
            Self::Amplify(flags) => Some(flags),
            Self::Improve(flags) => Some(&flags.asking.generator),
            Self::Generate(flags) => Some(&flags.generator),
            Self::Api(flags) => Some(&flags.generator),
            Self::Compare(flags) => Some(&flags.generator),
            Self::Extend(ExtendFlags { asking, .. })
            | Self::Concern(ConcernFlags { asking, .. }) => Some(&asking.generator),
        }
    }

    fn resolve(self, place: &Place) -> Result<(&'static str, &'a RunFlags, Settings)> {
        Ok(match self {
            Self::Mutate(it) => ("mutate", &it.run, it.settings(place)?),
            Self::Compare(it) => ("compare", &it.generator.run, it.settings(place)?),
            Self::Extend(it) => ("extend", &it.asking.generator.run, it.settings(place)?),
            Self::Concern(it) => ("concern", &it.asking.generator.run, it.settings(place)?),
            Self::Api(it) => ("api", &it.generator.run, it.settings(place)?),
            Self::Amplify(it) => ("amplify", &it.run, it.settings(place)?),
            Self::Improve(it) => ("improve", &it.asking.generator.run, it.settings(place)?),
            Self::Generate(it) => ("generate", &it.generator.run, it.settings(place)?),
        })
    }

    fn can_be_split(self, settings: &Settings) -> bool {
        let asks_a_model =
            matches!(self, Self::Extend(_) | Self::Concern(_)) || settings.asking.is_last_resort;
        !asks_a_model && settings.api.is_none() && settings.selector != Selector::Change
    }
}

pub fn run(job: Job, place: &Place, terminal: &Terminal) -> Result<Status> {
    let clock = Clock::start()?;
    let (command, flags, mut settings) = job.resolve(place)?;
    let shard = settings.scope.shard;
    if shard.is_some() && !job.can_be_split(&settings) {
        return Err(Failure::usage(
            "--shard cannot split system tests, a comparison or a model's work",
            "Leave it out, and narrow the run with --module or --class.",
        ));
    }
    let is_generator = job.generator().is_some();
    let workplace = Workplace::open(&settings.project, settings.time, terminal)?;
    let Workplace {
        root,
        store,
        stop,
        events,
    } = &workplace;
    if is_generator {
        settings.decisions = Decisions::read(root)?;
    }
    let out = flags.out.as_deref().filter(|_| !flags.dry_run);
    if let Some(out) = out {
        // A folder that cannot be made should not cost a whole run.
        store::write_files(out, &[])?;
    }

    if let Job::Generate(GenerateFlags {
        top: Some(count), ..
    }) = job
    {
        settings.scope.classes =
            map_of_a_run::top_gaps(*count, &settings.project, store, stop, events)?;
    }
    if matches!(job, Job::Improve(_) | Job::Generate(_) | Job::Api(_)) && shard.is_none() {
        settings.recording = map_of_a_run::recording(store)?;
    }
    let earlier = EarlierRuns::complete_ids(store, &mut settings.scope.mutants)?;

    let mut report = investigate(job, flags, &settings, &workplace)?;
    if matches!(job, Job::Mutate(flags) if flags.list)
        && matches!(report.stop_reason, Ending::DryRun | Ending::Finished)
    {
        list::print_catalog(&report, terminal)?;
        return Ok(Status::after(stop));
    }
    earlier.compare(&mut report);
    let changes = keeping::place_proposals(root, &mut report, events);
    report.settings = settings.recorded();
    clock.seal(&mut report, command);

    // Review commands should go on finding the last run that says something about the project.
    let has_asked = report
        .model_use
        .as_ref()
        .is_some_and(|it| !it.attempts.is_empty());
    let has_ended_unstarted = !report.complete
        && report.tests.ran == 0
        && !has_asked
        && Offer::all(&report).next().is_none();
    let is_kept = !flags.dry_run && !has_ended_unstarted && settings.scope.mutants.is_empty();
    let patch = is_generator.then_some(&changes);
    keeping::save(&mut report, patch, is_kept.then_some(store), out)?;
    map_of_a_run::record(&mut report, store, events);
    let status = Status::after(stop).with_bars(&report.bars);
    let applied = job.generator().is_some_and(|it| it.apply) && status != Status::Interrupted;
    if applied {
        changes.write(&Editor::open(root, events)?)?;
    }

    if terminal.wants_json() {
        terminal.print_json(&report)?;
    } else {
        let delivery = Delivery {
            folder: out
                .map(Path::to_owned)
                .or_else(|| is_kept.then(|| store.latest_dir())),
            applied: applied.then_some(&changes),
            example: place.example.then_some(root),
            next: NextCommand::new(place, root, None),
        };
        terminal.print(&summary::of(&report, is_generator, &delivery))?;
    }
    match report.model_use.and_then(|it| it.halt) {
        Some(halt) if report.stop_reason == Ending::Provider => {
            Err(Failure::usage(halt.cause, halt.next_step))
        }
        _ => Ok(status),
    }
}

fn investigate(
    job: Job,
    flags: &RunFlags,
    settings: &Settings,
    workplace: &Workplace,
) -> Result<Report> {
    let (is_generator, shard) = (job.generator().is_some(), settings.scope.shard);
    let (mut classes, mut root_module) = (String::new(), None);
    let mut report = workplace.investigate(settings, is_generator, |context| {
        if shard.is_some() {
            classes = pipeline::digest_of_classes(context.project)?;
            root_module = context.project.root_module().map(str::to_owned);
        }
        match job {
            Job::Extend(_) => pipeline::extend(context),
            Job::Concern(_) => pipeline::concern(context),
            _ if flags.dry_run => pipeline::dry_run(is_generator, context),
            Job::Mutate(flags) if flags.list => pipeline::list_mutants(context),
            Job::Mutate(_) => pipeline::mutate(context),
            // The shards' patches to main code could not be joined.
            Job::Generate(_) if shard.is_none() => {
                pipeline::generate_and_unblock(context, &workplace.store)
            }
            _ => match &settings.api {
                Some(api) => pipeline::api(context, api),
                None => pipeline::generate(context),
            },
        }
    })?;
    report.shard = shard.map(|it| ShardEntry {
        number: it.number,
        count: it.count,
        classes,
        root_module,
    });
    Ok(report)
}
