//! Stored verdicts, an entry per mutated class.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Present;
use super::dependencies::{Dependencies, relied_on};
use super::digest::{Digest, Digester};
use super::trickle::Trickle;
use crate::baseline::judge::{Evidence, Judgement};
use crate::baseline::plan::Plan;
use crate::baseline::suite::Suite;
use crate::baseline::test::Test;
use crate::baseline::{KillingFailure, Verdict};
use crate::lab::Lab;
use crate::mutants::{Catalog, Mutant, MutantNo};
use crate::store::Shelf;

pub struct StoredVerdicts {
    shelf: Shelf,
    pub(super) present: Present,
    /// By test: it stands for the test, and for the content of all that its class loaded.
    tests: Vec<Digest>,
    test_by_id: HashMap<String, usize>,
    /// By mutated class, for those that were asked for. It holds no verdict that is out of date.
    entries: BTreeMap<String, Entry>,
    new: Trickle<NewVerdict>,
}

type NewVerdict = (MutantNo, Judgement, Trace);

#[derive(Default, Serialize, Deserialize)]
struct Entry {
    /// Many verdicts share one of these.
    dependencies: Vec<Content>,
    /// By mutant id.
    verdicts: BTreeMap<String, Stored>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Content {
    classes: Vec<usize>,
    digest: Digest,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    ending: Ending,
    tests_run: u32,
    /// How many of the plan's batches were tried, and their digest.
    batches: usize,
    tried: Digest,
    /// An index into the entry's.
    dependencies: usize,
}

#[derive(Serialize, Deserialize)]
enum Ending {
    Killed {
        test_id: String,
        failure: Option<KillingFailure>,
    },
    TimedOut,
    Survived,
}

/// A test's own id is unique only under its root.
fn id_in_suite(suite: &Suite, test: &Test) -> String {
    format!("{} {}", suite.roots[test.root].class, test.id)
}

impl StoredVerdicts {
    pub(super) fn open(folder: &Path, lab: &Lab, present: Present) -> Result<Self> {
        let owner = format!("verdicts of {}", lab.module().name);
        Ok(Self {
            shelf: Shelf::open(folder, &owner, &present.surroundings.to_hex())?,
            present,
            tests: Vec::new(),
            test_by_id: HashMap::new(),
            entries: BTreeMap::new(),
            new: Trickle::new(),
        })
    }

    /// Readies the verdicts on these mutants of this suite.
    pub fn load<'a>(&mut self, suite: &Suite, mutants: impl Iterator<Item = &'a Mutant>) {
        if self.tests.is_empty() {
            self.describe_tests(suite);
        }
        for class in mutants.map(|it| &it.class).collect::<BTreeSet<_>>() {
            if !self.entries.contains_key(class) {
                self.entries.insert(class.clone(), self.read(class));
            }
        }
    }

    /// The judgement that following this plan gave before, if it is bound to give it again.
    pub fn recall(&self, mutant: &Mutant, plan: &Plan) -> Option<Judgement> {
        let stored = self.entries.get(&mutant.class)?.verdicts.get(&mutant.id)?;
        let (verdict, failure) = match &stored.ending {
            Ending::Killed { test_id, failure } => {
                let by = *self.test_by_id.get(test_id)?;
                (Verdict::Killed { by }, failure.clone())
            }
            Ending::TimedOut => (Verdict::TimedOut, None),
            Ending::Survived if plan.batches().count() == stored.batches => {
                (Verdict::Survived, None)
            }
            Ending::Survived => return None,
        };
        (self.digest_of(plan.batches().take(stored.batches)) == stored.tried).then_some(Judgement {
            verdict,
            failure,
            tests_run: stored.tests_run,
            is_reused: true,
        })
    }

    /// Reduces a plan to what [`Self::keep`] needs of it, since the plans of a whole run are large.
    pub fn trace(&self, suite: &Suite, plan: &Plan, evidence: Evidence) -> Trace {
        let tried = || plan.batches().take(evidence.batches);
        Trace {
            tried: self.digest_of(tried()),
            roots: (tried().flatten().map(|&test| suite.tests[test].root)).collect(),
            evidence,
        }
    }

