//! Which steps get a local variable, and what it is called. The others are written in place.

use std::collections::{BTreeMap, BTreeSet};

use crate::sketch::{Check, Expected, Literal, Op, Sketch, Step};

/// A longer string reads better on a line of its own.
const LONGEST_INLINE_TEXT: usize = 48;

/// An argument or receiver of about three calls reads better in a variable.
const HEAVIEST_INLINE_VALUE: usize = 12;
/// An argument of one call needs no variable, whatever the user's test did.
const HEAVIEST_NEEDLESS_LOCAL: usize = 6;
const NEUTRAL_NAMES: [&str; 8] = [
    "test",
    "underTest",
    "sut",
    "subject",
    "instance",
    "args",
    "sb",
    "cmd",
];

const KEYWORDS: &str = "abstract assert boolean break byte case catch char class const continue default do \
    double else enum extends false final finally float for goto if implements import instanceof int interface \
    long native new null package private protected public record return short static strictfp super switch \
    synchronized this throw throws transient true try var void volatile while yield";

pub struct Variables {
    /// By step. The last step's is decided with the checks.
    pub names: Vec<Option<String>>,
    /// By step, whether it begins a statement: it has a variable, or is there for its effect.
    pub is_statement: Vec<bool>,
    taken: BTreeSet<String>,
}

impl Variables {
    pub fn of(sketch: &Sketch, checks: &[Check]) -> Self {
        let uses = sketch.uses();
        let mut needed = needed(sketch, checks, &uses);
        keep_the_order(sketch, &uses, &mut needed);

        let mut taken: BTreeSet<String> = KEYWORDS.split_whitespace().map(str::to_owned).collect();
        let fields = sketch
            .steps
            .iter()
            .filter(|it| !it.is_call())
            .filter_map(Step::member);
        taken.extend(fields.map(|member| member.name.clone()));
        taken.extend(
            sketch
                .host
                .declaring
                .fixtures
                .iter()
                .map(|it| it.member.name.clone()),
        );
        let mut variables = Self {
            names: vec![None; sketch.steps.len()],
            is_statement: (0..sketch.steps.len())
                .map(|at| needed[at] || uses[at] == 0)
                .collect(),
            taken,
        };
        for at in (0..sketch.last()).filter(|at| needed[*at]) {
            variables.names[at] = Some(variables.fresh(&wishes(sketch, at)));
        }
        variables
    }

    /// The first of these names that is free, or else the first with a number.
    pub fn fresh(&mut self, wishes: &[String]) -> String {
        let others = wishes
            .iter()
            .map(|wish| format!("other{}", capitalised(wish)));
        let numbered = (2..).map(|number| format!("{}{number}", wishes[0]));
        let mut all = wishes.iter().cloned().chain(others).chain(numbered);
        let name = all
            .find(|name| !self.taken.contains(name))
            .unwrap_or_default();
        self.taken.insert(name.clone());
        name
    }
}

/// Whether a step gives the same at any time and is short, so that it can be written wherever it is used.
pub fn is_trivial(sketch: &Sketch, at: usize) -> bool {
    let step = &sketch.steps[at];
    let is_written =
        |other: &Step| matches!(other.op, Op::Write { .. }) && other.member() == step.member();
    match step.op {
        Op::Value { .. } | Op::Host => true,
        // The user kept a copy, so the field may well change.
        Op::Read { ref member, .. } if step.name.is_some() && !member.is_final => false,
        Op::Read { .. } => {
            step.inputs
                .iter()
                .all(|it| sketch.steps[*it].op == Op::Host)
                && !sketch.steps[at..].iter().any(is_written)
        }
        _ => false,
    }
}

/// Whether evaluating it runs none of the user's code.
fn is_inert(sketch: &Sketch, at: usize) -> bool {
    let step = &sketch.steps[at];
    let wraps = match &step.op {
        Op::Array { .. } | Op::Cast { .. } | Op::Lambda { .. } => true,
        Op::New { member, .. } | Op::Call { member, .. } => {
            member.owner.is_from_jdk() && step.receiver().is_none()
        }
        _ => false,
    };
    is_trivial(sketch, at) || (wraps && step.inputs.iter().all(|input| is_inert(sketch, *input)))
}

