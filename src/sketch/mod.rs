//! The one form of a test that generators, the oracle and polish edit, and its printer.

mod check;
mod form;
mod host;
mod literal;
mod mocking;
mod places;
mod print;
mod slice;
mod step;
mod surroundings;
mod types;

pub use check::{Access, Argument, Check, Expected, Subject};
pub use form::Sketch;
pub use host::{Fixture, Framework, Host, HostClass, Script};
pub use literal::Literal;
pub use mocking::opens_a_stub;
pub use print::{Page, decapitalised};
pub use slice::is_query;
pub use step::{Member, Op, Parameter, Qualifier, Step};
pub use types::Type;

#[cfg(test)]
mod tests;
