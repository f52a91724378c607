//! The mutants that pass from one module's suite to those of the modules that depend on it.
//!
//! A lender's mutants are in the report by the time that they are borrowed, and each borrower
//! adds its verdict to their entries.

use std::collections::{BTreeMap, BTreeSet};

use super::turns::Turn;
use crate::baseline::{Baseline, Verdict};
use crate::mutants::{Catalog, MutantNo};
use crate::report::{MutantVerdict, Report};

/// Entries go by their indexes among the report's mutants.
#[derive(Default)]
pub struct Ledger {
    /// Those that have no verdict because their module has no suite.
    waiting: BTreeSet<usize>,
    /// Those that stay in the report only if a borrower's named or changed tests reach them.
    unchosen: BTreeSet<usize>,
}

/// A borrowed mutant.
pub struct Loan {
    pub entry: usize,
    /// What the suites before this one made of it.
    earlier: MutantVerdict,
    /// Whether an earlier suite reached any mutant of its class.
    class_was_reached: bool,
    /// Whether an earlier module's proposal kills it.
    pub is_caught: bool,
    is_chosen: bool,
}

pub type Loans = BTreeMap<MutantNo, Loan>;

impl Ledger {
    /// Takes note of the entries from `first` on, which are those of one module.
    pub fn lend(&mut self, first: usize, report: &Report, is_waiting: bool, is_chosen: bool) {
        let entries = first..report.mutants.items.len();
        if is_waiting {
            self.waiting.extend(entries.clone());
        }
        if !is_chosen {
            self.unchosen.extend(entries);
        }
    }

    /// The lenders' mutants about which this turn's suite may have something to say.
    pub fn loans(&self, turn: &Turn, catalog: &Catalog, report: &Report) -> Loans {
        let is_lender = |name: &str| turn.lenders.iter().any(|it| it.name == name);
        let lent = report.mutants.items.iter().enumerate();
        let lent = Vec::from_iter(lent.filter(|(_, entry)| is_lender(&entry.module)));
        let reached = lent.iter().filter(|(_, entry)| entry.tests_covering > 0);
        let reached = BTreeSet::from_iter(reached.map(|(_, entry)| &entry.class));
        let caught = BTreeSet::from_iter(report.proposals.iter().flat_map(|it| &it.kills));
        let mut by_id = BTreeMap::new();
        for (index, entry) in lent.iter().rev() {
            by_id.insert(&entry.id, (*index, *entry));
        }
        let loans = catalog.mutants().iter().filter_map(|mutant| {
            let (index, entry) = *by_id.get(&mutant.id)?;
            let is_open = match entry.verdict {
                MutantVerdict::Killed | MutantVerdict::TimedOut => self.unchosen.contains(&index),
                MutantVerdict::Survived | MutantVerdict::Uncovered | MutantVerdict::Unjudged => {
                    true
                }
                MutantVerdict::NotRun => self.waiting.contains(&index),
                MutantVerdict::Silenced => false,
            };
            let loan = Loan {
                entry: index,
                earlier: entry.verdict,
                class_was_reached: reached.contains(&entry.class),
                is_caught: caught.contains(&entry.id),
                is_chosen: !self.unchosen.contains(&index),
            };
            (is_open && entry.pit.indexes == mutant.indexes).then_some((mutant.no, loan))
        });
        loans.collect()
    }

    /// Chooses the loans that are among the `narrowed` targets, which are sorted. Every loan that
    /// is undetected stays to be judged, since a later suite may yet choose it.
    pub fn choose(&mut self, loans: &mut Loans, narrowed: &[MutantNo]) {
        for (no, loan) in loans.iter_mut() {
            if narrowed.binary_search(no).is_ok() {
                loan.is_chosen = true;
                self.unchosen.remove(&loan.entry);
            }
        }
        loans.retain(|_, loan| loan.earlier.is_detected() != Some(true));
    }

    pub fn remove_unchosen(&self, report: &mut Report) {
        let mut indexes = 0..;
        let is_chosen = |index| !self.unchosen.contains(&index);
        (report.mutants.items).retain(|_| indexes.next().is_some_and(is_chosen));
    }
}

impl Loan {
    /// Whether a test for the gap `no` belongs among this suite's: so if they are the first to
    /// reach it, or its class. With `is_told_to`, the user has named the tests to start from.
    pub fn is_to_be_aimed_at(
        &self,
        no: MutantNo,
        baseline: &Baseline,
        reaches_its_class: bool,
        is_told_to: bool,
    ) -> bool {
        let is_first = match baseline.verdict(no) {
            Some(Verdict::Survived) => is_told_to || self.earlier != MutantVerdict::Survived,
            _ => {
                self.earlier != MutantVerdict::Unjudged
                    && reaches_its_class
                    && !self.class_was_reached
            }
        };
        self.is_chosen && !self.is_caught && is_first
    }
}

/// Of two suites' verdicts on a mutant, whether the `later` says more than the `earlier`.
pub fn outweighs(later: MutantVerdict, earlier: MutantVerdict) -> bool {
    let weight = |verdict| match verdict {
        MutantVerdict::NotRun => 0,
        MutantVerdict::Uncovered => 1,
        MutantVerdict::Unjudged => 2,
        MutantVerdict::Survived => 3,
        MutantVerdict::Killed | MutantVerdict::TimedOut | MutantVerdict::Silenced => 4,
    };
    weight(later) > weight(earlier)
}
