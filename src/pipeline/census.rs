//! For `doctor`: the tests that our runners find, held against those that the build runs.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::suite::Suites;
use super::targets::Chooser;
use super::turns::turns;
use super::{Context, Scope, filters, record};
use crate::baseline::{Baseline, Test};
use crate::project::{BuildCopy, BuildOrder, CopyBuild, Module, TestFailure};
use crate::report::{Report, Tests};

/// By outermost class, the names of test methods. Reports differ on where a nested test belongs.
type Methods = BTreeMap<String, BTreeSet<String>>;

pub struct Census {
    pub module: String,
    /// Or why its suite cannot run.
    pub ours: Result<Tests>,
    /// `None` with no build tool, or no test that the build may be asked to run.
    pub build: Option<BuildCensus>,
}

pub enum BuildCensus {
    Ran(Agreement),
    /// With the end of its output.
    Failed(String),
}

/// Tests go by `Class#method`. A method counts once, however many rows it has.
#[derive(Debug, Default, PartialEq, serde::Serialize)]
pub struct Agreement {
    pub methods_run: usize,
    /// The classes that the build was not asked to run, for a test that is set aside or excluded.
    pub classes_not_compared: Vec<String>,
    pub only_in_the_build: Vec<String>,
    pub only_here: Vec<String>,
    /// They pass in our runners.
    pub failing_in_the_build: Vec<String>,
    /// They are set aside.
    pub passing_only_in_the_build: Vec<String>,
}

/// Runs each suite that a run would, and then the build's. Since that is not confined, it gets no
/// class with a test that was set aside, unless it `runs_set_aside`.
pub fn census(context: Context, runs_set_aside: bool) -> Result<Vec<Census>> {
    let Context { project, stop, .. } = context;
    let (scope, turns) = (&context.settings.scope, turns(context)?);
    let (mut chooser, suites) = (Chooser::new(context), Suites::new(context));
    let mut copy = BuildCopy::make(project, &context.settings.project, context.state_dir)?;
    let mut censuses = Vec::new();
    for (index, turn) in turns.iter().enumerate() {
        if !filters::has_suite(turn.module, scope) || stop.reason().is_some() {
            continue;
        }
        let later = Vec::from_iter(turns[index + 1..].iter().map(|it| it.module));
        // With a run's own mutants, what is measured here is stored for that run.
        let measured = chooser.choose(turn, &later).and_then(|targets| {
            let lab = suites.lab(targets.module, targets.catalog)?;
            let (baseline, mut report) = (suites.baseline(&lab, &later)?, Report::default());
            record::suite(&lab, &baseline, &mut report);
            Ok((baseline, report.tests))
        });
        let build = match (&measured, &mut copy) {
            (Ok((baseline, _)), Ok(copy)) if stop.reason().is_none() => {
                let spared = spared_classes(baseline, turn.module, scope, runs_set_aside);
                ask_the_build(context, copy, turn.module, baseline, spared)?
            }
            (_, Err(CopyBuild::Refused(refusal))) => {
                Some(BuildCensus::Failed(refusal.log_tail.clone()))
            }
            _ => None,
        };
        censuses.push(Census {
            module: turn.module.name.clone(),
            ours: measured.map(|(_, tests)| tests),
            build,
        });
    }
    Ok(censuses)
}

/// The outermost classes that the build is not to run.
fn spared_classes(
    baseline: &Baseline,
    module: &Module,
    scope: &Scope,
    runs_set_aside: bool,
) -> BTreeSet<String> {
    let set_aside = baseline.set_aside().iter().map(|it| outermost(&it.class));
    let set_aside = set_aside.filter(|class| !runs_set_aside && !runs_elsewhere(module, class));
    // Which classes bear a tag, or have other tests than the named ones, is not known.
    let spares_all = !(scope.excluded_tags.is_empty() && scope.baseline_tests.is_empty());
    let classes = filters::test_classes_of(module);
    let excluded = classes.iter().filter(|class| {
        (spares_all && module.tests.classes.contains(class))
            || scope
                .excluded_tests
                .iter()
                .any(|it| it.matches_class(class))
    });
    let spared = set_aside.chain(excluded.map(|class| outermost(class)));
    spared.map(str::to_owned).collect()
}

