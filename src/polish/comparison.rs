//! Reads, from a line of source, the comparison whose boundary a test lies on.

use super::words;
use crate::sketch::Literal;

/// What holds at the boundary.
#[derive(Debug, PartialEq, Eq)]
pub enum Comparison {
    /// Two names are equal, or a name and a number, which comes second. All are in words.
    Named(String, String),
    /// Something is this character.
    Character(char),
    /// `compareTo` finds two objects equal.
    Tie,
}

impl Comparison {
    /// `after` is the line with the operator changed. None unless the operands are simple.
    pub fn of(before: &str, after: &str) -> Option<Self> {
        let mut pairs = before.char_indices().zip(after.chars());
        let ((change, _), _) = pairs.find(|((_, old), new)| old != new)?;
        let left = before[..change].strip_suffix(['<', '>'])?.trim_end();
        let right = before[change..].trim_start_matches('=').trim_start();
        character(right)
            .map(Self::Character)
            .or_else(|| compared(left, right))
            .or_else(|| named(left, right))
    }
}

fn is_in_a_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "._".contains(letter)
}

fn goes_on(rest: &str) -> bool {
    rest.trim_start()
        .starts_with(['+', '-', '*', '/', '%', '(', '['])
}

fn character(right: &str) -> Option<char> {
    let first = 1 + usize::from(right.strip_prefix('\'')?.starts_with('\\'));
    let end = right.get(first + 1..)?.find('\'')? + first + 2;
    match Literal::parse(&right[..end])? {
        Literal::Char(unit) if !goes_on(&right[end..]) => char::from_u32(unit.into()),
        _ => None,
    }
}

/// `a.compareTo(b) > 0`.
fn compared(left: &str, right: &str) -> Option<Comparison> {
    let (ahead, other) = left.strip_suffix(')')?.rsplit_once(".compareTo(")?;
    if right.strip_prefix('0')?.starts_with(is_in_a_name) || other.contains(')') {
        return None;
    }
    let receiver = &ahead[ahead.trim_end_matches(is_in_a_name).len()..];
    match other.ends_with("ZERO") {
        true => Some(Comparison::Named(spelt(receiver)?, "0".to_owned())),
        false => Some(Comparison::Tie),
    }
}

fn named(left: &str, right: &str) -> Option<Comparison> {
    let (left, right) = (left.replace("()", ""), right.replace("()", ""));
    let (ahead, behind) = (
        left.trim_end_matches(is_in_a_name),
        right.trim_start_matches(is_in_a_name),
    );
    let is_whole = !ahead
        .trim_end()
        .ends_with(['+', '-', '*', '/', '%', ')', ']'])
        && !goes_on(behind);
    let (left, right) = (
        spelt(&left[ahead.len()..])?,
        spelt(&right[..right.len() - behind.len()])?,
    );
    is_whole.then(|| match left.starts_with(|it: char| it.is_ascii_digit()) {
        true => Comparison::Named(right, left),
        false => Comparison::Named(left, right),
    })
}

/// `this.items.size` gives `items size`, `Limits.MAX_AGE` gives `max age`, and `i` nothing.
fn spelt(operand: &str) -> Option<String> {
    if operand.starts_with(|it: char| it.is_ascii_digit()) {
        let number = operand.trim_end_matches('L').replace('_', "");
        return Some(number.parse::<u64>().ok()?.to_string());
    }
    let mut parts = operand.rsplit('.');
    let last = words::of_property(parts.next()?);
    let holder = parts
        .next()
        .filter(|it| ["size", "length"].contains(&last.as_str()) && it.len() > 2 && *it != "this");
    match holder {
        Some(holder) => Some(format!("{} {last}", words::of_identifier(holder))),
        None => Some(last).filter(|it| {
            it.len() > 3 || ["age", "end", "max", "min", "pos"].contains(&it.as_str())
        }),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn read(before: &str, operator: &str, other: &str) -> Option<Comparison> {
        Comparison::of(before, &before.replacen(operator, other, 1))
    }

    fn names(left: &str, right: &str) -> Option<Comparison> {
        Some(Comparison::Named(left.to_owned(), right.to_owned()))
    }

    #[test]
    fn only_simple_operands_are_spelt() {
        assert_eq!(
            read("if (amount > this.balance) {", ">", ">="),
            names("amount", "balance")
        );
        assert_eq!(
            read("x = 64 <= text.length() ? a : b;", "<=", "<"),
            names("text length", "64")
        );
        assert_eq!(
            read("return getWeight() < Limits.MAX_LOAD;", "<", "<="),
            names("weight", "max load")
        );
        assert_eq!(read("if (start + width > limit) {", ">", ">="), None);
        assert_eq!(read("if (i > limit) {", ">", ">="), None);
    }

    #[test]
    fn characters_and_calls_of_compare_to_are_known() {
        assert_eq!(
            read("if (c < '0' || c > '9') {", ">", ">="),
            Some(Comparison::Character('9'))
        );
        assert_eq!(
            read(r"return c > '\'';", ">", ">="),
            Some(Comparison::Character('\''))
        );
        assert_eq!(read("if (c < 'a' + radix) {", "<", "<="), None);
        assert_eq!(
            read("return a.compareTo(b) > 0 ? a : b;", ">", ">="),
            Some(Comparison::Tie)
        );
        assert_eq!(
            read("if (rate.compareTo(BigDecimal.ZERO) < 0) {", "<", "<="),
            names("rate", "0")
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn any_line_gives_words_that_fit_a_name(left in r"[a-cé.()' \\0]{0,9}", right in r"[a-cé.()' \\0]{0,9}") {
            let found = Comparison::of(&format!("{left} > {right}"), &format!("{left} >= {right}"));
            if let Some(Comparison::Named(left, right)) = found {
                prop_assert!((left + &right).chars().all(|it| it.is_ascii_alphanumeric() || it == ' '));
            }
        }
    }
}
