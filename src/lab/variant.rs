//! The class bytes that a test runs on.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Serialize, Serializer};

use crate::mutants::ClassBytes;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    /// The classes as the build left them.
    Original,
    /// The main classes with every mutant behind a switch.
    Schemata,
    /// The original classes, with JaCoCo's probes in those that are measured.
    Jacoco,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variant {
    pub base: Base,
    /// These shadow main or test classes of the same name, or add new ones.
    pub replacements: Vec<Arc<ClassBytes>>,
}

/// The form that `caseharden.runner.Variant` reads.
impl Serialize for Variant {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Encoded<'a> {
            schemata: bool,
            jacoco: bool,
            replacements: Vec<EncodedClass<'a>>,
        }
        #[derive(Serialize)]
        struct EncodedClass<'a> {
            name: &'a str,
            bytes: String,
        }
        let replacements = self.replacements.iter().map(|class| EncodedClass {
            name: &class.name,
            bytes: STANDARD.encode(&class.bytes),
        });
        Encoded {
            schemata: self.base == Base::Schemata,
            jacoco: self.base == Base::Jacoco,
            replacements: replacements.collect(),
        }
        .serialize(serializer)
    }
}
