//! From observations to assertions: runs a sketch on the original code and on mutants, and
//! chooses the checks that tell them apart.

mod choice;
mod contrast;
mod cover;
mod crash;
mod evidence;
mod line_ends;
mod probe;
mod trace;

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::Result;

pub use self::choice::Proof;
pub use self::contrast::{Contrast, Counterpart, Meeting, Symptom, is_linkage_failure};
pub use self::cover::probes_of;
pub use self::crash::Crash;
use self::evidence::Evidence;
pub use self::line_ends::has_platform_line_ends;
use self::probe::Request;
pub use self::probe::{Ending, Probe};
pub use self::trace::{Near, Trace};
use crate::lab::Runner;
use crate::mutants::MutantNo;
use crate::sketch::{Check, Expected, Literal, Sketch};

/// How many other mutants are run to see which checks say the most.
const MOST_BYSTANDERS: usize = 16;

pub struct OracleSettings {
    pub max_assertions: Option<usize>,
    /// Floating-point values that are this close count as equal.
    pub delta: f64,
    pub assert_paths: bool,
    /// Binary names. An exception that one of them makes is declared; any other is a crash.
    pub project_classes: BTreeSet<String>,
}

/// An oracle at work on one runner, which has the schemata and the hosts' copies loaded.
pub struct Oracle<'a> {
    runner: &'a mut Runner,
    settings: &'a OracleSettings,
    /// The mutants whose comparisons a probe reports.
    focus: Range<u32>,
    /// Observers that were seen to change what another returns.
    disturbing: BTreeSet<String>,
    /// The hosts that have run in this JVM, and whether they did so without their framework.
    warm_hosts: BTreeSet<(String, bool)>,
    /// How many sketches it has run.
    pub trials: usize,
}

impl<'a> Oracle<'a> {
    pub fn new(runner: &'a mut Runner, settings: &'a OracleSettings, focus: Range<u32>) -> Self {
        Self {
            runner,
            settings,
            focus,
            disturbing: BTreeSet::new(),
            warm_hosts: BTreeSet::new(),
            trials: 0,
        }
    }

    /// Runs a sketch on the original code, and under each of `watch` that it infects. This is the
    /// quick look of a search: a sketch that uses nothing of its host may run without it.
    pub fn probe(&mut self, sketch: &Sketch, watch: &[MutantNo]) -> Result<Probe> {
        let mut request = Request::new(sketch, watch);
        request.bare = !sketch.uses_its_host();
        self.send(sketch, request)
    }

    fn send(&mut self, sketch: &Sketch, mut request: Request) -> Result<Probe> {
        self.trials += 1;
        request.focus = [self.focus.start, self.focus.end];
        request.skipped.extend(self.disturbing.iter().cloned());
        let is_warm = !self
            .warm_hosts
            .insert((sketch.host.runs_in.clone(), request.bare));
        let probe = request.send(self.runner, sketch.host.one_at_a_time, is_warm)?;
        if probe.ending == Ending::Fatal {
            self.warm_hosts.clear();
        }
        Ok(probe)
    }

    /// The mutants of a probe that some check which can be trusted would catch.
    pub fn caught(&self, sketch: &Sketch, probe: &Probe) -> Vec<MutantNo> {
        Evidence::of(sketch, probe, self.settings).map_or_else(Vec::new, |it| it.caught())
    }

    /// The checks that catch the first of `targets`, and as many of the others as come cheaply.
    pub fn prove(&mut self, sketch: &Sketch, targets: &[MutantNo]) -> Result<Option<Proof>> {
        self.prove_among(sketch, targets, targets)
    }

