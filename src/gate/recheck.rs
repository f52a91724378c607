//! Holds a text that has changed since `adds` to what was claimed for it, and a suspect's to its crash.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;

use super::kills::is_proof;
use super::{CUT_SHORT, Entrant, Gate, Objections, builds, describe, standing};
use crate::jvm::Compiler;
use crate::lab::{Base, Outcome, Runner};
use crate::mutants::Catalog;
use crate::stop::Stop;

const RUNS: usize = 2;

impl Gate<'_> {
    /// Lines that join one test are compiled apart, so that none is credited with another's kills.
    pub(super) fn recheck(
        &mut self,
        entrants: &mut [Entrant],
        compiler: &mut Compiler,
        stop: &Stop,
    ) -> Result<Objections> {
        let mut objections = vec![None; entrants.len()];
        let mut waiting: Vec<usize> = (0..entrants.len()).collect();
        while !waiting.is_empty() {
            let mut tests = BTreeSet::new();
            let round: Vec<usize>;
            (round, waiting) = waiting
                .iter()
                .partition(|at| tests.insert(entrants[**at].test()));
            let mut trials: Vec<Entrant> = round.iter().map(|at| entrants[*at].clone()).collect();
            let verdicts = self.recheck_together(&mut trials, compiler, stop)?;
            for ((at, trial), verdict) in round.into_iter().zip(trials).zip(verdicts) {
                (entrants[at], objections[at]) = (trial, verdict);
            }
        }
        Ok(objections)
    }

    pub(super) fn recheck_together(
        &mut self,
        entrants: &mut [Entrant],
        compiler: &mut Compiler,
        stop: &Stop,
    ) -> Result<Objections> {
        let mut objections = builds::check(&mut self.files, entrants, compiler)?;
        let (built, catalog) = (standing(entrants, &objections), self.lab.catalog());
        let verdicts = self
            .lab
            .run(&built, stop, |runner, (_, entrant)| match &entrant.crash {
                Some(crash) => does_not_crash(runner, entrant, &crash.exception),
                None => falls_short(runner, entrant, catalog),
            })?;
        for ((at, _), verdict) in built.into_iter().zip(verdicts) {
            objections[at] = verdict.unwrap_or_else(|| Some(CUT_SHORT.to_owned()));
        }
        Ok(objections)
    }
}

fn falls_short(
    runner: &mut Runner,
    entrant: &Entrant,
    catalog: &Catalog,
) -> Result<Option<String>> {
    for class in &entrant.runs_in {
        runner.load(&entrant.built.on(Base::Original))?;
        for _ in 0..RUNS {
            let trial = runner.run_method(class, entrant.name(), false)?;
            if let Some(reason) = describe(&trial.outcome) {
                return Ok(Some(reason));
            }
        }
    }
    'mutants: for mutant in &entrant.kills {
        let mut variant = entrant.built.on(Base::Original);
        variant.replacements.push(Arc::new(catalog.alone(*mutant)?));
        for class in &entrant.runs_in {
            runner.load(&variant)?;
            if is_proof(&runner.run_method(class, entrant.name(), false)?.outcome) {
                continue 'mutants;
            }
        }
        let id = &catalog.get(*mutant).id;
        return Ok(Some(format!("it no longer catches its fault: {id}")));
    }
    Ok(None)
}

/// It is enough that one of the classes which run it crashes each time.
fn does_not_crash(runner: &mut Runner, entrant: &Entrant, claimed: &str) -> Result<Option<String>> {
    if let (Some(base), [class]) = (entrant.shared, &entrant.runs_in[..]) {
        // What a service throws reaches its test as a status, or wrapped.
        runner.load_once(&entrant.built.on(base))?;
        let outcome = runner.run_method(class, entrant.name(), false)?.outcome;
        let has_failed = matches!(&outcome, Outcome::Failed { message, .. } if !message.contains("ApplicationContext"));
        return Ok((!has_failed).then(|| format!("it {outcome}")));
    }
    let mut reason = "no class of the suite would run it".to_owned();
    'classes: for class in &entrant.runs_in {
        for _ in 0..RUNS {
            runner.load(&entrant.built.on(Base::Original))?;
            match runner.run_method(class, entrant.name(), false)?.outcome {
                Outcome::Failed { exception, .. } if exception == claimed => {}
                other => {
                    reason = describe(&other).unwrap_or_else(|| "it passes".to_owned());
                    continue 'classes;
                }
            }
        }
        return Ok(None);
    }
    Ok(Some(reason))
}
