//! What comparing a test's first run in a loader with its second shows.

use std::collections::BTreeSet;
use std::time::Duration;

use super::survey::{Round, Run, Span, TestRun};
use crate::mutants::MutantNo;

/// A quicker set-up is repeated for each mutant, which is the safer way.
const SLOW_SET_UP_MICROS: u64 = 100_000;

/// The mutants that one root may run in once-only code.
#[derive(Default)]
pub struct OnceOnly {
    pub certain: BTreeSet<MutantNo>,
    pub possible: BTreeSet<MutantNo>,
}

/// One test in both runs of a round.
#[derive(Clone, Copy)]
pub struct TwoRuns<'a> {
    pub round: &'a Round,
    pub test: &'a TestRun,
    pub again: Option<&'a TestRun>,
}

impl<'a> TwoRuns<'a> {
    pub fn spans(&self) -> impl Iterator<Item = &'a Span> {
        let Self { round, test, again } = *self;
        let second = again.into_iter().flat_map(|it| round.second.spans_of(it));
        round.first.spans_of(test).chain(second)
    }

    pub fn warm_time(&self) -> Duration {
        let time_in = |run: &Run, test: &TestRun| {
            let share =
                |index: usize| run.spans[index].least_micros / run.spans[index].tests.max(1);
            test.groups
                .iter()
                .copied()
                .chain([test.own])
                .map(share)
                .sum::<u64>()
        };
        let again = self.again.map(|again| time_in(&self.round.second, again));
        Duration::from_micros(time_in(&self.round.first, self.test).min(again.unwrap_or(u64::MAX)))
    }

    pub fn has_slow_set_up(&self) -> bool {
        let groups = self.again.into_iter().flat_map(|again| &again.groups);
        groups
            .map(|&it| &self.round.second.spans[it])
            .any(|span| span.micros > SLOW_SET_UP_MICROS)
    }

    pub fn find_once_only(&self, found: &mut OnceOnly) {
        let first = &self.round.first;
        let infected_again =
            (self.again).map_or_else(Vec::new, |again| self.round.second.infected_by(again));
        for span in first.spans_of(self.test) {
            found.certain.extend(span.infected.iter().filter(|no| {
                infected_again.binary_search(no).is_err()
                    || span.under_initialiser.binary_search(no).is_ok()
            }));
        }
        for span in self.spans_that_shrank() {
            found.possible.extend(&span.infected);
        }
    }

    /// Less fuel the second time shows that a cache was filled, but not by which of its sites.
    pub fn spans_that_shrank(&self) -> impl Iterator<Item = &'a Span> {
        let Self { round, test, again } = *self;
        let group_fuel = |run: &Run, test: &TestRun| -> u64 {
            test.groups.iter().map(|&it| run.spans[it].fuel).sum()
        };
        let mut shrank = Vec::new();
        if let Some(again) = again
            && round.caching_fuel > 0
        {
            if round.first.spans[test.own].fuel > round.second.spans[again.own].fuel {
                shrank.push(test.own);
            }
            if group_fuel(&round.first, test) > group_fuel(&round.second, again) {
                shrank.extend(&test.groups);
            }
        }
        let spans = shrank.into_iter().map(|index| &round.first.spans[index]);
        spans.filter(|span| !span.crowded)
    }
}
