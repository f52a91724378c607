//! What a search knows of one gap, and whether it is still worth a trial.

use super::aim::Aim;
use crate::mutants::{Catalog, MutantNo};
use crate::polish::Finding;
use crate::values::Dictionary;

/// Without `--effort`: a gap is given up after this many trials that came no nearer, or this many in all.
const PATIENCE: u32 = 400;
const MOST_TRIALS: u32 = 3000;
const MOST_INITIALISER_CONSTANTS: usize = 16;
/// How often polish may fail on a gap that seemed caught.
const MOST_SETBACKS: u32 = 8;

pub struct Gap<'a> {
    pub aim: &'a Aim,
    pub constants: Dictionary,
    /// Sketches of the pool by position, sorted by remoteness and then by weight.
    pub starts: Vec<(u32, usize, usize)>,
    /// Those that were new in its method, the latest last.
    pub fresh: Vec<usize>,
    pub trials: u32,
    pub trials_at_progress: u32,
    pub setbacks: u32,
    pub caught: bool,
    /// A test that catches it only by the wording of an error, kept in case nothing better turns up.
    pub fallback: Option<Finding>,
}

impl<'a> Gap<'a> {
    pub fn new(aim: &'a Aim, catalog: &Catalog) -> Self {
        let mut constants = Dictionary::default();
        add_constants(&mut constants, catalog, aim.gap);
        // A limit such as `new BigDecimal("50.00")` stands in the class's initialiser.
        let initialiser = catalog.constants(&catalog.get(aim.gap).class, "<clinit>", "()V");
        initialiser
            .iter()
            .take(MOST_INITIALISER_CONSTANTS)
            .for_each(|it| constants.add_constant(it));
        for (_, caller) in aim.callers.iter().filter(|(calls, _)| *calls == 1).take(3) {
            add_constants(&mut constants, catalog, MutantNo(caller.start));
        }
        Self {
            aim,
            constants,
            starts: Vec::new(),
            fresh: Vec::new(),
            trials: 0,
            trials_at_progress: 0,
            setbacks: 0,
            caught: false,
            fallback: None,
        }
    }

    pub fn is_open(&self) -> bool {
        !self.caught && self.setbacks < MOST_SETBACKS
    }

    pub fn deserves_a_trial(&self, effort: Option<u32>) -> bool {
        let has_budget = match effort {
            Some(effort) => self.trials < effort,
            None => self.trials < MOST_TRIALS && self.trials - self.trials_at_progress < PATIENCE,
        };
        self.is_open() && !self.starts.is_empty() && has_budget
    }

    pub fn why_missed(&self) -> &'static str {
        match self.starts.first() {
            None => "no test of the suite comes near it",
            _ if self.setbacks > 0 => "what it changes cannot be asserted reliably",
            Some((0, ..)) => "nothing that a test can see differs under it",
            Some((1, ..)) => "no input that was tried lands on its boundary",
            Some(_) => "no input that was tried reaches it",
        }
    }
}

/// Adds the constants of the method that a mutant stands in.
pub fn add_constants(dictionary: &mut Dictionary, catalog: &Catalog, mutant: MutantNo) {
    let mutant = catalog.get(mutant);
    for constant in catalog.constants(&mutant.class, &mutant.method, &mutant.descriptor) {
        dictionary.add_constant(&constant);
    }
}
