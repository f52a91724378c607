//! One module's amplifier and gate, and the time that each may take.

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::baseline::Baseline;
use crate::gate::{Gate, Rule};
use crate::generators::amplify::{Amplifier, AmplifySettings, Pursuit};
use crate::jvm::Compiler;
use crate::lab::Lab;
use crate::mutants::MutantNo;
use crate::pipeline::Context;
use crate::report::Timings;
use crate::stop::Stop;

pub struct Workshop<'a> {
    pub lab: &'a Lab,
    pub amplifier: Amplifier<'a>,
    pub gate: Gate<'a>,
    pub compiler: Compiler,
    /// Comes early, since what is found must still get through the gate before the time is up.
    pub search_stop: Stop,
    pub gate_stop: Stop,
}

/// What one search is to find.
pub struct Errand<'a> {
    /// Sorted. With a pursuit they are only waypoints.
    pub gaps: &'a [MutantNo],
    pub pursuit: Option<&'a dyn Pursuit>,
    /// Hears of each few gaps that are done.
    pub on_gaps: &'a (dyn Fn(usize) + Sync),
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
        let narrowed = settings.scope.narrows_the_suite();
        let reserve = closing_time(context, suite_time, context.stop.remaining());
        Ok(Self {
            lab,
            amplifier: Amplifier::new(lab, starting_tests, amplify_settings, events),
            gate: Gate::new(lab, baseline, narrowed, settings.assert_paths, events),
            compiler: Compiler::start(jdk, module, context.state_dir)?,
            search_stop: context.stop.reserving(reserve),
            gate_stop: context.stop.with_grace(reserve),
        })
    }

    /// Searches, and puts what it finds before the gate.
    pub fn amplify(
        &mut self,
        errand: &Errand,
        rule: &mut dyn Rule,
        baseline: &Baseline,
        timings: &mut Timings,
    ) -> Result<()> {
        let candidates = timed(timings, "amplifying", || {
            self.amplifier.amplify(
                errand.gaps,
                errand.pursuit,
                baseline,
                &mut self.compiler,
                &self.search_stop,
                errand.on_gaps,
            )
        })?;
        timed(timings, "gate", || {
            self.gate
                .admit(candidates, rule, &mut self.compiler, &self.gate_stop)
        })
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
