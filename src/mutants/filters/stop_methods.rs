//! Descartes' stop methods: those too plain for a test of their own, whose bodies are not replaced.

use std::ops::Range;

use super::generated::is_enum_accessor;
use crate::bytecode::opcode::*;
use crate::mutants::OperatorSet;
use crate::mutants::body::Body;

type Recogniser = fn(&Body) -> bool;

/// By the names under which `except[...]` re-admits them.
pub const STOP_METHODS: [(&str, Recogniser); 16] = [
    ("clinit", |body| body.method.is_class_initialiser()),
    ("constant", |body| {
        matches!(opcodes(body)[..], [ACONST_NULL..=LDC2_W, IRETURN..=RETURN])
    }),
    ("delegate", is_delegate),
    ("deprecated", |body| {
        body.class.is_deprecated || body.method.is_deprecated
    }),
    ("empty", |body| opcodes(body) == [RETURN]),
    ("empty_array", |body| {
        matches!(opcodes(body)[..], [ICONST_0, NEWARRAY | ANEWARRAY, ARETURN])
    }),
    ("enum", is_enum_accessor),
    ("getter", |body| {
        matches!(
            opcodes(body)[..],
            [GETSTATIC, IRETURN..=RETURN] | [ALOAD, GETFIELD, IRETURN..=RETURN]
        )
    }),
    ("hash_code", |body| body.is_named("hashCode", "()I")),
    ("kotlin_setter", is_kotlin_setter),
    ("null_return", |body| {
        opcodes(body) == [ACONST_NULL, ARETURN]
    }),
    ("return_param", |body| {
        matches!(opcodes(body)[..], [ILOAD..=ALOAD, IRETURN..=RETURN]) && !loads_local_0(body)
    }),
    ("return_this", |body| {
        opcodes(body) == [ALOAD, ARETURN] && loads_local_0(body)
    }),
    ("setter", is_setter),
    ("synthetic", |body| {
        body.method.is_synthetic() && !body.method.is_lambda()
    }),
    ("to_string", |body| {
        body.is_named("toString", "()Ljava/lang/String;")
    }),
];

/// A method of two kinds stays stopped until both are re-admitted.
pub fn is_stopped(body: &Body, operators: &OperatorSet) -> bool {
    (STOP_METHODS.iter()).any(|(kind, recognises)| !operators.readmits(kind) && recognises(body))
}

/// Whether a kind that other filters spare as well is re-admitted, which then overrules them.
pub fn is_asked_for(body: &Body, operators: &OperatorSet) -> bool {
    STOP_METHODS.iter().any(|(kind, recognises)| {
        ["clinit", "enum", "synthetic"].contains(kind)
            && operators.readmits(kind)
            && recognises(body)
    })
}

fn opcodes(body: &Body) -> Vec<u8> {
    body.positions().map(|at| body.opcode(at)).collect()
}

fn loads_local_0(body: &Body) -> bool {
    body.instruction(0).local() == Some(0)
}

/// Descartes knows the setter of a static field only if it takes an int.
fn is_setter(body: &Body) -> bool {
    matches!(
        &opcodes(body)[..],
        [ALOAD, ILOAD..=ALOAD, PUTFIELD, rest @ ..] | [ILOAD, PUTSTATIC, rest @ ..]
            if matches!(rest, [RETURN] | [ALOAD, ARETURN])
    )
}

fn is_kotlin_setter(body: &Body) -> bool {
    opcodes(body) == [ALOAD, LDC, INVOKESTATIC, ALOAD, ALOAD, PUTFIELD, RETURN]
        && (body.call(2)).is_some_and(|call| call.owner == "kotlin/jvm/internal/Intrinsics")
}

/// One call, on a variable or a field, that is given only variables and whose result is returned.
fn is_delegate(body: &Body) -> bool {
    let only_loads =
        |mut positions: Range<usize>| positions.all(|at| matches!(body.opcode(at), ILOAD..=ALOAD));
    let call = body.positions().end.saturating_sub(2);
    let first_argument = match opcodes(body)[..] {
        [.., INVOKESTATIC, IRETURN..=RETURN] => 0,
        [
            ALOAD,
            GETFIELD,
            ..,
            INVOKEVIRTUAL..=INVOKEINTERFACE,
            IRETURN..=RETURN,
        ] => 2,
        [
            ALOAD | GETSTATIC,
            ..,
            INVOKEVIRTUAL..=INVOKEINTERFACE,
            IRETURN..=RETURN,
        ] => 1,
        _ => return false,
    };
    only_loads(first_argument..call)
}
