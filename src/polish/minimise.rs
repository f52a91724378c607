//! Takes from a sketch all that its proof does not need.

use std::collections::BTreeMap;

use anyhow::Result;

use super::forms::simpler_forms;
use super::{Finding, shrink};
use crate::mutants::MutantNo;
use crate::oracle::{Crash, Oracle, Proof};
use crate::sketch::{Literal, Op, Sketch};
use crate::types::Index;

const MOST_OFFERS: usize = 400;
/// A simpler input is worth a check that is this much harder to read, and no more.
const SLACK: isize = 6;
/// One of the user's short values is changed only for a test that reads this much better.
const GAIN_FOR_A_USERS_VALUE: isize = -2;

/// Gives a sketch its proof, if it still does what it was kept for.
pub type Prover<'a> = dyn FnMut(&Sketch) -> Result<Option<Proof>> + 'a;

/// The smallest form found that catches the first of `targets` and whichever others this one does.
/// One that ends in a call of `method`, which holds the fault, goes on doing so.
pub fn minimise(
    oracle: &mut Oracle,
    sketch: &Sketch,
    targets: &[MutantNo],
    method: &str,
    index: &Index,
) -> Result<Option<Finding>> {
    oracle.drop_disturbing_observers(sketch)?;
    let Some(proof) = oracle.prove(sketch, targets)? else {
        return Ok(None);
    };
    let (sketch, kills) = (sketch.clone(), proof.kills.clone());
    let is_direct = |it: &Sketch| it.last_step().member().is_some_and(|it| it.name == method);
    let was_direct = is_direct(&sketch);
    let prove = &mut |it: &Sketch| match was_direct && !is_direct(it) {
        true => Ok(None),
        false => oracle.prove(it, &kills),
    };
    Minimiser::run(Finding { sketch, proof }, prove, index).map(Some)
}

/// The smallest form found that crashes in the same way. It has no checks.
pub fn minimise_crash(oracle: &mut Oracle, sketch: &Sketch, crash: &Crash) -> Result<Finding> {
    let finding = Finding {
        sketch: sketch.clone(),
        proof: Proof::default(),
    };
    smallest(finding, &mut |it| {
        let probe = oracle.probe(it, &[])?;
        Ok((oracle.crash(it, &probe.ending).as_ref() == Some(crash)).then(Proof::default))
    })
}

/// The smallest form found for which `prove` has a proof with the same kills.
pub fn smallest(finding: Finding, prove: &mut Prover) -> Result<Finding> {
    Minimiser::run(finding, prove, &Index::default())
}

/// The same, with the plainer calls that `index` knows of.
pub fn plainest(finding: Finding, prove: &mut Prover, index: &Index) -> Result<Finding> {
    Minimiser::run(finding, prove, index)
}

struct Minimiser<'a, 'r> {
    prove: &'a mut Prover<'r>,
    index: &'a Index,
    best: Finding,
    burden: usize,
    offers: usize,
}

impl<'a, 'r> Minimiser<'a, 'r> {
    fn run(finding: Finding, prove: &'a mut Prover<'r>, index: &'a Index) -> Result<Finding> {
        let mut minimiser = Self {
            prove,
            index,
            burden: finding.burden(),
            best: finding,
            offers: 0,
        };
        while minimiser.simplify_once()? {}
        minimiser.shrink_equal_numbers()?;
        for at in 0..minimiser.best.sketch.steps.len() {
            minimiser.shrink_value(at)?;
        }
        while minimiser.simplify_once()? {}
        Ok(minimiser.best)
    }

    /// Adopts a sketch if it catches as much, has not begun to throw, and is at most `slack` harder to read.
    fn offer(&mut self, sketch: Sketch, slack: isize) -> Result<bool> {
        self.offers += 1;
        if self.offers > MOST_OFFERS || !sketch.keeps_the_places_of(&self.best.sketch) {
            return Ok(false);
        }
        let Some(proof) = (self.prove)(&sketch)? else {
            return Ok(false);
        };
        let other = Finding { sketch, proof };
        let burden = other.burden();
        let better = other.proof.kills == self.best.proof.kills
            && other.flaws() <= self.best.flaws()
            && burden <= self.burden.saturating_add_signed(slack)
            && other
                .thrown()
                .is_none_or(|it| Some(it) == self.best.thrown());
        if better {
            (self.best, self.burden) = (other, burden);
        }
        Ok(better)
    }

