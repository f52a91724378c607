//! The amplifiers by name.

use clap::ValueEnum;

/// One kind of edit to a test's inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Kind {
    /// Other strings
    String,
    /// Other numbers
    Number,
    /// Other characters
    Char,
    /// The opposite boolean
    Boolean,
    /// Arrays with fewer or more elements
    Array,
    /// Another enum constant, or another constant of the same type
    Constant,
    /// A few fixed neighbours of each literal
    FastLiteral,
    /// Null for an argument
    Null,
    /// A call made twice
    DuplicateCall,
    /// A call left out
    RemoveCall,
    /// Another call on one of the test's objects, or on the class aimed at
    AddCall,
    /// A call on what the last call returned
    CallOnResult,
    /// A newly built value for a local variable or an argument
    ReplaceLocal,
}
