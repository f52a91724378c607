//! The class initialiser and the private code that it runs.
//!
//! A private method is spared even if it has other callers too. Code that the initialiser only
//! stores for later, such as a lambda in a constant, is not.

use super::reachable;
use crate::bytecode::opcode::*;
use crate::bytecode::{Member, descriptor};
use crate::mutants::body::Body;

/// A type whose internal name starts like this holds code that runs later.
const DEFERRING_TYPES: [&str; 9] = [
    "java/util/function/",
    "java/util/Comparator",
    "java/util/concurrent/Callable",
    "java/lang/Runnable",
    "java/io/FileFilter",
    "java/io/FilenameFilter",
    "java/io/ObjectInputFilter",
    "org/apache/commons/lang3/function/",
    "org/apache/commons/text/lookup/",
];

pub fn methods<'a, 'b>(bodies: &'b [Body<'a>]) -> Vec<&'b Body<'a>> {
    let initialiser = bodies
        .iter()
        .filter(|body| body.method.is_class_initialiser());
    reachable(bodies, initialiser.collect(), run_at_once, |body| {
        body.method.is_private()
    })
}

fn run_at_once<'a>(body: &Body<'a>) -> Vec<Member<'a>> {
    let last_store = body
        .positions()
        .rfind(|at| may_store_deferred_code(body, *at))
        .unwrap_or(0);
    let deferred: Vec<_> = (0..last_store)
        .filter(|at| makes_deferred_code(body, *at))
        .flat_map(|at| body.methods_named_at(at))
        .collect();
    let named = body.positions().flat_map(|at| body.methods_named_at(at));
    named.filter(|method| !deferred.contains(method)).collect()
}

fn makes_deferred_code(body: &Body, at: usize) -> bool {
    let called = match body.opcode(at) {
        INVOKESTATIC => body.call(at).map(|call| call.descriptor),
        _ => body.dynamic_call(at).map(|(descriptor, _)| descriptor),
    };
    let result = called
        .map(descriptor::result)
        .and_then(descriptor::class_name);
    result.is_some_and(|result| DEFERRING_TYPES.iter().any(|name| result.starts_with(name)))
}

/// A new object, such as an enum constant, may have been given the code as an argument.
fn may_store_deferred_code(body: &Body, at: usize) -> bool {
    let Some(stored) = body.field(at).filter(|_| body.opcode(at) == PUTSTATIC) else {
        return false;
    };
    let declarations = body
        .class
        .fields
        .iter()
        .filter(|field| &*field.name == stored.name);
    let mut signatures = declarations.filter_map(|field| field.signature.as_deref());
    (at > 0 && !body.has_label(at) && body.calls_any_named(at - 1, "<init>"))
        || signatures.any(|signature| DEFERRING_TYPES.iter().any(|name| signature.contains(name)))
}
