//! The part of a test's name that says what comes of its call.

use super::inputs::noun;
use super::texts::words_of;
use super::{Finding, Purpose, words};
use crate::sketch::{Check, Expected, Literal, Sketch, Subject, Type};

const MOST_WORDS_OF_A_MESSAGE: usize = 4;
const LOOK_UPS: [&str; 7] = ["find", "get", "opt", "peek", "poll", "pop", "remove"];
const SINKS: [&str; 4] = ["Writer", "StringBuilder", "StringBuffer", "Stream"];

/// It starts with a verb in the third person, or is empty where no few words would say it.
pub fn outcome(finding: &Finding, purpose: &Purpose) -> String {
    let (sketch, checks) = (&finding.sketch, &finding.proof.checks);
    let is_result = |check: &Check| check.subject == Subject::Step(sketch.last());
    if let Some(class) = finding.thrown() {
        let complaint = complaint(checks).filter(|_| !sketch.passes_null());
        return complaint
            .unwrap_or_else(|| format!("throws {}", words::of_identifier(class.simple_name())));
    }
    match (whole_result(finding), checks.first()) {
        (Some(_), _) if purpose.returns_default => "returns default".to_owned(),
        (Some(check), _) => {
            returns(sketch, &check.expected).map_or_else(String::new, |it| format!("returns {it}"))
        }
        (_, Some(check)) if check.interaction().is_some() => verified(sketch, check),
        (_, Some(check)) => property(sketch, check, is_result(check)),
        _ => String::new(),
    }
}

/// The check of the last call's result itself, and not of a property.
fn whole_result(finding: &Finding) -> Option<&Check> {
    let result = Subject::Step(finding.sketch.last());
    (finding.proof.checks.iter()).find(|it| it.subject == result && it.path.is_empty())
}

/// `returns 7`, for a name that would otherwise be the call's alone.
pub fn returned_value(finding: &Finding) -> Option<String> {
    let number = whole_result(finding)?.expected.literal();
    let number = number.filter(|it| it.integer().is_some())?;
    Some(format!("returns {}", words::of_literal(number)?))
}

fn returns(sketch: &Sketch, expected: &Expected) -> Option<String> {
    let last = sketch.last_step();
    let is_given = |at: &&usize| match expected {
        Expected::Same(step) => step == *at,
        Expected::Constant { name, .. } => sketch.steps[**at]
            .member()
            .is_some_and(|it| it.name == *name),
        _ => sketch.steps[**at]
            .literal()
            .is_some_and(|it| Some(it) == expected.literal()),
    };
    let given = last
        .arguments()
        .iter()
        .find(is_given)
        .map(|at| noun(sketch, *at));
    match (expected, given) {
        (_, Some(noun)) if words::means_default(&noun) => Some("default".to_owned()),
        (Expected::Same(at), Some(noun)) if noun.ends_with(|it: char| it.is_ascii_digit()) => {
            Some(format!(
                "{} argument",
                if last.arguments()[0] == *at {
                    "first"
                } else {
                    "second"
                }
            ))
        }
        (Expected::Same(_) | Expected::Constant { .. }, Some(noun)) => {
            Some(format!("given {noun}"))
        }
        (Expected::Same(_), None) => Some("same instance".to_owned()),
        (Expected::Literal(Literal::String(text)), Some(_)) if !text.is_empty() => {
            Some("input unchanged".to_owned())
        }
        (_, None) if is_stored(sketch, expected) => Some("stored value".to_owned()),
        // A word that the test put in says nothing of what the call does.
        (Expected::Literal(Literal::String(text)), _)
            if !text.is_empty() && sketch.texts().any(|it| it.contains(text.as_str())) =>
        {
            None
        }
        (Expected::Literal(literal), _) if last.ty.is("java.lang.Object") => {
            plainly(expected).or_else(|| boxed_name(literal).map(str::to_owned))
        }
        _ => plainly(expected),
    }
}

fn boxed_name(literal: &Literal) -> Option<&'static str> {
    match literal {
        Literal::Int(_) => Some("integer"),
        Literal::Long(_) => Some("long"),
        Literal::Double(_) => Some("double"),
        Literal::String(_) => Some("string"),
        _ => None,
    }
}

/// Whether the last call looks up what the test put into its receiver.
fn is_stored(sketch: &Sketch, expected: &Expected) -> bool {
    let last = sketch.last_step();
    let (Some(member), Some(literal)) = (last.member(), expected.literal()) else {
        return false;
    };
    let verb = words::of_identifier(&member.name);
    let looks_up = LOOK_UPS.contains(&verb.split(' ').next().unwrap_or_default());
    let text = match literal {
        Literal::String(text) => text.clone(),
        Literal::Null => return false,
        other => (other.integer().map(|it| it.to_string()))
            .unwrap_or_else(|| other.source(&mut |_| String::new())),
    };
    let holds_it = |at: usize| {
        let step = &sketch.steps[at];
        let is_within =
            |whole: &str| whole.starts_with(['[', '{']) && words_of(whole).any(|it| it == text);
        let is_switch = matches!(literal, Literal::Boolean(_))
            && (sketch.user_of(at)).is_some_and(|it| {
                !sketch.steps[it]
                    .member()
                    .is_some_and(|it| it.name.starts_with("put") || it.name.starts_with("set"))
            });
        !last.arguments().contains(&at)
            && !is_switch
            && (step.literal() == Some(literal) || step.text().is_some_and(is_within))
    };
    looks_up && last.receiver().is_some() && (0..sketch.last()).any(holds_it)
}

