//! One fault, and the names by which it is known.

use serde::{Deserialize, Serialize};

use super::MethodRef;
use super::Operator;

/// A mutant's place in its catalog, and the number that the runtime switches on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct MutantNo(pub u32);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mutant {
    pub no: MutantNo,
    /// Stays the same while the method keeps its signature and its earlier mutants of this operator.
    pub id: String,
    /// The binary name, with dots.
    pub class: String,
    /// For a removed annotation, the member that bears it: also a field, or nothing for a class.
    pub method: String,
    pub descriptor: String,
    /// The bare file name that the compiler recorded.
    pub source_file: String,
    /// 0 in a class compiled without line numbers.
    pub line: u32,
    pub operator: Operator,
    /// PIT's instruction indexes: several for the copies of a `finally` block, none for an annotation.
    pub indexes: Vec<u32>,
    /// PIT's block numbers.
    pub blocks: Vec<u32>,
    /// PIT's wording.
    pub description: String,
}

impl Mutant {
    pub fn method_ref(&self) -> MethodRef {
        MethodRef {
            class: self.class.clone(),
            method: self.method.clone(),
            descriptor: self.descriptor.clone(),
        }
    }

    /// The top-level class that it stands in.
    pub fn outermost_class(&self) -> &str {
        self.class.split('$').next().unwrap_or(&self.class)
    }
}
