//! What both runs with a model share: the provider, the log of attempts, and how those are reported.

use anyhow::Result;

use crate::coverage::{Jacoco, Ledger, Measure, Probes, probes_of_suite};
use crate::gate::{NotingCoverage, Rule, Tally};
use crate::generators::model::{Errand, Gateway, Log, PromptKind, Record, Writer};
use crate::models::{self, Halt, ModelSettings, Models};
use crate::pipeline::Context;
use crate::pipeline::amplify::{Generation, Workshop, timed};
use crate::pipeline::session::Session;
use crate::pipeline::suite_coverage::test_classes;
use crate::report::{
    Attempt, Ending, FailingTest, Halting, ModelUse, Prompt, Report, Stage, relative_path,
};
use crate::stop::Stop;

pub struct Inquiry<'a> {
    context: Context<'a>,
    pub models: Models,
    pub log: Log,
    /// What a dry run would have asked.
    unasked: Vec<Record>,
}

impl<'a> Inquiry<'a> {
    pub fn open(context: Context<'a>) -> Result<Self> {
        let asking = &context.settings.asking;
        // A dry run needs no provider, and no key for the one that is named.
        let provider = ModelSettings {
            provider: asking.provider.provider.clone().filter(|_| !asking.is_dry),
            ..asking.provider.clone()
        };
        Ok(Self {
            models: Models::open(&provider, context.events)?,
            log: Log::default(),
            unasked: Vec::new(),
            context,
        })
    }

    /// Whether more may be asked.
    pub fn goes_on(&self, stop: &Stop) -> bool {
        self.models.halt().is_none() && stop.reason().is_none()
    }

    /// The place in the log of each that was answered.
    pub fn ask(&mut self, records: Vec<Record>, stop: &Stop) -> Vec<Option<usize>> {
        if self.context.settings.asking.is_dry {
            self.unasked.extend(records);
            return Vec::new();
        }
        self.log.ask(records, &self.models, stop)
    }

    /// One prompt for each errand, to every member of the ensemble.
    pub fn write_tests(
        &mut self,
        writer: &mut Writer,
        (errands, kind): (&[Errand], PromptKind),
        workshop: &mut Workshop,
        rule: &mut dyn Rule,
    ) -> Result<()> {
        if self.context.settings.asking.is_dry {
            self.unasked
                .extend(writer.plan(errands, kind, self.models.prompt_budget())?);
            return Ok(());
        }
        let mut gateway = Gateway {
            gate: &mut workshop.gate,
            rule,
            compiler: &mut workshop.compiler,
            stops: (&workshop.search_stop, &workshop.gate_stop),
        };
        writer.write(errands, kind, &self.models, &mut gateway, &mut self.log)
    }

    /// None if `stop` came first.
    pub fn suite_coverage(
        &self,
        session: &Session,
        stop: &Stop,
        report: &mut Report,
    ) -> Result<Option<(Jacoco, Probes)>> {
        let (context, scope) = (self.context, &self.context.settings.scope);
        context.events.phase("Measuring the suite's coverage");
        timed(&mut report.timings, "coverage", || {
            let is_wanted = |class: &str| scope.aims_at_class(class);
            let jacoco =
                Jacoco::start(&session.lab, &is_wanted, context.state_dir, context.events)?;
            let classes = test_classes(&session.baseline, scope.narrows_the_suite());
            let probes = probes_of_suite(&session.lab, &classes, stop, context.events)?;
            Ok(probes.map(|it| (jacoco, it)))
        })
    }

    /// Closes the gate, and notes of each test that passes whether it also adds coverage.
    pub fn close(
        &self,
        generation: &mut Generation,
        (workshop, rule): (Workshop, &mut dyn Rule),
        session: &Session,
        report: &mut Report,
    ) -> Result<()> {
        let is_worth_measuring =
            workshop.gate.admitted_count() > 0 && workshop.search_stop.reason().is_none();
        let measured =
            is_worth_measuring.then(|| self.suite_coverage(session, &workshop.search_stop, report));
        let Some((jacoco, probes)) = measured.transpose()?.flatten() else {
            return generation.close(workshop, rule, &session.baseline, report);
        };
        let suite = Ledger::new(&jacoco, Measure::Instructions, &|_, _| true, probes)?;
        generation.close(
            workshop,
            &mut NotingCoverage { rule, suite },
            &session.baseline,
            report,
        )
    }

