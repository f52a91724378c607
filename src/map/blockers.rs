//! The place at which the tests stop on their way to code that they miss.

use std::collections::BTreeMap;

use serde::Serialize;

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
        let Some((start, _)) = self.lines.range(..=line).rev().take_while(is_unrun).last() else {
            let is_partly_run = self
                .lines
                .get(&line)
                .is_some_and(|it| it.instruction.missed > 0);
            return match (is_partly_run, self.is_undecided(line)) {
                (true, true) => (BlockerKind::Condition, line),
                (true, false) => (BlockerKind::Exception, line),
                (false, _) => (BlockerKind::Dispatch, line),
            };
        };
        let into_the_stretch = self.outcomes.iter().filter(|it| {
            (*start..=line).contains(&it.leads_to.into()) && self.is_undecided(it.line.into())
        });
        match into_the_stretch.max_by_key(|it| (it.leads_to, it.line)) {
            Some(outcome) => (BlockerKind::Condition, outcome.line.into()),
            None => (BlockerKind::Exception, *start),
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
