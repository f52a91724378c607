//! The faults that can be put into a module's classes, and the class files that hold them.
//!
//! `operators` propose faults, `filters` drop those that are not the programmer's concern, and
//! `discovery` names what is left. The [`Catalog`] does this for a whole module and keeps the
//! `schemata`: each class rewritten once, with all its mutants behind a switch.

mod alone;
mod body;
mod catalog;
mod class_path;
mod declarations;
mod diff;
mod discovery;
mod fault;
mod filters;
mod members;
mod mutant;
mod operators;
mod pit_numbering;
mod schemata;
mod silence;
mod sources;
mod stub;
#[cfg(test)]
mod tests;
mod uses;
mod written;

pub use catalog::{Catalog, ClassBytes};
pub use diff::{Differ, LineDiff};
pub use mutant::{Mutant, MutantNo};
pub use operators::{Operator, OperatorSet};
pub use schemata::{Target, Tracer};
pub use silence::{MARKER as SILENCING_MARKER, SilenceRule, Silencer};
pub use sources::Sources;
pub use uses::{Constant, MethodRef};
pub use written::WrittenFault;