    /// Comes after the generation has written the gate's funnel.
    pub fn finish(self, report: &mut Report) {
        let mut attempts = Vec::from_iter(self.log.attempts.iter().map(|it| self.attempt(it)));
        for proposal in &mut report.proposals {
            let (host, name) = (&proposal.addition.host, &proposal.addition.name);
            // A new class is named after the one that the test was written for.
            let is_it = |it: &(String, String)| {
                it.1 == *name && host.starts_with(it.0.trim_end_matches("Test"))
            };
            let mut records = self.log.attempts.iter();
            proposal.attempt = records.position(|it| it.candidates.iter().any(is_it));
            proposal
                .attempt
                .into_iter()
                .for_each(|it| attempts[it].kept += 1);
            proposal.adds_coverage = proposal
                .adds_coverage
                .or((!proposal.covers.is_empty()).then_some(true));
        }
        report
            .funnel
            .retain(|it| it.stage != "aims" || self.context.settings.asking.is_last_resort);
        let stages = [
            stage("replies", &self.log.replies),
            stage("new-tests", &self.log.tests),
        ];
        let first = report
            .funnel
            .iter()
            .take_while(|it| it.stage == "aims")
            .count();
        report.funnel.splice(first..first, stages);

        let halt = self.models.halt().map(|halt| match halt {
            Halt::Cap(cause) => (Ending::Cap, cause, "Raise the cap to ask more.".to_owned()),
            Halt::Failed { cause, next_step } => (Ending::Provider, cause, next_step),
        });
        match &halt {
            _ if report.stop_reason == Ending::Interrupted => {}
            Some((ending, ..)) => report.stop_reason = *ending,
            None if self.context.settings.asking.is_dry => report.stop_reason = Ending::DryRun,
            None => {}
        }
        let prompts = self.unasked.iter().map(|it| Prompt {
            class: it.class.clone(),
            model: it.call.model.clone(),
            prompt: it.prompt.clone(),
            temperature: it.call.temperature,
            text: models::as_text(&it.call),
        });
        report.model_use = Some(ModelUse {
            attempts,
            prompts: prompts.collect(),
            halt: halt.map(|(_, cause, next_step)| Halting { cause, next_step }),
            ..report.model_use.take().unwrap_or_default()
        });
    }

    fn attempt(&self, record: &Record) -> Attempt {
        let replies = || record.replies.iter();
        Attempt {
            role: record.role.to_owned(),
            model: record.call.model.clone(),
            prompt: record.prompt.clone(),
            temperature: record.call.temperature,
            class: record.class.clone(),
            file: record.file.as_ref().map_or_else(String::new, |it| {
                relative_path(&self.context.project.root, it)
            }),
            flaw: record.flaw.map(String::from),
            tests: record.tests,
            built: record.built,
            passed: record.passed,
            kept: 0,
            failing: Vec::from_iter(record.failing.iter().map(|(test, reason)| FailingTest {
                name: test.name.clone(),
                reason: reason.clone(),
                text: test.text.clone(),
            })),
            calls: record.replies.len(),
            input_tokens: replies().map(|it| it.input_tokens).sum(),
            output_tokens: replies().map(|it| it.output_tokens).sum(),
            tokens_estimated: replies().any(|it| it.tokens_estimated),
            cost: replies().map(|it| it.cost).sum(),
            seconds: replies().map(|it| it.seconds).sum(),
        }
    }
}

pub fn stage(name: &str, tally: &Tally) -> Stage {
    Stage {
        stage: name.to_owned(),
        entered: tally.entered,
        passed: tally.passed,
        commonest_reason: tally.commonest_reason().map(str::to_owned),
    }
}
