//! The parts of a report that follow from the rest: ids, counts, scores and the order of gaps.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path};
use std::time::Duration;

use super::{
    Ending, KillerFailure, MutantEntry, MutantVerdict, Proposal, Report, Score, Timings, methods,
};
use crate::bytecode::simple_name;
use crate::syntax::{Addition, Place};

/// Crockford's base 32, which leaves out the letters that are misread as digits.
const ID_ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
const ID_LENGTH: usize = 7;

/// A short id made from content alone, so that the same test has the same id in every run.
pub fn proposal_id(addition: &Addition) -> String {
    let Addition {
        host, name, text, ..
    } = addition;
    let content = match &addition.place {
        // The same lines may join another test, or the same one elsewhere.
        Place::InTest {
            follows,
            occurrence,
        } => format!("{host}#{name}\n{follows}{occurrence}\n{text}"),
        _ => format!("{host}\n{text}"),
    };
    let hash = blake3::hash(content.as_bytes());
    hash.as_bytes()[..ID_LENGTH]
        .iter()
        .map(|byte| char::from(ID_ALPHABET[usize::from(byte % 32)]))
        .collect()
}

/// `path` as reports and patches spell it: from `root`, with forward slashes.
pub fn relative_path(root: &Path, path: &Path) -> String {
    let shared = root
        .components()
        .zip(path.components())
        .take_while(|(ours, theirs)| ours == theirs)
        .count();
    let ups = root.components().skip(shared).map(|_| Component::ParentDir);
    ups.chain(path.components().skip(shared))
        .map(|part| part.as_os_str().to_string_lossy())
        .collect::<Vec<_>>()
        .join("/")
}

impl Report {
    /// Derives the counts, the score and `complete` from the mutants, proposals and stop reason.
    pub fn tally(&mut self) {
        let proved: BTreeSet<&String> = self.proposals.iter().flat_map(|it| &it.kills).collect();
        let mutants = &mut self.mutants;
        let items = &mutants.items;
        let count = |verdict| items.iter().filter(|it| it.verdict == verdict).count();
        mutants.total = items.len();
        mutants.timed_out = count(MutantVerdict::TimedOut);
        mutants.killed_before = count(MutantVerdict::Killed) + mutants.timed_out;
        mutants.survived = count(MutantVerdict::Survived);
        mutants.uncovered = count(MutantVerdict::Uncovered);
        mutants.unjudged = count(MutantVerdict::Unjudged);
        mutants.silenced = count(MutantVerdict::Silenced);
        mutants.not_run = count(MutantVerdict::NotRun);
        let closed = items
            .iter()
            .filter(|it| it.is_gap() && proved.contains(&it.id));
        mutants.killed_after = mutants.killed_before + closed.count();

        let judged = mutants.killed_before + mutants.survived + mutants.uncovered;
        let percent =
            |killed: usize| (judged > 0).then(|| (killed * 10_000 / judged) as f64 / 100.0);
        self.score = Score {
            before: percent(mutants.killed_before),
            after: percent(mutants.killed_after),
        };
        if let Some(coverage) = &mut self.coverage {
            coverage.tally(&self.proposals);
        }
        self.methods = methods::classify(&self.mutants.items);
        self.complete = self.stop_reason == Ending::Finished;
    }

    /// The mutants that the suite misses, worst first.
    ///
    /// A survivor comes before uncovered code, and the more tests run past it the worse it is:
    /// that code matters and looks tested. Each further gap of a method counts for less, so that
    /// one method cannot fill a short list. Uncovered methods go by how many gaps they hold.
    pub fn worst_gaps(&self) -> Vec<&MutantEntry> {
        let mut methods: BTreeMap<_, Vec<&MutantEntry>> = BTreeMap::new();
        for gap in self.mutants.items.iter().filter(|it| it.is_gap()) {
            let key = (gap.verdict == MutantVerdict::Uncovered, gap.method_key());
            methods.entry(key).or_default().push(gap);
        }
        let mut ranked = Vec::new();
        for ((is_uncovered, _), mut gaps) in methods {
            gaps.sort_by_key(|gap| Reverse(gap.tests_covering));
            for (earlier, gap) in gaps.iter().enumerate() {
                let weight = match is_uncovered {
                    true => gaps.len(),
                    false => gap.tests_covering,
                };
                let rank = (is_uncovered, Reverse(weight * 1000 / (earlier + 1).pow(2)));
                ranked.push((rank, *gap));
            }
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, gap)| gap).collect()
    }

    /// Whether it is complete, and no filter narrowed it.
    pub fn is_about_all_the_code(&self) -> bool {
        let scope = &self.settings;
        let filters = [
            &scope.module,
            &scope.class,
            &scope.test,
            &scope.tests_from,
            &scope.mutant,
        ];
        let is_whole =
            scope.since.is_none() && self.shard.is_none() && filters.iter().all(|it| it.is_empty());
        is_whole && self.complete && self.comparison.is_none() && self.model_use.is_none()
    }

    /// The proposal that kills `mutant`.
    pub fn catcher(&self, mutant: &MutantEntry) -> Option<&Proposal> {
        let mut proposals = self.proposals.iter();
        proposals.find(|it| it.kills.contains(&mutant.id) && self.is_about(it, mutant))
    }

    /// The mutants that `proposal` kills.
    pub fn proof<'a>(&'a self, proposal: &'a Proposal) -> impl Iterator<Item = &'a MutantEntry> {
        let items = self.mutants.items.iter();
        items.filter(|it| proposal.kills.contains(&it.id) && self.is_about(proposal, it))
    }

    /// A test may kill another module's mutant, but not if its own module has that class too.
    fn is_about(&self, proposal: &Proposal, mutant: &MutantEntry) -> bool {
        let is_twin = |it: &MutantEntry| it.id == mutant.id && it.module == proposal.module;
        mutant.module == proposal.module || !self.mutants.items.iter().any(is_twin)
    }
}

