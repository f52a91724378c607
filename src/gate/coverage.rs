//! The rules `coverage` and `lines`: a candidate's final text covers instructions that neither the
//! suite nor another candidate covers.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use anyhow::Result;

use super::{CUT_SHORT, Entrant, Objections, Rule, describe};
use crate::coverage::{Ledger, Probe, Probes};
use crate::lab::{Base, Lab, Runner};
use crate::stop::Stop;

pub struct NewCoverage<'a> {
    suite: Ledger<'a>,
    /// The suite's, with all that has been admitted.
    ledger: Ledger<'a>,
}

impl<'a> NewCoverage<'a> {
    pub fn new(suite: Ledger<'a>) -> Self {
        let ledger = suite.clone();
        Self { suite, ledger }
    }

    pub fn ledger(&self) -> &Ledger<'a> {
        &self.ledger
    }

    /// Keeps as few entrants as it can of those that add to the ledger as it stands.
    fn choose(&mut self, entrants: &mut [Entrant]) -> Result<Objections> {
        let mut chosen: Vec<usize> = (0..entrants.len()).collect();
        loop {
            let mut ledger = self.ledger.clone();
            // A long system test covers all that its steps do, and each of those deserves its own.
            let keeps_their_order = entrants.iter().all(|it| it.shared.is_some());
            chosen = match keeps_their_order {
                true => take_in_turn(&mut ledger, entrants)?,
                false => share_out(&mut ledger, entrants, &chosen)?,
            };
            if keeps_their_order || !drop_needless(&mut chosen, entrants, self.ledger.probes()) {
                self.ledger = ledger;
                break;
            }
        }
        let judge = |(at, entrant): (usize, &Entrant)| {
            Ok(match () {
                () if chosen.contains(&at) => None,
                () if self.suite.gain(&entrant.probes)?.is_worth_a_test() => {
                    Some("another candidate covers the same".to_owned())
                }
                () => Some("it covers nothing new".to_owned()),
            })
        };
        entrants.iter().enumerate().map(judge).collect()
    }
}

impl Rule for NewCoverage<'_> {
    fn check(&mut self, lab: &Lab, entrants: &mut [Entrant], stop: &Stop) -> Result<Objections> {
        let mishaps = measure_each(lab, entrants, stop, |_, measured| measured)?;
        // Any of them would start the application. That is credited to the first.
        let mut sharing = entrants
            .iter_mut()
            .zip(&mishaps)
            .filter(|(it, mishap)| it.shared.is_some() && mishap.is_none());
        if let Some((first, _)) = sharing.next() {
            first
                .probes
                .add(&probes_of_each(lab, std::slice::from_ref(first), stop)?.remove(0));
        }
        let objections = mishaps.into_iter().zip(self.choose(entrants)?);
        Ok(objections.map(|(mishap, other)| mishap.or(other)).collect())
    }

    /// An entrant may have been moved or formatted since. One that has joined a test is credited
    /// with no more than it covered alone, since others may have joined that test too.
    fn confirm(&mut self, lab: &Lab, entrants: &mut [Entrant], stop: &Stop) -> Result<Objections> {
        if entrants.iter().all(|it| it.shared.is_some()) {
            return Ok(vec![None; entrants.len()]);
        }
        measure_each(lab, entrants, stop, |earlier, measured| {
            earlier.shared_with(&measured)
        })
    }

    fn reconsider(&mut self, entrants: &mut [Entrant]) -> Result<Objections> {
        self.ledger = self.suite.clone();
        self.choose(entrants)
    }
}

/// Another rule, after which each entrant that is left is marked as adding coverage or not.
pub struct NotingCoverage<'a> {
    pub rule: &'a mut dyn Rule,
    pub suite: Ledger<'a>,
}

impl Rule for NotingCoverage<'_> {
    fn check(&mut self, lab: &Lab, entrants: &mut [Entrant], stop: &Stop) -> Result<Objections> {
        self.rule.check(lab, entrants, stop)
    }

    fn reconsider(&mut self, entrants: &mut [Entrant]) -> Result<Objections> {
        self.rule.reconsider(entrants)
    }

    fn confirm(&mut self, lab: &Lab, entrants: &mut [Entrant], stop: &Stop) -> Result<Objections> {
        let measured = lab.run(entrants, stop, measure)?;
        for (entrant, probes) in entrants.iter_mut().zip(measured) {
            if let Some(Ok(probes)) = probes {
                entrant.adds_coverage = Some(self.suite.gain(&probes)?.instructions() > 0);
            }
        }
        self.rule.confirm(lab, entrants, stop)
    }
}

/// Gives each entrant what `credit` makes of the probes that it had and those that it sets now.
fn measure_each(
    lab: &Lab,
    entrants: &mut [Entrant],
    stop: &Stop,
    credit: impl Fn(&Probes, Probes) -> Probes,
) -> Result<Objections> {
    let results = lab.run(entrants, stop, measure)?;
    let judged = entrants
        .iter_mut()
        .zip(results)
        .map(|(entrant, result)| match result {
            Some(Ok(probes)) => {
                entrant.probes = credit(&entrant.probes, probes);
                None
            }
            Some(Err(reason)) => Some(reason),
            None => Some(CUT_SHORT.to_owned()),
        });
    Ok(judged.collect())
}