    /// Call [`Self::flush`] after the last.
    pub fn keep(&self, suite: &Suite, catalog: &Catalog, verdict: NewVerdict) {
        (self.new).add(verdict, |new| self.write(suite, catalog, &new));
    }

    pub fn flush(&self, suite: &Suite, catalog: &Catalog) {
        self.new.flush(|new| self.write(suite, catalog, &new));
    }

    /// Adds to the entries as they are now, which may hold another run's verdicts too.
    fn write(&self, suite: &Suite, catalog: &Catalog, new: &[NewVerdict]) {
        let classes = &self.present.classes;
        let dependencies = Dependencies::new(classes, &suite.roots);
        let mut changed = BTreeMap::new();
        for (no, judgement, trace) in new {
            let ending = match judgement.verdict {
                Verdict::Killed { by } => Ending::Killed {
                    test_id: id_in_suite(suite, &suite.tests[by]),
                    failure: judgement.failure.clone(),
                },
                Verdict::TimedOut => Ending::TimedOut,
                Verdict::Survived => Ending::Survived,
                Verdict::Uncovered | Verdict::Unjudged => continue,
            };
            let used = match &trace.evidence.entered {
                Some(entered) => {
                    let names = entered.ones().map(|it| &catalog.schemata()[it].name);
                    dependencies.beyond(trace.roots.iter().copied(), &classes.set_of(names))
                }
                None => classes.all(),
            };
            let mutant = catalog.get(*no);
            let entry = (changed.entry(&mutant.class)).or_insert_with(|| self.read(&mutant.class));
            let stored = Stored {
                ending,
                tests_run: judgement.tests_run,
                batches: trace.evidence.batches,
                tried: trace.tried,
                dependencies: entry.share(Content {
                    classes: used.ones().collect(),
                    digest: classes.digest_of(used.ones()),
                }),
            };
            entry.verdicts.insert(mutant.id.clone(), stored);
        }
        let entries = changed.into_iter().filter_map(|(class, entry)| {
            let content = serde_json::to_vec(&entry).ok()?;
            Some((class.clone(), content))
        });
        self.present.put(&self.shelf, entries.collect());
    }

    fn describe_tests(&mut self, suite: &Suite) {
        let classes = &self.present.classes;
        for root in &suite.roots {
            let content = classes.digest_of(relied_on(&root.usage, classes).ones());
            for test in &suite.tests[root.tests.clone()] {
                self.test_by_id
                    .insert(id_in_suite(suite, test), self.tests.len());
                let mut digester = Digester::default();
                (self.tests).push(digester.digest(content).part(&test.id).finish());
            }
        }
    }

    fn read(&self, class: &str) -> Entry {
        let content = self.shelf.get(class);
        let old: Entry =
            (content.and_then(|it| serde_json::from_slice(&it).ok())).unwrap_or_default();
        let holds = |content: &Content| {
            (self.present.classes).digest_of(content.classes.iter().copied()) == content.digest
        };
        let still_hold: Vec<bool> = old.dependencies.iter().map(holds).collect();
        let mut entry = Entry::default();
        for (id, mut stored) in old.verdicts {
            if still_hold[stored.dependencies] {
                stored.dependencies = entry.share(old.dependencies[stored.dependencies].clone());
                entry.verdicts.insert(id, stored);
            }
        }
        entry
    }

    fn digest_of<'a>(&self, batches: impl Iterator<Item = &'a [usize]>) -> Digest {
        let of_batch = |batch: &'a [usize]| batch.iter().map(|&test| self.tests[test]);
        (batches.flat_map(|batch| of_batch(batch).chain([Digest::default()]))).collect()
    }
}

/// How a new verdict was found.
pub struct Trace {
    evidence: Evidence,
    tried: Digest,
    roots: BTreeSet<usize>,
}

impl Entry {
    fn share(&mut self, content: Content) -> usize {
        let known = self.dependencies.iter().position(|it| *it == content);
        known.unwrap_or_else(|| {
            self.dependencies.push(content);
            self.dependencies.len() - 1
        })
    }
}
