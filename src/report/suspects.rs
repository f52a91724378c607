//! The report's suspects. Its names are stable, and its comments are the published schema's.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Proposal;
use crate::syntax::Addition;

/// An input that crashes the code in a way that the code does not declare, with a test that shows it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SuspectEntry {
    /// Stable: made from the host's name and the method's text.
    pub id: String,
    pub module: String,
    /// The exception's binary name. Where a service's log names none, what is wrong with its reply.
    pub exception: String,
    /// The innermost frame in the project's code, such as `shop.Cart.total(Cart.java:31)`. For a
    /// service it starts with the operation.
    pub site: String,
    /// The test source from the project's root, with forward slashes.
    pub file: String,
    /// That file's encoding, as Java names it.
    pub encoding: String,
    /// A test that fails with the exception. Only `apply ID` writes it.
    pub addition: Addition,
    /// The method of the suite that it came from.
    pub from: Option<String>,
    /// Such as `amplify`.
    pub generator: String,
    /// For a service, lines for a shell that do the same, with its address in `BASE_URL`.
    #[serde(default)]
    pub curl: Vec<String>,
}

impl SuspectEntry {
    /// Its test, in the form in which tests are shown and written.
    pub fn test(&self) -> Proposal {
        Proposal {
            id: self.id.clone(),
            module: self.module.clone(),
            file: self.file.clone(),
            encoding: self.encoding.clone(),
            addition: self.addition.clone(),
            from: self.from.clone(),
            generator: self.generator.clone(),
            ..Proposal::default()
        }
    }
}
