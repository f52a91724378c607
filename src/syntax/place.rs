//! Where a test's text goes: what the user asks for, and what an addition then records.

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Placement {
    /// As a method after the test that it came from
    #[default]
    Beside,
    /// In a new file beside that test's, so that no existing file changes
    NewClass,
    /// Inside that test if it only adds assertions to it, and else beside it
    InTest,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Place {
    /// A method of a class that exists.
    #[default]
    Beside,
    /// A method of a class whose file is made if it is missing.
    NewClass {
        /// That file without imports or tests, but with the members that this test needs. A file
        /// that exists gains those of them that it lacks.
        template: String,
        /// What the method is indented by, which a template with no members does not show.
        indentation: String,
    },
    /// Statements inside a test that exists.
    InTest {
        /// The statement of that test which they follow.
        follows: String,
        /// How many equal statements come before that one.
        occurrence: usize,
    },
}

impl Place {
    pub fn is_new_class(&self) -> bool {
        matches!(self, Self::NewClass { .. })
    }

    pub fn is_in_test(&self) -> bool {
        matches!(self, Self::InTest { .. })
    }
}
