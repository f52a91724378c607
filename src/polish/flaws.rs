//! Counts what reviewers hold against a generated test: odd inputs, length, and weak or brittle checks.

use super::Finding;
use super::texts::{bare_words, is_unprintable, untidiness, words_of};
use super::words::adjective;
use crate::baseline::is_namesake;
use crate::sketch::{Expected, Literal, Op, Sketch, Step, is_query};

/// A test with this many flaws is not offered.
pub const TOO_FLAWED: usize = 4;
/// About three calls with their arguments.
const EASY_WEIGHT: usize = 17;
const WEIGHT_PER_FLAW: usize = 7;
const EASY_MADE_UP_VALUES: usize = 3;
/// Of those that take several arguments.
const EASY_MADE_UP_CALLS: usize = 1;
/// A test from nothing makes up all its values and calls, and may have this many times as many.
const ROOM_FROM_NOTHING: usize = 3;
/// The same for its weight, since its class has no set-up for it to start from.
const WEIGHT_FROM_NOTHING: usize = 2;

pub fn of(finding: &Finding) -> usize {
    of_steps(&finding.sketch, finding.thrown().is_some()) + of_checks(finding)
}

/// Those that a sketch has whatever it asserts.
pub fn of_steps(sketch: &Sketch, throws: bool) -> usize {
    let room = if sketch.is_from_nothing() {
        ROOM_FROM_NOTHING
    } else {
        1
    };
    let made_up = || {
        sketch
            .steps
            .iter()
            .filter(|it| it.amplified && matches!(it.op, Op::Value { .. }))
    };
    let of_inputs: usize = made_up().map(|it| of_input(it, sketch, throws)).sum();
    let has_other_than_null = made_up().any(|it| {
        it.literal().is_some_and(|value| {
            *value != Literal::Null && (it.replaced.is_some() || adjective(value).is_some())
        })
    });
    let nulls = sketch
        .steps
        .iter()
        .filter(|it| it.literal() == Some(&Literal::Null));
    let has_two_nulls = nulls.clone().count() > 1 && nulls.clone().any(|it| it.amplified);
    let is_idle = |at: &&usize| {
        let step = &sketch.steps[**at];
        matches!(step.op, Op::Verbatim(_))
            || (!step.ty.is_void() && step.member().is_some_and(|it| is_query(&it.name)))
    };
    let made_up_calls = (sketch.steps.iter())
        .filter(|it| it.amplified && it.calls_the_project() && it.arguments().len() > 1);
    let adds_deprecated =
        |it: &Step| it.amplified && it.member().is_some_and(|it| it.is_deprecated);
    of_inputs
        + of_calls(sketch, throws)
        + (made_up().count() / room).saturating_sub(EASY_MADE_UP_VALUES)
        + of_length(sketch)
        + (made_up_calls.count() / room).saturating_sub(EASY_MADE_UP_CALLS).pow(2)
        + TOO_FLAWED * usize::from(holds_noise(sketch) || sketch.misuses_a_mock())
        + 2 * sketch.effects().iter().filter(is_idle).count()
        // With two things wrong, nobody can tell which of them the exception is for.
        + TOO_FLAWED * usize::from(throws && sketch.passes_null() && (has_other_than_null || has_two_nulls))
        + usize::from(sketch.is_from_nothing() && sketch.steps[..sketch.last()].iter().any(is_nothing))
        + usize::from(sketch.steps.iter().any(adds_deprecated))
        + if throws { of_a_null_test(sketch) } else { 0 }
}

/// Most calls do too little with a zero or an empty value to show what they are for.
fn is_nothing(step: &Step) -> bool {
    let name = step
        .member()
        .filter(|it| it.is_static)
        .map_or("", |it| &it.name);
    ["zero", "empty"]
        .iter()
        .any(|it| name.eq_ignore_ascii_case(it))
}

