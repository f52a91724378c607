//! Writes a module's tests, mutants and reach into the report.

use std::collections::{BTreeMap, BTreeSet};
use std::iter;
use std::num::NonZero;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use super::loans::{Loans, outweighs};
use super::session::Session;
use super::targets::Targets;
use crate::baseline::{Baseline, SetAside, Test, Verdict, may_be_reached, run_elsewhere};
use crate::bytecode::package_of;
use crate::lab::Lab;
use crate::mutants::{Differ, MutantNo};
use crate::project::Module;
use crate::report::{
    Diff, Killer, KillerFailure, ModuleReach, MutantEntry, MutantVerdict, PitIdentity, ReachTest,
    Report, SetAsideTest, relative_path,
};

/// A message may quote a whole document, and every run keeps one for each kill.
const MAX_MESSAGE_CHARACTERS: usize = 400;

/// Records a module whose suite has run.
pub fn session(session: &Session, root: &Path, report: &mut Report) {
    let baseline = &session.baseline;
    suite(&session.lab, baseline, report);

    let adopted = &session.adoptions.verdicts;
    report.mutants.matched += session.adoptions.matched;
    report.mutants.adopted += adopted.len();
    let own = session.targets.open.iter();
    let own = own.filter(|no| !session.loans.contains_key(no));
    let mut entries = entries(&session.targets, own.chain(adopted.keys()), root);
    for (no, entry) in &mut entries {
        entry.tests_covering = baseline.covering(*no).len();
        if let Some(&(verdict, by)) = adopted.get(no) {
            (entry.verdict, entry.adopted) = (verdict, true);
            entry.killed_by = by.map(|index| killer(&baseline.tests()[index]));
        } else if entry.verdict != MutantVerdict::Silenced {
            add_verdict(entry, *no, baseline);
        }
    }
    let tests = baseline.tests().iter().map(reach_test);
    let covering = (entries.iter()).map(|(no, entry)| (entry.id.as_str(), baseline.covering(*no)));
    let module = session.targets.module;
    let reach = ModuleReach::new(&module.name, &module.encoding, tests.collect(), covering);
    report.reach.modules.push(reach);
    let entries = entries.into_iter().map(|(_, entry)| entry);
    report.mutants.items.extend(entries);
    loans(session, report);
}

/// Adds what a suite made of other modules' mutants to their entries, and to their reach.
fn loans(session: &Session, report: &mut Report) {
    let baseline = &session.baseline;
    for (no, loan) in &session.loans {
        let entry = &mut report.mutants.items[loan.entry];
        let mut here = MutantEntry::default();
        add_verdict(&mut here, *no, baseline);
        entry.tests_covering += baseline.covering(*no).len();
        entry.tests_run += here.tests_run;
        if outweighs(here.verdict, entry.verdict) {
            (entry.verdict, entry.killed_by) = (here.verdict, here.killed_by);
            report.mutants.adopted -= usize::from(std::mem::take(&mut entry.adopted));
        }
    }
    for reach in &mut report.reach.modules {
        let lent = session.loans.iter().filter_map(|(no, loan)| {
            let entry = &report.mutants.items[loan.entry];
            (entry.module == reach.module).then(|| (entry.id.as_str(), baseline.covering(*no)))
        });
        let lent = Vec::from_iter(lent);
        reach.add_tests_of_another_module(&lent, |index| reach_test(&baseline.tests()[index]));
    }
}

fn reach_test(test: &Test) -> ReachTest {
    ReachTest {
        class: test.class.clone(),
        method: test.method.clone(),
        pit_name: test.pit_name(),
        warm_seconds: test.warm_time.as_micros() as f64 / 1e6,
    }
}

/// Records the mutants of a module that has no suite, for those of other modules to judge.
pub fn lender(targets: &Targets, root: &Path, report: &mut Report) {
    without_verdicts(targets, root, report);
    add_empty_reach(targets.module, report);
}

fn add_empty_reach(module: &Module, report: &mut Report) {
    let reach = ModuleReach::new(&module.name, &module.encoding, Vec::new(), iter::empty());
    report.reach.modules.push(reach);
}

pub fn suite(lab: &Lab, baseline: &Baseline, report: &mut Report) {
    report.confinement = lab.confinement().describe();
    report.confined_by = lab.confinement().means();
    report.mutants.reused += baseline.reused();
    report.tests.found += baseline.found();
    report.tests.ran += baseline.tests().len();
    let set_aside = baseline.set_aside().iter().map(set_aside_test);
    report.tests.set_aside.extend(set_aside);
}

fn set_aside_test(test: &SetAside) -> SetAsideTest {
    SetAsideTest {
        class: test.class.clone(),
        method: test.method.clone(),
        reason: test.reason.clone(),
        allow: test.allow.clone(),
    }
}

/// Records a module whose only tests run elsewhere, with what they may reach of its `loans` too.
pub fn without_a_run(targets: &Targets, loans: &Loans, root: &Path, report: &mut Report) {
    let tests = run_elsewhere(targets.module);
    let in_reach = may_be_reached(targets.module, &targets.catalog, &tests);
    let judge = |no: &MutantNo, entry: &mut MutantEntry| {
        let verdict = match in_reach.contains(no) {
            true => MutantVerdict::Unjudged,
            false => MutantVerdict::Uncovered,
        };
        if outweighs(verdict, entry.verdict) {
            entry.verdict = verdict;
        }
    };
    for (no, loan) in loans {
        judge(no, &mut report.mutants.items[loan.entry]);
    }
    for (no, mut entry) in entries(targets, targets.open.iter(), root) {
        judge(&no, &mut entry);
        report.mutants.items.push(entry);
    }
    add_empty_reach(targets.module, report);
    report.tests.found += tests.len();
    report
        .tests
        .set_aside
        .extend(tests.iter().map(set_aside_test));
}

