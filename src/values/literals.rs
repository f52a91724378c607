//! Another value for a literal: a neighbour, a constant of the code, or what a comparison wanted.

use rand::Rng;
use rand::seq::IndexedRandom;

use super::{Chance, Dictionary};
use crate::sketch::{Literal, Type};

/// A larger number may be taken for a size and fill the heap, so only the code aimed at can ask for one.
const LARGEST_CASUAL: u64 = 100_000;
const ORDINARY_CHARACTERS: &[u8] = b"aZ01 .,-_:;=/\\\"'\n\t";

/// What is known of the place that a new value is meant to reach.
pub struct Variation<'a> {
    /// The constants of the method aimed at.
    pub near: &'a Dictionary,
    /// The constants of the code around it, and the suite's literals.
    pub far: &'a Dictionary,
    /// The operands of that method's comparisons, as they came closest to equal.
    pub operands: &'a [(i64, i64)],
    /// Whether to try the limits of a number's type. Taken for a size, one costs a runner.
    pub tries_limits: bool,
    pub chance: &'a mut Chance,
}

impl Variation<'_> {
    /// A literal for a step of type `ty` that now holds `literal`. It may be the same one.
    pub fn vary(&mut self, literal: &Literal, ty: &Type) -> Option<Literal> {
        match literal {
            Literal::Null => self.fresh(ty),
            Literal::Boolean(value) => Some(Literal::Boolean(!value)),
            Literal::Char(unit) if self.chance.random_ratio(1, 3) => {
                literal.with_integer(self.integer((*unit).into()))
            }
            Literal::Char(_) => literal.with_integer(u32::from(self.character()).into()),
            Literal::String(text) => Some(Literal::String(self.text(text))),
            Literal::Float(_) | Literal::Double(_) => {
                literal.with_decimal(self.decimal(literal.decimal()?))
            }
            Literal::Class(_) => None,
            _ if self.tries_limits && self.chance.random_ratio(1, 6) => self.limit(literal),
            _ => literal.with_integer(self.integer(literal.integer()?)),
        }
    }

    /// A value of a type that has literals, made from nothing.
    pub fn fresh(&mut self, ty: &Type) -> Option<Literal> {
        let simplest = match ty.primitive() {
            Some("boolean") => return Some(Literal::Boolean(self.chance.random())),
            Some("char") => Literal::Char(b'a'.into()),
            Some("byte") => Literal::Byte(1),
            Some("short") => Literal::Short(1),
            Some("int") => Literal::Int(1),
            Some("long") => Literal::Long(1),
            Some("float") => Literal::Float("1.5".to_owned()),
            Some(_) => Literal::Double("1.5".to_owned()),
            None if ty.is("java.lang.String") || ty.is("java.lang.CharSequence") => {
                Literal::String("a".to_owned())
            }
            None => return None,
        };
        match self.chance.random_ratio(1, 3) {
            true => Some(simplest),
            false if matches!(simplest, Literal::String(_)) && self.chance.random() => {
                Some(self.pick(|it| &it.texts).map_or(simplest, Literal::String))
            }
            false => self.vary(&simplest, ty).or(Some(simplest)),
        }
    }

    /// An entry of the near dictionary more often than not, else of the far one.
    pub(super) fn pick<T: Clone>(&mut self, part: fn(&Dictionary) -> &Vec<T>) -> Option<T> {
        let near = !part(self.near).is_empty() && self.chance.random_ratio(2, 3);
        part(if near { self.near } else { self.far })
            .choose(self.chance)
            .cloned()
    }

    fn nudge(&mut self) -> i64 {
        *[0, 0, 1, -1].choose(self.chance).unwrap_or(&0)
    }

    /// What would make a comparison's operands equal or nearly so, if `value` is one of them or moves one.
    pub(super) fn steered(&mut self, value: i64) -> Option<i64> {
        let (left, right) = *self.operands.choose(self.chance)?;
        let towards = match value {
            _ if value == left => right,
            _ if value == right => left,
            _ if self.chance.random() => value.checked_add(right.checked_sub(left)?)?,
            _ => value.checked_add(left.checked_sub(right)?)?,
        };
        towards.checked_add(self.nudge())
    }

    pub(super) fn integer(&mut self, value: i64) -> i64 {
        let varied = match self.chance.random_range(0..10) {
            0..3 => self.steered(value),
            3..6 => {
                let known = self.pick(|it| &it.integers);
                let wanted = known.filter(|it| {
                    it.unsigned_abs() <= LARGEST_CASUAL || self.near.integers.contains(it)
                });
                wanted.and_then(|it| it.checked_add(self.nudge()))
            }
            6 => [value.checked_neg(), value.checked_mul(2), Some(value / 2)]
                .choose(self.chance)
                .copied()
                .flatten(),
            7 => value.checked_add(if self.chance.random() { 1 } else { -1 }),
            _ => None,
        };
        varied.unwrap_or_else(|| {
            *[0, 0, 1, 1, -1, -1, 2, 3, 10, 100]
                .choose(self.chance)
                .unwrap_or(&0)
        })
    }

    fn decimal(&mut self, value: f64) -> f64 {
        let varied = match self.chance.random_range(0..10) {
            0..3 => self.pick(|it| &it.decimals),
            3 => self
                .pick(|it| &it.decimals)
                .map(|it| it + self.nudge() as f64),
            4 => self.pick(|it| &it.integers).map(|it| it as f64),
            5..7 => [-value, value * 2.0, value / 2.0, value + 1.0, value - 1.0]
                .choose(self.chance)
                .copied(),
            7 => [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0]
                .choose(self.chance)
                .copied(),
            _ => None,
        };
        varied.unwrap_or_else(|| {
            *[0.0, 0.0, 1.0, -1.0, 0.5, 2.5]
                .choose(self.chance)
                .unwrap_or(&0.0)
        })
    }

    /// To the JVM a character is an int, so the code's small constants may all be characters.
    pub(super) fn character(&mut self) -> char {
        let code = match self.chance.random_range(0..6) {
            0..3 => self
                .pick(|it| &it.integers)
                .map(|it| it.saturating_add(self.nudge())),
            3 => self.operands.choose(self.chance).map(|(_, right)| *right),
            _ => None,
        };
        let known = code
            .filter(|it| (0..=0xFFFF).contains(it))
            .and_then(|it| char::from_u32(it as u32));
        known.unwrap_or_else(|| {
            ORDINARY_CHARACTERS
                .choose(self.chance)
                .map_or('a', |it| char::from(*it))
        })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::SeedableRng;

    use super::*;
    use crate::mutants::Constant;

    fn variations(
        literal: Literal,
        constant: Constant,
        operands: &[(i64, i64)],
    ) -> BTreeSet<Literal> {
        let mut near = Dictionary::default();
        near.add_constant(&constant);
        let mut variation = Variation {
            near: &near,
            far: &Dictionary::default(),
            operands,
            tries_limits: false,
            chance: &mut Chance::seed_from_u64(1),
        };
        (0..400)
            .filter_map(|_| variation.vary(&literal, &Type::new("int")))
            .collect()
    }

    #[test]
    fn a_constant_and_its_neighbours_are_tried() {
        let tried = variations(Literal::Int(7), Constant::Int(5000), &[]);
        assert!(
            [4999, 5000, 5001]
                .iter()
                .all(|it| tried.contains(&Literal::Int(*it)))
        );
    }

    #[test]
    fn an_input_moves_by_the_distance_between_operands() {
        let tried = variations(Literal::Long(7), Constant::Int(0), &[(107, 950)]);
        assert!(tried.contains(&Literal::Long(850)));
    }

    #[test]
    fn a_string_takes_constants_and_lengths() {
        let tried = variations(
            Literal::String("ab".into()),
            Constant::Text("--".into()),
            &[(2, 5)],
        );
        assert!(
            ["", "--", "--ab"]
                .iter()
                .all(|it| tried.contains(&Literal::String((*it).into())))
        );
        assert!(
            tried
                .iter()
                .any(|it| matches!(it, Literal::String(text) if text.len() == 5))
        );
    }

    #[test]
    fn extreme_values_do_not_overflow() {
        let tried = variations(
            Literal::Long(i64::MIN),
            Constant::Int(i64::MAX),
            &[(i64::MIN, i64::MAX)],
        );
        assert!(tried.contains(&Literal::Long(i64::MAX)));
    }
}
