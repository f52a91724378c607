//! DSpot's output folder. Scripts read its names and its fixed phrases, so those are DSpot's to the letter.

mod classes;
mod figures;
mod folder;

use std::path::PathBuf;

pub use self::classes::{Shape, Written, written_classes};
pub use self::folder::{Folder, PitFormat};
use super::Report;

/// What one test class came to.
pub struct Amplification<'a> {
    pub class: &'a TestClass,
    pub report: Report,
    /// The whole suite's verdicts, under the selector `kills`.
    pub baseline: Option<&'a Report>,
}

pub struct TestClass {
    /// Qualified, and top-level.
    pub name: String,
    pub module: String,
    pub file: PathBuf,
    pub encoding: String,
    /// Its tests, with those of the classes inside it.
    pub tests: Vec<String>,
    /// Those that are to be amplified.
    pub chosen: Vec<String>,
}
