//! What the fault that a test was made for says about the test's name.

use super::words;
use crate::mutants::{Catalog, Constant, Mutant, Operator};

/// Empty for a test that was made for no mutant.
#[derive(Debug, Default)]
pub struct Purpose {
    /// The method with the fault. For a lambda, the method around it.
    pub method: String,
    /// The texts that that method holds.
    pub texts: Vec<String>,
    pub is_boundary: bool,
    /// What stands on each side of a boundary's operator, in words, where both are simple.
    pub operands: Option<(String, String)>,
}

impl Purpose {
    /// `lines` are the mutant's source line before and after.
    pub fn of(mutant: &Mutant, catalog: &Catalog, lines: Option<(&str, &str)>) -> Self {
        let is_boundary = mutant.operator == Operator::ConditionalsBoundary;
        let around_lambda = mutant
            .method
            .strip_prefix("lambda$")
            .and_then(|it| it.split('$').next());
        let constants = catalog.constants(&mutant.class, &mutant.method, &mutant.descriptor);
        let texts = constants.into_iter().filter_map(|it| match it {
            Constant::Text(text) if text.len() > 1 => Some(text),
            _ => None,
        });
        Self {
            texts: texts.collect(),
            method: around_lambda.unwrap_or(&mutant.method).to_owned(),
            is_boundary,
            operands: lines
                .filter(|_| is_boundary)
                .and_then(|(before, after)| operands(before, after)),
        }
    }
}

fn operands(before: &str, after: &str) -> Option<(String, String)> {
    let mut pairs = before.char_indices().zip(after.chars());
    let ((change, _), _) = pairs.find(|((_, old), new)| old != new)?;
    let left = before[..change].strip_suffix(['<', '>'])?.trim_end();
    let right = before[change..].trim_start_matches('=').trim_start();
    let (left, right) = (left.replace("()", ""), right.replace("()", ""));
    let is_name = |it: char| it.is_ascii_alphanumeric() || "._".contains(it);
    let (ahead, behind) = (
        left.trim_end_matches(is_name),
        right.trim_start_matches(is_name),
    );
    let is_whole = !ahead
        .trim_end()
        .ends_with(['+', '-', '*', '/', '%', ')', ']'])
        && !behind
            .trim_start()
            .starts_with(['+', '-', '*', '/', '%', '(', '[']);
    let (left, right) = (
        spelt(&left[ahead.len()..])?,
        spelt(&right[..right.len() - behind.len()])?,
    );
    is_whole.then_some((left, right))
}

/// `this.items.size` gives `items size`, `Limits.MAX_AGE` gives `max age`, and `i` nothing.
fn spelt(operand: &str) -> Option<String> {
    if operand.starts_with(|it: char| it.is_ascii_digit()) {
        return Some(
            operand
                .trim_end_matches('L')
                .replace('_', "")
                .parse::<u64>()
                .ok()?
                .to_string(),
        );
    }
    let mut parts = operand.rsplit('.');
    let last = words::of_property(parts.next()?);
    let holder = parts
        .next()
        .filter(|it| ["size", "length"].contains(&last.as_str()) && it.len() > 2 && *it != "this");
    match holder {
        Some(holder) => Some(format!("{} {last}", words::of_identifier(holder))),
        None => Some(last).filter(|it| it.len() > 3 || it == "age"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sides(before: &str, operator: &str, other: &str) -> Option<String> {
        let (left, right) = operands(before, &before.replacen(operator, other, 1))?;
        Some(format!("{left}, {right}"))
    }

    #[test]
    fn only_simple_operands_are_spelt() {
        let spelt = |before, operator, other| sides(before, operator, other).unwrap();
        assert_eq!(
            spelt("if (amount > this.balance) {", ">", ">="),
            "amount, balance"
        );
        assert_eq!(
            spelt("x = text.length() <= 64 ? a : b;", "<=", "<"),
            "text length, 64"
        );
        assert_eq!(
            spelt("return getWeight() < Limits.MAX_LOAD;", "<", "<="),
            "weight, max load"
        );
        assert_eq!(sides("if (start + width > limit) {", ">", ">="), None);
        assert_eq!(sides("if (i > limit) {", ">", ">="), None);
        assert_eq!(operands("é > b", "é > b"), None);
    }
}
