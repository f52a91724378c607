//! Opens one module after another: its mutants, its runners and its suite's reach.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Patterns, Scope, Settings, filters};
use crate::baseline::{Baseline, SuiteFilter, TestPredicate, Verdict};
use crate::events::Events;
use crate::failure::{Failure, FailureKind};
use crate::lab::{Lab, LabSettings};
use crate::mutants::{Catalog, Differ, MutantNo};
use crate::project::{Module, Project};
use crate::report::{
    Diff, Killer, MutantEntry, MutantVerdict, PitIdentity, Report, SetAsideTest, SkippedModule,
    relative_path,
};
use crate::stop::Stop;

/// A module whose suite has run and whose mutants are yet to be judged.
pub struct Session<'a> {
    pub module: &'a Module,
    pub catalog: Arc<Catalog>,
    pub lab: Lab,
    pub baseline: Baseline,
    /// The mutants in scope, sorted.
    pub targets: Vec<MutantNo>,
    /// How long it took to measure the baseline.
    pub suite_time: Duration,
    scope: &'a Scope,
}

/// Hands each module in scope to `work`, then records its tests and mutants in `report`.
///
/// Only one module's runners are alive at a time. A module whose suite cannot run is skipped with
/// a warning, unless that leaves none.
pub fn each_session(
    settings: &Settings,
    project: &Project,
    state_dir: &Path,
    stop: &Stop,
    events: &Events,
    report: &mut Report,
    mut work: impl FnMut(&mut Session, &mut Report) -> Result<()>,
) -> Result<()> {
    let modules = filters::modules_in_scope(&settings.scope, project, events)?;
    let mut opener = Opener {
        settings,
        project,
        state_dir,
        stop,
        events,
        mutated_methods: BTreeSet::new(),
        test_methods: Arc::default(),
    };
    let mut skipped = Vec::new();
    for (index, module) in modules.iter().enumerate() {
        if stop.reason().is_some() {
            report.skipped_modules.push(SkippedModule {
                module: module.name.clone(),
                reason: "the run ended before its turn".to_owned(),
            });
            continue;
        }
        match opener.open(module, &modules[index + 1..], report) {
            Ok(Some(mut session)) => {
                work(&mut session, report)?;
                session.record(&project.root, report);
            }
            Ok(None) => {}
            Err(error) if is_project_failure(&error) && stop.reason().is_some() => {}
            Err(error) if is_project_failure(&error) && modules.len() > 1 => {
                events.warn(format!("module {} is skipped: {error:#}", module.name));
                report.skipped_modules.push(SkippedModule {
                    module: module.name.clone(),
                    reason: format!("{error:#}"),
                });
                skipped.push(error);
            }
            Err(error) => return Err(error),
        }
    }

    if let Some(reason) = stop.reason() {
        report.stop_reason = reason.into();
    } else if report.tests.ran == 0 && !skipped.is_empty() {
        return Err(skipped.swap_remove(0));
    }
    Ok(())
}

fn is_project_failure(error: &anyhow::Error) -> bool {
    let failure = error.downcast_ref::<Failure>();
    failure.is_some_and(|failure| failure.kind == FailureKind::Project)
}

type Methods = BTreeSet<(String, String)>;

struct Opener<'a> {
    settings: &'a Settings,
    project: &'a Project,
    state_dir: &'a Path,
    stop: &'a Stop,
    events: &'a Events,
    /// What the modules so far offered to the filters.
    mutated_methods: Methods,
    test_methods: Arc<Mutex<Methods>>,
}

impl<'a> Opener<'a> {
    /// `None` for a module with no mutant in scope.
    fn open(
        &mut self,
        module: &'a Module,
        later: &[&Module],
        report: &mut Report,
    ) -> Result<Option<Session<'a>>> {
        let scope = &self.settings.scope;
        let started = Instant::now();
        let catalog = Arc::new(self.catalog(module, later)?);
        report.timings.add("mutants", started.elapsed());
        let in_scope = catalog.mutants().iter();
        let in_scope = in_scope.filter(|it| scope.aims_at(&it.class, &it.method));
        let targets: Vec<MutantNo> = in_scope.map(|mutant| mutant.no).collect();
        if targets.is_empty() {
            return Ok(None);
        }
        if module.tests.classes.is_empty() {
            return Err(Failure::project(
                format!("{} has no tests to start from", module.name),
                "Write a first JUnit test, in a class whose name ends in Test.",
            ));
        }

