//! The constants that the code compares against, and the literals that the suite passes.

use crate::mutants::Constant;
use crate::sketch::{Literal, Type};

/// A longer constant, or one of several words, is a message, not something that an input is compared with.
const LONGEST_CONSTANT: usize = 24;
const LONGEST_SUITE_TEXT: usize = 200;

#[derive(Clone, Debug, Default)]
pub struct Dictionary {
    pub integers: Vec<i64>,
    pub decimals: Vec<f64>,
    pub texts: Vec<String>,
    /// The classes that the code asks its objects about.
    pub types: Vec<Type>,
}

/// A small text in each of the forms that code most often takes apart, for a search that has no test to learn them from.
const SAMPLES: &[&str] = &[
    "",
    " ",
    "b",
    "c",
    "ab",
    "abc",
    "A",
    "a b",
    "a b c",
    " a ",
    "a\nb",
    "a-b",
    "a.b",
    "a_b",
    "a:b",
    "a/b",
    "/a",
    "/a/0",
    "-a",
    "-b",
    "--a",
    "--ab",
    "0",
    "1",
    "-1",
    "10",
    "1.5",
    "-0.5",
    "1e3",
    "007",
    "12345678901",
    "true",
    "false",
    "null",
    "USD",
    "US",
    "en_US",
    "2020-01-15",
    "10:30",
    "a@example.org",
    "a,b",
    "a,b\n1,2",
    "a=b",
    "a=1; b=2",
    "a%20b",
    "\"a\"",
    "'a'",
    "{}",
    "[]",
    "[1]",
    "[1,2]",
    r#"["a","b"]"#,
    "[[1]]",
    r#"[{"a":1}]"#,
    r#"{"a":1}"#,
    r#"{"a":"b"}"#,
    r#"{"a":1.5,"b":true}"#,
    r#"{"a":[1,2]}"#,
    r#"{"a":{"b":null}}"#,
    "<a/>",
    "<a>b</a>",
    r#"<a b="c"/>"#,
    "<a><b>1</b><b>2</b></a>",
    "<a>&amp;</a>",
    "<!-- a --><b/>",
    "<?a b?><c/>",
    "<a><![CDATA[b]]></a>",
];

impl Dictionary {
    pub fn add_samples(&mut self) {
        for sample in SAMPLES {
            add_once(&mut self.texts, (*sample).to_owned());
        }
    }

    pub fn add_constant(&mut self, constant: &Constant) {
        match constant {
            Constant::Int(value) => add_once(&mut self.integers, *value),
            Constant::Float(value) => add_once(&mut self.decimals, *value),
            Constant::Text(text)
                if text.len() <= LONGEST_CONSTANT && text.split_whitespace().count() < 3 =>
            {
                add_once(&mut self.texts, text.clone())
            }
            Constant::Text(_) => {}
        }
    }

    pub fn add_literal(&mut self, literal: &Literal) {
        match literal {
            Literal::String(text) if text.len() <= LONGEST_SUITE_TEXT => {
                add_once(&mut self.texts, text.clone())
            }
            Literal::Char(unit) => add_once(&mut self.integers, (*unit).into()),
            _ => {
                literal
                    .integer()
                    .into_iter()
                    .for_each(|it| add_once(&mut self.integers, it));
                literal
                    .decimal()
                    .into_iter()
                    .for_each(|it| add_once(&mut self.decimals, it));
            }
        }
    }
}

fn add_once<T: PartialEq>(values: &mut Vec<T>, value: T) {
    if !values.contains(&value) {
        values.push(value);
    }
}
