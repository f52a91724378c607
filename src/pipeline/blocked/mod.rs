//! `generate`, and after it the blocked code that its search did not get to: that is extracted into
//! methods, searched again, and offered as a patch of its own.

mod refactoring;
mod search;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Context, generate};
use crate::map::{AnalysisSettings, Barrier, CallGraph};
use crate::project::{Program, ProgramSettings};
use crate::report::{BlockedEntry, Changes, Fate, MutantEntry, MutantVerdict, Report};
use crate::store::Store;

/// Of `--time`, the first search leaves this much for each class with blocked code, and a quarter at most.
const TIME_FOR_A_CLASS: Duration = Duration::from_secs(60);

/// A barrier in scope.
struct Case<'a> {
    barrier: &'a Barrier,
    entry: BlockedEntry,
    /// The lines behind it that have mutants.
    mutated_lines: BTreeSet<u32>,
}

impl Case<'_> {
    fn close(&mut self, fate: Fate, reason: impl Into<String>) {
        (self.entry.fate, self.entry.reason) = (fate, Some(reason.into()));
    }
}

pub fn generate_and_unblock(context: Context, store: &Store) -> Result<Report> {
    let (project, stop) = (context.project, context.stop);
    let graph = Program::of_project(project.clone(), &ProgramSettings::default())
        .and_then(|it| CallGraph::of(&it, AnalysisSettings::default(), store, context.events));
    let graph = match graph {
        Ok(graph) => graph,
        // The search has the better words for a project with no classes.
        Err(error) => {
            let report = generate(context)?;
            context
                .events
                .warn(format!("blocked code was not looked for: {error:#}"));
            return Ok(report);
        }
    };
    let mut barriers = Vec::from_iter(graph.named_barriers());
    barriers.retain(|([class, method, _], _)| context.settings.scope.aims_at(class, method));
    let classes = BTreeSet::from_iter(barriers.iter().map(|([class, ..], _)| class)).len();
    let reserve = (TIME_FOR_A_CLASS * classes as u32).min(stop.remaining().unwrap_or_default() / 4);
    let mut report = generate(Context {
        stop: &stop.reserving(reserve),
        ..context
    })?;

    let started = Instant::now();
    let mut cases = Vec::from_iter(barriers.iter().filter_map(|it| case_of(it, &report)));
    let (mut edits, mut tests) = (Vec::new(), Vec::new());
    for module in &project.modules {
        let is_open =
            |it: &&mut Case| it.entry.module == module.name && it.entry.fate == Fate::Untested;
        let mut open = Vec::from_iter(cases.iter_mut().filter(is_open));
        if !open.is_empty() && stop.reason().is_none() {
            context
                .events
                .phase("Extracting and searching blocked code");
            let offer = search::unblock(context, module, &mut open, &report)?;
            edits.extend(offer.edits);
            tests.extend(offer.tests);
            report.stop_reason = stop.reason().map_or(report.stop_reason, Into::into);
        }
    }
    if !cases.is_empty() {
        report.timings.add("blocked", started.elapsed());
    }
    report.refactoring =
        Changes::plan(&project.root, &Vec::from_iter(&tests)).into_refactoring(edits)?;
    report.blocked = cases.into_iter().map(|it| it.entry).collect();
    Ok(report)
}

/// None if the run had no mutant behind it.
fn case_of<'a>(
    ([class, method, descriptor], barrier): &([&str; 3], &'a Barrier),
    report: &Report,
) -> Option<Case<'a>> {
    let lines = Vec::from_iter(barrier.lines.iter().map(|it| u32::from(*it)));
    let is_behind = |it: &&MutantEntry| {
        [&it.class, &it.method, &it.descriptor] == [class, method, descriptor]
            && lines.contains(&it.line)
            && it.verdict != MutantVerdict::Silenced
    };
    let behind = Vec::from_iter(report.mutants.items.iter().filter(is_behind));
    let first = behind.first()?;
    let is_reached = |it: &&MutantEntry| it.tests_covering > 0;
    let is_killed = |it: &&MutantEntry| {
        let mut kills = report
            .proposals
            .iter()
            .flat_map(|it| &it.kills)
            .chain(&report.kills_waiting);
        kills.any(|id| *id == it.id)
    };
    let (fate, reason) = match (behind.iter().any(is_reached), behind.iter().any(is_killed)) {
        (true, _) => (Fate::PassedBySuite, None),
        (_, true) => (Fate::PassedBySearch, None),
        _ => (
            Fate::Untested,
            Some("the run ended before its turn".to_owned()),
        ),
    };
    Some(Case {
        barrier,
        mutated_lines: behind.iter().map(|it| it.line).collect(),
        entry: BlockedEntry {
            module: first.module.clone(),
            class: first.class.clone(),
            method: first.method.clone(),
            descriptor: first.descriptor.clone(),
            file: first.file.clone(),
            line: barrier.line.into(),
            kind: barrier.kind,
            call: barrier.call.clone(),
            collaborator: barrier.collaborator.clone(),
            lines,
            fate,
            reason,
            extracted_method: None,
            tests: Vec::new(),
        },
    })
}
