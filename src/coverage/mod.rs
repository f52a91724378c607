//! Instruction and line coverage, as JaCoCo measures it.
//!
//! [`Jacoco`] puts its probes into the original classes, a runner says which [`Probes`] a test set,
//! and a [`Ledger`] says what those add to the tests before it.

mod jacoco;
mod ledger;
mod probes;
mod suite;

pub use jacoco::{Class, Counters, Jacoco, Line};
pub use ledger::{AddedLine, Gain, Ledger, Measure, Missed, Place};
pub use probes::{Probe, Probes};
pub use suite::{TestClass, probes_of_suite};
