//! Workers, their protocol and their confinement.

mod jars;
mod process;
mod worker;

pub use jars::runtime_jar;
pub use worker::{Reply, Worker};