        self.events.phase(match self.project.modules.len() {
            1 => "Running the suite".to_owned(),
            _ => format!("Running the suite of {}", module.name),
        });
        let started = Instant::now();
        let lab_settings = LabSettings {
            jobs: self.settings.jobs,
            test_timeout: self.settings.test_timeout,
            state_dir: self.state_dir.to_owned(),
            cache: Some(self.state_dir.to_owned()),
            seed: self.settings.seed,
        };
        let jdk = &self.project.jdk;
        let lab = Lab::start(jdk, module, catalog.clone(), &lab_settings, self.events)?;
        let baseline = self.baseline(&lab, later)?;
        let suite_time = started.elapsed();
        report.timings.add("suite", suite_time);

        let mut session = Session {
            module,
            catalog,
            lab,
            baseline,
            targets,
            suite_time,
            scope,
        };
        if !scope.tests.is_empty() {
            session.keep_targets_that_starting_tests_reach();
        }
        Ok(Some(session))
    }

    fn catalog(&mut self, module: &Module, later: &[&Module]) -> Result<Catalog> {
        let scope = &self.settings.scope;
        let is_wanted = |class: &str| scope.aims_at_class(class);
        let catalog = Catalog::build(
            &module.classes,
            &crate::mutants::Sources::new(&module.sources, &module.encoding),
            &Default::default(),
            &is_wanted,
            self.events,
        )?;
        let methods = catalog.mutants().iter();
        let methods = methods.map(|it| (it.class.clone(), it.method.clone()));
        self.mutated_methods.extend(methods);
        filters::require_methods(&scope.classes, "mutant", &self.mutated_methods, || {
            let classes = later.iter().map(|it| filters::classes_in(&it.classes));
            classes.flatten().collect()
        })?;
        Ok(catalog)
    }

    /// A mistyped test name is the likelier cause of an empty suite, so it is reported first.
    fn baseline(&self, lab: &Lab, later: &[&Module]) -> Result<Baseline> {
        let scope = &self.settings.scope;
        let measured = Baseline::measure(lab, &self.suite_filter(), self.stop, self.events);
        let seen = self.test_methods.lock();
        let mut seen = seen.unwrap_or_else(PoisonError::into_inner);
        for test in measured.iter().flat_map(Baseline::tests) {
            seen.insert((test.class.clone(), test.method.clone()));
            seen.insert((test.declared_in.clone(), test.method.clone()));
        }
        if self.stop.reason().is_none() && !seen.is_empty() {
            let later_classes = || {
                later
                    .iter()
                    .flat_map(|it| filters::test_classes_of(it))
                    .collect()
            };
            // A mistyped class has had its warning, and the tests of a mistyped method have run by now.
            let named_methods = scope.excluded_tests.of_classes_in(&seen);
            if let Err(unmatched) =
                filters::require_methods(&named_methods, "test", &seen, later_classes)
            {
                self.events.warn(unmatched.to_string());
            }
            for patterns in [&scope.baseline_tests, &scope.tests] {
                filters::require_methods(patterns, "test", &seen, later_classes)?;
            }
        }
        measured
    }

    /// Its two predicates also note every test that they are asked about.
    fn suite_filter(&self) -> SuiteFilter {
        let scope = &self.settings.scope;
        let noting = |patterns: &Patterns| -> TestPredicate {
            let (patterns, seen) = (patterns.clone(), Arc::clone(&self.test_methods));
            Box::new(move |class, method| {
                let mut seen = seen.lock().unwrap_or_else(PoisonError::into_inner);
                seen.insert((class.to_owned(), method.to_owned()));
                patterns.match_any(class, method)
            })
        };
        SuiteFilter {
            only: (!scope.baseline_tests.is_empty()).then(|| noting(&scope.baseline_tests)),
            excluded: noting(&scope.excluded_tests),
            excluded_tags: scope.excluded_tags.clone(),
        }
    }
}

