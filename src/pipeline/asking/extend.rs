//! `extend`: an ensemble of prompts, models and temperatures extends the test classes that have
//! the most gaps. Each prompt has a round, and is shown only what the earlier rounds left open.

use std::cmp::Reverse;

use anyhow::Result;

use super::inquiry::Inquiry;
use super::subjects::{Pair, by_class, gaps_among, target_of};
use crate::bytecode::signature_label;
use crate::coverage::{Ledger, Measure};
use crate::gate::{NewCoverage, NewKills, Rule, Selector};
use crate::generators::model::{Target, Writer};
use crate::mutants::{Differ, MutantNo};
use crate::pipeline::Context;
use crate::pipeline::amplify::{Generation, Workshop, timed, wanted_lines};
use crate::pipeline::progress::Progress;
use crate::pipeline::session::{Session, Timing, each_session};
use crate::report::Report;

pub struct Extension<'a> {
    context: Context<'a>,
    inquiry: Inquiry<'a>,
    /// How many more classes may be asked about, and how many were not.
    classes_left: usize,
    passed_over: usize,
}

pub fn extend(context: Context) -> Result<Report> {
    let mut generation = Generation::begin(context)?;
    let (mut extension, mut report) = (Extension::begin(context)?, Report::default());
    each_session(context, Timing::Shared, &mut report, |session, report| {
        let generation = &mut generation;
        match context.settings.selector {
            Selector::Coverage => {
                extension.for_coverage(Measure::Instructions, generation, session, report)
            }
            Selector::Lines => extension.for_coverage(Measure::Lines, generation, session, report),
            _ => extension.for_kills(generation, session, report),
        }
    })?;
    generation.finish(&mut report);
    extension.finish(&mut report);
    Ok(report)
}

impl<'a> Extension<'a> {
    pub fn begin(context: Context<'a>) -> Result<Self> {
        Ok(Self {
            inquiry: Inquiry::open(context)?,
            classes_left: context.settings.asking.max_classes,
            passed_over: 0,
            context,
        })
    }

    /// Comes after the generation has written the gate's funnel.
    pub fn finish(self, report: &mut Report) {
        if let count @ 1.. = self.passed_over {
            self.context.events.warn(format!(
                "{count} more classes have gaps that no model was asked about; --max-classes or --class takes them in"
            ));
        }
        self.inquiry.finish(report);
    }

    /// Asks about those of the judged mutants that are gaps, and that `rule` still holds open.
    pub fn at_open_gaps(
        &mut self,
        (workshop, rule): (&mut Workshop, &mut NewKills),
        session: &Session,
        report: &mut Report,
    ) -> Result<()> {
        let (catalog, module) = (session.lab.catalog(), session.lab.module());
        let mut gaps = gaps_among(&session.targets.open, session, self.context);
        gaps.retain(|it| rule.is_open(*it));
        let mut differ = Differ::new(&module.sources, &module.encoding);
        let classes = by_class(&gaps, session)
            .into_iter()
            .map(|it| (it[0], it.len()));
        let targets = |rule: &NewKills, pair: &Pair| {
            let own = gaps.iter().filter(|it| {
                rule.is_open(**it) && catalog.get(**it).outermost_class() == pair.subject.class
            });
            own.map(|it| target_of(*it, session, &mut differ)).collect()
        };
        self.rounds(
            classes.collect(),
            targets,
            (workshop, rule),
            session,
            report,
        )
    }

    fn for_kills(
        &mut self,
        generation: &mut Generation,
        session: &mut Session,
        report: &mut Report,
    ) -> Result<()> {
        let (context, lab) = (self.context, &session.lab);
        let mut workshop = Workshop::open(
            context,
            lab,
            &session.baseline,
            Vec::new(),
            session.suite_time,
        )?;
        generation.keep_to(session.share, session.suite_time, &mut workshop);
        let (stop, open) = (workshop.search_stop.clone(), &session.targets.open);
        context.events.phase("Judging the mutants");
        let (progress, judging) = (
            Progress::of_search(open.len(), context.events),
            stop.reserving(stop.remaining().unwrap_or_default() / 2),
        );
        timed(&mut report.timings, "judging", || {
            session
                .baseline
                .judge(lab, open, &judging, &|| progress.searched(1))
        })?;

        let gaps = gaps_among(open, session, context);
        let mut rule = NewKills::default();
        rule.open(&mut workshop.gate, &gaps, &stop)?;
        self.at_open_gaps((&mut workshop, &mut rule), session, report)?;
        if let Some(reason) = judging.reason().filter(|_| {
            open.iter()
                .any(|it| session.baseline.verdict(*it).is_none())
        }) {
            report.stop_reason = reason.into();
        }
        self.inquiry
            .close(generation, (workshop, &mut rule), session, report)
    }

