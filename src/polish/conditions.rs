//! The part of a test's name that says what is special about its input.

use super::Purpose;
use super::gist::shape;
use super::inputs::{VAGUE_NOUNS, input, is_first_index, is_made_up_word, noun};
use super::situations::{
    boundary, boundary_character, compared_with, equal_inputs, missing_key, unusable_value,
};
use super::texts::words_of;
use super::words::{self, action};
use crate::sketch::{Literal, Op, Sketch, Step, is_query};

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

/// Phrases that set this input apart, the most telling first, and how many of them a name needs.
/// The parameters' types serve only where the outcome says little.
pub fn conditions(sketch: &Sketch, purpose: &Purpose, outcome: &str) -> (Vec<String>, usize) {
    let is_bland = outcome.is_empty() || outcome == "returns same instance";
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
            && !words::means_default(&noun(sketch, *at))
            && (is_special(at) || !(is_filler(step) || is_any_word(step)))
    };

    let mut all = phrases(&mut arguments().filter(is_null).take(1));
    let character = boundary_character(sketch, purpose);
    let called = sketch.last_step().member().map_or("", |it| &it.name);
    let case = purpose.case(called).map(|it| format!("with {it}"));
    if let Some(phrase) = compared_with(sketch, outcome)
        .or_else(|| boundary(sketch, purpose))
        .or_else(|| equal_inputs(sketch))
        .or_else(|| missing_key(sketch))
        .or_else(|| unusable_value(sketch, outcome).filter(|_| all.is_empty()))
        .or_else(|| purpose.subject(called).and(character.clone()))
    {
        all.push(phrase);
    } else if all.is_empty() && case.is_some() && !arguments().any(|it| is_special(&it)) {
        all.extend(case.clone());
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
        (is_a_switch && !words::means_default(&noun(sketch, *at)))
            || (step.is_constant() && arguments().count() == 1)
    };
    let fallbacks = [
        character.clone(),
        stubbed(sketch),
        leaves().find_map(|at| test_double(sketch, at)),
        phrases(&mut arguments().filter(is_telling)).pop(),
        arguments()
            .find_map(|at| shape(sketch.steps[at].text()?))
            .map(|it| format!("with {it}")),
        prepared.clone().filter(|_| !is_bland || overload.is_none()),
        arguments()
            .find_map(|at| untouched_argument(sketch, at))
            .filter(|_| outcome.starts_with("throws")),
        overload.clone().filter(|_| is_bland),
        phrases(&mut leaves().filter(is_special)).into_iter().next(),
    ];
    if all.is_empty() {
        all.extend(fallbacks.into_iter().flatten().next());
    }
    let needed = all.len();
    all.extend(
        character
            .into_iter()
            .chain(case)
            .chain(stubbed(sketch))
            .chain(prepared),
    );
    let untouched = (sketch.last_step().receiver()).filter(|at| is_untouched(sketch, *at));
    all.extend(
        untouched
            .filter(|_| needed == 0 && !(is_bland && arguments().count() > 0))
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
    let is_one = |at: usize| sketch.steps[at].literal().and_then(Literal::integer) == Some(1);
    let tells = |at: &usize| !is_first_index(sketch, *at) && !is_one(*at);
    all.extend(phrases(&mut arguments().chain(leaves()).filter(tells)));
    let spelt_out = |at: usize| words::of_text(sketch.steps[at].text()?);
    all.extend(
        leaves()
            .filter_map(spelt_out)
            .map(|it| format!("with {it}")),
    );
    all.extend(self::overload(sketch));
    all.extend(arguments().find_map(|at| untouched_argument(sketch, at)));
    all.extend(phrases(&mut arguments().chain(leaves())));
    all.extend(leaves().flat_map(|at| ingredients(&sketch.steps[at])));
    dedupe(&mut all);
    (all, needed)
}

