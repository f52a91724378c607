//! One step of a query: what a method, a bundle or a class is joined to.

use rustc_hash::FxHashMap;

use super::graph::{self, CallGraph, ClassId, Edge, EdgeKind, Node};
use super::names;
use super::nodes::Item;
use super::query::{Direction, Level, Query};

/// An edge as seen from the item that it starts at, in the query's direction.
#[derive(Clone, Copy)]
pub struct Step {
    pub to: Item,
    pub kind: EdgeKind,
    /// In the caller. 0 if there is none.
    pub line: u16,
}

pub struct Neighbours<'a> {
    graph: &'a CallGraph,
    query: &'a Query,
    /// Whether each group that was met is shown as a bundle.
    bundles: FxHashMap<Node, bool>,
    /// The supertypes of each class, or its subtypes if the query is for callers.
    relatives: FxHashMap<ClassId, Vec<ClassId>>,
}

impl<'a> Neighbours<'a> {
    pub fn new(graph: &'a CallGraph, query: &'a Query) -> Self {
        let mut relatives = FxHashMap::<_, Vec<_>>::default();
        for [class, parent] in graph
            .inheritance()
            .iter()
            .filter(|_| query.level == Level::Class)
        {
            match query.direction {
                Direction::Callees => relatives.entry(*class).or_default().push(*parent),
                Direction::Callers => relatives.entry(*parent).or_default().push(*class),
            }
        }
        Self {
            graph,
            query,
            bundles: FxHashMap::default(),
            relatives,
        }
    }

    pub fn edges(&self, node: Node) -> impl Iterator<Item = &'a Edge> + use<'a> {
        let edges = match self.query.direction {
            Direction::Callees => self.graph.callees(node),
            Direction::Callers => self.graph.callers(node),
        };
        edges.iter().filter(|it| it.is_call())
    }

    pub fn is_shown(&self, item: Item) -> bool {
        self.query.generated || !item.is(graph::GENERATED, self.graph)
    }

    fn is_bundle(&mut self, group: Node) -> bool {
        if let Some(known) = self.bundles.get(&group) {
            return *known;
        }
        let mut shown = self
            .graph
            .members(group)
            .filter(|it| self.is_shown(Item::Node(*it)));
        let is_bundle = self.query.bundle > 0 && shown.nth(self.query.bundle).is_some();
        self.bundles.insert(group, is_bundle);
        is_bundle
    }

    /// Calls `direct` for each step, but `through` for each edge to a group that is to be passed
    /// through, since its members may be thousands.
    pub fn each(
        &mut self,
        item: Item,
        direct: &mut dyn FnMut(Step),
        through: &mut dyn FnMut(&Edge),
    ) {
        let graph = self.graph;
        let nodes = match item {
            Item::Node(node) => node..node + 1,
            Item::Class(class) => {
                for other in self.relatives.get(&class).into_iter().flatten() {
                    direct(self.inheritance(class, *other));
                }
                graph.methods_of(class)
            }
        };
        for edge in nodes.flat_map(|it| self.edges(it)).collect::<Vec<_>>() {
            let step = match graph.group(edge.other) {
                None => self.step_to(edge.other, edge),
                Some(_) if self.ends_at_bundle(edge) => self.step_to_bundle(edge),
                Some(_) => {
                    through(edge);
                    continue;
                }
            };
            if let Some(step) = step.filter(|it| it.to != item || self.query.level == Level::Method)
            {
                direct(step);
            }
        }
    }

    fn ends_at_bundle(&mut self, edge: &Edge) -> bool {
        let is_virtual = matches!(
            edge.kind(),
            EdgeKind::Dispatch | EdgeKind::Fallback | EdgeKind::Lambda
        );
        (is_virtual || self.query.level == Level::Method) && self.is_bundle(edge.other)
    }

    /// Among classes, the type that is called stands for a bundle.
    fn step_to_bundle(&self, edge: &Edge) -> Option<Step> {
        let called = names::parts(self.graph, edge.other)[0];
        let to = match self.query.level {
            Level::Method => Item::Node(edge.other),
            Level::Class if self.query.direction == Direction::Callers => return None,
            Level::Class => Item::Class(self.graph.find_class(called)?),
        };
        Some(Step {
            to,
            kind: edge.kind(),
            line: edge.line,
        })
    }

    fn step_to(&self, method: Node, edge: &Edge) -> Option<Step> {
        let to = match self.query.level {
            Level::Method => Item::Node(method),
            Level::Class => Item::Class(self.graph.method(method).class),
        };
        self.is_shown(to).then(|| Step {
            to,
            kind: edge.kind(),
            line: edge.line,
        })
    }

    /// The steps that an edge to a group stands for. The caller's edge has the kind and the line.
    pub fn past(&self, edge: &Edge) -> impl Iterator<Item = Step> {
        self.edges(edge.other).filter_map(move |beyond| {
            let is_forwards = self.query.direction == Direction::Callees;
            self.step_to(beyond.other, if is_forwards { edge } else { beyond })
        })
    }

    pub fn steps(&mut self, item: Item) -> Vec<Step> {
        let (mut steps, mut groups) = (Vec::new(), Vec::new());
        self.each(item, &mut |it| steps.push(it), &mut |it| groups.push(*it));
        let is_of_another = |step: &Step| step.to != item || self.query.level == Level::Method;
        steps.extend(
            groups
                .iter()
                .flat_map(|it| self.past(it))
                .filter(is_of_another),
        );
        if self.query.direction == Direction::Callees {
            steps.sort_by_key(|it| it.line);
        }
        steps
    }

    fn inheritance(&self, class: ClassId, other: ClassId) -> Step {
        let (child, parent) = match self.query.direction {
            Direction::Callees => (class, other),
            Direction::Callers => (other, class),
        };
        Step {
            to: Item::Class(other),
            kind: inheritance_kind(self.graph, child, parent),
            line: 0,
        }
    }
}

pub fn inheritance_kind(graph: &CallGraph, child: ClassId, parent: ClassId) -> EdgeKind {
    match [child, parent].map(|it| Item::Class(it).is(graph::INTERFACE, graph)) {
        [false, true] => EdgeKind::Implements,
        _ => EdgeKind::Extends,
    }
}
