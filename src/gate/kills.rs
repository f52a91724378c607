//! The rule `kills`: a candidate kills a mutant that neither the suite nor another candidate kills.
//!
//! The schemata say cheaply which kills are likely. Each that a candidate is then credited with is
//! proved on a class that holds only that mutant, in a fresh loader.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;

use super::{CUT_SHORT, Entrant, Gate, Objections, Rule};
use crate::lab::{Base, Lab, Outcome, Runner};
use crate::mutants::{Catalog, MutantNo};
use crate::stop::Stop;

/// Mutants that an entrant seems to kill, each with the position of a class in which it does.
type Likely = BTreeMap<MutantNo, usize>;

#[derive(Default)]
pub struct NewKills {
    /// The gaps that nothing admitted so far kills.
    open: BTreeSet<MutantNo>,
    /// Whether as many candidates as can be are to have a kill of their own, and not as few. It is
    /// for a generator that offers none which adds neither a kill nor a branch.
    pub spreads: bool,
}

impl NewKills {
    pub fn is_open(&self, gap: MutantNo) -> bool {
        self.open.contains(&gap)
    }

    pub fn open_count(&self) -> usize {
        self.open.len()
    }

    /// Takes note of more gaps, and returns those that no candidate admitted so far kills.
    pub fn open(
        &mut self,
        gate: &mut Gate,
        gaps: &[MutantNo],
        stop: &Stop,
    ) -> Result<Vec<MutantNo>> {
        let mut new = gaps.iter().copied().collect();
        // Where it spreads, a class's own tests have the first claim, and the others wait for `settle`.
        if !self.spreads {
            prove(gate.lab, &mut gate.admitted, &mut new, false, stop)?;
        }
        self.open.extend(&new);
        Ok(new.into_iter().collect())
    }

    /// Credits what has been admitted with the open gaps that it kills and was not asked about.
    pub fn settle(&mut self, gate: &mut Gate, stop: &Stop) -> Result<()> {
        if self.spreads {
            prove(gate.lab, &mut gate.admitted, &mut self.open, false, stop)?;
        }
        Ok(())
    }
}

impl Rule for NewKills {
    fn check(&mut self, lab: &Lab, entrants: &mut [Entrant], stop: &Stop) -> Result<Objections> {
        let had_prospects = prove(lab, entrants, &mut self.open, self.spreads, stop)?;
        let judge = |(entrant, had_prospects): (&Entrant, bool)| match () {
            () if !entrant.kills.is_empty() => None,
            () if stop.reason().is_some() => Some(CUT_SHORT),
            () if had_prospects => Some("another candidate catches the same"),
            () => Some("it catches nothing new"),
        };
        Ok(entrants
            .iter()
            .zip(had_prospects)
            .map(judge)
            .map(|it| it.map(str::to_owned))
            .collect())
    }
}

/// Moves the mutants of `open` that the entrants kill into their proofs, using as few entrants as
/// it can. Returns whether each seemed to kill any that was not then disproved.
fn prove(
    lab: &Lab,
    entrants: &mut [Entrant],
    open: &mut BTreeSet<MutantNo>,
    spreads: bool,
    stop: &Stop,
) -> Result<Vec<bool>> {
    let sifted = lab.run(entrants, stop, |runner, entrant| {
        likely_kills(runner, entrant, open, lab.catalog())
    })?;
    let mut likely: Vec<Likely> = sifted.into_iter().map(Option::unwrap_or_default).collect();
    loop {
        let mut claims = if spreads {
            one_each(entrants, &likely, open)
        } else {
            Vec::new()
        };
        if claims.is_empty() {
            claims = share_out(entrants, &likely, open);
        }
        if claims.is_empty() {
            return Ok(likely.iter().map(|it| !it.is_empty()).collect());
        }
        let proved = lab.run(&claims, stop, |runner, (at, mutant)| {
            let entrant = &entrants[*at];
            let mut variant = entrant.built.on(Base::Original);
            variant
                .replacements
                .push(Arc::new(lab.catalog().alone(*mutant)?));
            runner.load(&variant)?;
            let trial =
                runner.run_method(&entrant.runs_in[likely[*at][mutant]], entrant.name(), false)?;
            Ok(is_proof(&trial.outcome))
        })?;
        for ((at, mutant), proved) in claims.into_iter().zip(proved) {
            if proved == Some(true) {
                entrants[at].kills.push(mutant);
                open.remove(&mutant);
            } else {
                likely[at].remove(&mutant);
            }
        }
    }
}

