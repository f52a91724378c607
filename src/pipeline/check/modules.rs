//! Takes a check through the modules. A fault counts as missed only if every suite that can reach it
//! misses it.

use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::Result;

use super::docket::{self, Case, TestSources};
use super::files::Choice;
use super::hearing::{Hearing, by_what_it_adds};
use super::loading::Loaded;
use super::{Request, former};
use crate::baseline::{Baseline, Verdict};
use crate::lab::Lab;
use crate::patterns::Patterns;
use crate::pipeline::suite::Suites;
use crate::pipeline::targets::{Chooser, Targets};
use crate::pipeline::turns::{Turn, turns};
use crate::pipeline::{Change, Context, filters, record};
use crate::report::{Check, Finding, MutantEntry, MutantVerdict, Report};

/// By the class that runs each, and its method.
type Judged = BTreeSet<(String, String)>;

pub fn judge(
    request: Request,
    loaded: &Loaded,
    choice: &Choice,
    change: Option<&Change>,
    check: &mut Check,
    report: &mut Report,
) -> Result<()> {
    // The suite is measured as `mutate` measures it, so that their stored results serve each other.
    let mut settings = request.settings.clone();
    settings.scope.tests = Patterns::default();
    (settings.cache_dir).get_or_insert_with(|| request.state_dir.to_owned());
    let context = Context {
        settings: &settings,
        project: &loaded.project,
        change: None,
        pit_baseline: None,
        state_dir: &loaded.state_dir,
        stop: request.stop,
        events: request.events,
    };
    let turns = turns(context)?;
    let mut dockets = Vec::new();
    for turn in &turns {
        let sources = TestSources::of(turn.module, choice, loaded);
        dockets.push((docket::cases(request, &sources, loaded)?, sources));
    }
    for module in filters::named_modules(&settings.scope, &loaded.project)? {
        if turns.iter().all(|turn| turn.module.name != module.name) {
            let sources = TestSources::of(module, choice, loaded);
            for Case { mut entry, .. } in docket::cases(request, &sources, loaded)? {
                (entry.reason)
                    .get_or_insert_with(|| "its module reaches no code in scope".to_owned());
                check.tests.push(entry);
            }
        }
    }
    require_named_tests(choice.named, &dockets)?;
    let judged_of = |cases: &[Case]| -> Judged {
        let names = cases.iter().flat_map(|case| {
            case.runs_in
                .iter()
                .map(|it| (it.clone(), case.entry.method.clone()))
        });
        names.collect()
    };
    let judged = Vec::from_iter(dockets.iter().map(|(cases, _)| judged_of(cases)));

    let (mut chooser, mut detected) = (Chooser::new(context), BTreeSet::new());
    let mut all_targets: Vec<Targets> = Vec::new();
    for (index, turn) in turns.iter().enumerate() {
        let later = Vec::from_iter(turns[index + 1..].iter().map(|it| it.module));
        all_targets.push(chooser.choose(turn, &later)?);
    }
    let ids_of =
        |it: &Targets| Vec::from_iter(it.open.iter().map(|no| it.catalog.get(*no).id.clone()));
    let in_scope = BTreeSet::from_iter(all_targets.iter().flat_map(ids_of));
    for targets in &mut all_targets {
        let mutants = targets.catalog.mutants().iter();
        targets.open = mutants
            .filter(|it| in_scope.contains(&it.id))
            .map(|it| it.no)
            .collect();
        targets.silenced.clear();
    }

    for (((turn, targets), (cases, sources)), judged) in
        turns.iter().zip(&all_targets).zip(dockets).zip(&judged)
    {
        let mut changed = BTreeSet::new();
        if let Some(change) = change {
            changed = change.mutants_in(
                &loaded.with_original_sources(&turn.widened),
                &targets.catalog,
            );
        }
        let former = former::tests(context, turn.module, &sources, &cases)?;
        let has_tests_to_run =
            cases.iter().any(|it| it.entry.reason.is_none()) || !former.tests.is_empty();
        if request.stop.reason().is_some()
            || !(has_tests_to_run || !changed.is_empty() && has_suite(context, turn))
        {
            check.tests.extend(cases.into_iter().map(|it| it.entry));
            check.not_compared.extend(former.not_compared);
            changed.retain(|no| request.stop.reason().is_none() && targets.open.contains(no));
            check
                .survivors
                .extend(record::uncovered(targets, &changed, &loaded.project.root));
            continue;
        }
        let started = Instant::now();
        let (lab, baseline) = open(context, targets, judged)?;
        report.timings.add("suite", started.elapsed());
        let spoken_for = turn
            .lenders
            .iter()
            .filter(|it| !filters::has_suite(it, &settings.scope));
        let own_classes = spoken_for
            .chain([&turn.module])
            .flat_map(|it| filters::classes_in(&it.classes));
        let mut hearing = Hearing {
            context,
            targets,
            lab: &lab,
            baseline,
            judged: judged.clone(),
            own_classes: own_classes.collect(),
            may_be_overruled: !(turn.lenders.is_empty() && turn.borrowers.is_empty()),
            timings: &mut report.timings,
        };
        detected.extend(hearing.hear(cases, former, &changed, check)?);
        let baseline = hearing.baseline;
        record::suite(&lab, &baseline, report);
    }

    let mut killed = BTreeSet::new();
    for ((turn, targets), judged) in turns.iter().zip(&all_targets).zip(&judged) {
        if !(turn.lenders.is_empty() && turn.borrowers.is_empty()) && has_suite(context, turn) {
            killed.extend(killed_by_suite(context, targets, judged, check)?);
        }
    }
    overrule(check, &killed, &detected);
    Ok(())
}

