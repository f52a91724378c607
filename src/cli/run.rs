//! The generators and `mutate`: run the pipeline, keep its files, and sum it up.

use std::path::Path;
use std::time::{Instant, SystemTime};

use anyhow::Result;

use super::api_flags::ApiFlags;
use super::asking_flags::{ConcernFlags, ExtendFlags};
use super::compare::CompareFlags;
use super::exit::{self, Status};
use super::flags::Place;
use super::rerun::EarlierRuns;
use super::run_flags::{GeneratorFlags, MutateFlags, RunFlags};
use super::search_flags::{GenerateFlags, ImproveFlags};
use super::summary::{self, Delivery};
use super::terminal::Terminal;
use super::views::NextCommand;
use super::{list, map_of_a_run};
use crate::events::Events;
use crate::failure::Failure;
use crate::pipeline::{self, Change, Context, OtherVersion, PitBaseline, Settings};
use crate::report::{
    Changes, Decisions, Dropped, Ending, Offer, PATCH_FILE, PIT_XML_FILE, REACH_FILE,
    REFACTORING_FILE, REPORT_FILE, Report, Run, SCHEMA_VERSION, TESTS_OF_CHANGE_FILE,
};
use crate::stop::Stop;
use crate::store::{self, Editor, NewRun, RunFile, Store};
use crate::{platform, project};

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
}

