//! The values that Java source can spell out.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use super::Type;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Literal {
    Null,
    Boolean(bool),
    Char(u16),
    Byte(i8),
    Short(i16),
    Int(i32),
    Long(i64),
    /// As Java's `toString` writes it, which keeps NaN and the shortest digits.
    Float(String),
    Double(String),
    String(String),
    Class(Type),
}

impl Literal {
    /// From its plainest spellings in source. None for any other.
    pub fn parse(source: &str) -> Option<Self> {
        let bare = source.replace('_', "");
        let is_octal = bare
            .trim_start_matches('-')
            .strip_prefix('0')
            .is_some_and(|it| it.starts_with(|it: char| it.is_ascii_digit()));
        if let Some(letter) = source
            .strip_prefix('\'')
            .and_then(|it| it.strip_suffix('\''))
        {
            let letter = match letter {
                r"\'" => "'",
                "\"" => r#"\""#,
                other => other,
            };
            let text: String = serde_json::from_str(&format!("\"{letter}\"")).ok()?;
            return text.encode_utf16().next().map(Self::Char);
        }
        match bare.chars().last()? {
            '"' => serde_json::from_str(source).ok().map(Self::String),
            'e' => source.parse().ok().map(Self::Boolean),
            _ if is_octal => None,
            'L' | 'l' => bare[..bare.len() - 1].parse().ok().map(Self::Long),
            'F' | 'f' => {
                Self::Float(String::new()).with_decimal(bare[..bare.len() - 1].parse().ok()?)
            }
            _ if bare.contains(['.', 'd', 'D']) => Self::Double(String::new())
                .with_decimal(bare.trim_end_matches(['d', 'D']).parse().ok()?),
            _ => bare.parse().ok().map(Self::Int),
        }
    }

    pub fn integer(&self) -> Option<i64> {
        match *self {
            Self::Byte(value) => Some(value.into()),
            Self::Short(value) => Some(value.into()),
            Self::Int(value) => Some(value.into()),
            Self::Long(value) => Some(value),
            _ => None,
        }
    }

    pub fn decimal(&self) -> Option<f64> {
        match self {
            Self::Float(text) | Self::Double(text) => text.parse().ok(),
            _ => None,
        }
    }

    /// A literal of this one's type with another value, if the type has room for it.
    pub fn with_integer(&self, value: i64) -> Option<Self> {
        match self {
            Self::Char(_) => value.try_into().ok().map(Self::Char),
            Self::Byte(_) => value.try_into().ok().map(Self::Byte),
            Self::Short(_) => value.try_into().ok().map(Self::Short),
            Self::Int(_) => value.try_into().ok().map(Self::Int),
            Self::Long(_) => Some(Self::Long(value)),
            _ => self.with_decimal(value as f64),
        }
    }

    pub fn with_decimal(&self, value: f64) -> Option<Self> {
        let java = |text: String| text.replace("inf", "Infinity");
        match self {
            Self::Float(_) => Some(Self::Float(java(format!("{:?}", value as f32)))),
            Self::Double(_) => Some(Self::Double(java(format!("{value:?}")))),
            _ => None,
        }
    }

    /// The source text. `name_of` writes the type of a class literal.
    pub fn source(&self, name_of: &mut dyn FnMut(&Type) -> String) -> String {
        match self {
            Self::Null => "null".to_owned(),
            Self::Boolean(value) => value.to_string(),
            Self::Char(unit) => format!("'{}'", escaped([*unit], '\'')),
            Self::Byte(value) => format!("(byte) {value}"),
            Self::Short(value) => format!("(short) {value}"),
            Self::Int(i32::MAX) => "Integer.MAX_VALUE".to_owned(),
            Self::Int(i32::MIN) => "Integer.MIN_VALUE".to_owned(),
            Self::Int(value) => value.to_string(),
            Self::Long(i64::MAX) => "Long.MAX_VALUE".to_owned(),
            Self::Long(i64::MIN) => "Long.MIN_VALUE".to_owned(),
            Self::Long(value) => format!("{value}L"),
            Self::Float(text) => decimal_source(text, "Float", "f"),
            Self::Double(text) => decimal_source(text, "Double", ""),
            Self::String(text) => format!("\"{}\"", escaped(text.encode_utf16(), '"')),
            Self::Class(class) => format!("{}.class", name_of(class)),
        }
    }
}

fn decimal_source(text: &str, class: &str, suffix: &str) -> String {
    match text {
        "NaN" => format!("{class}.NaN"),
        "Infinity" => format!("{class}.POSITIVE_INFINITY"),
        "-Infinity" => format!("{class}.NEGATIVE_INFINITY"),
        _ => format!("{text}{suffix}"),
    }
}

/// ASCII only, so that it means the same in every encoding. Line ends, quotes and backslashes
/// never become `\u` escapes, which javac would turn back into syntax.
fn escaped(units: impl IntoIterator<Item = u16>, quote: char) -> String {
    let mut text = String::new();
    for unit in units {
        match char::from_u32(unit.into()) {
            Some('\n') => text.push_str("\\n"),
            Some('\r') => text.push_str("\\r"),
            Some('\t') => text.push_str("\\t"),
            Some('\u{8}') => text.push_str("\\b"),
            Some('\u{c}') => text.push_str("\\f"),
            Some(special) if special == quote || special == '\\' => text.extend(['\\', special]),
            Some(plain @ ' '..='~') => text.push(plain),
            _ => {
                let _ = write!(text, "\\u{unit:04x}");
            }
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn source(literal: Literal) -> String {
        literal.source(&mut |ty| ty.simple_name().to_owned())
    }

    #[test]
    fn limits_and_special_numbers_go_by_name() {
        assert_eq!(source(Literal::Int(i32::MIN)), "Integer.MIN_VALUE");
        assert_eq!(source(Literal::Short(-3)), "(short) -3");
        let float = Literal::Float(String::new());
        assert_eq!(source(float.with_decimal(0.1).unwrap()), "0.1f");
        assert_eq!(
            source(float.with_decimal(f64::NEG_INFINITY).unwrap()),
            "Float.NEGATIVE_INFINITY"
        );
    }

    #[test]
    fn a_value_keeps_to_its_type() {
        assert_eq!(Literal::Byte(0).with_integer(128), None);
        assert_eq!(Literal::Char(0).with_integer(-1), None);
        assert_eq!(source(Literal::Char(0).with_integer(39).unwrap()), r"'\''");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        /// The escapes that we use mean the same in JSON, which gives an independent reader.
        #[test]
        fn any_text_stays_text(text in r#"(\\u0022|[\x00-\x20"'\\]|\PC)*"#) {
            let written = source(Literal::String(text.clone()));
            prop_assert!(written.bytes().all(|byte| (b' '..=b'~').contains(&byte)));
            prop_assert_eq!(serde_json::from_str::<String>(&written).unwrap(), text);
        }

        #[test]
        fn a_written_number_is_read_back(int in -99_999..99_999, long: i32, decimal in -1e6..1e6) {
            let double = Literal::Double(String::new()).with_decimal(decimal).unwrap();
            for literal in [Literal::Int(int), Literal::Long(long.into()), double] {
                prop_assert_eq!(Literal::parse(&source(literal.clone())), Some(literal));
            }
        }
    }
}
