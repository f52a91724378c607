//! `concern`: a model writes faults, the suite judges them, and tests are sought for those that survive.
//!
//! Our own search goes first. It costs nothing, and a fault that it catches is proven to be no
//! equivalent, whatever a model then says.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Context as _, Result};

use super::faults::{self, Faults};
use super::inquiry::{Inquiry, stage};
use super::subjects::{Pair, by_class, gaps_among, target_of};
use super::{Asking, Concerning};
use crate::gate::{Candidate, NewKills, Tally};
use crate::generators::amplify::{ChangePursuit, Errand, Place};
use crate::generators::model::{PromptKind, Record, Writer, flaw_of, judge_prompt, judgement_in};
use crate::lab::SpareRunners;
use crate::mutants::{Differ, MutantNo};
use crate::pipeline::amplify::{Generation, Workshop, timed};
use crate::pipeline::session::{Session, Timing, each_session};
use crate::pipeline::{Context, Settings};
use crate::report::{FaultEntry, ModelUse, MutantVerdict, Opinion, Report};

/// The simplest of our own tests for one fault that the gate gets to see.
const CANDIDATES_PER_FAULT: usize = 4;
/// A model gets a second try at the faults that its first tests did not catch.
const ROUNDS: [PromptKind; 2] = [PromptKind::Targets, PromptKind::CornerCases];

struct Hunt<'a> {
    context: Context<'a>,
    concerning: &'a Concerning,
    faults: &'a Faults,
    /// By the fault's id.
    opinions: BTreeMap<String, Opinion>,
}

pub fn concern(context: Context) -> Result<Report> {
    let concerning = context
        .settings
        .asking
        .concern
        .as_ref()
        .context("no concern was given")?;
    // A project that can take no new test should cost no call.
    Generation::begin(context)?;
    let (mut inquiry, mut report) = (Inquiry::open(context)?, Report::default());
    let faults = timed(&mut report.timings, "faults", || {
        faults::write(context, concerning, &mut inquiry)
    })?;
    let settings = Settings {
        asking: Asking {
            faults: faults.all.iter().map(|it| it.0.clone()).collect(),
            ..context.settings.asking.clone()
        },
        ..context.settings.clone()
    };
    let mut hunt = Hunt {
        context: Context {
            settings: &settings,
            // It has chosen the classes, and a fault may lie on any of their lines.
            change: None,
            ..context
        },
        concerning,
        faults: &faults,
        opinions: BTreeMap::new(),
    };
    let mut generation = Generation::begin(hunt.context)?;
    if !faults.all.is_empty() {
        each_session(
            hunt.context,
            Timing::Shared,
            &mut report,
            |session, report| hunt.in_module(&mut inquiry, &mut generation, session, report),
        )?;
    }
    report.stop_reason = context.stop.reason().map_or(report.stop_reason, Into::into);
    let caught = BTreeSet::from_iter(report.proposals.iter().flat_map(|it| it.kills.clone()));
    generation.finish(&mut report);
    report.model_use = Some(hunt.sum_up(&caught, &report));
    inquiry.finish(&mut report);
    Ok(report)
}

