//! The kinds of fault, and where each of them applies.
//!
//! An operator is a function from an instruction to a [`Fault`] and PIT's description of it. A new
//! operator needs a variant here and such a function. Only a new kind of [`Fault`] also needs a
//! site in the schemata.

mod arithmetic;
mod calls;
mod jumps;
mod returns;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::body::Body;
use super::fault::Fault;

/// The operators of the set `default-1`, which PIT applies when it is not configured.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Operator {
    ConditionalsBoundary,
    NegateConditionals,
    Increments,
    InvertNegs,
    Math,
    VoidMethodCalls,
    TrueReturns,
    FalseReturns,
    PrimitiveReturns,
    EmptyReturns,
    NullReturns,
}

macro_rules! pit_class {
    ($suffix:literal) => {
        concat!("org.pitest.mutationtest.engine.gregor.mutators.", $suffix)
    };
}

impl Operator {
    pub const ALL: [Self; 11] = [
        Self::ConditionalsBoundary,
        Self::NegateConditionals,
        Self::Increments,
        Self::InvertNegs,
        Self::Math,
        Self::VoidMethodCalls,
        Self::TrueReturns,
        Self::FalseReturns,
        Self::PrimitiveReturns,
        Self::EmptyReturns,
        Self::NullReturns,
    ];

    /// The fault that the operator makes of an instruction, with its description.
    pub(super) fn apply(self, body: &Body, at: usize) -> Option<(Fault, String)> {
        match self {
            Self::ConditionalsBoundary => jumps::shift_boundary(body, at),
            Self::NegateConditionals => jumps::negate(body, at),
            Self::Increments => arithmetic::reverse_increment(body, at),
            Self::InvertNegs => arithmetic::drop_negation(body, at),
            Self::Math => arithmetic::swap_operator(body, at),
            Self::VoidMethodCalls => calls::skip_void_call(body, at),
            Self::TrueReturns => returns::boolean(body, at, true),
            Self::FalseReturns => returns::boolean(body, at, false),
            Self::PrimitiveReturns => returns::zero(body, at),
            Self::EmptyReturns => returns::empty(body, at),
            Self::NullReturns => returns::null(body, at),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::ConditionalsBoundary => "CONDITIONALS_BOUNDARY",
            Self::NegateConditionals => "NEGATE_CONDITIONALS",
            Self::Increments => "INCREMENTS",
            Self::InvertNegs => "INVERT_NEGS",
            Self::Math => "MATH",
            Self::VoidMethodCalls => "VOID_METHOD_CALLS",
            Self::TrueReturns => "TRUE_RETURNS",
            Self::FalseReturns => "FALSE_RETURNS",
            Self::PrimitiveReturns => "PRIMITIVE_RETURNS",
            Self::EmptyReturns => "EMPTY_RETURNS",
            Self::NullReturns => "NULL_RETURNS",
        }
    }

    /// The name under which PIT's reports list the operator.
    pub fn pit_class(self) -> &'static str {
        match self {
            Self::ConditionalsBoundary => pit_class!("ConditionalsBoundaryMutator"),
            Self::NegateConditionals => pit_class!("NegateConditionalsMutator"),
            Self::Increments => pit_class!("IncrementsMutator"),
            Self::InvertNegs => pit_class!("InvertNegsMutator"),
            Self::Math => pit_class!("MathMutator"),
            Self::VoidMethodCalls => pit_class!("VoidMethodCallMutator"),
            Self::TrueReturns => pit_class!("returns.BooleanTrueReturnValsMutator"),
            Self::FalseReturns => pit_class!("returns.BooleanFalseReturnValsMutator"),
            Self::PrimitiveReturns => pit_class!("returns.PrimitiveReturnsMutator"),
            Self::EmptyReturns => pit_class!("returns.EmptyObjectReturnValsMutator"),
            Self::NullReturns => pit_class!("returns.NullReturnValsMutator"),
        }
    }
}
