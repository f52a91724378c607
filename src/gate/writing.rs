//! What the user can say about the text that ships.

use clap::ValueEnum;

use crate::project::FormatCommand;
use crate::syntax::Placement;

#[derive(Clone, Debug, Default)]
pub struct Writing {
    pub placement: Placement,
    pub comments: Comments,
    pub format_command: Option<FormatCommand>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Comments {
    /// No comment
    #[default]
    None,
    /// Which test it came from, and how it differs
    Change,
    /// What it catches or covers
    Proof,
    /// Both
    All,
}
