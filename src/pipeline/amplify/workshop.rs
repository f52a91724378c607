//! One module's generators and gate, and the time that each may take.

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::baseline::Baseline;
use crate::gate::{Gate, Rule};
use crate::generators::amplify::{Amplifier, AmplifySettings, Errand};
use crate::generators::search::{Chase, Searcher};
use crate::hosting::{Haul, Stock};
use crate::jvm::Compiler;
use crate::lab::Lab;
use crate::oracle::OracleSettings;
use crate::pipeline::Context;
use crate::project::TestClassFilter;
use crate::report::Timings;
use crate::stop::Stop;

pub struct Workshop<'a> {
    pub lab: &'a Lab,
    pub stock: Stock<'a>,
    pub amplifier: Amplifier<'a>,
    /// If the run generates tests from nothing.
    pub searcher: Option<Searcher<'a>>,
    pub gate: Gate<'a>,
    pub compiler: Compiler,
    /// Comes early, since what is found must still get through the gate before the time is up.
    pub search_stop: Stop,
    pub gate_stop: Stop,
}

impl<'a> Workshop<'a> {
    /// `starting_tests` are indexes in the baseline, and `suite_time` is how long measuring it took.
    pub fn open(
        context: Context<'a>,
        lab: &'a Lab,
        baseline: &Baseline,
        starting_tests: Vec<usize>,
        suite_time: Duration,
    ) -> Result<Self> {
        let (settings, events) = (context.settings, context.events);
        let (jdk, module) = (lab.jdk(), lab.module());
        let amplify_settings = AmplifySettings {
            effort: settings.effort,
            seed: settings.seed,
            delta: settings.delta,
            assert_paths: settings.assert_paths,
            release: module.release.unwrap_or(jdk.release),
            amplifying: settings.amplifying.clone(),
        };
        let classes = lab.catalog().schemata().iter();
        let oracle = OracleSettings {
            delta: settings.delta,
            assert_paths: settings.assert_paths,
            max_assertions: settings.amplifying.max_assertions,
            project_classes: classes.map(|it| it.name.clone()).collect(),
        };
        let searcher = settings.generators.generates().then(|| {
            let filter = TestClassFilter::of(
                context.project,
                &settings.project,
                context.state_dir,
                module,
            )?;
            let budget = (settings.effort, settings.seed);
            anyhow::Ok(Searcher::new(
                lab,
                settings.generating.clone(),
                budget,
                filter,
                events,
            ))
        });
        let narrowed = settings.scope.narrows_the_suite();
        let reserve = closing_time(context, suite_time, context.stop.remaining());
        Ok(Self {
            lab,
            stock: Stock::new(
                lab,
                starting_tests,
                oracle,
                amplify_settings.release,
                events,
            ),
            amplifier: Amplifier::new(lab, amplify_settings, events),
            searcher: searcher.transpose()?,
            gate: Gate::new(lab, baseline, narrowed, settings.assert_paths, events),
            compiler: Compiler::start(jdk, module, context.state_dir)?,
            search_stop: context.stop.reserving(reserve),
            gate_stop: context.stop.with_grace(reserve),
        })
    }

    pub fn amplified(&mut self, errand: &Errand, baseline: &Baseline) -> Result<Haul> {
        let (compiler, stop) = (&mut self.compiler, &self.search_stop);
        (self.amplifier).amplify(errand, &mut self.stock, baseline, compiler, stop)
    }

    /// Searches from the suite's tests, and puts what it finds before the gate. Returns its trials.
    pub fn amplify(
        &mut self,
        errand: &Errand,
        rule: &mut dyn Rule,
        baseline: &Baseline,
        timings: &mut Timings,
    ) -> Result<usize> {
        let haul = timed(timings, "amplifying", || self.amplified(errand, baseline))?;
        self.admit(haul, rule, timings)
    }

    /// The same from nothing, if the run does that.
    pub fn generate(
        &mut self,
        chase: &Chase,
        rule: &mut dyn Rule,
        baseline: &Baseline,
        timings: &mut Timings,
    ) -> Result<usize> {
        let Some(searcher) = self
            .searcher
            .as_mut()
            .filter(|_| !chase.quarries.is_empty())
        else {
            return Ok(0);
        };
        let (compiler, stop) = (&mut self.compiler, &self.search_stop);
        let haul = timed(timings, "generating", || {
            searcher.generate(chase, &mut self.stock, baseline, compiler, stop)
        })?;
        self.admit(haul, rule, timings)
    }

    fn admit(&mut self, haul: Haul, rule: &mut dyn Rule, timings: &mut Timings) -> Result<usize> {
        timed(timings, "gate", || {
            (self.gate).admit(haul.candidates, rule, &mut self.compiler, &self.gate_stop)
        })?;
        Ok(haul.trials)
    }
}

/// A guess at what the gate needs after the search. A build may be far slower than guessed, so it
/// is at least an eighth of what is `left`, and at most half.
pub fn closing_time(context: Context, suite_time: Duration, left: Option<Duration>) -> Duration {
    let build = Duration::from_secs(if context.settings.build_check { 30 } else { 0 });
    let guess = Duration::from_secs(10) + 4 * suite_time + build;
    left.map_or(guess, |left| guess.clamp(left / 8, left / 2))
}

pub fn timed<R>(timings: &mut Timings, phase: &str, work: impl FnOnce() -> R) -> R {
    let started = Instant::now();
    let result = work();
    timings.add(phase, started.elapsed());
    result
}
