//! Values to try as arguments, for every generator.

mod dictionary;
mod donors;
mod literals;
mod neighbours;
mod objects;
mod text;

pub use dictionary::Dictionary;
pub use donors::Donors;
pub use literals::Variation;
pub use objects::{Draft, Supplies};
pub use text::tokens;

/// Seeded, and the same on every platform and in every release of its crate.
pub type Chance = rand_chacha::ChaCha8Rng;
