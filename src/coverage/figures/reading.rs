//! The figures of one class and of one source file, and how those of several runs combine.
//!
//! Any two that meet here are about the same bytes, so their methods and lines pair up in order.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Counter, Counters, MethodCounters};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineFigures {
    pub number: u32,
    pub instruction: Counter,
    pub branch: Counter,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MethodFigures {
    pub name: String,
    pub descriptor: String,
    pub counters: MethodCounters,
    /// Its own share of each line, in order. Empty if the class has no line numbers.
    pub lines: Vec<LineFigures>,
}

/// A class. With Kotlin's inline functions, its figures are not the sum of its methods'.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reading {
    pub counters: Counters,
    pub lines: Vec<LineFigures>,
    pub methods: Vec<MethodFigures>,
}

/// The classes of one source file, or a class that names none. Lines add up only from here on.
#[derive(Clone, PartialEq, Eq)]
pub struct Source {
    pub classes: Vec<Reading>,
    pub lines: Vec<LineFigures>,
    pub counters: Counters,
}

impl LineFigures {
    pub(super) fn zip(self, other: Self, each: impl Fn(Counter, Counter) -> Counter) -> Self {
        Self {
            number: self.number,
            instruction: each(self.instruction, other.instruction),
            branch: each(self.branch, other.branch),
        }
    }
}

impl Reading {
    pub fn has_code(&self) -> bool {
        self.counters.instruction.total() > 0
    }

    fn is_unrun(&self) -> bool {
        self.counters.instruction.most() == 0
    }

    /// Narrows the ranges of methods and of the class by those of their parts.
    pub fn settled(mut self) -> Self {
        for method in &mut self.methods {
            let mut counters = holding(method.counters.into(), &method.lines);
            let (branch, ran) = (counters.branch, counters.method);
            let decisions = method.lines.iter().map(|it| it.branch.most().min(1));
            let missed = branch.missed + ran.missed;
            counters.complexity = counters.complexity.within(
                (counters.complexity.total().saturating_sub(missed)).max(ran.covered),
                (ran.most() + branch.most()).saturating_sub(decisions.sum()),
            );
            method.counters = counters.into();
        }
        let methods: Counters = self.methods.iter().map(|it| it.counters.into()).sum();
        let parts = Counters {
            line: Counter::default(),
            class: methods.method.as_line(),
            ..methods
        };
        self.counters = holding(self.counters.zip(parts, Counter::holding), &self.lines);
        self
    }

    fn union(&self, other: &Self) -> Self {
        match (self.is_unrun(), other.is_unrun()) {
            (_, true) => return self.clone(),
            (true, _) => return other.clone(),
            _ => {}
        }
        let methods = self.methods.iter().zip(&other.methods);
        let methods = methods.map(|(own, other)| match other.counters.instruction.most() {
            0 => own.clone(),
            _ if own.counters.instruction.most() == 0 => other.clone(),
            _ => MethodFigures {
                counters: Counters::union(own.counters.into(), other.counters.into()).into(),
                lines: united(&own.lines, &other.lines),
                ..own.clone()
            },
        });
        let both = Self {
            counters: self.counters.union(other.counters),
            lines: united(&self.lines, &other.lines),
            methods: methods.collect(),
        };
        both.settled()
    }

    fn beyond(&self, others: &Self, own: &Self) -> Self {
        let methods = self.methods.iter().zip(&others.methods).zip(&own.methods);
        let methods = methods.map(|((all, others), own)| MethodFigures {
            counters: Counters::from(all.counters)
                .beyond(others.counters.into(), own.counters.into())
                .into(),
            lines: lines_beyond(&all.lines, &others.lines, &own.lines),
            ..all.clone()
        });
        Self {
            counters: self.counters.beyond(others.counters, own.counters),
            lines: lines_beyond(&self.lines, &others.lines, &own.lines),
            methods: methods.collect(),
        }
    }
}

impl Source {
    pub fn of(classes: Vec<Reading>) -> Self {
        let lines = sum_by_line(classes.iter().flat_map(|class| &class.lines));
        Self::with_lines(classes, lines.into_values().collect())
    }

    /// For `lines` of which more is known than the classes' shares say.
    pub fn with_lines(classes: Vec<Reading>, lines: Vec<LineFigures>) -> Self {
        let mut counters: Counters = classes.iter().map(|class| class.counters).sum();
        if classes.len() > 1 {
            counters.line = Counter::new(lines.len() as u32, 0).unknown();
        }
        Self {
            counters: holding(counters, &lines),
            classes,
            lines,
        }
    }

    pub fn union(&self, other: &Self) -> Self {
        let classes = self.classes.iter().zip(&other.classes);
        Self::with_lines(
            classes.map(|(own, other)| own.union(other)).collect(),
            united(&self.lines, &other.lines),
        )
    }

    /// Of all origins together, what would be lost without the one that covers `own`.
    pub fn beyond(&self, others: &Self, own: &Self) -> Self {
        let classes = self.classes.iter().zip(&others.classes).zip(&own.classes);
        Self {
            classes: (classes.map(|((all, others), own)| all.beyond(others, own))).collect(),
            lines: lines_beyond(&self.lines, &others.lines, &own.lines),
            counters: self.counters.beyond(others.counters, own.counters),
        }
    }
}

pub fn sum_by_line<'a>(
    lines: impl IntoIterator<Item = &'a LineFigures>,
) -> BTreeMap<u32, LineFigures> {
    let mut sums = BTreeMap::new();
    for line in lines {
        let sum = sums.entry(line.number).or_default();
        *sum = line.zip(*sum, |own, sum| own + sum);
    }
    sums
}

fn holding(counters: Counters, lines: &[LineFigures]) -> Counters {
    let sum = |part: fn(&LineFigures) -> Counter| lines.iter().map(part).sum();
    Counters {
        instruction: counters.instruction.holding(sum(|it| it.instruction)),
        branch: counters.branch.holding(sum(|it| it.branch)),
        line: counters.line.holding(sum(|it| it.instruction.as_line())),
        ..counters
    }
}

fn united(lines: &[LineFigures], others: &[LineFigures]) -> Vec<LineFigures> {
    let pairs = lines.iter().zip(others);
    (pairs.map(|(own, other)| own.zip(*other, Counter::union))).collect()
}

fn lines_beyond(
    all: &[LineFigures],
    others: &[LineFigures],
    own: &[LineFigures],
) -> Vec<LineFigures> {
    let lines = all.iter().zip(others).zip(own);
    let lines = lines.map(|((all, others), own)| LineFigures {
        number: all.number,
        instruction: (all.instruction).beyond(others.instruction, own.instruction.most()),
        branch: all.branch.beyond(others.branch, own.branch.most()),
    });
    lines.collect()
}
