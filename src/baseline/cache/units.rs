//! The stored results of a generator's units. A search may run any code, so they rest on all of it.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Present;
use super::digest::{Digest, Digester};
use super::trickle::Trickle;
use crate::baseline::Baseline;
use crate::lab::Lab;
use crate::store::Shelf;

/// It writes what is still waiting when it is dropped.
pub struct StoredUnits {
    shelf: Shelf,
    present: Present,
    new: Trickle<(String, Vec<u8>)>,
}

impl Baseline {
    /// The units that a generator finished with these settings, on the same classes, mutants and
    /// surroundings. `None` if there is no cache.
    pub fn stored_units(&self, lab: &Lab, generator: &str, settings: &str) -> Option<StoredUnits> {
        let present = self.stored.as_ref()?.present.clone();
        let (classes, mutants) = (&present.classes, lab.catalog().mutants());
        let mut key = Digester::default();
        key.part(generator).part(settings);
        key.digest(present.surroundings);
        key.digest(classes.digest_of(classes.all().ones()));
        key.digest(
            mutants
                .iter()
                .map(|it| Digest::of(it.id.as_ref()))
                .collect(),
        );
        let owner = format!("units of {generator} in {}", lab.module().name);
        let shelf = Shelf::open(lab.cache_dir()?, &owner, &key.finish().to_hex());
        Some(StoredUnits {
            shelf: present.tolerate(shelf)?,
            present,
            new: Trickle::new(),
        })
    }
}

impl StoredUnits {
    /// `unit` stands for all else that its result depends on.
    pub fn recall<T: DeserializeOwned>(&self, unit: Digest) -> Option<T> {
        serde_json::from_slice(&self.shelf.get(&unit.to_hex())?).ok()
    }

    pub fn keep(&self, unit: Digest, result: &impl Serialize) {
        if let Ok(content) = serde_json::to_vec(result) {
            let write = |entries| self.present.put(&self.shelf, entries);
            self.new.add((unit.to_hex(), content), write);
        }
    }
}

impl Drop for StoredUnits {
    fn drop(&mut self) {
        (self.new).flush(|entries| self.present.put(&self.shelf, entries));
    }
}