/// The probes that an entrant sets in both of two fresh loaders, or why it does not pass there.
pub(super) fn measure(runner: &mut Runner, entrant: &Entrant) -> Result<Result<Probes, String>> {
    if entrant.shared.is_some() {
        // The first run takes along whatever came before it, which the second then leaves out.
        runner.load_once(&entrant.built.on(Base::Jacoco))?;
        let first = measure_as_loaded(runner, entrant)?;
        let second = measure_as_loaded(runner, entrant)?;
        return Ok(first.and_then(|first| Ok(first.shared_with(&second?))));
    }
    let (first, second) = (
        measure_once(runner, entrant)?,
        measure_once(runner, entrant)?,
    );
    Ok(first.and_then(|first| Ok(first.shared_with(&second?))))
}

fn measure_once(runner: &mut Runner, entrant: &Entrant) -> Result<Result<Probes, String>> {
    runner.load(&entrant.built.on(Base::Jacoco))?;
    measure_as_loaded(runner, entrant)
}

fn measure_as_loaded(runner: &mut Runner, entrant: &Entrant) -> Result<Result<Probes, String>> {
    let mut probes = Probes::default();
    for class in &entrant.runs_in {
        let outcome = runner.run_method(class, entrant.name(), false)?.outcome;
        probes.add(&Probes::take(runner)?);
        if let Some(reason) = describe(&outcome) {
            return Ok(Err(format!("it does not pass under JaCoCo: {reason}")));
        }
    }
    Ok(Ok(probes))
}

/// Enters whichever contender adds the most, of equals the shortest, until none adds anything.
/// Each gets what it added as its proof, so the first few of them always add up to what those
/// cover together.
fn share_out(
    ledger: &mut Ledger,
    entrants: &mut [Entrant],
    contenders: &[usize],
) -> Result<Vec<usize>> {
    let length = |at: usize| entrants[at].candidate.addition.text.len();
    // A gain only shrinks, so one that is still the largest when it is worked out anew has won.
    let mut queue: BinaryHeap<_> = (contenders.iter())
        .map(|at| (u32::MAX, Reverse((length(*at), *at))))
        .collect();
    let mut chosen = Vec::new();
    while let Some((bound, rank @ Reverse((_, at)))) = queue.pop() {
        let gain = ledger.gain(&entrants[at].probes)?;
        if !gain.is_worth_a_test() {
            continue;
        }
        if gain.instructions() < bound {
            queue.push((gain.instructions(), rank));
        } else {
            entrants[at].covers = ledger.added_lines(&gain);
            ledger.enter(&entrants[at].probes)?;
            chosen.push(at);
        }
    }
    Ok(chosen)
}

/// Enters each that adds anything to those before it.
fn take_in_turn(ledger: &mut Ledger, entrants: &mut [Entrant]) -> Result<Vec<usize>> {
    let mut chosen = Vec::new();
    for at in 0..entrants.len() {
        chosen.extend(share_out(ledger, entrants, &[at])?);
    }
    Ok(chosen)
}

/// Takes out each that the others together make up for. Returns whether there was any.
fn drop_needless(chosen: &mut Vec<usize>, entrants: &[Entrant], known: &Probes) -> bool {
    let new_probes = |at: usize| entrants[at].probes.beyond(known);
    let mut setters: BTreeMap<Probe, usize> = BTreeMap::new();
    for at in chosen.iter() {
        for probe in new_probes(*at).iter() {
            *setters.entry(probe).or_default() += 1;
        }
    }
    let before = chosen.len();
    chosen.retain(|at| {
        let probes = new_probes(*at);
        let is_needed = probes.iter().any(|probe| setters[&probe] == 1);
        for probe in probes.iter().filter(|_| !is_needed) {
            setters.entry(probe).and_modify(|count| *count -= 1);
        }
        is_needed
    });
    chosen.len() < before
}

/// What each entrant covers. Nothing for one that does not pass under JaCoCo, or that `stop` leaves no time for.
pub fn probes_of_each(lab: &Lab, entrants: &[Entrant], stop: &Stop) -> Result<Vec<Probes>> {
    let measured = match entrants.first().filter(|it| it.shared.is_some()) {
        None => lab.run(entrants, stop, measure_once)?,
        // What happens only once in their loader goes to the first that brings it about.
        Some(first) => {
            let in_turn = |runner: &mut Runner, (): &()| {
                runner.load(&first.built.on(Base::Jacoco))?;
                Probes::take(runner)?;
                entrants
                    .iter()
                    .map(|it| measure_as_loaded(runner, it).map(Some))
                    .collect()
            };
            let measured = lab.run(&[()], stop, in_turn)?.remove(0);
            measured.unwrap_or_else(|| vec![None; entrants.len()])
        }
    };
    Ok(measured
        .into_iter()
        .map(|it| it.and_then(Result::ok).unwrap_or_default())
        .collect())
}
