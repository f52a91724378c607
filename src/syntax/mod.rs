//! Test sources: parsing, house style and additive edits.

mod code;
mod comment;
mod edit;
mod encoding;
mod escapes;
mod find;
mod formatted;
mod furnish;
mod imports;
mod in_test;
mod inputs;
mod new_class;
mod outline;
mod place;
#[cfg(test)]
mod placement_tests;
mod source;
mod style;
#[cfg(test)]
mod tests;

pub use code::Presence;
pub use comment::comment;
pub use edit::{Addition, Edited};
pub use encoding::decode;
pub use find::find_source;
pub use imports::Import;
pub use inputs::{Input, MethodText};
pub use new_class::{NewClass, new_class_names};
pub use place::{Place, Placement};
pub use source::Source;
pub use style::{HouseStyle, Naming};
