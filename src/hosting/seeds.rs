//! The sketches that the suite's tests come apart into, each with what it reaches as it stands.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;

use super::hosts::Hosts;
use crate::baseline::Test;
use crate::lab::Lab;
use crate::mutants::MutantNo;
use crate::oracle::{Ending, Oracle, OracleSettings};
use crate::sketch::{Host, Sketch};
use crate::stop::Stop;

/// How often a sketch may lose a statement that throws before it is given up.
const MOST_REPAIRS: usize = 4;
const MOST_STUBS_VARIED: usize = 5;
const SKETCHES_PER_UNIT: usize = 600;

pub struct Seed {
    pub sketch: Sketch,
    pub reached: Vec<MutantNo>,
    pub infected: Vec<MutantNo>,
}

#[derive(Default)]
pub struct Seeds {
    pub all: Vec<Seed>,
    /// Whether a call that throws where its test expects no exception still makes a seed.
    pub keeps_crashes: bool,
    /// By the class that runs and the class that declares.
    hosts: BTreeMap<(String, String), Option<Arc<Host>>>,
    /// The class that ran and the method, of each test that has been cut up.
    tests: BTreeSet<(String, String)>,
    digests: BTreeSet<u64>,
}

impl Seeds {
    /// Cuts up the tests that are new, and runs each of their sketches once.
    pub fn gather(
        &mut self,
        tests: &[&Test],
        hosts: &Hosts,
        lab: &Lab,
        settings: &OracleSettings,
        stop: &Stop,
    ) -> Result<()> {
        let mut by_class: BTreeMap<&str, Vec<Sketch>> = BTreeMap::new();
        for test in tests {
            let key = (test.class.clone(), test.declared_in.clone());
            let host = self
                .hosts
                .entry(key)
                .or_insert_with(|| hosts.host_of(test).map(Arc::new));
            let Some(host) = host
                .as_ref()
                .filter(|_| self.tests.insert((test.class.clone(), test.method.clone())))
            else {
                continue;
            };
            let scripts = host
                .declaring
                .scripts
                .iter()
                .filter(|it| it.test == test.method);
            let sketches = scripts.flat_map(|script| script.sketches(host));
            by_class
                .entry(&test.class)
                .or_default()
                .extend(sketches.filter(|it| self.digests.insert(it.digest())));
        }
        let units: Vec<&[Sketch]> = by_class
            .values()
            .flat_map(|it| it.chunks(SKETCHES_PER_UNIT))
            .collect();
        let surveyed = lab.run(&units, stop, |runner, sketches| {
            runner.load(&hosts.variant(sketches.iter().map(|it| &it.host)))?;
            let mut oracle = Oracle::new(runner, settings, 0..0);
            let mut seeds = Vec::new();
            let mut host_failure = None;
            // The rest of a test whose sketch hung or ended the JVM is likely to do the same.
            let mut fatal = BTreeSet::new();
            for sketch in *sketches {
                if !fatal.contains(&sketch.parent) {
                    match survey(&mut oracle, sketch, self.keeps_crashes)? {
                        Ok(seed) => seeds.push(seed),
                        Err(Ending::Fatal) => _ = fatal.insert(&sketch.parent),
                        Err(Ending::HostFailed(failure)) => host_failure = Some(failure),
                        Err(_) => {}
                    }
                }
            }
            if let Some(failure) = host_failure.filter(|_| seeds.is_empty()) {
                let failure = failure.split_whitespace().collect::<Vec<_>>().join(" ");
                hosts.warn(
                    &sketches[0].host.runs_in,
                    &format!(
                        "its set-up or teardown fails around a part of a test: {failure:.200}"
                    ),
                );
            }
            Ok(seeds)
        })?;
        self.all.extend(surveyed.into_iter().flatten().flatten());
        Ok(())
    }
}

/// Runs a sketch, leaving out earlier statements that throw: the suite expected them to.
fn survey(
    oracle: &mut Oracle,
    sketch: &Sketch,
    keeps_crashes: bool,
) -> Result<Result<Seed, Ending>> {
    let mut sketch = sketch.clone();
    let mut probe = oracle.probe(&sketch, &[])?;
    for _ in 0..MOST_REPAIRS {
        let Ending::BrokeAt(at) = probe.ending else {
            break;
        };
        let Some(shorter) = sketch.without(at) else {
            break;
        };
        sketch = shorter;
        probe = oracle.probe(&sketch, &[])?;
    }
    if matches!(&probe.ending, Ending::HostFailed(failure) if failure.contains("UnnecessaryStubbing"))
    {
        for leaner in with_fewer_stubs(&sketch) {
            probe = oracle.probe(&leaner, &[])?;
            if probe.ending.is_observed() {
                sketch = leaner;
                break;
            }
        }
    }
    match probe.ending {
        Ending::Threw { class, .. } if sketch.last_step().guarded => {
            sketch.expected_exception = Some(class)
        }
        Ending::Threw { .. } if keeps_crashes => {}
        Ending::Returned => {}
        other => return Ok(Err(other)),
    }
    Ok(Ok(Seed {
        sketch,
        reached: probe.reached,
        infected: probe.infected,
    }))
}

/// Strict stubs fail a test that does not use them all. These keep every choice of them, the most first.
fn with_fewer_stubs(sketch: &Sketch) -> Vec<Sketch> {
    let (mut stubs, others): (Vec<usize>, Vec<usize>) = sketch
        .effects()
        .into_iter()
        .partition(|at| sketch.steps[*at].is_mocking());
    let others = [
        others,
        stubs.split_off(stubs.len().min(MOST_STUBS_VARIED)),
        vec![sketch.last()],
    ]
    .concat();
    let mut choices: Vec<u32> = (0..(1 << stubs.len()) - 1).collect();
    choices.sort_by_key(|choice| choice.count_zeros());
    let keeping = |choice: u32| {
        let kept = stubs
            .iter()
            .enumerate()
            .filter(|(bit, _)| choice >> bit & 1 == 1);
        sketch.keeping(kept.map(|(_, at)| *at).chain(others.iter().copied()))
    };
    choices.into_iter().map(keeping).collect()
}
