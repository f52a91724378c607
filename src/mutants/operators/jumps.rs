//! Operators for conditional jumps and switches.

use crate::bytecode::opcode::*;
use crate::mutants::body::Body;
use crate::mutants::fault::{self, Fault};

const ACROSS_THE_BOUNDARY: [(u8, u8); 4] = [
    (IFLT, IFLE),
    (IFGT, IFGE),
    (IF_ICMPLT, IF_ICMPLE),
    (IF_ICMPGT, IF_ICMPGE),
];

const OPPOSITES: [(u8, u8); 8] = [
    (IFEQ, IFNE),
    (IFLT, IFGE),
    (IFGT, IFLE),
    (IF_ICMPEQ, IF_ICMPNE),
    (IF_ICMPLT, IF_ICMPGE),
    (IF_ICMPGT, IF_ICMPLE),
    (IF_ACMPEQ, IF_ACMPNE),
    (IFNULL, IFNONNULL),
];

pub fn shift_boundary(body: &Body, at: usize) -> Option<(Fault, String)> {
    let shifted = partner(&ACROSS_THE_BOUNDARY, body.opcode(at))?;
    Some((
        Fault::ShiftBoundary(shifted),
        "changed conditional boundary".into(),
    ))
}

pub fn negate(body: &Body, at: usize) -> Option<(Fault, String)> {
    let opposite = partner(&OPPOSITES, body.opcode(at))?;
    Some((Fault::NegateJump(opposite), "negated conditional".into()))
}

#[derive(PartialEq)]
pub enum Check {
    Equality,
    Order,
}

/// PIT's wording speaks of the code that the jump skips: a jump that is always taken is "false".
pub fn remove(body: &Body, at: usize, check: Check, is_taken: bool) -> Option<(Fault, String)> {
    let (found, word) = match partner(&ACROSS_THE_BOUNDARY, body.opcode(at)) {
        Some(_) => (Check::Order, "comparison"),
        None => (Check::Equality, "equality"),
    };
    (body.instruction(at).is_conditional_jump() && found == check).then(|| {
        let description = format!(
            "removed conditional - replaced {word} check with {}",
            !is_taken
        );
        (Fault::FixJump { is_taken }, description)
    })
}

pub fn swap_cases(body: &Body, at: usize) -> Option<(Fault, String)> {
    fault::swap_cases(body.instruction(at).switch()?)?;
    Some((
        Fault::SwapCases,
        "Changed switch default to be first case".into(),
    ))
}

fn partner(pairs: &[(u8, u8)], opcode: u8) -> Option<u8> {
    let mut both_ways = pairs
        .iter()
        .flat_map(|&(one, other)| [(one, other), (other, one)]);
    both_ways
        .find(|(from, _)| *from == opcode)
        .map(|(_, to)| to)
}