/// Tests that came from a fuzzer's report hold texts that mean nothing anywhere else.
fn holds_noise(sketch: &Sketch) -> bool {
    let repeats_an_escape = |text: &str| {
        let letters: Vec<char> = text.chars().collect();
        (letters.chunk_by(|one, next| one == next))
            .any(|run| run.len() > 3 && run[0].is_alphabetic() && is_unprintable(run[0]))
    };
    let is_no_ascii = |step: &Step| {
        step.literal()
            .and_then(Literal::integer)
            .is_some_and(|it| it < 0)
    };
    let decodes_noise = |step: &Step| match step.inputs[..] {
        [bytes]
            if step.is_call()
                && step.ty.is("java.lang.String")
                && sketch.steps[bytes].ty.is("byte[]") =>
        {
            !step.calls_the_project() && sketch.keeping([bytes]).steps.iter().any(is_no_ascii)
        }
        _ => false,
    };
    sketch.texts().any(repeats_an_escape) || sketch.steps.iter().any(decodes_noise)
}

/// No user of the code can pass that null; or the class has that test already, but for the message.
/// The search from nothing comes last, so its test is all that there will be for such a fault.
fn of_a_null_test(sketch: &Sketch) -> usize {
    let nulls_of = |call: &Step, steps: &[Step]| -> Vec<bool> {
        let is_null = |at: &usize| {
            let step = &steps[*at];
            let value = if matches!(step.op, Op::Cast { .. }) {
                &steps[step.inputs[0]]
            } else {
                step
            };
            value.literal() == Some(&Literal::Null)
        };
        call.arguments().iter().map(is_null).collect()
    };
    let last = sketch.last_step();
    let nulls = nulls_of(last, &sketch.steps);
    let is_in = |steps: &[Step]| {
        let is_same_call = |it: &&Step| {
            it.member()
                .zip(last.member())
                .is_some_and(|(a, b)| a.is_same(b))
        };
        steps
            .iter()
            .filter(|it| it.guarded)
            .filter(is_same_call)
            .any(|it| nulls_of(it, steps) == nulls)
    };
    let is_known = || {
        sketch
            .host
            .declaring
            .scripts
            .iter()
            .any(|it| is_in(&it.steps))
    };
    match () {
        () if !nulls.contains(&true) => 0,
        () if last.is_internal => TOO_FLAWED,
        () if !is_known() => 0,
        () if sketch.is_from_nothing() => 1,
        () => TOO_FLAWED,
    }
}

/// Length bars no test that one edit made from the user's, since some classes take that much to set up.
fn of_length(sketch: &Sketch) -> usize {
    let weight = match sketch.is_from_nothing() {
        // The words of a stub are the same in every test, and hardly need reading.
        true => {
            (sketch.weight() - 3 * sketch.steps.iter().filter(|it| it.is_mocking()).count())
                / WEIGHT_FROM_NOTHING
        }
        false => sketch.weight(),
    };
    let excess = weight.saturating_sub(EASY_WEIGHT);
    let is_as_the_user_wrote_it = sketch.steps.iter().filter(|it| it.amplified).count() <= 1;
    let most = TOO_FLAWED - usize::from(is_as_the_user_wrote_it);
    excess.div_ceil(WEIGHT_PER_FLAW).min(most)
}

