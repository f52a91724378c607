//! The part of the graph that lies around some roots.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;

use anyhow::Result;
use clap::ValueEnum;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::graph::{CallGraph, EdgeKind, Node};
use super::neighbours::{Neighbours, Step, inheritance_kind};
use super::nodes::{GraphNode, Item, NodeKind, Painter};
use super::{Map, SCHEMA_VERSION, names};
use crate::coverage::View;

const MAX_EDGES: usize = 2_000_000;
const EDGES_PER_NODE: usize = 40;
/// With no root given, the entry points may take this part of the nodes.
const NODES_PER_DEFAULT_ROOT: usize = 16;

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// What the roots call
    #[default]
    Callees,
    /// What calls the roots
    Callers,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    #[default]
    Method,
    /// With inheritance
    Class,
}

#[derive(Clone)]
pub struct Query {
    /// Ids or globs. With none, the entry points.
    pub roots: Vec<String>,
    pub depth: u32,
    pub direction: Direction,
    pub level: Level,
    pub view: View,
    /// The most nodes.
    pub limit: usize,
    /// A call with more targets than this ends at a bundle. 0 for never.
    pub bundle: usize,
    /// Whether generated methods and classes are shown.
    pub generated: bool,
}

#[derive(Serialize)]
pub struct Graph {
    pub schema_version: u32,
    pub level: Level,
    pub direction: Direction,
    pub roots: Vec<String>,
    /// Nearer before further.
    pub nodes: Vec<GraphNode>,
    pub edges: Vec<GraphEdge>,
    pub truncated: Option<String>,
}

#[derive(Serialize)]
pub struct GraphEdge {
    pub from: String,
    pub to: String,
    pub kind: EdgeKind,
    pub lines: Vec<u16>,
    pub calls: usize,
}

impl Default for Query {
    fn default() -> Self {
        Self {
            roots: Vec::new(),
            depth: 2,
            direction: Direction::default(),
            level: Level::default(),
            view: View::default(),
            limit: usize::MAX,
            bundle: 0,
            generated: true,
        }
    }
}

/// A breadth-first search. Places count in `found`.
struct Walk<'a> {
    graph: &'a CallGraph,
    query: &'a Query,
    neighbours: Neighbours<'a>,
    found: Vec<(Item, u32)>,
    places: FxHashMap<Item, usize>,
    edges: Vec<((usize, usize, EdgeKind), Vec<u16>)>,
    edge_places: FxHashMap<(usize, usize, bool), usize>,
    truncated: Option<String>,
}

impl Map {
    pub fn query(&self, query: &Query) -> Result<Graph> {
        let graph = &self.graph;
        let mut walk = Walk::new(graph, query);
        let mut roots = Vec::new();
        for text in &query.roots {
            roots.extend(names::roots(graph, text, query.level)?);
        }
        if query.roots.is_empty() {
            roots = walk.default_roots();
        }
        walk.start(&roots);
        let root_count = walk.found.iter().filter(|(_, depth)| *depth == 0).count();
        walk.spread();
        self.describe(walk, root_count)
    }

    /// Every node and edge. Only the query's level, view, limit and bundles count.
    pub fn whole(&self, query: &Query) -> Result<Graph> {
        let graph = &self.graph;
        let query = &Query {
            depth: u32::MAX,
            direction: Direction::Callees,
            ..query.clone()
        };
        let mut walk = Walk::new(graph, query);
        let all: Vec<Item> = match query.level {
            Level::Method => graph.method_nodes().map(Item::Node).collect(),
            Level::Class => graph.class_ids().map(Item::Class).collect(),
        };
        for item in all {
            if walk.neighbours.is_shown(item) {
                walk.place(item, 0);
            }
        }
        walk.spread();
        self.describe(walk, 0)
    }

    fn describe(&self, mut walk: Walk, root_count: usize) -> Result<Graph> {
        let query = walk.query;
        let mut painter = Painter::new(self, &query.view)?;
        let mut nodes = Vec::with_capacity(walk.found.len());
        for ((item, depth), more) in walk.found.clone().into_iter().zip(walk.left_out()) {
            nodes.push(GraphNode {
                depth,
                more,
                ..painter.node(item)?
            });
        }
        let edges = walk.edges.into_iter().map(|((from, to, kind), mut lines)| {
            let calls = lines.len();
            lines.retain(|line| *line > 0);
            lines.sort_unstable();
            lines.dedup();
            GraphEdge {
                from: nodes[from].id.clone(),
                to: nodes[to].id.clone(),
                kind,
                lines,
                calls,
            }
        });
        Ok(Graph {
            schema_version: SCHEMA_VERSION,
            level: query.level,
            direction: query.direction,
            roots: nodes[..root_count].iter().map(|it| it.id.clone()).collect(),
            edges: edges.collect(),
            nodes,
            truncated: walk.truncated,
        })
    }
}

impl<'a> Walk<'a> {
    fn new(graph: &'a CallGraph, query: &'a Query) -> Self {
        Self {
            graph,
            query,
            neighbours: Neighbours::new(graph, query),
            found: Vec::new(),
            places: FxHashMap::default(),
            edges: Vec::new(),
            edge_places: FxHashMap::default(),
            truncated: None,
        }
    }

