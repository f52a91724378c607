//! The code with which javac takes a record pattern apart.

use std::ops::RangeInclusive;

use crate::bytecode::opcode::*;
use crate::mutants::body::Body;

/// A component pattern that always matches is compiled as a test of the constant true.
pub fn constant_tests(body: &Body) -> Vec<RangeInclusive<usize>> {
    body.positions()
        .filter(|at| body.opcode(*at) == IFEQ && body.sole_predecessor(*at) == Some(ICONST_1))
        .map(|at| at..=at)
        .collect()
}

/// Cases with patterns for the same record share a further switch, on one of its components.
pub fn component_switches(body: &Body) -> Vec<RangeInclusive<usize>> {
    /// From the accessor: a store, the first case to try, and the call that picks the case.
    const TO_THE_SWITCH: usize = 7;
    let wraps_in_match_exception = |target: usize| {
        (target..target + TO_THE_SWITCH)
            .any(|at| body.calls(at, "java/lang/MatchException", "<init>"))
    };
    (body.code.handlers.iter())
        .filter(|handler| wraps_in_match_exception(handler.target))
        .map(|handler| handler.start + TO_THE_SWITCH)
        .filter(|at| {
            body.opcode(at - 1) == INVOKEDYNAMIC && body.instruction(*at).switch().is_some()
        })
        .map(|at| at..=at)
        .collect()
}
