//! The steady values that a sketch shows on one version, in a form that finds their like on the other.

use std::collections::BTreeMap;

use crate::oracle::evidence::{checks_of, is_close, is_steady};
use crate::oracle::{OracleSettings, Probe};
use crate::sketch::{Access, Argument, Check, Expected, Literal, Op, Sketch, Subject};

/// A long text is hard to check, yet it may be all that tells two versions apart.
const LONGEST_TEXT: usize = 4000;

pub struct Sighting {
    seen: Vec<Seen>,
    by_chain: BTreeMap<String, usize>,
}

struct Seen {
    check: Check,
    /// Its subject and accesses. It names no class, since a getter may have moved to another.
    chain: String,
    parent: Option<usize>,
    is_steady: bool,
    /// It starts at the last call's result or exception.
    is_result: bool,
}

/// A check that passes on one version and fails on the other.
pub struct Mismatch {
    pub check: Check,
    /// What the other version has in its place.
    pub other: String,
    pub cost: usize,
}

impl Sighting {
    pub fn of(sketch: &Sketch, probe: &Probe, settings: &OracleSettings) -> Self {
        let mut seen: Vec<Seen> = Vec::new();
        for (check, observation) in checks_of(sketch, probe)
            .into_iter()
            .zip(&probe.observations)
        {
            let aspect = match check.expected {
                Expected::Elements(_) => "elements",
                Expected::Same(_) => "identity",
                _ => "value",
            };
            seen.push(Seen {
                chain: format!("{} {aspect} {}", observation.subject, path_label(&check)),
                parent: observation.parent,
                is_steady: observation.parent.is_none_or(|at| seen[at].is_steady)
                    && is_steady(sketch, observation, settings),
                is_result: observation.subject == 0,
                check,
            });
        }
        let chains = seen.iter().map(|it| it.chain.clone());
        Self {
            by_chain: chains.zip(0..).collect(),
            seen,
        }
    }

    pub fn thrown(&self) -> Option<Check> {
        let mut checks = self.seen.iter().map(|it| &it.check);
        checks
            .find(|it| matches!(it.expected, Expected::Thrown(_)))
            .cloned()
    }

    /// The most readable of its checks that `other` would fail. A chain that `other` lacks proves
    /// nothing, since the getter may not exist there.
    pub fn against(&self, other: &Self, delta: f64) -> Option<Mismatch> {
        let assertable = self.seen.iter().filter(|it| {
            it.is_steady
                && !matches!(it.check.expected, Expected::Present | Expected::Thrown(_))
                && text_length(&it.check.expected) <= LONGEST_TEXT
        });
        let mismatches = assertable.filter_map(|seen| {
            let other = match other.steady(&seen.chain) {
                Some(theirs) if are_alike(&seen.check.expected, theirs, delta) => return None,
                Some(theirs) => shown(theirs),
                None if other.lacks_the_call(seen) => "0".to_owned(),
                None if self.passes_a_null_of(other, seen) => "null on the way".to_owned(),
                None => return None,
            };
            let cost = 2
                + if seen.is_result { 0 } else { 10 }
                + 8 * seen.check.path.len()
                + text_length(&seen.check.expected) / 8;
            Some((cost, seen, other))
        });
        let (cost, seen, other) = mismatches.min_by_key(|(cost, ..)| *cost)?;
        Some(Mismatch {
            check: seen.check.clone(),
            other,
            cost,
        })
    }

    fn steady(&self, chain: &str) -> Option<&Expected> {
        let seen = &self.seen[*self.by_chain.get(chain)?];
        seen.is_steady.then_some(&seen.check.expected)
    }

    /// Whether its mock got no such call, though it has the method. Only calls that came are listed.
    fn lacks_the_call(&self, seen: &Seen) -> bool {
        let Some((call, 1..)) = seen.check.interaction() else {
            return false;
        };
        let is_of_the_method = |it: &Seen| {
            let theirs = it.check.interaction();
            it.check.subject == seen.check.subject
                && theirs.is_some_and(|(it, _)| it.method == call.method)
        };
        !self.by_chain.contains_key(&seen.chain) && self.seen.iter().any(is_of_the_method)
    }

    fn passes_a_null_of(&self, other: &Self, seen: &Seen) -> bool {
        std::iter::successors(seen.parent, |at| self.seen[*at].parent)
            .any(|at| other.steady(&self.seen[at].chain) == Some(&Expected::Literal(Literal::Null)))
    }
}

fn text_length(expected: &Expected) -> usize {
    expected.texts().iter().map(|it| it.len()).sum()
}

