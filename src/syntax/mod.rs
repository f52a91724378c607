//! Test sources: parsing, house style and additive edits.

mod edit;
mod encoding;
mod find;
mod imports;
mod outline;
mod source;
mod style;
#[cfg(test)]
mod tests;

pub use edit::{Addition, Edited};
pub use encoding::decode;
pub use find::find_source;
pub use imports::Import;
pub use source::{Presence, Source};
pub use style::{HouseStyle, Naming};
