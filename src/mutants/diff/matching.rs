//! Finds the source operation that an instruction was compiled from.
//!
//! The instructions of a statement must appear among its operations in the same order. They are
//! fitted in once as early as possible and once as late as possible; only where both give the same
//! operation is the answer certain.

use std::collections::BTreeSet;
use std::ops::Range;

use super::outline::{Kind, Lines, Operation, Outline, Owner, Scope};
use crate::bytecode::descriptor;
use crate::bytecode::opcode::*;
use crate::mutants::body::Body;

/// Methods that a compiler calls where the source does not: for boxing, joining strings, loops,
/// switches, resources and null checks.
const CALLED_UNASKED: [&str; 14] = [
    "<init>",
    "addSuppressed",
    "append",
    "close",
    "equals",
    "getClass",
    "hasNext",
    "hashCode",
    "iterator",
    "next",
    "ordinal",
    "requireNonNull",
    "toString",
    "valueOf",
];

/// Through these, an inner class compiled for Java 10 or older calls a private method.
const ACCESSOR_PREFIX: &str = "access$";

/// Instructions are matched only against operations of their own family.
#[derive(Clone, Copy, PartialEq)]
enum Family {
    Jump,
    Arithmetic,
    VoidCall,
    Return,
}

/// `copies` are the positions of one mutant. The one that could be matched is returned too.
pub fn find<'a>(
    outline: &'a Outline,
    body: &Body,
    copies: &[usize],
) -> Option<(usize, &'a Operation)> {
    let scope = scope_of(outline, body, body.line(copies[0]))?;
    copies
        .iter()
        .find_map(|at| Some((*at, find_in_scope(scope, body, *at)?)))
}

fn scope_of<'a>(outline: &'a Outline, body: &Body, line: u32) -> Option<&'a Scope> {
    let owner = match &*body.method.name {
        "<init>" => Owner::Constructors,
        _ if body.method.is_lambda() => Owner::Lambda,
        name => Owner::Method(name.to_owned()),
    };
    let mut rivals: Vec<_> = (outline.scopes.iter())
        .filter(|scope| scope.owner == owner)
        .filter(|scope| {
            scope
                .operations
                .iter()
                .any(|operation| operation.statement.contains(&line))
        })
        .collect();
    // A method reference may be compiled to a lambda, which then has no scope of its own.
    if rivals.len() > 1 || owner == Owner::Lambda {
        rivals.retain(|scope| resembles(scope, body));
    }
    (rivals.len() == 1).then(|| rivals[0])
}

fn resembles(scope: &Scope, body: &Body) -> bool {
    let called: BTreeSet<_> = body
        .positions()
        .filter_map(|at| Some(body.call(at)?.name))
        .collect();
    let uses_accessors = called.iter().any(|name| name.starts_with(ACCESSOR_PREFIX));
    let is_explained = |name: &&str| {
        scope.called.contains(*name)
            || CALLED_UNASKED.contains(name)
            || name.ends_with("Value")
            || name.starts_with(ACCESSOR_PREFIX)
    };
    let variables = &body.code.variables;
    body.positions()
        .all(|at| scope.lines.contains(&body.line(at)))
        && called.iter().all(is_explained)
        && (uses_accessors
            || scope
                .called
                .iter()
                .all(|name| called.contains(name.as_str())))
        && (variables.is_empty()
            || scope
                .parameters
                .iter()
                .all(|name| variables.iter().any(|variable| *variable.name == **name)))
}

fn find_in_scope<'a>(scope: &'a Scope, body: &Body, at: usize) -> Option<&'a Operation> {
    let family = family_of_instruction(body, at)?;
    let of_family: Vec<_> = scope
        .operations
        .iter()
        .filter(|operation| family_of(&operation.kind) == family)
        .collect();
    let lines = overlapping_statements(&of_family, body.line(at));
    let operations: Vec<_> = of_family
        .into_iter()
        .filter(|operation| lines.contains(operation.statement.start()))
        .collect();
    if family == Family::Jump && operations.len() > 1 && has_test_after_body(body, &lines) {
        return None;
    }

    let is_copied = operations.iter().any(|operation| operation.is_in_finally);
    let stretch = if is_copied {
        stretch_around(body, at, &lines)
    } else {
        body.positions()
    };
    let instructions: Vec<_> = stretch
        .filter(|other| {
            lines.contains(&body.line(*other))
                && family_of_instruction(body, *other) == Some(family)
        })
        .collect();
    let earliest = fit(body, instructions.iter(), operations.iter(), at)?;
    let latest = fit(body, instructions.iter().rev(), operations.iter().rev(), at)?;
    let is_hidden = matches!(earliest.kind, Kind::HiddenTest | Kind::HiddenStep);
    (std::ptr::eq(earliest, latest) && !is_hidden).then_some(earliest)
}

