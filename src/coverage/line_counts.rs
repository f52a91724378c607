//! How many instructions of each line are covered: by the suite, by each new test, and by all of them.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{Jacoco, Probes};

#[derive(Clone, Debug, Default)]
pub struct LineCounts {
    /// Every list has the same methods in the same order.
    pub suite: Vec<MethodLines>,
    pub together: Vec<MethodLines>,
    /// By the proposal's id.
    pub proposals: BTreeMap<String, Vec<MethodLines>>,
    probes: Probes,
}

#[derive(Clone, Debug)]
pub struct MethodLines {
    pub class: String,
    pub method: String,
    pub descriptor: String,
    /// From its first line to its last.
    pub covered: Vec<u32>,
}

impl LineCounts {
    pub fn of_suite(jacoco: &Jacoco, probes: &Probes) -> Result<Self> {
        let suite = by_method(jacoco, probes)?;
        Ok(Self {
            together: suite.clone(),
            suite,
            proposals: BTreeMap::new(),
            probes: probes.clone(),
        })
    }

    pub fn add(&mut self, id: String, jacoco: &Jacoco, probes: &Probes) -> Result<()> {
        self.proposals.insert(id, by_method(jacoco, probes)?);
        self.probes.add(probes);
        self.together = by_method(jacoco, &self.probes)?;
        Ok(())
    }
}

fn by_method(jacoco: &Jacoco, probes: &Probes) -> Result<Vec<MethodLines>> {
    let mut methods = Vec::new();
    for (at, class) in jacoco.classes().iter().enumerate() {
        let counts = jacoco.covered(at, &[probes])?;
        let lines = Vec::from_iter(class.lines.iter().zip(counts.iter()));
        for own in
            lines.chunk_by(|a, b| a.0.method == b.0.method && a.0.descriptor == b.0.descriptor)
        {
            let counts =
                BTreeMap::from_iter(own.iter().map(|(line, count)| (line.number, **count)));
            let (first, last) = (own[0].0, own[own.len() - 1].0);
            let covered =
                (first.number..=last.number).map(|it| counts.get(&it).copied().unwrap_or(0));
            methods.push(MethodLines {
                class: class.name.clone(),
                method: first.method.clone(),
                descriptor: first.descriptor.clone(),
                covered: covered.collect(),
            });
        }
    }
    Ok(methods)
}
