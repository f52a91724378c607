//! The gate's rules for "adds something".

use clap::ValueEnum;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Selector {
    /// It kills a mutant that the suite does not
    #[default]
    Kills,
    /// It covers an instruction that neither the suite nor another proposal does
    Coverage,
    /// Stricter than coverage: by itself it covers more of some line than the whole suite does
    Lines,
    /// It passes on one version and fails on the other
    Change,
    /// It builds, passes, is stable and is no copy
    All,
}

impl Selector {
    /// As the command line spells it.
    pub fn name(self) -> String {
        let value = self.to_possible_value();
        value.map_or_else(String::new, |it| it.get_name().to_owned())
    }
}