fn of_calls(sketch: &Sketch, throws: bool) -> usize {
    let (last, name) = (sketch.last_step(), |step: &Step| {
        step.member().map(|it| it.name.clone())
    });
    // The fault shows in the earlier call, of which the test would say nothing.
    let hides_its_point = throws
        && sketch.effects().iter().any(|at| {
            (sketch.steps[*at].amplified || last.amplified)
                && name(&sketch.steps[*at]) == name(last)
        });
    let is_comparison = name(last).is_some_and(|it| ["equals", "compareTo"].contains(&it.as_str()));
    let source = |at: &usize| match sketch.steps[*at].op {
        Op::Cast { .. } => sketch.steps[*at].inputs[0],
        _ => *at,
    };
    let takes_itself = |step: &Step| {
        step.receiver()
            .is_some_and(|it| step.arguments().iter().map(source).any(|other| other == it))
    };
    // A test class is no place for the insides of another class, unless it goes there already.
    let pries = |step: &&Step| {
        step.member().is_some_and(|member| {
            let is_used = |it: &Step| it.member().is_some_and(|it| it.is_same(member));
            let owner = member.owner.text();
            step.is_internal
                && (owner.contains('$') || !is_namesake(&sketch.host.runs_in, owner))
                && !sketch.host.steps().any(is_used)
        })
    };
    let reads_a_document = |step: &Step| {
        matches!(step.op, Op::Read { .. })
            && step.ty.is("java.lang.String")
            && step.text().is_none_or(|it| it.len() > 60)
    };
    let repeats_a_text = |step: &Step| {
        step.inputs.iter().enumerate().any(|(position, it)| {
            sketch.steps[*it].text().is_some() && step.inputs[..position].contains(it)
        })
    };
    // Code that mixed the two up would pass.
    let takes_twins = |step: &Step| {
        let arguments = step.arguments();
        let are_twins = |one: usize, other: usize| {
            let (a, b) = (&sketch.steps[one], &sketch.steps[other]);
            let members = a.member().zip(b.member());
            (one == other && a.text().is_none())
                || (a.is_constant() && members.is_some_and(|(a, b)| a.is_same(b)))
        };
        let has_a_twin =
            |(at, one): (usize, &usize)| arguments[..at].iter().any(|it| are_twins(*one, *it));
        step.calls_the_project() && arguments.iter().enumerate().any(has_a_twin)
    };
    let widens = |step: &Step| matches!(step.op, Op::Cast { .. }) && step.amplified;
    // It is there only because the fault makes it throw.
    let is_unrelated = |at: &usize| {
        let (step, owner) = (&sketch.steps[*at], |it: &Step| {
            it.member().map(|it| it.owner.clone())
        });
        let is_plain = |it: &usize| sketch.steps[*it].literal().is_some();
        !step.ty.is_void()
            && step.receiver().is_none()
            && step.inputs.iter().all(is_plain)
            && owner(step) != owner(last)
    };
    // Beside a test of the user's these look out of place. From nothing they may be the only way.
    let out_of_place = if sketch.is_from_nothing() {
        TOO_FLAWED / 2
    } else {
        TOO_FLAWED
    };
    TOO_FLAWED * usize::from(sketch.effects().iter().any(is_unrelated))
        + out_of_place * usize::from(hides_its_point)
        + 3 * usize::from(sketch.steps.iter().any(repeats_a_text))
        + 2 * usize::from(sketch.is_from_nothing() && sketch.steps.iter().any(takes_twins))
        + out_of_place * usize::from(sketch.steps.iter().any(widens))
        + TOO_FLAWED * usize::from(!is_comparison && sketch.steps.iter().any(takes_itself))
        + TOO_FLAWED
            * usize::from(
                last.inputs.iter().any(|it| sketch.steps[*it].amplified) || last.amplified,
            )
            * usize::from(sketch.steps.iter().any(reads_a_document))
        + usize::from(sketch.host.has_rows)
        + 3 * sketch.steps.iter().filter(pries).count()
}

fn of_input(step: &Step, sketch: &Sketch, throws: bool) -> usize {
    match step.literal() {
        // Where only the set-up takes it, it has just been left out.
        Some(Literal::Null) if sketch.is_from_nothing() && !is_for_the_last_call(step, sketch) => 2,
        Some(Literal::Null) => usize::from(!throws),
        Some(Literal::Char(0)) => TOO_FLAWED,
        // Bytes that are no text in any charset.
        Some(literal) if step.ty.is("byte") && literal.integer().is_some_and(|it| it < 0) => {
            TOO_FLAWED - 1
        }
        // A sign or a separator that is set to any character makes nonsense of what follows.
        Some(Literal::Char(_)) if is_for_set_up(step, sketch) => TOO_FLAWED - 1,
        Some(Literal::String(text))
            if is_for_set_up(step, sketch)
                && !text.is_empty()
                && text.chars().all(|it| it.is_ascii_punctuation()) =>
        {
            2 + 2 * usize::from(throws)
        }
        Some(Literal::Char(unit)) => {
            2 * usize::from(char::from_u32((*unit).into()).is_none_or(is_unprintable))
        }
        Some(Literal::String(text)) => of_text(text, step.own_text(), sketch, throws),
        Some(literal) if literal.integer().is_some_and(is_arbitrary) => TOO_FLAWED,
        _ => 0,
    }
}

