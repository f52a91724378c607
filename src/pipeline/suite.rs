//! Starts a module's runners and runs its suite, holding the test filters against what it finds.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;

use super::{Context, Generators, filters};
use crate::baseline::{Baseline, SuiteFilter, TestPredicate};
use crate::failure::Failure;
use crate::generators::search::obstacle_in;
use crate::lab::{Lab, LabSettings};
use crate::mutants::Catalog;
use crate::patterns::Patterns;
use crate::project::Module;
use crate::stop::Stop;

pub struct Suites<'a> {
    context: Context<'a>,
    /// The classes and methods that the modules so far offered to the filters.
    test_methods: Arc<Mutex<BTreeSet<(String, String)>>>,
}

impl<'a> Suites<'a> {
    pub fn new(context: Context<'a>) -> Self {
        Self {
            context,
            test_methods: Arc::default(),
        }
    }

    pub fn lab(&self, module: &Module, catalog: Arc<Catalog>) -> Result<Lab> {
        let generators = self.context.settings.generators;
        let is_untested = module.tests.classes.is_empty();
        let needs_a_new_class =
            generators == Generators::Generate || (generators.generates() && is_untested);
        if let Some((cause, next_step)) = needs_a_new_class.then(|| obstacle_in(module)).flatten() {
            // Its tests may be of a kind that can be added to, though not made anew.
            if is_untested || !module.has_java_tests() {
                return Err(Failure::project(cause, next_step));
            }
        }
        if is_untested && !generators.generates() {
            return Err(Failure::project(
                format!("{} has no tests to start from", module.name),
                "`caseharden generate` writes the first ones.",
            ));
        }
        self.lab_even_without_tests(module, catalog)
    }

    pub fn lab_even_without_tests(&self, module: &Module, catalog: Arc<Catalog>) -> Result<Lab> {
        let Context {
            settings,
            project,
            state_dir,
            events,
            ..
        } = self.context;

        events.phase(match project.modules.len() {
            1 => "Running the suite".to_owned(),
            _ => format!("Running the suite of {}", module.name),
        });
        let lab_settings = LabSettings {
            jobs: settings.jobs,
            test_timeout: settings.test_timeout,
            state_dir: state_dir.to_owned(),
            seed: settings.seed,
            allow: settings.allow.clone(),
            cache: (!settings.no_cache).then(|| {
                settings
                    .cache_dir
                    .as_deref()
                    .unwrap_or(state_dir)
                    .to_owned()
            }),
        };
        let jdk = project.jdk_of(module);
        Lab::start(jdk, module, catalog, &lab_settings, events)
    }

    pub fn baseline(&self, lab: &Lab, later: &[&Module]) -> Result<Baseline> {
        self.baseline_before(self.context.stop, lab, later)
    }

    /// Of the suite without these tests, which can still be run afterwards. Nothing need be left of it.
    pub fn baseline_without(
        &self,
        lab: &Lab,
        tests: BTreeSet<(String, String)>,
    ) -> Result<Baseline> {
        let mut filter = self.suite_filter(lab.module());
        let only = filter.only.take();
        filter.only = Some(Box::new(move |class, method| {
            !tests.contains(&(class.to_owned(), method.to_owned()))
                && only.as_ref().is_none_or(|only| only(class, method))
        }));
        filter.may_be_empty = true;
        Baseline::measure(lab, &filter, self.context.stop, self.context.events)
    }

    /// A mistyped test name is the likelier cause of an empty suite, so it is reported first.
    pub fn baseline_before(&self, stop: &Stop, lab: &Lab, later: &[&Module]) -> Result<Baseline> {
        let (scope, events) = (&self.context.settings.scope, self.context.events);
        let measured = Baseline::measure(lab, &self.suite_filter(lab.module()), stop, events);
        let seen = self.test_methods.lock();
        let mut seen = seen.unwrap_or_else(PoisonError::into_inner);
        for test in measured.iter().flat_map(Baseline::tests) {
            seen.insert((test.class.clone(), test.method.clone()));
            seen.insert((test.declared_in.clone(), test.method.clone()));
        }
        if stop.reason().is_none() && !seen.is_empty() {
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
                events.warn(unmatched.to_string());
            }
            for patterns in [&scope.baseline_tests, &scope.tests] {
                filters::require_methods(patterns, "test", &seen, later_classes)?;
            }
        }
        measured
    }

    /// Its two predicates also note every test that they are asked about.
    fn suite_filter(&self, module: &Module) -> SuiteFilter {
        let scope = &self.context.settings.scope;
        let noting = |patterns: &Patterns| -> TestPredicate {
            let (patterns, seen) = (patterns.clone(), Arc::clone(&self.test_methods));
            Box::new(move |class, method| {
                let mut seen = seen.lock().unwrap_or_else(PoisonError::into_inner);
                seen.insert((class.to_owned(), method.to_owned()));
                patterns.match_any(class, method)
            })
        };
        let (by_user, by_build) = (
            noting(&scope.excluded_tests),
            module.tests.excluded_methods.clone(),
        );
        SuiteFilter {
            only: (!scope.baseline_tests.is_empty()).then(|| noting(&scope.baseline_tests)),
            excluded: Box::new(move |class, method| {
                by_user(class, method) || by_build.contains(&(class.to_owned(), method.to_owned()))
            }),
            excluded_tags: scope.excluded_tags.clone(),
            may_be_empty: self.context.settings.generators.generates()
                && module.tests.classes.is_empty(),
        }
    }
}
