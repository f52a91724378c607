//! Identifiers and values as the words of a test's name.

use crate::sketch::{Expected, Literal, Op, Step};

const MOST_WORDS_OF_A_TEXT: usize = 3;
const LONGEST_SPELT_TEXT: usize = 18;
const LARGEST_SPELT_NUMBER: u64 = 99_999;

const CHARACTERS: [(char, &str); 33] = [
    (' ', "space"),
    ('\n', "newline"),
    ('\r', "carriage return"),
    ('\t', "tab"),
    ('\0', "nul"),
    ('"', "quote"),
    ('\'', "apostrophe"),
    ('\\', "backslash"),
    ('/', "slash"),
    ('.', "dot"),
    (',', "comma"),
    (':', "colon"),
    (';', "semicolon"),
    ('-', "hyphen"),
    ('+', "plus"),
    ('=', "equals sign"),
    ('_', "underscore"),
    ('#', "hash"),
    ('%', "percent"),
    ('&', "ampersand"),
    ('*', "asterisk"),
    ('?', "question mark"),
    ('!', "exclamation mark"),
    ('@', "at sign"),
    ('<', "less than sign"),
    ('>', "greater than sign"),
    ('[', "opening bracket"),
    (']', "closing bracket"),
    ('{', "opening brace"),
    ('}', "closing brace"),
    ('(', "opening parenthesis"),
    (')', "closing parenthesis"),
    ('~', "tilde"),
];

/// Lower-case words, joined by spaces: `toJSONArray` gives `to json array`.
pub fn of_identifier(identifier: &str) -> String {
    let letters: Vec<char> = identifier.chars().collect();
    let mut words = String::new();
    for (at, letter) in letters.iter().enumerate() {
        let follows_lower =
            at > 0 && (letters[at - 1].is_lowercase() || letters[at - 1].is_ascii_digit());
        let leads_lower = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
        if !letter.is_ascii_alphanumeric()
            || (letter.is_uppercase() && (follows_lower || leads_lower))
        {
            words.push(' ');
        }
        words.extend(
            letter
                .is_ascii_alphanumeric()
                .then(|| letter.to_ascii_lowercase()),
        );
    }
    words.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether these are words that can be said, and not initials such as `sb`.
pub fn is_spoken(words: &str) -> bool {
    words == "id"
        || (words.len() > 2 && words.contains(['a', 'e', 'i', 'o', 'u', 'y']))
        || words == "xml"
}

pub fn is_a_preposition(word: &str) -> bool {
    [
        "as", "at", "by", "for", "from", "in", "of", "on", "to", "with",
    ]
    .contains(&word)
}

pub fn means_default(name: &str) -> bool {
    let name = name.to_lowercase();
    name.contains("default") || name.contains("fallback")
}

/// What a call does: `add item`, `new cart`.
pub fn action(step: &Step) -> String {
    let words = match &step.op {
        Op::New { .. } => format!("new {}", of_identifier(step.ty.simple_name())),
        _ => of_identifier(step.member().map_or("", |member| &member.name)),
    };
    if words.starts_with(|it: char| it.is_ascii_alphabetic()) {
        words
    } else {
        format!("call {words}")
    }
}

/// `getLongOpt` gives `long opt`.
pub fn of_property(accessor: &str) -> String {
    let words = of_identifier(accessor);
    let bare = ["get ", "is ", "has "]
        .iter()
        .find_map(|verb| words.strip_prefix(verb));
    bare.unwrap_or(&words).to_owned()
}

pub fn of_character(letter: char) -> String {
    match CHARACTERS.iter().find(|(known, _)| *known == letter) {
        Some((_, name)) => (*name).to_owned(),
        None if letter.is_ascii_digit() => format!("digit {letter}"),
        None if letter.is_ascii_uppercase() => format!("capital {}", letter.to_ascii_lowercase()),
        None if letter.is_ascii_alphabetic() => format!("letter {letter}"),
        None if letter.is_control() => "control character".to_owned(),
        None if letter.is_ascii() => "symbol".to_owned(),
        None => "non ascii character".to_owned(),
    }
}

/// A word that qualifies a noun, for the values that have one: `empty`, `negative`.
pub fn adjective(literal: &Literal) -> Option<&'static str> {
    let number = literal.decimal().or(literal.integer().map(|it| it as f64));
    Some(match literal {
        Literal::Null => "null",
        Literal::String(text) if text.is_empty() => "empty",
        Literal::String(text)
            if text.trim_ascii().is_empty() && (text.len() > 1 || text == " ") =>
        {
            "blank"
        }
        Literal::Int(i32::MAX) | Literal::Long(i64::MAX) => "max",
        Literal::Int(i32::MIN) | Literal::Long(i64::MIN) => "min",
        _ if number?.is_nan() => "nan",
        _ if number?.is_infinite() => "infinite",
        _ if number? == 0.0 => "zero",
        _ if number? < 0.0 => "negative",
        _ => return None,
    })
}