fn is_for_the_last_call(value: &Step, sketch: &Sketch) -> bool {
    (sketch.last_step().inputs.iter()).any(|at| std::ptr::eq(&sketch.steps[*at], value))
}

fn is_for_set_up(value: &Step, sketch: &Sketch) -> bool {
    if sketch.is_from_nothing() {
        return false;
    }
    let takes_it = |call: &Step| {
        call.arguments()
            .iter()
            .any(|at| std::ptr::eq(&sketch.steps[*at], value))
    };
    sketch.steps[..sketch.last()]
        .iter()
        .any(|it| it.calls_the_project() && takes_it(it))
}

/// Large, and beside no round number in either base.
fn is_arbitrary(number: i64) -> bool {
    let size = number.unsigned_abs();
    let is_round = |it: u64| it.is_multiple_of(1000) || it.is_power_of_two();
    size > 9_999_999 && !(size - 1..=size + 1).any(is_round)
}

fn of_text(text: &str, own: &str, sketch: &Sketch, throws: bool) -> usize {
    let length = text.chars().count();
    let mut unprintable = text
        .chars()
        .filter(|it| is_unprintable(*it) && !own.contains(*it));
    let of_characters = match unprintable.next() {
        None => 0,
        Some('\0') => TOO_FLAWED,
        Some(_) if length == 1 && sketch.steps.len() == 2 => 1,
        Some(_) if length == 1 => TOO_FLAWED,
        // A letter with an accent is no oddity.
        Some(letter) if letter.is_alphabetic() && letter < '\u{250}' => 1,
        Some(_) => TOO_FLAWED,
    };
    // Broken text is what an error is for, but it is a strange thing to expect a result from.
    let damage = match length {
        ..=1 => 0,
        _ if throws => 2 * untidiness(text).min(2),
        _ if text.starts_with(['\n', '\r']) && !own.starts_with(['\n', '\r']) => TOO_FLAWED,
        _ => TOO_FLAWED * untidiness(text).min(1),
    };
    let of_length = match length.saturating_sub(own.len().min(16)) {
        ..=32 => 0,
        33..=48 => 3,
        _ => TOO_FLAWED,
    };
    let known: Vec<&str> = sketch.host.texts().collect();
    of_characters
        + damage
        + of_length
        + TOO_FLAWED * usize::from(has_a_mangled_word(text, own, &known))
        + TOO_FLAWED * usize::from(!throws && bare_words(text) > bare_words(own))
        + usize::from(!sketch.is_from_nothing()) * strange_symbols(text, &known).min(4)
}

/// One of the user's words, cut or padded into none.
fn has_a_mangled_word(text: &str, own: &str, known: &[&str]) -> bool {
    words_of(text)
        .filter(|it| it.len() > 2 && it.contains(char::is_alphabetic))
        .any(|word| {
            let is_near =
                |other: &str| other.len() > 2 && (other.contains(word) || word.contains(other));
            let is_doubled = word.len() > 5
                && word
                    .split_at_checked(word.len() / 2)
                    .is_some_and(|(a, b)| a == b && !a.chars().all(|it| a.starts_with(it)));
            (is_doubled
                || words_of(own)
                    .filter(|it| it.contains(char::is_alphabetic))
                    .any(is_near))
                && !known
                    .iter()
                    .chain([&own])
                    .any(|it| words_of(it).any(|it| it == word))
        })
}

