//! The part of a test's name that says what is special about its input.

use super::Purpose;
use super::gist::{gist, shape};
use super::words::{self, action};
use crate::sketch::{Literal, Op, Sketch, Step, is_query};

const VAGUE_NOUNS: [&str; 11] = [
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
const TROUBLES: [&str; 8] = [
    "bad",
    "broken",
    "empty",
    "exception",
    "failing",
    "faulty",
    "invalid",
    "throwing",
];
const KEYS: [&str; 3] = ["key", "name", "id"];

/// Phrases that set this input apart, the most telling first, and how many of them a name needs.
/// The parameters' types serve only where the outcome `is_bland`.
pub fn conditions(sketch: &Sketch, purpose: &Purpose, is_bland: bool) -> (Vec<String>, usize) {
    let matters = |at: &usize| !sketch.steps[*at].is_incidental;
    let leaves = || (0..sketch.last()).rev().filter(matters);
    let arguments = || {
        let all = sketch.last_step().arguments().iter().copied();
        all.filter(matters)
    };
    let phrases = |steps: &mut dyn Iterator<Item = usize>| -> Vec<String> {
        steps.filter_map(|at| input(sketch, at)).collect()
    };
    let is_special = |at: &usize| match &sketch.steps[*at].op {
        Op::Value { literal } => {
            words::adjective(literal).is_some() && !is_first_index(sketch, *at)
        }
        Op::Array { .. } => sketch.steps[*at].inputs.is_empty(),
        _ => false,
    };
    let is_any_word = |step: &Step| {
        step.text().is_some_and(|text| {
            let is_a_word =
                text.starts_with(char::is_alphabetic) && text.chars().all(char::is_alphanumeric);
            is_a_word
                && !purpose.method.is_empty()
                && !purpose.texts.iter().any(|it| text.contains(it.as_str()))
        })
    };
    let is_null = |at: &usize| sketch.steps[*at].literal() == Some(&Literal::Null);
    // The plain values that an added call takes are there only because it must take some.
    let is_edited = |at: &usize| {
        let step = &sketch.steps[*at];
        step.amplified
            && !step.is_call()
            && !is_first_index(sketch, *at)
            && !noun(sketch, *at).contains("default")
            && (is_special(at) || !(is_filler(step) || is_any_word(step)))
    };

    let mut all = phrases(&mut arguments().filter(is_null).take(1));
    if let Some(phrase) = compared_with(sketch)
        .or_else(|| boundary(sketch, purpose))
        .or_else(|| equal_inputs(sketch))
        .or_else(|| missing_key(sketch))
    {
        all.push(phrase);
    } else if all.is_empty() {
        all = phrases(
            &mut leaves()
                .filter(is_edited)
                .filter(|it| sketch.steps[*it].inputs.is_empty()),
        );
        all.extend(phrases(&mut arguments().filter(is_special)));
    }
    dedupe(&mut all);
    all.truncate(2);
    let prepared = preparation(sketch).map(|at| format!("after {}", action(&sketch.steps[at])));
    let is_overloaded = sketch
        .last_step()
        .member()
        .is_some_and(|it| it.is_overloaded);
    let overload = overload(sketch).filter(|it| is_overloaded && it != "with string");
    let is_telling = |at: &usize| {
        let step = &sketch.steps[*at];
        let is_a_switch = step.literal() == Some(&Literal::Boolean(true))
            && !VAGUE_NOUNS.contains(&noun(sketch, *at).as_str());
        (is_a_switch && !noun(sketch, *at).contains("default"))
            || (step.is_constant() && arguments().count() == 1)
    };
    let fallbacks = [
        leaves().find_map(|at| test_double(sketch, at)),
        phrases(&mut arguments().filter(is_telling)).pop(),
        arguments()
            .find_map(|at| shape(sketch.steps[at].text()?))
            .map(|it| format!("with {it}")),
        prepared.clone().filter(|_| !is_bland || overload.is_none()),
        purpose.is_boundary.then(|| "at boundary".to_owned()),
        overload.clone().filter(|_| is_bland),
        phrases(&mut leaves().filter(is_special)).into_iter().next(),
    ];
    if all.is_empty() {
        all.extend(fallbacks.into_iter().flatten().next());
    }
    let needed = all.len();
    all.extend(prepared);
    let is_new = |at: usize| {
        matches!(sketch.steps[at].op, Op::New { .. })
            && sketch.steps[at].inputs.is_empty()
            && sketch.uses()[at] == 1
    };
    let untouched = sketch.last_step().receiver().filter(|at| is_new(*at));
    all.extend(
        untouched
            .filter(|_| needed == 0)
            .map(|at| format!("on {}", action(&sketch.steps[at]))),
    );
    let types = overload.filter(|it| !all.contains(it));
    let has_a_with = all.iter().any(|it| it.starts_with("with "));
    all.extend(types.map(|it| {
        if has_a_with {
            it.replacen("with", "for", 1)
        } else {
            it
        }
    }));
    all.extend(phrases(&mut arguments().chain(leaves())));
    let spelt_out = |at: usize| words::of_text(sketch.steps[at].text()?);
    all.extend(
        leaves()
            .filter_map(spelt_out)
            .map(|it| format!("with {it}")),
    );
    dedupe(&mut all);
    (all, needed)
}

/// The latest call that was made for its effect or, before a getter, that set what it gets.
fn preparation(sketch: &Sketch) -> Option<usize> {
    let last = sketch.last_step();
    let chain = std::iter::successors(last.receiver(), |at| sketch.steps[*at].receiver());
    let mut links = chain.filter(|at| {
        sketch.steps[*at].receiver().is_some() && !sketch.steps[*at].arguments().is_empty()
    });
    let is_a_setter = |at: &usize| {
        sketch.steps[*at]
            .member()
            .is_some_and(|it| !is_query(&it.name))
    };
    let effect = sketch
        .effects()
        .into_iter()
        .rfind(|at| sketch.steps[*at].calls_the_project());
    effect.or_else(|| {
        links
            .find(is_a_setter)
            .filter(|_| last.arguments().is_empty())
    })
}

/// `with broken writer`, for an argument whose class says what is wrong with it.
fn test_double(sketch: &Sketch, at: usize) -> Option<String> {
    let step = &sketch.steps[at];
    let is_passed = sketch
        .user_of(at)
        .is_some_and(|it| sketch.steps[it].arguments().contains(&at));
    let name = words::of_identifier(step.ty.simple_name());
    let is_special = name.split(' ').any(|it| TROUBLES.contains(&it));
    (matches!(step.op, Op::New { .. }) && is_passed && is_special && !name.ends_with("exception"))
        .then(|| format!("with {name}"))
}

fn dedupe(phrases: &mut Vec<String>) {
    let mut seen = Vec::new();
    phrases.retain(|it| {
        !seen.contains(it) && {
            seen.push(it.clone());
            true
        }
    });
}

fn is_filler(step: &Step) -> bool {
    match step.literal() {
        Some(Literal::String(text)) => is_made_up_word(text),
        _ if step.replaced.is_some() => false,
        Some(Literal::Boolean(_)) => true,
        Some(literal) => literal.integer() == Some(1) || literal.decimal() == Some(1.0),
        None => step.is_constant(),
    }
}

fn is_made_up_word(text: &str) -> bool {
    !text.is_empty()
        && ("abcdefghijklmnopqrstuvwxyz".starts_with(text) || ["b", "c", "d"].contains(&text))
}

fn is_first_index(sketch: &Sketch, at: usize) -> bool {
    sketch.steps[at].literal().and_then(Literal::integer) == Some(0)
        && noun(sketch, at).ends_with("index")
}

/// `with amount equal to balance`, from the comparison whose boundary the test lies on.
fn boundary(sketch: &Sketch, purpose: &Purpose) -> Option<String> {
    let (left, right) = purpose.operands.as_ref()?;
    let is_number = |it: &str| it.starts_with(|it: char| it.is_ascii_digit());
    let (name, limit) = if is_number(left) {
        (right, left)
    } else {
        (left, right)
    };
    let names_an_input = (0..sketch.last())
        .any(|at| !noun(sketch, at).is_empty() && name.starts_with(&noun(sketch, at)));
    let is_called = sketch
        .last_step()
        .member()
        .is_some_and(|it| it.name == purpose.method);
    (limit != "0" && name != limit && (names_an_input || is_called || name.contains(' '))).then(
        || match is_number(limit) {
            true => format!("with {name} {limit}"),
            false => format!("with {name} equal to {limit}"),
        },
    )
}

/// `with itself` or `with other type`, for a call that compares two objects.
fn compared_with(sketch: &Sketch) -> Option<String> {
    let last = sketch.last_step();
    let (name, receiver) = (last.member()?.name.as_str(), last.receiver()?);
    let &[other] = last.arguments() else {
        return None;
    };
    let is_plain = (sketch.steps[other].literal()).is_some_and(|it| *it != Literal::Null);
    match name {
        "equals" | "compareTo" if other == receiver => Some("with itself".to_owned()),
        "equals" if is_plain => Some("with other type".to_owned()),
        _ => None,
    }
}

/// `with missing key`, where a call looks for a text that nothing put there.
fn missing_key(sketch: &Sketch) -> Option<String> {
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

/// `with index and boolean`: the last call's parameters, by type where another overload takes another.
pub fn overload(sketch: &Sketch) -> Option<String> {
    let parameters = sketch.last_step().member()?.parameters.as_ref()?;
    let spelt = parameters.iter().map(|parameter| {
        let name = parameter.telling_name().map(words::of_identifier);
        let is_alone = parameter.rivals.iter().all(|it| *it == parameter.ty);
        let array = if parameter.ty.is_array() {
            " array"
        } else {
            ""
        };
        name.filter(|it| is_alone && words::is_spoken(it) && !VAGUE_NOUNS.contains(&it.as_str()))
            .unwrap_or_else(|| words::of_identifier(parameter.ty.simple_name()) + array)
    });
    let spelt: Vec<String> = spelt.collect();
    let last_two = &spelt[spelt.len().saturating_sub(2)..];
    (!spelt.is_empty()).then(|| format!("with {}", last_two.join(" and ")))
}

/// `with amount equal to balance`, where an amplifier made one input meet another.
fn equal_inputs(sketch: &Sketch) -> Option<String> {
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

/// A phrase for one input: `with empty name`, `with amount 100`.
fn input(sketch: &Sketch, at: usize) -> Option<String> {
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
    let is_vague = VAGUE_NOUNS.contains(&noun.as_str());
    let is_element = matches!(taker.op, Op::Array { .. });
    let phrase = match &step.op {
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
            (_, _, Literal::String(text)) if is_made_up_word(text) || noun == "key" => return None,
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
            (_, Some(value), _) if is_vague && literal.integer().is_none() => value,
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
