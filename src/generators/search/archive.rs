//! For each target, the few sketches that came nearest to it, and in the end the plainest that hit it.
//!
//! This is MIO: a target is worked on for as long as it keeps getting nearer, so that those which
//! cannot be reached soon cost nothing more.

use std::cell::LazyCell;
use std::rc::Rc;

use rand::Rng;
use rand::seq::IndexedRandom;

use super::subject::Subject;
use crate::oracle::{Ending, Near, Trace};
use crate::polish::{TOO_FLAWED, flaws_of_steps};
use crate::sketch::Sketch;
use crate::values::Chance;

const MOST_PLAIN: usize = 2;
/// Sketches that are as near as the plainest and no better. Without them, a search could not take
/// two steps of which only the second shows a gain.
const MOST_DRIFTING: usize = 6;
const HEAVIEST_DRIFTING: usize = 150;
/// In units of a sketch's weight.
const COST_OF_A_FLAW: usize = 6;
const COST_OF_AN_EXCEPTION: usize = 6;
const COST_OF_A_MOCK: usize = 4;
/// For getting to a method through a call of another.
pub const COST_OF_A_DETOUR: usize = 8;

/// A sketch that has run.
pub struct Entry {
    pub sketch: Sketch,
    pub flaws: usize,
    /// Lower reads better.
    pub cost: usize,
    /// The texts that the code compared with each other.
    pub compared: Vec<(String, String)>,
}

impl Entry {
    pub fn new(sketch: &Sketch, ending: &Ending, compared: Vec<(String, String)>) -> Self {
        let throws = *ending != Ending::Returned;
        let flaws = flaws_of_steps(sketch, throws);
        let mocks = sketch.steps.iter().filter(|it| it.makes_a_mock()).count();
        Self {
            cost: sketch.weight()
                + COST_OF_A_FLAW * flaws
                + COST_OF_AN_EXCEPTION * usize::from(throws)
                + COST_OF_A_MOCK * mocks,
            sketch: sketch.clone(),
            flaws,
            compared,
        }
    }

    pub fn ends_in(&self, method: &str) -> bool {
        self.sketch
            .last_step()
            .member()
            .is_some_and(|it| it.name == method)
    }
}

#[derive(Clone)]
pub struct Member {
    pub entry: Rc<Entry>,
    cost: usize,
    pub operands: (i64, i64),
}

struct Goal {
    is_wanted: bool,
    /// Zero once a sketch that could be a test hits it.
    distance: u64,
    /// The cheapest first.
    plain: Vec<Member>,
    drifting: Vec<Member>,
    /// The trials that it has had since it last came nearer.
    idle: u32,
}

impl Goal {
    fn is_closed(&self) -> bool {
        self.distance == 0 && self.plain[0].entry.flaws < TOO_FLAWED
    }
}

pub struct Archive<'a> {
    subject: &'a Subject<'a>,
    goals: Vec<Goal>,
    /// The targets that have been hit, in that order.
    pub hit: Vec<u32>,
}

impl<'a> Archive<'a> {
    pub fn new(subject: &'a Subject<'a>) -> Self {
        let goals = subject.targets.iter().map(|it| Goal {
            is_wanted: subject.methods[it.method].is_wanted,
            distance: u64::MAX,
            plain: Vec::new(),
            drifting: Vec::new(),
            idle: 0,
        });
        Self {
            subject,
            goals: goals.collect(),
            hit: Vec::new(),
        }
    }

