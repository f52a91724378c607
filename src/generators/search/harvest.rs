//! Turns what a search has kept into the few tests that are worth offering: first for the gaps, and
//! then for the branches that those tests leave out.

use std::collections::{BTreeMap, BTreeSet};
use std::slice;

use anyhow::Result;

use super::archive::{Archive, Entry};
use super::prey::Prey;
use super::subject::Subject;
use super::unit::Shared;
use crate::hosting::Searched;
use crate::mutants::MutantNo;
use crate::oracle::{Crash, Oracle};
use crate::polish::{self, Finding, TOO_FLAWED};
use crate::sketch::Sketch;

const MOST_CRASHES: usize = 2;
/// Polish takes away a few flaws, and hardly this many.
const HOPELESS: usize = 5 * TOO_FLAWED;
/// A test with this many flaws is offered only for want of a better one.
const WEAK: usize = 2;
/// Of the gaps around a branch, which its test must catch one of.
const MOST_WITNESSES: usize = 8;

pub struct Harvest<'a> {
    subject: &'a Subject<'a>,
    shared: &'a Shared<'a>,
    findings: Vec<Finding>,
    crashes: Vec<(Crash, Finding)>,
    caught: BTreeSet<MutantNo>,
    /// Those that the findings take.
    branches: BTreeSet<u32>,
}

impl<'a> Harvest<'a> {
    pub fn new(subject: &'a Subject<'a>, shared: &'a Shared<'a>) -> Self {
        Self {
            subject,
            shared,
            findings: Vec::new(),
            crashes: Vec::new(),
            caught: BTreeSet::new(),
            branches: BTreeSet::new(),
        }
    }

    pub fn gather(
        &mut self,
        oracle: &mut Oracle,
        prey: &[Prey],
        archive: &Archive,
        crashes: &BTreeMap<String, (Crash, Sketch)>,
    ) -> Result<()> {
        oracle.start_afresh()?;
        let mut plainest_first = Vec::from_iter(prey.iter().filter(|it| !it.catchers.is_empty()));
        plainest_first.sort_by_key(|it| it.catchers[0].0);
        // A weak test waits until the good ones have been seen not to catch its gap.
        let mut weak = Vec::new();
        for one in plainest_first {
            for (_, entry) in one.catchers.iter().filter(|(_, it)| it.flaws < HOPELESS) {
                if !self.caught.contains(&one.no()) {
                    match self.for_a_gap(oracle, one, entry, prey)? {
                        Some(finding) if finding.flaws() < WEAK => {
                            self.keep(oracle, finding, prey)?
                        }
                        other => weak.extend(
                            other
                                .filter(|it| it.flaws() < TOO_FLAWED)
                                .map(|it| (it, None)),
                        ),
                    }
                }
            }
        }
        let targets = &self.subject.targets;
        let missed = archive
            .hit
            .iter()
            .filter(|it| self.subject.is_missed(targets[**it as usize].method));
        let mut missed =
            Vec::from_iter(missed.flat_map(|it| archive.hitting(*it).map(|entry| (*it, entry))));
        // The later in its method a branch is, the more of the others its test takes on the way.
        missed.sort_by_key(|(target, entry)| {
            (
                entry.flaws >= TOO_FLAWED,
                u32::MAX - targets[*target as usize].branch,
                entry.cost,
            )
        });
        for (target, entry) in missed {
            if !self.branches.contains(&targets[target as usize].branch) && entry.flaws < HOPELESS {
                let finding = self.for_a_branch(oracle, target, entry, prey)?;
                weak.extend(
                    finding
                        .filter(|it| it.flaws() < TOO_FLAWED)
                        .map(|it| (it, Some(targets[target as usize].branch))),
                );
                if let Some((finding, _)) =
                    weak.pop_if(|(it, branch)| branch.is_some() && it.flaws() < WEAK)
                {
                    self.keep(oracle, finding, prey)?;
                }
            }
        }
        weak.sort_by_cached_key(|(it, _)| it.burden());
        for (finding, branch) in weak {
            let adds_a_branch = branch.is_some_and(|it| !self.branches.contains(&it));
            if adds_a_branch
                || finding
                    .proof
                    .kills
                    .iter()
                    .any(|it| !self.caught.contains(it))
            {
                self.keep(oracle, finding, prey)?;
            }
        }
        // From nothing, a null comes from an object that was left half made or a mock that was told too little.
        let telling = crashes.values().filter(|(crash, sketch)| {
            !crash.exception.is("java.lang.NullPointerException")
                && !sketch.passes_null()
                && !sketch.host.uses_mocks
        });
        let mut telling = Vec::from_iter(telling);
        telling.sort_by_key(|(_, sketch)| sketch.weight());
        for (crash, sketch) in telling.into_iter().take(MOST_CRASHES) {
            let finding = polish::minimise_crash(oracle, sketch, crash)?;
            self.crashes
                .extend((finding.flaws() < TOO_FLAWED).then(|| (crash.clone(), finding)));
        }
        Ok(())
    }

