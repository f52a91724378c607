//! A mutant as an edit of one source line.
use super::{Catalog, MutantNo};
use std::path::PathBuf;
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineDiff {
    pub file: PathBuf,
    pub line: u32,
    pub before: String,
    pub after: String,
}
pub struct Differ;
impl Differ {
    pub fn new(_source_dirs: &[PathBuf], _encoding: &str) -> Differ {
        Differ
    }
    pub fn diff(&mut self, _catalog: &Catalog, _no: MutantNo) -> Option<LineDiff> {
        None
    }
}
