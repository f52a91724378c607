//! Steers inputs by what the code compared them with.

use rand::Rng;
use rand::seq::IndexedRandom;
use serde_json::Value;

use super::addresses;
use super::samples::number;
use super::scenario::{Reply, Slot};
use crate::values::Chance;

/// A value for the input at a pointer.
pub type Suggestion<'s> = (&'s str, Value);

/// What the code compared while it handled a request, and found to differ.
#[derive(Clone, Default)]
pub struct Clues {
    pub numbers: Vec<(i64, i64)>,
    pub texts: Vec<(String, String)>,
}

impl Clues {
    pub fn of(reply: &Reply) -> Self {
        let numbers = reply
            .near
            .iter()
            .map(|it| it.operands)
            .filter(|it| it.0 != it.1);
        Self {
            numbers: numbers.collect(),
            texts: reply.compared.clone(),
        }
    }

    pub fn suggestion<'s>(&self, slots: &'s [Slot], chance: &mut Chance) -> Option<Suggestion<'s>> {
        let (exact, rough) = self.suggestions(slots);
        let is_rough = exact.is_empty() || (!rough.is_empty() && chance.random_ratio(1, 4));
        if is_rough { rough } else { exact }.choose(chance).cloned()
    }

    /// For inputs that were themselves compared, and for those that may have gone into what was.
    pub fn suggestions<'s>(&self, slots: &'s [Slot]) -> (Vec<Suggestion<'s>>, Vec<Suggestion<'s>>) {
        let (mut exact, mut rough) = (Vec::new(), Vec::new());
        for slot in slots
            .iter()
            .filter(|it| addresses::value_for(&it.name, it.schema).is_none())
        {
            let pointer = slot.pointer.as_str();
            let own_text = slot.value.as_ref().and_then(Value::as_str);
            let texts = self.texts.iter().flat_map(|(a, b)| [(a, b), (b, a)]);
            for (own, (seen, other)) in texts.filter_map(|it| Some((own_text?, it))) {
                let other = addresses::tamed(other);
                if own.trim().eq_ignore_ascii_case(seen) {
                    let kept = own
                        .get(..own.len().saturating_sub(other.len()))
                        .unwrap_or_default();
                    // The code may have asked whether it is that, starts with it, or ends with it.
                    let forms = [
                        other.clone(),
                        format!("{other}{own}"),
                        format!("{kept}{other}"),
                    ];
                    exact.extend(forms.map(|it| (pointer, Value::from(it))));
                } else if seen.len() > 1 && own.contains(seen.as_str()) {
                    rough.push((pointer, own.replacen(seen.as_str(), &other, 1).into()));
                }
            }
            let own_number = slot
                .value
                .as_ref()
                .and_then(Value::as_f64)
                .filter(|_| !slot.is_an_id());
            let numbers = self
                .numbers
                .iter()
                .flat_map(|(a, b)| [(*a as f64, *b as f64), (*b as f64, *a as f64)]);
            for (own, (seen, other)) in numbers.filter_map(|it| Some((own_number?, it))) {
                let around = |it: f64| [0.0, 1.0, -1.0].map(|nudge| (pointer, number(it + nudge)));
                if own == seen {
                    exact.extend(around(other));
                } else {
                    rough.extend(
                        [own + other - seen, (own * other / seen.max(1.0)).ceil()]
                            .into_iter()
                            .flat_map(around),
                    );
                }
            }
        }
        (exact, rough)
    }
}
