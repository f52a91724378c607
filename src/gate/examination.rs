//! The gate's stages for tests that are compiled already. Each is judged by itself, and none is
//! dropped for what another does.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::builds::Built;
use super::{Candidate, Entrant, coverage, describe, kills, stable};
use crate::baseline::Baseline;
use crate::coverage::Probes;
use crate::jvm::{Circumstances, Note};
use crate::lab::{Base, Lab, Outcome, Runner};
use crate::mutants::{ClassBytes, MutantNo};
use crate::stop::Stop;
use crate::syntax::Addition;

/// How often a test that failed is tried again, and one that draws on chance.
const RETRIES: usize = 20;
const DRAWS: usize = 200;
/// A slow test gets fewer repeats.
const TIME_FOR_REPEATS: Duration = Duration::from_secs(10);

/// A test under examination.
pub struct Examinee(Entrant);

/// How a test fares on the unmodified classes. A reason is a clause that starts with "it".
#[derive(Clone, PartialEq, Eq)]
pub enum Showing {
    /// With what its author may still want to know.
    Passes(Vec<String>),
    Skipped,
    Fails(String),
    /// It hangs, ends the JVM or trips a guard, so it is not run again.
    IsUnfit(String),
    IsFlaky(String),
}

/// What a test makes of some mutants.
#[derive(Clone, Default)]
pub struct Catch {
    /// Each was proved on a class that holds only that mutant, in a fresh loader.
    pub proved: BTreeSet<MutantNo>,
    /// With those on which it only hangs, or runs out of memory or stack.
    pub detected: BTreeSet<MutantNo>,
}

impl Examinee {
    /// `compiled` shadow the module's classes whenever it runs.
    pub fn new(method: &str, runs_in: Vec<String>, compiled: Arc<Vec<Arc<ClassBytes>>>) -> Self {
        let candidate = Candidate {
            file: PathBuf::new(),
            addition: Addition {
                name: method.to_owned(),
                ..Addition::default()
            },
            from: None,
            generator: "check",
            changes: Vec::new(),
            contrast: None,
        };
        Self(Entrant {
            built: Built(compiled),
            ..Entrant::new(candidate, runs_in)
        })
    }

    /// The mutants that can make a difference to it. They are known once it has passed.
    pub fn infected(&self) -> impl Iterator<Item = MutantNo> {
        self.0.infected.iter().flatten().copied()
    }

    /// As `class#method`.
    pub fn names(&self) -> impl Iterator<Item = String> {
        (self.0.runs_in.iter()).map(|class| format!("{class}#{}", self.0.name()))
    }
}

/// Runs each alone, twice, in every class that runs it. None where `stop` came first.
pub fn try_alone(lab: &Lab, tests: &mut [Examinee], stop: &Stop) -> Result<Vec<Option<Showing>>> {
    let results = lab.run(tests, stop, |runner, test| {
        let mut entrant = test.0.clone();
        Ok((try_out(runner, &mut entrant)?, entrant))
    })?;
    let showings = tests.iter_mut().zip(results).map(|(test, result)| {
        let (showing, entrant) = result?;
        test.0 = entrant;
        Some(showing)
    });
    Ok(showings.collect())
}

fn try_out(runner: &mut Runner, test: &mut Entrant) -> Result<Showing> {
    let (mut notes, mut runs_in) = (BTreeSet::new(), Vec::new());
    for class in &test.runs_in {
        runner.load_on_untouched_view(&test.built.on(Base::Original))?;
        let first = runner.run_method(class, test.name(), false)?.outcome;
        notes.extend(runner.notes().iter().filter_map(remark_on));
        let reason = || describe(&first).unwrap_or_default();
        match first {
            Outcome::Passed => runs_in.push(class.clone()),
            Outcome::Skipped => continue,
            Outcome::Failed { .. } => return Ok(Showing::Fails(reason())),
            _ => return Ok(Showing::IsUnfit(reason())),
        }
        let second = runner.run_method(class, test.name(), false)?.outcome;
        if let Some(reason) = describe(&second).filter(|_| second.is_failure()) {
            return Ok(Showing::IsFlaky(format!(
                "it passes, and when it is run again {reason}"
            )));
        }
    }
    if runs_in.is_empty() {
        return Ok(Showing::Skipped);
    }
    test.runs_in = runs_in;
    for class in test.runs_in.clone() {
        runner.load(&test.built.on(Base::Schemata))?;
        let trial = runner.run_method(&class, test.name(), true)?;
        test.infected.push(trial.infected);
    }
    Ok(Showing::Passes(Vec::from_iter(notes)))
}

fn remark_on(note: &Note) -> Option<String> {
    match note {
        Note::Refused(_) => None,
        Note::Changed(file) => Some(format!(
            "it changes or deletes a file of the project: {file}"
        )),
        Note::Created(file) => Some(format!("it creates a file outside the temp folder: {file}")),
    }
}

