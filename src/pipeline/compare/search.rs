//! Amplifies the tests that run a change, and takes what it finds through a gate on each version.

use anyhow::Result;

use super::footprint::Footprint;
use super::other_version::hushed;
use super::suites::BothSuites;
use crate::baseline::{Baseline, Test};
use crate::gate::{Candidate, FailsOnOpposite, Shown};
use crate::generators::amplify::{ChangePursuit, Errand};
use crate::jvm::Compiler;
use crate::lab::SpareRunners;
use crate::mutants::{Constant, MutantNo};
use crate::pipeline::amplify::{Generation, Workshop, timed};
use crate::pipeline::progress::Progress;
use crate::pipeline::{Context, Settings};
use crate::report::{DifferingTest, Proposal, Report};

/// One module's search.
pub struct Search<'a> {
    pub context: Context<'a>,
    pub suites: &'a BothSuites,
    pub baseline: &'a Baseline,
    pub footprint: &'a Footprint,
    pub suggestions: &'a [Constant],
    pub differing: &'a [DifferingTest],
}

impl Search<'_> {
    /// Adds the tests that pass here to the report, and returns those that pass only there.
    pub fn run(
        &self,
        generation: &mut Generation,
        shown: &mut Shown,
        report: &mut Report,
    ) -> Result<Vec<Proposal>> {
        let (context, suites, baseline) = (self.context, self.suites, self.baseline);
        let tests = baseline.tests().iter().enumerate();
        let starting = tests
            .filter(|(_, test)| self.starts_from(test))
            .map(|(index, _)| index);
        let mut workshop = Workshop::open(
            context,
            &suites.here.lab,
            baseline,
            starting.collect(),
            suites.suite_time,
        )?;

        context
            .events
            .phase("Amplifying the tests that run the change");
        let candidates = timed(&mut report.timings, "amplifying", || {
            self.amplify(&mut workshop)
        })?;
        if let Some(reason) = workshop.search_stop.reason() {
            report.stop_reason = reason.into();
        }
        // The waypoints were no aims, and a crash is reported as the difference that it is.
        workshop.stock.aims = Default::default();
        workshop.stock.suspects.clear();

        let passes_here = |it: &Candidate| it.contrast.as_ref().is_some_and(|it| it.passes_here);
        let (ours, theirs): (Vec<_>, Vec<_>) = shown
            .shortlist(candidates)
            .into_iter()
            .partition(passes_here);
        let opposite = &suites.there.lab;
        let mut rule = FailsOnOpposite { opposite, shown };
        timed(&mut report.timings, "gate", || {
            workshop
                .gate
                .admit(ours, &mut rule, &mut workshop.compiler, &workshop.gate_stop)
        })?;
        // The project's own build comes last, as it takes whatever time is left.
        let failing_here = self.gate_on_the_other_version(theirs, rule.shown, report)?;
        generation.close(workshop, &mut rule, baseline, report)?;
        Ok(failing_here)
    }

    fn starts_from(&self, test: &Test) -> bool {
        let scope = &self.context.settings.scope;
        scope.starts_from(&test.class, &test.method)
            || scope.starts_from(&test.declared_in, &test.method)
    }

    fn amplify(&self, workshop: &mut Workshop) -> Result<Vec<Candidate>> {
        let waypoints: Vec<MutantNo> = self.footprint.waypoints.iter().copied().collect();
        // What they reach is known only of the other version, but a test that a change broke ran it.
        let broken = self.suites.broken_tests().filter(|it| self.starts_from(it));
        let broken = Vec::from_iter(broken.cloned().map(|mut test| {
            test.reached.clone_from(&waypoints);
            test
        }));
        let telling = self.differing.iter().filter(|it| it.passes_here);
        let pursuit = ChangePursuit {
            other: &self.suites.there.lab,
            replacements: Vec::new(),
            spares: SpareRunners::default(),
            places: &self.footprint.places,
            changed_code: self.footprint.changed_code(),
            suggestions: self.suggestions,
            broken_tests: &broken,
            telling_tests: telling.map(|it| (&*it.class, &*it.method)).collect(),
        };
        let progress = Progress::of_search(waypoints.len(), self.context.events);
        let errand = Errand {
            gaps: &waypoints,
            pursuit: Some(&pursuit),
            on_gaps: &|count| progress.searched(count),
        };
        Ok(workshop.amplified(&errand, self.baseline)?.candidates)
    }

    /// The same gate with the versions swapped, and without the project's build, which they fail.
    fn gate_on_the_other_version(
        &self,
        candidates: Vec<Candidate>,
        shown: &mut Shown,
        report: &mut Report,
    ) -> Result<Vec<Proposal>> {
        let BothSuites {
            here,
            there,
            suite_time,
        } = self.suites;
        let Some(baseline) = there
            .baseline
            .as_ref()
            .ok()
            .filter(|_| !candidates.is_empty())
        else {
            return Ok(Vec::new());
        };
        self.context
            .events
            .phase("Checking the tests that pass only on the other version");
        let context = Context {
            settings: &Settings {
                build_check: false,
                ..self.context.settings.clone()
            },
            events: &hushed(self.context.events),
            ..self.context
        };
        let mut generation = Generation::begin(context)?;
        let mut workshop = Workshop::open(context, &there.lab, baseline, Vec::new(), *suite_time)?;
        // Their files may use what only this version has.
        workshop.compiler = Compiler::start(here.lab.jdk(), here.lab.module(), context.state_dir)?;
        let mut rule = FailsOnOpposite {
            opposite: &here.lab,
            shown,
        };
        let mut aside = Report::default();
        timed(&mut report.timings, "gate", || {
            workshop.gate.admit(
                candidates,
                &mut rule,
                &mut workshop.compiler,
                &workshop.gate_stop,
            )?;
            generation.close(workshop, &mut rule, baseline, &mut aside)
        })?;
        generation.finish(&mut aside);
        report.dropped.extend(aside.dropped);
        Ok(aside.proposals)
    }
}
