//! The plumbing of loops, whose mutants do little but make them endless.
//!
//! javac tests a loop's condition at the top, and the Eclipse compiler at the bottom.

use std::ops::RangeInclusive;

use crate::bytecode::descriptor;
use crate::bytecode::opcode::*;
use crate::mutants::body::Body;

const ITERATOR: &str = "java/util/Iterator";
const ARRAY_LOOP_SETUP: [u8; 4] = [ARRAYLENGTH, ISTORE, ICONST_0, ISTORE];

/// Something that starts like a for-each loop.
struct Loop {
    plumbing: Vec<usize>,
    /// Whether it also ends like one.
    is_complete: bool,
}

/// The test and the step of for-each loops, and of hand-written loops that compile alike. As in
/// PIT, one complete loop in a method vouches for all that merely start like one.
pub fn for_each_plumbing(body: &Body) -> Vec<RangeInclusive<usize>> {
    let loops: Vec<_> = body
        .positions()
        .filter_map(|at| iterator_loop(body, at).or_else(|| array_loop(body, at)))
        .collect();
    if !loops.iter().any(|found| found.is_complete) {
        return Vec::new();
    }
    loops
        .into_iter()
        .flat_map(|found| found.plumbing)
        .map(|at| at..=at)
        .collect()
}

fn iterator_loop(body: &Body, at: usize) -> Option<Loop> {
    let result = descriptor::result(body.call(at)?.descriptor);
    if descriptor::class_name(result) != Some(ITERATOR)
        || body.opcode(at + 1) != ASTORE
        || body.has_label(at + 1)
    {
        return None;
    }
    let asks = |at: usize, name| {
        body.opcode(at) == ALOAD && body.calls(at + 1, ITERATOR, name) && !body.has_label(at + 1)
    };
    let (test, first_statement) = loop_parts(body, at + 2)?;
    let jump = test + 2;
    if !asks(test, "hasNext")
        || !body.instruction(jump).is_conditional_jump()
        || body.has_label(jump)
    {
        return None;
    }
    let target = body.instruction(jump).jump_target()?;
    let closes = if test < first_statement {
        !body.has_label(first_statement)
            && target > first_statement
            && jumps_to(body, target - 1, test)
    } else {
        target == first_statement
    };
    Some(Loop {
        plumbing: vec![jump],
        is_complete: closes && asks(first_statement, "next"),
    })
}

fn array_loop(body: &Body, at: usize) -> Option<Loop> {
    if !body.has_run(at, &ARRAY_LOOP_SETUP) || !body.has_no_labels(at + 1..at + 4) {
        return None;
    }
    let counter = body.instruction(at + 3).local();
    let (test, first_statement) = loop_parts(body, at + 4)?;
    let jump = test + 2;
    if !body.has_run(test, &[ILOAD, ILOAD])
        || !body.instruction(jump).is_conditional_jump()
        || !body.has_no_labels(test + 1..jump + 1)
    {
        return None;
    }
    let mut plumbing: Vec<_> = (first_statement..body.positions().end)
        .filter(|at| body.opcode(*at) == IINC && body.instruction(*at).local() == counter)
        .collect();
    let is_complete = plumbing.iter().any(|step| {
        if test < first_statement {
            jumps_to(body, step + 1, test) && !body.has_label(step + 1)
        } else {
            step + 1 == test && jumps_to(body, jump, first_statement)
        }
    });
    plumbing.push(jump);
    Some(Loop {
        plumbing,
        is_complete,
    })
}

/// Where the test and the statements begin, in a loop whose set-up ends just before `at`.
fn loop_parts(body: &Body, at: usize) -> Option<(usize, usize)> {
    const TEST_LENGTH: usize = 3;
    match (body.opcode(at), body.has_label(at)) {
        (GOTO, false) => Some((
            body.instruction(at)
                .jump_target()
                .filter(|test| *test > at)?,
            at + 1,
        )),
        (_, true) => Some((at, at + TEST_LENGTH)),
        _ => None,
    }
}

/// The last step of a loop, if it counts the variable with which the loop's condition begins.
pub fn for_counters(body: &Body) -> Vec<RangeInclusive<usize>> {
    body.positions()
        .filter(|at| body.opcode(*at) == IINC)
        .filter(|at| counts_for_top_test(body, *at) || counts_for_bottom_test(body, *at))
        .map(|at| at..=at)
        .collect()
}

fn counts_for_top_test(body: &Body, step: usize) -> bool {
    let leaves_loop = |at: usize| {
        body.instruction(at).is_conditional_jump()
            && jumps_to(body, at, step + 2)
            && body.has_label(at + 1)
    };
    let test = body.instruction(step + 1).jump_target();
    !body.has_label(step + 1)
        && test.is_some_and(|test| {
            uses_counter(body, test, ILOAD, step) && (test..step).any(leaves_loop)
        })
}

fn counts_for_bottom_test(body: &Body, step: usize) -> bool {
    let is_entered_at_test = |start: usize| {
        (2..=step).contains(&start)
            && body.opcode(start - 1) == GOTO
            && jumps_to(body, start - 1, step + 1)
            && body.has_label(start - 1)
            && uses_counter(body, start - 2, ISTORE, step)
    };
    let repeats = |at: usize| {
        let jump = body.instruction(at);
        let limit = || {
            (step..at)
                .rfind(|before| body.opcode(*before) != GETFIELD)
                .unwrap_or(step)
        };
        jump.is_conditional_jump()
            && jump.jump_target().is_some_and(is_entered_at_test)
            && matches!(body.opcode(limit()), ICONST_M1..=ICONST_5 | BIPUSH | ARRAYLENGTH | INVOKEVIRTUAL..=INVOKEINTERFACE)
    };
    body.is_join(step + 1)
        && uses_counter(body, step + 1, ILOAD, step)
        && (step + 2..body.positions().end).any(repeats)
}

fn uses_counter(body: &Body, at: usize, opcode: u8, step: usize) -> bool {
    body.opcode(at) == opcode && body.instruction(at).local() == body.instruction(step).local()
}

fn jumps_to(body: &Body, at: usize, target: usize) -> bool {
    body.instruction(at).jump_target() == Some(target)
}
