//! Chooses the few checks that a test keeps: those that its proof needs, and always one on the
//! exact result or effect of its last call.

use serde::{Deserialize, Serialize};

use super::Contrast;
use super::evidence::{Effect, Evidence};
use crate::mutants::MutantNo;
use crate::sketch::{Check, Expected, Literal, Op, Sketch, Subject};

/// For mutants. One for an expected exception, or for the last call itself, may come on top.
const MOST_CHECKS: usize = 2;
/// A second check for a further mutant is taken only if it reads at least this well.
const COSTLIEST_EXTRA_CHECK: usize = 30;

/// What it costs a check to miss every other fault on its path.
const WEAKEST: usize = 24;
/// The blandness of a default value.
const BLAND: usize = 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Proof {
    pub checks: Vec<Check>,
    pub kills: Vec<MutantNo>,
    /// How hard the checks are to read. Lower is better.
    pub cost: usize,
    /// Only `compare` has one, and it stores no units.
    #[serde(skip)]
    pub contrast: Option<Contrast>,
}

pub struct Choice<'a> {
    sketch: &'a Sketch,
    evidence: &'a Evidence,
    targets: &'a [MutantNo],
    /// Positions in the evidence.
    chosen: Vec<usize>,
    /// The last call returns an object that the test holds already.
    is_fluent: bool,
}

impl<'a> Choice<'a> {
    /// None if nothing that can be trusted catches the first target.
    pub fn catching(
        sketch: &'a Sketch,
        evidence: &'a Evidence,
        targets: &'a [MutantNo],
    ) -> Option<Self> {
        evidence.effects.get(targets.first()?)?;
        let mut choice = Self {
            targets,
            ..Self::describing(sketch, evidence)
        };
        let limit = evidence
            .max_assertions
            .unwrap_or(choice.chosen.len() + MOST_CHECKS);
        for (position, target) in targets.iter().enumerate() {
            let Some(Effect::Fails(failed)) = evidence.effects.get(target) else {
                continue;
            };
            if choice.catches(*target, &choice.chosen) || choice.chosen.len() >= limit {
                continue;
            }
            let best = failed.iter().copied().min_by_key(|at| {
                let caught = targets
                    .iter()
                    .filter(|it| choice.catches(**it, &[*at]))
                    .count();
                (choice.cost(*at) + choice.weakness(*at) + blandness(choice.check(*at), sketch))
                    * 100
                    / (2 + caught)
            })?;
            if position == 0 || choice.cost(best) <= COSTLIEST_EXTRA_CHECK {
                choice.chosen.push(best);
            }
        }
        choice.catches(targets[0], &choice.chosen).then_some(choice)
    }

    /// With no mutant to catch.
    pub fn describing(sketch: &'a Sketch, evidence: &'a Evidence) -> Self {
        let mut choice = Self {
            sketch,
            evidence,
            targets: &[],
            chosen: Vec::new(),
            is_fluent: evidence
                .checks
                .iter()
                .flatten()
                .any(|check| !is_exact(check)),
        };
        let thrown = choice
            .trusted()
            .find(|(_, check)| matches!(check.expected, Expected::Thrown(_)));
        choice.chosen.extend(thrown.map(|(at, _)| at));
        choice
    }

    fn trusted(&self) -> impl Iterator<Item = (usize, &'a Check)> + use<'a> {
        let checks = self.evidence.checks.iter().enumerate();
        checks.filter_map(|(at, check)| Some((at, check.as_ref()?)))
    }

    fn check(&self, at: usize) -> &'a Check {
        self.evidence.checks[at]
            .as_ref()
            .expect("only trusted checks are chosen")
    }

    fn catches(&self, mutant: MutantNo, checks: &[usize]) -> bool {
        self.evidence
            .effects
            .get(&mutant)
            .is_some_and(|effect| match effect {
                Effect::Crashes => true,
                Effect::Fails(failed) => checks.iter().any(|it| failed.contains(it)),
            })
    }

