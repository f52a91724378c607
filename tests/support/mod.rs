//! Copies a fixture, compiles it and runs the real binary on it.

mod assistant;
mod checking;
mod dspot;
mod fixture;
mod gradle;
mod jacoco;
#[path = "../../bench/jacoco_report.rs"]
pub mod jacoco_report;
mod libraries;
pub mod llama;
mod marked;
pub mod model_server;
mod outside;
mod run;
#[cfg(target_os = "linux")]
mod running;

pub use assistant::Assistant;
pub use checking::{checked_test, lost_kills, verdicts};
pub use dspot::{dspot, dspot_options};
pub use fixture::{Fixture, copy_folder};
pub use gradle::GradleProject;
pub use libraries::Library;
pub use outside::{git, neighbour, path_with_the_binary, published_json, repository};
pub use run::{Run, caseharden, mutants, run};
#[cfg(target_os = "linux")]
pub use running::{Running, comes_true, processes_in};
