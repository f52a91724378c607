//! What the search knows of one gap: the plainest sketches that catch it, or those that come nearest.

use std::rc::Rc;

use super::archive::{COST_OF_A_DETOUR, Entry};
use crate::mutants::{Mutant, MutantNo};
use crate::polish::TOO_FLAWED;

const MOST_CATCHERS: usize = 3;
const MOST_STARTS: usize = 8;
/// After so many sketches that it changed to no effect, only those that are made for it are tried.
const MOST_MISSES: u32 = 12;

type Operands = Vec<(i64, i64)>;

pub struct Prey<'a> {
    pub mutant: &'a Mutant,
    /// A position among the subject's methods. None for a class initialiser.
    pub method: Option<usize>,
    /// Whether a test can call that method itself.
    has_a_door: bool,
    /// Each with its cost, the cheapest first.
    pub catchers: Vec<(usize, Rc<Entry>)>,
    /// Those that infect it or, while there are none, reach it. Each has the operands seen at its site.
    pub starts: Vec<(Rc<Entry>, Operands)>,
    is_infected: bool,
    misses: u32,
    /// The trials that it has had since it last came nearer.
    pub idle: u32,
}

impl<'a> Prey<'a> {
    pub fn new(mutant: &'a Mutant, method: Option<usize>, has_a_door: bool) -> Self {
        Self {
            mutant,
            method,
            has_a_door,
            catchers: Vec::new(),
            starts: Vec::new(),
            is_infected: false,
            misses: 0,
            idle: 0,
        }
    }

    pub fn no(&self) -> MutantNo {
        self.mutant.no
    }

    pub fn is_open(&self) -> bool {
        self.catchers.iter().all(|(_, it)| it.flaws >= TOO_FLAWED)
    }

    fn cost_of(&self, entry: &Entry) -> usize {
        let detours = usize::from(!entry.ends_in(&self.mutant.method))
            * (1 + 2 * usize::from(self.has_a_door));
        entry.cost + COST_OF_A_DETOUR * detours
    }

    /// Whether a sketch that was made for something else is worth a run under it.
    pub fn is_worth_watching(&self, entry: &Entry) -> bool {
        let is_direct = entry.ends_in(&self.mutant.method);
        let has_patience = self.misses < MOST_MISSES * (1 + 3 * u32::from(is_direct));
        match &self.catchers[..] {
            [] | [_] => has_patience,
            [(best, _), ..] => has_patience && self.cost_of(entry) < *best,
        }
    }

    pub fn caught_by(&mut self, entry: &Rc<Entry>) {
        let cost = self.cost_of(entry);
        let place = self.catchers.partition_point(|it| it.0 <= cost);
        self.catchers.insert(place, (cost, Rc::clone(entry)));
        self.catchers.truncate(MOST_CATCHERS);
    }

    /// For a sketch that reached it and did not catch it.
    pub fn missed_by(&mut self, entry: &Rc<Entry>, infects: bool, operands: Operands) {
        if infects && !self.is_infected {
            (self.is_infected, self.idle) = (true, 0);
            self.starts.clear();
        }
        self.misses += u32::from(infects);
        if infects == self.is_infected {
            // The first few are the plainest, and stay. The others make way for newer ones.
            if self.starts.len() == MOST_STARTS {
                self.starts.remove(MOST_STARTS / 2);
            }
            self.starts.push((Rc::clone(entry), operands));
        }
    }

    pub fn why_missed(&self) -> &'static str {
        match () {
            () if !self.catchers.is_empty() => {
                "the only tests found for it are too odd or too long to offer"
            }
            () if self.is_infected => "nothing that a test can see differs under it",
            () if !self.starts.is_empty() => "no input that was tried lands on its boundary",
            () => "no input that was tried reaches it",
        }
    }
}
