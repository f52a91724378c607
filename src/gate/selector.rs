//! The gate's rules for "adds something".

use clap::ValueEnum;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Selector {
    /// It kills a mutant that the suite does not
    #[default]
    Kills,
    /// It runs instructions that the suite does not, on a path of its own
    Coverage,
    /// It runs more of some line than any one test of the suite
    Lines,
    /// It passes on one version and fails on the other
    Change,
    /// It builds, passes and is stable
    All,
}
