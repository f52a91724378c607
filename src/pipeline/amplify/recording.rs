//! What the proposals of a run cover, for the map.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::baseline::Baseline;
use crate::coverage::{Execution, Jacoco, Probes, probes_of_suite};
use crate::gate::{Entrant, probes_of_each};
use crate::generators::api::GENERATOR;
use crate::lab::Lab;
use crate::pipeline::Context;
use crate::pipeline::suite_coverage::test_classes;
use crate::report::{Recorded, Report, proposal_id};
use crate::stop::Stop;

/// Whose coverage a run measures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Recording {
    #[default]
    Nothing,
    Proposals,
    /// With the proposals as its only origin, the map would show all that the suite covers as a gap.
    /// So theirs is kept only if the whole suite's can be too.
    WithTheSuite,
}

#[derive(Default)]
pub struct Recorder {
    /// By the proposal's id.
    proposals: BTreeMap<String, Execution>,
    pub probes: Probes,
    suite: Execution,
    /// The modules whose suites that holds.
    suites: usize,
}

impl Recorder {
    /// `jacoco` is the module's, if it has been started.
    pub fn add(
        &mut self,
        context: Context,
        (lab, baseline): (&Lab, &Baseline),
        jacoco: Option<&Jacoco>,
        entrants: &[Entrant],
        stop: &Stop,
    ) -> Result<()> {
        let (scope, events) = (&context.settings.scope, context.events);
        let with_the_suite = context.settings.recording == Recording::WithTheSuite;
        // A module without proposals matters only for its suite, and only if another has some.
        let is_needed =
            !entrants.is_empty() || (with_the_suite && context.project.modules.len() > 1);
        let sees_all =
            !scope.narrows_the_suite() && (jacoco.is_none() || scope.takes_in_every_class());
        if context.settings.recording == Recording::Nothing
            || !is_needed
            || (with_the_suite && !sees_all && context.settings.api.is_none())
            || stop.reason().is_some()
        {
            return Ok(());
        }
        events.phase("Measuring coverage for the map");
        let started = jacoco
            .is_none()
            .then(|| Jacoco::start(lab, &|_| true, context.state_dir, events))
            .transpose()?;
        let Some(jacoco) = jacoco.or(started.as_ref()) else {
            return Ok(());
        };
        for (entrant, probes) in entrants.iter().zip(probes_of_each(lab, entrants, stop)?) {
            self.probes.add(&probes);
            let id = proposal_id(&entrant.candidate.addition);
            jacoco.add_to(self.proposals.entry(id).or_default(), &probes)?;
        }
        // A run with system tests closes twice on its one module.
        let is_measured = context.settings.api.is_some() && self.suites > 0;
        if with_the_suite
            && sees_all
            && !is_measured
            && !baseline.tests().is_empty()
            && let Some(probes) =
                probes_of_suite(lab, &test_classes(baseline, false), stop, events)?
            && stop.reason().is_none()
        {
            jacoco.add_to(&mut self.suite, &probes)?;
            self.suites += 1;
        }
        Ok(())
    }

    /// Of the proposals that the report delivers.
    pub fn finish(mut self, context: Context, report: &Report) -> Option<Recorded> {
        let with_the_suite = context.settings.recording == Recording::WithTheSuite;
        let tested = context
            .project
            .modules
            .iter()
            .filter(|it| !it.tests.classes.is_empty());
        let mut merged = |of_system: bool| {
            let delivered = report
                .proposals
                .iter()
                .filter(|it| (it.generator == GENERATOR) == of_system);
            let mut all = delivered.filter_map(|it| self.proposals.remove(&it.id));
            let mut first = all.next()?;
            all.try_for_each(|it| first.merge(it)).ok().map(|()| first)
        };
        let (unit, system) = (merged(false), merged(true));
        let is_whole = !with_the_suite || self.suites == tested.count();
        (is_whole && (unit.is_some() || system.is_some())).then(|| Recorded {
            unit,
            system,
            suite: (self.suites > 0).then_some(self.suite),
        })
    }
}
