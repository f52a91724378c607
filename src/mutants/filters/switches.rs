//! The code with which javac turns a string or an enum constant into the key of a switch.

use std::ops::RangeInclusive;

use crate::bytecode::opcode::*;
use crate::mutants::body::Body;

const STRING: &str = "java/lang/String";

/// The switch on the hash code and the `equals` tests under it.
pub fn string_dispatch(body: &Body) -> Vec<RangeInclusive<usize>> {
    body.positions()
        .filter_map(|at| Some(at..=end_of_string_dispatch(body, at)?))
        .collect()
}

fn end_of_string_dispatch(body: &Body, start: usize) -> Option<usize> {
    const CASE_LENGTH: usize = 6;
    let is_case = |at: usize| {
        body.has_run(at, &[ALOAD, LDC, INVOKEVIRTUAL, IFEQ])
            && body.calls(at + 2, STRING, "equals")
            && body.opcode(at + 5) == ISTORE
    };
    if !(body.has_run(start, &[ICONST_M1, ISTORE, ALOAD])
        && body.calls(start + 3, STRING, "hashCode")
        && default_of_switch(body, start + 4).is_some())
    {
        return None;
    }
    let mut case = start + 5;
    while is_case(case) && body.opcode(case + CASE_LENGTH) == GOTO {
        case += CASE_LENGTH + 1;
    }
    let end = case + CASE_LENGTH;
    (is_case(case) && body.opcode(end) == ILOAD && default_of_switch(body, end + 1).is_some())
        .then_some(end)
}

/// The default branch of a switch on an enum variable, if a throw follows: that is how the compiler
/// ends an exhaustive switch. It is spared up to the method's last throw, whoever wrote it.
pub fn enum_dispatch(body: &Body) -> Vec<RangeInclusive<usize>> {
    let looks_up_ordinal = |at: &usize| {
        body.has_run(*at, &[GETSTATIC, ALOAD, INVOKEVIRTUAL, IALOAD])
            && body
                .field(*at)
                .is_some_and(|field| field.name.contains("$SwitchMap$"))
            && body.calls_any_named(at + 2, "ordinal")
            && body.has_no_labels(at + 1..at + 5)
    };
    let last_throw = body
        .positions()
        .rfind(|at| body.opcode(*at) == ATHROW)
        .unwrap_or(0);
    (body.positions().filter(looks_up_ordinal))
        .filter_map(|at| {
            default_of_switch(body, at + 4).filter(|default| (at..last_throw).contains(default))
        })
        .map(|default| default..=last_throw)
        .collect()
}

fn default_of_switch(body: &Body, at: usize) -> Option<usize> {
    Some(body.instruction(at).switch()?.default)
}
