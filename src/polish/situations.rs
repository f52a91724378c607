//! The words for how a test's inputs stand to one another, or to the code.

use super::Purpose;
use super::comparison::Comparison;
use super::inputs::{VAGUE_NOUNS, is_first_index, noun};
use super::words;
use crate::sketch::{Literal, Op, Sketch, Step, is_query};

const KEYS: [&str; 3] = ["key", "name", "id"];

/// `with amount equal to balance`, from the comparison whose boundary the test lies on.
pub fn boundary(sketch: &Sketch, purpose: &Purpose) -> Option<String> {
    let last = sketch.last_step();
    let is_called = last.member().is_some_and(|it| it.name == purpose.method);
    let is_zero =
        |at: &usize| sketch.steps[*at].literal().and_then(words::adjective) == Some("zero");
    let (name, limit) = match purpose.comparison.as_ref()? {
        Comparison::Named(name, limit) => (name, limit),
        Comparison::Tie => return is_called.then(|| "with equal values".to_owned()),
        Comparison::Character(_) => return None,
    };
    let names_an_input = (0..sketch.last())
        .any(|at| !noun(sketch, at).is_empty() && name.starts_with(&noun(sketch, at)));
    let is_vague = (name.split_once(' ')).is_some_and(|(it, _)| ["val", "str"].contains(&it))
        || VAGUE_NOUNS.contains(&name.as_str());
    let is_a_place = ["index", "idx", "pos", "position", "length", "size"]
        .iter()
        .any(|it| name.ends_with(it));
    match limit.as_str() {
        _ if name == limit || is_vague => None,
        "0" if !is_called || is_a_place || last.arguments().iter().any(is_zero) => None,
        "0" if (0..sketch.last()).any(|at| is_zero(&at)) => {
            (names_an_input || name.contains(' ')).then(|| format!("with zero {name}"))
        }
        "0" => (last.arguments().is_empty() && words::action(last).ends_with(name.as_str()))
            .then(|| "by default".to_owned()),
        _ if !(names_an_input || is_called || name.contains(' ')) => None,
        _ if limit.starts_with(|it: char| it.is_ascii_digit()) => {
            Some(format!("with {name} {limit}"))
        }
        _ => Some(format!("with {name} equal to {limit}")),
    }
}

/// `with hex digit 9`, where a text holds the character at which a comparison turns.
pub fn boundary_character(sketch: &Sketch, purpose: &Purpose) -> Option<String> {
    let Some(Comparison::Character(letter)) = purpose.comparison else {
        return None;
    };
    let subject = purpose.subject(&sketch.last_step().member()?.name);
    let kind = subject.filter(|_| letter.is_ascii()).unwrap_or_default();
    (sketch.texts().any(|it| it.contains(letter)))
        .then(|| format!("with {kind} {}", words::of_character(letter)))
}

/// `with unusable value`, where a call finds something under its key or index, and gives up on it.
pub fn unusable_value(sketch: &Sketch, outcome: &str) -> Option<String> {
    let last = sketch.last_step();
    let fills = |it: &Step| {
        let adds = it
            .member()
            .is_some_and(|it| ["add", "put"].contains(&it.name.as_str()));
        adds && it.calls_the_project()
    };
    let is_present = |at: &usize| {
        let (step, noun) = (&sketch.steps[*at], noun(sketch, *at));
        let has_it = |key: &str| sketch.texts().filter(|it| it.contains(key)).count() > 1;
        match step.text() {
            Some(key) => {
                KEYS.iter().any(|it| noun.ends_with(it)) && (sketch.uses()[*at] > 1 || has_it(key))
            }
            None => is_first_index(sketch, *at) && sketch.steps.iter().any(fills),
        }
    };
    let gives_up = outcome == "returns default" || outcome.starts_with("throws");
    (gives_up && is_query(&last.member()?.name) && last.arguments().iter().any(is_present))
        .then(|| "with unusable value".to_owned())
}

/// `with itself`, `with other type` or `with different content`, for a call that compares two objects.
pub fn compared_with(sketch: &Sketch, outcome: &str) -> Option<String> {
    let last = sketch.last_step();
    let (name, receiver) = (last.member()?.name.as_str(), last.receiver()?);
    let &[other] = last.arguments() else {
        return None;
    };
    let is_plain = (sketch.steps[other].literal()).is_some_and(|it| *it != Literal::Null);
    match name {
        "equals" | "compareTo" if other == receiver => Some("with itself".to_owned()),
        "equals" if is_plain => Some("with other type".to_owned()),
        "equals" | "similar" | "isEqual" | "matches"
            if outcome == "returns false"
                && sketch.steps[other].ty == sketch.steps[receiver].ty =>
        {
            Some("with different content".to_owned())
        }
        _ => None,
    }
}

/// `with missing key`, where a call looks for a text that nothing put there.
pub fn missing_key(sketch: &Sketch) -> Option<String> {
    let last = sketch.last_step();
    let name = &last.member()?.name;
    let at = *last
        .arguments()
        .first()
        .filter(|_| is_query(name) || name.starts_with("remove"))?;
    let (key, noun) = (sketch.steps[at].text()?, noun(sketch, at));
    let is_hidden = |it: &Step| matches!(it.op, Op::Read { .. } | Op::Verbatim(_) | Op::Host);
    let is_known =
        sketch.uses()[at] > 1 || sketch.texts().filter(|it| it.contains(key)).count() > 1;
    let is_key = KEYS.iter().any(|it| noun.ends_with(it)) && last.receiver().is_some();
    (is_key && !key.is_empty() && !is_known && !sketch.steps.iter().any(is_hidden))
        .then(|| format!("with missing {noun}"))
}

/// `with amount equal to balance`, where an amplifier made one input meet another.
pub fn equal_inputs(sketch: &Sketch) -> Option<String> {
    let is_whole_input = |at: usize| {
        sketch
            .user_of(at)
            .is_some_and(|it| sketch.steps[it].calls_the_project())
    };
    let number = |at: usize| {
        let literal = sketch.steps[at].literal()?;
        let number = literal.integer().map(|it| it as f64).or(literal.decimal());
        number.filter(|it| it.abs() > 1.0 && is_whole_input(at))
    };
    // Two inputs that both left the user's values may have met at one of the code's constants by chance.
    let is_users = |at: usize| {
        let step = &sketch.steps[at];
        step.original()
            .is_some_and(|it| it.literal() == step.literal())
    };
    let pairs = (0..sketch.last())
        .rev()
        .flat_map(|later| (0..later).map(move |earlier| (later, earlier)));
    let (later, earlier) = pairs
        .filter(|(a, b)| number(*a).is_some() && number(*a) == number(*b))
        .find(|(a, b)| is_users(*a) != is_users(*b) && noun(sketch, *a) != noun(sketch, *b))?;
    Some(format!(
        "with {} equal to {}",
        noun(sketch, later),
        noun(sketch, earlier)
    ))
}
