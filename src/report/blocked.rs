//! The part of `report.json` that says what became of blocked code, and the patch that goes with it.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Changes, Diff};
use crate::map::BarrierKind;
use crate::store::Edit;

pub const REFACTORING_FILE: &str = "refactoring.patch";
/// `git apply` and `patch` pass over what stands before the first file.
const PREFACE: &str = "\
THIS PATCH CHANGES MAIN CODE. caseharden never applies it.

It moves code that no test could reach into package-private methods, and adds tests that call them.
The project's own build has not run it. Review it, and apply it with `git apply`.

";

/// A condition that no search can invert, or a call that none can make succeed.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct BlockedEntry {
    pub module: String,
    /// The binary name.
    pub class: String,
    pub method: String,
    pub descriptor: String,
    pub file: String,
    pub line: u32,
    pub kind: BarrierKind,
    /// The library's method that is responsible.
    pub call: String,
    /// The binary name of a type whose mock would get a test past it.
    pub collaborator: Option<String>,
    /// The lines behind it.
    pub lines: Vec<u32>,
    pub fate: Fate,
    /// Why it is `refused` or `untested`.
    pub reason: Option<String>,
    /// The name of the method that `refactoring.patch` adds for it.
    pub extracted_method: Option<String>,
    /// They are in `refactoring.patch`, and in no other figure of this report.
    pub tests: Vec<BlockedTest>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    /// A test of the suite reaches a mutant behind it.
    PassedBySuite,
    /// A proposal kills a mutant behind it.
    PassedBySearch,
    /// `refactoring.patch` has a method for the code behind it, with tests.
    Extracted,
    /// That code cannot be extracted soundly.
    Refused,
    /// It could be, and no test of it was found.
    Untested,
}

/// A test that passed the gate on the refactored class.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct BlockedTest {
    /// The binary name of the test class.
    pub host: String,
    pub name: String,
    pub file: String,
    pub text: String,
    /// Its proof.
    pub kills: Vec<BlockedKill>,
}

/// A mutant of an extracted method. Its id and its lines are those of the refactored class.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct BlockedKill {
    pub id: String,
    pub line: u32,
    pub description: String,
    pub diff: Option<Diff>,
}

impl Changes {
    /// These tests after the edits to main code that they need. Empty if there are no edits.
    pub fn into_refactoring(mut self, edits: Vec<Edit>) -> Result<Vec<u8>> {
        if edits.is_empty() {
            return Ok(Vec::new());
        }
        self.files.splice(0..0, edits);
        Ok([PREFACE.as_bytes(), &self.to_patch()?].concat())
    }
}