    /// The same kills, by the checks that the most other faults on the sketch's path would fail too.
    pub fn strengthen(&mut self, sketch: &Sketch, proof: Proof) -> Result<Proof> {
        if proof.checks.iter().all(|it| it.path.is_empty())
            || proof
                .checks
                .iter()
                .any(|it| matches!(it.expected, Expected::Thrown(_)))
        {
            return Ok(proof);
        }
        let mut others = self.probe(sketch, &[])?.infected;
        others.retain(|no| !proof.kills.contains(no));
        let stride = others.len().div_ceil(MOST_BYSTANDERS).max(1);
        let watch: Vec<MutantNo> = (proof.kills.iter().chain(others.iter().step_by(stride)))
            .copied()
            .collect();
        let stronger = self.prove_among(sketch, &proof.kills, &watch)?;
        // A mutant that the suite kills may well have spoilt static state.
        let is_sound = self.also_caught(sketch, &proof, &proof.kills)?.len() == proof.kills.len();
        if !is_sound {
            self.runner.reload()?;
        }
        // Faults in the getter itself can make a flag look like the strongest check.
        let has_only_flags = |proof: &Proof| {
            let is_flag = |it: &Check| matches!(it.expected.literal(), Some(Literal::Boolean(_)));
            proof.checks.iter().all(is_flag)
        };
        Ok(stronger
            .filter(|it| !has_only_flags(it) || has_only_flags(&proof))
            .filter(|it| {
                is_sound && it.kills == proof.kills && it.checks.len() <= proof.checks.len()
            })
            .unwrap_or(proof))
    }

    /// How a sketch crashed the code, if it did.
    pub fn crash(&self, sketch: &Sketch, ending: &Ending) -> Option<Crash> {
        crash::of(sketch, ending, self.settings)
    }

    fn prove_among(
        &mut self,
        sketch: &Sketch,
        targets: &[MutantNo],
        watch: &[MutantNo],
    ) -> Result<Option<Proof>> {
        let mut request = Request::new(sketch, watch);
        request.elsewhere = true;
        let probe = self.send(sketch, request)?;
        let Some(evidence) = Evidence::of(sketch, &probe, self.settings) else {
            return Ok(None);
        };
        let Some(choice) = choice::Choice::catching(sketch, &evidence, targets) else {
            return Ok(None);
        };
        self.complete(sketch, choice)
    }

    /// Checks of the steady values that a sketch shows, for a test whose proof is no mutant. None if
    /// it crashes the code, or shows nothing that can be asserted.
    pub fn describe(&mut self, sketch: &Sketch) -> Result<Option<Proof>> {
        let probe = self.look(sketch, |it| it.elsewhere = true)?;
        match Evidence::of(sketch, &probe, self.settings) {
            Some(evidence) => self.complete(sketch, choice::Choice::describing(sketch, &evidence)),
            None => Ok(None),
        }
    }

    fn complete(&mut self, sketch: &Sketch, choice: choice::Choice) -> Result<Option<Proof>> {
        let before = match choice.needs_an_effect() {
            true => Some(self.look(sketch, |it| it.without_last = true)?),
            false => None,
        };
        let before = before
            .as_ref()
            .map(|probe| evidence::checks_of(sketch, probe));
        Ok(choice.completed(before.as_deref()))
    }

    /// Those of `others` that the checks of a proof catch as they stand.
    pub fn also_caught(
        &mut self,
        sketch: &Sketch,
        proof: &Proof,
        others: &[MutantNo],
    ) -> Result<Vec<MutantNo>> {
        let probe = self.probe(sketch, others)?;
        let evidence = Evidence::of(sketch, &probe, self.settings);
        Ok(evidence.map_or_else(Vec::new, |it| it.caught_by(&proof.checks)))
    }

    fn look(&mut self, sketch: &Sketch, adjust: impl FnOnce(&mut Request)) -> Result<Probe> {
        let mut request = Request::new(sketch, &[]);
        request.report = true;
        adjust(&mut request);
        self.send(sketch, request)
    }

    /// Stops using each observer of this sketch's subjects that changes what another returns.
    ///
    /// Observers are called in the order of their names. If the opposite order gives the same
    /// values, none disturbs another; otherwise each is left out in turn to find which does.
    pub fn drop_disturbing_observers(&mut self, sketch: &Sketch) -> Result<()> {
        for reversed in [false, true] {
            let usual = self.look(sketch, |it| it.reversed = reversed)?;
            let opposite = self.look(sketch, |it| it.reversed = !reversed)?;
            if evidence::agree(sketch, &usual, &opposite) {
                break;
            }
            for observer in usual.observers() {
                let without = self.look(sketch, |it| {
                    it.reversed = reversed;
                    it.skipped.push(observer.clone());
                })?;
                if !evidence::agree(sketch, &usual, &without) {
                    self.disturbing.insert(observer);
                }
            }
        }
        Ok(())
    }
}
