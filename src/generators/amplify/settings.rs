//! What the user can say about how tests are amplified.

use std::collections::BTreeSet;

use clap::ValueEnum;

use crate::edits::Kind;

const USUAL_MAX_SKETCHES: usize = 200;

/// How the trials are shared out among all the sketches that the amplifiers could make.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Distributor {
    /// To those that come nearest to a gap
    #[default]
    Aim,
    /// At random
    Random,
    /// To those whose text differs most from the others'
    TextualDistance,
    /// Evenly among the amplifiers and the tests
    FairShare,
}

#[derive(Clone, Debug, Default)]
pub struct Amplifying {
    pub amplifiers: BTreeSet<Kind>,
    pub distributor: Distributor,
    /// How many edits may build on one another. By default any number when aiming, and else one.
    pub iterations: Option<u32>,
    /// The most sketches made from one test in one round. By default any number when aiming.
    pub max_sketches: Option<usize>,
    /// Copy whole tests with their assertions, and change only their inputs.
    pub keep_assertions: bool,
    pub max_assertions: Option<usize>,
    /// No test moves to the test class of the code that it calls.
    pub stays_in_its_class: bool,
}

impl Amplifying {
    /// For the distributors that do not aim.
    pub(super) fn rounds(&self) -> u32 {
        self.iterations.unwrap_or(1)
    }

    pub(super) fn sketches_per_round(&self) -> usize {
        self.max_sketches.unwrap_or(USUAL_MAX_SKETCHES)
    }

    /// How many sketches one amplifier offers the distributor. One that picks by their texts needs a choice.
    pub(super) fn sketches_per_amplifier(&self) -> usize {
        match self.distributor {
            Distributor::TextualDistance => usize::MAX,
            _ => self.sketches_per_round(),
        }
    }

    pub(super) fn adds_calls(&self) -> bool {
        self.amplifiers.contains(&Kind::AddCall)
    }
}
