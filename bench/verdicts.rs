//! The mutants of a `report.json`, and how two runs differ on them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Deserialize;

/// What PIT knows a mutant by: class, method, descriptor, mutator and indexes.
pub type Identity = [String; 5];
/// By id.
pub type Mutants = BTreeMap<String, Mutant>;

#[derive(Clone, Default, Deserialize)]
pub struct Mutant {
    pub id: String,
    pub class: String,
    pub method: String,
    pub descriptor: String,
    pub line: u32,
    pub operator: String,
    pub verdict: String,
    pub tests_run: u64,
    pub pit: PitName,
}

#[derive(Clone, Default, Deserialize)]
pub struct PitName {
    pub mutator: String,
    pub indexes: Vec<u32>,
}

impl Mutant {
    /// `None` if the run came to no verdict on it.
    pub fn is_detected(&self) -> Option<bool> {
        match self.verdict.as_str() {
            "killed" | "timed_out" => Some(true),
            "survived" | "uncovered" => Some(false),
            _ => None,
        }
    }

    pub fn identity(&self) -> Identity {
        let indexes: Vec<String> = self.pit.indexes.iter().map(u32::to_string).collect();
        [
            self.class.clone(),
            self.method.clone(),
            self.descriptor.clone(),
            self.pit.mutator.clone(),
            indexes.join(","),
        ]
    }
}

impl fmt::Display for Mutant {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            id,
            class,
            method,
            line,
            operator,
            ..
        } = self;
        write!(out, "{id} {class}#{method}:{line} {operator}")
    }
}

/// A mutant, with its verdict in each of some runs.
pub struct Difference<'a> {
    pub mutant: &'a Mutant,
    pub verdicts: Vec<&'a str>,
}

impl fmt::Display for Difference<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {}", self.mutant, self.verdicts.join(", "))
    }
}

/// The mutants that do not have the same verdict in all runs, or that some run lacks.
pub fn differences<'a>(runs: &[&'a Mutants]) -> Vec<Difference<'a>> {
    let ids: BTreeSet<&String> = runs.iter().flat_map(|run| run.keys()).collect();
    let difference = |id: &String| {
        let found = runs.iter().map(|run| run.get(id));
        let verdicts = found
            .clone()
            .map(|it| it.map_or("absent", |it| &it.verdict));
        let verdicts: Vec<&str> = verdicts.collect();
        let differs = verdicts.iter().any(|it| *it != verdicts[0]);
        let mutant = found.flatten().next()?;
        differs.then_some(Difference { mutant, verdicts })
    };
    ids.into_iter().filter_map(difference).collect()
}
