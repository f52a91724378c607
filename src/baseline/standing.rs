//! How far a test can be trusted, from how it fared each time that it ran.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::survey::Round;
use crate::lab::Outcome;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standing {
    Green,
    /// It failed beside other runners, and passes alone.
    OnlyAlone,
    /// It passes the first time in a loader and never again, as when it registers a name for good.
    OncePerLoader,
    Red(Outcome),
    Flaky(Outcome),
}

/// One test's failures, if any, in the two runs of a round.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Failures {
    first: Option<Outcome>,
    second: Option<Outcome>,
    /// It then passed in the same loader.
    recovered: bool,
}

/// The record of one class: a round beside the other runners, then any rounds alone.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct History {
    by_test: BTreeMap<String, Vec<Failures>>,
    rounds: usize,
}

impl History {
    pub fn add(&mut self, round: &Round) {
        self.rounds += 1;
        let runs = [(true, &round.first), (false, &round.second)];
        for (is_first, run) in runs {
            for test in run.tests.iter().filter(|test| test.outcome.is_failure()) {
                let rounds = self.by_test.entry(test.id.clone()).or_default();
                rounds.resize(self.rounds, Failures::default());
                let failures = &mut rounds[self.rounds - 1];
                let failure = Some(test.outcome.clone());
                failures.recovered |= test.recovered;
                if is_first {
                    failures.first = failure;
                } else {
                    failures.second = failure;
                }
            }
        }
        for rounds in self.by_test.values_mut() {
            rounds.resize(self.rounds, Failures::default());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.rounds == 0
    }

    /// Whether a test that has failed would be trusted, so that more rounds are worth their time.
    pub fn has_doubts(&self) -> bool {
        (self.by_test.values()).any(|rounds| {
            matches!(
                standing(rounds),
                Standing::OnlyAlone | Standing::OncePerLoader
            )
        })
    }

    /// Whether no test is to be set aside.
    pub fn trusts_all(&self) -> bool {
        (self.by_test.values())
            .all(|rounds| !matches!(standing(rounds), Standing::Red(_) | Standing::Flaky(_)))
    }

    /// Whether every test has passed the first time in each loader.
    pub fn has_only_late_failures(&self) -> bool {
        (self.by_test.values().flatten()).all(|round| round.first.is_none())
    }

    pub fn standing(&self, id: &str) -> Standing {
        (self.by_test.get(id)).map_or(Standing::Green, |rounds| standing(rounds))
    }
}

fn standing(rounds: &[Failures]) -> Standing {
    let failure = (rounds.iter())
        .find_map(|round| round.first.as_ref().or(round.second.as_ref()))
        .cloned();
    let Some(failure) = failure else {
        return Standing::Green;
    };
    let always_alone = |first_fails: bool, second_fails: bool| {
        rounds.len() > 1
            && rounds[1..].iter().all(|round| {
                (round.first.is_some(), round.second.is_some()) == (first_fails, second_fails)
            })
    };
    if rounds[1..].iter().any(|round| round.recovered) {
        Standing::Flaky(failure)
    } else if always_alone(false, false) {
        Standing::OnlyAlone
    } else if always_alone(false, true) && rounds[0].first.is_none() && rounds[0].second.is_some() {
        Standing::OncePerLoader
    } else if rounds.iter().all(|round| round.first.is_some()) {
        Standing::Red(failure)
    } else {
        Standing::Flaky(failure)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each round is a letter per run: `p` for a pass, `F` for a failure.
    fn standing_after(rounds: &str) -> Standing {
        let failure = |round: &str, run| (&round[run..=run] == "F").then_some(Outcome::Exited);
        let rounds: Vec<_> = (rounds.split(' '))
            .map(|round| Failures {
                first: failure(round, 0),
                second: failure(round, 1),
                recovered: round.ends_with("Fp"),
            })
            .collect();
        standing(&rounds)
    }

    #[test]
    fn a_test_is_trusted_only_as_far_as_it_is_consistent() {
        assert_eq!(standing_after("pp pp"), Standing::Green);
        assert_eq!(standing_after("FF pp pp pp"), Standing::OnlyAlone);
        assert_eq!(standing_after("pF pF pF pF"), Standing::OncePerLoader);
        assert_eq!(standing_after("FF FF"), Standing::Red(Outcome::Exited));
        for rounds in ["pp pF", "pF pp FF", "pF pFp", "pF pF pp", "FF pF pF"] {
            assert_eq!(standing_after(rounds), Standing::Flaky(Outcome::Exited));
        }
    }
}