pub fn run(job: Job, place: &Place, terminal: &Terminal) -> Result<Status> {
    let (started, started_at) = (Instant::now(), SystemTime::UNIX_EPOCH.elapsed()?.as_secs());
    let (command, flags, mut settings) = match job {
        Job::Mutate(flags) => ("mutate", &flags.run, flags.settings(place)?),
        Job::Compare(flags) => ("compare", &flags.generator.run, flags.settings(place)?),
        Job::Extend(flags) => (
            "extend",
            &flags.asking.generator.run,
            flags.settings(place)?,
        ),
        Job::Concern(flags) => (
            "concern",
            &flags.asking.generator.run,
            flags.settings(place)?,
        ),
        Job::Api(flags) => ("api", &flags.generator.run, flags.settings(place)?),
        Job::Amplify(flags) => ("amplify", &flags.run, flags.settings(place)?),
        Job::Improve(flags) => (
            "improve",
            &flags.asking.generator.run,
            flags.settings(place)?,
        ),
        Job::Generate(flags) => ("generate", &flags.generator.run, flags.settings(place)?),
    };
    let is_generator = job.generator().is_some();
    let events = terminal.events();
    let stop = exit::stop_on_interrupt(settings.time, events.clone())?;
    let root = project::find_root(&settings.project)?;
    require_a_path_for_java(&root)?;
    if is_generator {
        settings.decisions = Decisions::read(&root)?;
    }
    let store = Store::open(&root)?;
    Editor::settle(&root, &events)?;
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
            map_of_a_run::top_gaps(*count, &settings.project, &store, &stop, &events)?;
    }
    if matches!(job, Job::Improve(_) | Job::Generate(_) | Job::Api(_)) {
        settings.recording = map_of_a_run::recording(&store)?;
    }
    let earlier = EarlierRuns::complete_ids(&store, &mut settings.scope.mutants)?;

    let mut report = investigate(job, flags, &settings, &root, &store, &stop, &events)?;
    if matches!(job, Job::Mutate(flags) if flags.list)
        && matches!(report.stop_reason, Ending::DryRun | Ending::Finished)
    {
        list::print_catalog(&report, terminal)?;
        return Ok(Status::after(&stop));
    }
    earlier.compare(&mut report);
    let changes = place_proposals(&root, &mut report, &events);
    report.schema_version = SCHEMA_VERSION;
    report.run = Run {
        id: String::new(),
        command: command.to_owned(),
        caseharden_version: env!("CARGO_PKG_VERSION").to_owned(),
        started_at,
    };
    report.settings = settings.recorded();
    report.timings.total_seconds = started.elapsed().as_millis() as f64 / 1000.0;
    report.peak_memory_bytes = platform::peak_memory_bytes();
    report.tally();
    report.judge_bars();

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
    let kept = is_kept.then(|| keep(&store, &mut report, patch));
    // `--out` may lie on a disk that has room when the project's has none.
    match (out, &kept) {
        (Some(out), Some(Ok(kept))) => store::write_files(out, kept)?,
        (Some(out), _) => store::write_files(out, &files(&report, patch)?)?,
        (None, _) => {}
    }
    kept.transpose()?;
    map_of_a_run::record(&mut report, &store, &events);
    let status = Status::after(&stop).with_bars(&report.bars);
    let applied = job.generator().is_some_and(|it| it.apply) && status != Status::Interrupted;
    if applied {
        changes.write(&Editor::open(&root, &events)?)?;
    }

    if terminal.wants_json() {
        terminal.print_json(&report)?;
    } else {
        let delivery = Delivery {
            folder: out
                .map(Path::to_owned)
                .or_else(|| is_kept.then(|| store.latest_dir())),
            applied: applied.then_some(&changes),
            example: place.example.then_some(&root),
            next: NextCommand::new(place, &root, None),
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

pub fn require_a_path_for_java(root: &Path) -> Result<()> {
    let flaw = match root.to_str() {
        None => "is not UTF-8",
        Some(_) if std::env::join_paths([root]).is_err() => "holds the classpath's separator",
        Some(_) => return Ok(()),
    };
    Err(Failure::project(
        format!(
            "Java cannot load classes from {}, whose path {flaw}",
            root.display()
        ),
        "Rename that folder, or move the project out of it.",
    ))
}

fn investigate(
    job: Job,
    flags: &RunFlags,
    settings: &Settings,
    root: &Path,
    store: &Store,
    stop: &Stop,
    events: &Events,
) -> Result<Report> {
    let started = Instant::now();
    let state_dir = store.dir();
    let is_generator = job.generator().is_some();
    let pit_baseline = (settings.baseline_report.as_ref())
        .map(|path| PitBaseline::read(path, is_generator))
        .transpose()?;
    let other = OtherVersion::named_by(settings, root)?;
    let change = (settings.since.as_ref().filter(|_| other.is_none()))
        .map(|reference| Change::since(reference, root))
        .transpose()?;
    let merge_base = change.as_ref().map(|it| it.merge_base.clone());
    if change.as_ref().is_some_and(|it| !it.may_select_mutants()) {
        return Ok(Report {
            merge_base,
            ..Report::default()
        });
    }
    let loaded = project::load(&settings.project, root, state_dir, stop, events)
        .and_then(|project| Ok((project, project::use_classes(state_dir, stop, events)?)));
    let (mut project, _turn) = match (loaded, stop.reason()) {
        (Ok(loaded), _) => loaded,
        (Err(error), None) => return Err(error),
        (Err(_), Some(reason)) => {
            return Ok(Report {
                stop_reason: reason.into(),
                ..Report::default()
            });
        }
    };
    for module in &mut project.modules {
        settings.allow.admit_tests_run_elsewhere(module);
    }
    let loading = started.elapsed();
    let context = Context {
        settings,
        project: &project,
        change: change.as_ref(),
        pit_baseline: pit_baseline.as_ref(),
        state_dir,
        stop,
        events,
    };
    let mut report = match (job, &other) {
        (_, Some(other)) => pipeline::compare(context, other)?,
        (Job::Extend(_), _) => pipeline::extend(context)?,
        (Job::Concern(_), _) => pipeline::concern(context)?,
        _ if flags.dry_run => pipeline::dry_run(is_generator, context)?,
        (Job::Mutate(flags), _) if flags.list => pipeline::list_mutants(context)?,
        (Job::Mutate(_), _) => pipeline::mutate(context)?,
        (Job::Generate(_), _) => pipeline::generate_and_unblock(context, store)?,
        _ => match &settings.api {
            Some(api) => pipeline::api(context, api)?,
            None => pipeline::generate(context)?,
        },
    };
    report.merge_base = merge_base.or_else(|| other?.merge_base());
    report.timings.add("project", loading);
    Ok(report)
}

/// The sources may have been edited during the run. A proposal that no longer fits is dropped.
fn place_proposals(root: &Path, report: &mut Report, events: &Events) -> Changes {
    let changes = Changes::plan(root, &report.proposals.iter().collect::<Vec<_>>());
    for conflict in &changes.conflicts {
        events.warn(format!("{} is dropped: {}", conflict.test, conflict.reason));
        let refused = report.proposals.extract_if(.., |it| it.id == conflict.id);
        report.dropped.extend(refused.map(|proposal| Dropped {
            host: proposal.addition.host,
            name: proposal.addition.name,
            stage: "patch".to_owned(),
            reason: conflict.reason.clone(),
        }));
    }
    changes
}

/// A generator's run has `changes`, even if they are none.
fn keep(store: &Store, report: &mut Report, changes: Option<&Changes>) -> Result<Vec<RunFile>> {
    let run = NewRun {
        command: report.run.command.clone(),
        is_generator: changes.is_some(),
        started_at: report.run.started_at,
        proposal_ids: Offer::all(report).map(|it| it.id().to_owned()).collect(),
    };
    store.add_run(&run, |id| {
        report.run.id = id.to_string();
        files(report, changes)
    })
}

fn files(report: &Report, changes: Option<&Changes>) -> Result<Vec<RunFile>> {
    let file = |name, content| RunFile { name, content };
    let result = match changes {
        Some(changes) => file(PATCH_FILE, changes.to_patch()?),
        None => file(PIT_XML_FILE, report.to_pit_xml()),
    };
    let mut files = vec![result, file(REACH_FILE, report.reach.to_json()?)];
    let comparison = report.comparison.as_ref();
    files.extend(comparison.map(|it| file(TESTS_OF_CHANGE_FILE, it.tests_as_csv())));
    // An empty one too, or that of an earlier run would stay in `--out`.
    let may_refactor = report.run.command == "generate";
    files.extend(may_refactor.then(|| file(REFACTORING_FILE, report.refactoring.clone())));
    files.push(file(REPORT_FILE, report.to_json()?));
    Ok(files)
}
