//! The selector `kills`: a few classes at a time are judged, amplified and put through the gate.

use anyhow::Result;

use super::waves::{class_names, waves};
use super::workshop::timed;
use super::{Errand, Generation, Workshop};
use crate::baseline::Verdict;
use crate::gate::NewKills;
use crate::mutants::MutantNo;
use crate::pipeline::Context;
use crate::pipeline::progress::Progress;
use crate::pipeline::session::Session;
use crate::report::Report;

pub fn amplify(
    context: Context,
    generation: &mut Generation,
    session: &mut Session,
    report: &mut Report,
) -> Result<()> {
    let starting_tests = session.starting_tests();
    let (lab, baseline, events) = (&session.lab, &mut session.baseline, context.events);
    let mut workshop = Workshop::open(context, lab, baseline, starting_tests, session.suite_time)?;
    let mut rule = NewKills::default();
    let stop = workshop.search_stop.clone();
    let progress = Progress::new(session.targets.open.len(), events);
    let timings = &mut report.timings;
    for wave in waves(&session.targets.open, lab.catalog(), baseline) {
        let names = class_names(&wave, lab.catalog());
        events.phase(format!("Judging the mutants of {names}"));
        timed(timings, "judging", || {
            baseline.judge(lab, &wave, &stop, &|| progress.judged())
        })?;
        let is_gap = |no: &MutantNo| {
            matches!(
                baseline.verdict(*no),
                Some(Verdict::Survived | Verdict::Uncovered)
            )
        };
        let is_rejected =
            |no: &MutantNo| (context.settings.decisions).rejects_mutant(&lab.catalog().get(*no).id);
        let (rejected, gaps): (Vec<MutantNo>, Vec<_>) =
            wave.iter().copied().filter(is_gap).partition(is_rejected);
        report.rejected.mutants += rejected.len();
        let open = timed(timings, "gate", || {
            rule.open(&mut workshop.gate, &gaps, &stop)
        })?;
        workshop.amplifier.tally.pass(gaps.len() - open.len());
        progress.revise(wave.len(), open.len());
        if stop.reason().is_none() && !open.is_empty() {
            events.phase(format!("Amplifying the tests of {names}"));
            let errand = Errand {
                gaps: &open,
                pursuit: None,
                on_gaps: &|count| progress.searched(count),
            };
            workshop.amplify(&errand, &mut rule, baseline, timings)?;
        }
        if let Some(reason) = stop.reason() {
            report.stop_reason = reason.into();
            break;
        }
    }
    generation.close(workshop, &mut rule, baseline, report)
}
