//! Puts a map together: the call graph, the coverage of every origin, and the latest runs' mutants.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use anyhow::Result;

use crate::coverage::Figures;
use crate::events::Events;
use crate::map::{AnalysisSettings, CallGraph, Map, Mutant, MutantDiff, SourceFile, Verdicts};
use crate::patterns::Patterns;
use crate::project::Program;
use crate::report::{Changes, MutantEntry, MutantVerdict, Report};
use crate::store::Store;

#[derive(Clone, Default)]
pub struct MapSettings {
    pub analysis: AnalysisSettings,
    /// The gaps that these methods reach are ranked first.
    pub critical: Patterns,
}

pub fn open_map(
    program: Arc<Program>,
    store: &Store,
    settings: &MapSettings,
    events: &Events,
) -> Result<Map> {
    let graph = CallGraph::of(&program, settings.analysis, store, events)?;
    let figures = Figures::of(&program, store, events)?;
    let verdicts = verdicts(&program, &graph, store)?;
    Map::new(
        program,
        graph,
        settings.analysis.algorithm,
        figures,
        verdicts,
        &settings.critical,
    )
}

/// Each method has those of the newest run that judged it. A mutant is left out if its line has
/// changed since, and is no survivor if a proposal that catches it was applied.
fn verdicts(program: &Program, graph: &CallGraph, store: &Store) -> Result<Verdicts> {
    let (mut verdicts, mut known) = (Verdicts::default(), BTreeSet::new());
    let mut files = HashMap::new();
    // An earlier run's folder may have been cleared away.
    let reports = store
        .recent_runs()?
        .into_iter()
        .filter_map(|run| Report::read(&store.run_dir(run)).ok());
    // The faults of a concern are a few besides the operators', and would hide those.
    let is_of_operators = |it: &Report| it.model_use.as_ref().is_none_or(|it| it.concern.is_none());
    for report in reports.filter(is_of_operators) {
        let applied = Changes::applied(&program.root, &report.proposals);
        let judged = report
            .mutants
            .items
            .iter()
            .filter(|it| it.verdict.is_detected().is_some());
        let judged: Vec<_> = judged
            .filter(|it| !known.contains(&method_of(it).map(String::from)))
            .collect();
        for entry in &judged {
            let survivor = entry.is_gap().then(|| mutant_of(entry, &report));
            let catcher = survivor.as_ref().and_then(|it| it.caught_by.as_ref());
            let is_caught = catcher.is_some_and(|it| applied.contains(it));
            let is_current = |it: &Mutant| {
                let find = || SourceFile::find(program, &it.class, entry.file_name());
                let file = files.entry(it.class.clone()).or_insert_with(find).as_ref();
                (file.zip(it.diff.as_ref()))
                    .is_none_or(|(file, diff)| file.line(diff.line) == Some(&diff.before))
            };
            let is_reached = is_caught || entry.verdict != MutantVerdict::Uncovered;
            verdicts.add(
                graph,
                method_of(entry),
                is_reached,
                survivor.filter(|_| !is_caught).filter(is_current),
            );
        }
        if report.is_about_all_the_code() && report.mutants.not_run == 0 {
            break;
        }
        known.extend(judged.into_iter().map(|it| method_of(it).map(String::from)));
    }
    Ok(verdicts)
}

fn method_of(mutant: &MutantEntry) -> [&str; 3] {
    [&mutant.class, &mutant.method, &mutant.descriptor]
}

/// A mutant that the suite of this report misses.
pub fn mutant_of(entry: &MutantEntry, report: &Report) -> Mutant {
    Mutant {
        id: entry.id.clone(),
        class: entry.class.clone(),
        method: entry.method.clone(),
        file: entry.file.clone(),
        line: entry.source_line(),
        description: entry.description.clone(),
        verdict: match entry.verdict {
            MutantVerdict::Uncovered => "uncovered",
            _ => "survived",
        },
        diff: entry.diff.clone().map(|it| MutantDiff {
            line: it.line,
            before: it.before,
            after: it.after,
        }),
        caught_by: report.catcher(entry).map(|it| it.id.clone()),
    }
}
