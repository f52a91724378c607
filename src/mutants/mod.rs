//! The faults that can be put into a module's classes, and the class files that hold them.

mod catalog;
mod diff;
mod mutant;
mod operators;

pub use catalog::{Catalog, ClassBytes, Constant, MethodRef};
pub use diff::{Differ, LineDiff};
pub use mutant::{Mutant, MutantNo};
pub use operators::Operator;