    /// Returns the position of the first that was adopted.
    fn offer_each(
        &mut self,
        sketches: impl IntoIterator<Item = Sketch>,
        slack: isize,
    ) -> Result<Option<usize>> {
        for (position, sketch) in sketches.into_iter().enumerate() {
            if self.offer(sketch, slack)? {
                return Ok(Some(position));
            }
        }
        Ok(None)
    }

    fn simplify_once(&mut self) -> Result<bool> {
        let forms = simpler_forms(&self.best.sketch, self.index);
        Ok(self.offer_each(forms, SLACK)?.is_some())
    }

    /// Inputs that lie on a boundary together can only move together, at best back to a value of the user's.
    fn shrink_equal_numbers(&mut self) -> Result<()> {
        let sketch = self.best.sketch.clone();
        let mut equals: BTreeMap<&Literal, Vec<usize>> = BTreeMap::new();
        for (at, step) in sketch.steps.iter().enumerate() {
            if let Op::Value { literal } = &step.op
                && step.amplified
                && literal.integer().is_some()
                && !sketch.is_year(at)
            {
                equals.entry(literal).or_default().push(at);
            }
        }
        for (literal, places) in equals.into_iter().filter(|(_, it)| it.len() > 1) {
            let own = places
                .iter()
                .filter_map(|at| sketch.steps[*at].replaced.as_ref()?.literal()?.integer());
            let mut own: Vec<i64> = own.collect();
            own.sort_unstable_by_key(|it| std::cmp::Reverse(*it));
            let own = own.into_iter().filter_map(|it| literal.with_integer(it));
            let best = self.best.sketch.clone();
            let moved = own
                .chain(shrink::simpler(literal, true, "", &[]))
                .map(|it| with_literal(&best, &places, &it));
            self.offer_each(moved, SLACK)?;
        }
        Ok(())
    }

    fn shrink_value(&mut self, at: usize) -> Result<()> {
        let sketch = self.best.sketch.clone();
        let step = &sketch.steps[at];
        let Op::Value { literal } = &step.op else {
            return Ok(());
        };
        if sketch.names_a_place(at) || sketch.is_year(at) {
            return Ok(());
        }
        // What the user wrote for one purpose means nothing in a call that was added for another.
        let is_borrowed = sketch
            .user_of(at)
            .is_some_and(|it| sketch.steps[it].amplified)
            || sketch.last_step().amplified;
        let is_free = step.amplified
            || shrink::is_escaped(literal)
            || (is_borrowed && shrink::is_ornate(literal));
        let is_ours = is_free || shrink::is_long(literal);
        let slack = if is_ours {
            SLACK
        } else {
            GAIN_FOR_A_USERS_VALUE
        };
        let others = sketch.steps.iter().filter(|it| !std::ptr::eq(*it, step));
        let taken: Vec<&Literal> = others.filter_map(|it| it.literal()).collect();
        // It would look as if the emptiness mattered.
        let is_null = *literal == Literal::Null && step.ty.is("java.lang.String");
        if sketch.is_from_nothing()
            && (is_null || step.text().is_some_and(|it| it.trim().is_empty()))
        {
            let words = ["a", "b", "c"].map(|it| Literal::String(it.to_owned()));
            let word = words.iter().find(|it| !taken.contains(it));
            self.offer_each(word.map(|it| with_literal(&sketch, &[at], it)), SLACK)?;
        }
        let mut start = 0;
        while let Some(literal) = self.best.sketch.steps[at].literal() {
            let simpler = match is_ours {
                true => shrink::simpler(literal, is_free, step.own_text(), &taken),
                false => shrink::least(literal),
            };
            let forms = simpler
                .iter()
                .skip(start)
                .map(|it| with_literal(&sketch, &[at], it));
            // After a success, what failed before it is unlikely to succeed now, and is tried last.
            start = match self.offer_each(forms, slack)? {
                Some(position) => start + position,
                None if start > 0 => 0,
                None => break,
            };
        }
        Ok(())
    }
}

fn with_literal(sketch: &Sketch, places: &[usize], literal: &Literal) -> Sketch {
    let mut changed = sketch.clone();
    for at in places {
        changed.steps[*at].op = Op::Value {
            literal: literal.clone(),
        };
    }
    changed
}
