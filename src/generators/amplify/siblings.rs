//! Findings that differ only in a value, on the boundaries of one method, make one test.

use std::collections::BTreeMap;

use crate::polish::{Finding, Purpose};
use crate::sketch::Op;
use crate::syntax::MethodText;

const MOST_SIBLINGS: usize = 6;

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
        let call = sketch
            .last_step()
            .member()
            .filter(|_| is_simple)
            .map(|it| it.key());
        let kin = call.map(|call| (&sketch.host.runs_in, call, &purpose.method));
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
        [only] => Some(text[..only.start].rfind('\n')?..only.end),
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
    }
}
