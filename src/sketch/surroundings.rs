//! What a sketch can draw on in its test class.

use super::{Fixture, Host, Op, Qualifier, Step};
use crate::bytecode::package_of;

impl Host {
    pub fn package(&self) -> &str {
        package_of(&self.runs_in)
    }

    /// The steps of all its tests.
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.declaring.scripts.iter().flat_map(|it| &it.steps)
    }

    /// The strings that its tests pass.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.steps().filter_map(Step::text)
    }
}

impl Fixture {
    /// The step that reads it from the instance at `host`.
    pub fn read(&self, host: usize) -> Step {
        let read = Op::Read {
            member: self.member.clone(),
            qualifier: Qualifier::None,
            constant: None,
        };
        Step::new(read, self.ty.clone(), vec![host])
    }
}
