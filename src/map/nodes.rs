//! A node as it is shown: with its names, its complexity, and its coverage in one view.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::graph::{self, CallGraph, ClassId, EntryKind, Node};
use super::{Map, names};
use crate::bytecode::simple_name;
use crate::coverage::{ClassFigures, Counter, Counters, MethodCounters, MethodFigures, View};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Item {
    Class(ClassId),
    Node(Node),
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum NodeKind {
    Method,
    Class,
    Interface,
    Bundle,
}

#[derive(Clone, Serialize)]
pub struct GraphNode {
    pub id: String,
    pub kind: NodeKind,
    pub label: String,
    pub class: String,
    pub method: Option<String>,
    pub descriptor: Option<String>,
    pub line: u16,
    pub complexity: u32,
    pub depth: u32,
    pub entry: Option<Entry>,
    pub reachable: bool,
    pub supplied: bool,
    pub generated: bool,
    pub targets: Option<usize>,
    pub more: usize,
    pub coverage: NodeCoverage,
    pub survivors: usize,
}

#[derive(Clone, Serialize)]
pub struct Entry {
    pub kind: EntryKind,
    pub detail: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
pub struct NodeCoverage {
    pub state: CoverageState,
    pub counters: Option<MethodCounters>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CoverageState {
    Covered,
    Partial,
    Uncovered,
    Stale,
    Filtered,
    NoCode,
    NoData,
}

impl Item {
    pub fn id(self, graph: &CallGraph) -> String {
        match self {
            Self::Class(class) => graph.class_name(class).to_owned(),
            Self::Node(node) => names::id(graph, node),
        }
    }

    pub fn label(self, graph: &CallGraph) -> String {
        match self {
            Self::Class(class) => simple_name(graph.class_name(class)).to_owned(),
            Self::Node(node) => names::label(graph, node),
        }
    }

    pub fn class_name(self, graph: &CallGraph) -> &str {
        match self {
            Self::Class(class) => graph.class_name(class),
            Self::Node(node) => names::parts(graph, node)[0],
        }
    }

    pub fn kind(self, graph: &CallGraph) -> NodeKind {
        match self {
            Self::Class(_) if self.is(graph::INTERFACE, graph) => NodeKind::Interface,
            Self::Class(_) => NodeKind::Class,
            Self::Node(node) if graph.group(node).is_some() => NodeKind::Bundle,
            Self::Node(_) => NodeKind::Method,
        }
    }

    pub fn is(self, flag: u32, graph: &CallGraph) -> bool {
        match self {
            Self::Class(class) => graph.classes()[class as usize].flags & flag != 0,
            Self::Node(node) => graph
                .methods()
                .get(node as usize)
                .is_some_and(|it| it.is(flag)),
        }
    }

    /// A bundle has none of its own.
    pub fn methods(self, graph: &CallGraph) -> std::ops::Range<Node> {
        match self {
            Self::Class(class) => graph.methods_of(class),
            Self::Node(node) => node..(node + 1).min(graph.method_nodes().end),
        }
    }
}

impl NodeCoverage {
    fn without_counters(state: CoverageState) -> Self {
        let counters = None;
        Self { state, counters }
    }

    fn of(counters: MethodCounters) -> Self {
        let state = match (counters.instruction, counters.branch) {
            (Counter { covered: 0, .. }, Counter { covered: 0, .. }) => CoverageState::Uncovered,
            (Counter { missed: 0, .. }, Counter { missed: 0, .. }) => CoverageState::Covered,
            _ => CoverageState::Partial,
        };
        let counters = Some(counters);
        Self { state, counters }
    }

    pub fn has_run(self) -> bool {
        matches!(self.state, CoverageState::Covered | CoverageState::Partial)
    }
}

pub fn entry_of(graph: &CallGraph, node: Node) -> Option<Entry> {
    let method = graph.method(node);
    let detail = Some(graph.text(method.entry_detail)).filter(|it| !it.is_empty());
    Some(Entry {
        kind: method.entry_kind()?,
        detail: detail.map(String::from),
    })
}

/// Reads each class's figures once.
pub struct Painter<'a> {
    map: &'a Map,
    view: &'a View,
    classes: FxHashMap<ClassId, Arc<ClassFigures>>,
}

impl<'a> Painter<'a> {
    pub fn new(map: &'a Map, view: &'a View) -> Result<Self> {
        map.figures.require(view)?;
        let classes = FxHashMap::default();
        Ok(Self { map, view, classes })
    }

    pub fn figures(&mut self, class: ClassId) -> Result<&ClassFigures> {
        if !self.classes.contains_key(&class) {
            let figures = self
                .map
                .figures
                .class(self.view, self.map.graph.class_name(class))?;
            self.classes.insert(class, figures);
        }
        Ok(&self.classes[&class])
    }

    /// Its figures, or why it has none.
    pub fn method(&mut self, node: Node) -> Result<Result<&MethodFigures, CoverageState>> {
        let graph = &self.map.graph;
        let Some(method) = graph
            .methods()
            .get(node as usize)
            .filter(|it| it.complexity > 0)
        else {
            return Ok(Err(CoverageState::NoCode));
        };
        let [_, name, descriptor] = names::parts(graph, node);
        Ok(match self.figures(method.class)? {
            ClassFigures::NoData => Err(CoverageState::NoData),
            ClassFigures::Stale => Err(CoverageState::Stale),
            ClassFigures::Measured(methods) => (methods.iter())
                .find(|it| it.name == name && it.descriptor == descriptor)
                .ok_or(CoverageState::Filtered),
        })
    }

    pub fn of_method(&mut self, node: Node) -> Result<NodeCoverage> {
        let figures = self.method(node)?;
        Ok(figures.map_or_else(NodeCoverage::without_counters, |it| {
            NodeCoverage::of(it.counters)
        }))
    }

    fn of_class(&mut self, class: ClassId, has_code: bool) -> Result<NodeCoverage> {
        let state = match self.figures(class)? {
            _ if !has_code => CoverageState::NoCode,
            ClassFigures::NoData => CoverageState::NoData,
            ClassFigures::Stale => CoverageState::Stale,
            ClassFigures::Measured(methods) if methods.is_empty() => CoverageState::Filtered,
            ClassFigures::Measured(methods) => {
                let mut sum: Counters = methods.iter().map(|it| Counters::from(it.counters)).sum();
                // A line may lie in several methods.
                let mut lines = BTreeMap::<u32, bool>::new();
                for line in methods.iter().flat_map(|it| &it.lines) {
                    *lines.entry(line.number).or_default() |= line.instruction.covered > 0;
                }
                let covered = lines.values().filter(|it| **it).count() as u32;
                sum.line = Counter::new(lines.len() as u32 - covered, covered);
                return Ok(NodeCoverage::of(sum.into()));
            }
        };
        Ok(NodeCoverage::without_counters(state))
    }

    pub fn node(&mut self, item: Item) -> Result<GraphNode> {
        let (map, graph) = (self.map, &self.map.graph);
        let rows = || item.methods(graph).map(|it| graph.method(it));
        let complexity = rows().map(|it| it.complexity).sum();
        let entries = item.methods(graph).filter_map(|it| entry_of(graph, it));
        let (mut entry, mut member, mut targets) = (entries.min_by_key(|it| it.kind), None, None);
        let coverage = match item {
            Item::Class(class) => {
                entry.iter_mut().for_each(|it| it.detail = None);
                self.of_class(class, complexity > 0)?
            }
            Item::Node(node) => {
                member = Some(names::parts(graph, node));
                targets = graph.group(node).map(|_| graph.callees(node).len());
                self.of_method(node)?
            }
        };
        Ok(GraphNode {
            id: item.id(graph),
            kind: item.kind(graph),
            label: item.label(graph),
            class: item.class_name(graph).to_owned(),
            method: member.map(|[_, name, _]| name.to_owned()),
            descriptor: member.map(|[.., descriptor]| descriptor.to_owned()),
            line: rows()
                .map(|it| it.line)
                .filter(|it| *it > 0)
                .min()
                .unwrap_or(0),
            // JaCoCo's count leaves out what the compiler adds, as for a switch on strings.
            complexity: coverage
                .counters
                .map_or(complexity, |it| it.complexity.total()),
            depth: 0,
            entry,
            reachable: targets.is_some() || rows().any(|it| it.is(graph::REACHABLE)),
            supplied: item.is(graph::SUPPLIED, graph),
            generated: item.is(graph::GENERATED, graph),
            targets,
            more: 0,
            coverage,
            survivors: item
                .methods(graph)
                .map(|it| map.verdicts.survivors_in(it).len())
                .sum(),
        })
    }
}
