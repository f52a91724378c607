//! The measured suite: its tests, and for each mutant the tests that could notice it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::time::Duration;

use super::SuiteFilter;
use super::hearing::Record;
use super::may_reach::may_be_reached;
use super::set_aside::{reason_and_allowances, run_elsewhere};
use super::standing::Standing;
use super::survey::{Round, TestRun, sorted};
use super::test::{SetAside, Test};
use super::two_runs::{OnceOnly, TwoRuns};
use super::usage::Usage;
use crate::jvm::Note;
use crate::lab::{BASE_FUEL, FUEL_MULTIPLE, Lab, Outcome};
use crate::mutants::MutantNo;

/// Runners remember tests by key, so no two suites may share one.
static NEXT_KEY: AtomicU32 = AtomicU32::new(0);

/// A class that the build offers to the framework, with the tests that it leads to.
pub struct Root {
    pub class: String,
    pub tests: Range<usize>,
    pub usage: Usage,
    /// Whether its record is an earlier run's.
    pub is_reused: bool,
}

/// Who could notice one mutant. Tests and roots are given by index.
#[derive(Clone, Default)]
pub struct Coverage {
    pub reaching: Vec<usize>,
    /// The tests in which it would change a value or a jump. No other can fail on it.
    pub infecting: Vec<usize>,
    /// The roots under which it acts in code that runs once per loader. Any of their tests may see
    /// the result, and only a fresh loader shows it.
    pub once_only: Vec<usize>,
    /// The roots under which it may do so too, although it also acts on every run.
    pub perhaps_once_only: Vec<usize>,
    /// The roots under which it acts outside the tests, in set-up or in a provider of rows.
    pub in_set_up: Vec<usize>,
    /// Whether one of them did, or may by its code.
    pub reached_by_set_aside: bool,
}

pub struct Suite {
    pub tests: Vec<Test>,
    pub roots: Vec<Root>,
    pub set_aside: Vec<SetAside>,
    pub found: usize,
    pub is_complete: bool,
    /// By test, whether it has been seen to pass as the only test of a fresh loader.
    pub passes_alone: Vec<AtomicBool>,
    /// The static fields that tests change, and the threads that they leave, without any mutant.
    pub restless: BTreeSet<String>,
    /// What the guard notes of the suite as a matter of course.
    pub usual: BTreeSet<Note>,
    /// Like a test's key, for what runners are told about the suite as a whole.
    pub key: u32,
    coverage: Vec<Coverage>,
}

/// All that was learnt about one root.
pub struct Measured {
    pub root: String,
    pub record: Record,
    pub fatal: Vec<SetAside>,
    pub is_reused: bool,
}

impl Suite {
    pub fn assemble(
        mut measured: Vec<Measured>,
        lab: &Lab,
        filter: &SuiteFilter,
        is_complete: bool,
    ) -> Self {
        let catalog = lab.catalog();
        let mut suite = Self {
            tests: Vec::new(),
            roots: Vec::new(),
            set_aside: Vec::new(),
            found: 0,
            is_complete,
            passes_alone: Vec::new(),
            restless: (measured.iter().flat_map(|it| &it.record.usage.restless))
                .cloned()
                .collect(),
            usual: (measured.iter().flat_map(|it| &it.record.usage.usual))
                .cloned()
                .collect(),
            key: NEXT_KEY.fetch_add(1, Ordering::Relaxed),
            coverage: vec![Coverage::default(); catalog.mutants().len()],
        };
        // A test that a suite class lists again is better run through its own class. One that only
        // suites list runs in each, since each may give it another subject.
        measured.sort_by_key(Measured::lists_other_classes);
        let mut in_own_class = BTreeMap::new();
        for class in measured {
            suite.found += class.fatal.len();
            suite.set_aside.extend_from_slice(&class.fatal);
            if let Some(round) = &class.record.round {
                let tests = (round.first.tests.iter())
                    .filter(|test| {
                        test.method.is_empty() || filter.admits(&test.class, &test.method)
                    })
                    .filter(|test| match test.class.starts_with(&class.root) {
                        true => {
                            (in_own_class.insert(test.id.clone(), test.display.clone())).is_none()
                        }
                        false => in_own_class.get(&test.id) != Some(&test.display),
                    });
                suite.add_root(&class, round, tests);
            }
        }
        let mut elsewhere = run_elsewhere(lab.module());
        elsewhere.retain(|it| filter.admits(&it.class, ""));
        suite.found += elsewhere.len();
        suite.set_aside.extend(elsewhere);
        for no in may_be_reached(lab.module(), catalog, &suite.set_aside) {
            suite.coverage[no.0 as usize].reached_by_set_aside = true;
        }
        let declarations = catalog.mutants().iter();
        for mutant in declarations.filter(|it| catalog.changes_a_declaration(it.no)) {
            let roots = (suite.roots.iter()).filter(|it| it.usage.loaded.contains(&mutant.class));
            suite.coverage[mutant.no.0 as usize].reaching =
                roots.flat_map(|root| root.tests.clone()).collect();
        }
        (suite.passes_alone).resize_with(suite.tests.len(), AtomicBool::default);
        suite
    }

    pub fn coverage(&self, no: MutantNo) -> &Coverage {
        &self.coverage[no.0 as usize]
    }

    /// As `class#method`, the tests of which no row can run within the confinement.
    pub fn refused_methods(&self) -> impl Iterator<Item = String> {
        let has_no_row = |it: &&SetAside| {
            !(self.tests.iter()).any(|test| test.class == it.class && test.method == it.method)
        };
        let refused = self.set_aside.iter().filter(|it| !it.allow.is_empty());
        (refused.filter(has_no_row)).map(|it| format!("{}#{}", it.class, it.method))
    }

