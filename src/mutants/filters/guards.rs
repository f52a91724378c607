//! Checks that a compiler or Lombok expands from a keyword or an annotation.

use std::ops::RangeInclusive;

use crate::bytecode::Literal;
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

pub fn lombok_null_checks(body: &Body) -> Vec<RangeInclusive<usize>> {
    const CHECK: [u8; 7] = [ALOAD, IFNONNULL, NEW, DUP, LDC, INVOKESPECIAL, ATHROW];
    if !body
        .method
        .annotations
        .on_parameters
        .iter()
        .any(|name| &**name == "Llombok/NonNull;")
    {
        return Vec::new();
    }
    let has_lomboks_message = |at: &usize| matches!(body.literal(at + 4), Some(Literal::Text(message)) if message.ends_with("is marked non-null but is null"));
    body.positions()
        .filter(|at| body.has_run(*at, &CHECK))
        .filter(has_lomboks_message)
        .map(|at| at..=at + CHECK.len() - 1)
        .collect()
}
