//! Texts as Java expressions. Whatever they hold stays text.

use super::scenario::is_a_mark;
use super::settings::{Login, pieces};
use crate::sketch::Literal;

pub fn quoted(text: &str) -> String {
    Literal::String(text.to_owned()).source(&mut |_| String::new())
}

/// With the expression that `value_of` gives for each mark.
pub fn concatenation(text: &str, value_of: &dyn Fn(char) -> String) -> String {
    let mut parts = Vec::new();
    for piece in text.split_inclusive(is_a_mark) {
        let plain = piece.trim_end_matches(is_a_mark);
        // It must start with a text, or two numbers would be added.
        parts.extend((!plain.is_empty() || parts.is_empty()).then(|| quoted(plain)));
        parts.extend(piece[plain.len()..].chars().map(value_of));
    }
    Some(parts.join(" + "))
        .filter(|it| !it.is_empty())
        .unwrap_or_else(|| quoted(""))
}

/// `${NAME}` is read from the environment.
pub fn with_environment(text: &str) -> String {
    joined(text, |value| value)
}

/// The body of a login. What is read from the environment is escaped as that body needs.
pub fn credentials(login: &Login, account: &(String, String)) -> String {
    joined(&login.body_for(account), |value| match login.is_json() {
        true => format!(r#"{value}.replace("\\", "\\\\").replace("\"", "\\\"")"#),
        false => format!(r#"URLEncoder.encode({value}, "UTF-8")"#),
    })
}

fn joined(text: &str, escape: impl Fn(String) -> String) -> String {
    let mut parts = Vec::new();
    for (plain, variable) in pieces(text) {
        parts.extend((!plain.is_empty() || text.is_empty()).then(|| quoted(plain)));
        parts.extend(variable.map(|it| escape(format!("System.getenv({})", quoted(it)))));
    }
    parts.join(" + ")
}

/// JSON with a line end wherever it may be broken. Its lines after the first are indented by `indent`.
pub fn document(
    json: &str,
    has_text_blocks: bool,
    (indent, width): (&str, usize),
    value_of: &dyn Fn(char) -> String,
) -> String {
    let mut lines: Vec<String> = Vec::new();
    for piece in json.split('\n') {
        match lines.last_mut().filter(|it| it.len() + piece.len() < width) {
            Some(line) => *line += &format!(" {piece}"),
            None => lines.push(piece.to_owned()),
        }
    }
    if !has_text_blocks || !json.contains('"') || !json.ends_with(['}', ']']) {
        let lines = Vec::from_iter(lines.iter().map(|it| concatenation(it, value_of)));
        return lines.join(&format!("\n{indent}+ "));
    }
    let values = Vec::from_iter(json.chars().filter(|it| is_a_mark(*it)).map(value_of));
    let block = lines.join(&format!("\n{indent}")).replace('\\', "\\\\");
    match values.is_empty() {
        true => format!("\"\"\"\n{indent}{block}\"\"\""),
        false => {
            let block = block.replace('%', "%%").replace(is_a_mark, "%s");
            format!(
                "\"\"\"\n{indent}{block}\"\"\".formatted({})",
                values.join(", ")
            )
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::super::scenario::link_mark;
    use super::super::wire::json;
    use super::*;

    #[test]
    fn marks_and_variables_become_expressions() {
        let text = format!("{}{}/\"", link_mark(0), link_mark(1));
        assert_eq!(
            concatenation(&text, &|_| "id".to_owned()),
            r#""" + id + id + "/\"""#
        );
        assert_eq!(
            with_environment("a ${B}${ c}"),
            r#""a " + System.getenv("B") + "${ c}""#
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(10), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_text_block_holds_the_same_json(texts in prop::collection::vec(r#"["\\u0% a\n\té中😀]{0,12}"#, 1..6)) {
            let value = serde_json::json!({ "texts": texts });
            let source = document(&json(&value), true, ("  ", 20), &|_| unreachable!());
            let inside = source.strip_prefix("\"\"\"\n").unwrap().strip_suffix("\"\"\"").unwrap();
            prop_assert!(inside.is_ascii() && !inside.contains("\"\"\""));
            let halves = Vec::from_iter(inside.split("\\\\"));
            prop_assert!(halves.iter().all(|it| !it.contains('\\')));
            prop_assert_eq!(serde_json::from_str::<serde_json::Value>(&halves.join("\\")).unwrap(), value);
        }
    }
}
