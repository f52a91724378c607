//! Operators for conditional jumps.

use crate::bytecode::opcode::*;
use crate::mutants::body::Body;
use crate::mutants::fault::Fault;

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

fn partner(pairs: &[(u8, u8)], opcode: u8) -> Option<u8> {
    let mut both_ways = pairs
        .iter()
        .flat_map(|&(one, other)| [(one, other), (other, one)]);
    both_ways
        .find(|(from, _)| *from == opcode)
        .map(|(_, to)| to)
}