/// Gives each instruction the next operation that suits it, and returns the one for `wanted`.
fn fit<'a, 'b>(
    body: &Body,
    instructions: impl Iterator<Item = &'b usize>,
    mut operations: impl Iterator<Item = &'b &'a Operation>,
    wanted: usize,
) -> Option<&'a Operation>
where
    'a: 'b,
{
    let mut found = None;
    for &at in instructions {
        let operation = operations.find(|operation| suits(operation, body, at))?;
        if at == wanted {
            found = Some(*operation);
        }
    }
    found
}

/// The smallest run of lines around `line` that cuts through no statement.
fn overlapping_statements(operations: &[&Operation], line: u32) -> Lines {
    let mut lines = line..=line;
    loop {
        let touching =
            (operations.iter().map(|operation| &operation.statement)).filter(|statement| {
                statement.start() <= lines.end() && lines.start() <= statement.end()
            });
        let grown = touching.fold(lines.clone(), |all, one| {
            *all.start().min(one.start())..=*all.end().max(one.end())
        });
        if grown == lines {
            return lines;
        }
        lines = grown;
    }
}

/// The unbroken run of instructions from these lines: one copy of a statement in a `finally` block.
fn stretch_around(body: &Body, at: usize, lines: &Lines) -> Range<usize> {
    let is_outside = |other: &usize| !lines.contains(&body.line(*other));
    let end = body.positions().end;
    (0..at).rfind(is_outside).map_or(0, |before| before + 1)
        ..(at..end).find(is_outside).unwrap_or(end)
}

/// The Eclipse compiler moves a loop's test below its body. If both lie in these lines, the order
/// of their jumps is not that of the source.
fn has_test_after_body(body: &Body, lines: &Lines) -> bool {
    let is_inside = |at: usize| lines.contains(&body.line(at));
    (body
        .positions()
        .filter(|at| is_inside(*at) && body.instruction(*at).is_conditional_jump()))
    .any(|test| {
        let start = body
            .instruction(test)
            .jump_target()
            .filter(|start| (1..test).contains(start));
        start.is_some_and(|start| body.opcode(start - 1) == GOTO && is_inside(start))
    })
}

fn family_of_instruction(body: &Body, at: usize) -> Option<Family> {
    match body.opcode(at) {
        IADD..=IINC => Some(Family::Arithmetic),
        IRETURN..=ARETURN => Some(Family::Return),
        _ if body.instruction(at).is_conditional_jump() => Some(Family::Jump),
        _ => (body.call(at))
            .filter(|call| call.name != "<init>" && descriptor::result(call.descriptor) == "V")
            .map(|_| Family::VoidCall),
    }
}

fn family_of(kind: &Kind) -> Family {
    match kind {
        Kind::Comparison(_) | Kind::Test | Kind::HiddenTest => Family::Jump,
        Kind::Arithmetic { .. } | Kind::Negation | Kind::HiddenStep => Family::Arithmetic,
        Kind::Call(_) => Family::VoidCall,
        Kind::Return => Family::Return,
    }
}

fn suits(operation: &Operation, body: &Body, at: usize) -> bool {
    let opcode = body.opcode(at);
    operation.statement.contains(&body.line(at))
        && match &operation.kind {
            // A compiler may jump on the opposite of the condition.
            Kind::Comparison("<" | ">=") => matches!(opcode, IFLT | IFGE | IF_ICMPLT | IF_ICMPGE),
            Kind::Comparison(">" | "<=") => matches!(opcode, IFGT | IFLE | IF_ICMPGT | IF_ICMPLE),
            Kind::Comparison(_) => matches!(
                opcode,
                IFEQ | IFNE | IF_ICMPEQ | IF_ICMPNE | IF_ACMPEQ | IF_ACMPNE | IFNULL | IFNONNULL
            ),
            Kind::Test => matches!(opcode, IFEQ | IFNE),
            Kind::HiddenTest => matches!(opcode, IFEQ | IFNE | IF_ICMPGE | IF_ICMPLT),
            Kind::HiddenStep => opcode == IINC && body.variable(at).is_none(),
            Kind::Arithmetic {
                symbol: "+" | "-",
                assigns_to: Some(target),
            } if opcode == IINC => body
                .variable(at)
                .map_or(body.code.variables.is_empty(), |(name, _)| name == target),
            Kind::Arithmetic { symbol, .. } => symbol_of(opcode) == Some(symbol),
            Kind::Negation => matches!(opcode, INEG..=DNEG),
            Kind::Call(name) => body
                .call(at)
                .is_some_and(|call| call.name == name || call.name.starts_with(ACCESSOR_PREFIX)),
            Kind::Return => true,
        }
}

/// The Java operator of a binary arithmetic instruction.
pub fn symbol_of(opcode: u8) -> Option<&'static str> {
    match opcode {
        IADD..=DREM => Some(["+", "-", "*", "/", "%"][usize::from(opcode - IADD) / 4]),
        ISHL..=LXOR => Some(["<<", ">>", ">>>", "&", "|", "^"][usize::from(opcode - ISHL) / 2]),
        _ => None,
    }
}
