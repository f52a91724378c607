//! How a generator's time is divided among modules, so that the first does not take it all.

use std::time::Duration;

use super::turns::Turn;
use crate::project::{files_below, has_extension};
use crate::stop::Stop;

/// With less, a module would pay for its closing build and find next to nothing.
const LEAST_SHARE: Duration = Duration::from_secs(60);

/// One turn's claim on whatever time is left when it asks. What it does not use goes to the later ones.
#[derive(Clone, Copy)]
pub struct Share {
    fraction: f64,
}

impl Share {
    pub const WHOLE: Self = Self { fraction: 1.0 };

    /// One for each turn, by the size of its classes among those of the turns that are left.
    pub fn of_turns(turns: &[Turn], generates: bool) -> Vec<Self> {
        Self::of_weights(&Vec::from_iter(
            turns.iter().map(|it| weight(it, generates)),
        ))
    }

    fn of_weights(weights: &[u64]) -> Vec<Self> {
        let share = |at: usize| Self {
            fraction: match weights[at + 1..].iter().sum::<u64>() {
                0 => 1.0,
                later => weights[at] as f64 / (weights[at] + later) as f64,
            },
        };
        (0..weights.len()).map(share).collect()
    }

    pub fn of(self, left: Duration) -> Duration {
        left.mul_f64(self.fraction).max(LEAST_SHARE).min(left)
    }

    /// A suite that is cut short yields nothing, so it may overrun the share, up to half of all.
    pub fn stop_for_the_suite(self, stop: &Stop) -> Stop {
        let left = stop.remaining().unwrap_or_default();
        stop.reserving(left - self.of(left).max(left / 2))
    }
}

fn weight(turn: &Turn, generates: bool) -> u64 {
    let module = turn.module;
    if module.tests.classes.is_empty() && !(generates && turn.borrowers.is_empty()) {
        return 0;
    }
    let code = module.classes.iter().filter(|_| turn.is_aimed_at);
    let files = code
        .chain(&module.test_classes)
        .flat_map(|it| files_below(it));
    let classes = files.filter(|file| has_extension(file, "class"));
    classes
        .filter_map(|file| Some(file.metadata().ok()?.len()))
        .sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seconds(weights: &[u64], left: u64) -> Vec<u64> {
        let mut left = Duration::from_secs(left);
        let spend = |share: Share| {
            let spent = share.of(left);
            left -= spent;
            spent.as_secs_f64().round() as u64
        };
        Share::of_weights(weights).into_iter().map(spend).collect()
    }

    #[test]
    fn turns_that_use_all_they_get_divide_the_time_by_their_weights() {
        assert_eq!(seconds(&[6, 2, 1, 0], 900), [600, 200, 100, 0]);
    }

    #[test]
    fn a_small_turn_gets_enough_to_deliver_but_no_more_than_is_left() {
        assert_eq!(seconds(&[1, 1, 998], 100), [60, 40, 0]);
    }
}
