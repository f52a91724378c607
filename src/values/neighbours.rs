//! The fixed values that are tried for a literal whatever the code does with it.

use rand::Rng;
use rand::seq::IndexedRandom;

use super::Variation;
use crate::sketch::Literal;

impl Variation<'_> {
    /// One more or less, the half, the double or nothing; a text with one character changed, or
    /// another of the suite's.
    pub fn neighbour(&mut self, literal: &Literal) -> Option<Literal> {
        match literal {
            Literal::Boolean(value) => Some(Literal::Boolean(!value)),
            Literal::Char(unit) => {
                let units = [unit.wrapping_add(1), unit.wrapping_sub(1), 0, 32, 10];
                units.choose(self.chance).copied().map(Literal::Char)
            }
            Literal::String(text) => self.neighbouring_text(text).map(Literal::String),
            Literal::Float(_) | Literal::Double(_) => {
                let value = literal.decimal()?;
                let values = [value + 1.0, value - 1.0, value / 2.0, value * 2.0, 0.0];
                literal.with_decimal(*values.choose(self.chance)?)
            }
            _ => {
                let value = literal.integer()?;
                let (more, less) = (value.checked_add(1), value.checked_sub(1));
                let values = [more, less, Some(value / 2), value.checked_mul(2), Some(0)];
                literal.with_integer((*values.choose(self.chance)?)?)
            }
        }
    }

    fn neighbouring_text(&mut self, text: &str) -> Option<String> {
        let mut letters: Vec<char> = text.chars().collect();
        let at = self.chance.random_range(0..=letters.len());
        let letter = self.chance.random_range('a'..='z');
        match self.chance.random_range(0..5) {
            0 => letters.clear(),
            1 => return self.far.texts.choose(self.chance).cloned(),
            2 if at < letters.len() => letters[at] = letter,
            3 if at < letters.len() => _ = letters.remove(at),
            _ => letters.insert(at, letter),
        }
        Some(letters.into_iter().collect())
    }

    /// The least or greatest value of a number's type.
    pub(super) fn limit(&mut self, literal: &Literal) -> Option<Literal> {
        let greatest = match literal {
            Literal::Byte(_) => i8::MAX.into(),
            Literal::Short(_) => i16::MAX.into(),
            Literal::Int(_) => i32::MAX.into(),
            _ => i64::MAX,
        };
        literal.with_integer(if self.chance.random() {
            greatest
        } else {
            !greatest
        })
    }
}
