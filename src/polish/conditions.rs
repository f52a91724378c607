//! The part of a test's name that says what is special about its input.

use super::words::{self, action};
use crate::sketch::{Literal, Op, Sketch, Step};

const VAGUE_NOUNS: [&str; 7] = [
    "value", "string", "str", "text", "source", "object", "elements",
];

/// Phrases that set this input apart, the most telling first, and how many of them a name needs.
pub fn conditions(sketch: &Sketch) -> (Vec<String>, usize) {
    let leaves = || (0..sketch.last()).rev();
    let arguments = sketch.last_step().arguments();
    let is_special = |at: &usize| match &sketch.steps[*at].op {
        Op::Value { literal } => {
            words::adjective(literal).is_some() || *literal == Literal::Boolean(true)
        }
        _ => false,
    };
    let phrases = |steps: &mut dyn Iterator<Item = usize>| {
        steps.filter_map(|at| input(sketch, at)).collect::<Vec<_>>()
    };

    let mut all = match equal_inputs(sketch) {
        Some(phrase) => vec![phrase],
        None => {
            let amplified = || leaves().filter(|at| sketch.steps[*at].amplified);
            let values = phrases(&mut amplified().filter(|at| sketch.steps[*at].inputs.is_empty()));
            if values.is_empty() {
                phrases(&mut amplified())
            } else {
                values
            }
        }
    };
    let is_null = |at: &usize| {
        sketch.steps[*at].literal() == Some(&Literal::Null) && !sketch.steps[*at].amplified
    };
    all.splice(
        ..0,
        phrases(&mut arguments.iter().copied().filter(is_null).take(1)),
    );
    if all.is_empty() {
        all.extend(
            phrases(&mut leaves().filter(is_special))
                .into_iter()
                .take(1),
        );
    }
    let prepared = sketch
        .effects()
        .into_iter()
        .rev()
        .find(|at| sketch.steps[*at].is_call() && !sketch.steps[*at].is_mocking());
    let needed = all.len().max(usize::from(prepared.is_some()));
    all.extend(prepared.map(|at| format!("after {}", action(&sketch.steps[at]))));
    let overloaded = sketch
        .last_step()
        .member()
        .filter(|it| it.is_overloaded && needed > 0);
    let parameters = overloaded
        .and_then(|it| it.parameters.as_ref())
        .into_iter()
        .flatten();
    let types = parameters
        .filter(|it| !it.ty.is("java.lang.String"))
        .take(1);
    all.extend(types.map(|it| format!("for {}", words::of_identifier(it.ty.simple_name()))));
    all.extend(phrases(&mut arguments.iter().copied().chain(leaves())));
    let mut distinct = Vec::new();
    for phrase in all {
        if !distinct.contains(&phrase) {
            distinct.push(phrase);
        }
    }
    (distinct, needed)
}

/// `with amount equal to balance`, where an amplifier made one input meet another.
fn equal_inputs(sketch: &Sketch) -> Option<String> {
    let is_whole_input = |at: usize| {
        let taker = sketch
            .user_of(at)
            .and_then(|user| sketch.steps[user].member());
        taker.is_some_and(|it| !it.owner.is_from_jdk())
    };
    let number = |at: usize| {
        sketch.steps[at]
            .literal()?
            .integer()
            .filter(|it| it.abs_diff(0) > 1 && is_whole_input(at))
    };
    // Two inputs that both left the user's values may have met at one of the code's constants by chance.
    let is_users = |at: usize| {
        let step = &sketch.steps[at];
        !step.amplified
            || step
                .replaced
                .as_ref()
                .is_some_and(|it| it.literal() == step.literal())
    };
    let pairs = (0..sketch.last())
        .rev()
        .flat_map(|later| (0..later).map(move |earlier| (later, earlier)));
    let (later, earlier) = pairs
        .filter(|(a, b)| is_users(*a) != is_users(*b))
        .find(|(a, b)| {
            number(*a).is_some() && number(*a) == number(*b) && noun(sketch, *a) != noun(sketch, *b)
        })?;
    Some(format!(
        "with {} equal to {}",
        noun(sketch, later),
        noun(sketch, earlier)
    ))
}

