//! `--runner build`: what our runners leave undetected is put before the project's own build, one
//! mutant at a time, so that tests which only the build can run have their say.

mod suite;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use clap::ValueEnum;

use self::suite::{BuildSuite, Finding};
use super::targets::catalog_of;
use super::{Context, mutate};
use crate::events::{Event, Events};
use crate::failure::Failure;
use crate::project::{BuildTool, Module};
use crate::report::{Dropped, Ending, MutantEntry, MutantVerdict, Report};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum RunnerKind {
    /// Our own JVMs alone
    #[default]
    Warm,
    /// Those, and then the build tool for each mutant that is left; slow
    Build,
}

/// `report` is what our runners made of the project, or why they could make nothing of it.
pub fn complete_score(context: Context, report: Result<Report>) -> Result<Report> {
    let mut report = match report {
        Err(error) if super::session::is_project_failure(&error) => {
            (context.events).warn(format!("only the build will judge: {error:#}"));
            Report::default()
        }
        report => report?,
    };
    let known: BTreeSet<String> =
        (report.mutants.items.iter().map(|it| it.module.clone())).collect();
    if known.is_empty() || !report.skipped_modules.is_empty() {
        let listed = mutate::list_mutants(context)?.mutants.items.into_iter();
        (report.mutants.items).extend(listed.filter(|it| !known.contains(&it.module)));
    }
    let heard = hear(context, &mut report, &|_| true)?;
    report
        .skipped_modules
        .retain(|it| !heard.contains(&it.module));
    Ok(report)
}

/// Takes from the proposals each claim on a mutant that the build's tests kill already.
pub fn confirm_claims(context: Context, report: &mut Report) -> Result<()> {
    let claimed: BTreeSet<String> = report
        .proposals
        .iter()
        .flat_map(|it| it.kills.clone())
        .collect();
    hear(context, report, &|it| claimed.contains(&it.id))?;
    let detected = report.mutants.items.iter().filter(|it| !is_open(it));
    let detected: BTreeSet<&String> = detected.map(|it| &it.id).collect();
    let needless = report.proposals.extract_if(.., |proposal| {
        let lost = proposal
            .kills
            .extract_if(.., |id| detected.contains(id))
            .count();
        lost > 0 && proposal.kills.is_empty()
    });
    report.dropped.extend(needless.map(|proposal| Dropped {
        host: proposal.addition.host,
        name: proposal.addition.name,
        stage: "adds".to_owned(),
        reason: "a test that only the build can run catches the same".to_owned(),
    }));
    Ok(())
}

/// Refuses what cannot be honoured before any time is spent.
pub fn require_a_build(context: Context) -> Result<()> {
    let settings = context.settings;
    if settings.project.tool(&context.project.root) == BuildTool::None {
        return Err(Failure::usage(
            "--runner build needs Maven or Gradle, and this project is a plain classpath",
            "Leave out --runner.",
        ));
    }
    if !settings.scope.excluded_tags.is_empty() {
        return Err(Failure::usage(
            "--runner build cannot pass --exclude-tag on to the build",
            "Exclude the tag in the build itself, or name the tests with --exclude-test.",
        ));
    }
    Ok(())
}

fn is_open(mutant: &MutantEntry) -> bool {
    use MutantVerdict::{Killed, Silenced, TimedOut};
    ![Killed, TimedOut, Silenced].contains(&mutant.verdict)
}

/// Returns the modules whose tests the build ran.
fn hear(
    context: Context,
    report: &mut Report,
    is_wanted: &dyn Fn(&MutantEntry) -> bool,
) -> Result<BTreeSet<String>> {
    let Context {
        project,
        stop,
        events,
        ..
    } = context;
    let mut heard = BTreeSet::new();
    // By position in the report: whether every test that can see the mutant has passed on it.
    let mut has_passed: BTreeMap<usize, bool> = BTreeMap::new();
    for tester in project
        .modules
        .iter()
        .filter(|it| !it.tests.classes.is_empty())
    {
        let sees = |it: &&Module| {
            it.name == tester.name || it.classes.iter().any(|it| tester.libraries.contains(it))
        };
        let mut mutants = Vec::new();
        for module in project.modules.iter().filter(sees) {
            mutants.extend(mutants_of(context, module, report, is_wanted)?);
        }
        if mutants.is_empty() {
            continue;
        }
        let Some(mut suite) = BuildSuite::open(context, tester, report)? else {
            continue;
        };
        heard.insert(tester.name.clone());
        let total = mutants.len() as u64;
        events.phase(format!(
            "Running the build of {} on {total} mutants",
            tester.name
        ));
        for (done, (at, class)) in (0..).zip(mutants) {
            events.emit(Event::Progress { done, total });
            let entry = &mut report.mutants.items[at];
            match suite.try_with(class)? {
                Finding::Killed(killer) => {
                    (entry.verdict, entry.killed_by) = (MutantVerdict::Killed, killer)
                }
                Finding::TimedOut => entry.verdict = MutantVerdict::TimedOut,
                Finding::Passed => *has_passed.entry(at).or_insert(true) &= suite.is_whole(),
                Finding::Tripped => {
                    entry.verdict = MutantVerdict::Unjudged;
                    has_passed.insert(at, false);
                }
                Finding::Stopped => break,
            }
        }
    }
    for (at, has_passed) in has_passed {
        let verdict = &mut report.mutants.items[at].verdict;
        if [MutantVerdict::Unjudged, MutantVerdict::NotRun].contains(verdict) {
            *verdict = if has_passed {
                MutantVerdict::Survived
            } else {
                MutantVerdict::Unjudged
            };
        }
    }
    report.stop_reason = stop.reason().map_or(report.stop_reason, Ending::from);
    Ok(heard)
}

/// A class by its binary name, with one fault in it.
type FaultyClass = (String, Vec<u8>);

/// The module's open mutants, by their positions in the report.
fn mutants_of(
    context: Context,
    module: &Module,
    report: &Report,
    is_wanted: &dyn Fn(&MutantEntry) -> bool,
) -> Result<Vec<(usize, FaultyClass)>> {
    let entries = report.mutants.items.iter().enumerate();
    let open: BTreeMap<&String, (usize, &String)> = entries
        .filter(|(_, it)| it.module == module.name && is_open(it) && is_wanted(it))
        .map(|(at, it)| (&it.id, (at, &it.class)))
        .collect();
    let classes: BTreeSet<&str> = open.values().map(|(_, class)| class.as_str()).collect();
    // Its warnings have been given.
    let unheard = Events::new(drop);
    let catalog = catalog_of(
        module,
        &context.settings.operators,
        &|it| classes.contains(it),
        &unheard,
    )?;
    let faulty = catalog.mutants().iter().filter_map(|mutant| {
        let (at, _) = open.get(&mutant.id)?;
        Some(
            catalog
                .alone(mutant.no)
                .map(|class| (*at, (class.name, class.bytes))),
        )
    });
    faulty.collect()
}
