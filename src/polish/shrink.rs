//! Simpler values for a literal. Each is strictly simpler, so shrinking always ends.

use std::ops::Range;

use super::texts::{is_unprintable, untidiness, words_of};
use crate::sketch::Literal;
use crate::values::tokens;

/// The user's own strings stay as they are up to this length.
const LONGEST_UNTOUCHED: usize = 32;
const LONGEST_CUT_AT_EVERY_PLACE: usize = 8;
/// For a character that cannot be seen or typed.
const STAND_INS: [&str; 5] = ["a", "z", "0", "_", " "];
const MOST_CUTS: usize = 300;
const SIMPLE_NUMBERS: [i64; 8] = [1, 0, 2, 3, 5, 10, 100, -1];
const SIMPLE_CHARACTERS: &[u8] = b"aA01 .,-";
const SIMPLE_DECIMALS: [f64; 5] = [1.0, 0.0, 1.5, -1.0, 2.5];
const SIMPLE_TEXTS: [&str; 4] = ["a", "b", "c", "d"];

pub fn is_long(literal: &Literal) -> bool {
    matches!(literal, Literal::String(text) if text.len() > LONGEST_UNTOUCHED)
}

/// Whether it is a text with more to it than a word or two.
pub fn is_ornate(literal: &Literal) -> bool {
    matches!(literal, Literal::String(text) if text.len() > 12 || text.contains(|it: char| !it.is_alphabetic() && it != ' '))
}

/// Whether it is a character that a test can only spell as an escape.
pub fn is_escaped(literal: &Literal) -> bool {
    matches!(literal, Literal::Char(unit) if char::from_u32((*unit).into()).is_none_or(is_unprintable))
}

/// For a number of the user's, which may make an expected value long.
pub fn least(literal: &Literal) -> Vec<Literal> {
    let smaller = (0..2).filter(|it| literal.integer().is_some_and(|own| own > 2 && *it < own));
    smaller.filter_map(|it| literal.with_integer(it)).collect()
}

/// The boldest first. Two texts are not made the same, since a reader would take that to matter.
pub fn simpler(literal: &Literal, amplified: bool, own: &str, taken: &[&Literal]) -> Vec<Literal> {
    match literal {
        Literal::String(text) if SIMPLE_TEXTS.contains(&text.as_str()) => Vec::new(),
        Literal::String(text) => {
            let simplest = SIMPLE_TEXTS
                .iter()
                .map(|it| Literal::String((*it).to_owned()));
            let simplest =
                simplest.filter(|it| amplified && !text.is_empty() && !taken.contains(&it));
            simplest
                .take(1)
                .chain(
                    texts(text, amplified, &|word| words_of(own).any(|it| it == word))
                        .into_iter()
                        .map(Literal::String),
                )
                .collect()
        }
        _ if !amplified => Vec::new(),
        Literal::Char(unit) => {
            let simple = SIMPLE_CHARACTERS.iter().map(|it| u16::from(*it));
            simple
                .take_while(|it| it != unit)
                .map(Literal::Char)
                .collect()
        }
        Literal::Float(_) | Literal::Double(_) => {
            let before = SIMPLE_DECIMALS
                .iter()
                .take_while(|it| literal.decimal().map(f64::to_bits) != Some(it.to_bits()));
            before.filter_map(|it| literal.with_decimal(*it)).collect()
        }
        _ => {
            let numbers = literal.integer().into_iter().flat_map(integers);
            numbers.filter_map(|it| literal.with_integer(it)).collect()
        }
    }
}

/// The everyday numbers, and then the neighbours of `value` that end in more zeros.
fn integers(value: i64) -> Vec<i64> {
    let mut simpler: Vec<i64> = SIMPLE_NUMBERS
        .into_iter()
        .take_while(|it| *it != value)
        .collect();
    let digits = value.unsigned_abs().checked_ilog10().unwrap_or(0).min(17) + 1;
    if value % 10_i64.pow(digits - 1) != 0 {
        for unit in (1..=digits)
            .rev()
            .map(|zeros| 10_i64.pow(zeros))
            .filter(|unit| value % unit != 0)
        {
            let inward = value / unit * unit;
            simpler.extend(
                [Some(inward), inward.checked_add(unit * value.signum())]
                    .into_iter()
                    .flatten(),
            );
        }
    }
    simpler
}

