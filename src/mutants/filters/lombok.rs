//! What Lombok adds to a class, whether or not it marks that with `lombok.Generated`.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use crate::bytecode::opcode::*;
use crate::bytecode::{Literal, descriptor};
use crate::mutants::body::Body;
use crate::mutants::members::{members, name_of, parameters, parse, types_named};
use crate::mutants::sources::Sources;

/// The methods that the source does not declare, in a file that uses Lombok. Bytecode alone cannot
/// tell a generated getter from one written on a single line. Lines are not compared, so that a
/// source edited since the build loses no mutants. Constructors stay, for they hold the fields'
/// initialisers.
pub fn methods<'a, 'b>(bodies: &'b [Body<'a>], sources: &Sources) -> Vec<&'b Body<'a>> {
    let Some(declared) = bodies
        .first()
        .and_then(|body| declared_methods(body, sources))
    else {
        return Vec::new();
    };
    let is_generated = |body: &&Body| {
        let method = body.method;
        let count = descriptor::parameters(&method.descriptor).map_or(0, |all| all.len());
        !method.name.starts_with('<')
            && !method.is_synthetic()
            && !declared.contains(&(method.name.to_string(), count))
    };
    bodies.iter().filter(is_generated).collect()
}

/// Each name with its number of parameters. `None` unless the source is known to use Lombok.
fn declared_methods(body: &Body, sources: &Sources) -> Option<BTreeSet<(String, usize)>> {
    let text = sources
        .java_of(body.class)
        .filter(|text| text.contains("lombok."))?;
    let tree = parse(&text)?;
    let types = types_named(tree.root_node(), &text, body.class);
    // Lombok adds nested classes, such as builders, but never a top-level one.
    if types.is_empty() && body.class.enclosing_class.is_none() {
        return None;
    }
    let methods = (types.into_iter().flat_map(members))
        .filter(|member| member.kind() == "method_declaration")
        .map(|method| (name_of(method, &text).to_owned(), parameters(method).len()));
    Some(methods.collect())
}

/// The guards of `@NonNull` parameters and fields, known by their messages.
pub fn null_checks(body: &Body) -> Vec<RangeInclusive<usize>> {
    const CHECK: [u8; 7] = [ALOAD, IFNONNULL, NEW, DUP, LDC, INVOKESPECIAL, ATHROW];
    const ENDINGS: [&str; 2] = [
        "is marked non-null but is null",
        "is marked @NonNull but is null",
    ];
    let has_lomboks_message = |at: &usize| matches!(body.literal(at + 4), Some(Literal::Text(message)) if ENDINGS.iter().any(|it| message.ends_with(it)));
    body.positions()
        .filter(|at| body.has_run(*at, &CHECK))
        .filter(has_lomboks_message)
        .map(|at| at..=at + CHECK.len() - 1)
        .collect()
}

/// `@Cleanup` tests its variable for null by way of a list, to get past the compiler's analysis.
pub fn clean_ups(body: &Body) -> Vec<RangeInclusive<usize>> {
    const CLEAN_UP: [u8; 5] = [INVOKESTATIC, ICONST_0, INVOKEINTERFACE, IFNULL, ALOAD];
    body.positions()
        .filter(|at| body.has_run(*at, &CLEAN_UP))
        .filter(|at| body.calls(*at, "java/util/Collections", "singletonList"))
        .filter(|at| body.instruction(at + CLEAN_UP.len()).is_call())
        .map(|at| at..=at + CLEAN_UP.len())
        .collect()
}
