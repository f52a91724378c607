//! Workers, their protocol and their confinement.

mod allowances;
mod build_guard;
mod circumstances;
mod compiler;
mod confinement;
mod environment;
mod guard;
mod jars;
mod jdk_patches;
mod kotlin;
mod launch;
mod note;
mod options;
mod pack;
mod process;
mod scratch;
mod view;
mod worker;

pub use allowances::{Allowance, Allowances};
pub use build_guard::BuildGuard;
pub use circumstances::{Circumstances, Departure};
pub use compiler::{Compiler, SourceText};
pub use confinement::Confinement;
pub use environment::{for_offspring, inherited_variables};
pub use guard::Guard;
pub use jars::{JACOCO_AGENT, coverage_digest, runtime_jar};
pub use launch::{Confined, Launch};
pub use note::{Note, NoteFile, Trip};
pub use options::heap_bytes;
pub use scratch::Scratch;
pub use worker::{KilledFromOutside, OUT_OF_MEMORY, Reply, Stopped, Worker};
