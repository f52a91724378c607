//! Copies a fixture, compiles it and runs the real binary on it.

mod fixture;
mod libraries;
mod marked;
mod run;

pub use fixture::{Fixture, copy_folder};
pub use libraries::Library;
pub use run::{Run, caseharden, mutants, run};
