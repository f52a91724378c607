//! `--keep-assertions`: copies of whole tests with other inputs, under which their own assertions
//! still hold. No sketch can hold those assertions, so the copies are edited as text and compiled
//! in batches.

mod edits;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use rand::seq::IndexedRandom;

pub use self::edits::Copy;
use super::GENERATOR;
use super::aim::Aim;
use super::distributors::{DRAWS_PER_PLACE, distribute};
use super::gap::add_constants;
use super::unit::Context;
use crate::baseline::{Baseline, Test};
use crate::gate::Candidate;
use crate::hosting::HostFile;
use crate::hosting::{Namer, Stock, Suite};
use crate::jvm::{Compiler, SourceText};
use crate::lab::{Base, Lab, Outcome, Runner, Variant};
use crate::mutants::MutantNo;
use crate::polish;
use crate::syntax::Addition;
use crate::values::{Chance, Dictionary, Variation, chance_for};

const TESTS_PER_GAP: usize = 3;
const COPIES_PER_UNIT: usize = 25;
/// Under a selector other than `kills`, this many of a test's copies go to the gate.
const OFFERED_UNJUDGED: usize = 10;

/// The copies that pass, each with the test that it was made from and the gaps that it catches.
pub type Copies<'t> = Vec<(&'t Test, Copy, Vec<MutantNo>)>;

/// Few copies that catch as many of the gaps as any do.
pub fn find<'t>(
    aims: &[Aim],
    tests: &[&'t Test],
    context: &Context,
    lab: &Lab,
    compiler: &mut Compiler,
) -> Result<Copies<'t>> {
    let mut open: Vec<MutantNo> = aims.iter().map(|it| it.gap).collect();
    let mut found = Copies::new();
    for (test, aims) in starts(aims, tests) {
        let file = context.hosts.get(&test.declared_in).map(|(_, file)| file);
        let text = file.and_then(|it| it.source.method_text(&test.declared_in, &test.method));
        let (Some(file), Some(text)) = (file, text) else {
            continue;
        };
        let mut near = Dictionary::default();
        aims.iter()
            .for_each(|aim| add_constants(&mut near, context.catalog, aim.gap));
        let mut chance = chance_for(context.settings.seed, &test.id);
        let mut seen = BTreeSet::from([text.clone()]);
        let mut population = vec![Copy {
            text,
            changes: Vec::new(),
            value: None,
        }];
        for _ in 0..context.settings.amplifying.rounds() {
            if context.stop.reason().is_some() || !aims.iter().any(|it| open.contains(&it.gap)) {
                break;
            }
            let copies = next_round(&population, &near, &mut seen, context, &mut chance);
            let (variant, names) = compile(test, file, &copies, compiler)?;
            let watch = if context.pursuit.is_none() {
                &open[..]
            } else {
                &[]
            };
            let units: Vec<_> = names.chunks(COPIES_PER_UNIT).collect();
            let results = lab.run(&units, context.stop, |runner, unit| {
                runner.load(&variant)?;
                let tried = unit
                    .iter()
                    .map(|(at, name)| Ok(try_out(runner, test, name, watch)?.map(|it| (*at, it))));
                tried
                    .filter_map(Result::transpose)
                    .collect::<Result<Vec<_>>>()
            })?;
            let mut passed: Vec<(usize, Vec<MutantNo>)> =
                results.into_iter().flatten().flatten().collect();
            population = passed.iter().map(|(at, _)| copies[*at].clone()).collect();
            passed.sort_by_key(|(at, kills)| (usize::MAX - kills.len(), copies[*at].text.len()));
            for (position, (at, mut kills)) in passed.into_iter().enumerate() {
                kills.retain(|it| open.contains(it));
                open.retain(|it| !kills.contains(it));
                if !kills.is_empty() || (context.pursuit.is_some() && position < OFFERED_UNJUDGED) {
                    found.push((test, copies[at].clone(), kills));
                }
            }
        }
    }
    Ok(found)
}

/// The tests that come nearest to some gap, each with those gaps.
fn starts<'t, 'a>(aims: &'a [Aim], tests: &[&'t Test]) -> Vec<(&'t Test, Vec<&'a Aim>)> {
    let mut starts: BTreeMap<(&str, &str), (&Test, Vec<&Aim>)> = BTreeMap::new();
    for aim in aims {
        let mut ranked: Vec<(u32, &Test)> = tests
            .iter()
            .filter_map(|it| Some((aim.remoteness(&it.reached, &[])?, *it)))
            .collect();
        ranked.sort_by_key(|(remoteness, test)| (*remoteness, test.reached.len()));
        for (_, test) in ranked.into_iter().take(TESTS_PER_GAP) {
            let start = starts.entry((&test.declared_in, &test.method));
            start.or_insert((test, Vec::new())).1.push(aim);
        }
    }
    starts.into_values().collect()
}

