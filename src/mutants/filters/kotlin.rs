//! What the Kotlin compiler adds to a class.
//!
//! Much of it, such as the members of a data class, has no line number and is spared for that.

use std::ops::RangeInclusive;

use crate::bytecode::opcode::*;
use crate::bytecode::{ClassFile, Member};
use crate::mutants::body::Body;
use crate::mutants::fault::Fault;

const INTRINSICS: &str = "kotlin/jvm/internal/Intrinsics";

/// Only generated code calls the `void` methods of classes whose names start like this.
const SUPPORT: [&str; 5] = [
    "kotlin/ResultKt",
    "kotlin/coroutines/jvm/internal/",
    "kotlin/io/CloseableKt",
    "kotlin/jdk7/AutoCloseableKt",
    "kotlin/jvm/internal/",
];

pub fn is_kotlin(class: &ClassFile) -> bool {
    class
        .annotations
        .declared()
        .any(|it| it == "Lkotlin/Metadata;")
        || (class.source_file.as_ref()).is_some_and(|file| file.ends_with(".kt"))
}

pub fn is_generated_method(body: &Body) -> bool {
    // A class made anew for one call of an inline function is a copy of that function's.
    body.class.name.contains("$$inlined$")
        || is_callable_reference(body.class)
        || body.method.is_bridge()
        || is_inline_function(body)
        || is_default_accessor(body)
        || forwards_to_a_twin(body)
}

fn is_callable_reference(class: &ClassFile) -> bool {
    (class.superclass.as_ref())
        .is_some_and(|it| it.starts_with("kotlin/jvm/internal/") && it.contains("Reference"))
}

/// Callers in Kotlin run a copy of it, so no test would ever reach a mutant here.
fn is_inline_function(body: &Body) -> bool {
    let marker = format!("$i$f${}", body.method.name);
    (body.code.variables.iter()).any(|it| *it.name == marker && it.end == body.positions().end)
}

/// A getter or a setter that the source does not spell out.
fn is_default_accessor(body: &Body) -> bool {
    let name = &*body.method.name;
    let property = ["get", "set"]
        .iter()
        .find_map(|prefix| name.strip_prefix(prefix));
    let property = property
        .unwrap_or(name)
        .split(['$', '-'])
        .next()
        .unwrap_or_default();
    let read = usize::from(body.opcode(0) == ALOAD);
    let only_returns = body.instruction(read + 1).is_return();
    body.field(read)
        .is_some_and(|field| match field.name.strip_suffix("$delegate") {
            Some(delegated) => delegated.eq_ignore_ascii_case(property),
            None => {
                let is_lateinit =
                    body.has_run(read + 1, &[DUP, IFNULL, ARETURN]) && throws_at(body, read + 4);
                field.name.eq_ignore_ascii_case(property) && (only_returns || is_lateinit)
            }
        })
}

/// Stands in for a default method of an interface, makes a companion's method static, or reaches
/// a companion's property in the class around it.
fn forwards_to_a_twin(body: &Body) -> bool {
    let is_twin = |call: Member| {
        let is_stand_in =
            call.owner.ends_with("$DefaultImpls") || call.owner.ends_with("$Companion");
        call.name.ends_with("$jd")
            || call.name == format!("access${}$cp", body.method.name)
            || (is_stand_in && call.name == &*body.method.name)
    };
    let is_plumbing = |at: &usize| {
        matches!(body.opcode(*at), LDC | ILOAD..=ALOAD | GETSTATIC | IRETURN..=RETURN)
            || body.call(*at).is_some_and(|call| call.owner == INTRINSICS)
    };
    let rest: Vec<_> = body.positions().filter(|at| !is_plumbing(at)).collect();
    matches!(rest[..], [only] if body.call(only).is_some_and(is_twin))
}

/// The lines above this one are the file's own. Code that is inlined gets numbers after them,
/// which a source map leads back to where it came from.
pub fn last_own_line(class: &ClassFile) -> Option<u32> {
    let (_, lines) = class.source_map.as_ref()?.split_once("*L\n")?;
    let count = lines.lines().next()?.strip_prefix("1#1,")?;
    count.strip_suffix(":1")?.parse().ok()
}

