//! Test sources: parsing, house style and additive edits.

mod code;
mod comment;
mod declarations;
mod edit;
mod encoding;
mod escapes;
mod extraction;
mod find;
mod formatted;
mod furnish;
mod helpers;
mod import_layout;
mod imports;
mod in_test;
mod inputs;
mod kotlin;
mod language;
mod margins;
mod new_class;
mod offered_imports;
mod outline;
mod place;
#[cfg(test)]
mod placement_tests;
mod source;
mod style;
#[cfg(test)]
mod tests;
mod tokens;
mod trimming;
mod written;
#[cfg(test)]
mod written_tests;

pub use code::Presence;
pub use comment::comment;
pub use edit::{Addition, Edited};
pub use encoding::decode;
pub use extraction::Extraction;
pub use find::find_source;
pub use imports::Import;
pub use inputs::{Input, MethodText};
pub use language::Language;
pub use new_class::{NewClass, new_class_names};
pub use place::{Place, Placement};
pub use source::Source;
pub use style::{HouseStyle, Naming};
pub use written::{Snippet, WrittenTest};
