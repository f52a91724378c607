//! Makes a sketch that catches a mutant into one that reads well: small, simple and named.

mod conditions;
mod minimise;
mod name;
mod shrink;
mod words;

pub use minimise::{Finding, minimise, smallest};
pub use name::name;
