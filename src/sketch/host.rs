//! The test class inside whose set-up a sketch runs.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;

use super::{Member, Step, Type};

/// A class that declares or inherits tests, as the compiler read it.
#[derive(Debug, Deserialize)]
pub struct HostClass {
    /// The binary name.
    pub class: String,
    /// The position of its file among those read together.
    pub source: usize,
    pub framework: Framework,
    /// The test that its copy has gained, which runs a sketch.
    pub driver: String,
    pub has_assert_throws: bool,
    /// How often it calls each assertion: `class#method`, after a dot if the call names the class.
    pub habits: BTreeMap<String, usize>,
    pub fixtures: Vec<Fixture>,
    /// Reads of the constants that its tests could use in place of one another.
    pub constants: Vec<Step>,
    /// The verbatims that compiled.
    pub verbatims: Vec<String>,
    #[serde(rename = "sketches")]
    pub scripts: Vec<Script>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Framework {
    Junit3,
    Junit4,
    Jupiter,
}

/// An instance field of a test class.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Fixture {
    pub member: Arc<Member>,
    #[serde(rename = "type")]
    pub ty: Type,
}

/// All the steps of one test of the suite, or of one of its parameter rows.
#[derive(Debug, Deserialize)]
pub struct Script {
    pub test: String,
    pub steps: Vec<Step>,
}

#[derive(Debug)]
pub struct Host {
    /// The class that is instantiated: `declaring`, or a subclass of it.
    pub runs_in: String,
    pub declaring: Arc<HostClass>,
    pub uses_mocks: bool,
    /// Its tests fail beside another runner.
    pub one_at_a_time: bool,
}
