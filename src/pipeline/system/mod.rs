//! `api`, and `improve --api`: system tests for one module's service, and then unit tests for what they miss.

mod narrowing;
mod ranking;

use std::time::{Duration, Instant};

use anyhow::Result;

use super::amplify::{
    Generation, HeadStart, Workshop, cover, measure_coverage, timed, wanted_lines,
};
use super::session::{Session, Timing, each_session};
use super::{Context, Generators};
use crate::baseline::Verdict;
use crate::coverage::{Jacoco, Ledger, Measure, Probes};
use crate::gate::{Distinct, NewCoverage, NewKills, Rule, Selector};
use crate::generators::api::{self, ApiSettings, Commission, Ground};
use crate::lab::Base;
use crate::mutants::MutantNo;
use crate::project::TestClassFilter;
use crate::report::{ApiRun, Contribution, Ending, Report};
use crate::stop::Stop;

/// The gate and the closing build start the application about this often, one start after another.
const STARTS_IN_THE_GATE: u32 = 6;
const CLOSING_BUILD: Duration = Duration::from_secs(25);

pub fn api(context: Context, api: &ApiSettings) -> Result<Report> {
    let (project, settings) = narrowing::to_the_service(context, api)?;
    let context = Context {
        project: &project,
        settings: &settings,
        ..context
    };
    let module = narrowing::module_of(context)?;
    let ground = Ground::of(
        module,
        module.release.unwrap_or(project.jdk_of(module).release),
        api,
    )?;
    let (mut generation, mut report) = (Generation::begin(context)?, Report::default());
    each_session(context, Timing::Shared, &mut report, |session, report| {
        let mut run = Run {
            context,
            api,
            ground: &ground,
            generation: &mut generation,
            stop: context.stop.clone(),
        };
        match settings.selector {
            Selector::Coverage => run.for_coverage(Measure::Instructions, session, report),
            Selector::Lines => run.for_coverage(Measure::Lines, session, report),
            Selector::Kills => run.for_kills(session, report),
            Selector::All | Selector::Change => {
                let workshop = run.workshop(session, Base::Original)?;
                run.system_tests(workshop, &mut Distinct::default(), None, session, report)
            }
        }
    })?;
    generation.finish(&mut report);
    Ok(report)
}

struct Run<'r, 'a> {
    context: Context<'a>,
    api: &'r ApiSettings,
    ground: &'r Ground,
    generation: &'r mut Generation<'a>,
    /// By when the system tests should be through the gate.
    stop: Stop,
}

