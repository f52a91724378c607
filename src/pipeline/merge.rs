//! `merge-shards`: puts the proposals of all shards through the gate together. Each shard knew only its
//! own gaps and its own tests, so only here does it show which of them the others make up for.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use super::Context;
use super::amplify::{Generation, Generators, Workshop, measure_coverage};
use super::session::{Session, Timing, each_session};
use crate::coverage::{Jacoco, Ledger, Measure};
use crate::gate::{Candidate, Distinct, NewCoverage, NewKills, Rule, Selector, Stage as GateStage};
use crate::mutants::MutantNo;
use crate::report::{MutantVerdict, Proposal, Report, Stage};

const STAGE: &str = "merged";

/// No mutant is judged again: `merged` has the suite's verdicts.
pub fn sift_proposals(context: Context, mut merged: Report) -> Result<Report> {
    let mut sifted = Report::default();
    let mut merge = Merge {
        context,
        generation: Generation::begin(context)?,
        proposals: &merged.proposals,
        verdicts: (merged.mutants.items.iter())
            .map(|it| ((&*it.module, &*it.id), it.verdict))
            .collect(),
    };
    each_session(
        context,
        Timing::FirstCome,
        &mut sifted,
        |session, report| {
            merge.sift(session, report)?;
            merge.pass_verdicts_on(session);
            Ok(())
        },
    )?;
    merge.generation.finish(&mut sifted);

    let refusing = sifted
        .funnel
        .iter()
        .max_by_key(|it| it.entered.saturating_sub(it.passed));
    merged.funnel.push(Stage {
        stage: STAGE.to_owned(),
        entered: merged.proposals.len(),
        passed: sifted.proposals.len() + sifted.proposals_waiting,
        commonest_reason: refusing.and_then(|it| it.commonest_reason.clone()),
    });
    let is_the_build = |it: &&Stage| it.stage == GateStage::ProjectBuild.name();
    if let Some(build) = sifted.funnel.iter().find(is_the_build) {
        merged.funnel.retain(|it| !is_the_build(&it));
        merged.funnel.push(build.clone());
    }
    if sifted.stop_reason != Default::default() {
        merged.stop_reason = sifted.stop_reason;
    }
    merged.skipped_modules.extend(sifted.skipped_modules);
    merged.dropped.extend(sifted.dropped);
    merged.rejected.tests += sifted.rejected.tests;
    Ok(Report {
        proposals: sifted.proposals,
        proposals_waiting: sifted.proposals_waiting,
        recorded: sifted.recorded,
        timings: sifted.timings,
        ..merged
    })
}

struct Merge<'m, 'a> {
    context: Context<'a>,
    generation: Generation<'a>,
    proposals: &'m [Proposal],
    /// By module and id.
    verdicts: BTreeMap<(&'m str, &'m str), MutantVerdict>,
}

impl Merge<'_, '_> {
    fn verdict(&self, no: MutantNo, session: &Session) -> Option<MutantVerdict> {
        let (module, id) = (
            &*session.lab.module().name,
            &*session.lab.catalog().get(no).id,
        );
        self.verdicts.get(&(module, id)).copied()
    }

    fn sift(&mut self, session: &Session, report: &mut Report) -> Result<()> {
        let context = self.context;
        let own = self
            .proposals
            .iter()
            .filter(|it| it.module == session.lab.module().name);
        let candidates = Vec::from_iter(own.map(|it| candidate(it, &context.project.root)));
        if candidates.is_empty() {
            return Ok(());
        }
        let gaps = self.gaps(session, report);
        let mut workshop = Workshop::open(
            context,
            &session.lab,
            &session.baseline,
            Vec::new(),
            session.suite_time,
        )?;
        let measure = match context.settings.selector {
            Selector::Coverage => Measure::Instructions,
            Selector::Lines => Measure::Lines,
            Selector::All | Selector::Change => {
                return self.admit(
                    candidates,
                    &mut Distinct::default(),
                    (workshop, None),
                    session,
                    report,
                );
            }
            Selector::Kills => {
                let mut rule = NewKills::default();
                rule.spreads = context.settings.generators == Generators::Generate;
                rule.open(&mut workshop.gate, &gaps, context.stop)?;
                return self.admit(candidates, &mut rule, (workshop, None), session, report);
            }
        };
        let Some((jacoco, suite)) = measure_coverage(context, session, context.stop, report)?
        else {
            return Ok(());
        };
        let mut rule = NewCoverage::new(Ledger::new(&jacoco, measure, &|_, _| true, suite)?);
        self.admit(
            candidates,
            &mut rule,
            (workshop, Some(&jacoco)),
            session,
            report,
        )
    }

    fn gaps(&self, session: &Session, report: &Report) -> Vec<MutantNo> {
        let is_a_gap = |no: &MutantNo| {
            let verdict = match session.loans.get(no) {
                Some(loan) if loan.is_caught => None,
                Some(loan) => {
                    let entry = &report.mutants.items[loan.entry];
                    self.verdicts.get(&(&*entry.module, &*entry.id)).copied()
                }
                None => self.verdict(*no, session),
            };
            let id = &session.lab.catalog().get(*no).id;
            verdict.and_then(MutantVerdict::is_detected) == Some(false)
                && !self.context.settings.decisions.rejects_mutant(id)
        };
        session
            .targets
            .open
            .iter()
            .copied()
            .filter(is_a_gap)
            .collect()
    }

    fn admit(
        &mut self,
        candidates: Vec<Candidate>,
        rule: &mut dyn Rule,
        (mut workshop, jacoco): (Workshop, Option<&Jacoco>),
        session: &Session,
        report: &mut Report,
    ) -> Result<()> {
        let phase = format!(
            "Putting the shards' {} tests through the gate",
            candidates.len()
        );
        self.context.events.phase(phase);
        (workshop.gate).admit(
            candidates,
            rule,
            &mut workshop.compiler,
            &workshop.gate_stop,
        )?;
        (self.generation).close_with(jacoco, workshop, rule, &session.baseline, report)
    }

    /// A later module's suite borrows the mutants that the report then has as missed.
    fn pass_verdicts_on(&self, session: &mut Session) {
        let is_borrowed = |no: &MutantNo| session.loans.contains_key(no);
        let (borrowed, own): (Vec<_>, Vec<_>) =
            session.targets.open.iter().copied().partition(is_borrowed);
        let verdicts = own
            .into_iter()
            .filter_map(|no| Some((no, (self.verdict(no, session)?, None))));
        session.adoptions.verdicts = verdicts.collect();
        session.targets.open = borrowed;
    }
}

fn candidate(proposal: &Proposal, root: &Path) -> Candidate {
    Candidate {
        file: root.join(&proposal.file),
        addition: proposal.addition.clone(),
        from: proposal.from.clone(),
        generator: proposal.generator.clone().leak(),
        changes: Vec::new(),
        contrast: None,
    }
}
