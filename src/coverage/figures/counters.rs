//! JaCoCo's counters. Where the data leaves it open how much is covered, a counter holds a range.

use std::iter::Sum;
use std::ops::Add;

use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Counter {
    pub missed: u32,
    pub covered: u32,
    /// Only where XML reports leave a range, of which `covered` is then the lower end.
    #[serde(default)]
    pub covered_at_most: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MethodCounters {
    pub instruction: Counter,
    pub branch: Counter,
    pub line: Counter,
    pub complexity: Counter,
    pub method: Counter,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counters {
    pub instruction: Counter,
    pub branch: Counter,
    pub line: Counter,
    pub complexity: Counter,
    pub method: Counter,
    pub class: Counter,
}

impl Counter {
    pub fn new(missed: u32, covered: u32) -> Self {
        Self {
            missed,
            covered,
            covered_at_most: None,
        }
    }

    pub(super) fn between(total: u32, least: u32, most: u32) -> Self {
        let covered = least.min(total);
        Self {
            missed: total - covered,
            covered,
            covered_at_most: Some(most.min(total)).filter(|most| *most > covered),
        }
    }

    pub fn total(self) -> u32 {
        self.missed + self.covered
    }

    /// The upper end of its range.
    pub fn most(self) -> u32 {
        self.covered_at_most.unwrap_or(self.covered)
    }

    /// The same total, with nothing known of how much is covered.
    pub(super) fn unknown(self) -> Self {
        Self::between(self.total(), 0, self.total())
    }

    /// Narrows its range, and never leaves it.
    pub(super) fn within(self, least: u32, most: u32) -> Self {
        let least = least.clamp(self.covered, self.most());
        Self::between(self.total(), least, most.min(self.most()))
    }

    /// Narrowed by what is known of some of its parts, which add up to `parts`.
    pub(super) fn holding(self, parts: Self) -> Self {
        match self.total().checked_sub(parts.total()) {
            Some(rest) => self.within(parts.covered, parts.most() + rest),
            None => self,
        }
    }

    /// Narrowed by what is known of a `whole`, which consists of it, of `others`, and of a rest.
    pub(super) fn part_of(self, whole: Self, others: Self) -> Self {
        let Some(rest) = whole.total().checked_sub(self.total() + others.total()) else {
            return self;
        };
        self.within(
            whole.covered.saturating_sub(others.most() + rest),
            whole.most().saturating_sub(others.covered),
        )
    }

    /// Of a sum, the sum of the other parts.
    pub(super) fn less(self, part: Self) -> Self {
        let (covered, most) = (self.covered - part.covered, self.most() - part.most());
        Self::between(self.total() - part.total(), covered, most)
    }

    /// What two runs cover together, when it is not known how far they overlap.
    pub(super) fn union(self, other: Self) -> Self {
        let least = self.covered.max(other.covered);
        Self::between(self.total(), least, self.most() + other.most())
    }

    /// What it covers and `others` do not, given that it takes in all that they do.
    pub(super) fn beyond(self, others: Self, at_most: u32) -> Self {
        let most = self.most().saturating_sub(others.covered).min(at_most);
        let least = self.covered.saturating_sub(others.most());
        Self::between(self.total(), least.min(most), most)
    }

    /// As a counter of one line, of which this counts the instructions.
    pub(super) fn as_line(self) -> Self {
        Self::between(self.total().min(1), self.covered, self.most())
    }
}

/// A format with no names, as that of the stored figures, needs every field.
impl Serialize for Counter {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let is_whole = self.covered_at_most.is_some() || !serializer.is_human_readable();
        let mut fields = serializer.serialize_struct("Counter", 2 + usize::from(is_whole))?;
        fields.serialize_field("missed", &self.missed)?;
        fields.serialize_field("covered", &self.covered)?;
        if is_whole {
            fields.serialize_field("covered_at_most", &self.covered_at_most)?;
        }
        fields.end()
    }
}

impl Add for Counter {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let (covered, most) = (self.covered + other.covered, self.most() + other.most());
        Self::between(self.total() + other.total(), covered, most)
    }
}

impl Sum for Counter {
    fn sum<I: Iterator<Item = Self>>(counters: I) -> Self {
        counters.fold(Self::default(), Add::add)
    }
}

impl Counters {
    /// As JaCoCo's reports name them, in the order of [`Self::all`].
    pub const NAMES: [&str; 6] = [
        "INSTRUCTION",
        "BRANCH",
        "LINE",
        "COMPLEXITY",
        "METHOD",
        "CLASS",
    ];

    pub fn all(self) -> [Counter; 6] {
        [
            self.instruction,
            self.branch,
            self.line,
            self.complexity,
            self.method,
            self.class,
        ]
    }

    pub(in crate::coverage) fn named(&mut self, name: &str) -> Option<&mut Counter> {
        let places = [
            &mut self.instruction,
            &mut self.branch,
            &mut self.line,
            &mut self.complexity,
            &mut self.method,
            &mut self.class,
        ];
        let mut named = Self::NAMES.into_iter().zip(places);
        named.find(|(own, _)| *own == name).map(|(_, it)| it)
    }

    pub(super) fn zip(self, other: Self, each: impl Fn(Counter, Counter) -> Counter) -> Self {
        Self {
            instruction: each(self.instruction, other.instruction),
            branch: each(self.branch, other.branch),
            line: each(self.line, other.line),
            complexity: each(self.complexity, other.complexity),
            method: each(self.method, other.method),
            class: each(self.class, other.class),
        }
    }

    pub(super) fn has_totals_of(self, other: Self) -> bool {
        self.all().map(Counter::total) == other.all().map(Counter::total)
    }

    /// The complexity of two runs can exceed the sum of theirs: a condition adds to it only once
    /// two of its ways were taken. But no way and no method adds more than one.
    pub(super) fn union(self, other: Self) -> Self {
        let mut both = self.zip(other, Counter::union);
        let most_from = |one: Self| {
            let further = |both: Counter, one: Counter| both.most() - one.covered;
            one.complexity.most()
                + further(both.branch, one.branch)
                + further(both.method, one.method)
        };
        let most = most_from(self).min(most_from(other));
        both.complexity = Counter::between(both.complexity.total(), both.complexity.covered, most);
        both
    }

    /// Of all origins together, what would be lost without the one that covers `own`.
    pub(super) fn beyond(self, others: Self, own: Self) -> Self {
        let beyond = |counter: fn(Self) -> Counter| {
            counter(self).beyond(counter(others), counter(own).most())
        };
        let most_complexity = own.branch.most() + own.method.most();
        Self {
            instruction: beyond(|it| it.instruction),
            branch: beyond(|it| it.branch),
            line: beyond(|it| it.line),
            complexity: self.complexity.beyond(others.complexity, most_complexity),
            method: beyond(|it| it.method),
            class: beyond(|it| it.class),
        }
    }
}

impl Sum for Counters {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, next| sum.zip(next, Add::add))
    }
}

impl From<MethodCounters> for Counters {
    fn from(counters: MethodCounters) -> Self {
        Self {
            instruction: counters.instruction,
            branch: counters.branch,
            line: counters.line,
            complexity: counters.complexity,
            method: counters.method,
            class: Counter::default(),
        }
    }
}

impl From<Counters> for MethodCounters {
    fn from(counters: Counters) -> Self {
        Self {
            instruction: counters.instruction,
            branch: counters.branch,
            line: counters.line,
            complexity: counters.complexity,
            method: counters.method,
        }
    }
}