impl<'a> Run<'_, 'a> {
    fn workshop<'s>(&self, session: &'s Session, base: Base) -> Result<Workshop<'s>>
    where
        'a: 's,
    {
        let mut workshop = Workshop::open(
            self.context,
            &session.lab,
            &session.baseline,
            Vec::new(),
            session.suite_time,
        )?;
        workshop.gate.share_loaders(base);
        Ok(workshop)
    }

    fn for_coverage(
        &mut self,
        measure: Measure,
        session: &Session,
        report: &mut Report,
    ) -> Result<()> {
        let (context, started) = (self.context, Instant::now());
        let Some((jacoco, suite)) = measure_coverage(context, session, context.stop, report)?
        else {
            return Ok(());
        };
        let goes_on = context.settings.generators == Generators::Both;
        if goes_on {
            self.stop = context
                .stop
                .reserving(context.stop.remaining().unwrap_or_default() * 3 / 5);
        }
        let is_wanted = wanted_lines(context, session);
        let mut rule = NewCoverage::new(Ledger::new(&jacoco, measure, &is_wanted, suite.clone())?);
        let workshop = self.workshop(session, Base::Jacoco)?;
        self.system_tests(workshop, &mut rule, Some(&jacoco), session, report)?;
        if !goes_on || context.stop.reason().is_some() {
            return Ok(());
        }

        let (system, system_tests, system_time) = (
            self.generation.take_probes(),
            report.proposals.len(),
            started.elapsed(),
        );
        let mut known = suite.clone();
        known.add(&system);
        let order = ranking::classes(
            &Ledger::new(&jacoco, measure, &is_wanted, known.clone())?,
            &jacoco,
            &session.lab,
        );
        cover(
            context,
            measure,
            self.generation,
            session,
            (
                &jacoco,
                HeadStart {
                    known: known.clone(),
                    order,
                },
            ),
            report,
        )?;
        let unit = self.generation.take_probes();
        known.add(&unit);
        let row = |origin: &str, probes: &Probes, tests: usize, time: Duration| {
            anyhow::Ok(Contribution::new(
                origin,
                jacoco.count(probes)?,
                tests,
                time,
            ))
        };
        let (old_tests, new_tests) = (session.baseline.tests().len(), report.proposals.len());
        let manual = (old_tests > 0).then(|| row("manual", &suite, old_tests, session.suite_time));
        let rows = [
            row("system", &system, system_tests, system_time),
            row(
                "unit",
                &unit,
                new_tests - system_tests,
                started.elapsed() - system_time,
            ),
            row("combined", &known, old_tests + new_tests, started.elapsed()),
        ];
        report.api.get_or_insert_default().contributions =
            manual.into_iter().chain(rows).collect::<Result<_>>()?;
        Ok(())
    }

    fn for_kills(&mut self, session: &mut Session, report: &mut Report) -> Result<()> {
        let (context, open) = (self.context, &session.targets.open);
        context.events.phase("Judging the mutants");
        let stop = context
            .stop
            .reserving(context.stop.remaining().unwrap_or_default() / 2);
        timed(&mut report.timings, "judging", || {
            session.baseline.judge(&session.lab, open, &stop, &|| ())
        })?;
        let is_a_gap = |no: &MutantNo| {
            matches!(
                session.baseline.verdict(*no),
                Some(Verdict::Survived | Verdict::Uncovered)
            ) && !context
                .settings
                .decisions
                .rejects_mutant(&session.lab.catalog().get(*no).id)
        };
        let (mut workshop, mut rule) =
            (self.workshop(session, Base::Schemata)?, NewKills::default());
        rule.open(
            &mut workshop.gate,
            &Vec::from_iter(open.iter().copied().filter(is_a_gap)),
            context.stop,
        )?;
        self.system_tests(workshop, &mut rule, None, session, report)
    }

    fn system_tests(
        &mut self,
        mut workshop: Workshop,
        rule: &mut dyn Rule,
        jacoco: Option<&Jacoco>,
        session: &Session,
        report: &mut Report,
    ) -> Result<()> {
        let Context {
            settings,
            project,
            events,
            state_dir,
            ..
        } = self.context;
        let build = if settings.build_check {
            CLOSING_BUILD
        } else {
            Duration::ZERO
        };
        let reserve = |start: Duration| {
            let left = self.stop.remaining().unwrap_or_default();
            // Proofs of kills start it once for each, and a paced service takes long over each test.
            let least = if settings.selector == Selector::Kills || !self.api.pause.is_zero() {
                left * 3 / 4
            } else {
                left / 4
            };
            (start * STARTS_IN_THE_GATE + session.suite_time + build).clamp(least, left * 3 / 4)
        };
        let commission = Commission {
            lab: &session.lab,
            settings: self.api,
            ground: self.ground,
            filter: &TestClassFilter::of(
                project,
                &settings.project,
                state_dir,
                session.lab.module(),
            )?,
            hints: &settings.generating.hints,
            effort: settings.effort,
            seed: settings.seed,
            max_assertions: settings.amplifying.max_assertions,
            tells_boundaries: settings.selector == Selector::Kills,
            reserve: &reserve,
            search_stop: &self.stop,
            stop: self.context.stop,
            events,
        };
        let catch = timed(&mut report.timings, "requests", || {
            api::generate(&commission, &mut workshop.compiler)
        })?;
        report.api = Some(ApiRun::new(catch.requests, catch.operations, catch.skipped));
        if catch.was_cut_short {
            report.stop_reason = Ending::Time;
        }
        events.phase(format!(
            "Putting {} system tests through the gate",
            catch.candidates.len()
        ));
        timed(&mut report.timings, "gate", || {
            (workshop.gate).admit(
                catch.candidates,
                rule,
                &mut workshop.compiler,
                &workshop.gate_stop,
            )
        })?;
        (workshop.stock.suspects, workshop.stock.aims) = (catch.suspects, catch.findings);
        self.generation
            .close_with(jacoco, workshop, rule, &session.baseline, report)
    }
}
