//! Texts that match a regular expression.

use rand::Rng;
use rand::seq::IndexedRandom;
use regex_syntax::hir::{Class, Hir, HirKind};

use crate::openapi::matches_whole;
use crate::values::Chance;

const ATTEMPTS: u32 = 30;
const LONGEST: usize = 2000;
/// A class's letters come from the first of these that it shares any with.
const PREFERRED: [(char, char); 5] = [('a', 'z'), ('A', 'Z'), ('1', '9'), ('!', '~'), (' ', ' ')];

/// Of a length within the bounds. None if the pattern cannot be read, or no such text was found.
pub fn sample(
    pattern: &str,
    (shortest, longest): (usize, usize),
    chance: &mut Chance,
) -> Option<String> {
    let hir = regex_syntax::parse(&without_looking_around(pattern)).ok()?;
    (0..ATTEMPTS).find_map(|attempt| {
        let mut writer = Writer {
            text: String::new(),
            steps: 0,
            attempt,
            stretch: shortest as u32,
            chance,
        };
        writer.write(&hir);
        let text = writer.text;
        ((shortest..=longest).contains(&text.chars().count()) && matches_whole(pattern, &text))
            .then_some(text)
    })
}

/// What a look-ahead asks for is left to chance, and to the check of the result.
fn without_looking_around(pattern: &str) -> String {
    let (mut rest, mut kept, mut depth) = (pattern, String::new(), 0);
    while let Some(letter) = rest.chars().next() {
        let escaped = rest.chars().nth(1).filter(|_| letter == '\\');
        let (token, after) = rest.split_at(letter.len_utf8() + escaped.map_or(0, char::len_utf8));
        let opens = token == "("
            && (depth > 0
                || ["?=", "?!", "?<=", "?<!"]
                    .iter()
                    .any(|it| after.starts_with(it)));
        depth += usize::from(opens);
        match depth {
            0 => kept += token,
            _ => depth -= usize::from(token == ")"),
        }
        rest = after;
    }
    kept
}

struct Writer<'a> {
    text: String,
    steps: usize,
    /// Later ones are less plain.
    attempt: u32,
    /// The least length that is wanted.
    stretch: u32,
    chance: &'a mut Chance,
}

impl Writer<'_> {
    fn write(&mut self, hir: &Hir) {
        self.steps += 1;
        match hir.kind() {
            _ if self.steps > 10 * LONGEST => {}
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(literal) => self.text += &String::from_utf8_lossy(&literal.0),
            HirKind::Class(class) => self.write_one_of(class),
            HirKind::Capture(group) => self.write(&group.sub),
            HirKind::Concat(parts) => parts.iter().for_each(|it| self.write(it)),
            HirKind::Alternation(parts) => {
                let at = self.chance.random_range(0..parts.len());
                self.write(&parts[at]);
            }
            HirKind::Repetition(repeated) => {
                let wish = match (self.attempt % 3, repeated.max) {
                    (0, Some(1)) => 0,
                    (0, _) => 4 + self.attempt / 3,
                    (1, _) => self.stretch + self.chance.random_range(0..3),
                    _ => self.chance.random_range(0..4),
                };
                let count = wish.min(repeated.max.unwrap_or(u32::MAX)).max(repeated.min);
                (0..count.min(LONGEST as u32)).for_each(|_| self.write(&repeated.sub));
            }
        }
    }

    fn write_one_of(&mut self, class: &Class) {
        let ranges = match class {
            Class::Unicode(class) => Vec::from_iter(class.iter().map(|it| it.start()..=it.end())),
            Class::Bytes(class) => Vec::from_iter(
                class
                    .iter()
                    .map(|it| char::from(it.start())..=char::from(it.end())),
            ),
        };
        let skipped = if self.attempt < 4 {
            0
        } else {
            self.chance.random_range(0..4)
        };
        let kinds = PREFERRED[skipped..].iter().chain(&PREFERRED);
        let mut shared = kinds.map(|(first, last)| {
            Vec::from_iter(
                (*first..=*last).filter(|it| ranges.iter().any(|range| range.contains(it))),
            )
        });
        let plain = shared.find(|it| !it.is_empty()).unwrap_or_default();
        self.text.extend(
            plain
                .choose(self.chance)
                .or(ranges.first().map(|it| it.start())),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::values::chance_for;

    #[test]
    fn a_sample_matches_and_has_the_length() {
        let patterns = [
            (r"[A-Z]{3}-\d{4}", 0),
            (r"^[\p{L}]+([ '-][\p{L}]+){0,2}\.?$", 1),
            (r"^[0-9]*$", 12),
            (r"^(?=.*[A-Z])(?=.*\d)(?!\s).{8,}$", 0),
            (r"red|green", 4),
        ];
        for seed in 0..20 {
            for (pattern, shortest) in patterns {
                let text =
                    sample(pattern, (shortest, 20), &mut chance_for(seed, "")).expect(pattern);
                assert!(
                    text.is_ascii() && (shortest..=20).contains(&text.len()),
                    "{text}"
                );
                assert!(
                    fancy_regex::Regex::new(pattern)
                        .unwrap()
                        .is_match(&text)
                        .unwrap(),
                    "{text}"
                );
            }
        }
    }

    #[test]
    fn a_pattern_that_cannot_be_met_is_given_up_quickly() {
        for pattern in ["((a{1000}){1000}){1000}", "(", "a{30}"] {
            assert_eq!(sample(pattern, (0, 20), &mut chance_for(0, "")), None);
        }
    }
}