    /// Whether all that is known about a mutant's reach comes from an earlier run.
    pub fn has_reused_reach(&self, no: MutantNo) -> bool {
        match self.coverage(no).reaching.as_slice() {
            [] => !self.roots.is_empty() && self.roots.iter().all(|root| root.is_reused),
            tests => (tests.iter()).all(|&test| self.roots[self.tests[test].root].is_reused),
        }
    }

    fn add_root<'a>(
        &mut self,
        class: &Measured,
        round: &Round,
        tests: impl Iterator<Item = &'a TestRun>,
    ) {
        let start = self.tests.len();
        let second_runs: BTreeMap<&str, &TestRun> = (round.second.tests.iter())
            .map(|test| (test.id.as_str(), test))
            .collect();
        let mut once_only = OnceOnly::default();
        for test in tests {
            self.found += 1;
            let again = second_runs.get(test.id.as_str()).copied();
            let standing = class.record.history.standing(&test.id);
            let failure = match &standing {
                Standing::Red(failure) => Some(failure.to_string()),
                Standing::Flaky(failure) => Some(format!("is flaky: it sometimes {failure}")),
                _ => None,
            };
            let runs = TwoRuns { round, test, again };
            let objection = reason_and_allowances(&runs.trips(failure.is_some(), &self.usual))
                .or(failure.map(|reason| (reason, Vec::new())));
            if objection.is_none() && test.outcome == Outcome::Skipped {
                continue;
            }
            runs.find_once_only(&mut once_only);
            match objection {
                None => self.add_test(&runs, &standing),
                Some((reason, allow)) => self.add_set_aside(&runs, reason, allow),
            }
        }
        // A class that turns itself off for want of a server may not even name its tests.
        if round.first.tests.is_empty()
            && let Some((reason, allow)) = reason_and_allowances(&round.trips_beyond(&self.usual))
        {
            self.found += 1;
            self.set_aside.push(SetAside {
                class: class.root.clone(),
                method: String::new(),
                name: String::new(),
                reason,
                allow,
            });
        }
        if start == self.tests.len() {
            return;
        }
        let root = self.roots.len();
        for no in &once_only.certain {
            self.coverage[no.0 as usize].once_only.push(root);
        }
        for no in once_only.possible.difference(&once_only.certain) {
            self.coverage[no.0 as usize].perhaps_once_only.push(root);
        }
        let spans = round.first.spans.iter().chain(&round.second.spans);
        for no in sorted(
            spans
                .filter(|span| span.tests > 0)
                .flat_map(|span| &span.infected),
        ) {
            self.coverage[no.0 as usize].in_set_up.push(root);
        }
        self.roots.push(Root {
            class: class.root.clone(),
            tests: start..self.tests.len(),
            usage: class.record.usage.clone(),
            is_reused: class.is_reused,
        });
    }

    fn add_test(&mut self, runs: &TwoRuns, standing: &Standing) {
        let TwoRuns { round, test, again } = *runs;
        let reached_first = round.first.reached_by(test);
        let reached = sorted(
            runs.spans()
                .flat_map(|it| it.infected.iter().chain(&it.harmless)),
        );
        let index = self.tests.len();
        for no in &reached {
            self.coverage[no.0 as usize].reaching.push(index);
        }
        for no in sorted(runs.spans().flat_map(|span| &span.infected)) {
            self.coverage[no.0 as usize].infecting.push(index);
        }
        let fuel: u64 = round.first.spans_of(test).map(|span| span.fuel).sum();
        // Run out of its order, the test may have to do the once-only work of its whole class.
        let once_only_fuel = round.caching_fuel + round.initialiser_fuel;
        let duration = |span: usize| Duration::from_micros(round.first.spans[span].micros);
        let first_row = (self.tests.last())
            .filter(|last| last.root == self.roots.len())
            .filter(|last| last.class == test.class && last.method == test.method)
            .map_or(index, |last| last.first_row);
        self.tests.push(Test {
            class: test.class.clone(),
            declared_in: test.declared_in.clone(),
            method: test.method.clone(),
            id: test.id.clone(),
            framework: test.framework,
            one_at_a_time: *standing == Standing::OnlyAlone || round.first.uses_ports_or_locks,
            repeatable: *standing != Standing::OncePerLoader,
            duration: duration(test.own),
            warm_time: runs.warm_time(),
            set_up_duration: test.groups.iter().copied().map(duration).sum(),
            fuel,
            fuel_limit: BASE_FUEL + FUEL_MULTIPLE * (fuel + once_only_fuel),
            key: NEXT_KEY.fetch_add(1, Ordering::Relaxed),
            root: self.roots.len(),
            first_row,
            bypass: round.bypassed.contains(&test.id)
                && again.is_some_and(|again| again.outcome == Outcome::Passed)
                && reached.len() == reached_first.len(),
            fills_caches: runs.spans_that_shrank().next().is_some(),
            changes_statics: round.first.spans[test.own].changes_statics,
            has_slow_set_up: runs.has_slow_set_up(),
            reached,
        });
    }

    fn add_set_aside(&mut self, runs: &TwoRuns, reason: String, allow: Vec<String>) {
        for no in runs
            .spans()
            .flat_map(|it| it.infected.iter().chain(&it.harmless))
        {
            self.coverage[no.0 as usize].reached_by_set_aside = true;
        }
        self.set_aside.push(SetAside {
            class: runs.test.class.clone(),
            method: runs.test.method.clone(),
            name: runs.test.display.clone(),
            reason,
            allow,
        });
    }
}

impl Measured {
    fn lists_other_classes(&self) -> bool {
        (self
            .record
            .round
            .iter()
            .flat_map(|round| &round.first.tests))
        .any(|test| !test.class.starts_with(&self.root))
    }
}