/// Whatever can be said of a step, since any of it tells two tests apart better than a number does.
fn ingredients(step: &Step) -> Vec<String> {
    let of_word = |word: &str| match word.starts_with(|it: char| it.is_ascii_digit()) {
        true => Some("number".to_owned()),
        false => words::of_text(word).filter(|_| !is_made_up_word(word)),
    };
    let nouns = match (step.text(), &step.op) {
        (Some(text), _) => {
            let symbols = text
                .chars()
                .filter(|it| !it.is_alphanumeric() && !"<>{}[]".contains(*it));
            (words_of(text).filter_map(of_word))
                .chain(symbols.map(words::of_character))
                .collect()
        }
        (_, Op::Call { .. }) if step.calls_the_project() => {
            return vec![format!("after {}", action(step))];
        }
        (_, Op::New { .. } | Op::Value { .. }) => vec![words::of_identifier(step.ty.simple_name())],
        _ => Vec::new(),
    };
    let said = nouns.iter().filter(|it| !it.is_empty());
    said.map(|it| format!("with {it}")).collect()
}

/// `when charge throws` or `with existing customer`, for the last stub that a search from nothing has made.
fn stubbed(sketch: &Sketch) -> Option<String> {
    let is_an_answer = |it: &&Step| {
        it.is_mocking()
            && it
                .member()
                .is_some_and(|it| matches!(&*it.name, "thenReturn" | "thenThrow"))
    };
    let then = sketch
        .steps
        .iter()
        .rfind(is_an_answer)
        .filter(|_| sketch.is_from_nothing())?;
    let call = &sketch.steps[*sketch.steps[then.receiver()?].inputs.first()?];
    let answer = &sketch.steps[*then.arguments().first()?];
    let value = match answer.literal() {
        Some(Literal::Class(_)) => return Some(format!("when {} throws", action(call))),
        Some(Literal::String(_)) => None,
        Some(literal) => words::of_literal(literal),
        None => answer
            .member()
            .filter(|_| answer.is_constant())
            .map(|it| words::of_identifier(&it.name)),
    };
    let found = call.ty.arguments().pop().unwrap_or_else(|| call.ty.clone());
    match value {
        Some(value) => Some(format!("when {} returns {value}", action(call))),
        None => (!found.is_from_jdk()).then(|| {
            format!(
                "with existing {}",
                words::of_identifier(found.simple_name())
            )
        }),
    }
}

fn is_untouched(sketch: &Sketch, at: usize) -> bool {
    let step = &sketch.steps[at];
    matches!(step.op, Op::New { .. }) && step.inputs.is_empty() && sketch.uses()[at] == 1
}

/// `with empty cart`, for a call's only argument.
fn untouched_argument(sketch: &Sketch, at: usize) -> Option<String> {
    let name = words::of_identifier(sketch.steps[at].ty.simple_name());
    (is_untouched(sketch, at) && sketch.last_step().arguments() == [at])
        .then(|| format!("with empty {name}"))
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

/// `with index and boolean`: the last call's parameters, by type where another overload takes another.
pub fn overload(sketch: &Sketch) -> Option<String> {
    let parameters = sketch.last_step().member()?.parameters.as_ref()?;
    let given = sketch
        .last_step()
        .arguments()
        .iter()
        .map(|at| &sketch.steps[*at]);
    let spelt = parameters.iter().zip(given).map(|(parameter, given)| {
        let is_telling = given.ty.is_array()
            || (sketch.is_from_nothing() && given.literal() != Some(&Literal::Null));
        let ty = match parameter.ty.is("java.lang.Object") && is_telling {
            true => &given.ty,
            false => &parameter.ty,
        };
        let name = parameter.telling_name().map(words::of_identifier);
        let is_alone = parameter.rivals.iter().all(|it| *it == parameter.ty);
        let array = if ty.is_array() { " array" } else { "" };
        name.filter(|it| {
            is_alone
                && ty == &parameter.ty
                && words::is_spoken(it)
                && !VAGUE_NOUNS.contains(&it.as_str())
        })
        .unwrap_or_else(|| words::of_identifier(ty.simple_name()) + array)
    });
    let spelt: Vec<String> = spelt.collect();
    let last_two = &spelt[spelt.len().saturating_sub(2)..];
    (!spelt.is_empty()).then(|| format!("with {}", last_two.join(" and ")))
}