impl MutantVerdict {
    /// `None` for the verdicts that leave the score.
    pub fn is_detected(self) -> Option<bool> {
        match self {
            Self::Killed | Self::TimedOut => Some(true),
            Self::Survived | Self::Uncovered => Some(false),
            Self::Unjudged | Self::Silenced | Self::NotRun => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Killed => "killed",
            Self::TimedOut => "timed out",
            Self::Survived => "survived",
            Self::Uncovered => "uncovered",
            Self::Unjudged => "unjudged",
            Self::Silenced => "silenced",
            Self::NotRun => "not run",
        }
    }
}

impl MutantEntry {
    pub fn is_gap(&self) -> bool {
        self.verdict.is_detected() == Some(false)
    }

    pub fn file_name(&self) -> &str {
        self.file.rsplit('/').next().unwrap_or(&self.file)
    }

    /// The same for all mutants of one method.
    pub fn method_key(&self) -> (&str, &str, &str, &str) {
        (&self.module, &self.class, &self.method, &self.descriptor)
    }
}

impl KillerFailure {
    pub fn headline(&self) -> String {
        let parts = [&*self.exception, &self.message].into_iter();
        Vec::from_iter(parts.filter(|it| !it.is_empty())).join(": ")
    }
}

impl Proposal {
    /// Such as `AccountTest.withdrawRefusesTooMuch`.
    pub fn test_name(&self) -> String {
        let Addition { host, name, .. } = &self.addition;
        format!("{}.{name}", simple_name(host))
    }
}

impl Timings {
    /// Adds to a phase, which may be entered many times.
    pub fn add(&mut self, phase: &str, elapsed: Duration) {
        let seconds = self.phases.entry(phase.to_owned()).or_default();
        *seconds = ((*seconds + elapsed.as_secs_f64()) * 1000.0).round() / 1000.0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use MutantVerdict::{Killed, NotRun, Survived, TimedOut, Uncovered, Unjudged};

    fn report(mutants: &[(&str, MutantVerdict, usize)]) -> Report {
        let mut report = Report::default();
        for (id, verdict, tests_covering) in mutants {
            report.mutants.items.push(MutantEntry {
                id: (*id).to_owned(),
                method: id[..1].to_owned(),
                verdict: *verdict,
                tests_covering: *tests_covering,
                ..MutantEntry::default()
            });
        }
        report
    }

    #[test]
    fn the_score_leaves_out_what_was_not_judged() {
        let verdicts = [Killed, TimedOut, Survived, Uncovered, Unjudged, NotRun];
        let mut report = report(&verdicts.map(|verdict| ("a", verdict, 1)));
        report.tally();
        assert_eq!((report.mutants.total, report.score.before), (6, Some(50.0)));
    }

    #[test]
    fn much_tested_survivors_come_first_but_one_method_does_not_fill_the_list() {
        let report = report(&[
            ("u1", Uncovered, 0),
            ("k1", Killed, 500),
            ("c1", Survived, 1),
            ("b1", Survived, 40),
            ("a1", Survived, 100),
            ("a2", Survived, 100),
        ]);
        let order: Vec<_> = report.worst_gaps().iter().map(|it| &*it.id).collect();
        assert_eq!(order, ["a1", "b1", "a2", "c1", "u1"]);
    }

    #[test]
    fn a_proposals_id_never_changes() {
        let addition = Addition {
            host: "a.T".to_owned(),
            name: "b".to_owned(),
            after: None,
            text: "void b() {}".to_owned(),
            ..Addition::default()
        };
        assert_eq!(proposal_id(&addition), "rcvse0t");
    }
}
