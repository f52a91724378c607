//! One candidate's verdict from warm workers alone, for someone who is waiting for it.
//!
//! Nothing is admitted, so each is judged against the suite and no verdict depends on an earlier one.

use std::collections::BTreeSet;

use anyhow::{Context, Result};

use super::stable::chance;
use super::{CUT_SHORT, Candidate, Entrant, Gate, NewKills, Rule, builds, describe, passes};
use crate::jvm::{Compiler, SourceText};
use crate::lab::{Base, Outcome, Runner};
use crate::mutants::MutantNo;
use crate::stop::Stop;
use crate::syntax::Import;

/// How often a test that failed is tried again, each time in a fresh loader.
const RETRIES: usize = 4;
const RUNS_ELSEWHERE: usize = 2;

pub enum Advice {
    DoesNotBuild(Vec<BuildError>),
    /// With the exception and its whole message, if it threw one.
    Fails(String, Option<(String, String)>),
    Flaky(String),
    Passes {
        asserts: bool,
        /// Each is proved on a class that holds only that mutant.
        kills: Vec<MutantNo>,
        /// The mutants that make a difference while it runs, whether or not it notices.
        infected: BTreeSet<MutantNo>,
    },
    CutShort,
}

pub struct BuildError {
    pub origin: Origin,
    pub message: String,
}

pub enum Origin {
    /// Of the candidate's text, counted from 0.
    Line(usize),
    Import(Import),
    Elsewhere,
}

/// A runner that is kept under other circumstances, and watches the draws on chance.
pub struct Elsewhere {
    runner: Runner,
    circumstances: String,
}

impl Gate<'_> {
    pub fn elsewhere(&self, stop: &Stop) -> Result<Elsewhere> {
        let in_place = self.circumstances.iter().rfind(|it| !it.is_moved());
        let circumstances = in_place.context("all circumstances move the project")?;
        let mut runner = self.lab.extra_runner(stop);
        runner.depart(circumstances.departure(self.lab.jdk(), self.lab.state_dir())?);
        Ok(Elsewhere {
            runner,
            circumstances: circumstances.to_string(),
        })
    }

    /// `gaps` are the mutants that the suite misses.
    pub fn consult(
        &mut self,
        candidate: Candidate,
        gaps: &[MutantNo],
        elsewhere: &mut Elsewhere,
        compiler: &mut Compiler,
        stop: &Stop,
    ) -> Result<Advice> {
        let mut alone = [self.entrant(candidate)];
        if let Some(reason) = builds::check(&mut self.files, &mut alone, compiler)?.remove(0) {
            return self.build_errors(&alone, reason, compiler);
        }
        let (mut objections, hazards) = passes::check(self.lab, &self.lineage, &mut alone, stop)?;
        if let Some(reason) = objections.remove(0) {
            return self.second_opinion(&alone, reason, stop);
        }
        if let Some(reason) = hazards.into_iter().flatten().next() {
            return Ok(Advice::Fails(reason, None));
        }
        if let Some(reason) = elsewhere.objection(self, &alone[0])? {
            return Ok(Advice::Flaky(reason));
        }
        let asserts = self.lacks_a_check(&alone[0]).is_none();
        if asserts {
            let mut rule = NewKills::default();
            rule.open(self, gaps, stop)?;
            rule.check(self.lab, &mut alone, stop)?;
        }
        let [entrant] = alone;
        Ok(match stop.reason() {
            Some(_) => Advice::CutShort,
            None => Advice::Passes {
                asserts,
                kills: entrant.kills,
                infected: entrant.infected.into_iter().flatten().collect(),
            },
        })
    }

    /// The stage keeps one error, and not its place.
    fn build_errors(
        &self,
        alone: &[Entrant; 1],
        reason: String,
        compiler: &mut Compiler,
    ) -> Result<Advice> {
        let mut errors = Vec::new();
        for draft in self.files.drafts(alone, &mut vec![None]) {
            let (edited, own) = (&draft.edited, &draft.edited.lines[0]);
            let compiled = compiler.compile(&[SourceText::new(&draft.path, &edited.text)])?;
            errors.extend(compiled.errors.into_iter().map(|error| {
                let import = edited.import_lines.iter().find(|it| it.0 == error.line);
                BuildError {
                    origin: match import {
                        Some((_, import)) => Origin::Import(import.clone()),
                        None if own.contains(&error.line) => {
                            Origin::Line((error.line - own.start()) as usize)
                        }
                        None => Origin::Elsewhere,
                    },
                    message: error.message,
                }
            }));
        }
        if errors.is_empty() {
            errors.push(BuildError {
                origin: Origin::Elsewhere,
                message: reason,
            });
        }
        Ok(Advice::DoesNotBuild(errors))
    }

    /// Tells a test that always fails from one that does not. One that hangs is not tried again.
    fn second_opinion(&self, alone: &[Entrant; 1], reason: String, stop: &Stop) -> Result<Advice> {
        if reason == CUT_SHORT {
            return Ok(Advice::CutShort);
        }
        if !reason.starts_with("it fails with") {
            return Ok(Advice::Fails(reason, None));
        }
        let mut advice = self.lab.run(alone, stop, |runner, entrant| {
            let mut thrown = None;
            for _ in 0..RETRIES {
                runner.load_on_untouched_view(&entrant.built.on(Base::Original))?;
                match first_failure(runner, entrant)? {
                    Some(Outcome::Failed { exception, message }) => {
                        thrown = Some((exception, message));
                    }
                    Some(_) => break,
                    None => return Ok(Advice::Flaky(format!("it passes, and at times {reason}"))),
                }
            }
            Ok(Advice::Fails(reason.clone(), thrown))
        })?;
        Ok(advice.remove(0).unwrap_or(Advice::CutShort))
    }
}

impl Elsewhere {
    fn objection(&mut self, gate: &Gate, entrant: &Entrant) -> Result<Option<String>> {
        let runner = &mut self.runner;
        runner.load(&entrant.built.on(Base::Original))?;
        for class in &entrant.runs_in {
            let test = (class.clone(), entrant.name().to_owned());
            if let Some(reason) = chance::objection(runner, gate.lab.module(), &test, true)? {
                return Ok(Some(reason));
            }
        }
        for _ in 0..RUNS_ELSEWHERE {
            if let Some(reason) = first_failure(runner, entrant)?.as_ref().and_then(describe) {
                let circumstances = &self.circumstances;
                return Ok(Some(format!(
                    "it passes here, but with {circumstances}, {reason}"
                )));
            }
        }
        Ok(None)
    }
}

fn first_failure(runner: &mut Runner, entrant: &Entrant) -> Result<Option<Outcome>> {
    for class in &entrant.runs_in {
        let outcome = runner.run_method(class, entrant.name(), false)?.outcome;
        if outcome != Outcome::Passed {
            return Ok(Some(outcome));
        }
    }
    Ok(None)
}
