//! Names a test by its call, what is special about its input, and its outcome.

use super::conditions::{conditions, overload};
use super::inputs::is_made_up_word;
use super::outcome::{outcome, returned_value};
use super::{Finding, Purpose, words};
use crate::sketch::{Literal, Sketch, Step};
use crate::syntax::Naming;

/// A longer name loses its outcome, which the assertion shows anyway.
const LONGEST_NAME: usize = 72;

/// A name in the class's habit for which `is_free` holds.
pub fn name(
    finding: &Finding,
    purpose: &Purpose,
    naming: &Naming,
    is_free: impl Fn(&str) -> bool,
) -> String {
    let sketch = &finding.sketch;
    let (action, outcome) = (action(sketch), outcome(finding, purpose));
    let (conditions, needed) = conditions(sketch, purpose, &outcome);
    let is_plain = |it: &String| it.starts_with("after ") && outcome == "returns stored value";
    let needed = needed - usize::from(needed == 1 && is_plain(&conditions[0]));
    let is_on_a_new_object = conditions
        .first()
        .is_some_and(|it| it.starts_with("on new"));
    let is_vague = outcome.is_empty() || outcome.starts_with("throws");
    let needs_one = !sketch.last_step().arguments().is_empty()
        && match is_on_a_new_object {
            true => {
                outcome.starts_with("throws")
                    || ["returns default", "returns null"].contains(&outcome.as_str())
            }
            false => is_vague,
        };
    let needs_one = needs_one && !(is_on_a_new_object && stranger(sketch).is_some());
    // `with int` says less than the number that comes back, unless it picks an overload.
    let is_overloaded = sketch
        .last_step()
        .member()
        .is_some_and(|it| it.is_overloaded);
    let has_only_types = !is_overloaded && conditions.first() == overload(sketch).as_ref();
    let needs_one = needs_one && !(has_only_types && returned_value(finding).is_some());
    let least = needed.max(usize::from(needs_one)).min(conditions.len());
    let outcome = match least {
        0 if outcome.is_empty() => returned_value(finding).unwrap_or_default(),
        _ => outcome,
    };
    let outcome = match least == 0 && asks_for_a_default(sketch, &outcome) {
        true => format!("{outcome} by default"),
        false => outcome,
    };
    let spelt = |conditions: &[String]| {
        let (condition, count) = (joined(conditions), conditions.len());
        let whole = spell(&action, &condition, &outcome, naming);
        match whole.len() > LONGEST_NAME && count > 0 {
            true if outcome.starts_with("throws") => spell(&action, &condition, "throws", naming),
            true => spell(&action, &condition, "", naming),
            false => whole,
        }
    };
    let (always, others) = conditions.split_at(least);
    let longer = others
        .iter()
        .map(|it| spelt(&[always, std::slice::from_ref(it)].concat()));
    first_free([spelt(always)].into_iter().chain(longer).collect(), is_free)
}

/// Whether a getter is asked of an object that was only made, and told nothing of that property.
fn asks_for_a_default(sketch: &Sketch, outcome: &str) -> bool {
    let last = sketch.last_step();
    let Some((receiver, member)) = last.receiver().zip(last.member()) else {
        return false;
    };
    let is_word = |it: &Step| {
        it.literal()
            .is_none_or(|_| it.is_incidental || it.text().is_some_and(is_made_up_word))
    };
    sketch.is_from_nothing()
        && member.name.starts_with("get")
        && last.arguments().is_empty()
        && outcome.starts_with("returns ")
        && !outcome.ends_with("stored value")
        && sketch.effects().is_empty()
        && sketch.steps[receiver].is_call()
        && sketch.steps[receiver].receiver().is_none()
        && sketch.steps[receiver]
            .arguments()
            .iter()
            .all(|it| is_word(&sketch.steps[*it]))
        && sketch.steps.len() == sketch.steps[receiver].arguments().len() + 2
}

/// What the last call does, and to what, where the test class's name would lead a reader astray.
fn action(sketch: &Sketch) -> String {
    let action = words::action(sketch.last_step());
    match stranger(sketch) {
        Some(class) => format!("{} {action}", words::of_identifier(class)),
        None => action,
    }
}

/// The class of a receiver that an amplifier made or chose, unless the test class is named after it.
fn stranger(sketch: &Sketch) -> Option<&str> {
    let receiver = &sketch.steps[sketch.last_step().receiver()?];
    let class = receiver.ty.simple_name();
    let is_own_constant =
        receiver.is_constant() && receiver.member().is_some_and(|it| it.owner == receiver.ty);
    let is_made = (receiver.amplified && receiver.is_call() && receiver.receiver().is_none())
        || (is_own_constant && sketch.last_step().amplified);
    let is_foreign = !receiver.ty.is_from_jdk() && !sketch.host.runs_in.contains(class);
    (is_made && is_foreign && class.starts_with(|it: char| it.is_ascii_alphabetic()))
        .then_some(class)
}

