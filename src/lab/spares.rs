//! Second runners, for units that need two variants at once. They stay warm from unit to unit.

use std::sync::Mutex;

use super::{Lab, Runner, lock};
use crate::stop::Stop;

/// All of one lab. Their JVMs end when this is dropped.
#[derive(Default)]
pub struct SpareRunners(Mutex<Vec<Runner>>);

/// A spare runner, which goes back when this is dropped.
pub struct Loan<'a> {
    runner: Option<Runner>,
    spares: &'a SpareRunners,
}

impl SpareRunners {
    /// The borrower loads a variant first, so that nothing of an earlier unit is left.
    pub fn lend(&self, lab: &Lab, stop: &Stop) -> Loan<'_> {
        let spare = lock(&self.0).pop();
        let mut runner = spare.unwrap_or_else(|| lab.extra_runner(stop));
        runner.obey(stop);
        Loan {
            runner: Some(runner),
            spares: self,
        }
    }
}

impl AsMut<Runner> for Loan<'_> {
    fn as_mut(&mut self) -> &mut Runner {
        self.runner.as_mut().expect("only dropping takes it")
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        lock(&self.spares.0).extend(self.runner.take());
    }
}
