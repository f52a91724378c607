//! Names a test by its call, what is special about its input, and its outcome.

use super::{Finding, words};
use crate::mutants::Mutant;
use crate::sketch::{Check, Expected, Literal, Op, Sketch, Step, Subject};
use crate::syntax::Naming;

const VAGUE_NOUNS: [&str; 7] = [
    "value", "string", "str", "text", "source", "object", "elements",
];
const MOST_WORDS_OF_A_MESSAGE: usize = 4;

/// A name in the class's habit for which `is_free` holds. `mutant` is the one that it was aimed at.
pub fn name(
    finding: &Finding,
    mutant: &Mutant,
    naming: &Naming,
    is_free: impl Fn(&str) -> bool,
) -> String {
    let sketch = &finding.sketch;
    let checks = &finding.proof.checks;
    let observed = checks
        .iter()
        .find(|check| check.path.iter().any(|it| it.name() == mutant.method));
    let (action, outcome) = match observed {
        Some(check) => (
            words::of_identifier(&mutant.method),
            returns(check, &mutant.method),
        ),
        None => (action(sketch.last_step()), outcome(sketch, checks)),
    };
    let (mut conditions, needed) = conditions(sketch);
    if observed.is_some() && !matches!(sketch.last_step().op, Op::New { .. }) {
        conditions.insert(
            needed.min(1),
            format!("after {}", self::action(sketch.last_step())),
        );
    }
    let least = needed
        .min(2)
        .max(usize::from(
            outcome.is_empty() || outcome.starts_with("throws"),
        ))
        .min(conditions.len());
    let spelt = |count: usize| spell(&action, &joined(&conditions[..count]), &outcome, naming);
    let plain = (least..=conditions.len().min(least + 2)).map(spelt);
    let numbered = (2..).map(|number| format!("{}{number}", spelt(least)));
    plain
        .chain(numbered)
        .find(|name| is_free(name))
        .unwrap_or_default()
}

/// `with a` and `with b` give `with a and b`.
fn joined(conditions: &[String]) -> String {
    let mut words = String::new();
    for condition in conditions {
        match condition
            .strip_prefix("with ")
            .filter(|_| words.contains("with "))
        {
            Some(rest) => words += &format!(" and {rest}"),
            None => words += &format!(" {condition}"),
        }
    }
    words
}

fn spell(action: &str, condition: &str, outcome: &str, naming: &Naming) -> String {
    let camel = |words: &str| -> String {
        let capitalised = |word: &str| word[..1].to_ascii_uppercase() + &word[1..];
        words.split_whitespace().map(capitalised).collect()
    };
    let lower_camel = |words: &&str| {
        let name = camel(words);
        name[..1].to_ascii_lowercase() + &name[1..]
    };
    let prefix = naming.prefix.trim_end_matches('_');
    let demand;
    let parts = match (prefix, outcome.split_once(' ')) {
        ("should", Some((verb, rest))) => {
            demand = format!(
                "{} {rest}",
                if verb == "has" {
                    "have"
                } else {
                    verb.trim_end_matches('s')
                }
            );
            [prefix, &demand, &format!("on {action}"), condition].map(str::to_owned)
        }
        _ => [prefix, action, condition, outcome].map(str::to_owned),
    };
    let parts: Vec<&str> = parts
        .iter()
        .map(|it| it.trim())
        .filter(|it| !it.is_empty())
        .collect();
    match naming.snake || naming.prefix.ends_with('_') {
        true => parts.iter().map(lower_camel).collect::<Vec<_>>().join("_"),
        false => lower_camel(&parts.join(" ").as_str()),
    }
}

fn action(step: &Step) -> String {
    let words = match &step.op {
        Op::New { .. } => format!("new {}", words::of_identifier(step.ty.simple_name())),
        _ => words::of_identifier(step.member().map_or("", |member| &member.name)),
    };
    if words.starts_with(|it: char| it.is_ascii_alphabetic()) {
        words
    } else {
        format!("call {words}")
    }
}

fn returns(check: &Check, observer: &str) -> String {
    let value = words::of_expected(&check.expected).filter(|_| check.last_name() == observer);
    match (value, &check.expected) {
        (Some(value), _) => format!("returns {value}"),
        (_, Expected::Same(_)) if check.last_name() == observer => {
            "returns same instance".to_owned()
        }
        _ if check.last_name() == observer || check.last_name() == "toString" => String::new(),
        (None, _) => format!("has {}", property(check)),
    }
}

