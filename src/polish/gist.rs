//! What stands out in a text that is too long or too odd to spell in a name.

use super::texts::{is_unprintable, untidiness};
use super::words;
use crate::values::tokens;

const PLAIN_NUMBER: &str = "numeric string";

/// Words for `text`, which stands where the user had `own`. `noun` is what it is to its call.
pub fn gist(text: &str, own: &str, noun: &str) -> Option<String> {
    if let Some(kind) = kind_of_number(text) {
        return Some(kind.to_owned());
    }
    if untidiness(text) > untidiness(own) && text.len() > 2 {
        return Some(format!("malformed {noun}"));
    }
    let letters: Vec<char> = text.chars().collect();
    let is_new = |piece: &str| match piece.starts_with(char::is_alphanumeric) {
        true => !own
            .split(|it: char| !it.is_alphanumeric())
            .any(|it| it == piece),
        false => !own.contains(piece),
    };
    let pieces = tokens(&letters)
        .into_iter()
        .map(|it| (it.start, String::from_iter(&letters[it])));
    let new: Vec<(usize, String)> = pieces.filter(|(_, piece)| is_new(piece)).collect();
    let unprintable = text
        .chars()
        .find(|it| is_unprintable(*it) && !own.contains(*it));
    let number = numbers_in(text)
        .filter(|it| !numbers_in(own).any(|own| own == *it))
        .filter_map(kind_of_number)
        // Any text may hold one, so that tells nothing.
        .find(|it| *it != PLAIN_NUMBER);
    let symbol = new
        .iter()
        .find(|(_, piece)| !piece.starts_with(char::is_alphanumeric))
        .map(|(at, _)| {
            let place = match *at {
                0 => "leading ",
                at if at + 1 == letters.len() => "trailing ",
                _ => "",
            };
            format!("{place}{}", words::of_character(letters[*at]))
        });
    (unprintable.map(words::of_character))
        .or(number.map(str::to_owned))
        .or(symbol.filter(|_| !own.is_empty() || letters.len() < 4))
        .or(shape(text).map(str::to_owned))
}

/// What a text that is the user's, or says nothing else, can still be called.
pub fn shape(text: &str) -> Option<&'static str> {
    match text.starts_with('<') {
        _ if text.len() > 4 && untidiness(text) > 0 => Some("malformed input"),
        true if text.contains("=\"") => Some("attribute"),
        true if text.contains("/>") => Some("self closing tag"),
        _ => None,
    }
}

/// Each with its sign and its fraction.
fn numbers_in(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split(|it: char| !it.is_ascii_alphanumeric() && !"-.".contains(it));
    pieces.filter(|it| kind_of_number(it).is_some())
}

fn kind_of_number(text: &str) -> Option<&'static str> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let number: f64 = text
        .parse()
        .ok()
        .filter(|_| digits.starts_with(|it: char| it.is_ascii_digit()))?;
    let has_leading_zero = digits
        .strip_prefix('0')
        .is_some_and(|it| it.starts_with(|it: char| it.is_ascii_digit()));
    Some(match text.starts_with('-') {
        true if has_leading_zero => "negative number with leading zero",
        false if has_leading_zero => "leading zero",
        true if number == 0.0 => "negative zero",
        true => "negative number",
        false if digits.contains(['e', 'E']) => "exponent",
        false if digits.contains('.') => "decimal number",
        false if number == 0.0 => "zero",
        false => PLAIN_NUMBER,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_goes_by_what_is_new_in_it() {
        let of = |text: &str, own: &str| gist(text, own, "xml").unwrap_or_default();
        assert_eq!(of("<id>-2</id>", "<id>x-y</id>"), "negative number");
        assert_eq!(of("<id>09</id>", "<id>9</id>"), "leading zero");
        assert_eq!(of("<id></di>", "<id></id>"), "malformed xml");
        assert_eq!(of("a=b;", "a=b"), "trailing semicolon");
        assert_eq!(of("<id/>", "<id>9</id>"), "self closing tag");
        assert_eq!(of("a=b", "a=b"), "");
    }
}
