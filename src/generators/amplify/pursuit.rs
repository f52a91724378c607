//! What a search looks for when the selector asks for something other than kills.
//!
//! The search then takes its gaps as waypoints only: it steers towards them, runs no mutant, and
//! shows each sketch to a pursuer.

mod all;
mod coverage;

mod change;

use anyhow::Result;

pub use self::change::{ChangePursuit, Place, words_of};

pub use self::all::AnyPursuit;
pub use self::coverage::CoveragePursuit;
use crate::baseline::Test;
use crate::lab::Variant;
use crate::mutants::{Constant, MethodRef, MutantNo};
use crate::oracle::{Oracle, OracleSettings, Probe};
use crate::polish::Finding;
use crate::sketch::Sketch;
use crate::stop::Stop;

/// Shared by all the units of a round, which must not learn from one another through it.
pub trait Pursuit: Sync {
    /// For one unit. `hosts` is the variant that its sketches run on: the schemata, and the copies
    /// of their test classes.
    fn pursuer<'a>(
        &'a self,
        hosts: &Variant,
        oracle: &'a OracleSettings,
        stop: &Stop,
    ) -> Result<Box<dyn Pursuer + 'a>>;

    /// In words, all that its pursuers depend on beyond the module and the settings. Without it, no
    /// unit is stored for a later run.
    fn state(&self) -> Option<String> {
        None
    }

    /// Words and numbers to try as inputs before any others.
    fn suggestions(&self) -> &[Constant] {
        &[]
    }

    /// Methods that a waypoint stands in for, since they have no mutant of their own.
    fn methods_behind(&self, _waypoint: MutantNo) -> &[MethodRef] {
        &[]
    }

    /// Tests to start from that are not in the baseline.
    fn more_tests(&self) -> &[Test] {
        &[]
    }
}

pub trait Pursuer {
    /// `probe` is the sketch's run on the schemata, in which its last step returned or threw.
    fn consider(&mut self, oracle: &mut Oracle, sketch: &Sketch, probe: &Probe)
    -> Result<Interest>;

    /// Whether it has all that lay behind a waypoint, which then gets no more trials.
    fn is_past(&self, _waypoint: MutantNo) -> bool {
        false
    }
}

pub enum Interest {
    None,
    /// It makes no test, but is worth varying further.
    Novel,
    Found(Box<Finding>),
}
