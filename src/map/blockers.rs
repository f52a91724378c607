//! The place at which the tests stop on their way to code that they miss.

use std::collections::BTreeMap;

use serde::Serialize;

use super::blocked::Blocked;
use super::graph::Outcome;
use crate::coverage::{LineFigures, MethodFigures};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum BlockerKind {
    /// A condition that went only some of its ways.
    Condition,
    /// The call ran, and never with this target.
    Dispatch,
    /// The line did not run and no condition explains it, as in a catch block.
    Exception,
    /// No test runs the entry point.
    Entry,
    /// A condition that no search can invert, or a call that none can make succeed.
    Blocked,
}

#[derive(Serialize)]
pub struct Blocker {
    pub kind: BlockerKind,
    /// Of the method that holds the line.
    pub id: String,
    pub class: String,
    pub line: u32,
    pub code: Option<String>,
}

impl Blocker {
    /// Blocked code in its method explains more, unless the tests turn away before they get there.
    pub fn or_blocked(self, blocked: Option<&Blocked>) -> Self {
        let is_explained = |it: &&Blocked| match self.kind {
            BlockerKind::Condition => it.id == self.id && u32::from(it.line) == self.line,
            BlockerKind::Exception => it.id == self.id,
            _ => false,
        };
        match blocked.filter(is_explained) {
            Some(blocked) => Self {
                kind: BlockerKind::Blocked,
                line: blocked.line.into(),
                code: blocked.code.clone(),
                ..self
            },
            None => self,
        }
    }
}

/// A method that has run.
pub struct Ways<'a> {
    lines: BTreeMap<u32, &'a LineFigures>,
    outcomes: &'a [Outcome],
}

impl<'a> Ways<'a> {
    pub fn new(figures: &'a MethodFigures, outcomes: &'a [Outcome]) -> Self {
        let lines = figures.lines.iter().map(|it| (it.number, it)).collect();
        Self { lines, outcomes }
    }

    fn is_undecided(&self, line: u32) -> bool {
        self.lines
            .get(&line)
            .is_some_and(|it| it.branch.missed > 0 && it.instruction.covered > 0)
    }

    /// What keeps the tests from the target of a call on this line.
    pub fn blocker_of(&self, line: u32) -> (BlockerKind, u32) {
        let is_unrun = |it: &(&u32, &&LineFigures)| it.1.instruction.covered == 0;
        let is_partly_run = self
            .lines
            .get(&line)
            .is_some_and(|it| it.instruction.missed > 0);
        let start = match self.lines.range(..=line).rev().take_while(is_unrun).last() {
            Some((start, _)) => *start,
            None if !is_partly_run => return (BlockerKind::Dispatch, line),
            None if self.is_undecided(line) => return (BlockerKind::Condition, line),
            // The last arm of a switch shares its line with code that every arm runs.
            None => line,
        };
        let into_the_stretch = self.outcomes.iter().filter(|it| {
            (start..=line).contains(&it.leads_to.into()) && self.is_undecided(it.line.into())
        });
        match into_the_stretch.max_by_key(|it| (it.leads_to, it.line)) {
            Some(outcome) => (BlockerKind::Condition, outcome.line.into()),
            None => (BlockerKind::Exception, start),
        }
    }

    /// The one behind which most is missed. `calls` are lines, each with what a call on it unlocks.
    pub fn worst_blocker(
        &self,
        calls: impl Iterator<Item = (u32, u32)>,
    ) -> Option<(BlockerKind, u32)> {
        let mut weights = BTreeMap::<_, (u32, u32)>::new();
        for (line, unlocks) in calls {
            weights.entry(self.blocker_of(line)).or_default().0 += unlocks;
        }
        for (number, line) in &self.lines {
            let blocker = match line.instruction.covered {
                0 => self.blocker_of(*number),
                _ if line.branch.missed > 0 => (BlockerKind::Condition, *number),
                _ => continue,
            };
            let weight = weights.entry(blocker).or_default();
            *weight = (
                weight.0 + line.branch.missed,
                weight.1 + line.instruction.missed,
            );
        }
        let heaviest = weights.into_iter().rev().max_by_key(|(_, weight)| *weight);
        heaviest.map(|(blocker, _)| blocker)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coverage::{Counter, MethodCounters};

    /// Each line has its missed and covered instructions, and its missed branches.
    fn blocker(lines: &[[u32; 4]], outcomes: &[(u16, u16)], call: u32) -> (BlockerKind, u32) {
        let lines = lines
            .iter()
            .map(|&[number, missed, covered, branches]| LineFigures {
                number,
                instruction: Counter::new(missed, covered),
                branch: Counter::new(branches, branches),
            });
        let figures = MethodFigures {
            name: String::new(),
            descriptor: String::new(),
            counters: MethodCounters::default(),
            lines: lines.collect(),
        };
        let outcomes = Vec::from_iter(
            outcomes
                .iter()
                .map(|&(line, leads_to)| Outcome { line, leads_to }),
        );
        Ways::new(&figures, &outcomes).blocker_of(call)
    }

    #[test]
    fn a_switch_blocks_its_last_arm_and_no_condition_blocks_a_catch_block() {
        let lines = [
            [1, 0, 3, 1],
            [2, 0, 4, 0],
            [3, 4, 1, 0],
            [5, 2, 0, 0],
            [6, 3, 0, 0],
        ];
        let of = |call| blocker(&lines, &[(1, 2), (1, 3)], call);
        assert_eq!(of(2), (BlockerKind::Dispatch, 2));
        assert_eq!(of(3), (BlockerKind::Condition, 1));
        assert_eq!(of(6), (BlockerKind::Exception, 5));
    }
}