    /// Grows with the share of the other mutants in the evidence that a check would let pass.
    fn weakness(&self, at: usize) -> usize {
        let others = self
            .evidence
            .effects
            .iter()
            .filter_map(|(mutant, effect)| match effect {
                Effect::Fails(failed) if !self.targets.contains(mutant) => {
                    Some(failed.contains(&at))
                }
                _ => None,
            });
        let missed = others.clone().filter(|is_caught| !is_caught).count();
        WEAKEST * missed / others.count().max(1)
    }

    fn has_room(&self) -> bool {
        self.evidence
            .max_assertions
            .is_none_or(|most| self.chosen.len() < most)
    }

    /// With no mutant to choose by, the values that say the most of the result or the effect.
    fn add_telling_values(&mut self, is_effect: &dyn Fn(&Check) -> bool) {
        let last = Subject::Step(self.sketch.last());
        let fitting = self.trusted().filter(|(at, check)| {
            (check.subject == last || is_effect(check))
                && check.path.len() == 1
                && blandness(check, self.sketch) < BLAND
                && self.cost(*at) <= COSTLIEST_EXTRA_CHECK
        });
        let mut fitting: Vec<usize> = fitting.map(|(at, _)| at).collect();
        fitting.sort_by_key(|at| self.cost(*at));
        for at in fitting {
            let repeats = self
                .chosen
                .iter()
                .any(|it| self.check(*it).expected == self.check(at).expected);
            if !repeats && self.chosen.len() < self.evidence.max_assertions.unwrap_or(MOST_CHECKS) {
                self.chosen.push(at);
            }
        }
        self.chosen.sort_unstable();
    }

    fn checks_the_result(&self, at: usize) -> bool {
        is_exact(self.check(at)) && self.check(at).subject == Subject::Step(self.sketch.last())
    }

    /// Whether it takes a look at what the last call changed to say what that call did.
    pub fn needs_an_effect(&self) -> bool {
        let gives_nothing_new = self.sketch.last_step().ty.is_void() || self.is_fluent;
        !self.chosen.iter().any(|at| self.checks_the_result(*at))
            && (gives_nothing_new || !self.chosen.is_empty())
    }

    /// `before` is what could be seen just before the last call, if an effect is needed.
    pub fn completed(mut self, before: Option<&[Check]>) -> Option<Proof> {
        let last = Subject::Step(self.sketch.last());
        let is_effect = |check: &Check| {
            is_exact(check) && check.subject != last && before.is_some_and(|it| !it.contains(check))
        };
        let tells = |choice: &Self, at: &usize| {
            choice.checks_the_result(*at) || is_effect(choice.check(*at))
        };
        if self.has_room() && !self.chosen.iter().any(|at| tells(&self, at)) {
            let best = |wanted: &dyn Fn(&Check) -> bool| {
                let fitting = self.trusted().filter(|(_, check)| wanted(check));
                fitting
                    .map(|(at, check)| {
                        (
                            self.cost(at) + self.weakness(at) + blandness(check, self.sketch),
                            at,
                        )
                    })
                    .min()
            };
            // With no effect to be seen, an object that the call only hands back is all there is.
            let is_result =
                |check: &Check| check.subject == last && is_exact(check) != self.is_fluent;
            match best(&is_effect).or_else(|| best(&is_result)) {
                Some((_, at)) => self.chosen.push(at),
                // To leave a mock alone may be all that the call does.
                None if self.chosen.iter().any(|at| self.check(*at).denies_a_call()) => {}
                None => return None,
            }
        }
        self.chosen.sort_unstable();
        self.chosen.dedup();
        let targets = self.targets.iter().copied();
        let kills: Vec<MutantNo> = targets
            .filter(|it| self.catches(*it, &self.chosen))
            .collect();
        for at in self.chosen.clone() {
            let others: Vec<usize> = self.chosen.iter().copied().filter(|it| *it != at).collect();
            let is_thrown = matches!(self.check(at).expected, Expected::Thrown(_));
            if !is_thrown
                && others.iter().any(|it| tells(&self, it))
                && kills.iter().all(|it| self.catches(*it, &others))
            {
                self.chosen = others;
            }
        }
        if self.targets.is_empty() {
            self.add_telling_values(&is_effect);
        }
        Some(Proof {
            checks: self
                .chosen
                .iter()
                .map(|at| self.check(*at).clone())
                .collect(),
            kills,
            cost: self.chosen.iter().map(|at| self.cost(*at)).sum(),
            contrast: None,
        })
    }

