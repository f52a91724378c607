//! What the latest runs say of each method's mutants.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::graph::{CallGraph, Node};

/// A mutant that the suite does not kill.
#[derive(Clone, Serialize)]
pub struct Mutant {
    pub id: String,
    pub class: String,
    pub method: String,
    pub file: String,
    pub line: u32,
    pub description: String,
    /// `survived` or `uncovered`.
    pub verdict: &'static str,
    pub diff: Option<MutantDiff>,
    /// The id of a proposal.
    pub caught_by: Option<String>,
}

#[derive(Clone, Serialize)]
pub struct MutantDiff {
    pub line: u32,
    pub before: String,
    pub after: String,
}

#[derive(Default)]
pub struct Verdicts(FxHashMap<Node, OfMethod>);

#[derive(Default)]
struct OfMethod {
    has_run: bool,
    survivors: Vec<Mutant>,
}

impl Verdicts {
    /// Notes one judged mutant of a method, given by class, name and descriptor. A method that is
    /// gone is passed over.
    pub fn add(
        &mut self,
        graph: &CallGraph,
        method: [&str; 3],
        is_reached: bool,
        survivor: Option<Mutant>,
    ) {
        let [class, name, descriptor] = method;
        if let Some(node) = graph
            .find_class(class)
            .and_then(|it| graph.find_method(it, name, descriptor))
        {
            let known = self.0.entry(node).or_default();
            known.has_run |= is_reached;
            known.survivors.extend(survivor);
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// None if no mutant was judged.
    pub fn survivor_count(&self) -> Option<usize> {
        (!self.is_empty()).then(|| self.0.values().map(|it| it.survivors.len()).sum())
    }

    pub(super) fn survivors_in(&self, node: Node) -> &[Mutant] {
        self.0.get(&node).map_or(&[], |it| &it.survivors)
    }

    /// None if it has no judged mutant.
    pub(super) fn has_run(&self, node: Node) -> Option<bool> {
        self.0.get(&node).map(|it| it.has_run)
    }
}