fn has_suite(context: Context, turn: &Turn) -> bool {
    filters::has_suite(turn.module, &context.settings.scope)
}

fn open(context: Context, targets: &Targets, judged: &Judged) -> Result<(Lab, Baseline)> {
    let suites = Suites::new(context);
    let lab = suites.lab_even_without_tests(targets.module, targets.catalog.clone())?;
    let baseline = suites.baseline_without(&lab, judged.clone())?;
    Ok((lab, baseline))
}

fn require_named_tests(named: &Patterns, dockets: &[(Vec<Case>, TestSources)]) -> Result<()> {
    let cases = || dockets.iter().flat_map(|(cases, _)| cases);
    for pattern in named.iter() {
        let is_named = |case: &Case| {
            let mut classes = case.runs_in.iter().chain([&case.entry.class]);
            classes.any(|class| pattern.matches(class, &case.entry.method))
        };
        if !cases().any(is_named) {
            let mut all = Vec::new();
            for (_, sources) in dockets {
                all.extend(sources.all()?.into_iter().flat_map(|(_, tests)| tests));
            }
            return Err(match all.iter().any(|it| pattern.matches_class(&it.host)) {
                true => pattern.no_method("test", all.iter().map(|it| (&*it.host, &*it.name))),
                false => {
                    pattern.no_class("test class with a source", all.iter().map(|it| &*it.host))
                }
            });
        }
    }
    Ok(())
}

/// The ids of the mutants that the check names so far, and that this module's suite kills.
fn killed_by_suite(
    context: Context,
    targets: &Targets,
    judged: &Judged,
    check: &Check,
) -> Result<Vec<String>> {
    let caught = check.tests.iter().flat_map(|it| &it.catches);
    let named = caught
        .chain(&check.survivors)
        .chain(check.lost_kills.iter().map(|it| &it.mutant));
    let ids = BTreeSet::from_iter(named.map(|it| &it.id));
    let mutants = Vec::from_iter(
        targets
            .catalog
            .mutants()
            .iter()
            .filter(|it| ids.contains(&it.id)),
    );
    if mutants.is_empty() || context.stop.reason().is_some() {
        return Ok(Vec::new());
    }
    let (lab, mut baseline) = open(context, targets, judged)?;
    baseline.judge(
        &lab,
        &Vec::from_iter(mutants.iter().map(|it| it.no)),
        context.stop,
        &|| {},
    )?;
    let is_killed = |no| {
        matches!(
            baseline.verdict(no),
            Some(Verdict::Killed { .. } | Verdict::TimedOut)
        )
    };
    Ok((mutants
        .iter()
        .filter(|it| is_killed(it.no))
        .map(|it| it.id.clone()))
    .collect())
}

/// Takes back what was said of mutants that a suite has `killed`, or a judged test has `detected`.
fn overrule(check: &mut Check, killed: &BTreeSet<String>, detected: &BTreeSet<String>) {
    for test in check
        .tests
        .iter_mut()
        .filter(|it| it.verdict == Some(Finding::Catches))
    {
        test.catches.retain(|it| !killed.contains(&it.id));
        test.verdict = Some(by_what_it_adds(test));
    }
    let is_missed = |it: &MutantEntry| !killed.contains(&it.id) && !detected.contains(&it.id);
    // Several suites may have named one mutant, and one that reaches it says the most.
    let reached = check
        .survivors
        .iter()
        .filter(|it| it.verdict == MutantVerdict::Survived);
    let (reached, mut seen) = (
        BTreeSet::from_iter(reached.map(|it| it.id.clone())),
        BTreeSet::new(),
    );
    check.survivors.retain(|it| {
        let says_the_most = it.verdict == MutantVerdict::Survived || !reached.contains(&it.id);
        is_missed(it) && says_the_most && seen.insert(it.id.clone())
    });
    seen.clear();
    (check.lost_kills).retain(|it| is_missed(&it.mutant) && seen.insert(it.mutant.id.clone()));
}