fn needed(sketch: &Sketch, checks: &[Check], uses: &[usize]) -> Vec<bool> {
    let throws = checks
        .iter()
        .any(|it| matches!(it.expected, Expected::Thrown(_)));
    let is_checked = |at: usize| checks.iter().any(|it| it.mentions(at));
    let is_captured = |at: usize| {
        let captures = |step: &Step| match &step.op {
            Op::Verbatim(it) => it.captures,
            op => matches!(op, Op::Lambda { .. }),
        };
        sketch
            .steps
            .iter()
            .any(|step| captures(step) && step.inputs.contains(&at))
    };
    // Only the call under test may stand where an exception is expected.
    let feeds_last = |at: usize| {
        let last = sketch.last_step();
        let in_spread = |input: &usize| {
            sketch.steps[*input].op == (Op::Array { spread: true })
                && sketch.steps[*input].inputs.contains(&at)
        };
        last.inputs.contains(&at) || last.inputs.iter().any(in_spread)
    };
    let decide = |(at, step): (usize, &Step)| match &step.op {
        _ if at != sketch.last() && step.closing_throws.is_some() => true,
        _ if at == sketch.last() || step.ty.is_void() || (uses[at] == 0 && !is_checked(at)) => {
            false
        }
        Op::Value {
            literal: Literal::String(text),
        } => text.len() > LONGEST_INLINE_TEXT,
        Op::Array { spread: true } => false,
        Op::Cast { implicit: true } => true,
        // Only a declaration or a parameter gives it a type.
        Op::Lambda { .. } if sketch.steps.iter().any(|it| it.receiver() == Some(at)) => true,
        _ if is_trivial(sketch, at) => false,
        _ => {
            let hoisted = throws
                && feeds_last(at)
                && !is_inert(sketch, at)
                && !matches!(step.op, Op::Verbatim(_));
            let declared_wider = sketch
                .user_of(at)
                .is_some_and(|it| sketch.steps[it].op == Op::Cast { implicit: true });
            let taker = sketch.user_of(at).map(|user| &sketch.steps[user]);
            let is_argument = taker.is_some_and(|it| it.is_call() && it.receiver() != Some(at));
            let weight = sketch.keeping([at]).weight();
            let is_needless = is_argument
                && step.is_call()
                && weight <= HEAVIEST_NEEDLESS_LOCAL
                && !step.ty.text().contains('<');
            let is_link = taker.is_some_and(|it| it.receiver() == Some(at))
                && !sketch.last_step().inputs.contains(&at);
            let is_long = weight > HEAVIEST_INLINE_VALUE
                && !is_link
                && step.is_call()
                && !step.is_mocking()
                && !taker.is_some_and(Step::is_mocking);
            let is_made_to_be_called = step.amplified
                && matches!(step.op, Op::New { .. })
                && sketch.last_step().receiver() == Some(at);
            // One name does for an object and for what its fluent call hands back.
            let is_renamed = matches!(step.op, Op::New { .. })
                && sketch.user_of(at).is_some_and(|user| {
                    let link = &sketch.steps[user];
                    user != sketch.last()
                        && uses[user] > 0
                        && link.receiver() == Some(at)
                        && link.ty == step.ty
                });
            let named = (step.name.is_some() && !is_needless && !is_renamed
                || is_long
                || is_made_to_be_called)
                && !declared_wider;
            uses[at] > 1 || named || is_checked(at) || is_captured(at) || hoisted
        }
    };
    sketch.steps.iter().enumerate().map(decide).collect()
}

/// Writing a step in place moves it to its user. That must not carry it past a statement.
fn keep_the_order(sketch: &Sketch, uses: &[usize], needed: &mut [bool]) {
    for at in (0..sketch.last()).rev() {
        let Some(mut user) = sketch
            .user_of(at)
            .filter(|_| !needed[at] && !is_inert(sketch, at))
        else {
            continue;
        };
        while let Some(outer) = sketch.user_of(user).filter(|_| !needed[user]) {
            user = outer;
        }
        let passes_statement =
            (at + 1..user).any(|it| uses[it] == 0 || (needed[it] && !is_inert(sketch, it)));
        needed[at] = passes_statement && sketch.steps[at].op != Op::Array { spread: true };
    }
}

