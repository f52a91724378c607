//! Workers, their protocol and their confinement.

mod circumstances;
mod compiler;
mod environment;
mod jars;
mod jdk_patches;
mod launch;
mod options;
mod process;
mod scratch;
mod view;
mod worker;

pub use circumstances::{Circumstances, Departure};
pub use compiler::{Compiler, SourceText};
pub use environment::inherited_variables;
pub use jars::runtime_jar;
pub use launch::{Confined, Launch};
pub use options::heap_bytes;
pub use worker::{KilledFromOutside, OUT_OF_MEMORY, Reply, Stopped, Worker};
