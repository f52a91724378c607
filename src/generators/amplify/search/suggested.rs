//! A pursuit's suggestions are few and likely, so each is tried in each place before chance has a turn.

use std::collections::BTreeSet;

use anyhow::Result;

use super::Search;
use crate::edits::Kind;
use crate::mutants::Constant;
use crate::sketch::{Literal, Step};

const MOST_TRIALS: u32 = 1500;
/// A number in this range may be a limit on how many digits another has.
const LIMITS_ON_DIGITS: std::ops::RangeInclusive<usize> = 9..=1100;

impl Search<'_, '_> {
    pub(super) fn try_suggestions(&mut self) -> Result<()> {
        let suggestions = self.context.pursuit.map_or(&[][..], |it| it.suggestions());
        let settings = &self.context.settings;
        let mut left = settings
            .effort
            .map_or(MOST_TRIALS, |it| it.min(MOST_TRIALS));
        let mut places = BTreeSet::new();
        for seed in self.seeds {
            for (at, step) in seed.steps.iter().enumerate() {
                let is_varied = |it: &&Literal| {
                    settings
                        .amplifying
                        .amplifiers
                        .contains(&Kind::of_literal(it))
                };
                let Some(old) = step.literal().filter(is_varied) else {
                    continue;
                };
                let Some(taker) = seed.user_of(at).filter(|_| !seed.names_a_place(at)) else {
                    continue;
                };
                let key_of = |step: &Step| step.member().map(|it| it.key());
                let position = seed.steps[taker].inputs.iter().position(|it| *it == at);
                let holds_a_number =
                    matches!(old, Literal::String(text) if last_number(text).is_some());
                if !places.insert((
                    key_of(&seed.steps[taker]),
                    position,
                    holds_a_number,
                    key_of(seed.last_step()),
                )) {
                    continue;
                }
                for new in suggestions.iter().flat_map(|it| in_place_of(old, it)) {
                    if left == 0 || !self.goes_on() {
                        return Ok(());
                    }
                    let mut sketch = seed.replacing(at, Step::value(new, step.ty.clone()));
                    sketch.edits += 1;
                    if !self.hazards.are_in(&sketch) && self.tried.insert(sketch.digest()) {
                        left = left.saturating_sub(self.trial(sketch, None)?.0);
                    }
                }
            }
        }
        Ok(())
    }
}

fn in_place_of(old: &Literal, suggestion: &Constant) -> Vec<Literal> {
    let around = |number: i64| [number.saturating_sub(1), number, number.saturating_add(1)];
    match (old, suggestion) {
        (Literal::String(_), Constant::Text(word)) => vec![Literal::String(word.clone())],
        (Literal::String(text), Constant::Int(number)) => {
            let Some(place) = last_number(text) else {
                return Vec::new();
            };
            let digits = usize::try_from(*number)
                .ok()
                .filter(|it| LIMITS_ON_DIGITS.contains(it));
            let too_long = digits.map(|it| [format!("1e{it}"), format!("1{}", "0".repeat(it))]);
            let numerals = around(*number).map(|it| it.to_string()).into_iter();
            (numerals.chain(too_long.into_iter().flatten()))
                .map(|numeral| {
                    Literal::String([&text[..place.start], &numeral, &text[place.end..]].concat())
                })
                .collect()
        }
        (_, Constant::Int(number)) => Vec::from_iter(
            around(*number)
                .into_iter()
                .filter_map(|it| old.with_integer(it)),
        ),
        (_, Constant::Float(number)) => Vec::from_iter(old.with_decimal(*number)),
        (_, Constant::Text(_)) => Vec::new(),
    }
}

/// In a text such as `k1=20`, a value follows its name.
fn last_number(text: &str) -> Option<std::ops::Range<usize>> {
    let end = text.rfind(|c: char| c.is_ascii_digit())? + 1;
    let start = text[..end]
        .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
        .len();
    Some(start..end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_tried_inside_a_text_as_a_value_and_as_a_count_of_digits() {
        let tried = in_place_of(&Literal::String("é1=2.5;".to_owned()), &Constant::Int(9));
        let expected =
            ["8", "9", "10", "1e9", "1000000000"].map(|it| Literal::String(format!("é1={it};")));
        assert_eq!(tried, expected);
    }
}
