//! The selector `kills`: a few classes at a time are judged, searched and put through the gate.

use std::collections::{BTreeSet, VecDeque};

use anyhow::Result;

use super::shares::Shares;
use super::waves::{class_names, waves};
use super::workshop::timed;
use super::{Generation, Workshop};
use crate::baseline::Verdict;
use crate::gate::NewKills;
use crate::mutants::MutantNo;
use crate::pipeline::Context;
use crate::pipeline::asking::Extension;
use crate::pipeline::progress::Progress;
use crate::pipeline::session::Session;
use crate::report::Report;
use crate::stop::{Stop, StopReason};

pub fn amplify(
    context: Context,
    generation: &mut Generation,
    extension: Option<&mut Extension>,
    session: &mut Session,
    report: &mut Report,
) -> Result<()> {
    let (starting_tests, claimed) = (session.starting_tests(), session.claimed_loans());
    let may_start = !starting_tests.is_empty()
        || (context.settings.generators.generates() && context.settings.scope.tests.is_empty());
    let (lab, baseline, events) = (&session.lab, &mut session.baseline, context.events);
    let mut workshop = Workshop::open(context, lab, baseline, starting_tests, session.suite_time)?;
    generation.keep_to(session.share, session.suite_time, &mut workshop);
    let mut rule = NewKills::default();
    let whole = workshop.search_stop.clone();
    // A model comes last, since it costs money, and a third of the time is kept for it.
    let stop = match extension {
        Some(_) => whole.reserving(whole.remaining().unwrap_or_default() / 3),
        None => whole.clone(),
    };
    workshop.search_stop = stop.clone();
    let progress = Progress::new(session.targets.open.len(), events);
    let timings = &mut report.timings;
    // Whatever else the time allows, an earlier module's proposal should not claim what this suite kills.
    timed(timings, "judging", || {
        baseline.judge(lab, &claimed, &workshop.gate_stop, &|| ())
    })?;
    let class_of = |no: MutantNo| &lab.catalog().get(no).class;
    let borrowed = session.loans.keys().copied();
    let reached = borrowed.filter(|no| !baseline.covering(*no).is_empty());
    let reached_classes = BTreeSet::from_iter(reached.map(class_of));
    let is_told_to = !context.settings.scope.tests.is_empty();
    let mut pending = VecDeque::from(waves(&session.targets.open, lab.catalog(), baseline));
    let mut shares = Shares::new(context, &mut workshop, &mut rule);
    while let Some(mut wave) = pending.pop_front() {
        let names = class_names(&wave, lab.catalog());
        events.phase(format!("Judging the mutants of {names}"));
        let judging_stop = leaving_time_to_search(&stop);
        timed(timings, "judging", || {
            baseline.judge(lab, &wave, &judging_stop, &|| progress.judged())
        })?;
        if judging_stop.reason() == Some(StopReason::Time) {
            let rest = Vec::from_iter(wave.extract_if(.., |no| baseline.verdict(*no).is_none()));
            if !rest.is_empty() {
                report.stop_reason = StopReason::Time.into();
                pending.push_front(rest);
            }
        }
        let is_gap = |&no: &MutantNo| {
            let is_ours = session.loans.get(&no).is_none_or(|loan| {
                let reaches_its_class = reached_classes.contains(class_of(no));
                loan.is_to_be_aimed_at(no, baseline, reaches_its_class, is_told_to)
            });
            let is_missed = matches!(
                baseline.verdict(no),
                Some(Verdict::Survived | Verdict::Uncovered)
            );
            may_start && is_missed && is_ours
        };
        let is_rejected =
            |no: &MutantNo| (context.settings.decisions).rejects_mutant(&lab.catalog().get(*no).id);
        let (rejected, gaps): (Vec<MutantNo>, Vec<_>) =
            wave.iter().copied().filter(is_gap).partition(is_rejected);
        report.rejected.mutants += rejected.len();
        let open = timed(timings, "gate", || {
            shares.rule.open(&mut shares.workshop.gate, &gaps, &stop)
        })?;
        shares.workshop.stock.aims.pass(gaps.len() - open.len());
        progress.revise(wave.len(), open.len());
        if stop.reason().is_none() && !open.is_empty() {
            shares.take_wave(open, baseline, timings, &|count| progress.searched(count))?;
        }
        if let Some(reason) = stop.reason() {
            report.stop_reason = reason.into();
            break;
        }
    }
    shares.go_on_while_it_pays(baseline, timings)?;
    report.stop_reason = stop.reason().map_or(report.stop_reason, Into::into);
    workshop.search_stop = whole;
    let open = rule.open_count();
    if let Some(extension) = extension {
        extension.at_open_gaps((&mut workshop, &mut rule), session, report)?;
    }
    timed(&mut report.timings, "gate", || {
        rule.settle(&mut workshop.gate, &workshop.gate_stop)
    })?;
    workshop.stock.aims.redeem(open - rule.open_count());
    generation.close(workshop, &mut rule, &session.baseline, report)
}

/// Under a slow suite, one wave could take all the time, and its gaps would get none.
fn leaving_time_to_search(stop: &Stop) -> Stop {
    stop.reserving(stop.remaining().unwrap_or_default() / 3)
}