/// A phrase for one input: `with empty name`, `with amount 100`.
fn input(sketch: &Sketch, at: usize) -> Option<String> {
    let step = &sketch.steps[at];
    let taker = sketch
        .user_of(at)
        .and_then(|user| sketch.steps[user].member());
    if taker.is_some_and(|it| it.owner.text().starts_with("java.time."))
        && step.literal()?.integer().is_some()
    {
        // One field of a date says nothing of the date.
        return None;
    }
    let noun = noun(sketch, at);
    let phrase = match &step.op {
        Op::Read { member, .. } if step.is_constant() => words::of_identifier(&member.name),
        Op::Array { .. } if step.inputs.is_empty() => format!("no {noun}"),
        Op::Array { .. } if step.amplified && step.inputs.len() == 1 => {
            format!("single {}", noun.trim_end_matches('s'))
        }
        Op::Array { .. } if step.amplified => format!("{} {noun}", step.inputs.len()),
        Op::Value {
            literal: Literal::Boolean(false),
        } => return Some(format!("without {noun}")).filter(|_| noun != "value"),
        Op::Value {
            literal: Literal::Boolean(true),
        } => Some(noun).filter(|it| it != "value")?,
        Op::Value { literal } => match (words::adjective(literal), words::of_literal(literal)) {
            (Some(adjective), _) => format!("{adjective} {noun}"),
            (None, Some(value)) if matches!(literal, Literal::Class(_)) => value,
            (None, Some(value))
                if VAGUE_NOUNS.contains(&noun.as_str()) && literal.integer().is_none() =>
            {
                value
            }
            (None, Some(value)) => format!("{noun} {value}"),
            (None, None) => gist(step)?,
        },
        _ => return None,
    };
    Some(format!("with {phrase}"))
}

/// What an input is to the call that takes it.
fn noun(sketch: &Sketch, at: usize) -> String {
    let step = &sketch.steps[at];
    let Some(user) = sketch.user_of(at) else {
        return String::new();
    };
    let taker = &sketch.steps[user];
    // An array, a cast or a conversion such as `new BigDecimal("1")` only carries the input further.
    let carries = user != sketch.last()
        && !taker.ty.is_void()
        && (!taker.is_call() || taker.ty.is_from_jdk());
    let in_project = taker.member().is_some_and(|it| !it.owner.is_from_jdk());
    match taker.parameter_for(at).and_then(|it| it.telling_name()) {
        _ if carries => noun(sketch, user),
        Some(name) if in_project => words::of_identifier(name),
        _ if step.ty.is_array() => "elements".to_owned(),
        _ if step.ty.primitive().is_some() => "value".to_owned(),
        _ => words::of_identifier(step.ty.simple_name()),
    }
}

/// What stands out in a text that is too long or too odd to spell: the words that an amplifier
/// brought in, else the character that it did, else its longest word, else a symbol in it.
fn gist(step: &Step) -> Option<String> {
    let Literal::String(text) = step.literal()? else {
        return None;
    };
    let own = match step.replaced.as_ref().and_then(|it| it.literal()) {
        Some(Literal::String(own)) => own.as_str(),
        _ => text,
    };
    let mut words: Vec<&str> = text
        .split(|it: char| !it.is_ascii_alphanumeric())
        .filter(|it| (2..=12).contains(&it.len()))
        .collect();
    words.sort_by_key(|word| (own.contains(word), usize::MAX - word.len(), *word));
    words.dedup();
    let is_new = words.first().is_some_and(|word| !own.contains(word));
    let spelt = words.first().map(|word| words::of_identifier(word));
    let symbols = || {
        let mut symbols: Vec<String> = text
            .chars()
            .filter(|it| !it.is_alphanumeric())
            .map(words::of_character)
            .collect();
        symbols.dedup();
        Some(symbols.get(symbols.len() / 2)?.clone())
    };
    spelt
        .clone()
        .filter(|_| is_new)
        .or_else(|| difference(step))
        .or(spelt)
        .or_else(symbols)
}

/// The character that sets an amplified string apart from the user's.
fn difference(step: &Step) -> Option<String> {
    let (Literal::String(new), Literal::String(old)) =
        (step.literal()?, step.replaced.as_ref()?.literal()?)
    else {
        return None;
    };
    let odd = |letter: &char| !letter.is_ascii_alphanumeric();
    let added = new
        .chars()
        .filter(odd)
        .find(|it| new.matches(*it).count() > old.matches(*it).count());
    let trailing = new
        .chars()
        .last()
        .filter(|it| odd(it) && !old.ends_with(*it));
    match (added, trailing) {
        (Some(letter), _) if new.ends_with(letter) && !new.starts_with(letter) => {
            Some(format!("trailing {}", words::of_character(letter)))
        }
        (Some(letter), _) if new.starts_with(letter) => {
            Some(format!("leading {}", words::of_character(letter)))
        }
        (Some(letter), _) => Some(words::of_character(letter)),
        (None, letter) => Some(format!("trailing {}", words::of_character(letter?))),
    }
}
