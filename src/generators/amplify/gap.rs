//! What a search knows of one gap, and whether it is still worth a trial.

use rand::seq::IndexedRandom;

use super::Amplifying;
use super::aim::{Aim, PER_CALL};
use super::doors::doors_to;
use super::unit::Context;
use crate::edits::Door;
use crate::edits::Kind;
use crate::mutants::{Catalog, MutantNo};
use crate::polish::{Finding, TOO_FLAWED};
use crate::sketch::Sketch;
use crate::values::{Chance, Dictionary};

/// Without `--effort`: a gap is given up after this many trials that came no nearer, or this many in all.
const PATIENCE: u32 = 500;
const MOST_TRIALS: u32 = 3000;
/// Once it has a test that could be offered, a better one is looked for this long.
const PATIENCE_FOR_A_BETTER_TEST: u32 = 150;
const MOST_INITIALISER_CONSTANTS: usize = 16;
/// How many sketches that catch it are polished, and how many of them may be alike.
const MOST_ATTEMPTS: usize = 8;
const MOST_ALIKE_ATTEMPTS: usize = 2;
/// A heavier sketch is slow to polish, and is left alone once the gap has had two chances.
const HEAVIEST_LATE_ATTEMPT: usize = 36;

/// How likely each amplifier is: for a gap whose method no sketch has entered, for one that is yet
/// to be infected, and for one whose effect is yet to be seen.
const ODDS: [(Kind, [u32; 3]); 13] = [
    (Kind::String, [16, 30, 24]),
    (Kind::Number, [10, 22, 16]),
    (Kind::Char, [3, 8, 6]),
    (Kind::Boolean, [3, 3, 3]),
    (Kind::Array, [4, 6, 6]),
    (Kind::Constant, [3, 4, 4]),
    (Kind::FastLiteral, [1, 2, 2]),
    (Kind::Null, [1, 3, 3]),
    (Kind::DuplicateCall, [1, 2, 2]),
    (Kind::RemoveCall, [1, 2, 2]),
    (Kind::AddCall, [40, 10, 14]),
    (Kind::CallOnResult, [4, 1, 4]),
    (Kind::ReplaceLocal, [8, 10, 8]),
];

pub struct Gap<'a> {
    pub aim: &'a Aim,
    pub constants: Dictionary,
    pub doors: Vec<Door<'a>>,
    /// Sketches of the pool by position, sorted by remoteness and then by weight.
    pub starts: Vec<(u32, usize, usize)>,
    /// Those that were new in its method, the latest last.
    pub fresh: Vec<usize>,
    pub trials: u32,
    pub trials_at_progress: u32,
    /// The flaws of the best test that catches it.
    flaws: Option<usize>,
    /// What each sketch that was polished for it had in common with its likes.
    attempts: Vec<String>,
}

impl<'a> Gap<'a> {
    pub fn new(aim: &'a Aim, context: &Context<'a>) -> Self {
        let catalog = context.catalog;
        let mut constants = Dictionary::default();
        let suggestions = context.pursuit.iter().flat_map(|it| it.suggestions());
        suggestions.for_each(|it| constants.add_constant(it));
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
            doors: doors_to(aim, &context.supplies.index),
            starts: Vec::new(),
            fresh: Vec::new(),
            trials: 0,
            trials_at_progress: 0,
            flaws: None,
            attempts: Vec::new(),
        }
    }

    pub fn is_open(&self) -> bool {
        self.flaws != Some(0) && self.attempts.len() < MOST_ATTEMPTS
    }

    pub fn is_infected(&self) -> bool {
        matches!(self.starts.first(), Some((0, ..)))
    }

    pub fn deserves_a_trial(&self, effort: Option<u32>) -> bool {
        let idle = self.trials - self.trials_at_progress;
        let has_a_test = self.flaws.is_some_and(|it| it < TOO_FLAWED);
        let has_budget = match effort {
            Some(effort) => self.trials < effort,
            None => self.trials < MOST_TRIALS && idle < PATIENCE,
        };
        self.is_open()
            && !self.starts.is_empty()
            && has_budget
            && !(has_a_test && idle >= PATIENCE_FOR_A_BETTER_TEST)
    }

    pub fn pick_amplifier(&self, settings: &Amplifying, chance: &mut Chance) -> Option<Kind> {
        let stage = match self.starts.first() {
            Some((0, ..)) => 2,
            Some((remoteness, ..)) if *remoteness < PER_CALL => 1,
            _ => 0,
        };
        let odds = |(kind, odds): &(Kind, [u32; 3])| {
            odds[stage] * u32::from(settings.amplifiers.contains(kind))
        };
        ODDS.choose_weighted(chance, odds)
            .ok()
            .map(|(kind, _)| *kind)
    }

    /// Takes note of a sketch that catches it. False if enough like it have been polished.
    pub fn attempt(&mut self, sketch: &Sketch, throws: bool) -> bool {
        let call = sketch.last_step().member().map(|it| it.key());
        let likeness = format!("{} {call:?} {throws}", sketch.parent);
        let alike = self.attempts.iter().filter(|it| **it == likeness).count();
        let is_welcome = self.is_open()
            && alike < MOST_ALIKE_ATTEMPTS
            && (self.attempts.len() < 2 || sketch.weight() <= HEAVIEST_LATE_ATTEMPT);
        self.attempts.extend(is_welcome.then_some(likeness));
        is_welcome
    }

    pub fn caught_with(&mut self, flaws: usize) {
        if self.flaws.is_none_or(|it| flaws < it) {
            self.flaws = Some(flaws);
            self.trials_at_progress = self.trials;
        }
    }

    /// The flaws of a test for ending in a call that is further from it than another that it could make.
    pub fn detour(&self, finding: &Finding) -> usize {
        let sketch = &finding.sketch;
        let open = self
            .doors
            .iter()
            .filter(|it| it.offer.is_open_to(sketch.host.package()));
        let ends = |door: &&Door| {
            sketch
                .last_step()
                .member()
                .is_some_and(|it| it.has_signature_of(door.offer.member()))
        };
        match (open.clone().next(), open.clone().find(ends)) {
            (None, _) => 0,
            (Some(nearest), Some(taken)) => usize::from(taken.calls > nearest.calls),
            // The fault is then most likely in its set-up, and the exception has nothing to do with it.
            (Some(nearest), None) if nearest.calls == 0 && finding.thrown().is_some() => TOO_FLAWED,
            (Some(nearest), None) if nearest.calls == 0 => 3,
            _ => 1,
        }
    }

    pub fn why_missed(&self) -> &'static str {
        match self.starts.first() {
            None => "no test of the suite comes near it",
            _ if self.flaws.is_some() => {
                "the only tests found for it are too odd or too long to offer"
            }
            _ if !self.attempts.is_empty() => "what it changes cannot be asserted reliably",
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