impl Hunt<'_> {
    fn in_module(
        &mut self,
        inquiry: &mut Inquiry,
        generation: &mut Generation,
        session: &mut Session,
        report: &mut Report,
    ) -> Result<()> {
        let (context, starting_tests, lab) = (self.context, session.starting_tests(), &session.lab);
        let mut workshop = Workshop::open(
            context,
            lab,
            &session.baseline,
            starting_tests,
            session.suite_time,
        )?;
        generation.keep_to(session.share, session.suite_time, &mut workshop);
        let stop = workshop.search_stop.clone();
        context.events.phase("Running the suite on the faults");
        timed(&mut report.timings, "judging", || {
            session
                .baseline
                .judge(lab, &session.targets.open, &stop, &|| ())
        })?;
        let gaps = gaps_among(&session.targets.open, session, context);
        let mut rule = NewKills::default();
        rule.open(&mut workshop.gate, &gaps, &stop)?;

        context
            .events
            .phase("Amplifying the tests that reach the faults");
        let own_share = stop.reserving(stop.remaining().unwrap_or_default() / 2);
        for gap in &gaps {
            if rule.is_open(*gap) && own_share.reason().is_none() {
                workshop.search_stop = own_share.clone();
                let candidates = timed(&mut report.timings, "amplifying", || {
                    search(*gap, &mut workshop, session)
                })?;
                (workshop.gate).admit(
                    candidates,
                    &mut rule,
                    &mut workshop.compiler,
                    &workshop.gate_stop,
                )?;
            }
        }
        workshop.search_stop = stop.clone();
        workshop.stock.suspects.clear();

        let mut differ = Differ::new(&lab.module().sources, &lab.module().encoding);
        timed(&mut report.timings, "asking", || {
            self.judge(&gaps, inquiry, (session, &mut differ), &workshop)
        });
        let is_equivalent = |no: &MutantNo| {
            self.opinions
                .get(&lab.catalog().get(*no).id)
                .is_some_and(|it| it.equivalent == Some(true))
        };
        let classes = by_class(&gaps, session);
        let mut pairs = Vec::from_iter(
            classes
                .iter()
                .filter_map(|it| Some((Pair::of(it[0], session)?, it))),
        );
        let mut writer = Writer::new(lab, &context.settings.asking.ensemble, "concern");
        for kind in ROUNDS {
            let errands = pairs.iter_mut().filter_map(|(pair, gaps)| {
                let open = gaps
                    .iter()
                    .filter(|it| rule.is_open(**it) && !is_equivalent(it));
                pair.errand(
                    open.map(|it| target_of(*it, session, &mut differ))
                        .collect(),
                )
            });
            let errands = Vec::from_iter(errands);
            if !errands.is_empty() && inquiry.goes_on(&stop) {
                context
                    .events
                    .phase("Asking for tests that catch the faults");
                timed(&mut report.timings, "asking", || {
                    inquiry.write_tests(&mut writer, (&errands, kind), &mut workshop, &mut rule)
                })?;
            }
        }
        report.stop_reason = stop.reason().map_or(report.stop_reason, Into::into);
        inquiry.close(generation, (workshop, &mut rule), session, report)
    }

    fn judge(
        &mut self,
        gaps: &[MutantNo],
        inquiry: &mut Inquiry,
        (session, differ): (&Session, &mut Differ),
        workshop: &Workshop,
    ) {
        let (mut ids, mut records) = (Vec::new(), Vec::new());
        for gap in gaps {
            let id = &session.lab.catalog().get(*gap).id;
            let written = self.faults.all.iter().find(|it| it.0.id == *id);
            if let Some((.., subject)) = written.filter(|_| !self.opinions.contains_key(id)) {
                let (budget, fault) = (
                    inquiry.models.prompt_budget(),
                    target_of(*gap, session, differ),
                );
                let call = judge_prompt(
                    &self.concerning.judge,
                    budget,
                    subject,
                    &fault,
                    &self.concerning.concern,
                );
                records.push(Record::new("judge", "equivalence", &subject.class, call));
                ids.push(id);
            }
        }
        self.context
            .events
            .phase("Asking whether the faults are equivalent");
        for (id, attempt) in ids
            .into_iter()
            .zip(inquiry.ask(records, &workshop.search_stop))
        {
            let Some(record) = attempt.map(|it| &mut inquiry.log.attempts[it]) else {
                continue;
            };
            let judgement = judgement_in(&record.replies[0].text);
            if judgement.equivalent.is_none() {
                record.flaw = flaw_of(&record.replies[0]).or(Some("the reply holds no judgement"));
            }
            let opinion = Opinion {
                equivalent: judgement.equivalent,
                relevant: judgement.relevant,
                reason: judgement.reason,
            };
            self.opinions.insert(id.clone(), opinion);
        }
    }

    /// `caught` has the faults of all proposals, those that wait too.
    fn sum_up(&self, caught: &BTreeSet<String>, report: &Report) -> ModelUse {
        let [mut survives, mut not_equivalent, mut catching] = [(); 3].map(|()| Tally::default());
        let mut entries = Vec::new();
        for (fault, attempt, _) in &self.faults.all {
            let opinion = self.opinions.get(&fault.id).cloned().unwrap_or_default();
            let verdict = report
                .mutants
                .items
                .iter()
                .find(|it| it.id == fault.id)
                .map(|it| it.verdict);
            match verdict.and_then(MutantVerdict::is_detected) {
                Some(true) => survives.fail("the suite catches it"),
                None => survives.fail("it could not be judged"),
                Some(false) => {
                    survives.pass(1);
                    match (caught.contains(&fault.id), opinion.equivalent) {
                        (false, Some(true)) => {
                            not_equivalent.fail("a model holds it to be equivalent")
                        }
                        (true, _) => [&mut not_equivalent, &mut catching]
                            .into_iter()
                            .for_each(|it| it.pass(1)),
                        (false, _) => {
                            not_equivalent.pass(1);
                            catching.fail("no test that catches it passed the gate");
                        }
                    }
                }
            }
            entries.push(FaultEntry {
                mutant: fault.id.clone(),
                attempt: *attempt,
                opinion,
            });
        }
        let stages = [
            ("replies", &self.faults.replies),
            ("builds", &self.faults.builds),
            ("differs", &self.faults.differs),
            ("survives", &survives),
            ("not-equivalent", &not_equivalent),
            ("caught", &catching),
        ];
        ModelUse {
            concern: Some(self.concerning.concern.text.clone()),
            fault_funnel: stages.map(|(name, tally)| stage(name, tally)).into(),
            faults: entries,
            ..ModelUse::default()
        }
    }
}

/// As `compare` would, with the faulty class as the other version.
fn search(fault: MutantNo, workshop: &mut Workshop, session: &Session) -> Result<Vec<Candidate>> {
    let catalog = session.lab.catalog();
    let mutant = catalog.get(fault);
    let on_its_line = catalog
        .mutants()
        .iter()
        .filter(|it| it.class == mutant.class && it.line == mutant.line);
    let on_its_line = on_its_line.filter(|it| it.no == fault || !catalog.needs_own_class(it.no));
    let waypoints = BTreeSet::from_iter(on_its_line.map(|it| it.no));
    let pursuit = ChangePursuit {
        other: &session.lab,
        replacements: vec![Arc::new(catalog.alone_with_fuel(fault)?)],
        spares: SpareRunners::default(),
        places: &[Place {
            name: mutant.id.clone(),
            here: BTreeSet::from([fault]),
            ..Place::default()
        }],
        changed_code: Some(&BTreeSet::from([fault])),
        suggestions: &[],
        broken_tests: &[],
        telling_tests: BTreeSet::new(),
    };
    let errand = Errand {
        gaps: &Vec::from_iter(waypoints),
        pursuit: Some(&pursuit),
        on_gaps: &|_| (),
    };
    let mut candidates = workshop.amplified(&errand, &session.baseline)?.candidates;
    candidates.retain_mut(|it| it.contrast.take().is_some_and(|it| it.passes_here));
    candidates.sort_by_key(|it| it.addition.text.len());
    candidates.truncate(CANDIDATES_PER_FAULT);
    Ok(candidates)
}