impl Session<'_> {
    /// The indexes, in the baseline, of the tests that a generator may start from.
    pub fn starting_tests(&self) -> Vec<usize> {
        let tests = self.baseline.tests().iter().enumerate();
        tests
            .filter(|(_, test)| {
                self.scope.starts_from(&test.class, &test.method)
                    || self.scope.starts_from(&test.declared_in, &test.method)
            })
            .map(|(index, _)| index)
            .collect()
    }

    fn keep_targets_that_starting_tests_reach(&mut self) {
        let tests = self.baseline.tests();
        let starting = self.starting_tests().into_iter();
        let reached: BTreeSet<_> = starting.flat_map(|it| &tests[it].reached).collect();
        self.targets.retain(|target| reached.contains(target));
    }

    fn record(&self, root: &Path, report: &mut Report) {
        report.confinement = self.lab.protection().describe();
        report.tests.found += self.baseline.found();
        report.tests.ran += self.baseline.tests().len();
        let set_aside = self.baseline.set_aside().iter().map(|test| SetAsideTest {
            class: test.class.clone(),
            method: test.method.clone(),
            reason: test.reason.clone(),
        });
        report.tests.set_aside.extend(set_aside);

        let mut differ = Differ::new(&self.module.sources, &self.module.encoding);
        let entries = self.targets.iter();
        let entries = entries.map(|no| self.entry(*no, root, &mut differ));
        report.mutants.items.extend(entries);
    }

    fn entry(&self, no: MutantNo, root: &Path, differ: &mut Differ) -> MutantEntry {
        let mutant = self.catalog.get(no);
        let (verdict, killer) = match self.baseline.verdict(no) {
            Some(Verdict::Killed { by }) => (MutantVerdict::Killed, self.baseline.tests().get(*by)),
            Some(Verdict::TimedOut) => (MutantVerdict::TimedOut, None),
            Some(Verdict::Survived) => (MutantVerdict::Survived, None),
            Some(Verdict::Uncovered) => (MutantVerdict::Uncovered, None),
            Some(Verdict::Unjudged) => (MutantVerdict::Unjudged, None),
            None => (MutantVerdict::NotRun, None),
        };
        let diff = differ.diff(&self.catalog, no);
        let file = diff.as_ref().map(|it| it.file.clone()).or_else(|| {
            let package = mutant.class.rsplit_once('.').map_or("", |(it, _)| it);
            let relative = Path::new(&package.replace('.', "/")).join(&mutant.source_file);
            let mut places = self.module.sources.iter().map(|dir| dir.join(&relative));
            places.find(|path| path.is_file())
        });
        MutantEntry {
            id: mutant.id.clone(),
            module: self.module.name.clone(),
            class: mutant.class.clone(),
            method: mutant.method.clone(),
            descriptor: mutant.descriptor.clone(),
            file: file.map_or_else(|| mutant.source_file.clone(), |it| relative_path(root, &it)),
            line: mutant.line,
            operator: mutant.operator.name().to_owned(),
            description: mutant.description.clone(),
            diff: diff.map(|diff| Diff {
                line: diff.line,
                before: diff.before,
                after: diff.after,
            }),
            verdict,
            killed_by: killer.map(|test| Killer {
                class: test.class.clone(),
                method: test.method.clone(),
                pit_name: test.pit_name(),
            }),
            tests_covering: self.baseline.covering(no).len(),
            tests_run: self.baseline.tests_run(no),
            pit: PitIdentity {
                mutator: mutant.operator.pit_class().to_owned(),
                indexes: mutant.indexes.clone(),
                blocks: mutant.blocks.clone(),
            },
        }
    }
}
