//! Makes a sketch that catches a mutant into one that reads well: small, simple and named.

mod comparison;
mod conditions;
mod finding;
mod flaws;
mod forms;
mod gist;
mod incidental;
mod inputs;
mod minimise;
mod name;
mod outcome;
mod purpose;
mod shrink;
mod situations;
mod texts;
mod words;

pub use finding::Finding;
pub use flaws::{TOO_FLAWED, of_steps as flaws_of_steps};
pub use incidental::{mark_incidental, mark_incidental_constants};
pub use minimise::{minimise, minimise_crash, plainest, smallest};
pub use name::{first_free, name, name_for_a_copy, name_for_siblings, spell};
pub use purpose::Purpose;
pub use words::of_identifier as words_of_identifier;
