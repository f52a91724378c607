//! What every run that writes tests has in common: it opens a workshop for each module, and
//! gathers the proposals and the funnel from them.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::recording::{Recorder, Recording};
use super::workshop::{Workshop, closing_time, timed};
use crate::baseline::Baseline;
use crate::coverage::{Jacoco, Probes};
use crate::failure::Failure;
use crate::gate::{Entrant, Funnel, ProjectBuild, Rule, Suspect, Tally};
use crate::lab::Lab;
use crate::pipeline::Context;
use crate::pipeline::time_shares::Share;
use crate::report::{
    Dropped, Proposal, Rejection, Report, Stage, SuspectEntry, covered_lines, proposal_id,
    relative_path,
};

/// The stage at which a proposal yields to the suite of a module that depends on its own.
const OTHER_MODULES: &str = "other-modules";
const CAUGHT_ELSEWHERE: &str = "another module's tests catch the same, or may do so";

pub struct Generation<'a> {
    context: Context<'a>,
    aims: Tally,
    funnel: Funnel,
    /// The longest that the closing stages have taken for a module.
    longest_closing: Duration,
    recorder: Recorder,
}

impl<'a> Generation<'a> {
    /// Refuses a project that has nowhere to put a new test.
    pub fn begin(context: Context<'a>) -> Result<Self> {
        let project = context.project;
        let sources = project
            .modules
            .iter()
            .flat_map(|module| &module.test_sources);
        if let Some(outside) = sources
            .clone()
            .find(|folder| folder.is_dir() && !folder.starts_with(&project.root))
        {
            return Err(Failure::usage(
                format!(
                    "the test sources in {} lie outside the project, where a patch cannot reach",
                    outside.display()
                ),
                "Run caseharden in that module's own folder, or name a folder above it with --project.",
            ));
        }
        let mut to_be_made = project
            .modules
            .iter()
            .flat_map(|it| &it.missing_test_sources);
        if sources.count() == 0 && to_be_made.next().is_none() {
            return Err(Failure::usage(
                "new tests go among the sources of the old ones, and none are named",
                "Name their folder with --test-sources.",
            ));
        }
        Ok(Self {
            context,
            aims: Tally::default(),
            funnel: Funnel::default(),
            longest_closing: Duration::ZERO,
            recorder: Recorder::default(),
        })
    }

    /// Ends a module's search in time for it to close within its share. If the closing takes longer
    /// it goes on at the cost of later modules, whose searches then end that much earlier.
    pub fn keep_to(&self, share: Share, suite_time: Duration, workshop: &mut Workshop) {
        let stop = self.context.stop;
        if let Some(left) = stop.remaining() {
            let share = share.of(left);
            let reserve = left - share + closing_time(self.context, suite_time, Some(share));
            workshop.search_stop = stop.reserving(reserve.max(self.longest_closing * 5 / 4));
        }
    }

    /// Takes what the workshop admitted through the closing stages, and adds it to the report.
    pub fn close(
        &mut self,
        workshop: Workshop,
        rule: &mut dyn Rule,
        baseline: &Baseline,
        report: &mut Report,
    ) -> Result<()> {
        self.close_with(None, workshop, rule, baseline, report)
    }

    /// The same, where JaCoCo has been started for the module.
    pub fn close_with(
        &mut self,
        jacoco: Option<&Jacoco>,
        mut workshop: Workshop,
        rule: &mut dyn Rule,
        baseline: &Baseline,
        report: &mut Report,
    ) -> Result<()> {
        let (settings, started) = (self.context.settings, Instant::now());
        let build = ProjectBuild {
            project: self.context.project,
            settings: &settings.project,
            state_dir: self.context.state_dir,
            stop: self.context.stop,
        };
        let suspects = std::mem::take(&mut workshop.stock.suspects);
        let suspects = timed(&mut report.timings, "finishing", || {
            let (compiler, stop) = (&mut workshop.compiler, &workshop.gate_stop);
            (workshop.gate).finish(suspects, &settings.writing, &build, compiler, stop)
        })?;
        for suspect in suspects {
            // The tests of several modules may lead to one place.
            if !report.suspects.iter().any(|it| it.site == suspect.site) {
                report.suspects.push(self.suspect(suspect, workshop.lab));
            }
        }

        let build = settings.build_check.then_some(&build);
        let entrants = timed(&mut report.timings, "closing", || {
            let (compiler, stop) = (&mut workshop.compiler, &workshop.gate_stop);
            workshop.gate.close(rule, baseline, compiler, build, stop)
        })?;
        if settings.recording != Recording::Nothing {
            timed(&mut report.timings, "coverage", || {
                let module = (workshop.lab, baseline);
                (self.recorder).add(self.context, module, jacoco, &entrants, self.context.stop)
            })?;
        }
        if let Some(jacoco) = jacoco.filter(|_| settings.counts_lines) {
            for entrant in &entrants {
                let id = proposal_id(&entrant.candidate.addition);
                report.line_counts.add(id, jacoco, entrant.probes())?;
            }
        }
        let proposals = entrants
            .into_iter()
            .map(|entrant| self.proposal(entrant, workshop.lab));
        report.proposals.extend(proposals);
        self.aims.add(&workshop.stock.aims);
        self.funnel.add(workshop.gate.funnel);
        self.longest_closing = self.longest_closing.max(started.elapsed());
        Ok(())
    }

