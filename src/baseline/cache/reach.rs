//! The stored record of each test class: how its tests fared, and which mutants they reach.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Present;
use super::dependencies::relied_on;
use super::digest::{Digest, Digester};
use super::trickle::Trickle;
use crate::baseline::hearing::Record;
use crate::lab::Lab;
use crate::mutants::MutantNo;
use crate::store::Shelf;

/// It writes what is still waiting when it is dropped.
pub struct StoredReach {
    shelf: Shelf,
    present: Present,
    /// By class.
    mutants: Vec<ClassMutants>,
    new: Trickle<(String, Vec<u8>)>,
}

#[derive(Clone, Copy, Default)]
struct ClassMutants {
    first: u32,
    count: u32,
    ids: Digest,
}

#[derive(Serialize, Deserialize)]
struct Entry<R> {
    /// Of the classes that the record rests on, with their mutants.
    content: Digest,
    /// For each of those classes, the number that its first mutant had.
    first_mutants: Vec<u32>,
    record: R,
}

impl StoredReach {
    pub(super) fn open(folder: &Path, lab: &Lab, present: Present) -> Result<Self> {
        let mut mutants = vec![ClassMutants::default(); present.classes.names().count()];
        let all = lab.catalog().mutants();
        // Runs with other operators or another scope get their own shelf, and leave this one whole.
        let mut key = Digester::default();
        key.digest(present.surroundings);
        for operator in all.iter().map(|it| it.operator).collect::<BTreeSet<_>>() {
            key.part(format!("{operator:?}"));
        }
        for of_class in all.chunk_by(|left, right| left.class == right.class) {
            key.part(&of_class[0].class);
            if let Some(index) = present.classes.index_of(&of_class[0].class) {
                mutants[index] = ClassMutants {
                    first: of_class[0].no.0,
                    count: of_class.len() as u32,
                    ids: (of_class.iter().map(|it| Digest::of(it.id.as_bytes()))).collect(),
                };
            }
        }
        let owner = format!("reach of {}", lab.module().name);
        Ok(Self {
            shelf: Shelf::open(folder, &owner, &key.finish().to_hex())?,
            present,
            mutants,
            new: Trickle::new(),
        })
    }

    /// The record of a test class, if none of the classes that it used has changed since.
    pub fn recall(&self, root: &str) -> Option<Record> {
        let entry: Entry<Record> = serde_json::from_slice(&self.shelf.get(root)?).ok()?;
        let mut record = entry.record;
        let (content, mutants) = self.describe(&record);
        if content != entry.content {
            return None;
        }
        let moves: Vec<(u32, u32)> = (entry.first_mutants.into_iter().zip(mutants))
            .filter(|(_, now)| now.count > 0)
            .map(|(then, now)| (then, now.first))
            .collect();
        if let Some(round) = &mut record.round
            && moves.iter().any(|(then, now)| then != now)
        {
            round.renumber(|no| {
                let (then, now) = moves[moves.partition_point(|(then, _)| *then <= no.0) - 1];
                MutantNo(no.0 - then + now)
            });
        }
        Some(record)
    }

    pub fn keep(&self, root: &str, record: &Record) {
        let (content, mutants) = self.describe(record);
        // A thread that an earlier class left behind can reach code that this one never loaded.
        let is_accounted_for = |no: MutantNo| {
            (mutants.iter()).any(|it| (it.first..it.first + it.count).contains(&no.0))
        };
        let mut reached = record.round.iter().flat_map(|round| round.reached());
        let entry = Entry {
            content,
            first_mutants: mutants.iter().map(|it| it.first).collect(),
            record,
        };
        if reached.all(is_accounted_for)
            && let Ok(content) = serde_json::to_vec(&entry)
        {
            let write = |entries| self.present.put(&self.shelf, entries);
            self.new.add((root.to_owned(), content), write);
        }
    }

    fn describe(&self, record: &Record) -> (Digest, Vec<ClassMutants>) {
        let classes = &self.present.classes;
        let relied_on = relied_on(&record.usage, classes);
        let mutants: Vec<_> = relied_on.ones().map(|it| self.mutants[it]).collect();
        let content = (mutants.iter().map(|it| it.ids))
            .chain([classes.digest_of(relied_on.ones())])
            .collect();
        (content, mutants)
    }
}

impl Drop for StoredReach {
    fn drop(&mut self) {
        (self.new).flush(|entries| self.present.put(&self.shelf, entries));
    }
}