/// For tests that have failed alone: whether each passes at another try, or with its class.
pub fn try_again(
    lab: &Lab,
    tests: &[&Examinee],
    stop: &Stop,
) -> Result<Vec<Option<Option<String>>>> {
    lab.run(tests, stop, |runner, Examinee(test)| {
        let variant = test.built.on(Base::Original);
        for _ in repeats(RETRIES) {
            runner.load(&variant)?;
            if first_failure(runner, test)?.is_none() {
                return Ok(Some(
                    "it passes at another try, but now and then".to_owned(),
                ));
            }
        }
        for class in &test.runs_in {
            runner.load(&variant)?;
            let mut outcomes = runner.run_class(class)?;
            outcomes.retain(|(method, _)| method == test.name());
            if outcomes.is_empty() || outcomes.iter().any(|(_, it)| it.is_failure()) {
                return Ok(None);
            }
        }
        Ok(Some(
            "it passes only after other tests of its class; alone".to_owned(),
        ))
    })
}

fn first_failure(runner: &mut Runner, test: &Entrant) -> Result<Option<String>> {
    for class in &test.runs_in {
        let outcome = runner.run_method(class, test.name(), false)?.outcome;
        if outcome.is_failure() {
            return Ok(describe(&outcome));
        }
    }
    Ok(None)
}

fn repeats(most: usize) -> impl Iterator<Item = usize> {
    let started = Instant::now();
    (0..most).take_while(move |_| started.elapsed() < TIME_FOR_REPEATS)
}

/// The stage `stable`, whose fresh JVMs they all share. Unlike a candidate, a test may draw on chance
/// as long as it is never seen to fail. None where `stop` came first.
pub fn try_elsewhere(
    lab: &Lab,
    baseline: &Baseline,
    tests: &[&Examinee],
    stop: &Stop,
) -> Result<Vec<Option<Showing>>> {
    let entrants = Vec::from_iter(tests.iter().map(|it| it.0.clone()));
    let circumstances = Circumstances::all_for(&lab.module().tests, lab.jdk().release, true);
    let mut objections = vec![None; entrants.len()];
    if !entrants.is_empty() {
        stable::check(
            lab,
            baseline,
            &circumstances,
            &entrants,
            &mut objections,
            stop,
        )?;
    }
    let units = Vec::from_iter(entrants.iter().zip(objections));
    lab.run(&units, stop, |runner, (test, objection)| match objection {
        None => Ok(Showing::Passes(Vec::new())),
        Some(draw) if draw.ends_with(stable::UNSEEDED) => {
            runner.load(&test.built.on(Base::Original))?;
            for _ in repeats(DRAWS) {
                if let Some(reason) = first_failure(runner, test)? {
                    return Ok(Showing::IsFlaky(format!(
                        "{draw}, and now and then {reason}"
                    )));
                }
            }
            Ok(Showing::Passes(vec![draw.clone()]))
        }
        Some(reason) => Ok(Showing::IsFlaky(
            match reason.strip_prefix("it is flaky: ") {
                Some(rest) => {
                    format!("it passes alone, but in a fresh JVM among other tests {rest}")
                }
                None => reason.clone(),
            },
        )),
    })
}

/// What each makes of the `open` mutants. It is partial if `stop` came first.
pub fn try_on_mutants(
    lab: &Lab,
    tests: &[&Examinee],
    open: &BTreeSet<MutantNo>,
    stop: &Stop,
) -> Result<Vec<Catch>> {
    let catches = lab.run(tests, stop, |runner, Examinee(test)| {
        let mut catch = Catch::default();
        for (class, infected) in test.runs_in.iter().zip(&test.infected) {
            let untried = infected.iter().copied();
            let untried = untried.filter(|it| open.contains(it) && !catch.proved.contains(it));
            let (mut likely, switched): (Vec<_>, Vec<_>) =
                untried.partition(|it| lab.catalog().needs_own_class(*it));
            if !switched.is_empty() {
                runner.load(&test.built.on(Base::Schemata))?;
                let outcomes = runner.run_method_under(class, test.name(), &switched)?;
                for (no, outcome) in switched.into_iter().zip(outcomes) {
                    if kills::is_proof(&outcome) {
                        likely.push(no);
                    } else if detects(&outcome) {
                        catch.detected.insert(no);
                    }
                }
            }
            for no in likely {
                let mut variant = test.built.on(Base::Original);
                (variant.replacements).push(Arc::new(lab.catalog().alone(no)?));
                runner.load(&variant)?;
                let outcome = runner.run_method(class, test.name(), false)?.outcome;
                catch.detected.extend(detects(&outcome).then_some(no));
                catch.proved.extend(kills::is_proof(&outcome).then_some(no));
            }
        }
        Ok(catch)
    })?;
    Ok(catches.into_iter().map(Option::unwrap_or_default).collect())
}

fn detects(outcome: &Outcome) -> bool {
    outcome.is_failure() && !matches!(outcome, Outcome::Refused { .. })
}

/// The probes of JaCoCo's that each sets, or why that is not known. None where `stop` came first.
pub fn try_on_probes(
    lab: &Lab,
    tests: &[&Examinee],
    stop: &Stop,
) -> Result<Vec<Option<Result<Probes, String>>>> {
    lab.run(tests, stop, |runner, test| {
        coverage::measure(runner, &test.0)
    })
}
