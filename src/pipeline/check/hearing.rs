//! Puts one module's judged tests through the stages, and holds the suite against its former self.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;

use super::docket::Case;
use super::former::Former;
use super::gains;
use crate::baseline::{Baseline, Verdict};
use crate::gate::{self, Examinee, Showing};
use crate::lab::Lab;
use crate::mutants::MutantNo;
use crate::pipeline::targets::Targets;
use crate::pipeline::{Context, record};
use crate::report::{
    Check, CheckedTest, Finding, LostKill, MutantEntry, MutantVerdict, OldTest, Timings,
};

/// A module whose suite has run without the judged tests.
pub struct Hearing<'a> {
    pub context: Context<'a>,
    pub targets: &'a Targets<'a>,
    pub lab: &'a Lab,
    pub baseline: Baseline,
    /// By the class that runs it, and its method.
    pub judged: BTreeSet<(String, String)>,
    /// The classes whose coverage only this module's suite can speak for.
    pub own_classes: BTreeSet<String>,
    /// Whether another module's suite may yet take a test's faults away.
    pub may_be_overruled: bool,
    pub timings: &'a mut Timings,
}

impl Hearing<'_> {
    /// Returns the ids of the mutants that the judged tests detect and the suite does not.
    pub fn hear(
        &mut self,
        cases: Vec<Case>,
        former: Former,
        changed: &BTreeSet<MutantNo>,
        check: &mut Check,
    ) -> Result<BTreeSet<String>> {
        let (lab, stop) = (self.lab, self.context.stop);
        let (cases, settled): (Vec<_>, Vec<_>) =
            cases.into_iter().partition(|it| it.entry.reason.is_none());
        check.tests.extend(settled.into_iter().map(|it| it.entry));
        let examinee =
            |it: &Case| Examinee::new(&it.entry.method, it.runs_in.clone(), Arc::default());
        let mut tests = Vec::from_iter(cases.iter().map(examinee));
        let asserts = Vec::from_iter(cases.iter().map(|case| {
            let mut classes = case.runs_in.iter();
            classes.any(|it| gate::asserts_something(lab.module(), &[], it, &case.entry.method))
        }));
        let mut entries = Vec::from_iter(cases.into_iter().map(|it| it.entry));

        let passing = self.timed("passes", |it| it.try_out(&mut tests, &mut entries))?;
        let former = self.timed("former", |it| it.try_former(former, &entries, check))?;
        let passing_tests = Vec::from_iter(passing.iter().map(|at| &tests[*at]));
        let former_tests = Vec::from_iter(former.iter().map(|(_, test)| test));

        let reached = passing_tests
            .iter()
            .chain(&former_tests)
            .flat_map(|it| it.infected());
        let mut wanted = BTreeSet::from_iter(reached.chain(changed.iter().copied()));
        wanted.retain(|no| self.targets.open.binary_search(no).is_ok());
        let gaps = self.timed("verdicts", |it| it.gaps_among(&wanted))?;
        let catches = self.timed("kills", |_| {
            gate::try_on_mutants(lab, &passing_tests, &gaps, stop)
        })?;
        let detected =
            BTreeSet::from_iter(catches.iter().flat_map(|it| it.detected.iter().copied()));
        let missed = &gaps - &detected;
        let lost = self.timed("former", |_| {
            gate::try_on_mutants(lab, &former_tests, &missed, stop)
        })?;
        let described = record::judged(
            self.targets,
            &gaps,
            &self.baseline,
            &self.context.project.root,
        );

        if stop.reason().is_none() {
            let reached_today =
                BTreeSet::from_iter(passing_tests.iter().flat_map(|it| it.infected()));
            let today = |no: &MutantNo| MutantEntry {
                verdict: match reached_today.contains(no) {
                    true => MutantVerdict::Survived,
                    false => described[no].verdict,
                },
                ..described[no].clone()
            };
            check
                .survivors
                .extend(missed.intersection(changed).map(today));
            let mut killers: BTreeMap<MutantNo, Vec<String>> = BTreeMap::new();
            for ((name, _), catch) in former.iter().zip(lost) {
                (catch.proved.iter())
                    .for_each(|no| killers.entry(*no).or_default().push(name.clone()));
            }
            let lost = killers.into_iter().map(|(no, killed_by)| LostKill {
                mutant: today(&no),
                killed_by,
            });
            check.lost_kills.extend(lost);
        }

        if !passing.is_empty() {
            self.context
                .events
                .phase("Running the judged tests in fresh JVMs");
        }
        let showings = self.timed("stable", |it| {
            gate::try_elsewhere(lab, &it.baseline, &passing_tests, stop)
        })?;
        let mut to_measure = Vec::new();
        for ((&at, showing), catch) in passing.iter().zip(showings).zip(&catches) {
            let entry = &mut entries[at];
            if !enter(entry, showing) {
                continue;
            } else if !asserts[at] {
                entry.verdict = Some(Finding::AssertsNothing);
                continue;
            }
            entry.catches = catch
                .proved
                .iter()
                .map(|no| described[no].clone())
                .collect();
            entry.verdict = (!entry.catches.is_empty()).then_some(Finding::Catches);
            if entry.catches.is_empty() || self.may_be_overruled {
                to_measure.push(at);
            }
        }
        let measured = Vec::from_iter(to_measure.iter().map(|at| &tests[*at]));
        let gains = self.timed("coverage", |it| gains::of(it, &measured))?;
        for (at, gain) in to_measure.into_iter().zip(gains.into_iter().flatten()) {
            let entry = &mut entries[at];
            match gain {
                Ok(lines) => entry.covers = lines,
                Err(reason) => entry
                    .notes
                    .push(format!("its coverage is not known, since {reason}")),
            }
            entry.verdict = Some(by_what_it_adds(entry));
        }
        check.tests.extend(entries);
        Ok(detected.iter().map(|no| described[no].id.clone()).collect())
    }

    fn timed<R>(&mut self, phase: &str, work: impl FnOnce(&mut Self) -> R) -> R {
        let started = Instant::now();
        let result = work(self);
        self.timings.add(phase, started.elapsed());
        result
    }

    /// The positions of those that pass. The others are kept from running again with their classes.
    fn try_out(&self, tests: &mut [Examinee], entries: &mut [CheckedTest]) -> Result<Vec<usize>> {
        let (lab, Context { stop, events, .. }) = (self.lab, self.context);
        if !tests.is_empty() {
            events.phase("Running the judged tests");
        }
        let mut showings = gate::try_alone(lab, tests, stop)?;
        let those = |showings: &[Option<Showing>], is_meant: fn(&Showing) -> bool| {
            Vec::from_iter(
                (0..tests.len()).filter(|at| showings[*at].as_ref().is_some_and(is_meant)),
            )
        };
        let forbid =
            |those: Vec<usize>| lab.never_run(those.iter().flat_map(|at| tests[*at].names()));
        forbid(those(&showings, |it| matches!(it, Showing::IsUnfit(_))));
        let failed = those(&showings, |it| matches!(it, Showing::Fails(_)));
        let again = gate::try_again(
            lab,
            &Vec::from_iter(failed.iter().map(|at| &tests[*at])),
            stop,
        )?;
        for (at, again) in failed.into_iter().zip(again) {
            showings[at] = match (again, showings[at].take()) {
                (Some(Some(but)), Some(Showing::Fails(reason))) => {
                    Some(Showing::IsFlaky(format!("{but} {reason}")))
                }
                (again, showing) => again.and(showing),
            };
        }
        forbid(those(&showings, |it| {
            matches!(it, Showing::Fails(_) | Showing::IsFlaky(_))
        }));
        let entered = entries.iter_mut().zip(showings).enumerate();
        Ok(
            (entered.filter_map(|(at, (entry, showing))| enter(entry, showing).then_some(at)))
                .collect(),
        )
    }

    /// Those that pass on today's code, each as `class#method`.
    fn try_former(
        &self,
        mut former: Former,
        today: &[CheckedTest],
        check: &mut Check,
    ) -> Result<Vec<(String, Examinee)>> {
        check.not_compared.append(&mut former.not_compared);
        let showings = gate::try_alone(self.lab, &mut former.tests, self.context.stop)?;
        let mut passing = Vec::new();
        for (((class, method), test), showing) in
            former.names.into_iter().zip(former.tests).zip(showings)
        {
            let is_broken_today =
                |it: &CheckedTest| it.verdict.is_some() && it.class == class && it.method == method;
            match showing {
                _ if today.iter().any(is_broken_today) => {}
                Some(Showing::Passes(_)) => passing.push((format!("{class}#{method}"), test)),
                Some(
                    Showing::Fails(reason) | Showing::IsUnfit(reason) | Showing::IsFlaky(reason),
                ) => {
                    let reason = format!("on today's code {reason}");
                    check.not_compared.push(OldTest {
                        class,
                        method,
                        reason,
                    });
                }
                Some(Showing::Skipped) | None => {}
            }
        }
        Ok(passing)
    }

    /// Those that the suite misses.
    fn gaps_among(&mut self, mutants: &BTreeSet<MutantNo>) -> Result<BTreeSet<MutantNo>> {
        let Context { stop, events, .. } = self.context;
        events.phase("Judging the mutants in reach of the change");
        let listed = Vec::from_iter(mutants.iter().copied());
        self.baseline.judge(self.lab, &listed, stop, &|| {})?;
        let is_gap = |no: &MutantNo| {
            matches!(
                self.baseline.verdict(*no),
                Some(Verdict::Survived | Verdict::Uncovered)
            )
        };
        Ok(listed.into_iter().filter(is_gap).collect())
    }
}

/// Writes down how a test fared, and returns whether it goes on.
fn enter(entry: &mut CheckedTest, showing: Option<Showing>) -> bool {
    (entry.verdict, entry.reason) = match showing {
        Some(Showing::Passes(notes)) => {
            entry.notes.extend(notes);
            return true;
        }
        Some(Showing::Fails(reason) | Showing::IsUnfit(reason)) => {
            (Some(Finding::Fails), Some(reason))
        }
        Some(Showing::IsFlaky(reason)) => (Some(Finding::Flaky), Some(reason)),
        Some(Showing::Skipped) => {
            let reason = "it is skipped: disabled, left out by its tag, or under an assumption that does not hold";
            (None, Some(reason.to_owned()))
        }
        None => (None, None),
    };
    false
}

/// For a test that nothing speaks against.
pub fn by_what_it_adds(entry: &CheckedTest) -> Finding {
    match (entry.catches.is_empty(), entry.covers.is_empty()) {
        (false, _) => Finding::Catches,
        (true, false) => Finding::AddsCoverage,
        (true, true) => Finding::AddsNothing,
    }
}