    fn cost(&self, at: usize) -> usize {
        let check = self.check(at);
        let last = self.sketch.last_step();
        let of_subject = match &check.subject {
            // What a fluent call did is asked of its receiver, and the result only whether it is that.
            Subject::Step(step)
                if *step == self.sketch.last() && !check.path.is_empty() && self.is_fluent =>
            {
                40
            }
            Subject::Step(step) if *step == self.sketch.last() => 0,
            Subject::Step(step) if last.receiver() == Some(*step) => 4,
            Subject::Step(step) if last.inputs.contains(step) => 8,
            _ => 12,
        };
        let called = last.member().map_or("", |member| &member.name);
        let of_path = check
            .path
            .iter()
            .enumerate()
            .map(|(position, access)| match access.name() {
                "toString" if check.path.len() == 1 => 12,
                "toString" if position > 0 => 12 + 3 * position,
                "getClass" => 25,
                name if name.starts_with("to") || name.starts_with("as") || name == "build" => 20,
                name if stem(name).len() > 2 && stem(called).contains(&stem(name)) => 4,
                "size" | "length" | "contains" => 18,
                _ => 8 + 3 * position,
            });
        let of_value = match &check.expected {
            Expected::Same(_) => 6,
            // A dump of every field, which changes with any of them.
            Expected::Literal(Literal::String(text))
                if check.last_name() == "toString" && is_a_dump(text) =>
            {
                40
            }
            Expected::Literal(Literal::Class(_)) if !check.path.is_empty() => 20,
            Expected::Literal(Literal::Null | Literal::Boolean(_)) if !check.path.is_empty() => 4,
            expected => expected
                .texts()
                .iter()
                .map(|it| it.len() / 8 + it.matches('\n').count() * 4)
                .sum(),
        };
        2 + of_subject + of_path.sum::<usize>() + of_value + check.vagueness()
    }
}

/// That a call hands back an object which the test already holds does not say what it did.
fn is_exact(check: &Check) -> bool {
    !(matches!(check.expected, Expected::Same(_)) && check.path.is_empty())
}

/// As in `Cart[items=2]` or `Cart{items=2}`.
fn is_a_dump(text: &str) -> bool {
    let rest = text.trim_start_matches(char::is_alphanumeric);
    text.starts_with(char::is_uppercase) && rest.trim_start().starts_with(['[', '{', '('])
}

/// `setLongOpt` and `getLongOpt` have the same stem.
fn stem(name: &str) -> String {
    let verbs = ["get", "set", "is", "has", "add", "with", "put"];
    let bare = verbs
        .iter()
        .find_map(|verb| name.strip_prefix(verb))
        .unwrap_or(name);
    bare.trim_end_matches('s').to_lowercase()
}

/// A default value says little about a call, and one that repeats an input says the most.
fn blandness(check: &Check, sketch: &Sketch) -> usize {
    let Some(literal) = check.expected.literal().filter(|_| !check.path.is_empty()) else {
        return 5;
    };
    let is_default = matches!(literal, Literal::Null | Literal::Boolean(false))
        || literal.integer() == Some(0)
        || *literal == Literal::String(String::new());
    let is_input = sketch
        .steps
        .iter()
        .any(|step| matches!(&step.op, Op::Value { literal: input } if input == literal));
    // After `withStrict(true)`, nothing says more than `isStrict()`.
    let is_what_was_set = sketch.is_from_nothing()
        && (sketch.last_step().member())
            .is_some_and(|it| stem(&it.name) == stem(check.last_name()));
    match literal {
        _ if is_what_was_set && is_input => 0,
        _ if is_default => BLAND,
        Literal::Boolean(_) => 12,
        Literal::Class(_) => 25,
        _ if is_input || check.last_name() == "toString" => 0,
        _ => 8,
    }
}
