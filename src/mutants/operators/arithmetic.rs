//! Operators for arithmetic.

use crate::bytecode::Operand;
use crate::bytecode::opcode::*;
use crate::mutants::body::Body;
use crate::mutants::fault::Fault;

pub fn swap_operator(body: &Body, at: usize) -> Option<(Fault, String)> {
    let opcode = body.opcode(at);
    // Each operation has a run of opcodes, one for each type, that starts with the one for int.
    let (from, to, change) = match opcode {
        IADD..=DADD => (IADD, ISUB, "addition with subtraction"),
        ISUB..=DSUB => (ISUB, IADD, "subtraction with addition"),
        IMUL..=DMUL => (IMUL, IDIV, "multiplication with division"),
        IDIV..=DDIV => (IDIV, IMUL, "division with multiplication"),
        IREM..=DREM => (IREM, IMUL, "modulus with multiplication"),
        ISHL | LSHL => (ISHL, ISHR, "Shift Left with Shift Right"),
        ISHR | LSHR => (ISHR, ISHL, "Shift Right with Shift Left"),
        IUSHR | LUSHR => (IUSHR, ISHL, "Unsigned Shift Right with Shift Left"),
        IAND | LAND => (IAND, IOR, "bitwise AND with OR"),
        IOR | LOR => (IOR, IAND, "bitwise OR with AND"),
        IXOR | LXOR => (IXOR, IAND, "XOR with AND"),
        _ => return None,
    };
    let type_number = opcode - from;
    let type_name = match opcode {
        IADD..=DREM => ["integer ", "long ", "float ", "double "][usize::from(type_number)],
        _ => "",
    };
    Some((
        Fault::SwapOperator(to + type_number),
        format!("Replaced {type_name}{change}"),
    ))
}

pub fn reverse_increment(body: &Body, at: usize) -> Option<(Fault, String)> {
    let Operand::Increment { local, by } = body.instruction(at).operand else {
        return None;
    };
    let description = format!("Changed increment from {by} to {}", -i32::from(by));
    Some((Fault::ReverseIncrement { local, by }, description))
}

pub fn drop_negation(body: &Body, at: usize) -> Option<(Fault, String)> {
    matches!(body.opcode(at), INEG..=DNEG).then(|| (Fault::DropNegation, "removed negation".into()))
}
