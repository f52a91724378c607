//! The code with which a try-with-resources statement closes its resources.

use std::ops::RangeInclusive;

use crate::bytecode::opcode::*;
use crate::mutants::body::Body;

/// One instruction of an idiom.
#[derive(Clone, Copy)]
enum Part {
    Op(u8),
    Close,
    AddSuppressed,
    /// The helper that javac 9 and 10 add to the class.
    CloseResource,
}

use Part::*;

const GUARD: &[Part] = &[Op(ALOAD), Op(IFNULL)];
const GUARDED_CLOSE: &[Part] = &[Op(ALOAD), Op(IFNULL), Op(ALOAD), Close];
const SUPPRESS: &[Part] = &[Op(ASTORE), Op(ALOAD), Op(ALOAD), AddSuppressed];
const RETHROW: &[Part] = &[Op(ALOAD), Op(ATHROW)];
const CLOSE_BY_HELPER: &[Part] = &[Op(ALOAD), Op(ALOAD), CloseResource];

pub fn closing_code(body: &Body) -> Vec<RangeInclusive<usize>> {
    if body.code.handlers.len() < 2 {
        return Vec::new();
    }
    let catching_all = body
        .code
        .handlers
        .iter()
        .filter(|handler| handler.catches.as_deref() == Some("java/lang/Throwable"));
    let handlers: Vec<_> = catching_all.map(|handler| handler.target).collect();
    let mut stretches = modern_javac(body, &handlers);
    stretches.extend(older_javac(body, &handlers));
    stretches.extend(eclipse(body));
    stretches
}

/// From version 11 on: every `close()` ahead of a handler for Throwable, with its null check.
fn modern_javac(body: &Body, handlers: &[usize]) -> Vec<RangeInclusive<usize>> {
    let last_handler = handlers.iter().copied().max().unwrap_or(0);
    let closing = (0..last_handler).filter_map(|at| {
        let end = after(body, at, &[&[Op(IFNULL), Op(ALOAD), Close]])
            .or_else(|| after(body, at, &[&[Close]]))?;
        Some(at..=end - 1)
    });
    let suppressing = handlers
        .iter()
        .filter_map(|at| Some(*at..=after(body, *at, &[SUPPRESS])? - 1));
    closing.chain(suppressing).collect()
}

/// Up to version 10: everything from the first closing to the last rethrow.
fn older_javac(body: &Body, handlers: &[usize]) -> Option<RangeInclusive<usize>> {
    let inline: &[&[Part]] = &[
        GUARDED_CLOSE,
        &[Op(GOTO)],
        SUPPRESS,
        &[Op(GOTO), Op(ALOAD), Close],
    ];
    let after_closing = |at: usize| {
        let unguarded =
            |at| after(body, at, inline).or_else(|| after(body, at, &[CLOSE_BY_HELPER]));
        unguarded(at).or_else(|| unguarded(after(body, at, &[GUARD])?))
    };
    let remember_and_rethrow = [
        Op(ASTORE),
        Op(ALOAD),
        Op(ASTORE),
        Op(ALOAD),
        Op(ATHROW),
        Op(ASTORE),
    ];
    let (last_handler, end) = (handlers.iter())
        .filter_map(|&handler| {
            let closing = after(body, handler, &[&remember_and_rethrow])?;
            Some((handler, after(body, after_closing(closing)?, &[RETHROW])?))
        })
        .max()?;
    Some((0..last_handler).find(|at| after_closing(*at).is_some())?..=end - 1)
}

/// The Eclipse compiler's form, spared from the first closing to the last rethrow as well.
fn eclipse(body: &Body) -> Option<RangeInclusive<usize>> {
    let keep_first = [
        Op(ASTORE),
        Op(ALOAD),
        Op(IFNONNULL),
        Op(ALOAD),
        Op(ASTORE),
        Op(GOTO),
    ];
    let suppress_other = [
        Op(ALOAD),
        Op(ALOAD),
        Op(IF_ACMPEQ),
        Op(ALOAD),
        Op(ALOAD),
        AddSuppressed,
    ];
    let idiom = [
        GUARDED_CLOSE,
        RETHROW,
        &keep_first,
        &suppress_other,
        RETHROW,
    ];
    let (last, end) = body
        .positions()
        .rev()
        .find_map(|at| Some((at, after(body, at, &idiom)?)))?;
    Some((0..last).find(|at| after(body, *at, &[GUARDED_CLOSE]).is_some())?..=end - 1)
}

/// The position after the idiom, if it starts at `start`.
fn after(body: &Body, start: usize, idiom: &[&[Part]]) -> Option<usize> {
    idiom.iter().copied().flatten().try_fold(start, |at, part| {
        let calls = |name, descriptor| {
            body.call(at)
                .is_some_and(|call| call.name == name && call.descriptor == descriptor)
        };
        let matches = match *part {
            Op(opcode) => body.opcode(at) == opcode,
            Close => {
                matches!(body.opcode(at), INVOKEVIRTUAL | INVOKEINTERFACE) && calls("close", "()V")
            }
            AddSuppressed => calls("addSuppressed", "(Ljava/lang/Throwable;)V"),
            CloseResource => calls(
                "$closeResource",
                "(Ljava/lang/Throwable;Ljava/lang/AutoCloseable;)V",
            ),
        };
        matches.then_some(at + 1)
    })
}
