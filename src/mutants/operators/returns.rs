//! Operators for returned values. The declared result type decides which of them applies.

use crate::bytecode::descriptor;
use crate::bytecode::opcode::*;
use crate::mutants::body::Body;
use crate::mutants::fault::{Fault, Value};
use crate::mutants::stub::Stub;

const BOXED_BOOLEAN: &str = "Ljava/lang/Boolean;";

pub fn boolean(body: &Body, at: usize, value: bool) -> Option<(Fault, String)> {
    let (replacement, change) = match (returned_type(body, at)?, value) {
        ("Z", true) => (Value::Boolean(true), "boolean return with true"),
        ("Z", false) => (Value::Boolean(false), "boolean return with false"),
        (BOXED_BOOLEAN, true) => (Value::BoxedBoolean(true), "Boolean return with True"),
        (BOXED_BOOLEAN, false) => (Value::BoxedBoolean(false), "Boolean return with False"),
        _ => return None,
    };
    Some(described(body, replacement, change))
}

pub fn zero(body: &Body, at: usize) -> Option<(Fault, String)> {
    let (primitive, change) = match returned_type(body, at)? {
        "B" => ('B', "byte return with 0"),
        "C" => ('C', "char return with 0"),
        "S" => ('S', "short return with 0"),
        "I" => ('I', "int return with 0"),
        "J" => ('J', "long return with 0"),
        "F" => ('F', "float return with 0.0f"),
        "D" => ('D', "double return with 0.0d"),
        _ => return None,
    };
    Some(described(body, Value::Zero(primitive), change))
}

pub fn empty(body: &Body, at: usize) -> Option<(Fault, String)> {
    let (replacement, change) = empty_value(returned_type(body, at)?)?;
    Some(described(body, replacement, change))
}

pub fn null(body: &Body, at: usize) -> Option<(Fault, String)> {
    let result = returned_type(body, at).filter(|_| body.opcode(at) == ARETURN)?;
    let promises_not_null = body
        .method
        .annotations
        .declared()
        .any(|annotation| annotation.ends_with("NotNull;"));
    (result != BOXED_BOOLEAN && empty_value(result).is_none() && !promises_not_null)
        .then(|| described(body, Value::Null, "return value with null"))
}

/// Like Descartes, this passes over constructors and methods without line numbers, and takes only
/// JetBrains' annotation, which Kotlin writes, as a promise not to return null.
pub fn stub(body: &Body, stub: Stub) -> Option<(Fault, String)> {
    let mut annotations = body.method.annotations.declared();
    let breaks_a_promise =
        stub == Stub::Null && annotations.any(|it| it == "Lorg/jetbrains/annotations/NotNull;");
    let is_replaceable = &*body.method.name != "<init>" && body.line_range().is_some();
    (is_replaceable && stub.suits(body) && !breaks_a_promise)
        .then(|| (Fault::ReplaceBody(stub), stub.description()))
}

fn returned_type<'a>(body: &Body<'a>, at: usize) -> Option<&'a str> {
    matches!(body.opcode(at), IRETURN..=ARETURN).then(|| body.result_type())
}

fn empty_value(result: &str) -> Option<(Value, &'static str)> {
    Some(match descriptor::class_name(result)? {
        "java/lang/Integer" => (Value::BoxedZero('I'), "Integer return value with 0"),
        "java/lang/Short" => (Value::BoxedZero('S'), "Short return value with 0"),
        "java/lang/Character" => (Value::BoxedZero('C'), "Character return value with 0"),
        "java/lang/Long" => (Value::BoxedZero('J'), "Long return value with 0L"),
        "java/lang/Float" => (Value::BoxedZero('F'), "Float return value with 0"),
        "java/lang/Double" => (Value::BoxedZero('D'), "Double return value with 0"),
        "java/lang/String" => (Value::EmptyString, "return value with \"\""),
        "java/util/Optional" => (Value::EmptyOptional, "return value with Optional.empty"),
        "java/util/stream/Stream" => (Value::EmptyStream, "return value with Stream.empty"),
        "java/util/List" | "java/util/Collection" | "java/lang/Iterable" => {
            (Value::EmptyList, "return value with Collections.emptyList")
        }
        "java/util/Set" => (Value::EmptySet, "return value with Collections.emptySet"),
        "java/util/Map" => (Value::EmptyMap, "return value with Collections.emptyMap"),
        _ => return None,
    })
}

fn described(body: &Body, replacement: Value, change: &str) -> (Fault, String) {
    let description = format!(
        "replaced {change} for {}::{}",
        body.class.name, body.method.name
    );
    (Fault::Return(replacement), description)
}
