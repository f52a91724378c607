//! Another value for a string: small edits that keep most of its structure.

use std::ops::Range;

use rand::Rng;
use rand::seq::IndexedRandom;

use super::Variation;

/// A length beyond this is not reached by spelling a string out.
const LONGEST_MADE: usize = 1100;

impl Variation<'_> {
    pub(super) fn text(&mut self, old: &str) -> String {
        if let Some(number) = self.other_numeral(old) {
            return number;
        }
        let mut letters: Vec<char> = old.chars().collect();
        let (place, new): (Range<usize>, String) = match self.chance.random_range(0..20) {
            0 => (0..letters.len(), String::new()),
            1..3 => (0..letters.len(), self.fragment()),
            3..8 => {
                let at = self.boundary(&letters);
                (at..at, self.fragment())
            }
            8..11 => (self.token(&letters), self.fragment()),
            11..13 => (self.token(&letters), String::new()),
            13 => (self.boundary(&letters)..letters.len(), String::new()),
            14 => (0..self.boundary(&letters), String::new()),
            15 => {
                let at = self
                    .chance
                    .random_range(0..=letters.len().saturating_sub(1));
                (at..letters.len().min(at + 1), self.character().to_string())
            }
            16 => {
                let token = self.token(&letters);
                (token.end..token.end, letters[token].iter().collect())
            }
            17 => self.other_number(&letters),
            18 => self.other_length(&letters),
            _ => self.other_character(&letters),
        };
        letters.splice(place, new.chars());
        letters.into_iter().collect()
    }

    /// A text that is a number is most likely compared with another, such as a `BigDecimal` limit.
    fn other_numeral(&mut self, old: &str) -> Option<String> {
        (is_numeral(old) && self.chance.random()).then(|| self.numeral())
    }

    pub(super) fn numeral(&mut self) -> String {
        let known: Vec<&String> = self.near.texts.iter().filter(|it| is_numeral(it)).collect();
        match known.choose(self.chance).filter(|_| self.chance.random()) {
            Some(numeral) => numeral.to_string(),
            None => self.integer(1).to_string(),
        }
    }

    fn fragment(&mut self) -> String {
        let known = match self.chance.random_range(0..8) {
            0..4 => self.pick(|it| &it.texts),
            4 => Some(self.integer(1).to_string()),
            _ => None,
        };
        known.unwrap_or_else(|| self.character().to_string())
    }

    /// A place between two tokens; either end is likelier than any other.
    fn boundary(&mut self, letters: &[char]) -> usize {
        match self.chance.random_range(0..5) {
            0 => 0,
            1 => letters.len(),
            2 => self.token(letters).start,
            _ => self.token(letters).end,
        }
    }

    fn token(&mut self, letters: &[char]) -> Range<usize> {
        tokens(letters).choose(self.chance).cloned().unwrap_or(0..0)
    }

    fn other_number(&mut self, letters: &[char]) -> (Range<usize>, String) {
        let number = |token: Range<usize>| {
            Some((
                letters[token.clone()]
                    .iter()
                    .collect::<String>()
                    .parse()
                    .ok()?,
                token,
            ))
        };
        let numbers: Vec<(i64, Range<usize>)> =
            tokens(letters).into_iter().filter_map(number).collect();
        match numbers.choose(self.chance).cloned() {
            Some((value, token)) => (token, self.integer(value).to_string()),
            None => (self.token(letters), self.integer(1).to_string()),
        }
    }

    fn other_length(&mut self, letters: &[char]) -> (Range<usize>, String) {
        let length = letters.len();
        let wanted = self
            .steered(length as i64)
            .unwrap_or_else(|| self.integer(length as i64));
        let wanted = usize::try_from(wanted)
            .ok()
            .filter(|it| *it <= LONGEST_MADE)
            .unwrap_or(1);
        let filler = letters
            .last()
            .copied()
            .filter(char::is_ascii_alphanumeric)
            .unwrap_or('a');
        (
            wanted.min(length)..length,
            filler.to_string().repeat(wanted.saturating_sub(length)),
        )
    }

    /// Where a comparison saw one of these characters, puts in what it was compared with.
    fn other_character(&mut self, letters: &[char]) -> (Range<usize>, String) {
        let is_operand = |at: &usize| {
            self.operands
                .iter()
                .any(|(left, _)| *left == i64::from(u32::from(letters[*at])))
        };
        let compared: Vec<usize> = (0..letters.len()).filter(is_operand).collect();
        let Some(at) = compared.choose(self.chance).copied() else {
            return self.other_length(letters);
        };
        let code = self
            .steered(u32::from(letters[at]).into())
            .and_then(|it| u32::try_from(it).ok());
        let letter = code
            .and_then(char::from_u32)
            .unwrap_or_else(|| self.character());
        (at..at + 1, letter.to_string())
    }
}

fn is_numeral(text: &str) -> bool {
    text.parse::<f64>().is_ok_and(f64::is_finite)
}

/// Runs of letters and digits, and every other character alone.
pub fn tokens(letters: &[char]) -> Vec<Range<usize>> {
    let mut start = 0;
    let runs = letters.chunk_by(|one, next| one.is_alphanumeric() && next.is_alphanumeric());
    runs.map(|run| {
        start += run.len();
        start - run.len()..start
    })
    .collect()
}