/// Counts the runs of three characters, mostly symbols, whose like the test class has nowhere.
fn strange_symbols(text: &str, known: &[&str]) -> usize {
    let kind = |it: u8| if it.is_ascii_alphanumeric() { b'a' } else { it };
    let is_strange = |run: &&[u8]| {
        let is_like = |other: &[u8]| other.iter().zip(*run).all(|(a, b)| kind(*a) == kind(*b));
        run.iter().filter(|it| it.is_ascii_punctuation()).count() > 1
            && !known.iter().any(|it| it.as_bytes().windows(3).any(is_like))
    };
    text.as_bytes()
        .windows(3)
        .filter(is_strange)
        .take(4)
        .count()
}

fn of_checks(finding: &Finding) -> usize {
    let (sketch, checks) = (&finding.sketch, &finding.proof.checks);
    let texts = || checks.iter().flat_map(|it| it.expected.texts());
    let is_passed = |letter: char| sketch.texts().any(|it| it.contains(letter));
    let is_made_up =
        |it: &Step| it.amplified && it.literal().is_some_and(|it| *it != Literal::Null);
    // Code may well speak French or Japanese, but a made-up input can lead it to any character.
    let may_be_meant = |letter: char| match sketch.steps.iter().any(is_made_up) {
        true => (letter.is_alphabetic() && letter < '\u{250}') || "£¥€°".contains(letter),
        false => !letter.is_control() && letter != char::REPLACEMENT_CHARACTER,
    };
    let is_garbled = texts()
        .flat_map(str::chars)
        .any(|it| is_unprintable(it) && !is_passed(it) && !may_be_meant(it));
    let of_length = texts()
        .map(str::len)
        .sum::<usize>()
        .saturating_sub(80)
        .div_ceil(40);
    let pins_a_class = checks.iter().any(|it| {
        !it.path.is_empty() && matches!(it.expected, Expected::Literal(Literal::Class(_)))
    });
    let is_bare = matches!(checks[..], [ref only] if matches!(only.expected, Expected::Same(_)) && only.path.is_empty());
    let is_fluent = matches!(checks[..], [ref only] if sketch.last_step().receiver().is_some_and(|it| only.expected == Expected::Same(it)));
    let has_a_nameless_part = texts().any(|it| it.contains("<>") || it.contains("{\"\":"))
        && sketch.steps.iter().any(is_made_up);
    // Its contract promises only the sign.
    let pins_a_distance = (sketch.last_step().member()).is_some_and(|it| it.name == "compareTo")
        && (checks
            .iter()
            .filter_map(|it| it.expected.literal()?.integer()))
        .any(|it| it.unsigned_abs() > 1);
    // So many elements come from the project's data, which grows.
    let pins_a_census = checks.iter().any(|it| {
        it.last_name() == "size"
            && it
                .expected
                .literal()
                .and_then(Literal::integer)
                .is_some_and(|it| it > 20)
    });
    let rests_on_wording =
        finding.thrown().is_some() && checks.len() > 1 && sketch.steps.iter().any(is_made_up);
    // Most likely it is what a mock gives that has not been told anything.
    let passes_on_a_null = sketch.is_from_nothing()
        && sketch.has_mocks()
        && checks
            .iter()
            .any(|it| it.expected.literal() == Some(&Literal::Null));
    of_length
        + 3 * usize::from(passes_on_a_null)
        + TOO_FLAWED * usize::from(is_garbled)
        + 3 * usize::from(pins_a_class)
        + usize::from(is_bare) * if is_fluent { 2 } else { 3 }
        + TOO_FLAWED * usize::from(has_a_nameless_part)
        + 3 * usize::from(pins_a_distance || pins_a_census)
        + 3 * usize::from(texts().any(|it| it.contains("class java.")))
        + 2 * usize::from(rests_on_wording)
}
