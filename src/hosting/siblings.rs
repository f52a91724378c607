//! Findings that say one thing together make one test: the boundaries of a method, or the nulls that
//! a call refuses.

use std::collections::BTreeMap;

use crate::polish::{Finding, Purpose};
use crate::sketch::Op;
use crate::syntax::MethodText;

const MOST_SIBLINGS: usize = 5;

/// The findings by position, in their order, each in a group with its siblings.
pub fn groups(findings: &[(Finding, Purpose)], max_assertions: Option<usize>) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut latest = BTreeMap::new();
    for (at, (finding, purpose)) in findings.iter().enumerate() {
        let sketch = &finding.sketch;
        let takes_only_values = sketch.steps[..sketch.last()]
            .iter()
            .all(|it| matches!(it.op, Op::Value { .. }));
        let is_simple = purpose.is_boundary
            && takes_only_values
            && finding.proof.checks.len() == 1
            && finding.thrown().is_none();
        let topic = match finding.thrown() {
            Some(class) if sketch.passes_null() => Some(class.text()),
            _ => is_simple.then_some(purpose.method.as_str()),
        };
        let call = sketch.last_step().member().map(|it| it.key());
        let kin = topic.map(|topic| (&sketch.host.runs_in, call, topic));
        let has_room =
            |group: &&usize| groups[**group].len() < max_assertions.unwrap_or(MOST_SIBLINGS);
        match kin
            .as_ref()
            .and_then(|it| latest.get(it))
            .filter(has_room)
            .copied()
        {
            Some(group) => groups[group].push(at),
            None => {
                latest.extend(kin.map(|it| (it, groups.len())));
                groups.push(vec![at]);
            }
        }
    }
    groups
}

/// The first of these methods with the statements of all. None if one of several has more than one.
pub fn joined(mut texts: Vec<String>) -> Option<String> {
    let mut joined = texts.remove(0);
    let only_statement = |text: &str| match &MethodText::parse(text)?.statements()[..] {
        // What follows a call that throws never runs.
        [only] if !text[..only.start].contains("(expected") => {
            Some(text[..only.start].rfind('\n')?..only.end)
        }
        _ => None,
    };
    if !texts.is_empty() {
        let others = texts.iter().map(|text| Some(&text[only_statement(text)?]));
        joined.insert_str(
            only_statement(&joined)?.end,
            &others.collect::<Option<String>>()?,
        );
    }
    Some(joined)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_single_statements_are_joined() {
        let test = |body: &str| format!("@Test\nvoid t() {{\n  {body}\n}}");
        assert_eq!(
            joined(vec![test("a();"), test("b(1,\n    2);")]),
            Some(test("a();\n  b(1,\n    2);"))
        );
        assert_eq!(joined(vec![test("a();"), test("b();\n  c();")]), None);
        let throwing = test("a(null);").replace("@Test", "@Test(expected = E.class)");
        assert_eq!(joined(vec![throwing.clone(), throwing]), None);
    }
}