    /// It also catches the other gaps of the method that the sketch does.
    fn for_a_gap(
        &self,
        oracle: &mut Oracle,
        one: &Prey,
        entry: &Entry,
        prey: &[Prey],
    ) -> Result<Option<Finding>> {
        let (index, method) = (&self.shared.supplies.index, &one.mutant.method);
        let fellows = self
            .open(prey)
            .filter(|it| it.method == one.method && it.no() != one.no());
        let targets = Vec::from_iter([one.no()].into_iter().chain(fellows.map(Prey::no)));
        let Some(mut finding) = polish::minimise(oracle, &entry.sketch, &targets, method, index)?
        else {
            return Ok(None);
        };
        if let Some(direct) = finding.with_observer_as_call(method, index) {
            finding = polish::minimise(oracle, &direct, &finding.proof.kills, method, index)?
                .unwrap_or(finding);
        }
        // A getter that is asserted beside something else would have nothing to do with the test's name.
        let checks = &finding.proof.checks;
        let is_beside = checks.len() > 1
            && checks
                .iter()
                .flat_map(|it| &it.path)
                .any(|it| it.name() == method);
        Ok(Some(finding).filter(|_| !is_beside))
    }

    /// Where there are gaps, it must catch one of those nearest to the branch, though another test may too.
    fn for_a_branch(
        &self,
        oracle: &mut Oracle,
        target: u32,
        entry: &Entry,
        prey: &[Prey],
    ) -> Result<Option<Finding>> {
        let (targets, sketch) = (&self.subject.targets, &entry.sketch);
        let target = &targets[target as usize];
        let mut witness = None;
        if !prey.is_empty() {
            let infected = oracle.probe(sketch, &[])?.infected;
            let hit = oracle.trace(slice::from_ref(sketch), &[])?.remove(0).hit;
            let is_in_the_call = |it: &Prey| {
                it.method
                    .is_some_and(|it| hit.contains(&self.subject.methods[it].entry))
            };
            let near = prey
                .iter()
                .filter(|it| is_in_the_call(it) && infected.binary_search(&it.no()).is_ok());
            let mut near = Vec::from_iter(near);
            near.sort_by_key(|it| {
                (
                    it.catchers.is_empty(),
                    it.method != Some(target.method),
                    it.mutant.line.abs_diff(target.line),
                )
            });
            let near = Vec::from_iter(near.iter().take(MOST_WITNESSES).map(|it| it.no()));
            let probe = oracle.probe(sketch, &near)?;
            let caught = oracle.caught(sketch, &probe);
            witness = near.into_iter().find(|it| caught.contains(it));
            if witness.is_none() {
                return Ok(None);
            }
        }
        oracle.drop_disturbing_observers(sketch)?;
        let prove = &mut |sketch: &Sketch| {
            let trace = oracle.trace(slice::from_ref(sketch), &[])?.remove(0);
            let takes_it = trace
                .hit
                .iter()
                .any(|it| targets[*it as usize].branch == target.branch);
            match witness {
                _ if !takes_it => Ok(None),
                Some(witness) => oracle.prove(sketch, &[witness]),
                None => oracle.describe(sketch),
            }
        };
        let Some(proof) = prove(sketch)? else {
            return Ok(None);
        };
        let finding = Finding {
            sketch: sketch.clone(),
            proof,
        };
        polish::plainest(finding, prove, &self.shared.supplies.index).map(Some)
    }

    fn open<'p>(&self, prey: &'p [Prey<'p>]) -> impl Iterator<Item = &'p Prey<'p>> {
        prey.iter()
            .filter(|it| !it.catchers.is_empty() && !self.caught.contains(&it.no()))
    }

    fn keep(&mut self, oracle: &mut Oracle, mut finding: Finding, prey: &[Prey]) -> Result<()> {
        if !finding.proof.kills.is_empty() {
            finding.proof = oracle.strengthen(&finding.sketch, finding.proof)?;
        }
        polish::mark_incidental(oracle, &mut finding)?;
        polish::mark_incidental_constants(oracle, &mut finding, &self.shared.supplies.index)?;
        self.caught.extend(&finding.proof.kills);
        let others = Vec::from_iter(self.open(prey).map(Prey::no));
        let also = oracle.also_caught(&finding.sketch, &finding.proof, &others)?;
        self.caught.extend(&also);
        finding.proof.kills.extend(also);
        let trace = oracle
            .trace(slice::from_ref(&finding.sketch), &[])?
            .remove(0);
        (self.branches).extend(
            trace
                .hit
                .iter()
                .map(|it| self.subject.targets[*it as usize].branch),
        );
        self.findings.push(finding);
        Ok(())
    }

    pub fn into_result(self, prey: &[Prey]) -> Searched {
        let why = |it: &Prey| match self.subject.home {
            None => "there is no test class for it, and none can be made",
            Some(_) => it.why_missed(),
        };
        let missed = prey.iter().filter(|it| !self.caught.contains(&it.no()));
        Searched {
            missed: missed.map(|it| why(it).to_owned()).collect(),
            caught: self.caught.len(),
            findings: self.findings,
            crashes: self.crashes,
            ..Searched::default()
        }
    }
}