    fn for_coverage(
        &mut self,
        measure: Measure,
        generation: &mut Generation,
        session: &Session,
        report: &mut Report,
    ) -> Result<()> {
        let (context, catalog) = (self.context, session.lab.catalog());
        let mut workshop = Workshop::open(
            context,
            &session.lab,
            &session.baseline,
            Vec::new(),
            session.suite_time,
        )?;
        generation.keep_to(session.share, session.suite_time, &mut workshop);
        let Some((jacoco, probes)) =
            self.inquiry
                .suite_coverage(session, &workshop.search_stop, report)?
        else {
            report.stop_reason = workshop
                .search_stop
                .reason()
                .map_or(report.stop_reason, Into::into);
            return Ok(());
        };
        report
            .coverage
            .get_or_insert_default()
            .add_module(jacoco.count(&probes)?);
        let is_wanted = wanted_lines(context, session);
        let mut rule = NewCoverage::new(Ledger::new(&jacoco, measure, &is_wanted, probes)?);

        let is_in = |class: &str, outermost: &str| class.split('$').next() == Some(outermost);
        let classes = by_class(&session.targets.open, session)
            .into_iter()
            .map(|mutants| {
                let class = catalog.get(mutants[0]).outermost_class();
                (
                    mutants[0],
                    rule.ledger()
                        .missed()
                        .filter(|it| is_in(&it.class.name, class))
                        .count(),
                )
            });
        let classes = classes.filter(|(_, missed)| *missed > 0).collect();
        let targets = |rule: &NewCoverage, pair: &Pair| {
            let own = rule
                .ledger()
                .missed()
                .filter(|it| is_in(&it.class.name, &pair.subject.class));
            let described = own.map(|missed| {
                let line = missed.line;
                let code = pair
                    .subject
                    .text
                    .lines()
                    .nth((line.number as usize).saturating_sub(1));
                let method = signature_label(&missed.class.name, &line.method, &line.descriptor);
                let part =
                    match rule.ledger().instructions_missed_at(missed.place) < line.instructions {
                        true => "all of ",
                        false => "",
                    };
                Target {
                    line: line.number,
                    words: format!(
                        "No test runs {part}line {}, in {method}: {:.300}",
                        line.number,
                        code.unwrap_or_default().trim()
                    ),
                }
            });
            described.collect()
        };
        self.rounds(
            classes,
            targets,
            (&mut workshop, &mut rule),
            session,
            report,
        )?;
        generation.close(workshop, &mut rule, &session.baseline, report)
    }

    /// Each of the `classes` is given by one of its mutants, with the number of its gaps.
    fn rounds<R: Rule>(
        &mut self,
        mut classes: Vec<(MutantNo, usize)>,
        mut targets: impl FnMut(&R, &Pair) -> Vec<Target>,
        (workshop, rule): (&mut Workshop, &mut R),
        session: &Session,
        report: &mut Report,
    ) -> Result<()> {
        let asking = &self.context.settings.asking;
        classes.sort_by_key(|(_, gaps)| Reverse(*gaps));
        let mut pairs = Vec::from_iter(
            classes
                .into_iter()
                .filter_map(|(it, _)| Pair::of(it, session)),
        );
        self.passed_over += pairs.len().saturating_sub(self.classes_left);
        pairs.truncate(self.classes_left);
        self.classes_left -= pairs.len();
        let mut writer = Writer::new(&session.lab, &asking.ensemble, "extend");
        for kind in &asking.prompts {
            let open = Vec::from_iter(pairs.iter().map(|it| targets(rule, it)));
            let errands = Vec::from_iter(
                pairs
                    .iter_mut()
                    .zip(open)
                    .filter_map(|(pair, open)| pair.errand(open)),
            );
            if errands.is_empty() || !self.inquiry.goes_on(&workshop.search_stop) {
                break;
            }
            self.context
                .events
                .phase(format!("Asking for tests, with the prompt {}", kind.name()));
            let admitted = workshop.gate.admitted_count();
            timed(&mut report.timings, "asking", || {
                self.inquiry
                    .write_tests(&mut writer, (&errands, *kind), workshop, rule)
            })?;
            // Beside the generators that cost nothing, a model is asked only while it pays.
            if asking.is_last_resort && workshop.gate.admitted_count() == admitted {
                break;
            }
        }
        report.stop_reason = workshop
            .search_stop
            .reason()
            .map_or(report.stop_reason, Into::into);
        Ok(())
    }
}
