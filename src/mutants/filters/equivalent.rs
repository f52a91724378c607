//! Mutants that plainly behave like the original.

use crate::bytecode::Literal;
use crate::bytecode::opcode::*;
use crate::mutants::Operator;
use crate::mutants::body::Body;

const EMPTY_FACTORIES: [(&str, &str); 8] = [
    ("java/util/Collections", "emptyList"),
    ("java/util/Collections", "emptyMap"),
    ("java/util/Collections", "emptySet"),
    ("java/util/List", "of"),
    ("java/util/Map", "of"),
    ("java/util/Optional", "empty"),
    ("java/util/Set", "of"),
    ("java/util/stream/Stream", "empty"),
];

pub fn changes_nothing(body: &Body, at: usize, operator: Operator) -> bool {
    let pushes_replacement = match operator {
        Operator::Math => return multiplies_by_minus_one(body, at),
        Operator::RemoveEqualElse => return is_shortcut_of_equals(body, at),
        Operator::TrueReturns => pushes_true,
        Operator::FalseReturns | Operator::PrimitiveReturns | Operator::EmptyReturns => {
            pushes_zero_or_empty
        }
        Operator::NullReturns => |body: &Body, at| body.opcode(at) == ACONST_NULL,
        _ => return false,
    };
    // Only the path that falls into the return is looked at. So `return a > b`, which ends by
    // pushing false, keeps just the mutant that returns true.
    at > 0
        && (pushes_replacement(body, at - 1)
            || origin_of_local(body, at - 1).is_some_and(|origin| pushes_replacement(body, origin)))
}

/// Where the reference that is loaded here was last pushed, going by the order of the code alone.
fn origin_of_local(body: &Body, load: usize) -> Option<usize> {
    let local = body
        .instruction(load)
        .local()
        .filter(|_| body.opcode(load) == ALOAD);
    (0..load)
        .rfind(|at| body.opcode(*at) == ASTORE && body.instruction(*at).local() == local)?
        .checked_sub(1)
}

fn pushes_true(body: &Body, at: usize) -> bool {
    body.opcode(before_boxing(body, at)) == ICONST_1 || reads_boolean_constant(body, at, "TRUE")
}

fn pushes_zero_or_empty(body: &Body, at: usize) -> bool {
    matches!(
        body.opcode(before_boxing(body, at)),
        ICONST_0 | LCONST_0 | FCONST_0 | DCONST_0
    ) || reads_boolean_constant(body, at, "FALSE")
        || body.literal(at) == Some(Literal::Text(""))
        || body.call(at).is_some_and(|call| {
            call.descriptor.starts_with("()") && EMPTY_FACTORIES.contains(&(call.owner, call.name))
        })
}

fn before_boxing(body: &Body, at: usize) -> usize {
    let boxes = body.calls_any_named(at, "valueOf") && body.result_type().starts_with('L');
    at.saturating_sub(boxes.into())
}

fn reads_boolean_constant(body: &Body, at: usize, name: &str) -> bool {
    body.field(at)
        .is_some_and(|field| field.owner == "java/lang/Boolean" && field.name == name)
}

/// Dividing by -1 gives the same.
fn multiplies_by_minus_one(body: &Body, at: usize) -> bool {
    matches!(body.opcode(at), IMUL..=DMUL)
        && at > 0
        && !body.has_label(at)
        && matches!(
            body.literal(at - 1),
            Some(
                Literal::Int(-1) | Literal::Long(-1) | Literal::Float(-1.0) | Literal::Double(-1.0)
            )
        )
}

/// `if (this == other) return true` only saves time.
fn is_shortcut_of_equals(body: &Body, at: usize) -> bool {
    body.is_named("equals", "(Ljava/lang/Object;)Z")
        && matches!(body.opcode(at), IF_ACMPEQ | IF_ACMPNE)
        && at >= 2
        && body.has_run(at - 2, &[ALOAD, ALOAD])
        && body.has_no_labels(at - 1..at + 1)
}
