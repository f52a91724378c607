//! The kinds of fault, and where each of them applies.
//!
//! Most operators are a function from an instruction to a [`Fault`] and a description of it. A new
//! one needs a variant here, a row in `NAMED` and such a function. Only a new kind of [`Fault`]
//! also needs a site in the schemata. The operators that remove annotations change no instruction,
//! and are applied by `declarations`.

mod arithmetic;
mod calls;
mod jumps;
mod returns;
mod set;

use super::body::Body;
use super::fault::Fault;
use super::stub::Stub;
use jumps::Check;

pub use set::OperatorSet;
pub(super) use set::members;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
    RemoveEqualElse,
    RemoveOrderElse,
    RemoveEqualIf,
    RemoveOrderIf,
    ExperimentalSwitch,
    /// One of Descartes' operators.
    ReplaceBody(Stub),
    ValidationAnnotations,
    SecurityAnnotations,
    TransactionAnnotations,
    /// No operator: a model wrote the fault. It is in no set.
    Written,
}

/// The name of [`Operator::Written`].
const WRITTEN: &str = "MODEL_WRITTEN";

macro_rules! pit {
    ($suffix:literal) => {
        Some(concat!(
            "org.pitest.mutationtest.engine.gregor.mutators.",
            $suffix
        ))
    };
}

/// Every operator but Descartes', with its name and the class that PIT has for it.
#[rustfmt::skip]
const NAMED: [(Operator, &str, Option<&str>); 19] = {
    use Operator::*;
    [
        (ConditionalsBoundary, "CONDITIONALS_BOUNDARY", pit!("ConditionalsBoundaryMutator")),
        (NegateConditionals, "NEGATE_CONDITIONALS", pit!("NegateConditionalsMutator")),
        (Increments, "INCREMENTS", pit!("IncrementsMutator")),
        (InvertNegs, "INVERT_NEGS", pit!("InvertNegsMutator")),
        (Math, "MATH", pit!("MathMutator")),
        (VoidMethodCalls, "VOID_METHOD_CALLS", pit!("VoidMethodCallMutator")),
        (TrueReturns, "TRUE_RETURNS", pit!("returns.BooleanTrueReturnValsMutator")),
        (FalseReturns, "FALSE_RETURNS", pit!("returns.BooleanFalseReturnValsMutator")),
        (PrimitiveReturns, "PRIMITIVE_RETURNS", pit!("returns.PrimitiveReturnsMutator")),
        (EmptyReturns, "EMPTY_RETURNS", pit!("returns.EmptyObjectReturnValsMutator")),
        (NullReturns, "NULL_RETURNS", pit!("returns.NullReturnValsMutator")),
        (RemoveEqualElse, "REMOVE_CONDITIONALS_EQUAL_ELSE", pit!("RemoveConditionalMutator_EQUAL_ELSE")),
        (RemoveOrderElse, "REMOVE_CONDITIONALS_ORDER_ELSE", pit!("RemoveConditionalMutator_ORDER_ELSE")),
        (RemoveEqualIf, "REMOVE_CONDITIONALS_EQUAL_IF", pit!("RemoveConditionalMutator_EQUAL_IF")),
        (RemoveOrderIf, "REMOVE_CONDITIONALS_ORDER_IF", pit!("RemoveConditionalMutator_ORDER_IF")),
        (ExperimentalSwitch, "EXPERIMENTAL_SWITCH", pit!("experimental.SwitchMutator")),
        (ValidationAnnotations, "VALIDATION_ANNOTATIONS", None),
        (SecurityAnnotations, "SECURITY_ANNOTATIONS", None),
        (TransactionAnnotations, "TRANSACTION_ANNOTATIONS", None),
    ]
};

impl Operator {
    /// Each operator with its name, and with the name that a report in PIT's formats gives it.
    fn table() -> impl Iterator<Item = (Self, &'static str, &'static str)> {
        let named = NAMED.map(|(operator, name, class)| (operator, name, class.unwrap_or(name)));
        let stubs = Stub::all().map(|(stub, id)| (Self::ReplaceBody(stub), id, id));
        named.into_iter().chain(stubs)
    }

    pub(super) fn all() -> impl Iterator<Item = Self> {
        Self::table().map(|(operator, ..)| operator)
    }

    /// The operator with exactly this name.
    pub(super) fn named(name: &str) -> Option<Self> {
        Self::table().find(|row| row.1 == name).map(|row| row.0)
    }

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
            Self::RemoveEqualElse => jumps::remove(body, at, Check::Equality, true),
            Self::RemoveOrderElse => jumps::remove(body, at, Check::Order, true),
            Self::RemoveEqualIf => jumps::remove(body, at, Check::Equality, false),
            Self::RemoveOrderIf => jumps::remove(body, at, Check::Order, false),
            Self::ExperimentalSwitch => jumps::swap_cases(body, at),
            Self::ReplaceBody(stub) => (at == 0).then(|| returns::stub(body, stub))?,
            Self::ValidationAnnotations
            | Self::SecurityAnnotations
            | Self::TransactionAnnotations
            | Self::Written => None,
        }
    }

    pub fn name(self) -> &'static str {
        let row = Self::table().find(|row| row.0 == self);
        row.map_or(WRITTEN, |(_, name, _)| name)
    }

    /// The name under which PIT's reports list the operator. Descartes' have their bare ids there.
    pub fn pit_class(self) -> &'static str {
        let row = Self::table().find(|row| row.0 == self);
        row.map_or(WRITTEN, |(.., class)| class)
    }

    pub fn replaces_the_body(self) -> bool {
        matches!(self, Self::ReplaceBody(_))
    }

    pub(super) fn removes_an_annotation(self) -> bool {
        matches!(
            self,
            Self::ValidationAnnotations | Self::SecurityAnnotations | Self::TransactionAnnotations
        )
    }
}
