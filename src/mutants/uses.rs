//! What a method uses: hints for whoever looks for inputs that reach its mutants.

use std::collections::BTreeSet;

use super::body::Body;
use super::class_path::ClassPath;
use crate::bytecode::opcode::*;
use crate::bytecode::{Literal, Operand};

/// In the recipe of a string concatenation, these stand for the parts that are not literal.
const RECIPE_MARKERS: [char; 2] = ['\u{1}', '\u{2}'];

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    /// Also a character or a boolean, which bytecode does not tell apart from an int.
    Int(i64),
    Float(f64),
    Text(String),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MethodRef {
    /// The binary name, with dots.
    pub class: String,
    pub method: String,
    pub descriptor: String,
}

impl From<Literal<'_>> for Constant {
    fn from(literal: Literal) -> Self {
        match literal {
            Literal::Int(value) => Self::Int(value.into()),
            Literal::Long(value) => Self::Int(value),
            Literal::Float(value) => Self::Float(value.into()),
            Literal::Double(value) => Self::Float(value),
            Literal::Text(text) => Self::Text(text.to_owned()),
        }
    }
}

pub fn constants(body: &Body) -> Vec<Constant> {
    // The printed form gives floating-point values the total order that they lack.
    let mut seen = BTreeSet::new();
    let all = body.positions().flat_map(|at| constants_at(body, at));
    all.filter(|constant| seen.insert(format!("{constant:?}")))
        .collect()
}

fn constants_at(body: &Body, at: usize) -> Vec<Constant> {
    if let Some(literal) = body.literal(at) {
        return vec![literal.into()];
    }
    if let Some((_, arguments)) = body.dynamic_call(at) {
        let literals = arguments
            .iter()
            .filter_map(|argument| body.class.pool.literal(*argument));
        return literals.flat_map(without_markers).collect();
    }
    match &body.instruction(at).operand {
        Operand::Switch(switch) if !switches_on_a_stand_in(body, at) => {
            let cases = switch
                .cases
                .iter()
                .filter(|(_, target)| *target != switch.default);
            cases.map(|(key, _)| Constant::Int((*key).into())).collect()
        }
        _ if compares_a_number_with_zero(body, at) => vec![Constant::Int(0)],
        _ => Vec::new(),
    }
}

fn without_markers(literal: Literal) -> Vec<Constant> {
    match literal {
        Literal::Text(recipe) => {
            let parts = recipe.split(RECIPE_MARKERS).filter(|part| !part.is_empty());
            parts.map(|part| Constant::Text(part.to_owned())).collect()
        }
        number => vec![number.into()],
    }
}

/// The keys of a switch on a string, an enum or a pattern are the compiler's, and match no input.
fn switches_on_a_stand_in(body: &Body, at: usize) -> bool {
    let before = at.saturating_sub(1);
    body.calls(before, "java/lang/String", "hashCode")
        || body.opcode(before) == INVOKEDYNAMIC
        || (before.saturating_sub(1)..at).any(|earlier| body.calls_any_named(earlier, "ordinal"))
}

fn compares_a_number_with_zero(body: &Body, at: usize) -> bool {
    matches!(body.opcode(at), IFEQ..=IFLE)
        && !matches!(body.sole_predecessor(at), Some(LCMP..=DCMPG))
        && body.declared_type_before(at) != Some("Z")
}

pub fn callees(body: &Body, class_path: &ClassPath) -> Vec<MethodRef> {
    let mut seen = BTreeSet::new();
    (body.positions().flat_map(|at| body.methods_named_at(at)))
        .filter_map(|callee| {
            Some(MethodRef {
                class: class_path.get(callee.owner)?.binary_name(),
                method: callee.name.to_owned(),
                descriptor: callee.descriptor.to_owned(),
            })
        })
        .filter(|callee| seen.insert(callee.clone()))
        .collect()
}

pub fn calls(body: &Body) -> Vec<MethodRef> {
    let named = body.positions().flat_map(|at| body.methods_named_at(at));
    let calls = named.map(|callee| MethodRef {
        class: callee.owner.replace('/', "."),
        method: callee.name.to_owned(),
        descriptor: callee.descriptor.to_owned(),
    });
    Vec::from_iter(BTreeSet::from_iter(calls))
}

pub fn tested_classes(body: &Body) -> Vec<String> {
    let places =
        (body.positions()).filter(|at| matches!(body.opcode(*at), INSTANCEOF | LDC | LDC_W));
    let classes =
        places.filter_map(|at| body.class.pool.class(body.instruction(at).constant()?).ok());
    let classes = classes.filter(|it| !it.starts_with('['));
    classes.map(|it| it.replace('/', ".")).collect()
}
