//! Checks that a compiler expands from a keyword.

use std::ops::RangeInclusive;

use crate::bytecode::opcode::*;
use crate::mutants::body::Body;

/// Whole `assert` statements, with their conditions and messages.
pub fn assertions(body: &Body) -> Vec<RangeInclusive<usize>> {
    body.positions()
        .filter(|at| body.has_run(*at, &[GETSTATIC, IFNE]))
        .filter(|at| {
            body.field(*at)
                .is_some_and(|field| field.name == "$assertionsDisabled")
        })
        .filter_map(|at| Some(at..=body.instruction(at + 1).jump_target()?.checked_sub(1)?))
        .collect()
}
