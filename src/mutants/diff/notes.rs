//! Says in words what a fault changes, for a line into which it cannot be written.

use super::matching::symbol_of;
use crate::mutants::body::Body;
use crate::mutants::fault::{Fault, Value};

pub fn describe(fault: Fault, body: &Body, at: usize) -> String {
    // Kotlin names a lambda after the function around it.
    let is_lambda = body.method.is_lambda() || body.method.name.contains("$lambda$");
    let owner = if is_lambda {
        "a lambda"
    } else {
        &body.method.name
    };
    match fault {
        Fault::ShiftBoundary(_) => {
            "a comparison gives the other answer when its sides are equal".into()
        }
        Fault::NegateJump(_) => "a condition is negated".into(),
        Fault::FixJump { is_taken: true } => "a condition is fixed so that it always jumps".into(),
        Fault::FixJump { is_taken: false } => "a condition is fixed so that it never jumps".into(),
        Fault::SwapCases => {
            "each case runs the default, and the default runs the first case".into()
        }
        Fault::ReplaceBody(stub) => {
            format!("the body of {owner} is only: {}", stub.statement(body))
        }
        Fault::SwapOperator(opcode) => {
            let [from, to] =
                [body.opcode(at), opcode].map(|opcode| symbol_of(opcode).unwrap_or_default());
            format!("one {from} becomes {to}")
        }
        Fault::ReverseIncrement { by, .. } => {
            let variable = body.variable(at).map_or("a counter", |(name, _)| name);
            format!(
                "{variable} changes by {:+} instead of {by:+}",
                -i32::from(by)
            )
        }
        Fault::DropNegation => "a minus sign is dropped".into(),
        Fault::SkipCall => format!(
            "the call to {} is removed",
            body.call(at).map_or("a method", |call| call.name)
        ),
        Fault::Return(value) => format!("{owner} returns {} instead", source_of(value)),
    }
}

pub fn source_of(value: Value) -> &'static str {
    match value {
        Value::Boolean(true) | Value::BoxedBoolean(true) => "true",
        Value::Boolean(false) | Value::BoxedBoolean(false) => "false",
        Value::Zero('C') | Value::BoxedZero('C') => "'\\0'",
        Value::BoxedZero('J') => "0L",
        Value::Zero('F') | Value::BoxedZero('F') => "0.0f",
        Value::Zero('D') | Value::BoxedZero('D') => "0.0",
        Value::Zero(_) | Value::BoxedZero(_) => "0",
        Value::EmptyString => "\"\"",
        Value::EmptyOptional => "Optional.empty()",
        Value::EmptyStream => "Stream.empty()",
        Value::EmptyList => "Collections.emptyList()",
        Value::EmptySet => "Collections.emptySet()",
        Value::EmptyMap => "Collections.emptyMap()",
        Value::Null => "null",
    }
}
