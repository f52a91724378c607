//! `compare`: tests that pass on one version of the main code and fail on another.

mod builds;
mod delta;
mod flow;
mod folder;
mod footprint;
mod javac;
mod listing;
mod other_version;
mod pair;
mod search;
mod suites;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;

use self::delta::Delta;
use self::footprint::Footprint;
pub(super) use self::listing::Listing;
pub use self::other_version::OtherVersion;
use self::pair::{Pair, changed_modules};
use self::search::Search;
use self::suites::{BothSuites, is_project_failure};
use super::amplify::{Generation, timed};
use super::{Context, filters, record};
use crate::gate::Shown;
use crate::project::Module;
use crate::report::{Comparison, Report, SkippedModule};

#[derive(Clone, Debug, Default)]
pub struct Comparing {
    /// The other version, if it is no commit.
    pub folder: Option<PathBuf>,
    /// Only name the tests that run the change.
    pub only_list: bool,
    pub fail_on_change: bool,
}

pub fn compare(context: Context, other: &OtherVersion) -> Result<Report> {
    let searches = !context.settings.comparing.only_list;
    let mut run = Run {
        context,
        generation: searches.then(|| Generation::begin(context)).transpose()?,
        shown: Shown::default(),
        report: Report::default(),
        comparison: Comparison {
            other: other.to_string(),
            searched: searches,
            ..Comparison::default()
        },
    };
    match run.modules(other) {
        Err(error) if context.stop.reason().is_none() || !is_project_failure(&error) => {
            return Err(error);
        }
        _ => {}
    }
    let mut report = run.report;
    if let Some(generation) = run.generation {
        generation.finish(&mut report);
    }
    if let Some(reason) = context.stop.reason() {
        report.stop_reason = reason.into();
    }
    report.comparison = Some(run.comparison);
    Ok(report)
}

struct Run<'a> {
    context: Context<'a>,
    /// None if tests are only listed.
    generation: Option<Generation<'a>>,
    shown: Shown,
    report: Report,
    comparison: Comparison,
}

impl Run<'_> {
    /// A module whose suite cannot run is skipped with a warning, unless that leaves none.
    fn modules(&mut self, other: &OtherVersion) -> Result<()> {
        let context = self.context;
        let Context {
            project, events, ..
        } = context;
        let in_scope = filters::modules_in_scope(&context.settings.scope, project, events)?;
        let build = timed(&mut self.report.timings, "other version", || {
            other.build(context)
        })?;
        let mut changed = changed_modules(context, &build)?;
        changed.retain(|it| in_scope.iter().any(|module| it.matters_to(module)));
        let descriptions = changed.iter().flat_map(|it| &it.descriptions);
        self.comparison.changes.extend(descriptions.cloned());

        let tested = in_scope
            .iter()
            .filter(|it| in_scope.len() == 1 || !it.tests.classes.is_empty());
        let pairs = tested.filter_map(|it| Pair::of(it, &changed, &build, &project.root));
        let pairs = Vec::from_iter(pairs);
        let mut errors = Vec::new();
        for (index, pair) in pairs.iter().enumerate() {
            let later = Vec::from_iter(pairs[index + 1..].iter().map(|it| &it.here));
            let reason = match context
                .stop
                .reason()
                .is_none()
                .then(|| self.module(pair, &later))
            {
                None => "the run ended before its turn".to_owned(),
                Some(Ok(())) => continue,
                Some(Err(error)) if is_project_failure(&error) => {
                    let reason = format!("{error:#}");
                    errors.push(error);
                    if errors.len() == pairs.len() {
                        return Err(errors.swap_remove(0));
                    }
                    events.warn(format!("module {} is skipped: {reason}", pair.here.name));
                    reason
                }
                Some(Err(error)) => return Err(error),
            };
            let module = pair.here.name.clone();
            self.report
                .skipped_modules
                .push(SkippedModule { module, reason });
        }
        Ok(())
    }

    fn module(&mut self, pair: &Pair, later: &[&Module]) -> Result<()> {
        let (context, started) = (self.context, Instant::now());
        let scope = &context.settings.scope;
        let suites = BothSuites::run(context, pair, later)?;
        self.report.timings.add("suite", started.elapsed());
        if suites.here.baseline.is_err() && suites.there.baseline.is_err() {
            return suites.here.baseline.map(drop);
        }
        if let Ok(baseline) = &suites.here.baseline {
            record::suite(&suites.here.lab, baseline, &mut self.report);
        }

        let (here, there) = (
            Listing::read(&pair.here.classes)?,
            Listing::read(&pair.there.classes)?,
        );
        let delta = Delta::between(&here, &there, scope);
        let catalogs = [&suites.here, &suites.there].map(|it| it.lab.catalog());
        let footprint = Footprint::of(&delta, &here, catalogs);
        let running = suites.tests_that_run(&footprint.places);
        for test in running.filter(|it| scope.starts_from(&it.class, &it.method)) {
            self.comparison.add_test(&test.class, &test.method);
        }
        let Some(generation) = &mut self.generation else {
            return Ok(());
        };

        let differing = timed(&mut self.report.timings, "gate", || {
            suites.differing_tests(context)
        })?;
        if let Ok(baseline) = &suites.here.baseline
            && context.stop.reason().is_none()
        {
            let search = Search {
                context,
                suites: &suites,
                baseline,
                footprint: &footprint,
                suggestions: &delta.suggestions(),
                differing: &differing,
            };
            let failing_here = search.run(generation, &mut self.shown, &mut self.report)?;
            self.comparison.failing_here.extend(failing_here);
        }
        if differing.is_empty() {
            // With no test that passes here there was no search, and silence would mislead.
            return suites.here.baseline.map(drop);
        }
        for test in differing {
            self.comparison.add_test(&test.class, &test.method);
            self.comparison.existing.push(test);
        }
        Ok(())
    }
}