    /// The entry points of the most telling kind that lead to the most.
    fn default_roots(&mut self) -> Vec<Item> {
        let graph = self.graph;
        let mut entries: Vec<Node> = graph.entry_points().collect();
        entries.sort_by_cached_key(|it| {
            let direct = graph
                .callees(*it)
                .iter()
                .filter(|it| graph.group(it.other).is_none());
            let onward =
                direct.map(|it| 1 + graph.callees(it.other).len().min(NODES_PER_DEFAULT_ROOT));
            (graph.method(*it).entry, Reverse(onward.sum::<usize>()))
        });
        let mut seen = FxHashSet::default();
        let roots = entries.into_iter().map(|node| match self.query.level {
            Level::Method => Item::Node(node),
            Level::Class => Item::Class(graph.method(node).class),
        });
        let mut roots: Vec<Item> = roots
            .filter(|it| self.neighbours.is_shown(*it) && seen.insert(*it))
            .collect();
        let most = self.query.limit.div_ceil(NODES_PER_DEFAULT_ROOT);
        if roots.len() > most {
            self.truncated = Some(format!(
                "This starts from {most} of {} entry points. Name a root to see another part.",
                roots.len()
            ));
            roots.truncate(most);
        }
        roots
    }

    /// An abstract method also stands for its bodies, and a class is shown with its relatives.
    fn start(&mut self, roots: &[Item]) {
        let graph = self.graph;
        let shown = roots
            .iter()
            .filter(|it| self.neighbours.is_shown(**it))
            .copied();
        let shown: Vec<Item> = shown.collect();
        let roots = if shown.is_empty() { roots } else { &shown };
        let places: Vec<_> = roots.iter().map(|it| self.place(*it, 0)).collect();
        for (root, place) in roots.iter().zip(places) {
            let (Item::Node(node), Some(place)) = (root, place) else {
                continue;
            };
            let bodies = graph.callees(*node).iter().filter(|it| !it.is_call());
            for body in bodies.flat_map(|it| graph.members(it.other)) {
                if let Some(body) = self.place(Item::Node(body), 0) {
                    self.join(place, body, EdgeKind::Dispatch, 0);
                }
            }
        }
        let classes = FxHashSet::from_iter(roots);
        for pair in graph.inheritance().iter().filter(|_| self.query.depth > 0) {
            let pair = pair.map(Item::Class);
            if pair.iter().any(|it| classes.contains(it)) {
                for class in pair {
                    self.place(class, 1);
                }
            }
        }
    }

    fn spread(&mut self) {
        let mut next = 0;
        while let Some((item, depth)) = self.found.get(next).copied() {
            let is_closed = item.kind(self.graph) == NodeKind::Bundle
                && depth > 0
                && self.query.depth < u32::MAX;
            if depth < self.query.depth && !is_closed && !self.is_full() {
                for Step { to, kind, line } in self.neighbours.steps(item) {
                    match (
                        self.place(to, depth + 1).filter(|_| !kind.is_inheritance()),
                        self.query.direction,
                    ) {
                        (Some(to), Direction::Callees) => self.join(next, to, kind, line),
                        (Some(from), Direction::Callers) => self.join(from, next, kind, line),
                        (None, _) => {}
                    }
                }
            }
            next += 1;
        }
        for [child, parent] in self
            .graph
            .inheritance()
            .iter()
            .filter(|_| self.query.level == Level::Class)
        {
            if let [Some(from), Some(to)] =
                [child, parent].map(|it| self.places.get(&Item::Class(*it)).copied())
            {
                self.join(from, to, inheritance_kind(self.graph, *child, *parent), 0);
            }
        }
    }

    fn is_full(&mut self) -> bool {
        let most = self
            .query
            .limit
            .saturating_mul(EDGES_PER_NODE)
            .min(MAX_EDGES);
        if self.edges.len() >= most {
            self.truncate(&format!("{most} edges"));
            return true;
        }
        self.found.len() >= self.query.limit && self.truncated.is_some()
    }

    fn truncate(&mut self, limit: &str) {
        self.truncated = Some(format!(
            "The graph is cut off at the limit of {limit}. Choose a smaller depth or a narrower root."
        ));
    }

    /// None if there is no room for it.
    fn place(&mut self, item: Item, depth: u32) -> Option<usize> {
        match self.places.entry(item) {
            Entry::Occupied(known) => Some(*known.get()),
            Entry::Vacant(free) if self.found.len() < self.query.limit => {
                self.found.push((item, depth));
                Some(*free.insert(self.found.len() - 1))
            }
            Entry::Vacant(_) => {
                self.truncate(&format!("{} nodes", self.query.limit));
                None
            }
        }
    }

    /// All the calls between two nodes are one edge, of the most direct kind among them.
    fn join(&mut self, from: usize, to: usize, kind: EdgeKind, line: u16) {
        let key = (from, to, kind.is_inheritance());
        let place = *self.edge_places.entry(key).or_insert_with(|| {
            self.edges.push(((from, to, kind), Vec::new()));
            self.edges.len() - 1
        });
        let ((.., known), lines) = &mut self.edges[place];
        *known = kind.min(*known);
        lines.push(line);
    }

    /// For each item, its neighbours that were not found. One that lies in two of its groups counts twice.
    fn left_out(&mut self) -> Vec<usize> {
        let mut in_groups = FxHashMap::<Node, usize>::default();
        let is_missing = |step: &Step| !self.places.contains_key(&step.to);
        let counts = self.found.iter().map(|(item, _)| {
            let (mut missing, mut groups) = (FxHashSet::default(), Vec::new());
            let mut note =
                |step: Step| missing.extend(Some(step).filter(is_missing).map(|it| it.to));
            self.neighbours
                .each(*item, &mut note, &mut |edge| groups.push(*edge));
            groups.sort_unstable_by_key(|it| it.other);
            groups.dedup_by_key(|it| it.other);
            let beyond = groups.iter().map(|edge| {
                *in_groups.entry(edge.other).or_insert_with(|| {
                    let steps = self.neighbours.past(edge).filter(is_missing);
                    FxHashSet::from_iter(steps.map(|it| it.to)).len()
                })
            });
            missing.len() + beyond.sum::<usize>()
        });
        counts.collect()
    }
}