fn ask_the_build(
    context: Context,
    copy: &mut BuildCopy,
    module: &Module,
    baseline: &Baseline,
    spared: BTreeSet<String>,
) -> Result<Option<BuildCensus>> {
    // The build runs no test of another phase here, though `--allow` may have admitted it.
    let is_in_the_suite = |it: &&Test| !runs_elsewhere(module, &it.class);
    let compared = baseline.tests().iter().filter(is_in_the_suite);
    let compared = Vec::from_iter(compared.filter(|it| !spared.contains(outermost(&it.class))));
    // These are the tests' own classes. A suite class could bring a spared one back.
    let classes = BTreeSet::from_iter(compared.iter().map(|it| it.class.clone()));
    let classes = Vec::from_iter(classes);
    (context.events).phase(format!("Running the tests of {} in the build", module.name));
    let order = BuildOrder {
        test_classes: &classes,
        whole_suite: spared.is_empty(),
        checks_style: false,
        ..BuildOrder::of(module)
    };
    Ok(match copy.run(&order, context.stop)? {
        CopyBuild::NoBuildTool | CopyBuild::Stopped => None,
        CopyBuild::Refused(refusal) => Some(BuildCensus::Failed(refusal.log_tail)),
        CopyBuild::Ran { failures, ran } => {
            let passing = methods(compared.iter().map(|it| (&it.class, &it.method)));
            let set_aside = methods(
                baseline
                    .set_aside()
                    .iter()
                    .map(|it| (&it.class, &it.method)),
            );
            let ran = methods(ran.iter().map(|(class, method)| (class, method)));
            Some(BuildCensus::Ran(Agreement {
                classes_not_compared: Vec::from_iter(spared),
                ..Agreement::between(&passing, &set_aside, &ran, &failures)
            }))
        }
    })
}

impl Agreement {
    fn between(
        passing: &Methods,
        set_aside: &Methods,
        ran: &Methods,
        failures: &[TestFailure],
    ) -> Self {
        let failed = methods(failures.iter().map(|it| (&it.class, &it.method)));
        let none = BTreeSet::new();
        let mut agreement = Self::default();
        for class in BTreeSet::from_iter(passing.keys().chain(ran.keys())) {
            let [passing, set_aside, ran, failed] =
                [passing, set_aside, ran, &failed].map(|it| it.get(class).unwrap_or(&none));
            // An empty name stands for the whole class.
            let has =
                |names: &BTreeSet<String>, name: &str| names.contains(name) || names.contains("");
            let those = |names: &BTreeSet<String>, is_meant: &dyn Fn(&str) -> bool| {
                let meant = names.iter().filter(|it| is_meant(it));
                Vec::from_iter(meant.map(|it| format!("{class}#{it}")))
            };
            let only_there = those(ran, &|it| !passing.contains(it) && !has(set_aside, it));
            let only_here = those(passing, &|it| !ran.contains(it) && !has(failed, it));
            // If each side has names of its own, one of them goes by display names.
            if only_there.is_empty() || only_here.is_empty() {
                agreement.only_in_the_build.extend(only_there);
                agreement.only_here.extend(only_here);
            }
            agreement.methods_run += ran.len();
            (agreement.failing_in_the_build)
                .extend(those(passing, &|it| has(failed, it) && !has(set_aside, it)));
            (agreement.passing_only_in_the_build)
                .extend(those(ran, &|it| has(set_aside, it) && !has(failed, it)));
        }
        agreement
    }
}

fn methods<'a>(tests: impl Iterator<Item = (&'a String, &'a String)>) -> Methods {
    let mut methods = Methods::new();
    for (class, method) in tests {
        let of_class = methods.entry(outermost(class).to_owned()).or_default();
        of_class.insert(method.clone());
    }
    methods
}

fn runs_elsewhere(module: &Module, class: &str) -> bool {
    let mut elsewhere = module.tests.run_elsewhere.iter();
    elsewhere.any(|it| it.class == outermost(class))
}

fn outermost(class: &str) -> &str {
    class.split('$').next().unwrap_or(class)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(tests: &str) -> Methods {
        let tests = tests.split_whitespace().filter_map(|it| it.split_once('#'));
        let tests = Vec::from_iter(tests.map(|(class, name)| (class.to_owned(), name.to_owned())));
        methods(tests.iter().map(|(class, name)| (class, name)))
    }

    #[test]
    fn each_kind_of_difference_is_told_apart_and_other_spellings_are_none() {
        let failure = TestFailure {
            class: "A".to_owned(),
            method: "fails".to_owned(),
            message: String::new(),
        };
        let agreement = Agreement::between(
            &named("A#same A$Inner#nested A#fails B#ours C#method"),
            &named("A#red"),
            &named("A#same A#nested A#fails A#red A#theirs C#Display"),
            &[failure],
        );
        assert_eq!(
            agreement,
            Agreement {
                methods_run: 6,
                classes_not_compared: Vec::new(),
                only_in_the_build: vec!["A#theirs".to_owned()],
                only_here: vec!["B#ours".to_owned()],
                failing_in_the_build: vec!["A#fails".to_owned()],
                passing_only_in_the_build: vec!["A#red".to_owned()],
            }
        );
    }
}