/// Running out of time, memory or stack proves nothing, and neither does a class that will not load.
pub(super) fn is_proof(outcome: &Outcome) -> bool {
    const NO_PROOF: [&str; 4] = [
        "StackOverflowError",
        "OutOfMemoryError",
        "VerifyError",
        "ClassFormatError",
    ];
    let Outcome::Failed { exception, message } = outcome else {
        return false;
    };
    !NO_PROOF
        .iter()
        .any(|it| exception.ends_with(it) || message.contains(&format!("java.lang.{it}")))
        && !exception.ends_with("TimeoutException")
        && !exception.ends_with("TestTimedOutException")
}

fn likely_kills(
    runner: &mut Runner,
    entrant: &Entrant,
    open: &BTreeSet<MutantNo>,
    catalog: &Catalog,
) -> Result<Likely> {
    let mut likely = Likely::new();
    for (position, (class, infected)) in entrant.runs_in.iter().zip(&entrant.infected).enumerate() {
        let untried = infected
            .iter()
            .copied()
            .filter(|it| open.contains(it) && !likely.contains_key(it));
        let (unswitched, mutants): (Vec<_>, Vec<_>) =
            untried.partition(|it| catalog.needs_own_class(*it));
        likely.extend(unswitched.into_iter().map(|it| (it, position)));
        if !mutants.is_empty() {
            match entrant.shared {
                Some(_) => runner.load_once(&entrant.built.on(Base::Schemata))?,
                None => runner.load(&entrant.built.on(Base::Schemata))?,
            }
            let outcomes = runner.run_method_under(class, entrant.name(), &mutants)?;
            let failed = mutants
                .into_iter()
                .zip(outcomes)
                .filter(|(_, outcome)| is_proof(outcome));
            likely.extend(failed.map(|(mutant, _)| (mutant, position)));
        }
    }
    Ok(likely)
}

/// Gives one open mutant to each entrant that has none. Those with the least choice go first, and
/// each takes what the fewest others could.
fn one_each(
    entrants: &[Entrant],
    likely: &[Likely],
    open: &BTreeSet<MutantNo>,
) -> Vec<(usize, MutantNo)> {
    let mut waiting =
        Vec::from_iter((0..entrants.len()).filter(|at| entrants[*at].kills.is_empty()));
    waiting.sort_by_key(|at| likely[*at].len());
    let mut takers = BTreeMap::<MutantNo, usize>::new();
    for mutant in waiting
        .iter()
        .flat_map(|at| likely[*at].keys())
        .filter(|it| open.contains(it))
    {
        *takers.entry(*mutant).or_default() += 1;
    }
    let claim = |at: usize| {
        let (_, rarest) = likely[at]
            .keys()
            .filter_map(|it| Some((*takers.get(it)?, *it)))
            .min()?;
        takers.remove(&rarest);
        Some((at, rarest))
    };
    waiting.into_iter().filter_map(claim).collect()
}

/// Gives each open mutant to one entrant: first to those that are kept anyway, then to whichever
/// takes the most, and of equals to the shortest.
fn share_out(
    entrants: &[Entrant],
    likely: &[Likely],
    open: &BTreeSet<MutantNo>,
) -> Vec<(usize, MutantNo)> {
    let mut left = open.clone();
    let mut claims = Vec::new();
    loop {
        let gain = |at: usize| likely[at].keys().filter(|it| left.contains(it)).count();
        let rank = |at: &usize| {
            (
                entrants[*at].kills.is_empty(),
                usize::MAX - gain(*at),
                entrants[*at].candidate.addition.text.len(),
            )
        };
        let Some(best) = (0..entrants.len())
            .filter(|at| gain(*at) > 0)
            .min_by_key(rank)
        else {
            return claims;
        };
        claims.extend(
            likely[best]
                .keys()
                .filter(|it| left.remove(it))
                .map(|mutant| (best, *mutant)),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failed(exception: &str, message: &str) -> Outcome {
        Outcome::Failed {
            exception: exception.to_owned(),
            message: message.to_owned(),
        }
    }

    #[test]
    fn only_a_plain_failure_is_a_proof() {
        assert!(is_proof(&failed("java.lang.AssertionError", "expected 1")));
        assert!(!is_proof(&failed("java.lang.StackOverflowError", "")));
        assert!(!is_proof(&failed(
            "java.lang.AssertionError",
            "but was: <java.lang.StackOverflowError>"
        )));
        assert!(
            ![
                Outcome::TimedOut,
                Outcome::OutOfMemory,
                Outcome::Exited,
                Outcome::Skipped
            ]
            .iter()
            .any(is_proof)
        );
    }
}