/// A value itself, where it is short enough to spell.
pub fn of_literal(literal: &Literal) -> Option<String> {
    let whole = literal
        .decimal()
        .filter(|it| it.fract() == 0.0)
        .map(|it| it as i64);
    match (literal, literal.integer().or(whole)) {
        (_, Some(0)) => Some("zero".to_owned()),
        (_, Some(1)) => Some("one".to_owned()),
        (_, Some(-1)) => Some("minus one".to_owned()),
        (_, Some(number)) if number.unsigned_abs() <= LARGEST_SPELT_NUMBER => {
            Some(number.to_string().replace('-', "minus "))
        }
        (Literal::Boolean(value), _) => Some(value.to_string()),
        (Literal::Char(unit), _) => char::from_u32((*unit).into()).map(of_character),
        (Literal::Class(class), _) => Some(of_identifier(class.simple_name())),
        (Literal::String(text), _)
            if text.chars().count() == 1 && !text.starts_with(char::is_alphanumeric) =>
        {
            text.chars().next().map(of_character)
        }
        (Literal::String(text), _) if !text.trim().is_empty() => {
            let words = of_identifier(text);
            let plain = text
                .chars()
                .all(|it| it.is_ascii_alphanumeric() || it == ' ');
            (plain
                && text.len() <= LONGEST_SPELT_TEXT
                && words.split(' ').count() <= MOST_WORDS_OF_A_TEXT)
                .then_some(words)
        }
        _ => adjective(literal).map(str::to_owned),
    }
}

/// The one or two words in a text, without its punctuation: `--dry-run` gives `dry run`.
pub fn of_text(text: &str) -> Option<String> {
    Some(of_identifier(text))
        .filter(|it| it.split(' ').count() <= 2 && it.split(' ').all(is_spoken))
}

pub fn of_expected(expected: &Expected) -> Option<String> {
    match expected {
        Expected::Literal(literal) => of_literal(literal),
        Expected::Constant { name, .. } => Some(of_identifier(name)),
        Expected::Number { text, .. } => of_literal(&Literal::Long(text.parse().ok()?)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_come_apart_at_capitals_and_underscores() {
        assert_eq!(of_identifier("toJSONArray"), "to json array");
        assert_eq!(of_identifier("GBP_2_34"), "gbp 2 34");
        assert_eq!(of_property("isCafé2Open"), "caf 2 open");
    }

    #[test]
    fn only_short_plain_values_are_spelt() {
        let text = |it: &str| of_literal(&Literal::String(it.to_owned()));
        assert_eq!(text("on hold").as_deref(), Some("on hold"));
        assert_eq!(text("\\").as_deref(), Some("backslash"));
        assert_eq!(text("{a:1}"), None);
        assert_eq!(of_literal(&Literal::Long(-12)).as_deref(), Some("minus 12"));
    }
}