/// `known` says whether a word is one of the user's own.
fn texts(text: &str, amplified: bool, known: &dyn Fn(&str) -> bool) -> Vec<String> {
    let letters: Vec<char> = text.chars().collect();
    let tokens = tokens(&letters);
    let replaced = |place: Range<usize>, new: &str| -> String {
        let (before, after) = (&letters[..place.start], &letters[place.end..]);
        before
            .iter()
            .copied()
            .chain(new.chars())
            .chain(after.iter().copied())
            .collect()
    };
    let own_untidiness = untidiness(text);
    let mut simpler = Vec::new();

    let halves = std::iter::successors(Some(tokens.len() / 2), |it| Some(it * 2 / 3));
    let lengths = halves.take_while(|it| *it > LONGEST_CUT_AT_EVERY_PLACE);
    for length in lengths
        .chain((1..=LONGEST_CUT_AT_EVERY_PLACE).rev())
        .filter(|it| *it < tokens.len())
    {
        let stride = (length / LONGEST_CUT_AT_EVERY_PLACE).max(1);
        for cut in tokens
            .windows(length)
            .step_by(stride)
            .take(MOST_CUTS.saturating_sub(simpler.len()))
        {
            let place = cut[0].start..cut[length - 1].end;
            let is_letter = |at: Option<usize>| {
                at.and_then(|it| letters.get(it))
                    .is_some_and(|it| it.is_alphanumeric())
            };
            if is_letter(place.start.checked_sub(1)) && is_letter(Some(place.end)) {
                // It would run two words into one.
                continue;
            }
            let shorter = replaced(place, "");
            if untidiness(&shorter) <= own_untidiness && !simpler.contains(&shorter) {
                simpler.push(shorter);
            }
        }
    }
    if amplified {
        // Where only the length matters.
        let alphabet = |length: usize| ('a'..='z').cycle().take(length).collect::<String>();
        simpler.extend(Some(alphabet(letters.len())).filter(|it| it != text));
        for word in tokens
            .iter()
            .filter(|it| letters[it.start].is_alphabetic() && it.len() < letters.len())
        {
            let own: String = letters[word.clone()].iter().collect();
            if !known(&own) && own != alphabet(word.len()) {
                let lengths = (1..=word.len().min(3)).chain([word.len()]);
                simpler.extend(lengths.map(|length| replaced(word.clone(), &alphabet(length))));
            }
        }
        let odd = (0..letters.len()).filter(|at| !(' '..='~').contains(&letters[*at]));
        for at in odd.take(MOST_CUTS / STAND_INS.len()) {
            simpler.extend(STAND_INS.map(|plain| replaced(at..at + 1, plain)));
        }
        let mut start = 0;
        for run in letters.chunk_by(|one, next| one == next) {
            let kept = [1, 2, run.len() / 2].into_iter().filter(|_| run.len() > 2);
            simpler.extend(kept.map(|kept| replaced(start + kept..start + run.len(), "")));
            start += run.len();
        }
    }
    simpler
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Shrinks for as long as `keeps` holds.
    fn shrunk(text: &str, keeps: fn(&str) -> bool) -> String {
        let mut text = text.to_owned();
        while let Some(simpler) = texts(&text, true, &|_| true)
            .into_iter()
            .find(|it| keeps(it))
        {
            text = simpler;
        }
        text
    }

    #[test]
    fn structured_text_stays_whole_as_it_shrinks() {
        let text = r#"{"one":[1,2,3],"two":{"deep":true},"three":null}"#;
        let shorter = shrunk(text, |it| {
            it.starts_with('{') && it.contains("\"deep\":true")
        });
        assert!(
            serde_json::from_str::<serde_json::Value>(&shorter).is_ok(),
            "{shorter}"
        );
        assert!(shorter.len() < text.len() / 2, "{shorter}");
    }

    #[test]
    fn shrinking_ends_even_when_all_is_accepted() {
        assert_eq!(shrunk("é\0 (x", |_| true), "a");
        assert!(simpler(&Literal::Int(1), true, "", &[]).is_empty());
    }

    #[test]
    fn padding_and_odd_characters_go_and_words_stay_apart() {
        assert_eq!(
            shrunk("-fishhhhhhhhh", |it| it.starts_with("-fishh")),
            "-fishh"
        );
        assert_eq!(
            shrunk("-\u{1}", |it| it.len() == 2
                && it.starts_with('-')
                && it < "-a"),
            "-0"
        );
        assert_eq!(
            shrunk("to be", |it| it.starts_with("to") && it.ends_with("be")),
            "to be"
        );
    }

    #[test]
    fn numbers_get_rounder() {
        assert!(integers(511).ends_with(&[0, 1000, 500, 600, 510, 520]));
        assert_eq!(integers(1000), SIMPLE_NUMBERS);
        assert!(integers(i64::MIN).len() > SIMPLE_NUMBERS.len());
    }

    #[test]
    fn minus_zero_becomes_zero() {
        let double = |it: &str| Literal::Double(it.to_owned());
        assert!(simpler(&double("-0.0"), true, "", &[]).contains(&double("0.0")));
        assert_eq!(simpler(&double("0.0"), true, "", &[]), [double("1.0")]);
    }

    #[test]
    fn two_texts_are_not_made_the_same() {
        let text = |it: &str| Literal::String(it.to_owned());
        assert_eq!(
            simpler(&text("name"), true, "", &[&text("a")])[0],
            text("b")
        );
        assert!(simpler(&Literal::Int(42), false, "", &[]).is_empty());
    }
}