pub fn is_generated_code(body: &Body, at: usize, fault: Fault) -> bool {
    let after = |opcode| body.sole_predecessor(at) == Some(opcode);
    let field_before = || body.field(at.checked_sub(1)?);
    let target = body.instruction(at).jump_target();
    match fault {
        Fault::SkipCall => {
            (body.call(at)).is_some_and(|call| SUPPORT.iter().any(|it| call.owner.starts_with(it)))
        }
        Fault::Return(_) => {
            field_before().is_some_and(|field| field.owner == "kotlin/Unit")
                || (at > 1 && is_suspension_marker(body, at - 1))
        }
        // The hidden counter of a loop has no name.
        Fault::ReverseIncrement { .. } => {
            body.variable(at).is_none() && !body.code.variables.is_empty()
        }
        Fault::SwapCases => {
            after(GETFIELD)
                && field_before().is_some_and(|field| field.name == "label")
                && suspends(body)
        }
        // The last test of an exhaustive `when` cannot fail.
        Fault::FixJump { is_taken: false }
            if target.is_some_and(|target| {
                body.calls(target + 2, "kotlin/NoWhenBranchMatchedException", "<init>")
            }) =>
        {
            true
        }
        _ => match (body.opcode(at), target) {
            (IF_ACMPEQ | IF_ACMPNE, _) => at > 0 && is_suspension_marker(body, at - 1),
            // A `when` on an enum turns null into the key -1.
            (IFNONNULL, _) => {
                throws_at(body, at + 1) || body.has_run(at + 1, &[POP, ICONST_M1, GOTO, GETSTATIC])
            }
            (IFNULL, Some(target)) => after(DUP) && throws_at(body, target),
            _ => false,
        },
    }
}

/// Whether the failure of a null check or of a `lateinit` property starts here.
fn throws_at(body: &Body, start: usize) -> bool {
    let call = (start..body.positions().end).find(|at| !matches!(body.opcode(*at), POP | LDC));
    (call.and_then(|at| body.call(at)))
        .is_some_and(|call| call.owner == INTRINSICS && call.name.starts_with("throw"))
}

fn fetches_suspension_marker(body: &Body, at: usize) -> bool {
    body.calls_any_named(at, "getCOROUTINE_SUSPENDED")
}

fn suspends(body: &Body) -> bool {
    body.positions()
        .any(|at| fetches_suspension_marker(body, at))
}

/// Whether the value pushed here is the one by which a function says that it has suspended.
fn is_suspension_marker(body: &Body, at: usize) -> bool {
    let is_kept_there = |fetch: usize| {
        fetches_suspension_marker(body, fetch)
            && body.opcode(fetch + 1) == ASTORE
            && body.instruction(fetch + 1).local() == body.instruction(at).local()
    };
    fetches_suspension_marker(body, at) || (body.opcode(at) == ALOAD && (0..at).any(is_kept_there))
}

/// The `equals` tests under the switch on a string's hash code, the test of a loop over an array,
/// and the end of a loop over a closed range.
pub fn idioms(body: &Body) -> Vec<RangeInclusive<usize>> {
    const STRING: &str = "java/lang/String";
    const ARRAY_LOOP: [u8; 8] = [
        ICONST_0,
        ISTORE,
        ALOAD,
        ARRAYLENGTH,
        ISTORE,
        ILOAD,
        ILOAD,
        IF_ICMPGE,
    ];
    const RANGE_END: [u8; 3] = [IF_ICMPEQ, IINC, GOTO];
    let mut stretches = Vec::new();
    for at in body.positions() {
        let goes_back = || {
            body.instruction(at + 2)
                .jump_target()
                .is_some_and(|start| start < at)
        };
        if body.has_run(at, &RANGE_END)
            && goes_back()
            && body.line(at) == body.line(at + 2)
            && !body.has_label(at + 1)
        {
            stretches.push(at..=at + 1);
        }
        if body.has_run(at, &ARRAY_LOOP) && body.variable(at + 5).is_none() {
            stretches.push(at..=at + ARRAY_LOOP.len() - 1);
        }
        if body.calls(at, STRING, "hashCode") {
            let cases = body.instruction(at + 1).targets();
            let compared = cases.filter(|case| body.calls(case + 2, STRING, "equals"));
            stretches.extend(compared.map(|case| case..=case + 3));
        }
    }
    stretches
}