/// What a check says of a property: `size zero`, `no parent`.
fn property(check: &Check) -> String {
    let is_generic = |name: &&str| {
        ["get", "size", "length", "contains", "build", ""].contains(name)
            || words::of_identifier(name).starts_with("to ")
    };
    let name = check
        .path
        .iter()
        .rev()
        .map(|it| it.name())
        .find(|it| !is_generic(it));
    let noun = name.map(words::of_property).unwrap_or_default();
    let value = words::of_expected(&check.expected).unwrap_or_default();
    match (check.last_name(), &check.expected) {
        ("size" | "length", _) if value == "zero" && name.is_some() => format!("no {noun}"),
        (count @ ("size" | "length"), _) => format!("{noun} {count} {value}"),
        ("contains" | "get" | "", _) if name.is_none() => "expected elements".to_owned(),
        ("toString", _) if name.is_none() => "expected text".to_owned(),
        (_, Expected::Same(_)) => format!("same {noun}"),
        _ if name.is_none() => "expected value".to_owned(),
        ("contains", _) => noun,
        (_, Expected::Literal(Literal::Null)) => format!("no {noun}"),
        _ => format!("{noun} {value}"),
    }
}

fn outcome(sketch: &Sketch, checks: &[Check]) -> String {
    let last = Subject::Step(sketch.last());
    let thrown = checks.iter().find_map(|check| match &check.expected {
        Expected::Thrown(class) => Some(words::of_identifier(class.simple_name())),
        _ => None,
    });
    let telling = checks
        .iter()
        .find(|check| !(matches!(check.expected, Expected::Same(_)) && check.path.is_empty()));
    match (thrown, telling) {
        (Some(_), _) if checks.iter().any(|it| it.last_name() == "getMessage") => {
            complaint(sketch, checks)
        }
        (Some(class), _) => format!("throws {class}"),
        (_, Some(check)) if check.subject != last => format!("leaves {}", property(check)),
        (_, Some(check)) if check.path.is_empty() => returns(check, ""),
        (_, Some(check)) => returns(check, "toString"),

        _ => "returns same instance".to_owned(),
    }
}

/// The opening words of an exception's message, unless a null argument already tells the story.
fn complaint(sketch: &Sketch, checks: &[Check]) -> String {
    let passes_null = sketch
        .steps
        .iter()
        .any(|step| step.literal() == Some(&Literal::Null));
    let message = checks
        .iter()
        .flat_map(|check| check.expected.texts())
        .next()
        .unwrap_or_default();
    let words = message
        .split(' ')
        .take_while(|word| word.chars().all(|it| it.is_ascii_alphabetic()));
    let mut words: Vec<&str> = words.take(MOST_WORDS_OF_A_MESSAGE).collect();
    while words
        .pop_if(|word| {
            word.len() < 3 || ["the", "for", "not", "but", "got", "was", "must"].contains(word)
        })
        .is_some()
    {}
    match passes_null || words.len() < 2 {
        true => "throws with message".to_owned(),
        false => format!("reports {}", words::of_identifier(&words.join(" "))),
    }
}

/// Phrases that set this input apart, the most telling first, and how many of them a name needs.
fn conditions(sketch: &Sketch) -> (Vec<String>, usize) {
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
        .find(|at| sketch.steps[*at].is_call());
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
    let number = |at: usize| {
        sketch.steps[at]
            .literal()?
            .integer()
            .filter(|it| it.abs_diff(0) > 1)
    };
    let pairs = (0..sketch.last())
        .rev()
        .flat_map(|later| (0..later).map(move |earlier| (later, earlier)));
    let (later, earlier) = pairs
        .filter(|(a, b)| sketch.steps[*a].amplified || sketch.steps[*b].amplified)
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

#[cfg(test)]
mod tests {
    use super::*;

    fn spelt(prefix: &str, snake: bool) -> String {
        let naming = Naming {
            prefix: prefix.to_owned(),
            snake,
        };
        spell(
            "add item",
            &joined(&["with zero count".into(), "with null id".into()]),
            "throws error",
            &naming,
        )
    }

    #[test]
    fn a_name_follows_the_habit_of_its_class() {
        assert_eq!(spelt("", false), "addItemWithZeroCountAndNullIdThrowsError");
        assert_eq!(
            spelt("test", false),
            "testAddItemWithZeroCountAndNullIdThrowsError"
        );
        assert_eq!(
            spelt("test_", true),
            "test_addItem_withZeroCountAndNullId_throwsError"
        );
        assert_eq!(
            spelt("should", false),
            "shouldThrowErrorOnAddItemWithZeroCountAndNullId"
        );
    }
}