    /// `is_sound` if the sketch ended as a test may, and `is_novel` if it crashed where none has before.
    pub fn consider(
        &mut self,
        sketch: &Sketch,
        trace: &Trace,
        is_sound: bool,
        is_novel: bool,
        chance: &mut Chance,
    ) {
        let entry = LazyCell::new(|| {
            let compared = trace.compared().map(|(a, b)| (a.to_owned(), b.to_owned()));
            let mut entry = Entry::new(sketch, &trace.ending, compared.collect());
            // It is what a mock gives that has not been told anything, so a better sketch is still sought.
            let gives = trace.ending == Ending::Returned && !sketch.last_step().ty.is_void();
            if gives && trace.gave_null && sketch.has_mocks() {
                entry.flaws += TOO_FLAWED;
                entry.cost += COST_OF_A_FLAW * TOO_FLAWED;
            }
            Rc::new(entry)
        });
        let weight = sketch.weight();
        let called = sketch.last_step().member().map_or("", |it| &it.name);
        let hits = trace.hit.iter().map(|&target| Near {
            target,
            distance: u64::from(!is_sound),
            operands: (0, 0),
        });
        let misses = trace.near().map(|it| Near {
            distance: it.distance + 1,
            ..it
        });
        for Near {
            target,
            distance,
            operands,
        } in hits.chain(misses)
        {
            let goal = &mut self.goals[target as usize];
            if distance > goal.distance || (distance > 0 && !goal.is_wanted) {
                continue;
            }
            if distance < goal.distance {
                self.hit.extend((distance == 0).then_some(target));
                (goal.distance, goal.idle) = (distance, 0);
                goal.plain.clear();
                goal.drifting.clear();
            }
            let method = &self.subject.methods[self.subject.targets[target as usize].method];
            let detour = COST_OF_A_DETOUR * usize::from(method.name.method != called);
            let member = || Member {
                entry: Rc::clone(&entry),
                cost: entry.cost + detour,
                operands,
            };
            let bar = goal
                .plain
                .get(MOST_PLAIN - 1)
                .map_or(usize::MAX, |it| it.cost);
            if weight + detour < bar && entry.cost + detour < bar {
                let (new, flaws) = (member(), goal.plain.first().map_or(0, |it| it.entry.flaws));
                if distance == 0 && new.entry.flaws < flaws {
                    goal.idle = 0;
                }
                goal.plain
                    .insert(goal.plain.partition_point(|it| it.cost <= new.cost), new);
                goal.plain.truncate(MOST_PLAIN);
            } else if distance > 0
                && weight <= HEAVIEST_DRIFTING
                && (is_novel || chance.random_ratio(1, 12))
            {
                goal.idle = if is_novel { 0 } else { goal.idle };
                if goal.drifting.len() == MOST_DRIFTING {
                    goal.drifting.remove(0);
                }
                goal.drifting.push(member());
            }
        }
    }

    pub fn is_open(&self, target: u32) -> bool {
        let goal = &self.goals[target as usize];
        goal.is_wanted && !goal.is_closed()
    }

    pub fn is_done(&self) -> bool {
        !(0..self.goals.len() as u32).any(|it| self.is_open(it))
    }

    /// Of the open targets that a sketch has come to, those that have had the fewest trials in vain.
    pub fn neediest(&self, count: usize, patience: u32) -> Vec<u32> {
        let deserves = |target: &u32| {
            let goal = &self.goals[*target as usize];
            !goal.plain.is_empty() && goal.idle < patience && self.is_open(*target)
        };
        let mut targets = Vec::from_iter((0..self.goals.len() as u32).filter(deserves));
        targets.sort_by_key(|it| self.goals[*it as usize].idle);
        targets.truncate(count);
        targets
    }

    /// A sketch to vary for a target, and whether that hits it already. It counts as a trial of the target.
    pub fn parent_for(&mut self, target: u32, chance: &mut Chance) -> (Member, bool) {
        let goal = &mut self.goals[target as usize];
        goal.idle += 1;
        let drifting = goal.drifting.choose(chance).filter(|_| chance.random());
        let member = drifting.or_else(|| goal.plain.choose(chance));
        (
            member.expect("a needy target has been come to").clone(),
            goal.distance == 0,
        )
    }

    /// A target that has been hit, more likely a late one, with a sketch that hits it.
    pub fn any_hit(&self, chance: &mut Chance) -> Option<(u32, Rc<Entry>)> {
        let skew = chance.random::<f64>().sqrt();
        let target = *self.hit.get((skew * self.hit.len() as f64) as usize)?;
        Some((target, Rc::clone(self.hitting(target).next()?)))
    }

    /// The plainest first.
    pub fn hitting(&self, target: u32) -> impl Iterator<Item = &Rc<Entry>> {
        let goal = &self.goals[target as usize];
        goal.plain
            .iter()
            .filter(move |_| goal.distance == 0)
            .map(|it| &it.entry)
    }
}
