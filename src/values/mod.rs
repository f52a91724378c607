//! Values to try as arguments, for every generator.

mod dictionary;
mod donors;
mod hint;
mod invented;
mod literals;
mod neighbours;
mod objects;
mod text;

use rand::SeedableRng;

pub use dictionary::Dictionary;
pub use donors::Donors;
pub use hint::Hint;
pub use invented::{CHARSET, takes_a_file};
pub use literals::Variation;
pub use objects::{Draft, Supplies};
pub use text::tokens;

/// Seeded, and the same on every platform and in every release of its crate.
pub type Chance = rand_chacha::ChaCha8Rng;

/// The random choices of a piece of work follow from the run's seed and the work's own id alone.
pub fn chance_for(seed: u64, id: &str) -> Chance {
    let mut hasher = blake3::Hasher::new();
    hasher.update(&seed.to_le_bytes()).update(id.as_bytes());
    Chance::from_seed(hasher.finalize().into())
}
