//! The units that earlier runs finished, so that a run goes on from where the last one ended.
//!
//! A unit draws on the seeds and supplies of every round so far. Its key therefore stands for the
//! gaps and tests of all those rounds, and for the sources that the tests were read from.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::aim::Aim;
use super::hosts::Hosts;
use super::search::Searched;
use super::unit::{Context, Unit};
use super::write::GENERATOR;
use crate::baseline::{Baseline, Digest, Digester, StoredUnits, Test};
use crate::lab::Lab;
use crate::sketch::{Host, Sketch};

/// Stands for all that the rounds so far were given.
#[derive(Clone, Copy, Default)]
pub struct History(Digest);

/// The stored units of one round.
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

impl History {
    pub fn add_round(&mut self, aims: &[Aim], tests: &[&Test], hosts: &Hosts) {
        let mut digester = Digester::default();
        digester.digest(self.0).part(format!("{aims:?}"));
        for test in tests {
            digester.part(&test.id).part([u8::from(test.one_at_a_time)]);
        }
        let classes = tests.iter().flat_map(|it| [&it.class, &it.declared_in]);
        for class in classes.collect::<BTreeSet<_>>() {
            digester.part(hosts.get(class).map_or("", |(_, file)| file.source.text()));
        }
        self.0 = digester.finish();
    }
}

impl Memory {
    /// `None` if there is no cache, or the pursuit rests on something that it cannot put in words.
    pub fn open(
        history: History,
        context: &Context,
        lab: &Lab,
        baseline: &Baseline,
    ) -> Option<Self> {
        let pursued = context
            .pursuit
            .map_or(Some(String::new()), |it| it.state())?;
        let place = context.settings.assert_paths.then(|| lab.project_root());
        let settings = format!("{:?} {place:?}", context.settings);
        let hosts = context.seeds.all.iter().map(|seed| &seed.sketch.host);
        Some(Self {
            stored: baseline.stored_units(lab, GENERATOR, &settings)?,
            round: Digester::default().digest(history.0).part(pursued).finish(),
            hosts: hosts.map(|it| (name_of(it), Arc::clone(it))).collect(),
        })
    }

    pub fn recall(&self, unit: &Unit) -> Option<Searched> {
        let mut entry: Entry<Searched> = self.stored.recall(self.key(unit))?;
        for (sketch, host) in sketches(&mut entry.searched).zip(&entry.hosts) {
            sketch.host = Arc::clone(self.hosts.get(host)?);
        }
        Some(entry.searched)
    }

    /// Only for a unit that ran to its end.
    pub fn keep(&self, unit: &Unit, searched: &mut Searched) {
        let hosts = sketches(searched).map(|it| name_of(&it.host)).collect();
        self.stored.keep(self.key(unit), &Entry { searched, hosts });
    }

    fn key(&self, unit: &Unit) -> Digest {
        let first_gap = unit.first_gap().0.to_le_bytes();
        (Digester::default().digest(self.round).part(first_gap)).finish()
    }
}

fn name_of(host: &Host) -> HostName {
    (host.runs_in.clone(), host.declaring.class.clone())
}

fn sketches(searched: &mut Searched) -> impl Iterator<Item = &mut Sketch> {
    let of_crashes = searched.crashes.iter_mut().map(|(_, finding)| finding);
    (searched.findings.iter_mut().chain(of_crashes)).map(|it| &mut it.sketch)
}
