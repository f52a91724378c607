//! The test class inside whose set-up a sketch runs.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Member, Sketch, Step, Type};

/// A class that declares or inherits tests, as the compiler read it.
#[derive(Debug, Default, Deserialize)]
pub struct HostClass {
    /// The binary name.
    pub class: String,
    /// The position of its file among those read together.
    pub source: usize,
    /// Of its first test. The others may have another.
    pub framework: Framework,
    /// A test that its copy has gained, which runs a sketch as that first test is run.
    pub driver: String,
    /// Whether its JUnit 4 or TestNG is recent enough to have that method.
    pub has_assert_throws: bool,
    /// How often it calls each assertion, matcher and method of Mockito: `class#method`, after a dot
    /// if the call names the class. An annotation that expects an exception is `class#expected`.
    pub habits: BTreeMap<String, usize>,
    /// The name of its `ExpectedException` rule.
    pub exception_rule: Option<String>,
    pub fixtures: Vec<Fixture>,
    /// The field with a folder that its framework makes for each test.
    pub temp_folder: Option<Fixture>,
    /// Reads of the constants that its tests could use in place of one another.
    pub constants: Vec<Step>,
    /// The verbatims that compiled.
    pub verbatims: Vec<String>,
    #[serde(rename = "sketches")]
    pub scripts: Vec<Script>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Framework {
    Junit3,
    Junit4,
    #[default]
    Jupiter,
    Testng,
}

/// An instance field of a test class.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fixture {
    pub member: Arc<Member>,
    #[serde(rename = "type")]
    pub ty: Type,
    /// As far as its annotations and its class's source tell.
    #[serde(default)]
    pub is_mock: bool,
}

/// All the steps of one test of the suite, or of one of its parameter rows.
#[derive(Debug, Deserialize)]
pub struct Script {
    pub test: String,
    pub setting: Setting,
    pub steps: Vec<Step>,
}

/// How a test of the suite is declared. The tests that are made from it are declared alike.
#[derive(Debug, Deserialize)]
pub struct Setting {
    pub framework: Framework,
    /// The test of the class's copy that runs a sketch in the same set-up.
    pub driver: String,
    /// Its name or its class makes it a test, with no annotation.
    pub is_bare: bool,
    /// Its own groups, tags or, by their binary names, categories.
    pub tags: Vec<String>,
    /// The annotations that set up its transaction, user or data, each with the source of its arguments.
    pub annotations: Vec<(Type, String)>,
    /// The declarations of the parameters that extensions fill, by name. Steps read them as fields.
    pub injected: BTreeMap<String, String>,
}

#[derive(Debug, Default)]
pub struct Host {
    /// The class that is instantiated: `declaring`, or a subclass of it.
    pub runs_in: String,
    pub declaring: Arc<HostClass>,
    pub uses_mocks: bool,
    /// Each of its tests runs once for each of the class's parameter rows.
    pub has_rows: bool,
    /// Its tests fail beside another runner.
    pub one_at_a_time: bool,
}

impl Sketch {
    /// That of its parent or, if it has moved to another class, of that class's least tagged test.
    pub fn setting(&self) -> Option<&Setting> {
        let scripts = || self.host.declaring.scripts.iter();
        let parent = scripts().find(|it| *it.test == *self.parent);
        let model = parent.or_else(|| scripts().min_by_key(|it| it.setting.tags.len()));
        model.map(|it| &it.setting)
    }

    pub fn framework(&self) -> Framework {
        (self.setting()).map_or(self.host.declaring.framework, |it| it.framework)
    }

    pub fn driver(&self) -> &str {
        (self.setting()).map_or(&self.host.declaring.driver, |it| &it.driver)
    }
}
