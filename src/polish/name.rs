//! Names a test by its call, what is special about its input, and its outcome.

use super::conditions::conditions;
use super::words::action;
use super::{Finding, words};
use crate::mutants::Mutant;
use crate::sketch::{Check, Expected, Literal, Op, Sketch, Subject};
use crate::syntax::Naming;

const MOST_WORDS_OF_A_MESSAGE: usize = 4;

/// A name in the class's habit for which `is_free` holds. `mutant` is the one that it was aimed at.
pub fn name(
    finding: &Finding,
    mutant: Option<&Mutant>,
    naming: &Naming,
    is_free: impl Fn(&str) -> bool,
) -> String {
    let sketch = &finding.sketch;
    let checks = &finding.proof.checks;
    let method = mutant.map_or("<none>", |it| &it.method);
    let observed = checks
        .iter()
        .find(|check| check.path.iter().any(|it| it.name() == method));
    let (action, outcome) = match observed {
        Some(check) => (words::of_identifier(method), returns(check, method)),
        None => (action(sketch.last_step()), outcome(sketch, checks)),
    };
    let (mut conditions, needed) = conditions(sketch);
    if observed.is_some() && !matches!(sketch.last_step().op, Op::New { .. }) {
        conditions.insert(
            needed.min(1),
            format!("after {}", words::action(sketch.last_step())),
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
