//! The units that earlier runs finished, so that a run goes on from where the last one ended.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::baseline::{Digest, Digester, StoredUnits};
use crate::mutants::MutantNo;
use crate::oracle::Crash;
use crate::polish::Finding;
use crate::sketch::{Host, Sketch};

/// The result of one unit.
#[derive(Default, Serialize, Deserialize)]
pub struct Searched {
    pub findings: Vec<Finding>,
    pub crashes: Vec<(Crash, Finding)>,
    pub caught: usize,
    /// A reason for each gap that is left.
    pub missed: Vec<String>,
    pub trials: usize,
    /// Those that hung or ended the JVM.
    pub fatal: usize,
}

/// The stored units of one round. Each goes by a gap that no other has.
pub struct Memory {
    stored: StoredUnits,
    round: Digest,
    hosts: BTreeMap<HostName, Arc<Host>>,
}

/// The class that runs, and the class that declares.
type HostName = (String, String);

#[derive(Serialize, Deserialize)]
struct Entry<S> {
    searched: S,
    /// Of each of its sketches, which are stored without them.
    hosts: Vec<HostName>,
}

impl Memory {
    /// `round` stands for all that its units were given.
    pub fn new<'h>(
        stored: StoredUnits,
        round: Digest,
        hosts: impl Iterator<Item = &'h Arc<Host>>,
    ) -> Self {
        Self {
            stored,
            round,
            hosts: hosts.map(|it| (name_of(it), Arc::clone(it))).collect(),
        }
    }

    pub fn recall(&self, unit: MutantNo) -> Option<Searched> {
        let mut entry: Entry<Searched> = self.stored.recall(self.key(unit))?;
        for (sketch, host) in sketches(&mut entry.searched).zip(&entry.hosts) {
            sketch.host = Arc::clone(self.hosts.get(host)?);
        }
        Some(entry.searched)
    }

    /// Only for a unit that ran to its end.
    pub fn keep(&self, unit: MutantNo, searched: &mut Searched) {
        let hosts = sketches(searched).map(|it| name_of(&it.host)).collect();
        self.stored.keep(self.key(unit), &Entry { searched, hosts });
    }

    fn key(&self, unit: MutantNo) -> Digest {
        (Digester::default()
            .digest(self.round)
            .part(unit.0.to_le_bytes()))
        .finish()
    }
}

fn name_of(host: &Host) -> HostName {
    (host.runs_in.clone(), host.declaring.class.clone())
}

fn sketches(searched: &mut Searched) -> impl Iterator<Item = &mut Sketch> {
    let of_crashes = searched.crashes.iter_mut().map(|(_, finding)| finding);
    (searched.findings.iter_mut().chain(of_crashes)).map(|it| &mut it.sketch)
}
