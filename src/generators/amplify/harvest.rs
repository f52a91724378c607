//! Turns the sketches that catch something into the few tests that are worth offering.

use std::collections::BTreeMap;

use anyhow::Result;

use super::gap::Gap;
use super::home;
use super::unit::Context;

use crate::mutants::{Mutant, MutantNo, Operator};
use crate::oracle::{Crash, Oracle, Probe};
use crate::polish::{self, Finding, TOO_FLAWED};
use crate::sketch::{Sketch, Step};

const MOST_CRASHES: usize = 6;
/// The flaws of a test that stands elsewhere than in the test class of what it calls.
const MISPLACED: usize = 3;

pub struct Harvest<'a> {
    context: &'a Context<'a>,
    seeds: &'a [&'a Sketch],
    /// Each with its flaws.
    findings: Vec<(Finding, usize)>,
    /// The plainest input found for each site.
    pub crashes: BTreeMap<String, (Crash, Finding)>,
}

impl<'a> Harvest<'a> {
    pub fn new(context: &'a Context<'a>, seeds: &'a [&'a Sketch]) -> Self {
        Self {
            context,
            seeds,
            findings: Vec::new(),
            crashes: BTreeMap::new(),
        }
    }

    /// Makes one finding for each method whose gaps the sketch catches, so that each tests one thing.
    pub fn take(
        &mut self,
        oracle: &mut Oracle,
        gaps: &mut [Gap],
        sketch: &Sketch,
        mut caught: Vec<MutantNo>,
    ) -> Result<()> {
        let catalog = self.context.catalog;
        let method = |no: MutantNo| (&catalog.get(no).class, &catalog.get(no).method);
        while let Some(first) = caught.first().copied() {
            let together = caught.iter().filter(|no| method(**no) == method(first));
            let together: Vec<MutantNo> = together.copied().collect();
            let Some(mut finding) = self.polished(oracle, sketch, &together)? else {
                caught.remove(0);
                continue;
            };
            let own_flaws = finding.flaws()
                + MISPLACED
                    * usize::from(home::is_misplaced(
                        &finding.sketch,
                        &catalog.get(first).class,
                        self.context.seeds,
                    ))
                + TOO_FLAWED * usize::from(looks_away(&finding.sketch, catalog.get(first)));
            let aimed_at = gaps.iter().find(|gap| gap.aim.gap == first);
            let flaws = own_flaws + aimed_at.map_or(0, |gap| gap.detour(&finding));

            let others = gaps.iter().map(|gap| gap.aim.gap);
            let others: Vec<MutantNo> = others
                .filter(|no| !finding.proof.kills.contains(no))
                .collect();
            let also = oracle.also_caught(&finding.sketch, &finding.proof, &others)?;
            finding.proof.kills.extend(also);
            let kills = &finding.proof.kills;
            caught.retain(|no| !kills.contains(no));
            let closed = gaps.iter_mut().filter(|gap| kills.contains(&gap.aim.gap));
            closed.for_each(|gap| gap.caught_with(flaws.max(own_flaws + gap.detour(&finding))));
            self.findings.push((finding, flaws));
        }
        Ok(())
    }

    fn polished(
        &self,
        oracle: &mut Oracle,
        sketch: &Sketch,
        targets: &[MutantNo],
    ) -> Result<Option<Finding>> {
        let (index, mutant) = (
            &self.context.supplies.index,
            self.context.catalog.get(targets[0]),
        );
        let Some(mut finding) = polish::minimise(oracle, sketch, targets, &mutant.method, index)?
        else {
            return Ok(None);
        };
        let may_add_calls = self.context.settings.amplifying.adds_calls();
        if let Some(direct) = finding
            .with_observer_as_call(&mutant.method, index)
            .filter(|_| may_add_calls)
        {
            let direct =
                polish::minimise(oracle, &direct, &finding.proof.kills, &mutant.method, index)?;
            finding = direct.unwrap_or(finding);
        }
        if !self.context.settings.amplifying.stays_in_its_class
            && let Some(moved) =
                home::moved(&finding, &mutant.class, self.seeds, self.context.seeds)
            && let Some(proof) = oracle.prove(&moved, &finding.proof.kills)?
        {
            finding = Finding {
                sketch: moved,
                proof,
            };
        }
        finding.proof = oracle.strengthen(&finding.sketch, finding.proof)?;
        if finding.flaws() < TOO_FLAWED {
            polish::mark_incidental(oracle, &mut finding)?;
        }
        Ok(Some(finding))
    }

    /// Takes note of a sketch that crashes the code, if it is the first to do so there without a null.
    pub fn take_crash(
        &mut self,
        oracle: &mut Oracle,
        sketch: &Sketch,
        probe: &Probe,
    ) -> Result<()> {
        let Some(crash) = oracle.crash(sketch, &probe.ending) else {
            return Ok(());
        };
        let is_new = match self.crashes.get(&crash.site) {
            Some((_, known)) => known.sketch.passes_null() && !sketch.passes_null(),
            None => self.crashes.len() < MOST_CRASHES,
        };
        if is_new {
            let finding = polish::minimise_crash(oracle, sketch, &crash)?;
            self.crashes.insert(crash.site.clone(), (crash, finding));
        }
        Ok(())
    }

    /// Few and plain findings that catch all that any which can be offered does.
    pub fn best(&mut self) -> Vec<Finding> {
        let mut all = std::mem::take(&mut self.findings);
        all.retain(|(_, flaws)| *flaws < TOO_FLAWED);
        all.sort_by_cached_key(|(finding, flaws)| (*flaws, finding.burden()));
        let mut chosen: Vec<Finding> = all.into_iter().map(|(finding, _)| finding).collect();
        // From the worst on, each goes if the others make up for it.
        for at in (0..chosen.len()).rev() {
            let catchers = |no: &MutantNo| {
                chosen
                    .iter()
                    .filter(|it| it.proof.kills.contains(no))
                    .count()
            };
            if chosen[at].proof.kills.iter().all(|no| catchers(no) > 1) {
                chosen.remove(at);
            }
        }
        chosen
    }
}

/// Whether the fault is in the call before the last, and the last has nothing to do with it.
fn looks_away(sketch: &Sketch, mutant: &Mutant) -> bool {
    let last = sketch.last_step();
    let Some(earlier) = last.receiver().map(|at| &sketch.steps[at]) else {
        return false;
    };
    let is_in_its_class = |step: &Step| {
        step.member()
            .is_some_and(|it| it.owner.class() == mutant.class)
    };
    let trips_over_null = mutant.operator == Operator::NullReturns
        && earlier.member().is_some_and(|it| it.name == mutant.method)
        && earlier
            .receiver()
            .is_some_and(|at| sketch.steps[at].ty == earlier.ty);
    let asks_for_a_made_up_text = last.amplified
        && earlier.is_call()
        && is_in_its_class(earlier)
        && !is_in_its_class(last)
        && (last.arguments().iter())
            .any(|at| sketch.steps[*at].amplified && sketch.steps[*at].text().is_some());
    trips_over_null || asks_for_a_made_up_text
}