/// For one test that holds the like assertions of several findings, on boundaries or on nulls.
pub fn name_for_siblings(
    finding: &Finding,
    purpose: &Purpose,
    naming: &Naming,
    is_free: impl Fn(&str) -> bool,
) -> String {
    let (action, method) = (
        words::action(finding.sketch.last_step()),
        words::of_identifier(&purpose.method),
    );
    let (condition, outcome) = match finding.thrown() {
        Some(_) => (String::new(), "rejects null arguments"),
        None if action == method => ("at boundaries".to_owned(), ""),
        None => (format!("at boundaries of {method}"), ""),
    };
    let overload = overload(&finding.sketch).map(|it| format!("{it} {condition}"));
    let conditions = [condition].into_iter().chain(overload);
    first_free(
        conditions
            .map(|it| spell(&action, &it, outcome, naming))
            .collect(),
        is_free,
    )
}

/// For a copy of the test `parent` in which `value` is new.
pub fn name_for_a_copy(
    parent: &str,
    value: Option<&Literal>,
    naming: &Naming,
    is_free: impl Fn(&str) -> bool,
) -> String {
    let spelt =
        value.and_then(|it| words::of_literal(it).or(words::adjective(it).map(str::to_owned)));
    let bare = Naming::default();
    let condition = spell("with", spelt.as_deref().unwrap_or("other input"), "", &bare);
    let name = match naming.snake || naming.prefix.ends_with('_') {
        true => format!("{parent}_{condition}"),
        false => format!("{parent}W{}", &condition[1..]),
    };
    first_free(vec![name], is_free)
}

/// Failing all of them, the first with a number.
pub fn first_free(names: Vec<String>, is_free: impl Fn(&str) -> bool) -> String {
    let joint = if names[0].ends_with(|it: char| it.is_ascii_digit()) {
        "Case"
    } else {
        ""
    };
    let numbered = (2..).map(|number| format!("{}{joint}{number}", names[0]));
    names
        .iter()
        .cloned()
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

/// As far as can be told without a dictionary: `to string` and `cart to string` do not.
fn starts_with_a_verb(action: &str) -> bool {
    let first = action.split(' ').next().unwrap_or_default();
    let is_other = ["has", "is", "new", "next", "value", "without"].contains(&first);
    !is_other && !words::is_a_preposition(first) && !action.ends_with("to string")
}

/// An outcome as it reads after `should`.
fn demand(outcome: &str) -> String {
    match outcome.split_once(' ').unwrap_or((outcome, "")) {
        ("has", rest) => format!("have {rest}"),
        ("is", rest) if rest.starts_with("not ") => rest.replacen("not", "not be", 1),
        ("is", rest) => format!("be {rest}"),
        ("round", "trips") => "round trip".to_owned(),
        (verb, rest) => format!("{} {rest}", verb.trim_end_matches('s')),
    }
}

/// Each part is lower-case words, joined by spaces.
pub fn spell(action: &str, condition: &str, outcome: &str, naming: &Naming) -> String {
    let camel = |words: &str| -> String {
        let capitalised = |word: &str| match word.to_ascii_uppercase() {
            capitals if naming.acronyms.contains(&capitals) => capitals,
            capitals => capitals[..1].to_owned() + &word[1..],
        };
        words.split_whitespace().map(capitalised).collect()
    };
    let lower_camel = |words: &&str| {
        let (first, rest) = words.split_once(' ').unwrap_or((words, ""));
        first.to_owned() + &camel(rest)
    };
    let prefix = naming.prefix.trim_end_matches('_');
    let parts = match prefix {
        "should" if !outcome.is_empty() => {
            [prefix, &demand(outcome), &format!("on {action}"), condition].map(str::to_owned)
        }
        "should" if !starts_with_a_verb(action) => {
            [prefix, "support", action, condition].map(str::to_owned)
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

#[cfg(test)]
mod tests {
    use super::*;

    fn spelt(prefix: &str, snake: bool) -> String {
        let naming = Naming {
            prefix: prefix.to_owned(),
            snake,
            ..Naming::default()
        };
        spell(
            "add item",
            &joined(&["with zero count".into(), "with null id".into()]),
            "throws error",
            &naming,
        )
    }

    #[test]
    fn should_is_followed_by_a_verb() {
        let naming = Naming {
            prefix: "should".to_owned(),
            ..Naming::default()
        };
        let name = |action, outcome| spell(action, "", outcome, &naming);
        assert_eq!(name("value of", ""), "shouldSupportValueOf");
        assert_eq!(name("close", ""), "shouldClose");
        assert_eq!(name("close", "is not open"), "shouldNotBeOpenOnClose");
    }

    #[test]
    fn an_acronym_is_in_capitals_where_the_class_writes_it_so() {
        let naming = Naming {
            acronyms: ["XML".to_owned()].into(),
            ..Naming::default()
        };
        let name = spell("xml of", "with xml url", "", &naming);
        assert_eq!(name, "xmlOfWithXMLUrl");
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