/// Records the mutants of a module whose suite has not run.
pub fn without_verdicts(targets: &Targets, root: &Path, report: &mut Report) {
    let entries = entries(targets, targets.open.iter(), root)
        .into_iter()
        .map(|(_, entry)| entry);
    report.mutants.items.extend(entries);
}

/// The entries of these mutants, with the suite's verdicts.
pub fn judged(
    targets: &Targets,
    these: &BTreeSet<MutantNo>,
    baseline: &Baseline,
    root: &Path,
) -> BTreeMap<MutantNo, MutantEntry> {
    let mut entries = BTreeMap::from_iter(entries(targets, these.iter(), root));
    for (no, entry) in &mut entries {
        entry.tests_covering = baseline.covering(*no).len();
        add_verdict(entry, *no, baseline);
    }
    entries
}

/// The same for a module that has no suite.
pub fn uncovered(targets: &Targets, these: &BTreeSet<MutantNo>, root: &Path) -> Vec<MutantEntry> {
    let uncovered = |(_, entry)| MutantEntry {
        verdict: MutantVerdict::Uncovered,
        ..entry
    };
    entries(targets, these.iter(), root)
        .into_iter()
        .map(uncovered)
        .collect()
}

/// The entries of `these`, and of the silenced targets.
///
/// Parsing the sources for the diffs is most of what a run with stored verdicts has to do, so the
/// cores share it out, a source file at a time.
fn entries<'a>(
    targets: &'a Targets,
    these: impl Iterator<Item = &'a MutantNo>,
    root: &Path,
) -> Vec<(MutantNo, MutantEntry)> {
    let mut all = Vec::from_iter(these.chain(targets.silenced.keys()).copied());
    all.sort_unstable();
    let source = |no: &MutantNo| &targets.catalog.get(*no).source_file;
    let files: Vec<&[MutantNo]> = all.chunk_by(|a, b| source(a) == source(b)).collect();

    let next = AtomicUsize::new(0);
    let work = || {
        let mut entries = Vec::new();
        while let Some(file) = files.get(next.fetch_add(1, Ordering::Relaxed)) {
            // A differ of its own lets each syntax tree go before the next is built.
            let mut differ = Differ::new(&targets.module.sources, &targets.module.encoding);
            let numbered = |no: &MutantNo| (*no, entry(targets, *no, root, &mut differ));
            entries.extend(file.iter().map(numbered));
        }
        entries
    };
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let mut entries: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> = (0..cores.min(files.len()))
            .map(|_| scope.spawn(work))
            .collect();
        let results = threads.into_iter().map(|thread| thread.join());
        results
            .flat_map(|result| result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    entries.sort_by_cached_key(|(no, _)| *no);
    entries
}

fn entry(targets: &Targets, no: MutantNo, root: &Path, differ: &mut Differ) -> MutantEntry {
    let (module, mutant) = (targets.module, targets.catalog.get(no));
    let diff = differ.diff(&targets.catalog, no);
    let file = diff.as_ref().map(|it| it.file.clone()).or_else(|| {
        let package = package_of(&mutant.class);
        let relative = Path::new(&package.replace('.', "/")).join(&mutant.source_file);
        let mut places = module.sources.iter().map(|dir| dir.join(&relative));
        places.find(|path| path.is_file())
    });
    let silence_reason = targets.silenced.get(&no).cloned();
    MutantEntry {
        id: mutant.id.clone(),
        module: module.name.clone(),
        class: mutant.class.clone(),
        method: mutant.method.clone(),
        descriptor: mutant.descriptor.clone(),
        file: file.map_or_else(|| mutant.source_file.clone(), |it| relative_path(root, &it)),
        line: mutant.line,
        operator: mutant.operator.name().to_owned(),
        replaces_the_body: mutant.operator.replaces_the_body(),
        description: mutant.description.clone(),
        diff: diff.map(|diff| Diff {
            line: diff.line,
            before: diff.before,
            after: diff.after,
        }),
        verdict: match silence_reason {
            Some(_) => MutantVerdict::Silenced,
            None => MutantVerdict::NotRun,
        },
        silence_reason,
        pit: PitIdentity {
            mutator: mutant.operator.pit_class().to_owned(),
            indexes: mutant.indexes.clone(),
            blocks: mutant.blocks.clone(),
        },
        position: targets.is_a_shard.then_some(no.0),
        ..MutantEntry::default()
    }
}

fn add_verdict(entry: &mut MutantEntry, no: MutantNo, baseline: &Baseline) {
    let (verdict, by) = match baseline.verdict(no) {
        Some(Verdict::Killed { by }) => (MutantVerdict::Killed, baseline.tests().get(*by)),
        Some(Verdict::TimedOut) => (MutantVerdict::TimedOut, None),
        Some(Verdict::Survived) => (MutantVerdict::Survived, None),
        Some(Verdict::Uncovered) => (MutantVerdict::Uncovered, None),
        Some(Verdict::Unjudged) => (MutantVerdict::Unjudged, None),
        None => (MutantVerdict::NotRun, None),
    };
    entry.verdict = verdict;
    entry.tests_run = baseline.tests_run(no);
    entry.killed_by = by.map(|test| Killer {
        failure: baseline.failure(no).map(|it| KillerFailure {
            exception: it.exception.clone(),
            message: it.message.chars().take(MAX_MESSAGE_CHARACTERS).collect(),
            trace: it.trace.clone(),
        }),
        ..killer(test)
    });
}

fn killer(test: &Test) -> Killer {
    Killer {
        class: test.class.clone(),
        method: test.method.clone(),
        pit_name: test.pit_name(),
        failure: None,
    }
}