/// None for a number or a letter that would mean nothing to a reader of the name.
fn plainly(expected: &Expected) -> Option<String> {
    let is_arbitrary =
        |it: &String| it.contains(|it: char| it.is_ascii_digit()) || it.starts_with("letter ");
    words::of_expected(expected)
        .filter(|it| matches!(expected, Expected::Constant { .. }) || !is_arbitrary(it))
}

/// What a check says of one property of the result, or of what the call changed.
fn property(sketch: &Sketch, check: &Check, is_result: bool) -> String {
    let is_generic = |name: &&str| {
        [
            "get",
            "size",
            "length",
            "contains",
            "build",
            "isPresent",
            "",
        ]
        .contains(name)
            || words::of_identifier(name).starts_with("to ")
    };
    let name = check
        .path
        .iter()
        .rev()
        .map(|it| it.name())
        .find(|it| !is_generic(it));
    let noun = name.map(words::of_property);
    let literal = check.expected.literal();
    // A zero that went in is seldom the zero that comes out.
    let is_given = literal.is_some_and(|it| it.integer().is_none_or(|it| it.unsigned_abs() > 1))
        && sketch.steps.iter().any(|it| it.literal() == literal);
    let value = words::of_expected(&check.expected);
    let (has, sets) = if is_result {
        ("has", "keeps")
    } else {
        ("leaves", "sets")
    };
    match (check.last_name(), noun, literal) {
        ("size" | "length", noun, _) => {
            let (noun, count) = (
                noun.unwrap_or("elements".to_owned()),
                value.unwrap_or_default(),
            );
            match count.as_str() {
                "zero" => format!("{has} no {noun}"),
                "one" => format!("{has} one {}", noun.trim_end_matches('s')),
                _ if literal.and_then(Literal::integer).is_some_and(|it| it > 9) => {
                    format!("sets {noun}")
                }
                _ => format!("{has} {count} {noun}"),
            }
        }
        ("isPresent", None, Some(Literal::Boolean(false))) => "returns empty".to_owned(),
        ("toString", None, _) if is_result && is_given => "round trips".to_owned(),
        (_, None, _) if is_result => String::new(),
        (_, None, _) => {
            let ty = type_of_subject(sketch, check);
            match SINKS.iter().any(|it| ty.simple_name().ends_with(it)) {
                true => "writes output".to_owned(),
                false => String::new(),
            }
        }
        (last, Some(noun), Some(Literal::Boolean(holds))) if Some(last) == name => {
            match (last.starts_with("has"), is_result, holds) {
                (true, _, true) => format!("{has} {noun}"),
                (true, _, false) => format!("{has} no {noun}"),
                (false, true, true) => format!("is {noun}"),
                (false, true, false) => format!("is not {noun}"),
                (false, false, true) => format!("sets {noun}"),
                (false, false, false) => format!("clears {noun}"),
            }
        }
        (_, Some(noun), Some(Literal::Null)) => format!("{has} no {noun}"),
        (_, Some(noun), _) if is_given || matches!(check.expected, Expected::Same(_)) => {
            format!("{sets} {noun}")
        }
        (last, Some(noun), _) => match plainly(&check.expected)
            .filter(|it| Some(last) == name && !it.contains("minus"))
        {
            Some(value) if value == "zero" || value == "empty" => format!("{has} {value} {noun}"),
            Some(value) => format!("{has} {noun} {value}"),
            None if is_result => format!("sets {noun}"),
            None => format!("changes {noun}"),
        },
    }
}

fn type_of_subject<'a>(sketch: &'a Sketch, check: &'a Check) -> &'a Type {
    match &check.subject {
        Subject::Step(at) => &sketch.steps[*at].ty,
        Subject::Fixture(fixture) => &fixture.ty,
    }
}

/// What a call did with a mock: `calls save twice`, `skips send`, `leaves mailer alone`.
fn verified(sketch: &Sketch, check: &Check) -> String {
    let method = words::of_identifier(check.last_name());
    let variable = match &check.subject {
        Subject::Step(at) => sketch.steps[*at].name.as_deref(),
        Subject::Fixture(fixture) => Some(fixture.member.name.as_str()),
    };
    let mock = variable.unwrap_or(type_of_subject(sketch, check).simple_name());
    let mock = words::of_identifier(mock);
    match check.interaction().map_or(0, |(_, times)| times) {
        0 if method.is_empty() => format!("leaves {mock} alone"),
        0 => format!("skips {method}"),
        1 => format!("calls {method}"),
        2 => format!("calls {method} twice"),
        times => format!("calls {method} {times} times"),
    }
}

/// `reports unterminated string`, where an exception's message opens with a short whole phrase.
fn complaint(checks: &[Check]) -> Option<String> {
    let message = checks.iter().flat_map(|it| it.expected.texts()).next()?;
    let phrase = message
        .split([':', '.', ',', '(', '\'', '"'])
        .next()?
        .split(" at ")
        .next()?;
    let words: Vec<&str> = phrase.split_whitespace().collect();
    let is_plain = words
        .iter()
        .all(|word| word.chars().all(|it| it.is_ascii_alphabetic()));
    let is_short = (2..=MOST_WORDS_OF_A_MESSAGE).contains(&words.len());
    (is_plain && is_short && words.last()?.len() > 2)
        .then(|| format!("reports {}", words::of_identifier(phrase)))
}
