//! Values to try as arguments, for every generator.

mod dictionary;
mod literals;
mod text;

pub use dictionary::Dictionary;
pub use literals::Variation;
pub use text::tokens;

/// Seeded, and the same on every platform and in every release of its crate.
pub type Chance = rand_chacha::ChaCha8Rng;
