//! Orders the gaps by the missed complexity that each unlocks, and finds the way to each.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use anyhow::Result;
use fixedbitset::FixedBitSet;
use petgraph::algo::dominators;
use petgraph::graph::{DiGraph, NodeIndex};
use serde::Serialize;

use super::Map;
use super::graph::{self, CallGraph, Edge, EdgeKind, EntryKind, Node};
use super::nodes::Painter;

/// What says that code is missed.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    Coverage,
    Mutants,
    /// All code counts as missed.
    Nothing,
}

/// Each list has an element for each node.
pub struct Ranking {
    pub basis: Basis,
    /// The methods with missed complexity or surviving mutants, worst first.
    pub gaps: Vec<Node>,
    /// Known to have run, and known not to.
    pub has_run: FixedBitSet,
    pub is_unrun: FixedBitSet,
    pub missed: Vec<u32>,
    pub unlocks: Vec<u32>,
    /// How many methods with missed complexity only it leads to.
    pub behind: Vec<u32>,
    /// The node that it lies behind.
    parents: Vec<Option<usize>>,
    /// The edge from the caller that is next on the best way to an entry point.
    pub way_back: Vec<Option<Edge>>,
}

impl Ranking {
    pub fn of(map: &Map, painter: &mut Painter) -> Result<Self> {
        let (graph, count) = (&map.graph, map.graph.node_count());
        let mut ranking = Self {
            basis: map.basis(),
            gaps: Vec::new(),
            has_run: FixedBitSet::with_capacity(count),
            is_unrun: FixedBitSet::with_capacity(count),
            missed: vec![0; count],
            unlocks: Vec::new(),
            behind: vec![0; count],
            parents: Vec::new(),
            way_back: vec![None; count],
        };
        for node in graph.method_nodes() {
            let Some((has_run, missed)) = standing(map, painter, node)? else {
                continue;
            };
            ranking.has_run.set(node as usize, has_run);
            ranking.is_unrun.set(node as usize, !has_run);
            // Nobody writes tests for what a generator wrote.
            if !graph.method(node).is(graph::GENERATED) {
                ranking.missed[node as usize] = missed;
            }
        }
        ranking.add_up_what_lies_behind(graph);
        ranking.find_ways_back(graph, &map.critical);
        let survivors = |node: Node| map.verdicts.survivors_in(node).len();
        let is_gap = |node: &Node| ranking.missed[*node as usize] + survivors(*node) as u32 > 0;
        let is_written = |node: &Node| {
            graph.method(*node).complexity > 0 && !graph.method(*node).is(graph::GENERATED)
        };
        let mut gaps: Vec<Node> = graph
            .method_nodes()
            .filter(is_written)
            .filter(is_gap)
            .collect();
        gaps.sort_by_cached_key(|node| {
            let (place, method) = (*node as usize, graph.method(*node));
            let worth = (
                ranking.unlocks[place],
                method.is(graph::REACHABLE),
                survivors(*node),
                method.complexity,
            );
            Reverse((map.critical[place], worth))
        });
        ranking.gaps = gaps;
        Ok(ranking)
    }

    /// A method lies behind another if it has not run, and every way to it from code that has, or
    /// from an entry point, passes through that other: if that other dominates it.
    fn add_up_what_lies_behind(&mut self, graph: &CallGraph) {
        let count = graph.node_count() as Node;
        let is_start = |node: &Node| self.has_run[*node as usize] || graph.method(*node).entry != 0;
        let mut starts: Vec<Node> = graph.method_nodes().filter(is_start).collect();
        let reached = graph.reach_from(starts.iter().copied());
        let is_head_of_dead_code = |node: &Node| {
            !reached[*node as usize] && !graph.callers(*node).iter().any(Edge::is_call)
        };
        starts.extend(graph.method_nodes().filter(is_head_of_dead_code));
        let mut is_open = FixedBitSet::with_capacity(count as usize);
        is_open.extend(starts.iter().map(|it| *it as usize));
        let calls =
            (0..count).flat_map(|from| graph.callees(from).iter().map(move |it| (from, it)));
        // Dead code is no way into live code.
        let ways = calls.filter(|(from, it)| {
            it.is_call()
                && !is_open[it.other as usize]
                && reached[*from as usize] == reached[it.other as usize]
        });
        let ways = ways
            .map(|(from, it)| match it.kind() {
                // Running more of a method does not get a library to call more of an object.
                EdgeKind::Callback | EdgeKind::Binding | EdgeKind::Bean
                    if self.has_run[from as usize] =>
                {
                    (count, it.other)
                }
                _ => (from, it.other),
            })
            .chain(starts.iter().map(|it| (count, *it)));
        let mut flow = DiGraph::<(), ()>::from_edges(ways);
        while flow.node_count() <= count as usize {
            flow.add_node(());
        }
        let tree = dominators::simple_fast(&flow, NodeIndex::from(count));
        let parents =
            (0..count).map(|it| tree.immediate_dominator(it.into()).map(NodeIndex::index));
        let parents: Vec<_> = parents
            .map(|it| it.filter(|it| *it != count as usize))
            .collect();

        // Each node is added to its parent once all of its own children have been added to it.
        let mut waiting = vec![0_u32; parents.len()];
        parents.iter().flatten().for_each(|it| waiting[*it] += 1);
        let mut ready: Vec<usize> = (0..parents.len()).filter(|it| waiting[*it] == 0).collect();
        self.unlocks = self.missed.clone();
        while let Some(node) = ready.pop() {
            let Some(parent) = parents[node] else {
                continue;
            };
            self.unlocks[parent] += self.unlocks[node];
            self.behind[parent] += self.behind[node] + u32::from(self.missed[node] > 0);
            waiting[parent] -= 1;
            ready.extend((waiting[parent] == 0).then_some(parent));
        }
        self.parents = parents;
    }

