//! The words for one input of a test.

use super::gist::gist;
use super::words::{self, action};
use crate::sketch::{Literal, Op, Sketch};

pub const VAGUE_NOUNS: [&str; 11] = [
    "value",
    "string",
    "str",
    "text",
    "source",
    "object",
    "elements",
    "val",
    "new val",
    "char sequence",
    "iter",
];
/// They say what carries an input, and not what it is.
const CARRIERS: [&str; 7] = [
    "array",
    "collection",
    "input stream",
    "list",
    "map",
    "reader",
    "set",
];

/// A phrase for one input: `with empty name`, `with amount 100`.
pub fn input(sketch: &Sketch, at: usize) -> Option<String> {
    let step = &sketch.steps[at];
    let taker = &sketch.steps[sketch.user_of(at)?];
    if taker
        .member()
        .is_some_and(|it| it.owner.text().starts_with("java.time."))
        && step.literal()?.integer().is_some()
    {
        // One field of a date says nothing of the date.
        return None;
    }
    let noun = noun(sketch, at);
    let is_carried = CARRIERS.contains(&noun.as_str()) && step.literal().is_some();
    let noun = if is_carried {
        "element".to_owned()
    } else {
        noun
    };
    let is_vague = is_carried || VAGUE_NOUNS.contains(&noun.as_str());
    let is_element = matches!(taker.op, Op::Array { .. });
    let takes_anything = (taker.parameter_for(at)).is_some_and(|it| it.ty.is("java.lang.Object"));
    let phrase = match &step.op {
        Op::Value {
            literal: Literal::Boolean(_),
        } if takes_anything => "boolean".to_owned(),
        Op::Read { member, .. } if step.is_constant() => words::of_identifier(&member.name),
        Op::Array { .. } if step.inputs.is_empty() => format!("empty {noun}"),
        Op::Value {
            literal: Literal::Null,
        } if is_element => "null element".to_owned(),
        Op::Value {
            literal: Literal::Boolean(value),
        } => match is_vague {
            true => value.to_string(),
            false if *value => noun,
            false => return Some(format!("without {noun}")),
        },
        Op::Value { literal } => match (
            words::adjective(literal),
            words::of_literal(literal),
            literal,
        ) {
            (Some(adjective), _, Literal::String(_)) if noun == "object" => {
                format!("{adjective} string")
            }
            (Some(adjective), ..) => format!("{adjective} {noun}"),
            (_, _, Literal::String(text))
                if text.split(' ').any(is_made_up_word) || noun == "key" =>
            {
                return None;
            }
            (_, _, Literal::Char(unit)) if *unit == u16::from(b'a') => return None,
            (_, Some(value), Literal::Char(_)) if noun == "character" => value,
            (_, Some(value), Literal::String(text)) if text.parse::<f64>().is_err() => {
                match is_vague {
                    true => value,
                    false => format!("{noun} {value}"),
                }
            }
            (_, Some(value), Literal::Class(_)) => value,
            (_, value, Literal::String(text)) => gist(
                text,
                step.own_text(),
                if is_vague { "input" } else { &noun },
            )
            .or(value)?,
            // A plain number tells nothing without the word for what it counts.
            _ if is_vague && (literal.integer().is_some() || literal.decimal().is_some()) => {
                return None;
            }
            (_, Some(value), _) if is_vague => value,
            (_, value, _) => format!("{noun} {}", value?),
        },
        _ => return None,
    };
    Some(format!("with {phrase}"))
}

/// What an input is to the call that takes it.
pub fn noun(sketch: &Sketch, at: usize) -> String {
    let step = &sketch.steps[at];
    let Some(user) = sketch.user_of(at) else {
        return String::new();
    };
    let taker = &sketch.steps[user];
    // An array, a cast or a conversion such as `new BigDecimal("1")` only carries the input further.
    let carries = user != sketch.last()
        && !taker.ty.is_void()
        && sketch.user_of(user).is_some()
        && (taker.member().is_none_or(|it| it.owner.is_from_jdk())
            || taker.ty.text().starts_with("java.math."));
    let in_project = taker.member().is_some_and(|it| !it.owner.is_from_jdk());
    let name = taker.parameter_for(at).and_then(|it| it.telling_name());
    match name.map(words::of_identifier) {
        _ if carries => noun(sketch, user),
        Some(name) if ["clazz", "cls", "klass"].contains(&name.as_str()) => "class".to_owned(),
        Some(name)
            if in_project
                && words::is_spoken(&name)
                && !["val", "new val", "obj", "str"].contains(&name.as_str()) =>
        {
            name
        }
        // A setter's one argument is what it sets.
        _ if taker.arguments() == [at] && action(taker).starts_with("set ") => {
            action(taker)["set ".len()..].to_owned()
        }
        _ if step.ty.is_array() => "elements".to_owned(),
        _ if step.ty.primitive() == Some("char") => "character".to_owned(),
        _ if step.ty.primitive().is_some() => "value".to_owned(),
        _ => words::of_identifier(step.ty.simple_name()),
    }
}

/// A filler of ours, such as `a` or `abc`.
pub fn is_made_up_word(text: &str) -> bool {
    !text.is_empty()
        && ("abcdefghijklmnopqrstuvwxyz".starts_with(text) || ["b", "c", "d"].contains(&text))
}

pub fn is_first_index(sketch: &Sketch, at: usize) -> bool {
    sketch.steps[at].literal().and_then(Literal::integer) == Some(0)
        && noun(sketch, at).ends_with("index")
}