fn are_alike(one: &Expected, other: &Expected, delta: f64) -> bool {
    let texts = |expected: &Expected| -> Vec<String> {
        let all = expected.texts().into_iter();
        all.map(without_line_numbers).collect()
    };
    let quotes_a_trace = one.texts().iter().any(|it| it.contains(".java:"));
    one == other
        || is_close(one, Some(other), delta)
        || quotes_a_trace && texts(one) == texts(other)
}

/// A text may quote a stack trace, whose lines move with every edit above them.
fn without_line_numbers(text: &str) -> String {
    let mut parts = text.split(".java:");
    let first = parts.next().into_iter();
    let rest = parts.map(|it| it.trim_start_matches(|c: char| c.is_ascii_digit()));
    Vec::from_iter(first.chain(rest)).join(".java:")
}

/// A value as Java would spell it.
pub fn shown(expected: &Expected) -> String {
    match expected {
        Expected::Literal(literal) => literal.source(&mut |ty| ty.simple_name().to_owned()),
        Expected::Constant { ty, name } => format!("{}.{name}", ty.simple_name()),
        Expected::Number { ty, text } => format!("{} {text}", ty.simple_name()),
        Expected::Elements(all) => {
            format!("[{}]", Vec::from_iter(all.iter().map(shown)).join(", "))
        }
        Expected::Thrown(ty) => format!("throws {}", ty.text()),
        _ => "an object".to_owned(),
    }
}

/// What a check of the last call's result says that the call does.
pub fn result_of(check: &Check) -> String {
    let value = shown(&check.expected);
    match path_label(check).strip_prefix('.') {
        Some(path) => format!("returns an object whose {path} is {value}"),
        None if check.path.is_empty() => format!("returns {value}"),
        None => "returns".to_owned(),
    }
}

/// The last of the project's own methods on the way to a value.
pub fn source(sketch: &Sketch, subject: &Subject, path: &[Access]) -> String {
    let getter = path.iter().rfind(|it| it.observer().is_some());
    let steps = match subject {
        Subject::Step(at) => &sketch.steps[..=*at],
        _ => &sketch.steps[..],
    };
    let call = steps
        .iter()
        .rfind(|it| it.calls_the_project())
        .and_then(|it| it.member());
    let name = getter.map(Access::name).or(call.map(|it| it.name.as_str()));
    name.unwrap_or_default().to_owned()
}

pub fn label(sketch: &Sketch, check: &Check) -> String {
    let counted = if check.interaction().is_some() {
        "calls of "
    } else {
        ""
    };
    counted.to_owned() + &subject_label(sketch, &check.subject) + &path_label(check)
}

pub fn subject_label(sketch: &Sketch, subject: &Subject) -> String {
    let at = match subject {
        Subject::Step(at) => *at,
        Subject::Fixture(fixture) => return fixture.member.name.clone(),
    };
    let step = &sketch.steps[at];
    match (&step.op, &step.name, step.member()) {
        (_, Some(name), _) if at != sketch.last() => name.to_string(),
        (Op::New { .. }, ..) => format!("new {}(…)", step.ty.simple_name()),
        (Op::Call { .. }, _, Some(member)) => format!("{}(…)", member.name),
        (.., Some(member)) => member.name.clone(),
        _ => "the result".to_owned(),
    }
}

fn path_label(check: &Check) -> String {
    let link = |access: &Access| match access {
        Access::Call { name, argument, .. } => {
            format!(
                ".{name}({})",
                argument.as_ref().map(shown).unwrap_or_default()
            )
        }
        Access::Interaction(call) => {
            let argument = |it: &Argument| match it {
                Argument::Equal { expected, .. } => shown(expected),
                Argument::Any(_) => "any".to_owned(),
            };
            let arguments = Vec::from_iter(call.arguments.iter().map(argument));
            format!(
                ".{}({})",
                call.method.as_deref().unwrap_or("*"),
                arguments.join(", ")
            )
        }
        Access::Index(index) => format!("[{index}]"),
        other => format!(".{}", other.name()),
    };
    check.path.iter().map(link).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_line_numbers_of_a_quoted_trace_may_differ() {
        let alike = |one: &str, other: &str| {
            let text = |it: &str| Expected::Literal(Literal::String(it.to_owned()));
            are_alike(&text(one), &text(other), 0.0)
        };
        assert!(alike("at a.B.c(B.java:12)", "at a.B.c(B.java:140)"));
        assert!(!alike("7 at B.java:12", "8 at B.java:12"));
        assert!(!alike("line 12", "line 13"));
    }
}