    /// The line of each call by which a method leads to what lies behind it, with what that unlocks.
    pub fn unlocked_by_calls(
        &self,
        graph: &CallGraph,
        node: Node,
    ) -> impl Iterator<Item = (u32, u32)> {
        let calls = graph
            .callees(node)
            .iter()
            .filter(move |it| self.parents[it.other as usize] == Some(node as usize));
        calls
            .map(|it| (it.line.into(), self.unlocks[it.other as usize]))
            .filter(|it| it.1 > 0)
    }

    /// The best way starts at a critical entry point, and keeps to code that has run, and to calls whose target is certain.
    fn find_ways_back(&mut self, graph: &CallGraph, critical: &FixedBitSet) {
        let toll = |node: Node| if self.is_unrun[node as usize] { 4 } else { 1 };
        let mut costs = vec![u32::MAX; graph.node_count()];
        let mut pending = BinaryHeap::new();
        for entry in graph.entry_points() {
            let is_telling = graph.method(entry).entry_kind() <= Some(EntryKind::Scheduled);
            costs[entry as usize] =
                3 * u32::from(!is_telling) + 100 * u32::from(!critical[entry as usize]);
            pending.push(Reverse((costs[entry as usize], entry)));
        }
        while let Some(Reverse((cost, node))) = pending.pop() {
            if cost > costs[node as usize] {
                continue;
            }
            let is_onward = |edge: &&Edge| {
                graph
                    .methods()
                    .get(edge.other as usize)
                    .is_none_or(|it| it.entry == 0)
            };
            for edge in graph
                .callees(node)
                .iter()
                .filter(|it| it.is_call())
                .filter(is_onward)
            {
                let doubt = match (edge.kind(), graph.group(edge.other)) {
                    (
                        EdgeKind::Callback
                        | EdgeKind::Binding
                        | EdgeKind::Fallback
                        | EdgeKind::Bean,
                        _,
                    ) => 3,
                    // Most receivers of a library's type are the library's own objects.
                    (_, Some(group)) => {
                        let is_foreign = graph.find_class(graph.text(group.class_name)).is_none();
                        graph.callees(edge.other).len().ilog2() * 2 + 8 * u32::from(is_foreign)
                    }
                    _ => 0,
                };
                let total = cost + toll(node) + doubt;
                if total < costs[edge.other as usize] {
                    costs[edge.other as usize] = total;
                    self.way_back[edge.other as usize] =
                        Some(Edge::new(node, edge.kind(), edge.line));
                    pending.push(Reverse((total, edge.other)));
                }
            }
        }
    }
}

/// Whether a method has run, and its missed complexity. None if that is not known.
fn standing(map: &Map, painter: &mut Painter, node: Node) -> Result<Option<(bool, u32)>> {
    let complexity = map.graph.method(node).complexity;
    Ok(match map.basis() {
        Basis::Coverage => {
            let coverage = painter.of_method(node)?;
            coverage
                .counters
                .map(|it| (coverage.has_run(), it.complexity.missed))
        }
        Basis::Mutants => map.verdicts.has_run(node).map(|has_run| {
            let unreached = map
                .verdicts
                .survivors_in(node)
                .iter()
                .filter(|it| it.verdict == "uncovered");
            let lines = BTreeSet::from_iter(unreached.map(|it| it.line)).len() as u32;
            (
                has_run,
                if has_run {
                    lines.min(complexity.saturating_sub(1))
                } else {
                    complexity
                },
            )
        }),
        Basis::Nothing => Some((false, complexity)).filter(|_| complexity > 0),
    })
}

impl Map {
    pub fn basis(&self) -> Basis {
        match (self.figures.origins(), self.verdicts.is_empty()) {
            ([_, ..], _) => Basis::Coverage,
            ([], false) => Basis::Mutants,
            ([], true) => Basis::Nothing,
        }
    }
}