/// Names for a step's variable, the best first.
pub fn wishes(sketch: &Sketch, at: usize) -> Vec<String> {
    let step = &sketch.steps[at];
    let parameter = sketch
        .user_of(at)
        .and_then(|user| sketch.steps[user].parameter_for(at));
    let from_parameter = parameter
        .and_then(|it| it.telling_name())
        .filter(|it| is_readable(it));
    // The user's name told of the user's value: `expectedArray`, `nullText`.
    let is_changed = |it: &Step| it.amplified && it.replaced.is_some();
    let has_a_twin = sketch
        .steps
        .iter()
        .filter(|it| it.name.is_some() && it.ty == step.ty)
        .count()
        > 1;
    let still_true = |name: &&str| {
        let is_telling = is_readable(name)
            && !is_changed(step)
            && !step.inputs.iter().any(|it| is_changed(&sketch.steps[*it]));
        !name.starts_with("expected") && (is_neutral(name, step) || is_telling)
    };
    let own = step.name.as_deref().filter(still_true);
    let from_type = match step.ty.simple_name() {
        _ if step.ty.is_array() => "values".to_owned(),
        "String" => "text".to_owned(),
        _ if step.ty.primitive().is_some() => "value".to_owned(),
        name => decapitalised(name),
    };
    let habit = habitual_name(sketch, step);
    let for_its_use = from_parameter.filter(|it| {
        !["value", "object"].contains(it)
            && (step.ty.is_from_jdk() || step.ty.is_array() || has_a_twin)
    });
    let names = [own, for_its_use, habit, Some(&from_type), from_parameter];
    names.into_iter().flatten().map(str::to_owned).collect()
}

/// What the test class most often calls a value of this type, if that says nothing of the value.
fn habitual_name<'a>(sketch: &'a Sketch, step: &Step) -> Option<&'a str> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    let alike = sketch
        .host
        .steps()
        .filter(|it| it.ty == step.ty && !it.ty.has_literals());
    for name in alike.filter_map(|it| it.name.as_deref()) {
        *counts.entry(name).or_default() += 1;
    }
    let neutral = counts
        .into_iter()
        .filter(|(name, count)| *count > 1 && is_neutral(name, step));
    neutral
        .max_by_key(|(_, count)| *count)
        .map(|(name, _)| name)
}

/// Whether a name only repeats its type, or stands for whatever is being tested.
fn is_neutral(name: &str, step: &Step) -> bool {
    let ty = step.ty.simple_name().to_lowercase();
    NEUTRAL_NAMES.contains(&name) || (name.len() > 2 && ty.contains(&name.to_lowercase()))
}

/// Whether it is made of words, with no numbers or initials.
fn is_readable(name: &str) -> bool {
    let mut words = name
        .as_bytes()
        .chunk_by(|_, next| !next.is_ascii_uppercase());
    let is_word = |word: &[u8]| {
        word.len() > 2
            && word.iter().all(u8::is_ascii_alphabetic)
            && word.iter().any(|it| b"aeiouyAEIOU".contains(it))
    };
    name.len() > 3 && words.all(is_word)
        || ["key", "map", "set", "xml", "out", "row"].contains(&name)
}

pub fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .collect()
}

/// `JSONObject` becomes `jsonObject`, and `URL` becomes `url`.
pub fn decapitalised(name: &str) -> String {
    let capitals = name.chars().take_while(|it| it.is_uppercase()).count();
    let lowered = match capitals {
        0 | 1 => 1,
        all if all == name.chars().count() => all,
        more => more - 1,
    };
    let head = name.chars().take(lowered).flat_map(char::to_lowercase);
    head.chain(name.chars().skip(lowered)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn acronyms_are_lowered_whole() {
        let lowered = ["JSONObject", "URL", "Money", "x"].map(decapitalised);
        assert_eq!(lowered, ["jsonObject", "url", "money", "x"]);
    }
}
