//! The constants that the code compares against, and the literals that the suite passes.

use crate::mutants::Constant;
use crate::sketch::Literal;

/// A longer constant, or one of several words, is a message, not something that an input is compared with.
const LONGEST_CONSTANT: usize = 24;
const LONGEST_SUITE_TEXT: usize = 200;

#[derive(Clone, Debug, Default)]
pub struct Dictionary {
    pub integers: Vec<i64>,
    pub decimals: Vec<f64>,
    pub texts: Vec<String>,
}

impl Dictionary {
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