    /// What the proposals cover that have closed since this was last asked, in a run that records that.
    pub fn take_probes(&mut self) -> Probes {
        std::mem::take(&mut self.recorder.probes)
    }

    /// Ranks and caps the proposals of all modules, and writes the funnel.
    pub fn finish(self, report: &mut Report) {
        let settings = self.context.settings;
        let (offered, withdrawn) = (report.proposals.len(), withdraw_disproved(report));
        let is_rejected = |wanted: Rejection| settings.decisions.against(&wanted).is_some();
        let proposals = report
            .proposals
            .extract_if(.., |it| is_rejected(Rejection::of_proposal(it)));
        let suspects = report
            .suspects
            .extract_if(.., |it| is_rejected(Rejection::of_suspect(it)));
        report.rejected.tests = proposals.count() + suspects.count();
        report.rank_proposals();
        let found = report.proposals.len();
        // A shard leaves the choice to the merge.
        let most = settings
            .max_proposals
            .filter(|_| settings.scope.shard.is_none());
        let waiting = report.proposals.drain(most.unwrap_or(found).min(found)..);
        report.kills_waiting = waiting.flat_map(|it| it.kills).collect();
        report.proposals_waiting = found - report.proposals.len();
        report.recorded = self.recorder.finish(self.context, report);
        let stages = self
            .funnel
            .stages
            .iter()
            .map(|(stage, tally)| (stage.name(), tally));
        report.funnel = ([("aims", &self.aims)].into_iter().chain(stages))
            .map(|(stage, tally)| Stage {
                stage: stage.to_owned(),
                entered: tally.entered,
                passed: tally.passed,
                commonest_reason: tally.commonest_reason().map(str::to_owned),
            })
            .collect();
        report.dropped = (self.funnel.dropped.into_iter())
            .map(|rejection| Dropped {
                host: rejection.host,
                name: rejection.name,
                stage: rejection.stage.name().to_owned(),
                reason: rejection.reason,
            })
            .collect();
        if !withdrawn.is_empty() {
            report.funnel.push(Stage {
                stage: OTHER_MODULES.to_owned(),
                entered: offered,
                passed: offered - withdrawn.len(),
                commonest_reason: Some(CAUGHT_ELSEWHERE.to_owned()),
            });
        }
        report
            .dropped
            .extend(withdrawn.into_iter().map(|it| Dropped {
                host: it.addition.host,
                name: it.addition.name,
                stage: OTHER_MODULES.to_owned(),
                reason: CAUGHT_ELSEWHERE.to_owned(),
            }));
    }

    fn suspect(&self, suspect: Suspect, lab: &Lab) -> SuspectEntry {
        let (module, candidate) = (lab.module(), suspect.candidate);
        SuspectEntry {
            id: proposal_id(&candidate.addition),
            module: module.name.clone(),
            exception: suspect.exception,
            site: suspect.site,
            curl: suspect.curl,
            file: relative_path(&self.context.project.root, &candidate.file),
            encoding: module.encoding.clone(),
            addition: candidate.addition,
            from: candidate.from,
            generator: candidate.generator.to_owned(),
        }
    }

    fn proposal(&self, entrant: Entrant, lab: &Lab) -> Proposal {
        let (module, catalog) = (lab.module(), lab.catalog());
        let (candidate, mut kills) = (entrant.candidate, entrant.kills);
        kills.sort_unstable();
        Proposal {
            id: proposal_id(&candidate.addition),
            module: module.name.clone(),
            file: relative_path(&self.context.project.root, &candidate.file),
            encoding: module.encoding.clone(),
            addition: candidate.addition,
            from: candidate.from,
            generator: candidate.generator.to_owned(),
            passed_project_build: entrant.passed_project_build,
            difference: entrant.contrast.map(Into::into),
            covers: covered_lines(&entrant.covers, module, &self.context.project.root),
            attempt: None,
            edits: candidate.changes.len(),
            adds_coverage: entrant.adds_coverage,
            kills: kills
                .into_iter()
                .map(|no| catalog.get(no).id.clone())
                .collect(),
        }
    }
}

/// A later module's suite may have killed what was a gap when a proposal was made for it. Such
/// mutants leave the proofs, and the proposals that are left with none are returned.
fn withdraw_disproved(report: &mut Report) -> Vec<Proposal> {
    let gaps = report.mutants.items.iter().filter(|it| it.is_gap());
    let gaps = BTreeSet::from_iter(gaps.map(|it| &it.id));
    let is_disproved = |proposal: &mut Proposal| {
        let had_kills = !proposal.kills.is_empty();
        proposal.kills.retain(|id| gaps.contains(id));
        had_kills && proposal.kills.is_empty()
    };
    report.proposals.extract_if(.., is_disproved).collect()
}