fn next_round(
    population: &[Copy],
    near: &Dictionary,
    seen: &mut BTreeSet<String>,
    context: &Context,
    chance: &mut Chance,
) -> Vec<Copy> {
    let settings = &context.settings.amplifying;
    let cap = settings.sketches_per_round();
    let population: Vec<_> = population.iter().map(|it| (it, it.inputs())).collect();
    let mut variation = Variation {
        near,
        far: near,
        operands: &[],
        tries_limits: false,
        chance,
    };
    let groups = settings.amplifiers.iter().map(|kind| {
        let edits = (0..DRAWS_PER_PLACE * cap).filter_map(|_| {
            let (copy, inputs) = population.choose(variation.chance)?;
            copy.edited(*kind, inputs, &mut variation)
                .filter(|it| seen.insert(it.text.clone()))
        });
        edits.take(settings.sketches_per_amplifier()).collect()
    });
    let groups = groups.collect();
    distribute(
        settings.distributor,
        groups,
        cap,
        |it: &Copy| it.text.clone(),
        chance,
    )
}

/// The test's file with the copies that compile, and the position and name of each of those.
fn compile(
    test: &Test,
    file: &HostFile,
    copies: &[Copy],
    compiler: &mut Compiler,
) -> Result<(Variant, Vec<(usize, String)>)> {
    let additions = copies.iter().enumerate().filter_map(|(at, copy)| {
        let name = format!("{}$copy{at}", test.method);
        let (host, text) = (test.declared_in.clone(), copy.named(&name)?);
        Some((
            at,
            Addition {
                host,
                name,
                text,
                ..Addition::default()
            },
        ))
    });
    let mut additions: Vec<(usize, Addition)> = additions.collect();
    let mut variant = Variant {
        base: Base::Schemata,
        replacements: Vec::new(),
    };
    while !additions.is_empty() {
        let Ok(edited) = file
            .source
            .with(&additions.iter().map(|(_, it)| it).collect::<Vec<_>>())
        else {
            return Ok((variant, Vec::new()));
        };
        let compiled = compiler.compile(&[SourceText::new(&file.path, &edited.text)])?;
        if compiled.errors.is_empty() {
            variant.replacements = compiled.classes_of(0)?;
            break;
        }
        let is_blamed = |at: usize| {
            compiled
                .errors
                .iter()
                .any(|it| edited.lines[at].contains(&it.line))
        };
        let is_anyones = (0..additions.len()).any(is_blamed);
        let kept = additions
            .into_iter()
            .enumerate()
            .filter(|(at, _)| is_anyones && !is_blamed(*at));
        additions = kept.map(|(_, it)| it).collect();
    }
    Ok((
        variant,
        additions
            .into_iter()
            .map(|(at, it)| (at, it.name))
            .collect(),
    ))
}

/// Those of `watch` under which a copy fails. None unless it passes without any.
fn try_out(
    runner: &mut Runner,
    test: &Test,
    name: &str,
    watch: &[MutantNo],
) -> Result<Option<Vec<MutantNo>>> {
    let mut trial = runner.run_method(&test.class, name, true)?;
    if trial.outcome != Outcome::Passed {
        return Ok(None);
    }
    trial.infected.retain(|it| watch.contains(it));
    let outcomes = runner.run_method_under(&test.class, name, &trial.infected)?;
    let failed = trial
        .infected
        .into_iter()
        .zip(outcomes)
        .filter(|(_, it)| matches!(it, Outcome::Failed { .. }));
    Ok(Some(failed.map(|(mutant, _)| mutant).collect()))
}

/// The copies as candidates. They were sought for so many `gaps`.
pub fn write(
    copies: &Copies,
    gaps: usize,
    stock: &mut Stock,
    baseline: &Baseline,
) -> Vec<Candidate> {
    let caught: usize = copies.iter().map(|(.., kills)| kills.len()).sum();
    stock.aims.pass(caught);
    for _ in caught..gaps {
        (stock.aims).fail("no input that was tried catches it with the old assertions");
    }
    let suite = Suite {
        hosts: &stock.hosts,
        baseline,
        generator: GENERATOR,
    };
    let written = copies.iter().filter_map(|(test, copy, _)| {
        let class = &test.declared_in;
        let namer: Namer = &|naming, is_free| {
            polish::name_for_a_copy(&test.method, copy.value.as_ref(), naming, is_free)
        };
        let name = stock.writer.name_in(class, class, namer, suite)?;
        let (file, text) = (&suite.hosts.get(class)?.1, copy.named(&name)?);
        Some(Candidate {
            file: file.path.clone(),
            addition: Addition {
                host: class.clone(),
                needs: file.source.members_used_by(&text),
                text,
                name,
                after: Some(test.method.clone()),
                ..Addition::default()
            },
            from: Some(test.method.clone()),
            generator: GENERATOR,
            changes: copy.changes.clone(),
            contrast: None,
        })
    });
    written.collect()
}
